//! The automatic fit of one field: its sizes, its noise and its outliers.

use std::ops::RangeInclusive;

use epde_data::Grid;
use ndarray::{Array1, ArrayD, ArrayViewD, Axis, Zip};

use super::fit::{AxisFit, GridFit, Surface, flat, flat_mut};
use super::size::{Lines, low_band_share, raised};
use super::{Noise, outliers};
use crate::{DiffError, Orders, check_shape};

/// The most times that a fit is repeated with new weights or without new outliers.
const PASSES: usize = 6;
/// Where the largest value must lie, for fourth powers to stay within floating point.
const MAGNITUDES: RangeInclusive<f64> = 1e-60..=1e60;
/// The fewest samples that a fit can tell anything from.
const FEWEST: usize = 4;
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
        let largest = values.fold(0.0, |largest: f64, value| largest.max(value.abs()));
        if largest != 0.0 && !MAGNITUDES.contains(&largest) {
            return Err(DiffError::Unsuitable(format!(
                "a variable's largest value is {largest:e}, whose powers cannot be computed; \
                 change its units so that it lies between 1e-60 and 1e60"
            )));
        }
        let mut current = Self::pass(grid, values.as_standard_layout().into_owned(), None)?;
        let mut weighted = grid.ndim() > 1;
        for _ in 1..PASSES {
            let found =
                outliers::find(flat(&current.samples), flat(&current.fit), &grid.shape(), &current.noise);
            if found.is_empty() && (weighted || current.noise.proportional == 0.0) {
                break;
            }
            // Outliers distort the variance law, so weights wait until they are gone.
            let weights = (grid.ndim() == 1 && found.is_empty()).then(|| {
                current.fit.iter().map(|&u| current.noise.mean / current.noise.variance(u)).collect()
            });
            weighted = grid.ndim() > 1 || weights.is_some();
            found.iter().for_each(|&i| flat_mut(&mut current.samples)[i] = f64::NAN);
            let outliers = current.outliers + found.len();
            current = Self { outliers, ..Self::pass(grid, current.samples, weights)? };
        }
        Ok(current)
    }

    /// The samples, with the fit in place of those that are missing or set aside.
    pub fn filled(&self) -> ArrayD<f64> {
        Zip::from(&self.samples).and(&self.fit).map_collect(|&y, &u| if y.is_nan() { u } else { y })
    }

    fn pass(grid: &Grid, samples: ArrayD<f64>, weights: Option<Vec<f64>>) -> Result<Self, DiffError> {
        let problem = Problem::new(grid, &samples, weights)?;
        let correlation =
            (0..grid.ndim()).map(|axis| problem.lines(problem.values.view(), axis).correlation());
        let correlation = correlation.collect::<Result<Vec<f64>, _>>()?;
        if correlation.iter().any(|&rho| rho > 0.0) {
            let correlated = problem.solve(grid, samples.clone(), correlation)?;
            if correlated.kurtosis() < MOST_KURTOSIS {
                return Ok(correlated);
            }
        }
        problem.solve(grid, samples, vec![0.0; grid.ndim()])
    }

    fn kurtosis(&self) -> f64 {
        let pairs = self.samples.iter().zip(&self.fit).filter(|(y, _)| !y.is_nan());
        let squares = pairs.map(|(y, &u)| (y - u).powi(2) / self.noise.variance(u));
        let [count, second, fourth] = squares.fold([0.0; 3], |[n, s, f], z| [n + 1.0, s + z, f + z * z]);
        count * fourth / (second * second)
    }
}

/// Samples in the form that the separable fit needs: a series loses its missing points, and a field
/// gets first guesses for them.
struct Problem {
    points: Vec<Vec<f64>>,
    values: ArrayD<f64>,
    weights: Option<Vec<f64>>,
    guessed: Vec<usize>,
}

impl Problem {
    fn new(grid: &Grid, samples: &ArrayD<f64>, weights: Option<Vec<f64>>) -> Result<Self, DiffError> {
        let missing: Vec<usize> = (0..samples.len()).filter(|&i| flat(samples)[i].is_nan()).collect();
        let found = grid.shape().into_iter().fold(samples.len() - missing.len(), usize::min);
        if found < FEWEST {
            return Err(DiffError::TooFewSamples { needed: FEWEST, found });
        }
        if grid.ndim() == 1 {
            let present = |all: &[f64]| -> Vec<f64> {
                all.iter().zip(samples).filter(|(_, y)| !y.is_nan()).map(|(&value, _)| value).collect()
            };
            return Ok(Self {
                points: vec![present(grid.coordinates(0))],
                values: Array1::from(present(flat(samples))).into_dyn(),
                weights: weights.map(|weights| present(&weights)),
                guessed: Vec::new(),
            });
        }
        let points: Vec<Vec<f64>> = (0..grid.ndim()).map(|axis| grid.coordinates(axis).to_vec()).collect();
        let mut values = samples.clone();
        if !missing.is_empty() {
            (0..grid.ndim()).rev().for_each(|axis| interpolate(&mut values, axis, &points[axis]));
        }
        Ok(Self { points, values, weights: None, guessed: missing })
    }

    fn lines(&self, values: ArrayViewD<f64>, axis: usize) -> Lines {
        Lines::new(values, axis, &self.points[axis], self.weights.as_deref())
    }

    fn axis_fit(&self, axis: usize, resolution: usize) -> Result<AxisFit, DiffError> {
        let points = &self.points[axis];
        AxisFit::new(points, self.weights.as_deref(), raised(resolution, points.len()))
    }

    fn resolution(&self, correlation: &[f64]) -> Result<Vec<usize>, DiffError> {
        let axes = 0..self.points.len();
        let alone =
            axes.clone().map(|axis| self.lines(self.values.view(), axis).best_size(correlation[axis]));
        let alone = alone.collect::<Result<Vec<usize>, _>>()?;
        if alone.len() == 1 {
            return Ok(alone);
        }
        // Smoothing the other axes averages noise away, and uncovers detail that single lines hide.
        let fits =
            axes.clone().map(|axis| self.axis_fit(axis, alone[axis])).collect::<Result<Vec<_>, _>>()?;
        axes.clone()
            .map(|axis| {
                let others = axes.clone().filter(|&other| other != axis);
                let start = ndarray::CowArray::from(self.values.view());
                let compressed =
                    others.fold(start, |values, other| fits[other].compress(values.view(), other).into());
                self.lines(compressed.view(), axis).best_size(correlation[axis])
            })
            .collect()
    }

    fn solve(&self, grid: &Grid, samples: ArrayD<f64>, correlation: Vec<f64>) -> Result<Smoothed, DiffError> {
        let resolution = self.resolution(&correlation)?;
        let fits = resolution.iter().enumerate().map(|(axis, &size)| self.axis_fit(axis, size));
        let fits = GridFit(fits.collect::<Result<_, _>>()?);
        let surface = if self.guessed.is_empty() {
            fits.surface(self.values.view())
        } else {
            let mut values = self.values.clone();
            fits.fill(&mut values, &self.guessed);
            fits.surface(values.view())
        };
        let everywhere: Vec<&[f64]> = (0..grid.ndim()).map(|axis| grid.coordinates(axis)).collect();
        let fit = surface.evaluate(&everywhere, Orders::NONE);
        let share = |axis: usize| {
            let n = self.points[axis].len();
            low_band_share(correlation[axis], raised(resolution[axis], n) as f64 / n as f64)
        };
        let observed = 1.0 - self.guessed.len() as f64 / self.values.len() as f64;
        let absorbed = ((0..grid.ndim()).map(share).product::<f64>() / observed).min(0.995);
        let noise = Noise::estimate(flat(&samples), flat(&fit), absorbed, correlation);
        let noise =
            if grid.ndim() == 1 { noise } else { noise.balanced(flat(&samples), flat(&fit), absorbed) };
        Ok(Smoothed { size: surface.size(), surface, fit, samples, noise, resolution, outliers: 0 })
    }
}

/// Replaces NaN by straight lines between the samples along an axis. Empty lines stay NaN.
fn interpolate(values: &mut ArrayD<f64>, axis: usize, points: &[f64]) {
    for mut line in values.lanes_mut(Axis(axis)) {
        let known: Vec<usize> = (0..line.len()).filter(|&i| !line[i].is_nan()).collect();
        let (Some(&first), Some(&last)) = (known.first(), known.last()) else { continue };
        for i in (0..first).chain(last + 1..line.len()) {
            line[i] = line[i.clamp(first, last)];
        }
        for pair in known.windows(2) {
            let slope = (line[pair[1]] - line[pair[0]]) / (points[pair[1]] - points[pair[0]]);
            for i in pair[0] + 1..pair[1] {
                line[i] = line[pair[0]] + slope * (points[i] - points[pair[0]]);
            }
        }
    }
}
