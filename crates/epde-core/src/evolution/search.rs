//! The search from end to end.

use std::time::Instant;

use epde_data::GridRun;
use epde_diff::Differentiator;
use epde_moea::{Observer, StopReason, optimize};

use super::{
    Outcome, SearchError, Settings, Solves, System, archive, fitter::Fitter, operators::Variation,
    pool::Pool, problem::Discovery,
};
use crate::{Columns, Discrepancy, Fitness, Symbols, TokenFamily, Weighted};

/// Searches for one equation for each field, built from the families' tokens.
///
/// With no `fitness`, the quality is the [`Discrepancy`]. Pass `&mut ()` for no observer. The work runs on
/// the current rayon pool, whose size does not change the result.
///
/// ```
/// use epde_core::{Symbols, evolution::{Settings, search}, families::Derivatives};
/// use epde_data::Dataset;
/// use epde_diff::Chebyshev;
///
/// let t: Vec<f64> = (0..200).map(|i| 0.05 * f64::from(i)).collect();
/// let u = t.iter().map(|t| (-0.2 * t).exp() * (2.0 * t).cos()).collect();
/// let data = Dataset::series(t, [("u", u)])?;
/// let symbols = Symbols::of(&data);
/// let runs: Vec<_> = data.runs().iter().filter_map(|run| run.as_grid().cloned()).collect();
///
/// let (derivatives, settings) = (Derivatives::paper(&symbols), Settings::paper(&symbols));
/// let outcome = search(&symbols, &runs, &Chebyshev::default(), &[&derivatives], None, &settings, &mut ())?;
/// let law = &outcome.model().equations[0].equation;
/// assert_eq!(symbols.equation_text_with(law, |_, c| format!("{c:.2}")), "u_tt = -4.04*u - 0.40*u_t");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn search(
    symbols: &Symbols,
    runs: &[GridRun],
    differentiator: &dyn Differentiator,
    families: &[&dyn TokenFamily],
    fitness: Option<&dyn Fitness>,
    settings: &Settings,
    observer: &mut dyn Observer,
) -> Result<Outcome, SearchError> {
    settings.validate()?;
    check_runs(symbols, runs)?;
    let pool = Pool::new(symbols, families, settings)?;
    let projection = Weighted::new(runs, &pool.jets(), differentiator, settings.boundary)?;
    let rows = projection.rows_used();
    if rows <= settings.max_terms {
        return Err(SearchError::TooFewRows { rows, terms: settings.max_terms });
    }
    let mut columns = Columns::new(&projection, settings.memory_budget);
    warn_of_undefined_tokens(symbols, &pool, &mut columns);

    let (variation, fitter) = (Variation { pool: &pool, settings }, Fitter::new(columns, symbols.time()));
    let mut problem = Discovery::new(symbols.fields, variation, fitter, fitness.unwrap_or(&Discrepancy));
    let started = Instant::now();
    let mut report = optimize(&mut problem, &settings.optimizer(), observer)?;
    problem.scorer.fault.map_or(Ok(()), Err)?;
    let (mut finalists, mut recommended) = archive::front(&problem.archives);
    if finalists.is_empty() {
        return Err(SearchError::NothingFeasible);
    }
    let mut solves = None;
    if let Some(mut screen) = problem.screen {
        let late = || settings.time_limit.is_some_and(|limit| started.elapsed() >= limit);
        if !screen.finish(finalists.swap_remove(recommended).fits, || observer.should_stop() || late()) {
            report.stop = if late() { StopReason::TimeLimit } else { StopReason::Interrupted };
        }
        let (tried, failed) = (screen.scorer.count(), screen.scorer.rejected());
        screen.scorer.fault.map_or(Ok(()), Err)?;
        (finalists, recommended) = archive::front(&[screen.archive]);
        if finalists.is_empty() {
            return Err(SearchError::NothingSolved { tried });
        }
        solves = Some(Solves { tried, failed });
    }
    if settings.single_objective {
        let best = finalists.into_iter().min_by(|a, b| a.log_error().total_cmp(&b.log_error()));
        (finalists, recommended) = (Vec::from_iter(best), 0);
    }

    let columns = &mut problem.fitter.columns;
    let front =
        finalists.iter().map(|scored| System::refit(scored, columns, rows)).collect::<Result<_, _>>()?;
    tracing::debug!(evaluations = report.evaluations, cache = ?columns.counts(), "the evolution ended");
    Ok(Outcome {
        front,
        recommended,
        evaluations: report.evaluations,
        solves,
        epochs: report.epochs,
        stop: report.stop,
        rows_used: rows,
        rows_dropped: runs.iter().map(|run| run.grid.len()).sum::<usize>() - rows,
        cache: columns.counts(),
    })
}

fn check_runs(symbols: &Symbols, runs: &[GridRun]) -> Result<(), SearchError> {
    let fits =
        |run: &GridRun| run.grid.ndim() == symbols.axes.len() && run.values.len() == symbols.variables.len();
    if runs.is_empty() || !(1..=symbols.variables.len()).contains(&symbols.fields) || !runs.iter().all(fits) {
        return Err(SearchError::MismatchedRuns);
    }
    let varies = |run: &GridRun, field: usize| {
        let mut values = run.values[field].iter().filter(|value| value.is_finite());
        values.next().is_some_and(|first| values.any(|value| value != first))
    };
    match (0..symbols.fields).find(|&field| !runs.iter().any(|run| varies(run, field))) {
        Some(field) => Err(SearchError::ConstantField(symbols.variables[field].clone())),
        None => Ok(()),
    }
}

fn warn_of_undefined_tokens(symbols: &Symbols, pool: &Pool, columns: &mut Columns<Weighted>) {
    for member in pool.members().iter().filter(|member| member.ranges.is_empty()) {
        let id = columns.intern(&member.term);
        if !columns.gram(&[id])[[0, 0]].is_finite() {
            tracing::warn!(
                "`{}` is not finite on these data, so no equation holds it",
                symbols.term_text(&member.term)
            );
        }
    }
}
