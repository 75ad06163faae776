//! The caller's own models, fitted by their solutions and compared by their evidence.

use epde_core::observations::{FEWEST_SAMPLES, NoiseReport, Observed, observe};
use epde_data::{GridRun, Run};
use epde_solver::{Estimate, Problem, SolveError, Variance};

use crate::outcome::Verdict;
use crate::policy::{MOST_LEFT, RIVAL};

/// The fits of some models of the same data.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// Each model that could be fitted, with its position and its probability. The most probable comes first.
    pub fits: Vec<(usize, Estimate, f64)>,
    /// The positions in `fits` of the others that the data do not rule out.
    pub rivals: Vec<usize>,
    /// How far the data support the first.
    pub verdict: Verdict,
    /// The noise of each measured field.
    pub noise: Vec<NoiseReport>,
}

/// Fits each problem, of which there is at least one, and compares the fits. They differ in their models alone.
///
/// # Errors
/// That of the first, if none can be fitted.
pub fn compare(problems: &[Problem]) -> Result<Comparison, SolveError> {
    let whole = Comparison::new(problems)?;
    // A kick, a clipped stretch or a wild reading is no fault of the law.
    let stretches = (whole.verdict >= Verdict::Approximate).then(|| stretches(problems)).flatten();
    let Some((runs, noise)) = stretches else { return Ok(whole) };
    let parts =
        Comparison::new(&Vec::from_iter(problems.iter().map(|&problem| Problem { runs: &runs, ..problem })));
    let Some(mut parts) = parts.ok().filter(|parts| parts.verdict < whole.verdict) else { return Ok(whole) };
    parts.fits.iter_mut().for_each(|(_, estimate, _)| estimate.first_states.clear());
    Ok(Comparison { noise, ..parts })
}

impl Comparison {
    fn new(problems: &[Problem]) -> Result<Self, SolveError> {
        let (mut fits, mut failure) = (Vec::new(), None);
        for (position, problem) in problems.iter().enumerate() {
            match problem.estimate() {
                Ok(estimate) => fits.push((position, estimate, 0.0)),
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        fits.sort_by(|a, b| b.1.evidence.total_cmp(&a.1.evidence));
        let Some(most) = fits.first().map(|(_, best, _)| best.evidence) else {
            return Err(failure.unwrap_or(SolveError::Setup("there is no model to fit")));
        };
        let whole: f64 = fits.iter().map(|(_, own, _)| (own.evidence - most).exp()).sum();
        fits.iter_mut().for_each(|(_, own, probability)| *probability = (own.evidence - most).exp() / whole);

        let best = &fits[0].1;
        // A longer model that is less probable has gained nothing by its length.
        let is_rival = |own: &Estimate| {
            2.0 * (most - own.evidence) < RIVAL && own.parameters.len() <= best.parameters.len()
        };
        let rivals: Vec<usize> = (1..fits.len()).filter(|&i| is_rival(&fits[i].1)).collect();
        let left = left(best);
        // Noise may be much of the variance, so long as the solution explains more than chance would.
        let is_noise = best.within_noise != Some(false) && (1.0 - left) * best.dof > RIVAL * left;
        let verdict = match best.within_noise {
            _ if left > MOST_LEFT && !is_noise => Verdict::None,
            Some(true) if rivals.is_empty() && best.other_optima.is_empty() => Verdict::Found,
            Some(true) => Verdict::Ambiguous,
            _ => Verdict::Approximate,
        };
        Ok(Self { noise: reports(best, &problems[0]), fits, rivals, verdict })
    }
}

/// The share of the fields' variance that a solution leaves, on average.
pub fn left(estimate: &Estimate) -> f64 {
    let shares = || estimate.residuals.iter().flatten().map(|[_, share]| share);
    shares().sum::<f64>() / shares().count() as f64
}

/// The noise that a fit found in each measured field, or was told of.
pub fn reports(estimate: &Estimate, problem: &Problem) -> Vec<NoiseReport> {
    let report = |(field, law): (usize, &Variance)| {
        let (mut used, mut missing, mut variances) = (0, 0, 0.0);
        let declared = problem.sigmas.get(field).and_then(Option::as_ref);
        for (run, values) in problem.runs.iter().map(|run| run.values(field)).enumerate() {
            missing += values.iter().filter(|y| y.is_nan()).count();
            for (reading, &y) in values.iter().enumerate().filter(|(_, y)| !y.is_nan()) {
                used += 1;
                variances += declared.map_or_else(|| law.at(y), |sigma| sigma.variance(run, reading, y));
            }
        }
        NoiseReport {
            sigma: (variances / used as f64).sqrt(),
            additive: law.additive.sqrt(),
            shot: law.linear,
            proportional: law.proportional.sqrt(),
            correlation: vec![f64::NAN; problem.symbols.axes.len()],
            declared: declared.is_some(),
            used,
            missing,
            ..NoiseReport::default()
        }
    };
    estimate.noise.iter().flatten().enumerate().map(report).collect()
}

/// The samples of a stretch.
pub fn readings(run: &Observed) -> GridRun {
    let values = run.variables.iter().map(|variable| variable.samples.clone()).collect();
    GridRun { grid: run.grid().clone(), values }
}

/// The same as a run of either kind.
pub fn samples(run: &Observed) -> Run {
    Run::Grid(readings(run))
}

/// The stretches of series over which a law can hold, with true readings only, if they differ from the runs. What
/// is said of whole runs or of single readings would not carry over to them.
fn stretches(problems: &[Problem]) -> Option<(Vec<Run>, Vec<NoiseReport>)> {
    let Problem { symbols, runs, initial, sigmas, stopped, .. } = problems[0];
    let by_run = problems.iter().flat_map(|problem| problem.model.parameters()).any(|own| own.per_run);
    let has_bars =
        sigmas.iter().flatten().any(|sigma| matches!(sigma, epde_core::observations::Sigma::Bars(_)));
    if symbols.axes.len() > 1 || by_run || has_bars || !initial.is_empty() || stopped() {
        return None;
    }
    let is_long = |run: &&GridRun| {
        run.values.iter().all(|own| own.iter().filter(|y| !y.is_nan()).count() >= FEWEST_SAMPLES)
    };
    let grids = runs.iter().map(|run| run.as_grid().filter(is_long).cloned()).collect::<Option<Vec<_>>>()?;
    let (observed, noise) = observe(&grids, symbols.fields, &[], false).ok()?;
    let differs = |own: &NoiseReport| !own.cuts.is_empty() || own.outliers + own.clipped + own.filled_in > 0;
    noise.iter().any(differs).then(|| (observed.iter().map(samples).collect(), noise))
}
