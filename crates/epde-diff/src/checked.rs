//! A guard around a differentiator from outside.

use epde_data::{Grid, GridRun, ScatteredRun};
use ndarray::{ArrayD, ArrayViewD};

use crate::{Derivatives, DiffError, Differentiator, Orders};

/// A differentiator whose answers are checked for their shape, and put in standard layout.
pub struct Checked<D>(pub D);

struct CheckedFit<'a> {
    fit: Box<dyn Derivatives + 'a>,
    grid: &'a Grid,
    name: String,
}

fn checked(name: &str, grid: &Grid, values: ArrayD<f64>) -> Result<ArrayD<f64>, DiffError> {
    crate::check_shape(grid, &values.view()).map_err(|error| {
        DiffError::Unsuitable(format!("in an answer of the preprocessor `{name}`, {error}"))
    })?;
    Ok(epde_data::arrays::standard(values))
}

impl<D: Differentiator> Differentiator for Checked<D> {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn fit<'a>(
        &self,
        grid: &'a Grid,
        values: ArrayViewD<'a, f64>,
    ) -> Result<Box<dyn Derivatives + 'a>, DiffError> {
        Ok(Box::new(CheckedFit { fit: self.0.fit(grid, values)?, grid, name: self.name().to_owned() }))
    }

    fn resample(&self, run: &ScatteredRun) -> Result<GridRun, DiffError> {
        let (GridRun { grid, values }, name) = (self.0.resample(run)?, self.name());
        let (given, asked) = ([values.len(), grid.ndim()], [run.values.len(), run.points.ncols()]);
        if given != asked {
            return Err(DiffError::Unsuitable(format!(
                "the preprocessor `{name}` resampled {} variables over {} axes, and gave {} over {}",
                asked[0], asked[1], given[0], given[1]
            )));
        }
        let values =
            values.into_iter().map(|values| checked(name, &grid, values)).collect::<Result<_, _>>()?;
        Ok(GridRun { grid, values })
    }
}

impl Derivatives for CheckedFit<'_> {
    fn derivative(&self, orders: Orders) -> Result<ArrayD<f64>, DiffError> {
        checked(&self.name, self.grid, self.fit.derivative(orders)?)
    }
}
