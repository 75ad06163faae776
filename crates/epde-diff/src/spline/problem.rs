//! One fit of a spline to samples with gaps, at the size that they ask for.

use std::borrow::Cow;

use epde_data::Grid;
use epde_data::arrays::{copied, flat, in_pieces};
use ndarray::{Array1, ArrayD, ArrayViewD, Axis, CowArray, IxDyn};
use rayon::prelude::*;

use super::Noise;
use super::fit::{AxisFit, GridFit, Surface};
use super::size::{Lines, low_band_share, raised};
use crate::{DiffError, Orders};

/// The fewest samples that a fit can tell anything from.
const FEWEST: usize = 4;

/// Samples in the form that the separable fit needs: a series loses its missing points, and a field
/// gets first guesses for them.
pub(super) struct Problem<'a> {
    grid: &'a Grid,
    samples: &'a ArrayD<f64>,
    points: Vec<Cow<'a, [f64]>>,
    values: CowArray<'a, f64, IxDyn>,
    weights: Option<Cow<'a, [f64]>>,
    guessed: Vec<usize>,
}

/// The parts of a [`Smoothed`](super::Smoothed) that one fit gives.
pub(super) struct Solution {
    pub surface: Surface,
    pub fit: ArrayD<f64>,
    pub noise: Noise,
    pub resolution: Vec<usize>,
}

impl<'a> Problem<'a> {
    /// Only a series may have weights.
    pub fn new(
        grid: &'a Grid,
        samples: &'a ArrayD<f64>,
        weights: Option<&'a [f64]>,
    ) -> Result<Self, DiffError> {
        let all = flat(samples);
        let missing =
            in_pieces(all.len(), |piece| piece.filter(|&i| all[i].is_nan()).collect::<Vec<_>>()).concat();
        let found = grid.shape().into_iter().fold(all.len() - missing.len(), usize::min);
        if found < FEWEST {
            return Err(DiffError::TooFewSamples { needed: FEWEST, found });
        }
        let points = (0..grid.ndim()).map(|axis| grid.coordinates(axis).into()).collect();
        let (values, weights) = (samples.view().into(), weights.map(Cow::from));
        let whole = Self { grid, samples, points, values, weights, guessed: Vec::new() };
        if missing.is_empty() {
            return Ok(whole);
        } else if grid.ndim() > 1 {
            return Ok(Self { values: whole.with_guesses().into(), guessed: missing, ..whole });
        }
        let present = |values: &[f64]| -> Vec<f64> {
            values.iter().zip(all).filter(|(_, y)| !y.is_nan()).map(|(&value, _)| value).collect()
        };
        Ok(Self {
            points: vec![present(grid.coordinates(0)).into()],
            values: Array1::from(present(all)).into_dyn().into(),
            weights: whole.weights.as_deref().map(|weights| present(weights).into()),
            ..whole
        })
    }

    fn with_guesses(&self) -> ArrayD<f64> {
        let mut values = copied(self.samples.view());
        for axis in (0..self.grid.ndim()).rev() {
            if flat(&values).iter().any(|value| value.is_nan()) {
                interpolate(&mut values, axis, &self.points[axis]);
            }
        }
        values
    }

    fn lines<'v>(&'v self, values: ArrayViewD<'v, f64>, axis: usize) -> Lines<'v> {
        Lines::new(values, axis, &self.points[axis], self.weights.as_deref())
    }

    fn on_each_axis<T: Send>(
        &self,
        work: impl Fn(usize) -> Result<T, DiffError> + Sync,
    ) -> Result<Vec<T>, DiffError> {
        (0..self.points.len()).into_par_iter().map(&work).collect::<Vec<_>>().into_iter().collect()
    }

    /// The lag-one correlation of the noise along each axis.
    pub fn correlation(&self) -> Result<Vec<f64>, DiffError> {
        self.on_each_axis(|axis| self.lines(self.values.view(), axis).correlation())
    }

    fn fits(&self, resolution: &[usize]) -> Result<Vec<AxisFit<'_>>, DiffError> {
        self.on_each_axis(|axis| {
            let points = &self.points[axis];
            AxisFit::new(points, self.weights.as_deref(), raised(resolution[axis], points.len()))
        })
    }

    fn resolution(&self, correlation: &[f64]) -> Result<Vec<usize>, DiffError> {
        let alone =
            self.on_each_axis(|axis| self.lines(self.values.view(), axis).best_size(correlation[axis]))?;
        if alone.len() == 1 {
            return Ok(alone);
        }
        // Smoothing the other axes averages noise away, and uncovers detail that single lines hide.
        let fits = self.fits(&alone)?;
        let first = fits[0].compress(self.values.view(), 0);
        self.on_each_axis(|axis| {
            let start = CowArray::from(if axis == 0 { self.values.view() } else { first.view() });
            let others = (1..fits.len()).filter(|&other| other != axis);
            let compressed =
                others.fold(start, |values, other| fits[other].compress(values.view(), other).into());
            self.lines(compressed.view(), axis).best_size(correlation[axis])
        })
    }

    /// The fit for noise with this correlation.
    pub fn solve(&mut self, correlation: Vec<f64>) -> Result<Solution, DiffError> {
        if self.values.is_view() && !self.guessed.is_empty() {
            self.values = self.with_guesses().into();
        }
        let resolution = self.resolution(&correlation)?;
        // The fit uses up the guesses, which spares a copy of the field.
        let guesses = (!self.guessed.is_empty())
            .then(|| std::mem::replace(&mut self.values, self.samples.view().into()));
        let fits = GridFit(self.fits(&resolution)?);
        let surface = match guesses {
            Some(guesses) => fits.surface_without(guesses.into_owned(), &self.guessed),
            None => fits.surface(self.values.view()),
        };
        let fit = match self.values.len() == self.samples.len() {
            true => fits.values(&surface),
            false => surface.evaluate(&[self.grid.coordinates(0)], Orders::NONE),
        };
        let share = |axis: usize| {
            let n = self.points[axis].len();
            low_band_share(correlation[axis], raised(resolution[axis], n) as f64 / n as f64)
        };
        let observed = 1.0 - self.guessed.len() as f64 / self.values.len() as f64;
        let absorbed = ((0..self.grid.ndim()).map(share).product::<f64>() / observed).min(0.995);
        let mut noise = Noise::estimate(flat(self.samples), flat(&fit), absorbed, correlation);
        if self.grid.ndim() > 1 {
            noise = noise.balanced(flat(self.samples), flat(&fit), absorbed);
        }
        Ok(Solution { surface, fit, noise, resolution })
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
        for pair in known.windows(2).filter(|pair| pair[1] > pair[0] + 1) {
            let slope = (line[pair[1]] - line[pair[0]]) / (points[pair[1]] - points[pair[0]]);
            for i in pair[0] + 1..pair[1] {
                line[i] = line[pair[0]] + slope * (points[i] - points[pair[0]]);
            }
        }
    }
}
