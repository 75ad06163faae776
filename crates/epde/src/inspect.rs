//! Describes data, with their noise, without searching them.

use epde_diff::{Smoothed, Spline};
use epde_infer::NoiseReport;
use epde_io::Loaded;

use crate::outcome::DataSummary;
use crate::{Error, pipeline};

/// How the files were understood. The noise is what a smoothing spline leaves: its size over all runs,
/// and its law and correlation on the longest one.
pub fn inspect(loaded: &Loaded) -> Result<DataSummary, Error> {
    let runs = pipeline::on_grids(&loaded.dataset, &Spline)?;
    let mut reports = Vec::new();
    for variable in 0..loaded.dataset.variables().len() {
        let (mut squares, mut used, mut missing, mut outliers) = (0.0, 0, 0, 0);
        let mut longest = None;
        for run in runs.iter() {
            let smoothed = Smoothed::new(&run.grid, run.values[variable].view())?;
            let kept = smoothed.samples.iter().filter(|value| !value.is_nan()).count();
            squares += smoothed.noise.mean * kept as f64;
            used += kept;
            outliers += smoothed.outliers;
            missing += run.grid.len() - kept - smoothed.outliers;
            if longest.as_ref().is_none_or(|&(most, _)| kept > most) {
                longest = Some((kept, smoothed.noise));
            }
        }
        reports.extend(longest.map(|(_, noise)| NoiseReport {
            sigma: (squares / used as f64).sqrt(),
            additive: noise.additive.sqrt(),
            proportional: noise.proportional.sqrt(),
            correlation: noise.correlation,
            used,
            missing,
            outliers,
        }));
    }
    Ok(DataSummary::new(&loaded.dataset, &loaded.notes, &reports))
}
