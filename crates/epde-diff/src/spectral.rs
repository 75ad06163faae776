//! Fourier derivatives along the axes on which the data are periodic.

mod fourier;
mod period;
mod power;

use epde_data::Grid;
use ndarray::{ArrayViewD, CowArray};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::fourier::FourierAxis;
pub use self::period::period;
pub use self::power::power_spectrum;
use crate::separable::{Separable, check_shape};
use crate::{Chebyshev, Derivatives, DiffError, Differentiator};

/// Fourier derivatives along periodic axes, and local fits along the others.
///
/// An axis counts as periodic for a field if its step is even, it has at least 16 samples, and the
/// field is as smooth across the join of its two ends as it is beside the join. The last sample may
/// repeat the first. A field with missing samples has no periodic axis.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Spectral {
    /// Whether to drop the frequencies above which a periodic axis holds more noise than signal.
    pub denoise: bool,
    /// The local fits for the axes that are not periodic, such as time.
    pub fallback: Chebyshev,
}

impl Default for Spectral {
    fn default() -> Self {
        Self { denoise: true, fallback: Chebyshev::default() }
    }
}

impl Differentiator for Spectral {
    fn name(&self) -> &str {
        "spectral"
    }

    fn fit<'a>(
        &self,
        grid: &'a Grid,
        values: ArrayViewD<'a, f64>,
    ) -> Result<Box<dyn Derivatives + 'a>, DiffError> {
        let fallback = self.fallback;
        fallback.check()?;
        check_shape(grid, &values)?;
        let complete = values.iter().all(|value| value.is_finite());
        let analyse = |axis: usize| {
            let step = grid.step(axis).filter(|_| complete)?;
            let fourier = FourierAxis::new(axis, period(&values, axis)?, step);
            Some(if self.denoise { fourier.without_noise(&values) } else { fourier })
        };
        let periodic: Vec<Option<FourierAxis>> = (0..grid.ndim()).map(analyse).collect();

        let mut field = CowArray::from(values);
        for (axis, fourier) in periodic.iter().enumerate() {
            field = match fourier {
                Some(fourier) if self.denoise => fourier.differentiate(&field.view(), 0).into(),
                Some(_) => field,
                None => fallback.smooth(grid, field, axis)?,
            };
        }
        Ok(Separable::boxed(field, move |values, axis, order| match &periodic[axis] {
            Some(fourier) => Ok(fourier.differentiate(&values, order)),
            None => fallback.differentiate(grid, values, axis, order),
        }))
    }
}
