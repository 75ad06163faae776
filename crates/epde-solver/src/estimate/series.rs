//! The estimate of a model on series.

use rayon::prelude::*;

use super::problem::Problem;
use super::result::Estimate;
use super::summary::{Summary, take_best};
use crate::fit::likelihood::Guess;
use crate::fit::optimum::{Optimum, Weighing};
use crate::fit::pieces::Piece;
use crate::fit::runs::{Forcing, piece};
use crate::fit::series::SeriesFit;
use crate::fit::shooting::Shooting;
use crate::fit::survey::Survey;
use crate::fit::table::Table;
use crate::series::Program;
use crate::{SolveError, System};

/// The relative error of a step is this share of the relative noise, within these limits.
const SHARE_OF_NOISE: f64 = 1e-5;
const TOLERANCES: [f64; 2] = [1e-11, 1e-7];
/// What the sensitivities resolve; see [`Weighing::resolution`].
const RESOLUTION: f64 = 1e-10;
/// See [`Shooting::patience`]. A model that is one of many to refit gets a tenth.
const PATIENCE: f64 = 30.0;

/// Without a search, the fit starts from the model's own values, and takes its likelihood as quadratic.
pub(super) fn estimate(
    problem: &Problem,
    system: &System,
    table: &Table,
    search: bool,
) -> Result<Estimate, SolveError> {
    let known = |state| problem.initial.iter().find(|(own, _)| own == state).map(|(_, value)| *value);
    let known: Vec<Option<f64>> = system.states().iter().map(known).collect();
    let free: Vec<usize> = (0..known.len()).filter(|&state| known[state].is_none()).collect();
    let runs =
        problem.runs.iter().enumerate().map(|(i, run)| piece(i, run, &problem.bars_of(i), free.clone()));
    let runs: Vec<Piece> = runs.filter(|run| !run.readings.is_empty()).collect();
    problem.check_count(table, &runs)?;
    let inputs = system.inputs();
    let fit = SeriesFit {
        system,
        program: &Program::new(system),
        table,
        runs: &runs,
        forcing: &problem.runs.iter().map(|run| Forcing::new(run, &inputs)).collect::<Result<Vec<_>, _>>()?,
        survey: &Survey::new(&runs, problem.symbols.fields, true),
        known: &known,
        given: &problem.given(),
        patience: if search { PATIENCE } else { PATIENCE / 10.0 },
        stopped: problem.stopped,
    };
    let sizes: Vec<f64> = fit.survey.sizes.iter().map(|size| size.unwrap_or(1.0)).collect();
    let weighing = Weighing { stated: &problem.stated(), sizes: &sizes, resolution: RESOLUTION, even: false };
    let settle = |(guess, spreads): (Guess, Vec<f64>)| {
        let (pieces, point) = fit.refine(guess, &spreads)?;
        let noise =
            (point.chi2 / pieces.iter().map(|piece| piece.readings.len()).sum::<usize>() as f64).sqrt();
        let tolerance = (SHARE_OF_NOISE * noise).clamp(TOLERANCES[0], TOLERANCES[1]);
        let (shooting, weights) = (Shooting { tolerance, ..fit.shooting(&spreads) }, fit.weights(&pieces));
        let likelihood = fit.likelihood(&pieces, &shooting, &weights);
        let optimum = Optimum::new(likelihood, likelihood.at(point.guess, &|| false)?, weighing)?;
        Some((optimum, (spreads, tolerance)))
    };
    let guesses = if search { fit.search() } else { vec![fit.around(&system.values)] };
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
