//! A run with each of its variables split into a spline and noise.

use std::sync::OnceLock;

use epde_data::Grid;
use epde_diff::{Derivatives, DiffError, Differentiator, Smoothed};
use ndarray::{ArrayD, Zip};
use rayon::prelude::*;

use super::piece::switches;
use crate::{Jet, Samples};

/// A held input takes this share of a step to change.
const INSTANT: f64 = 1e-7;

/// One run, or one stretch of it.
pub struct Observed {
    grid: Grid,
    /// The fields, and then the inputs.
    pub variables: Vec<Smoothed>,
    residuals: Vec<OnceLock<ArrayD<f64>>>,
    /// What a back end is fitted to, which the fit may borrow.
    filled: Vec<OnceLock<ArrayD<f64>>>,
}

impl Observed {
    pub(super) fn of(grid: Grid, mut variables: Vec<Smoothed>) -> Self {
        // The law becomes that of a typical sample, for whatever reads it without the weights.
        for Smoothed { weights, noise, .. } in &mut variables {
            if let Some(weights) = weights {
                let typical = weights.recip().sum() / weights.len() as f64;
                *weights *= typical;
                *noise = noise.scaled(typical);
            }
        }
        let unset = vec![OnceLock::new(); variables.len()];
        Self { grid, filled: unset.clone(), residuals: unset, variables }
    }

    /// Puts one more variable at a position among the others.
    pub fn insert(&mut self, position: usize, variable: Smoothed) {
        self.variables.insert(position, variable);
        self.residuals.insert(position, OnceLock::new());
        self.filled.insert(position, OnceLock::new());
    }

    /// A variable's samples less its spline, zero where missing.
    pub fn residuals(&self, variable: usize) -> &ArrayD<f64> {
        let Smoothed { samples, fit, .. } = &self.variables[variable];
        self.residuals[variable].get_or_init(|| {
            Zip::from(samples).and(fit).map_collect(|y, u| if y.is_nan() { 0.0 } else { y - u })
        })
    }

    /// The grid.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The most spline functions that any variable needs, on each axis.
    pub fn resolution(&self) -> Vec<usize> {
        let most =
            |axis: usize| self.variables.iter().map(|field| field.resolution[axis]).fold(1, usize::max);
        (0..self.grid.ndim()).map(most).collect()
    }

    /// The times inside the run at which a held input steps, in order.
    pub fn switches(&self) -> Vec<f64> {
        let (mut switches, times) = (switches(self.variables.iter()), self.grid.coordinates(0));
        switches.retain(|&t| times[0] < t && t < times[times.len() - 1]);
        switches
    }

    /// The ends of steps, none longer than `longest`, over which a series can be integrated; and the sample at
    /// each, if any. A held input changes only within a step of next to no length.
    pub fn nodes(&self, longest: f64) -> (Vec<f64>, Vec<Option<usize>>) {
        let times = self.grid.coordinates(0);
        let instant = INSTANT * (times[times.len() - 1] - times[0]) / times.len() as f64;
        let mut switches = switches(self.variables.iter());
        switches.retain(|&t| times[0] < t && t <= times[times.len() - 1]);
        let sides = switches
            .into_iter()
            .flat_map(|t| [(t - instant).min(t.next_down().next_down()), t])
            .map(|t| (t, None));
        let mut ends: Vec<(f64, Option<usize>)> =
            times.iter().copied().zip((0..).map(Some)).chain(sides).collect();
        ends.sort_by(|a, b| a.0.total_cmp(&b.0));
        ends.dedup_by(|next, kept| next.0 == kept.0);
        let steps = ends.windows(2).flat_map(|pair| {
            let (start, length) = (pair[0].0, pair[1].0 - pair[0].0);
            let count = (length / longest - 1e-6).ceil() as usize;
            (1..count).map(move |i| (start + length * i as f64 / count as f64, None)).chain([pair[1]])
        });
        [ends[0]].into_iter().chain(steps).unzip()
    }

    /// Adds the splines' values of these jets to `samples`, which may lie on any grid inside the run's.
    pub fn supply(&self, samples: &mut Samples, jets: &[Jet]) {
        let grid = samples.grid();
        let points: Vec<&[f64]> = (0..grid.ndim()).map(|axis| grid.coordinates(axis)).collect();
        let missing = jets.par_iter().filter(|&&jet| samples.get(jet).is_none());
        let values: Vec<_> = missing
            .map(|&jet| (jet, self.variables[jet.variable].surface.evaluate(&points, jet.orders)))
            .collect();
        values.into_iter().for_each(|(jet, values)| samples.insert(jet, values));
    }

    /// A back end's fit to a variable. The spline stands in for missing samples.
    pub fn fit_by(
        &self,
        back_end: &dyn Differentiator,
        variable: usize,
    ) -> Result<Box<dyn Derivatives + '_>, DiffError> {
        back_end
            .fit(&self.grid, self.filled[variable].get_or_init(|| self.variables[variable].filled()).view())
    }
}

/// The degrees of freedom behind the estimate of a variable's noise; infinite if it was declared or is a bound.
pub fn noise_dof(runs: &[Observed], variable: usize) -> f64 {
    let fields = runs.iter().map(|run| &run.variables[variable]);
    let dof = |field: &Smoothed| {
        if field.declared || field.noise.pattern > 0.0 {
            f64::INFINITY
        } else {
            field.used().saturating_sub(field.size) as f64
        }
    };
    fields.map(dof).sum::<f64>().max(1.0)
}
