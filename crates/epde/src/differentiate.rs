//! Derivatives of data, and expressions of them, with no search.

use epde_core::{Expr, Samples, Symbols};
use epde_data::{Dataset, GridRun};
use epde_diff::Differentiator;

use crate::Error;
use crate::grids::on_grids;

/// The values of terms such as `u_xx` or `u*u_x` in each run, on its grid. Scattered samples are first moved to one.
pub fn differentiate(
    dataset: &Dataset,
    terms: &[String],
    method: &dyn Differentiator,
) -> Result<Vec<GridRun>, Error> {
    let symbols = Symbols::of(dataset);
    let exprs = terms.iter().map(|text| Ok(symbols.parse_term(text)?.expr()));
    let exprs = exprs.collect::<Result<Vec<_>, Error>>()?;
    let jets = Expr::Sum(exprs.clone()).jets();
    let of_run = |run: &GridRun| {
        let samples = Samples::differentiated(run, &jets, method)?;
        let values = exprs.iter().map(|expr| samples.values(expr).into_owned()).collect();
        Ok(GridRun { grid: run.grid.clone(), values })
    };
    on_grids(dataset, method)?.iter().map(of_run).collect()
}
