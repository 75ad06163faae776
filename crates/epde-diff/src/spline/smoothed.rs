//! The automatic fit of one field: its sizes, its noise and its outliers.

use std::ops::RangeInclusive;

use epde_data::Grid;
use epde_data::arrays::{Tally, copied, flat, flat_mut, generate, sums};
use ndarray::{ArrayD, ArrayViewD};

use super::colour::Colour;
use super::fit::Surface;
use super::problem::{Known, Problem, Solution};
use super::{Noise, outliers};
use crate::{DiffError, Series, check_shape};

/// The most times that a fit is repeated with new weights or without new outliers.
const PASSES: usize = 6;
/// Where the largest value must lie, for fourth powers to stay within floating point.
const MAGNITUDES: RangeInclusive<f64> = 1e-60..=1e60;
/// The most samples on an axis. The fit takes about 100 bytes for each.
const LONGEST_AXIS: usize = 1 << 25;
/// Residuals with heavier tails than this come from a sharp front, whose spectrum mimics correlated noise.
const MOST_KURTOSIS: f64 = 6.0;
/// Bad readings at an end are judged against the samples under this many functions of the spline.
const END: usize = 32;
/// The most bad readings at the start, and at the end. So few after a last kick are too few to show it as a jump. At the
/// start they could be a fast transient of the law.
const MOST_BAD: [usize; 2] = [3, 8];
/// What looks like correlated noise of this many times the declared variance is signal.
const MOST_EXCESS: f64 = 4.0;

/// A field, split into a spline and noise.
#[derive(Clone, Debug)]
pub struct Smoothed {
    /// The spline.
    pub surface: Surface,
    /// The spline's values on the grid.
    pub fit: ArrayD<f64>,
    /// The samples, NaN where missing or set aside as outliers.
    pub samples: ArrayD<f64>,
    /// For each sample, how many times more precise it is than the noise's law says, unless all are alike.
    pub weights: Option<ArrayD<f64>>,
    /// The noise of the samples that remain.
    pub noise: Noise,
    /// Whether the size of that noise was known, and not estimated.
    pub declared: bool,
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
        Self::given(grid, values, Known::default())
    }

    /// As [`new`](Self::new), with what is known beforehand.
    ///
    /// # Panics
    /// If there are fewer weights than values.
    pub fn given(grid: &Grid, values: ArrayViewD<f64>, known: Known) -> Result<Self, DiffError> {
        check_shape(grid, &values)?;
        if let Some(len) = grid.shape().into_iter().find(|&len| len > LONGEST_AXIS) {
            return Err(DiffError::Unsuitable(format!(
                "an axis has {len} samples, and a spline takes at most {LONGEST_AXIS}; keep a `data.window`, or thin them"
            )));
        }
        check_magnitude(values.view())?;
        let mut current = Self::pass(grid, copied(values), known, None)?;
        let mut weighted = grid.ndim() > 1;
        for _ in 1..PASSES {
            let ends = if grid.ndim() == 1 {
                current.bad_ends(grid.coordinates(0), known.kinks)
            } else {
                Vec::new()
            };
            let found = if ends.is_empty() { outliers::find(&current) } else { ends };
            if found.is_empty() && (weighted || current.noise.is_even()) {
                break;
            }
            // Outliers distort the variance law, so weights wait until they are gone.
            let weights: Option<Vec<f64>> = (grid.ndim() == 1 && found.is_empty()).then(|| {
                let weight = |(i, &u): (usize, &f64)| {
                    current.weight(i) * current.noise.mean / current.noise.variance(u)
                };
                current.fit.iter().enumerate().map(weight).collect()
            });
            weighted = grid.ndim() > 1 || weights.is_some();
            found.iter().for_each(|&i| flat_mut(&mut current.samples)[i] = f64::NAN);
            let outliers = current.outliers + found.len();
            drop(current.fit);
            current = Self { outliers, ..Self::pass(grid, current.samples, known, weights.as_deref())? };
        }
        if let Some(law) = known.noise {
            (current.noise, current.declared) = (current.noise.with_law(law, flat(&current.fit)), true);
        }
        Ok(current)
    }

    /// How many times more precise the sample at a flat position is than the noise's law says.
    pub fn weight(&self, position: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| flat(weights)[position])
    }

    /// How many samples are present.
    pub fn used(&self) -> usize {
        Tally::of(self.samples.view()).present
    }

    /// The samples, with the fit in place of those that are missing or set aside.
    pub fn filled(&self) -> ArrayD<f64> {
        let (samples, fit) = (flat(&self.samples), flat(&self.fit));
        generate(self.fit.shape(), |i| if samples[i].is_nan() { fit[i] } else { samples[i] })
    }

    /// The positions of the readings at either end of a series that lie off its course.
    fn bad_ends(&self, times: &[f64], kinks: &[f64]) -> Vec<usize> {
        let (n, count) = (times.len(), times.len().min(END * times.len().div_ceil(self.size)));
        let mut bad = Series::part(times, self, 0..count).bad_start(kinks, MOST_BAD[0]).to_vec();
        let mirrored: Vec<f64> = kinks.iter().rev().map(|t| -t).collect();
        bad.extend(
            Series::part(times, self, n - count..n)
                .reversed()
                .bad_start(&mirrored, MOST_BAD[1])
                .iter()
                .map(|t| -t),
        );
        bad.iter().map(|bad| times.partition_point(|t| t < bad)).collect()
    }

    fn pass(
        grid: &Grid,
        samples: ArrayD<f64>,
        known: Known,
        weights: Option<&[f64]>,
    ) -> Result<Self, DiffError> {
        let mut problem =
            Problem::new(grid, &samples, weights.or(known.weights).filter(|_| grid.ndim() == 1), known)?;
        let is_noise = |found: &Solution| {
            let declared =
                known.noise.map_or(f64::INFINITY, |law| found.noise.with_law(law, flat(&found.fit)).mean);
            found.noise.mean < MOST_EXCESS * declared && is_gaussian(flat(&samples), found, known.weights)
        };
        let mut coloured = problem.colours()?.into_iter().map(|colours| problem.solve(&colours));
        let Solution { surface, fit, noise, resolution, size } =
            match coloured.find(|found| found.as_ref().map_or(true, is_noise)) {
                Some(found) => found?,
                None => problem.solve(&vec![Colour::WHITE; grid.ndim()])?,
            };
        drop(problem);
        let weights = known.weights.map(|weights| generate(fit.shape(), |i| weights[i]));
        Ok(Self { surface, fit, samples, weights, noise, resolution, size, outliers: 0, declared: false })
    }
}

pub(super) fn check_magnitude(values: ArrayViewD<f64>) -> Result<(), DiffError> {
    let [low, high] = Tally::of(values).range;
    let largest = high.max(-low).max(0.0);
    if largest != 0.0 && !MAGNITUDES.contains(&largest) {
        return Err(DiffError::Unsuitable(format!(
            "a variable's largest value is {largest:e}, whose powers cannot be computed; \
                 change its units so that it lies between 1e-60 and 1e60"
        )));
    }
    Ok(())
}

/// Whether the residuals have no heavy tails. In a series their second differences must have none either,
/// which a step or a corner would give them.
fn is_gaussian(samples: &[f64], found: &Solution, weights: Option<&[f64]>) -> bool {
    let fit = flat(&found.fit);
    let z = |i: usize| {
        (samples[i] - fit[i]) * (weights.map_or(1.0, |w| w[i]) / found.noise.variance(fit[i])).sqrt()
    };
    let kurtosis = |count: usize, z: &(dyn Fn(usize) -> f64 + Sync)| {
        let [count, second, fourth] = sums(count, |i| match z(i).powi(2) {
            square if square.is_nan() => [0.0; 3],
            square => [1.0, square, square * square],
        });
        if count == 0.0 { 0.0 } else { count * fourth / (second * second) }
    };
    kurtosis(fit.len(), &z) < MOST_KURTOSIS
        && (found.fit.ndim() > 1
            || kurtosis(fit.len() - 2, &|i| z(i) - 2.0 * z(i + 1) + z(i + 2)) < MOST_KURTOSIS)
}
