//! The state of a series at one sample, from the solution that passes closest to the samples beside it.
//!
//! A spline is at its worst at an end, and its derivatives more so. A solution has only its state to fit, so
//! it averages the noise of as long a stretch as the model holds for.

use epde_core::Jet;
use epde_data::{GridRun, Run};
use epde_diff::Smoothed;

use super::FromData;
use crate::SolveError;
use crate::fit::likelihood::{Guess, Likelihood, Point, Predictor, for_readings};
use crate::fit::pieces::Piece;
use crate::fit::runs::{Forcing, piece};
use crate::fit::series::SeriesFit;
use crate::fit::shooting::Shooting;
use crate::fit::survey::Survey;
use crate::fit::table::Table;
use crate::series::Program;

/// The samples in the shortest stretch, for each order of the equations.
const SHORTEST: usize = 6;
/// The fewest samples whose spline can stand for the noise.
const FEWEST_FOR_SPLINE: usize = 12;
/// A solution holds on a stretch if its mean χ² is at most this. The noise is itself an estimate.
const HOLDS: f64 = 1.5;
/// See [`Shooting`].
const TOLERANCE: f64 = 1e-9;
const PATIENCE: f64 = 5.0;

/// The state at the start of a solution, and states one standard deviation from it in each direction.
pub fn state(
    from: &FromData,
    past: &GridRun,
    smoothed: &[Option<Smoothed>],
    typed: &[Option<f64>],
) -> Result<(Vec<f64>, Vec<Vec<f64>>), SolveError> {
    if let Some(state) = typed.iter().copied().collect() {
        return Ok((state, Vec::new()));
    }
    let (system, dates) = (from.system.at(&from.system.values), past.grid.coordinates(0));
    let known = if from.first == 0 { typed.to_vec() } else { vec![None; typed.len()] };
    let samples = |(values, spline): (_, &Option<Smoothed>)| {
        spline.as_ref().map_or(values, |spline| &spline.samples).clone()
    };
    let cleaned = Run::Grid(GridRun {
        grid: past.grid.clone(),
        values: past.values.iter().zip(smoothed).map(samples).collect(),
    });
    let free = (0..known.len()).filter(|&state| known[state].is_none()).collect();
    let run = [piece(0, &cleaned, &vec![None; smoothed.len()], free)];
    let fit = SeriesFit {
        system: &system,
        program: &Program::new(&system),
        table: &Table::default(),
        runs: &run,
        forcing: &[Forcing::new(&Run::Grid(from.run.clone()), &system.inputs())?],
        survey: &Survey::new(&run, smoothed.len(), true),
        known: &known,
        given: &[],
        patience: PATIENCE,
        stopped: from.cancelled,
    };
    let time = dates[from.first] - dates[0];
    let splines = smoothed.iter().map(Option::as_ref).collect::<Option<Vec<_>>>();
    let splines = splines.filter(|_| run[0].times.len() >= FEWEST_FOR_SPLINE);
    let spline_at = |splines: &[&Smoothed], time: f64| -> Vec<f64> {
        let spline =
            |state: &Jet| splines[state.variable].surface.evaluate(&[&[dates[0] + time]], state.orders).sum();
        system.states().iter().map(spline).collect()
    };
    let sizes = fit.likely_spreads();
    let shooting = Shooting { tolerance: TOLERANCE, ..fit.shooting(&sizes) };
    let fitted = match &splines {
        Some(splines) => longest_stretch(&fit, &shooting, splines, time, |time| spline_at(splines, time)),
        None => searched(&fit, &shooting, time),
    };
    let carried = |(piece, first): (&Piece, &Vec<f64>)| -> Option<Vec<f64>> {
        let mut times = vec![piece.times[0], time];
        times.dedup();
        let onward = Piece { run: 0, times, readings: Vec::new(), free: Vec::new() };
        let mut states = shooting.predict(&onward, &[], first, from.cancelled)?.states;
        let state = states.split_off(states.len() - first.len());
        Some(typed.iter().zip(state).map(|(typed, fitted)| typed.unwrap_or(fitted)).collect())
    };
    let states = fitted.and_then(|(piece, firsts)| {
        firsts.iter().map(|first| carried((&piece, first))).collect::<Option<Vec<_>>>()
    });
    match (states, splines) {
        (Some(mut states), _) => Ok((states.remove(0), states)),
        (None, Some(splines)) => Ok((
            typed.iter().zip(spline_at(&splines, time)).map(|(typed, own)| typed.unwrap_or(own)).collect(),
            Vec::new(),
        )),
        (None, None) => {
            Err(SolveError::Setup("the data do not give the first state; give it with --initial"))
        }
    }
}

/// A stretch, its best first state, and then those that are one standard deviation off.
type Fitted = (Piece, Vec<Vec<f64>>);

/// Stretches that end at the time, or else start with the run, double while the solution holds on them.
fn longest_stretch(
    fit: &SeriesFit,
    shooting: &Shooting,
    splines: &[&Smoothed],
    time: f64,
    guess: impl Fn(f64) -> Vec<f64>,
) -> Option<Fitted> {
    let (run, states) = (&fit.runs[0], fit.system.states());
    let order = states.iter().map(|state| usize::from(state.orders[0]) + 1).max()?;
    let (all, before) = (run.times.len(), run.times.partition_point(|&own| own < time));
    let (mut length, mut best) = (SHORTEST * order, None::<Fitted>);
    loop {
        let range =
            if before + 1 >= all { all.saturating_sub(length)..all } else { 0..all.min(before + length) };
        let stretch = [run.part(range.clone(), states.len())];
        let start = match &best {
            Some((piece, firsts)) if piece.times[0] == stretch[0].times[0] => firsts[0].clone(),
            _ => guess(stretch[0].times[0])
                .into_iter()
                .zip(fit.known)
                .map(|(own, known)| known.unwrap_or(own))
                .collect(),
        };
        let weights =
            for_readings(&stretch, |reading| splines[reading.field].noise.variance(reading.value).recip());
        let likelihood =
            Likelihood { enough: 1e-2, steps: 8, ..fit.likelihood(&stretch, shooting, &weights) };
        let first = likelihood.at(Guess { parameters: Vec::new(), starts: vec![start] }, fit.stopped);
        let Some(point) = first.and_then(|first| likelihood.minimise(first, &[])) else { break };
        // Short stretches get the benefit of chance.
        let count = likelihood.readings() as f64;
        let holds = point.chi2 <= HOLDS * count + 3.0 * (2.0 * count).sqrt();
        if holds || best.is_none() {
            best = Some((stretch[0].clone(), strays(&likelihood, &point)));
        }
        if !holds || range.len() == all {
            break;
        }
        length *= 2;
    }
    best
}

/// Without a spline of every field, the fit searches for its start.
fn searched(fit: &SeriesFit, shooting: &Shooting, time: f64) -> Option<Fitted> {
    if fit.runs[0].readings.len() < fit.runs[0].free.len() {
        return None;
    }
    let (guess, spreads) = fit.search().into_iter().next()?;
    let (pieces, point) = fit.refine(guess, &spreads)?;
    let last = pieces.iter().rposition(|piece| piece.times[0] <= time)?;
    let (piece, weights) = (&pieces[last..=last], fit.weights(&pieces[last..=last]));
    let likelihood = fit.likelihood(piece, shooting, &weights);
    let point = likelihood
        .descend(Guess { parameters: Vec::new(), starts: vec![point.guess.starts[last].clone()] })?;
    Some((piece[0].clone(), strays(&likelihood, &point)))
}

/// The first state of a point on one piece, followed by those that its own residuals put one deviation off.
fn strays(likelihood: &Likelihood, point: &Point) -> Vec<Vec<f64>> {
    let (best, free) = (&point.guess.starts[0], &likelihood.pieces[0].free);
    let noise = (point.chi2 / likelihood.readings().saturating_sub(free.len()).max(1) as f64).sqrt();
    let block = likelihood.arrow(point).reduced(0.0).map(|(_, mut blocks)| blocks.remove(0));
    let stray = |direction: usize| {
        let (mut moves, mut state) = (vec![0.0; free.len()], best.clone());
        moves[direction] = noise;
        block.as_ref()?.factor.backward(&mut moves);
        free.iter().zip(moves).for_each(|(&own, change)| state[own] += change);
        Some(state)
    };
    [best.clone()].into_iter().chain((0..free.len()).filter_map(stray)).collect()
}
