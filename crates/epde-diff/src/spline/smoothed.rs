//! The automatic fit of one field: its sizes, its noise and its outliers.

use std::ops::RangeInclusive;

use epde_data::Grid;
use epde_data::arrays::{Tally, copied, flat, flat_mut, generate, sums};
use ndarray::{ArrayD, ArrayViewD};

use super::fit::Surface;
use super::problem::{Problem, Solution};
use super::{Noise, outliers};
use crate::{DiffError, check_shape};

/// The most times that a fit is repeated with new weights or without new outliers.
const PASSES: usize = 6;
/// Where the largest value must lie, for fourth powers to stay within floating point.
const MAGNITUDES: RangeInclusive<f64> = 1e-60..=1e60;
/// The most samples on an axis. The fit takes about 100 bytes for each.
const LONGEST_AXIS: usize = 1 << 25;
/// Residuals with heavier tails than this come from a sharp front, whose spectrum mimics correlated noise.
const MOST_KURTOSIS: f64 = 6.0;

/// A field, split into a spline and noise.
#[derive(Clone, Debug)]
pub struct Smoothed {
    /// The spline.
    pub surface: Surface,
    /// The spline's values on the grid.
    pub fit: ArrayD<f64>,
    /// The samples, NaN where missing or set aside as outliers.
    pub samples: ArrayD<f64>,
    /// The noise of the samples that remain.
    pub noise: Noise,
    /// How many functions the signal needs on each axis. The spline has about half as many again.
    pub resolution: Vec<usize>,
    /// How many functions the spline has.
    pub size: usize,
    /// How many samples were set aside.
    pub outliers: usize,
}

impl Smoothed {
    /// Fits `values`, which have the grid's shape and are NaN where missing.
    pub fn new(grid: &Grid, values: ArrayViewD<f64>) -> Result<Self, DiffError> {
        check_shape(grid, &values)?;
        if let Some(len) = grid.shape().into_iter().find(|&len| len > LONGEST_AXIS) {
            return Err(DiffError::Unsuitable(format!(
                "an axis has {len} samples, and a spline takes at most {LONGEST_AXIS}; keep a `data.window`, or thin them"
            )));
        }
        let [low, high] = Tally::of(values.view()).range;
        let largest = high.max(-low).max(0.0);
        if largest != 0.0 && !MAGNITUDES.contains(&largest) {
            return Err(DiffError::Unsuitable(format!(
                "a variable's largest value is {largest:e}, whose powers cannot be computed; \
                 change its units so that it lies between 1e-60 and 1e60"
            )));
        }
        let mut current = Self::pass(grid, copied(values), None)?;
        let mut weighted = grid.ndim() > 1;
        for _ in 1..PASSES {
            let found =
                outliers::find(flat(&current.samples), flat(&current.fit), &grid.shape(), &current.noise);
            if found.is_empty() && (weighted || current.noise.proportional == 0.0) {
                break;
            }
            // Outliers distort the variance law, so weights wait until they are gone.
            let weights: Option<Vec<f64>> = (grid.ndim() == 1 && found.is_empty()).then(|| {
                current.fit.iter().map(|&u| current.noise.mean / current.noise.variance(u)).collect()
            });
            weighted = grid.ndim() > 1 || weights.is_some();
            found.iter().for_each(|&i| flat_mut(&mut current.samples)[i] = f64::NAN);
            let outliers = current.outliers + found.len();
            drop(current.fit);
            current = Self { outliers, ..Self::pass(grid, current.samples, weights.as_deref())? };
        }
        Ok(current)
    }

    /// The samples, with the fit in place of those that are missing or set aside.
    pub fn filled(&self) -> ArrayD<f64> {
        let (samples, fit) = (flat(&self.samples), flat(&self.fit));
        generate(self.fit.shape(), |i| if samples[i].is_nan() { fit[i] } else { samples[i] })
    }

    fn pass(grid: &Grid, samples: ArrayD<f64>, weights: Option<&[f64]>) -> Result<Self, DiffError> {
        let mut problem = Problem::new(grid, &samples, weights)?;
        let correlation = problem.correlation()?;
        let correlated = correlation.iter().any(|&rho| rho > 0.0).then(|| problem.solve(correlation));
        let Solution { surface, fit, noise, resolution } = match correlated.transpose()? {
            Some(found) if kurtosis(flat(&samples), flat(&found.fit), &found.noise) < MOST_KURTOSIS => found,
            rejected => {
                drop(rejected);
                problem.solve(vec![0.0; grid.ndim()])?
            }
        };
        drop(problem);
        Ok(Self { size: surface.size(), surface, fit, samples, noise, resolution, outliers: 0 })
    }
}

fn kurtosis(samples: &[f64], fit: &[f64], noise: &Noise) -> f64 {
    let [count, second, fourth] = sums(samples.len(), |i| {
        let z = (samples[i] - fit[i]).powi(2) / noise.variance(fit[i]);
        if samples[i].is_nan() { [0.0; 3] } else { [1.0, z, z * z] }
    });
    count * fourth / (second * second)
}
