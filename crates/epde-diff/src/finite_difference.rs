//! Finite differences of any order and accuracy.

use epde_data::Grid;
use ndarray::ArrayViewD;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::check_setting;
use crate::separable::{Separable, check_shape};
use crate::stencil::windowed;
use crate::{AxisOperator, Derivatives, DiffError, Differentiator};

/// Beyond this accuracy, the rounding error of the one-sided stencils outweighs any gain.
const HIGHEST_ACCURACY: f64 = 32.0;

/// Finite differences. They do not smooth, so they suit clean data.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FiniteDifference {
    /// The power of the step at which the error falls, from 1 to 32.
    pub accuracy: usize,
}

impl Default for FiniteDifference {
    fn default() -> Self {
        Self { accuracy: 4 }
    }
}

impl Differentiator for FiniteDifference {
    fn name(&self) -> &str {
        "finite-difference"
    }

    fn fit<'a>(
        &self,
        grid: &'a Grid,
        values: ArrayViewD<'a, f64>,
    ) -> Result<Box<dyn Derivatives + 'a>, DiffError> {
        let accuracy = self.accuracy;
        check_accuracy(accuracy)?;
        check_shape(grid, &values)?;
        Ok(Separable::boxed(values, move |values, axis, order| {
            Ok(along(grid, axis, order, accuracy)?.apply(values, axis))
        }))
    }
}

/// The finite differences for the derivative of the given `order`, with an error of O(h^`accuracy`).
///
/// Stencils are centred, and shifted where they would pass an end. Steps may be uneven. Order 0 gives
/// the identity.
///
/// # Errors
/// If `accuracy` is not from 1 to 32, the coordinates do not rise, or there are too few of them: it takes
/// `order + accuracy`, or one more to make a centred stencil's width odd.
pub fn finite_difference_operator(
    coordinates: &[f64],
    order: usize,
    accuracy: usize,
) -> Result<AxisOperator, DiffError> {
    check_accuracy(accuracy)?;
    along(&Grid::new(vec![coordinates.to_vec()])?, 0, order, accuracy)
}

fn along(grid: &Grid, axis: usize, order: usize, accuracy: usize) -> Result<AxisOperator, DiffError> {
    let end_width = if order == 0 { 1 } else { order.saturating_add(accuracy) };
    // On an even grid, symmetry gives a centred stencil of an even derivative one order for free.
    let symmetric = order.is_multiple_of(2) && accuracy.is_multiple_of(2) && grid.step(axis).is_some();
    let width = (end_width - usize::from(symmetric)) | 1;
    windowed(grid, axis, width, end_width, |offsets| Some(fornberg(offsets, order)))
}

fn check_accuracy(accuracy: usize) -> Result<(), DiffError> {
    check_setting("accuracy", accuracy as f64, 1.0..=HIGHEST_ACCURACY)
}

/// The weights that give the derivative at 0 of the polynomial through samples at `offsets`.
///
/// Each is a derivative of a Lagrange polynomial, built up one linear factor at a time by the recurrence
/// of Fornberg (Math. Comp. 51, 1988).
pub fn fornberg(offsets: &[f64], order: usize) -> Vec<f64> {
    let mut derivatives = vec![0.0; order + 1];
    let weight = |(j, node): (usize, &f64)| {
        derivatives.fill(0.0);
        derivatives[0] = 1.0;
        for other in offsets[..j].iter().chain(&offsets[j + 1..]) {
            let slope = 1.0 / (node - other);
            for m in (1..=order).rev() {
                derivatives[m] = (m as f64 * derivatives[m - 1] - other * derivatives[m]) * slope;
            }
            derivatives[0] *= -other / (node - other);
        }
        derivatives[order]
    };
    offsets.iter().enumerate().map(weight).collect()
}
