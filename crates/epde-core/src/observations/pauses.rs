//! Cutting runs where the record pauses, so that nothing is integrated across what was never seen.

use std::borrow::Cow;

use epde_data::GridRun;
use epde_data::arrays::Tally;
use ndarray::Axis;

use super::error::ObserveError;

/// A pause is a step this many times the median of the steps around it.
const PAUSE: f64 = 12.0;
const NEIGHBOURS: usize = 5;
/// A cut must leave this many samples on both sides.
const SHORTEST: usize = 24;

/// The stretches of a run along its first axis, without the empty samples before, between and after them.
pub fn split(run: &GridRun, fields: usize) -> Result<Vec<Cow<'_, GridRun>>, ObserveError> {
    let times = run.grid.coordinates(0);
    let seen = |&i: &usize| {
        run.values[..fields].iter().any(|values| values.index_axis(Axis(0), i).iter().any(|y| !y.is_nan()))
    };
    let complete = run.values[..fields].iter().any(|values| Tally::of(values.view()).present == values.len());
    let present: Vec<usize> = (0..times.len()).filter(|i| complete || seen(i)).collect();
    let steps: Vec<f64> = present.windows(2).map(|pair| times[pair[1]] - times[pair[0]]).collect();
    let is_pause = |i: usize| {
        let around = &steps[i.saturating_sub(NEIGHBOURS)..steps.len().min(i + NEIGHBOURS + 1)];
        2 * around.iter().filter(|&&step| PAUSE * step < steps[i]).count() > around.len()
    };
    let mut cuts = vec![0];
    for next in SHORTEST..=present.len().saturating_sub(SHORTEST) {
        if next >= cuts[cuts.len() - 1] + SHORTEST && is_pause(next - 1) {
            cuts.push(next);
        }
    }
    cuts.push(present.len());
    if present.len() < SHORTEST
        || (cuts.len() == 2 && present[present.len() - 1] - present[0] + 1 == times.len())
    {
        return Ok(vec![Cow::Borrowed(run)]);
    }
    cuts.windows(2)
        .map(|cut| Ok(Cow::Owned(run.cropped(0, present[cut[0]]..present[cut[1] - 1] + 1)?)))
        .collect()
}
