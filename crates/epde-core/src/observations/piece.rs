//! A stretch of one run, and its split into splines and noise.

use std::borrow::Cow;
use std::ops::Range;

use epde_data::arrays::{Tally, copied, flat, flat_mut};
use epde_data::{Grid, GridRun};
use epde_diff::{Known, Smoothed};
use ndarray::{ArrayD, Axis};
use rayon::prelude::*;

use super::error::ObserveError;
use super::readings;
use super::sigma::Precision;

/// The fewest samples along the first axis, of each variable, that a stretch is of use with.
pub const FEWEST_SAMPLES: usize = 10;
/// A series loses its empty rows if they are at least this share, since its true steps are then longer.
const MOSTLY_EMPTY: f64 = 0.45;

/// Consecutive samples of a run.
#[derive(Clone)]
pub struct Piece<'a> {
    /// The position of the run in the dataset.
    pub source: usize,
    pub run: Cow<'a, GridRun>,
    /// How many of the variables get an equation.
    pub fields: usize,
    weights: Vec<Option<Cow<'a, ArrayD<f64>>>>,
}

/// A piece whose variables have been smoothed.
pub struct Smooth {
    pub source: usize,
    pub grid: Grid,
    pub variables: Vec<Smoothed>,
}

/// The times at which any of these variables steps to another level, in order.
pub fn switches<'s>(variables: impl Iterator<Item = &'s Smoothed>) -> Vec<f64> {
    let mut times: Vec<f64> =
        variables.filter_map(|variable| variable.surface.switches()).flatten().copied().collect();
    times.sort_unstable_by(f64::total_cmp);
    times.dedup();
    times
}

impl<'a> Piece<'a> {
    pub fn whole(source: usize, run: &'a GridRun, fields: usize, precisions: &'a [Precision]) -> Self {
        let weights =
            |variable: usize| precisions.get(variable)?.weights.get(source)?.as_ref().map(Cow::Borrowed);
        Self {
            source,
            run: Cow::Borrowed(run),
            fields,
            weights: (0..run.values.len()).map(weights).collect(),
        }
    }

    pub fn times(&self) -> &[f64] {
        self.run.grid.coordinates(0)
    }

    pub fn is_series(&self) -> bool {
        self.run.grid.ndim() == 1
    }

    /// Whether it holds enough samples of every variable.
    pub fn is_long_enough(&self) -> bool {
        self.times().len() >= FEWEST_SAMPLES
            && self.run.values.iter().all(|values| Tally::of(values.view()).present >= FEWEST_SAMPLES)
    }

    pub fn cropped(&self, range: Range<usize>) -> Result<Self, ObserveError> {
        let crop = |weights: &Cow<ArrayD<f64>>| {
            Cow::Owned(copied(weights.slice_axis(Axis(0), range.clone().into())))
        };
        let weights = self.weights.iter().map(|weights| weights.as_ref().map(crop)).collect();
        Ok(Self { run: Cow::Owned(self.run.cropped(0, range)?), weights, ..*self })
    }

    /// Marks as missing what no sensor measured in the fields of a series. For each field it gives how many
    /// values were filled in, and how many clipped.
    pub fn keep_readings(&mut self) -> Result<Vec<[usize; 2]>, ObserveError> {
        let mut counts = vec![[0; 2]; self.fields];
        if !self.is_series() || !self.is_long_enough() {
            return Ok(counts);
        }
        for (field, [filled_in, clipped]) in counts.iter_mut().enumerate() {
            *filled_in = self.remove(field, readings::filled_in(self.times(), flat(&self.run.values[field])));
            *clipped = self.remove(field, readings::clipped(flat(&self.run.values[field])));
        }
        let (n, values) = (self.times().len(), &self.run.values);
        let rows = (0..n).filter(|&i| values.iter().any(|values| !flat(values)[i].is_nan()));
        if (FEWEST_SAMPLES..=((1.0 - MOSTLY_EMPTY) * n as f64) as usize).contains(&rows.clone().count()) {
            let rows: Vec<usize> = rows.collect();
            let grid = Grid::new(vec![rows.iter().map(|&i| self.times()[i]).collect()])?;
            self.run = Cow::Owned(GridRun {
                grid,
                values: values.iter().map(|all| all.select(Axis(0), &rows)).collect(),
            });
            self.weights.iter_mut().flatten().for_each(|all| *all = Cow::Owned(all.select(Axis(0), &rows)));
        }
        Ok(counts)
    }

    fn remove(&mut self, field: usize, positions: Vec<usize>) -> usize {
        positions.iter().for_each(|&i| flat_mut(&mut self.run.to_mut().values[field])[i] = f64::NAN);
        positions.len()
    }

    /// Smooths each variable. In a series, the fields may have a kink wherever a held input steps.
    pub fn smooth(&self, precisions: &[Precision]) -> Result<Smooth, ObserveError> {
        let GridRun { grid, values } = &*self.run;
        let held = values.iter().enumerate().map(|(variable, values)| {
            (self.is_series() && variable >= self.fields)
                .then(|| Smoothed::held(self.times(), values.view()))
                .flatten()
        });
        let held: Vec<Option<Smoothed>> = held.collect();
        let kinks = switches(held.iter().flatten());
        let smooth = |(variable, held): (usize, Option<Smoothed>)| {
            let known = Known {
                kinks: &kinks,
                weights: self.weights[variable].as_deref().map(|weights| flat(weights)),
                noise: precisions.get(variable).and_then(|precision| precision.law.as_ref()),
            };
            let mut smoothed =
                held.map_or_else(|| Smoothed::given(grid, values[variable].view(), known), Ok)?;
            if let Some(&Some(variance)) =
                precisions.get(variable).and_then(|own| own.resampled.get(self.source))
            {
                let noise = &mut smoothed.noise;
                noise.inflations[0] *= variance.max(noise.mean) / (noise.mean * noise.inflation());
            } else if !self.is_series() && !smoothed.declared {
                smoothed.noise.pattern = super::pattern::of(&smoothed);
            }
            Ok::<_, ObserveError>(smoothed)
        };
        let variables: Vec<_> = held.into_par_iter().enumerate().map(smooth).collect();
        Ok(Smooth {
            source: self.source,
            grid: grid.clone(),
            variables: variables.into_iter().collect::<Result<_, _>>()?,
        })
    }
}
