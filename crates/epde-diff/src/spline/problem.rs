//! One fit of a spline to samples with gaps, at the size that they ask for.

use std::borrow::Cow;

use epde_data::Grid;
use epde_data::arrays::{copied, flat, in_pieces};
use ndarray::{Array1, ArrayD, ArrayViewD, Axis, CowArray, IxDyn};
use rayon::prelude::*;

use super::BSplines;
use super::colour::{Colour, Filter};
use super::fit::{AxisFit, GridFit, Surface};
use super::kinks::{Kinks, Space};
use super::noise::{Noise, Residuals};
use super::normal::Line;
use super::size::{Lines, raised};
use crate::{DiffError, Orders};

/// The fewest samples that a fit can tell anything from.
const FEWEST: usize = 4;
/// An axis of a field with fewer samples is interpolated, since each of them counts, if another shows the noise.
const SHORT: usize = 10;

/// Samples in the form that the separable fit needs: a series loses its missing points, and a field
/// gets first guesses for them.
pub(super) struct Problem<'a> {
    grid: &'a Grid,
    samples: &'a ArrayD<f64>,
    points: Vec<Cow<'a, [f64]>>,
    values: CowArray<'a, f64, IxDyn>,
    weights: Option<Cow<'a, [f64]>>,
    guessed: Vec<usize>,
    kinks: &'a [f64],
    /// The weights that came with the samples.
    given: Option<&'a [f64]>,
}

/// What is known of a variable before it is smoothed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Known<'a> {
    /// The rising times at which the derivatives of a series may jump.
    pub kinks: &'a [f64],
    /// For each sample, how many times more precise it is than the noise's law says.
    pub weights: Option<&'a [f64]>,
    /// The noise, of which only the three parts of the variance are read.
    pub noise: Option<&'a Noise>,
}

/// The parts of a [`Smoothed`](super::Smoothed) that one fit gives.
pub(super) struct Solution {
    pub surface: Surface,
    pub fit: ArrayD<f64>,
    pub noise: Noise,
    pub resolution: Vec<usize>,
    pub size: usize,
}

/// A spline and its values, with the functions that each axis needs and those that the samples determine.
struct Fitted {
    surface: Surface,
    fit: ArrayD<f64>,
    resolution: Vec<usize>,
    dofs: Vec<usize>,
}

impl<'a> Problem<'a> {
    /// Only a series is fitted with `weights`, which include the known ones.
    pub fn new(
        grid: &'a Grid,
        samples: &'a ArrayD<f64>,
        weights: Option<&'a [f64]>,
        known: Known<'a>,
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
        let Known { kinks, weights: given, .. } = known;
        let whole = Self { grid, samples, points, values, weights, guessed: Vec::new(), kinks, given };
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

    /// The colours that the noise may have along the axes, likeliest first; none if it looks white.
    pub fn colours(&self) -> Result<Vec<Vec<Colour>>, DiffError> {
        let series = self.points.len() == 1;
        let mut axes =
            self.on_each_axis(|axis| self.lines(self.values.view(), axis).colours(self.kinks, series))?;
        if series {
            return Ok(axes.remove(0).into_iter().map(|colour| vec![colour]).collect());
        }
        let likeliest =
            axes.iter().map(|colours| colours.first().copied().unwrap_or(Colour::WHITE)).collect();
        Ok(if axes.iter().all(Vec::is_empty) { Vec::new() } else { vec![likeliest] })
    }

    fn space(&self, axis: usize, size: usize, kinks: Kinks) -> Space {
        kinks.space(&self.points[axis], raised(size, self.points[axis].len()))
    }

    fn fits(&self, sizes: &[usize]) -> Result<Vec<AxisFit>, DiffError> {
        self.on_each_axis(|axis| AxisFit::new(&self.points[axis], self.space(axis, sizes[axis], Kinks::NONE)))
    }

    /// The size that a series needs, and the form of its kinks. Under coloured noise the spectrum has told the size.
    fn series_size(&self, colour: Colour) -> Result<(usize, Kinks<'a>), DiffError> {
        let (lines, n) = (self.lines(self.values.view(), 0), self.values.len());
        if colour.filter != Filter::WHITE {
            return Ok((
                ((colour.edge * n as f64).ceil() as usize).max(FEWEST),
                Kinks::general(self.kinks, n),
            ));
        }
        let kinks = if self.kinks.is_empty() { Kinks::NONE } else { lines.best_form(self.kinks)? };
        Ok((lines.best_size(0.0, kinks)?, kinks))
    }

    fn field_sizes(&self, colours: &[Colour]) -> Result<Vec<usize>, DiffError> {
        let best = |values: ArrayViewD<f64>, axis: usize| {
            if self.points[axis].len() < SHORT && self.points.iter().any(|other| other.len() >= SHORT) {
                return Ok(self.points[axis].len());
            }
            self.lines(values.view(), axis).best_size(colours[axis].filter.correlation(), Kinks::NONE)
        };
        let alone = self.on_each_axis(|axis| best(self.values.view(), axis))?;
        // Smoothing the other axes averages noise away, and uncovers detail that single lines hide.
        let fits = self.fits(&alone)?;
        let first = fits[0].compress(self.values.view(), 0);
        self.on_each_axis(|axis| {
            let start = CowArray::from(if axis == 0 { self.values.view() } else { first.view() });
            let others = (1..fits.len()).filter(|&other| other != axis);
            let compressed =
                others.fold(start, |values, other| fits[other].compress(values.view(), other).into());
            best(compressed.view(), axis)
        })
    }

    /// The fit for noise with this colour along each axis.
    pub fn solve(&mut self, colours: &[Colour]) -> Result<Solution, DiffError> {
        let Fitted { surface, fit, resolution, dofs } = match colours {
            &[only] => self.fit_series(only)?,
            _ => self.fit_field(colours)?,
        };
        let observed = 1.0 - self.guessed.len() as f64 / self.values.len() as f64;
        let share =
            |axis: usize| colours[axis].filter.share(dofs[axis] as f64 / self.points[axis].len() as f64);
        let absorbed = ((0..self.grid.ndim()).map(share).product::<f64>() / observed).min(0.995);
        let residuals =
            Residuals { samples: flat(self.samples), fit: flat(&fit), weights: self.given, absorbed };
        let noise = Noise::estimate(&[residuals], colours);
        Ok(Solution { surface, fit, noise, resolution, size: dofs.iter().product() })
    }

    fn fit_series(&self, colour: Colour) -> Result<Fitted, DiffError> {
        let (points, (size, kinks)) = (&self.points[0], self.series_size(colour)?);
        let space = self.space(0, size, kinks);
        let line = Line { points, weights: self.weights.as_deref(), values: Some(flat(&self.values)) };
        let (factor, mut coefficients) = line.normal(&space)?;
        factor.solve(&mut coefficients);
        drop(factor);
        let surface = Surface::series(space.basis, coefficients);
        let fit = surface.evaluate(&[self.grid.coordinates(0)], Orders::NONE);
        Ok(Fitted { surface, fit, resolution: vec![kinks.space(points, size).dof], dofs: vec![space.dof] })
    }

    fn fit_field(&mut self, colours: &[Colour]) -> Result<Fitted, DiffError> {
        if self.values.is_view() && !self.guessed.is_empty() {
            self.values = self.with_guesses().into();
        }
        let resolution = self.field_sizes(colours)?;
        // The fit uses up the guesses, which spares a copy of the field.
        let guesses = (!self.guessed.is_empty())
            .then(|| std::mem::replace(&mut self.values, self.samples.view().into()));
        let fits = GridFit(self.fits(&resolution)?);
        let surface = match guesses {
            Some(guesses) => fits.surface_without(guesses.into_owned(), &self.guessed),
            None => fits.surface(self.values.view()),
        };
        let dofs = surface.bases().iter().map(BSplines::size).collect();
        Ok(Fitted { fit: fits.values(&surface), surface, resolution, dofs })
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
