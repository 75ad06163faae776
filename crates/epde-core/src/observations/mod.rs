//! What was measured, and how well: each variable as a spline and its noise.

mod condense;
mod error;
mod observed;
mod pauses;
mod report;

use epde_data::GridRun;
use epde_diff::Smoothed;
use rayon::prelude::*;

pub use condense::excerpt;
pub use error::ObserveError;
pub use observed::{Observed, noise_dof};
pub use report::NoiseReport;

/// Smooths every run, and reports the noise of each variable. With `merge`, dense samples are merged.
pub fn observe(
    runs: &[GridRun],
    fields: usize,
    merge: bool,
) -> Result<(Vec<Observed>, Vec<NoiseReport>), ObserveError> {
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
