//! Cutting runs where the record pauses, so that nothing is integrated across what was never seen.

use std::ops::Range;

use epde_data::arrays::{Tally, flat};
use ndarray::{ArrayD, Axis};

use super::error::ObserveError;
use super::piece::Piece;

/// A pause is a step this many times the median of the steps around it.
const PAUSE: f64 = 12.0;
const NEIGHBOURS: usize = 5;
/// A cut must leave this many samples on both sides.
const SHORTEST: usize = 24;

/// The stretches of a run along its first axis, without the empty samples before, between and after them.
pub fn split(whole: Piece) -> Result<Vec<Piece>, ObserveError> {
    let (run, fields, times) = (&*whole.run, whole.fields, whole.times());
    let seen = |&i: &usize| {
        run.values[..fields].iter().any(|values| values.index_axis(Axis(0), i).iter().any(|y| !y.is_nan()))
    };
    let complete = run.values[..fields].iter().any(|values| Tally::of(values.view()).present == values.len());
    let is_whole =
        |values: &ArrayD<f64>| !whole.is_series() || Tally::of(values.view()).present == values.len();
    if complete && run.grid.step(0).is_some() && run.values.iter().all(is_whole) {
        return Ok(vec![whole]);
    }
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
    if present.is_empty() {
        return Ok(vec![whole]);
    }
    let spans = cuts.windows(2).map(|cut| covered(&whole, present[cut[0]]..present[cut[1] - 1] + 1));
    let spans: Vec<Range<usize>> = spans.filter(|span| !span.is_empty()).collect();
    if spans.first() == Some(&(0..times.len())) {
        return Ok(vec![whole]);
    }
    spans.into_iter().map(|span| whole.cropped(span)).collect()
}

/// The part of a series' span that lies between the first and the last reading of every variable. A spline
/// cannot stand in beyond them.
fn covered(whole: &Piece, span: Range<usize>) -> Range<usize> {
    whole.run.values.iter().filter(|_| whole.is_series()).fold(span.clone(), |common, values| {
        let mut present = span.clone().filter(|&i| !flat(values)[i].is_nan());
        let (first, last) = (present.next().unwrap_or(span.end), present.next_back().unwrap_or(0));
        common.start.max(first)..common.end.min(last + 1)
    })
}
