//! Cutting a series where something happened that the file does not record, and that no law describes.

use epde_data::arrays::flat;
use epde_diff::{Series, Smoothed};
use rayon::prelude::*;

use super::error::ObserveError;
use super::piece::{Piece, Smooth, switches};
use super::sigma::Precision;

/// How often the parts of a cut series are searched again, for jumps that larger ones hid.
const DEPTH: usize = 3;
/// The χ² by which a release, and a halt, must beat an exponential. A still start that is kept ruins the
/// fit, and one that is dropped costs little; but a still end shows the equilibrium.
const RELEASE: f64 = -4.0;
const HALT: f64 = 12.0;

/// A place where a run was cut.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut {
    /// The position of the run in the dataset.
    pub run: usize,
    /// The position of the variable that showed it.
    pub variable: usize,
    /// The time of the first sample after it, or for a halt of the last before it.
    pub time: f64,
    /// What happened.
    pub cause: Cause,
}

/// Why a run was cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    /// A value or a slope jumped, as after a dose, a kick or a bounce.
    Jump,
    /// Everything lay still until then. That part is left out.
    Release,
    /// Everything stopped dead then. The rest is left out.
    Halt,
}

/// A cut, with the times between which the samples are left out.
type Gap = (Cut, [f64; 2]);

/// Smooths a piece, in as many parts as its jumps leave.
pub fn smooth(piece: &Piece, precisions: &[Precision]) -> Result<(Vec<Smooth>, Vec<Cut>), ObserveError> {
    in_parts(piece, precisions, DEPTH)
}

fn in_parts(
    piece: &Piece,
    precisions: &[Precision],
    depth: usize,
) -> Result<(Vec<Smooth>, Vec<Cut>), ObserveError> {
    let whole = piece.smooth(precisions)?;
    let gaps = if piece.is_series() && depth > 0 { gaps(&whole, piece.fields) } else { Vec::new() };
    if gaps.is_empty() {
        return Ok((vec![whole], Vec::new()));
    }
    let times = piece.times();
    let starts =
        [0].into_iter().chain(gaps.iter().map(|(_, [_, after])| times.partition_point(|t| t < after)));
    let ends =
        gaps.iter().map(|(_, [before, _])| times.partition_point(|t| t <= before)).chain([times.len()]);
    let parts =
        starts.zip(ends).filter(|(start, end)| start < end).map(|(start, end)| piece.cropped(start..end));
    let mut parts: Vec<Piece> = parts.collect::<Result<_, _>>()?;
    parts.retain(Piece::is_long_enough);
    let results: Vec<_> = parts.par_iter().map(|part| in_parts(part, precisions, depth - 1)).collect();
    let (mut smooth, mut cuts) = (Vec::new(), Vec::from_iter(gaps.iter().map(|(cut, _)| *cut)));
    for (parts, inner) in results.into_iter().collect::<Result<Vec<_>, _>>()? {
        smooth.extend(parts.into_iter().filter(|part| !is_still(part, piece.fields)));
        cuts.extend(inner);
    }
    cuts.sort_by(|a, b| a.time.total_cmp(&b.time));
    Ok(if smooth.is_empty() { (vec![whole], Vec::new()) } else { (smooth, cuts) })
}

fn is_still(part: &Smooth, fields: usize) -> bool {
    let times = part.grid.coordinates(0);
    part.variables[..fields].iter().all(|field| Series::new(times, field).is_still_until(f64::INFINITY))
}

/// The jumps of all variables in order of time, or if there are none, a still start and a still end.
fn gaps(whole: &Smooth, fields: usize) -> Vec<Gap> {
    let (times, kinks) = (whole.grid.coordinates(0), switches(whole.variables.iter()));
    let cut = |variable: usize, time: f64, cause: Cause| Cut { run: whole.source, variable, time, cause };
    let smooth = || whole.variables.iter().enumerate().filter(|(_, variable)| !variable.is_held());
    let jumps = smooth().flat_map(|(variable, smoothed)| {
        let jumps = Series::new(times, smoothed).jumps(&kinks).into_iter();
        // An exact input may turn a corner, as a ramp does, and a law holds across it.
        let jumps = jumps.filter(move |jump| variable < fields || steps(times, smoothed, jump.clear));
        jumps.map(move |jump| (cut(variable, jump.time, Cause::Jump), jump.clear))
    });
    let mut gaps = without_fronts(whole, jumps.collect());
    gaps.sort_by(|a, b| a.1[0].total_cmp(&b.1[0]));
    gaps.dedup_by(|(_, next), (_, kept)| {
        let same = next[0] <= kept[1];
        kept[1] = if same { kept[1].max(next[1]) } else { kept[1] };
        same
    });
    if !gaps.is_empty() {
        return gaps;
    }
    let rest = |sign: f64, margin: f64| {
        let series = |smoothed| {
            if sign > 0.0 { Series::new(times, smoothed) } else { Series::new(times, smoothed).reversed() }
        };
        let releases = whole.variables[..fields].iter().enumerate();
        let releases =
            releases.filter_map(|(field, smoothed)| Some((field, series(smoothed).release(margin)?)));
        let (field, [start, seen]) = releases.min_by(|a, b| a.1[1].total_cmp(&b.1[1]))?;
        // Where an input sets the system going, its rest obeys the law.
        let unforced = kinks.iter().all(|kink| sign * kink > seen);
        let still = smooth().all(|(variable, smoothed)| {
            series(smoothed).is_still_until(if variable < fields { start } else { seen })
        });
        (unforced && still).then_some((field, sign * seen))
    };
    let release =
        rest(1.0, RELEASE).map(|(field, time)| (cut(field, time, Cause::Release), [f64::NEG_INFINITY, time]));
    let halt = rest(-1.0, HALT).map(|(field, time)| (cut(field, time, Cause::Halt), [time, f64::INFINITY]));
    release.into_iter().chain(halt).collect()
}

/// The jumps during which no other variable crosses a front without a break. A front turns the other variables so fast
/// that noise may hide their bend.
fn without_fronts(whole: &Smooth, jumps: Vec<Gap>) -> Vec<Gap> {
    let spans: Vec<[f64; 2]> = jumps.iter().map(|jump| jump.1).collect();
    let smooth = whole.variables.iter().enumerate().filter(|(_, own)| !own.is_held() && !spans.is_empty());
    let fronts: Vec<(usize, Vec<bool>)> = smooth
        .map(|(variable, own)| (variable, Series::new(whole.grid.coordinates(0), own).fronts(&spans)))
        .collect();
    let breaks = |variable: usize, [from, to]: [f64; 2]| {
        jumps.iter().any(|(cut, other)| cut.variable == variable && other[0] <= to && from <= other[1])
    };
    let is_turned = |i: usize| fronts.iter().any(|(variable, own)| own[i] && !breaks(*variable, spans[i]));
    (0..jumps.len()).filter(|&i| !is_turned(i)).map(|i| jumps[i]).collect()
}

/// Whether a series changes between these times by far more than over as many samples on either side.
fn steps(times: &[f64], smoothed: &Smoothed, clear: [f64; 2]) -> bool {
    let [before, after] = clear.map(|time| times.partition_point(|&t| t < time));
    let (values, width) = (flat(&smoothed.samples), after - before);
    let change = |from: usize, to: usize| (values[from] - values[to.min(values.len() - 1)]).abs();
    change(before, after)
        > 2.0 * change(before.saturating_sub(width), before).max(change(after, after + width))
}
