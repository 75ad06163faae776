//! A run with each of its variables split into a spline and noise.

use epde_core::{Jet, Samples};
use epde_data::{Grid, GridRun};
use epde_diff::{Differentiator, Smoothed};
use ndarray::{ArrayD, Zip};
use rayon::prelude::*;

use crate::{InferError, NoiseReport};

pub struct Observed<'a> {
    run: &'a GridRun,
    pub variables: Vec<Smoothed>,
    /// Each variable's samples less its spline, zero where missing.
    pub residuals: Vec<ArrayD<f64>>,
}

impl<'a> Observed<'a> {
    pub fn new(run: &'a GridRun) -> Result<Self, InferError> {
        let variables = run.values.par_iter().map(|values| Smoothed::new(&run.grid, values.view()));
        let variables: Vec<Smoothed> = variables.collect::<Vec<_>>().into_iter().collect::<Result<_, _>>()?;
        for field in &variables {
            tracing::debug!(resolution = ?field.resolution, noise = ?field.noise, outliers = field.outliers, "smoothed");
        }
        let residual = |field: &Smoothed| Zip::from(&field.samples).and(&field.fit).map_collect(|y, u| if y.is_nan() { 0.0 } else { y - u });
        Ok(Self { run, residuals: variables.iter().map(residual).collect(), variables })
    }

    pub fn grid(&self) -> &'a Grid {
        &self.run.grid
    }

    /// The most spline functions that any variable needs, on each axis.
    pub fn resolution(&self) -> Vec<usize> {
        let most = |axis: usize| self.variables.iter().map(|field| field.resolution[axis]).fold(1, usize::max);
        (0..self.grid().ndim()).map(most).collect()
    }

    /// Adds the splines' values of these jets to `samples`, which may lie on any grid inside the run's.
    pub fn supply(&self, samples: &mut Samples, jets: &[Jet]) {
        let grid = samples.grid();
        let points: Vec<&[f64]> = (0..grid.ndim()).map(|axis| grid.coordinates(axis)).collect();
        let missing: Vec<Jet> = jets.iter().copied().filter(|&jet| samples.get(jet).is_none()).collect();
        let values = missing.iter().map(|jet| self.variables[jet.variable].surface.evaluate(&points, jet.orders));
        let values: Vec<_> = values.collect();
        missing.into_iter().zip(values).for_each(|(jet, values)| samples.insert(jet, values));
    }

    /// Adds a back end's values of these jets on the run's grid. The spline stands in for missing samples.
    pub fn supply_from(&self, back_end: &dyn Differentiator, samples: &mut Samples, jets: &[Jet]) -> Result<(), InferError> {
        let missing: Vec<Jet> = jets.iter().copied().filter(|&jet| samples.get(jet).is_none()).collect();
        for jets in missing.chunk_by(|a, b| a.variable == b.variable) {
            let whole = self.variables[jets[0].variable].filled();
            let derivatives = back_end.fit(self.grid(), whole.view())?;
            for &jet in jets {
                let values = derivatives.derivative(jet.orders)?;
                if !values.iter().all(|value| value.is_finite()) {
                    return Err(InferError::NotFinite(back_end.name().to_owned()));
                }
                samples.insert(jet, values);
            }
        }
        Ok(())
    }

    /// The samples of a variable that are neither missing nor outliers.
    pub fn used(&self, variable: usize) -> usize {
        self.variables[variable].samples.iter().filter(|y| !y.is_nan()).count()
    }
}

/// The noise of one variable, averaged over the runs by their samples.
pub fn noise_report(runs: &[Observed], variable: usize) -> NoiseReport {
    let counts: Vec<usize> = runs.iter().map(|run| run.used(variable)).collect();
    let used: usize = counts.iter().sum();
    let fields = || runs.iter().map(|run| &run.variables[variable]);
    let mean = |of: &dyn Fn(&Smoothed) -> f64| {
        fields().zip(&counts).map(|(field, &count)| of(field) * count as f64).sum::<f64>() / used as f64
    };
    let outliers: usize = fields().map(|field| field.outliers).sum();
    NoiseReport {
        sigma: mean(&|field| field.noise.mean).sqrt(),
        additive: mean(&|field| field.noise.additive).sqrt(),
        proportional: mean(&|field| field.noise.proportional).sqrt(),
        correlation: (0..runs[0].grid().ndim()).map(|axis| mean(&|field| field.noise.correlation[axis])).collect(),
        used,
        missing: fields().map(|field| field.samples.len()).sum::<usize>() - used - outliers,
        outliers,
    }
}

/// The degrees of freedom behind the estimate of a variable's noise.
pub fn noise_dof(runs: &[Observed], variable: usize) -> f64 {
    let left = |run: &Observed| run.used(variable).saturating_sub(run.variables[variable].surface.size());
    runs.iter().map(left).sum::<usize>().max(1) as f64
}
