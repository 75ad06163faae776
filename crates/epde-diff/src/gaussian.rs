//! Gaussian smoothing along one axis.

use ndarray::{Array2, arr1};

use crate::stencil::windowed;
use crate::{AxisOperator, DiffError, local_fit};

/// Where the kernel is cut off, in standard deviations.
const TRUNCATION: f64 = 4.0;

/// Smooths with a Gaussian whose standard deviation is `sigma` samples.
///
/// Each sample becomes the value of a straight line fitted with Gaussian weights. Inside an even grid
/// that is the plain convolution. At the ends and on uneven steps it keeps the slope, which a
/// convolution would bend.
pub(crate) fn smoother(coordinates: &[f64], sigma: f64) -> Result<AxisOperator, DiffError> {
    let width = (2 * (TRUNCATION * sigma).ceil() as usize + 1).min(coordinates.len()).max(2);
    windowed(coordinates, width, width, |offsets| {
        let centre = offsets.partition_point(|&offset| offset < 0.0) as f64;
        let root: Vec<f64> =
            (0..width).map(|j| (-((j as f64 - centre) / (2.0 * sigma)).powi(2)).exp()).collect();
        let mut basis =
            Array2::from_shape_fn((2, width), |(power, j)| root[j] * offsets[j].powi(power as i32));
        let weights = local_fit::weights(&mut basis, &mut arr1(&[1.0, 0.0]))?;
        Some(weights.iter().zip(root).map(|(weight, root)| weight * root).collect())
    })
}
