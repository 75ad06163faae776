//! What was measured, and how well: each variable as a spline and its noise, the held inputs, and the jumps.

mod condense;
mod cuts;
mod error;
mod gaps;
mod observed;
mod pattern;
mod pauses;
mod piece;
mod readings;
mod report;
mod sigma;

use epde_data::GridRun;
use epde_diff::Smoothed;
use rayon::prelude::*;

pub use condense::excerpt;
pub use cuts::{Cause, Cut};
pub use error::ObserveError;
pub use observed::{Observed, noise_dof};
pub use piece::FEWEST_SAMPLES;
use piece::{Piece, Smooth};
pub use report::NoiseReport;
pub use sigma::{Precision, Sigma};

/// Splits the runs into stretches over which a law can hold, smooths each, and reports on each variable.
///
/// The first `fields` variables get an equation. `precisions` may be empty. With `merge`, dense samples are merged, and
/// a very long series is divided.
pub fn observe(
    runs: &[GridRun],
    fields: usize,
    precisions: &[Precision],
    merge: bool,
) -> Result<(Vec<Observed>, Vec<NoiseReport>), ObserveError> {
    let mut reports = vec![NoiseReport::default(); runs.first().map_or(0, |run| run.values.len())];
    let pieces = pieces(runs, fields, precisions, &mut reports)?;
    // Series may share their noise. Fields go one at a time, so that each is merged before the next takes memory.
    let together = if pieces.iter().all(Piece::is_series) { pieces.len().max(1) } else { 1 };
    let mut observed = Vec::new();
    for group in pieces.chunks(together) {
        let mut parts = Vec::new();
        for result in group.par_iter().map(|piece| cuts::smooth(piece, precisions)).collect::<Vec<_>>() {
            let (smooth, cuts) = result?;
            parts.extend(smooth);
            cuts.into_iter().for_each(|cut| reports[cut.variable].cuts.push(cut));
        }
        for (variable, report) in reports.iter_mut().enumerate() {
            if !share_noise(&mut parts, variable) {
                for of_one_run in parts.chunk_by_mut(|a, b| a.source == b.source) {
                    share_noise(of_one_run, variable);
                }
            }
            parts.iter().for_each(|part| report.add(&part.variables[variable]));
        }
        let finish = |Smooth { grid, variables, .. }| match merge {
            true => condense::merged(grid, variables)
                .and_then(|(grid, variables)| condense::divided(grid, variables)),
            false => Ok(vec![Observed::of(grid, variables)]),
        };
        let finished: Vec<Result<_, ObserveError>> = parts.into_par_iter().map(finish).collect();
        for stretches in finished {
            observed.extend(stretches?);
        }
    }
    let samples: usize = runs.iter().map(|run| run.grid.len()).sum();
    reports.iter_mut().for_each(|report| report.missing = samples - report.used - report.outliers);
    Ok((observed, reports))
}

/// The stretches between the pauses of each run, with true readings only. Those too short to smooth are left
/// out, unless all are.
fn pieces<'a>(
    runs: &'a [GridRun],
    fields: usize,
    precisions: &'a [Precision],
    reports: &mut [NoiseReport],
) -> Result<Vec<Piece<'a>>, ObserveError> {
    let (mut pieces, mut short) = (Vec::new(), Vec::new());
    for (source, run) in runs.iter().enumerate() {
        let mut whole = Piece::whole(source, run, fields, precisions);
        for (report, [filled_in, clipped]) in reports.iter_mut().zip(whole.keep_readings()?) {
            (report.filled_in, report.clipped) = (report.filled_in + filled_in, report.clipped + clipped);
        }
        let before = pieces.len();
        pieces.extend(pauses::split(whole)?.into_iter().filter(Piece::is_long_enough));
        short.extend((pieces.len() == before).then_some(source));
    }
    if pieces.is_empty() {
        return Ok(runs
            .iter()
            .enumerate()
            .map(|(source, run)| Piece::whole(source, run, fields, precisions))
            .collect());
    }
    reports.iter_mut().for_each(|report| report.short_runs.clone_from(&short));
    Ok(pieces)
}

fn share_noise(parts: &mut [Smooth], variable: usize) -> bool {
    let estimated = parts.iter_mut().map(|part| &mut part.variables[variable]).filter(|own| !own.declared);
    Smoothed::share_noise(&mut estimated.collect::<Vec<_>>())
}
