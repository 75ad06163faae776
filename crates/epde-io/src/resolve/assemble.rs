//! Reads the selected part of each variable, and makes runs of them.

use std::ops::Range;

use epde_data::{Axis, DataError, Grid, GridRun, Run, check_finite, indices_between};
use ndarray::ArrayD;

use super::axes::AxisData;
use super::part::Part;
use super::pieces::{Piece, check_run_count};
use super::samples::{Rows, restore_even_steps};
use crate::array::{Array, read_all};
use crate::error::{Problem, Result, quote};
use crate::names::{self, Draft};
use crate::selection::Request;
use crate::store::{Numbers, Values};
use crate::time::conversion;

/// An imaginary part is rounding error if it stays below this share of the largest real part.
const NEGLIGIBLE: f64 = 1e-4;

/// What is kept of one axis of one run.
struct Along {
    /// In increasing order. Only those of a series may repeat.
    coordinates: Vec<f64>,
    /// The indices in the file that hold them.
    range: Range<usize>,
    /// The place of each within that range, unless they are in order there.
    order: Option<Vec<usize>>,
}

pub(super) fn assemble(
    axes: &[AxisData],
    pieces: Vec<Piece>,
    request: &Request,
    notes: &mut Vec<String>,
) -> Result<Part> {
    let run_count = pieces[0].runs.len();
    for axis in axes.iter().filter(|axis| axis.run_count() > 1) {
        check_run_count(&axis.axis.to_string(), axis.run_count(), run_count)?;
    }
    let kept = request.kept_runs(run_count)?;
    // Coordinates at even steps take memory too.
    if let Some(len) =
        pieces[0].runs[kept.clone()].iter().flat_map(Array::shape).find(|&len| len > epde_data::MAX_VALUES)
    {
        return Err(Problem::TooMuchSelected(len));
    }
    let (mut frames, mut arrays) = (Vec::new(), Vec::new());
    for run in kept.clone() {
        let frame = frame(axes, &pieces, run, request, notes)?;
        let crop = |piece: &Piece| {
            frame
                .iter()
                .enumerate()
                .fold(piece.runs[run].clone(), |array, (d, along)| array.slice(d, along.range.clone()))
        };
        arrays.extend(pieces.iter().map(crop));
        frames.push(frame);
    }
    let mut numbers = vec![Vec::new(); pieces.len()];
    for (i, own) in read_all(&arrays.iter().collect::<Vec<_>>())?.into_iter().enumerate() {
        numbers[i % pieces.len()].push(own);
    }
    // The numbers then own their memory alone, so they become runs without a copy.
    drop(arrays);
    let mut units: Vec<_> = axes.iter().map(|axis| axis.unit.clone()).collect();
    let (mut drafts, mut values) = (Vec::new(), Vec::new());
    for (piece, numbers) in pieces.into_iter().zip(numbers) {
        for (draft, runs) in real_variables(piece.draft, numbers, notes) {
            units.push(piece.runs[0].unit.clone());
            drafts.push(draft);
            values.push(runs.into_iter());
        }
    }
    let letters: Vec<_> = axes.iter().map(|axis| axis.axis).collect();
    let variables = names::finish(drafts, &letters, notes)?;
    let run = |frame| {
        run(
            &letters,
            frame,
            values.iter_mut().flat_map(Iterator::next).map(Values::into_owned).collect(),
            notes,
        )
    };
    let runs = frames.into_iter().map(run).collect::<Result<_>>()?;
    Ok(Part::new(letters, variables, runs, units))
}

fn frame(
    axes: &[AxisData],
    pieces: &[Piece],
    run: usize,
    request: &Request,
    notes: &mut Vec<String>,
) -> Result<Vec<Along>> {
    let coordinates: Vec<_> =
        axes.iter().zip(pieces[0].runs[run].shape()).map(|(axis, len)| axis.values(run, len)).collect();
    let expected: Vec<_> = coordinates.iter().map(Vec::len).collect();
    if let Some(piece) = pieces.iter().find(|piece| piece.runs[run].shape() != expected) {
        let (name, found) = (piece.draft.variable.label.clone(), piece.runs[run].shape());
        return Err(DataError::ShapeMismatch { name, expected, found }.into());
    }
    let along = |(data, coordinates): (&AxisData, Vec<f64>)| {
        let axis = data.axis;
        let (mut coordinates, order) = sorted(axis, coordinates, axes.len() == 1)?;
        if !order.is_sorted() {
            notes.push(format!("the samples are sorted by {axis}"));
        }
        restore_even_steps(axis, &mut coordinates, notes);
        let mut kept = 0..order.len();
        if let Some(interval) = request.between.iter().find(|interval| interval.axis == axis) {
            let first = request.time_unit.as_ref().filter(|_| axis == Axis::T);
            let factor = conversion("t", data.unit.as_ref(), first).unwrap_or(1.0);
            let inside = indices_between(&coordinates, interval.bounds.map(|bound| bound / factor));
            // The dataset is cut exactly later on. A sample to spare on each side leaves no run empty.
            kept = inside.start.saturating_sub(1)..order.len().min(inside.end + 1);
        }
        let order = &order[kept.clone()];
        let range = order.iter().copied().min().unwrap_or(0)..order.iter().max().map_or(0, |last| last + 1);
        let order = (!order.iter().copied().eq(range.clone()))
            .then(|| order.iter().map(|i| i - range.start).collect());
        Ok(Along { coordinates: coordinates[kept].to_vec(), range, order })
    };
    axes.iter().zip(coordinates).map(along).collect()
}

/// The coordinates in increasing order, and the index that each had. In a series, neighbours may be equal.
fn sorted(axis: Axis, coordinates: Vec<f64>, is_series: bool) -> Result<(Vec<f64>, Vec<usize>)> {
    check_finite(&coordinates).map_err(|error| Problem::Mismatch(format!("on the axis {axis}, {error}")))?;
    let mut order: Vec<_> = (0..coordinates.len()).collect();
    order.sort_by(|&a, &b| coordinates[a].total_cmp(&coordinates[b]));
    let is_stray = |&&[a, b]: &&[usize; 2]| coordinates[a] == coordinates[b] && !(is_series && b == a + 1);
    if let Some(&[a, b]) = order.array_windows().find(is_stray) {
        let fix = if is_series {
            "keep replicates next to each other, and runs apart"
        } else {
            "keep one sample for each"
        };
        return Err(Problem::Repeated {
            point: format!("{axis} = {}", coordinates[a]),
            places: format!("index {a} and index {b}"),
            fix,
        });
    }
    Ok((order.iter().map(|&i| coordinates[i]).collect(), order))
}

fn run(
    axes: &[Axis],
    frame: Vec<Along>,
    mut values: Vec<ArrayD<f64>>,
    notes: &mut Vec<String>,
) -> Result<Run> {
    for (position, along) in frame.iter().enumerate() {
        if let Some(order) = &along.order {
            values.iter_mut().for_each(|array| *array = array.select(ndarray::Axis(position), order));
        }
    }
    let points: Vec<_> = frame.into_iter().map(|along| along.coordinates).collect();
    if points.iter().all(|along| along.is_sorted_by(|a, b| a < b)) {
        return Ok(Run::Grid(GridRun { grid: Grid::new(points)?, values }));
    }
    let values = values.iter().map(|array| array.iter().copied().collect()).collect();
    Rows { points, values }.into_run(axes, |_, _| Ok(()), notes)
}

/// The real variables in one: its real part, and its imaginary part unless negligible.
fn real_variables(draft: Draft, runs: Vec<Numbers>, notes: &mut Vec<String>) -> Vec<(Draft, Vec<Values>)> {
    let is_complex = runs.iter().any(|numbers| numbers.imaginary.is_some());
    let (real, imaginary): (Vec<_>, Vec<_>) =
        runs.into_iter().map(|numbers| (numbers.real, numbers.imaginary)).unzip();
    if !is_complex {
        return vec![(draft, real)];
    }
    let or_zero =
        |(part, real): (Option<Values>, &Values)| part.unwrap_or_else(|| Values::zeros(real.shape()));
    let imaginary: Vec<_> = imaginary.into_iter().zip(&real).map(or_zero).collect();
    let largest =
        |runs: &[Values]| (runs.iter()).fold(0.0, |max: f64, run| run.fold(max, |max, v| max.max(v.abs())));
    let label = quote(&draft.variable.label);
    if largest(&imaginary) <= NEGLIGIBLE * largest(&real) {
        notes.push(format!("the imaginary part of {label} is negligible, and is dropped"));
        return vec![(draft, real)];
    }
    notes.push(format!("{label} is complex, and is split in two real variables"));
    let part = |suffix: &str, words: &str| {
        let mut draft = draft.clone();
        draft.variable.name += suffix;
        draft.variable.label += words;
        draft
    };
    vec![(part("_re", ", real part"), real), (part("_im", ", imaginary part"), imaginary)]
}
