//! A run with each of its variables split into a spline and noise.

use std::sync::OnceLock;

use epde_core::{Jet, Samples};
use epde_data::arrays::Tally;
use epde_data::{Grid, GridRun};
use epde_diff::{Derivatives, DiffError, Differentiator, Smoothed};
use ndarray::{ArrayD, Zip};
use rayon::prelude::*;

use crate::{InferError, NoiseReport, condense, pauses};

pub struct Observed {
    grid: Grid,
    pub variables: Vec<Smoothed>,
    /// Each variable's samples less its spline, zero where missing.
    pub residuals: Vec<ArrayD<f64>>,
    /// What a back end is fitted to, which the fit may borrow.
    filled: Vec<OnceLock<ArrayD<f64>>>,
}

/// Smooths every run, and reports the noise of each variable. With `merge`, dense samples are merged.
pub fn observe(
    runs: &[GridRun],
    fields: usize,
    merge: bool,
) -> Result<(Vec<Observed>, Vec<NoiseReport>), InferError> {
    let (mut observed, mut reports) = (Vec::new(), Vec::<NoiseReport>::new());
    let stretches = runs.iter().map(|run| pauses::split(run, fields)).collect::<Result<Vec<_>, _>>()?;
    for run in stretches.iter().flatten() {
        let variables: Vec<_> =
            run.values.par_iter().map(|values| Smoothed::new(&run.grid, values.view())).collect();
        let variables: Vec<Smoothed> = variables.into_iter().collect::<Result<_, _>>()?;
        for (index, field) in variables.iter().enumerate() {
            tracing::debug!(resolution = ?field.resolution, noise = ?field.noise, outliers = field.outliers, "smoothed");
            match reports.get_mut(index) {
                Some(report) => report.pool(&NoiseReport::of(field)),
                None => reports.push(NoiseReport::of(field)),
            }
        }
        let (grid, variables) =
            if merge { condense::merged(&run.grid, variables)? } else { (run.grid.clone(), variables) };
        observed.push(Observed::of(grid, variables));
    }
    let samples: usize = runs.iter().map(|run| run.grid.len()).sum();
    reports.iter_mut().for_each(|report| report.missing = samples - report.used - report.outliers);
    Ok((observed, reports))
}

impl Observed {
    pub fn of(grid: Grid, variables: Vec<Smoothed>) -> Self {
        let residual = |field: &Smoothed| {
            Zip::from(&field.samples).and(&field.fit).map_collect(|y, u| if y.is_nan() { 0.0 } else { y - u })
        };
        Self {
            grid,
            filled: vec![OnceLock::new(); variables.len()],
            residuals: variables.par_iter().map(residual).collect(),
            variables,
        }
    }

    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The most spline functions that any variable needs, on each axis.
    pub fn resolution(&self) -> Vec<usize> {
        let most =
            |axis: usize| self.variables.iter().map(|field| field.resolution[axis]).fold(1, usize::max);
        (0..self.grid.ndim()).map(most).collect()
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

fn used(field: &Smoothed) -> usize {
    Tally::of(field.samples.view()).present
}

impl NoiseReport {
    fn of(field: &Smoothed) -> Self {
        let (noise, used) = (&field.noise, used(field));
        Self {
            sigma: noise.mean.sqrt(),
            additive: noise.additive.sqrt(),
            proportional: noise.proportional.sqrt(),
            correlation: noise.correlation.clone(),
            used,
            missing: 0,
            outliers: field.outliers,
        }
    }

    /// Takes in another run, weighing each by its samples.
    fn pool(&mut self, other: &Self) {
        let share = other.used as f64 / (self.used + other.used) as f64;
        let mean = |own: f64, other: f64| own + share * (other - own);
        let deviations = [
            (&mut self.sigma, other.sigma),
            (&mut self.additive, other.additive),
            (&mut self.proportional, other.proportional),
        ];
        deviations.into_iter().for_each(|(own, other)| *own = mean(own.powi(2), other.powi(2)).sqrt());
        self.correlation
            .iter_mut()
            .zip(&other.correlation)
            .for_each(|(own, &other)| *own = mean(*own, other));
        self.used += other.used;
        self.outliers += other.outliers;
    }
}

/// The degrees of freedom behind the estimate of a variable's noise.
pub fn noise_dof(runs: &[Observed], variable: usize) -> f64 {
    let fields = runs.iter().map(|run| &run.variables[variable]);
    fields.map(|field| used(field).saturating_sub(field.size)).sum::<usize>().max(1) as f64
}
