//! Derivatives of Chebyshev series fitted in a moving window.

use epde_data::Grid;
use ndarray::{Array1, Array2, ArrayD, ArrayViewD, CowArray, IxDyn};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::check_setting;
use crate::separable::{Separable, check_shape};
use crate::stencil::windowed;
use crate::{Derivatives, DiffError, Differentiator, gaussian, local_fit};

const WIDEST_WINDOW: f64 = 501.0;
const HIGHEST_DEGREE: usize = 20;

/// Least-squares fits of a Chebyshev series to a window around each sample, along each differentiated
/// axis. A wider window or a lower degree passes less noise and less detail.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Chebyshev {
    /// The number of samples in each fit, from 2 to 501. An odd window is centred.
    pub window: usize,
    /// The degree of the series, and so the highest derivative: below the window, and at most 20.
    pub degree: usize,
    /// The standard deviation, from 0.1 to 100 samples, of a Gaussian that first smooths the field
    /// along every axis.
    pub smoothing: Option<f64>,
    /// Whether the data choose that Gaussian on each axis, where `smoothing` is left out. Clean data, and data
    /// with gaps, stay as they are.
    pub denoise: bool,
}

impl Default for Chebyshev {
    fn default() -> Self {
        Self { window: 9, degree: 6, smoothing: None, denoise: false }
    }
}

impl Chebyshev {
    pub(crate) fn check(&self) -> Result<(), DiffError> {
        check_setting("window", self.window as f64, 2.0..=WIDEST_WINDOW)?;
        check_setting("degree", self.degree as f64, 1.0..=HIGHEST_DEGREE.min(self.window - 1) as f64)?;
        self.smoothing.map_or(Ok(()), |sigma| check_setting("smoothing", sigma, 0.1..=100.0))
    }

    /// The field, smoothed along one axis if smoothing is on.
    pub(crate) fn smooth<'a>(
        &self,
        grid: &Grid,
        field: CowArray<'a, f64, IxDyn>,
        axis: usize,
    ) -> Result<CowArray<'a, f64, IxDyn>, DiffError> {
        let sigma = match self.smoothing {
            None if self.denoise => gaussian::best_width(grid, axis, field.view())?,
            stated => stated,
        };
        let Some(sigma) = sigma else { return Ok(field) };
        Ok(gaussian::smoother(grid, axis, sigma)?.apply(field.view(), axis).into())
    }

    /// A derivative along one axis.
    pub(crate) fn differentiate(
        &self,
        grid: &Grid,
        values: ArrayViewD<f64>,
        axis: usize,
        order: usize,
    ) -> Result<ArrayD<f64>, DiffError> {
        if order > self.degree {
            return Err(DiffError::OrderTooHigh { order, highest: self.degree, fix: "raise its `degree`" });
        }
        let weights = |offsets: &[f64]| weights(offsets, self.degree, order);
        Ok(windowed(grid, axis, self.window, self.window, weights)?.apply(values, axis))
    }
}

impl Differentiator for Chebyshev {
    fn name(&self) -> &str {
        "chebyshev"
    }

    fn fit<'a>(
        &self,
        grid: &'a Grid,
        values: ArrayViewD<'a, f64>,
    ) -> Result<Box<dyn Derivatives + 'a>, DiffError> {
        self.check()?;
        check_shape(grid, &values)?;
        let field = (0..grid.ndim()).try_fold(values.into(), |field, axis| self.smooth(grid, field, axis))?;
        let settings = *self;
        Ok(Separable::boxed(field, move |values, axis, order| {
            settings.differentiate(grid, values, axis, order)
        }))
    }
}

/// The weights that give a derivative at 0 of the series fitted to samples at `offsets`.
fn weights(offsets: &[f64], degree: usize, order: usize) -> Option<Vec<f64>> {
    let (first, last) = (offsets[0], offsets[offsets.len() - 1]);
    let scale = 2.0 / (last - first);
    let to_unit = |offset: f64| (offset - first) * scale - 1.0;
    let mut basis = Array2::zeros((degree + 1, offsets.len()));
    for (mut column, &offset) in basis.columns_mut().into_iter().zip(offsets) {
        column.assign(&polynomials(to_unit(offset), degree, 0));
    }
    let mut at_sample = polynomials(to_unit(0.0), degree, order) * scale.powi(order as i32);
    Some(local_fit::weights(&mut basis, &mut at_sample)?.to_vec())
}

/// A derivative at `x` of each of T₀ to T_degree, from differentiating Tₖ = 2x·Tₖ₋₁ − Tₖ₋₂.
fn polynomials(x: f64, degree: usize, order: usize) -> Array1<f64> {
    let mut lower = Array1::zeros(degree + 1);
    for m in 0..=order {
        let mut current = Array1::zeros(degree + 1);
        current[0] = if m == 0 { 1.0 } else { 0.0 };
        for k in 1..=degree {
            let product = x * current[k - 1] + m as f64 * lower[k - 1];
            current[k] = if k == 1 { product } else { 2.0 * product - current[k - 2] };
        }
        lower = current;
    }
    lower
}
