//! Gaussian smoothing along one axis.

use epde_data::Grid;
use ndarray::{Array2, ArrayViewD, Axis, arr1};

use crate::stencil::windowed;
use crate::{AxisOperator, DiffError, local_fit};

/// Where the kernel is cut off, in standard deviations.
const TRUNCATION: f64 = 4.0;
/// The widths that the data choose among, in samples.
const NARROWEST: f64 = 0.4;
const WIDEST: f64 = 32.0;
const GROWTH: f64 = 1.25;
/// A shorter axis does not show its noise.
const FEWEST_SAMPLES: usize = 16;

/// Smooths with a Gaussian whose standard deviation is `sigma` samples.
///
/// Each sample becomes the value of a straight line fitted with Gaussian weights. Inside an even grid
/// that is the plain convolution. At the ends and on uneven steps it keeps the slope, which a
/// convolution would bend.
pub(crate) fn smoother(grid: &Grid, axis: usize, sigma: f64) -> Result<AxisOperator, DiffError> {
    let width = (2 * (TRUNCATION * sigma).ceil() as usize + 1).min(grid.coordinates(axis).len()).max(2);
    windowed(grid, axis, width, width, |offsets| {
        let centre = offsets.partition_point(|&offset| offset < 0.0) as f64;
        let root: Vec<f64> =
            (0..width).map(|j| (-((j as f64 - centre) / (2.0 * sigma)).powi(2)).exp()).collect();
        let mut basis =
            Array2::from_shape_fn((2, width), |(power, j)| root[j] * offsets[j].powi(power as i32));
        let weights = local_fit::weights(&mut basis, &mut arr1(&[1.0, 0.0]))?;
        Some(weights.iter().zip(root).map(|(weight, root)| weight * root).collect())
    })
}

/// The width that gives the second differences along an axis their least error, by Mallows' Cp, unless the samples
/// are best left alone. So are any with gaps, which a kernel would widen.
pub(crate) fn best_width(
    grid: &Grid,
    axis: usize,
    values: ArrayViewD<f64>,
) -> Result<Option<f64>, DiffError> {
    let coordinates = grid.coordinates(axis);
    let widest = WIDEST.min(coordinates.len() as f64 / (2.0 * TRUNCATION));
    if coordinates.len() < FEWEST_SAMPLES {
        return Ok(None);
    }
    let mean_square =
        |values: ArrayViewD<f64>, order| values.diff(order, Axis(axis)).pow2().mean().unwrap_or(f64::NAN);
    // A sixth difference leaves little of a smooth signal, and multiplies the variance of white noise by 924.
    let noise = mean_square(values.view(), 6) / 924.0;
    // The second differences of neighbouring samples of that noise have the covariances 6, -4 and 1.
    let optimism = |kernel: &[f64]| 2.0 * noise * (6.0 * kernel[0] - 8.0 * kernel[1] + 2.0 * kernel[2]);
    let mut best = (optimism(&[1.0, 0.0, 0.0]), None);
    for sigma in (0..).map(|step| NARROWEST * GROWTH.powi(step)).take_while(|&sigma| sigma <= widest) {
        let (smoother, middle) = (smoother(grid, axis, sigma)?, coordinates.len() / 2);
        let (first, kernel) = smoother.row(middle);
        let change = smoother.apply(values.view(), axis) - &values;
        let score = mean_square(change.view(), 2) + optimism(&kernel[middle - first..]);
        if score.is_nan() || score >= best.0 {
            break;
        }
        best = (score, Some(sigma));
    }
    Ok(best.1)
}
