//! The estimate of a model on series.

use epde_data::Run;
use rayon::prelude::*;

use super::problem::Problem;
use super::result::Estimate;
use super::summary::{Summary, take_best};
use crate::fit::likelihood::{Guess, Likelihood};
use crate::fit::optimum::{Optimum, Weighing};
use crate::fit::pieces::Piece;
use crate::fit::runs::{Forcing, piece};
use crate::fit::series::SeriesFit;
use crate::fit::shooting::Shooting;
use crate::fit::survey::Survey;
use crate::fit::table::Table;
use crate::from_data::{Conditions, FromData};
use crate::series::Program;
use crate::{SolveError, System};

/// The relative error of a step is this share of the relative noise, within these limits. A refit has no profiles
/// to follow, and does with a coarser one.
const SHARE_OF_NOISE: f64 = 1e-5;
const TOLERANCES: [f64; 2] = [1e-11, 1e-7];
const COARSER: f64 = 100.0;
/// What the sensitivities resolve; see [`Weighing::resolution`].
const RESOLUTION: f64 = 1e-10;
/// See [`Shooting::patience`].
const PATIENCE: f64 = 30.0;
/// A model that is one of many to refit gets a patience in this range, and less of it the more readings past this
/// number there are. One that needs more on a long record is far stiffer than the samples can show.
const REFIT_PATIENCE: [f64; 2] = [0.2, 3.0];
const MANY: f64 = 1000.0;
/// A model that misses has a rough χ² with wide errors, and gets only so many steps with each set of weights.
const FORECAST_STEPS: usize = 3;

/// Where a fit starts. Without a search it takes its likelihood as quadratic.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Start {
    Search,
    /// At the model's own values.
    Own,
    /// There too, and each run keeps the first state that a forecast of it would have.
    Forecast,
}

/// The first state of a forecast of each run.
fn forecast_states(problem: &Problem, system: &System) -> Result<Vec<Vec<f64>>, SolveError> {
    let state = |run: &Run| {
        let run = run.as_grid().ok_or(SolveError::Setup("a forecast needs a run on a grid"))?;
        let from = FromData { cancelled: problem.stopped, ..FromData::whole(system, run, 0.0) };
        Ok(Conditions::new(&from)?.start.iter().map(|value| value.sum()).collect())
    };
    problem.runs.iter().map(state).collect()
}

pub(super) fn estimate(
    problem: &Problem,
    system: &System,
    table: &Table,
    start: Start,
) -> Result<Estimate, SolveError> {
    let known = |state| problem.initial.iter().find(|(own, _)| own == state).map(|(_, value)| *value);
    let known: Vec<Option<f64>> = system.states().iter().map(known).collect();
    let (search, pinned) = (start == Start::Search, start == Start::Forecast);
    let free: Vec<usize> = (0..known.len()).filter(|&state| known[state].is_none() && !pinned).collect();
    let runs =
        problem.runs.iter().enumerate().map(|(i, run)| piece(i, run, &problem.bars_of(i), free.clone()));
    let runs: Vec<Piece> = runs.filter(|run| !run.readings.is_empty()).collect();
    problem.check_count(table, &runs)?;
    let (inputs, [least, most]) = (system.inputs(), REFIT_PATIENCE);
    let longest = runs.iter().map(|run| run.readings.len()).max().unwrap_or(1) as f64;
    let fit = SeriesFit {
        system,
        program: &Program::new(system),
        table,
        runs: &runs,
        forcing: &problem.runs.iter().map(|run| Forcing::new(run, &inputs)).collect::<Result<Vec<_>, _>>()?,
        survey: &Survey::new(&runs, problem.symbols.fields, true),
        known: &known,
        given: &problem.given(),
        patience: if search { PATIENCE } else { (most * MANY / longest).clamp(least, most) },
        stopped: problem.stopped,
    };
    let sizes: Vec<f64> = fit.survey.sizes.iter().map(|size| size.unwrap_or(1.0)).collect();
    let weighing = Weighing { stated: &problem.stated(), sizes: &sizes, resolution: RESOLUTION, even: false };
    let settle = |(guess, spreads): (Guess, Vec<f64>)| {
        let shot = if search { None } else { fit.shot(&guess, &spreads) };
        let (pieces, point) = shot.or_else(|| fit.refine(guess, &spreads))?;
        let noise =
            (point.chi2 / pieces.iter().map(|piece| piece.readings.len()).sum::<usize>() as f64).sqrt();
        let tolerance =
            (SHARE_OF_NOISE * noise).clamp(TOLERANCES[0], TOLERANCES[1]) * if search { 1.0 } else { COARSER };
        let (shooting, weights) = (Shooting { tolerance, ..fit.shooting(&spreads) }, fit.weights(&pieces));
        let likelihood = fit.likelihood(&pieces, &shooting, &weights);
        let likelihood =
            Likelihood { steps: if pinned { FORECAST_STEPS } else { likelihood.steps }, ..likelihood };
        let optimum = Optimum::new(likelihood, likelihood.at(point.guess, &|| false)?, weighing)?;
        Some((optimum, (spreads, tolerance)))
    };
    let mut guesses = if search { fit.search() } else { vec![fit.around(&system.values)] };
    if pinned {
        let states = forecast_states(problem, system)?;
        guesses[0].0.starts = runs.iter().map(|run| states[run.run].clone()).collect();
    }
    let mut optima: Vec<_> = guesses.into_par_iter().filter_map(settle).collect();
    let (best, (spreads, tolerance)) = take_best(&mut optima).ok_or_else(|| problem.unsolvable())?;
    let summary = Summary {
        problem,
        system,
        table,
        survey: fit.survey,
        slots: &fit.magnitudes().parameters,
        states: &spreads,
        profiles: search,
    };
    let shooting = Shooting { tolerance: 10.0 * tolerance, patience: 3.0, ..fit.shooting(&spreads) };
    Ok(summary.estimate(&best, &shooting, optima.iter().map(|(optimum, _)| optimum)))
}
