//! Runs on grids, which is how every method takes them.

use std::borrow::Cow;

use epde_data::{Dataset, GridRun, Run};
use epde_diff::Differentiator;

use crate::Error;

/// Every run on a grid: scattered ones are resampled.
pub(crate) fn on_grids<'a>(
    dataset: &'a Dataset,
    method: &dyn Differentiator,
) -> Result<Cow<'a, [GridRun]>, Error> {
    if let [Run::Grid(only)] = dataset.runs() {
        return Ok(Cow::Borrowed(std::slice::from_ref(only)));
    }
    let on_grid = |run: &Run| match run {
        Run::Grid(run) => Ok(run.clone()),
        Run::Scattered(run) => Ok(method.resample(run)?),
    };
    dataset.runs().iter().map(on_grid).collect()
}
