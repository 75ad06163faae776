//! The estimate of an evolution PDE, solved from the smoothed first state and between ends that follow the data.
//!
//! The start comes from matching the rates to the derivatives of the smoothing splines, which needs no solution.

use epde_core::Leaf;
use epde_data::GridRun;
use epde_diff::Smoothed;
use ndarray::{Array1, ArrayD, Axis, Dimension};
use rayon::prelude::*;

use super::matching::{Matching, derivatives};
use super::problem::Problem;
use super::result::Estimate;
use super::summary::{Summary, take_best};
use crate::fit::likelihood::{Guess, Likelihood, Predictor, for_readings};
use crate::fit::magnitudes::{Known, Magnitudes};
use crate::fit::optimum::{Optimum, Weighing};
use crate::fit::pieces::{Piece, Prediction, Reading};
use crate::fit::search::{Start, minima};
use crate::fit::starts::Draw;
use crate::fit::survey::Survey;
use crate::fit::table::Table;
use crate::from_data::Conditions;
use crate::{Cancelled, FromData, SolveError, System};

/// Neighbouring times are averaged, down to so many for each function that the spline needs in time.
const TIMES_PER_FUNCTION: usize = 12;
const FEWEST_TIMES: usize = 200;
/// The work that a solution may take for each sample, and at least.
const WORK_PER_SAMPLE: f64 = 1e4;
const LEAST_WORK: f64 = 3e7;
/// The step of the difference quotients, as a share of a parameter, and what they then resolve.
const NUDGE: f64 = 1e-4;
const RESOLUTION: f64 = 1e-7;

pub(super) fn estimate(problem: &Problem, system: &System, table: &Table) -> Result<Estimate, SolveError> {
    let grids =
        problem.runs.iter().map(|run| run.as_grid().ok_or(SolveError::Setup("a field must lie on a grid")));
    let (fields, mut stated) = (problem.symbols.fields, problem.stated());
    let (mut conditions, mut pieces, mut splines) = (Vec::new(), Vec::new(), Vec::new());
    for (position, run) in grids.enumerate() {
        let (run, block) = averaged(run?, fields)?;
        let initial = problem.initial.iter().map(|&(state, value)| (state, value.into())).collect();
        let own = Conditions::new(&FromData { initial, ..FromData::whole(system, &run, 0.0) })?;
        pieces.push(piece(position, &run, &own.periods, fields));
        splines.push(derivatives(system, &run, &own.smoothed)?);
        conditions.push(own);
        // The noise of an average is not the stated one.
        stated
            .iter_mut()
            .filter(|_| block > 1 || problem.bars_of(position).iter().any(Option::is_some))
            .for_each(|noise| *noise = None);
    }
    problem.check_count(table, &pieces)?;
    let (survey, given) = (Survey::new(&pieces, fields, false), problem.given());
    let size =
        |leaf| Some(splines[0].values(&Leaf::into(leaf)).pow2().mean()?.sqrt()).filter(|size| !size.is_nan());
    let magnitudes =
        Magnitudes::new(system, &Known { starts: &given, size: &size, first: &|_| None, divisor: &|_| 1.0 });

    let solving = Solving { system, conditions: &conditions, sizes: &magnitudes.parameters };
    let weights = for_readings(&pieces, |reading| survey.spreads[reading.field].powi(-2));
    let likelihood = Likelihood {
        enough: 0.01,
        steps: 30,
        ..Likelihood::new(table, &pieces, &solving, &weights, problem.stopped)
    };
    let matching = Matching { system, splines: &splines };
    let rates: Vec<Piece> = (0..splines.len()).map(|run| matching.piece(run)).collect();
    let spreads = Survey::new(&rates, system.rates.len(), false).spreads;
    let rate_weights = for_readings(&rates, |reading| spreads[reading.field].powi(-2));
    let by_rates = Likelihood { pieces: &rates, predictor: &matching, weights: &rate_weights, ..likelihood };
    let descend = |start: Start, _| {
        let parameters = match start {
            Start::Drawn(index) => Draw::new(index).parameters(table, &magnitudes, &given),
            Start::From(guess) => guess.parameters,
        };
        let guess = Guess { parameters, starts: vec![Vec::new(); pieces.len()] };
        if system.states().iter().all(|state| survey.sizes[state.variable].is_some()) {
            by_rates
        } else {
            likelihood
        }
        .descend(guess)
    };
    let sizes: Vec<f64> = survey.sizes.iter().map(|size| size.unwrap_or(1.0)).collect();
    let settle = |guess: Guess| {
        let weighing = Weighing { stated: &stated, sizes: &sizes, resolution: RESOLUTION, even: false };
        Some((Optimum::new(likelihood, likelihood.descend(guess)?, weighing)?, ()))
    };
    let found = minima(table, descend, |_| true, &given, problem.stopped);
    let mut optima: Vec<_> = found.into_par_iter().filter_map(|point| settle(point.guess)).collect();
    if optima.is_empty() {
        let parameters = Draw::new(0).parameters(table, &magnitudes, &given);
        optima.extend(settle(Guess { parameters, starts: vec![Vec::new(); pieces.len()] }));
    }
    let (best, ()) = take_best(&mut optima).ok_or_else(|| problem.unsolvable())?;
    let summary = Summary {
        problem,
        system,
        table,
        survey: &survey,
        slots: &magnitudes.parameters,
        states: &[],
        profiles: false,
    };
    Ok(summary.estimate(&best, &solving, optima.iter().map(|(optimum, _)| optimum)))
}

/// A run with means of neighbouring times where it has far more than its fields need, and the times in each.
fn averaged(run: &GridRun, fields: usize) -> Result<(GridRun, usize), SolveError> {
    let times = run.grid.coordinates(0);
    let mut needed = FEWEST_TIMES;
    for values in run.values.iter().filter(|_| times.len() >= 2 * FEWEST_TIMES) {
        if values.iter().any(|y| !y.is_nan()) {
            needed = needed.max(TIMES_PER_FUNCTION * Smoothed::new(&run.grid, values.view())?.resolution[0]);
        }
    }
    // An average would blur the steps of an input.
    let block = if run.values.len() > fields { 1 } else { (times.len() / needed).max(1) };
    let means = |values: &ArrayD<f64>| {
        let mut shape = values.shape().to_vec();
        shape[0] /= block;
        let blocks = values.axis_chunks_iter(Axis(0), block).take(shape[0]);
        let means = blocks.flat_map(|block| block.sum_axis(Axis(0)) / block.len_of(Axis(0)) as f64);
        Array1::from_iter(means).into_shape_with_order(shape).expect("a plane for each block")
    };
    let middles: Vec<f64> =
        times.chunks_exact(block).map(|block| block.iter().sum::<f64>() / block.len() as f64).collect();
    Ok((
        GridRun { grid: run.grid.with_axis(0, &middles)?, values: run.values.iter().map(means).collect() },
        block,
    ))
}

/// The readings that the solution does not copy: those after the first time and between the ends. They come
/// point by point, so that neighbours are neighbours in time.
fn piece(run: usize, data: &GridRun, periods: &[Option<usize>], fields: usize) -> Piece {
    let (shape, mut readings) = (data.grid.shape(), Vec::new());
    let points = data.grid.len() / shape[0];
    for (point, index) in ndarray::indices(&shape[1..]).into_iter().enumerate() {
        let mut axes = index.slice().iter().zip(&shape[1..]).zip(periods);
        if axes.all(|((&i, &count), period)| period.is_some() || (1..count - 1).contains(&i)) {
            for (field, values) in data.values[..fields].iter().enumerate() {
                let values = values.as_slice().expect("standard layout");
                let samples = (1..shape[0])
                    .map(|time| time * points + point)
                    .filter(|&sample| !values[sample].is_nan());
                readings.extend(samples.map(|sample| Reading {
                    sample,
                    field,
                    value: values[sample],
                    bar: None,
                }));
            }
        }
    }
    Piece { run, times: vec![0.0], readings, free: Vec::new() }
}

/// Predicts the fields, with slopes from difference quotients.
struct Solving<'a> {
    system: &'a System,
    conditions: &'a [Conditions],
    sizes: &'a [f64],
}

impl Predictor for Solving<'_> {
    fn predict(&self, piece: &Piece, slots: &[f64], _: &[f64], cancelled: Cancelled) -> Option<Prediction> {
        let work = LEAST_WORK.max(WORK_PER_SAMPLE * piece.readings.len() as f64);
        let solve = |slots: &[f64]| -> Option<Vec<f64>> {
            let solved = self.conditions[piece.run].solve(&self.system.at(slots), work, cancelled).ok()?;
            let value =
                |reading: &Reading| Some(solved.run.values[reading.field].as_slice()?[reading.sample]);
            solved.halt.is_none().then(|| piece.readings.iter().map(value).collect())?
        };
        let values = solve(slots)?;
        let column = |slot: usize| {
            let (mut nudged, step) = (slots.to_vec(), NUDGE * slots[slot].abs().max(0.01 * self.sizes[slot]));
            nudged[slot] += step;
            Some(solve(&nudged)?.iter().zip(&values).map(|(moved, own)| (moved - own) / step).collect())
        };
        let columns = (0..slots.len()).map(column).collect::<Option<Vec<_>>>()?;
        Some(Prediction::of_columns(values, &columns))
    }
}
