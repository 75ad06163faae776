//! The published search on its own, from end to end.

use epde_data::GridRun;
use epde_diff::Differentiator;
use epde_moea::Observer;

use super::error::SearchError;
use super::evolve::{Evolved, evolve, factors};
use super::fitter::Target;
use super::outcome::{Outcome, front};
use super::settings::Settings;
use crate::{Columns, Discrepancy, Fitness, Jet, Pool, Projection, Symbols, TokenFamily, Weighted};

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
    let pool = Pool::new(symbols, families, &[], &[])?;
    let samples = weighted(&pool, runs, &pool.jets(), differentiator, settings)?;
    let Evolved { groups, evaluations, solves, epochs, stop, cache, .. } =
        evolve(&pool, &Target::all(&pool), &samples, fitness.unwrap_or(&Discrepancy), settings, observer)?;
    let (mut front, recommended) = front(&groups.iter().map(Vec::as_slice).collect::<Vec<_>>());
    if front.is_empty() {
        return Err(SearchError::NothingFeasible);
    }
    let (rows_used, columns) =
        (samples.rows_used(), Columns::new(&samples as &dyn Projection, settings.memory_budget));
    for rated in front.iter_mut().flat_map(|system| &mut system.equations) {
        let ((triangle, inverse), k) = (factors(&rated.equation, &columns)?, rated.equation.rhs.len());
        let deviation = triangle[[k, k]].abs() / ((rows_used - k) as f64).sqrt();
        rated.standard_errors =
            inverse.rows().into_iter().map(|row| deviation * epde_linalg::norm(row)).collect();
    }
    let rows_dropped = runs.iter().map(|run| run.grid.len()).sum::<usize>() - rows_used;
    Ok(Outcome { front, recommended, evaluations, solves, epochs, stop, rows_used, rows_dropped, cache })
}

/// These jets of the runs under the paper's weight, if there are samples enough and every field varies.
pub fn weighted(
    pool: &Pool,
    runs: &[GridRun],
    jets: &[Jet],
    differentiator: &dyn Differentiator,
    settings: &Settings,
) -> Result<Weighted, SearchError> {
    check_runs(pool.symbols, runs)?;
    let samples = Weighted::new(runs, jets, differentiator, settings.boundary, pool.measured)?;
    let rows = samples.rows_used();
    if rows <= settings.max_terms {
        return Err(SearchError::TooFewRows { rows, terms: settings.max_terms });
    }
    let fixed = pool.members().iter().filter(|(member, _)| member.ranges.is_empty());
    for (member, _) in fixed.filter(|(member, _)| member.term.as_jet().is_none()) {
        if !samples.column(&member.term).iter().all(|value| value.is_finite()) {
            let text = pool.symbols.term_text(&member.term);
            tracing::warn!("`{text}` is not finite on these data, so no equation holds it");
        }
    }
    Ok(samples)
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
