//! A run with each of its variables split into a spline and noise.

use std::sync::OnceLock;

use epde_data::Grid;
use epde_diff::{Derivatives, DiffError, Differentiator, Smoothed};
use ndarray::{ArrayD, Zip};
use rayon::prelude::*;

use super::report::used;
use crate::{Jet, Samples};

/// One run, or one stretch of it.
pub struct Observed {
    grid: Grid,
    /// The fields, and then the inputs.
    pub variables: Vec<Smoothed>,
    /// Each variable's samples less its spline, zero where missing.
    pub residuals: Vec<ArrayD<f64>>,
    /// What a back end is fitted to, which the fit may borrow.
    filled: Vec<OnceLock<ArrayD<f64>>>,
}

impl Observed {
    pub(super) fn of(grid: Grid, variables: Vec<Smoothed>) -> Self {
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

/// The degrees of freedom behind the estimate of a variable's noise.
pub fn noise_dof(runs: &[Observed], variable: usize) -> f64 {
    let fields = runs.iter().map(|run| &run.variables[variable]);
    fields.map(|field| used(field).saturating_sub(field.size)).sum::<usize>().max(1) as f64
}
