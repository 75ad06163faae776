//! The search on runs that are too short or too sparse for a spline: the integral form proposes, and the solution judges.

use epde_core::observations::{FEWEST_SAMPLES, NoiseReport};
use epde_core::{Candidate, Equation, Jet, Reach, Scorer, Summary};
use epde_data::{GridRun, Run};
use epde_solver::Problem;

use super::{Engine, refine, rounds};
use crate::conclusion::conclude;
use crate::error::InferError;
use crate::outcome::{Estimate, Inference, Verdict};
use crate::solution::proposed::reports;
use crate::solution::{Integral, sparse};

/// The most times that the noise is estimated again from a better system.
const PASSES: usize = 3;
/// A solution with a misfit below this is about as close to the samples as their splines.
const CLOSER: f64 = 0.05;
/// The most samples for which the search is then repeated.
const MOST_UNDERSAMPLED: usize = 2_000;
/// The fewest differences between samples, over all runs.
const FEWEST_DIFFERENCES: usize = 15;

impl Engine<'_> {
    /// Nothing unless the default scorer meets a series whose samples lie mostly in short runs, and are enough in all.
    pub(super) fn search_sparse(self, runs: &[GridRun]) -> Result<Option<Inference>, InferError> {
        let samples = |short: bool| {
            runs.iter().map(|run| run.grid.len()).filter(|&n| (n < FEWEST_SAMPLES) == short).sum::<usize>()
        };

        if !self.is_default() || self.pool.symbols.axes.len() > 1 || samples(true) <= samples(false) {
            return Ok(None);
        }
        self.without_splines(runs, None)
    }

    /// A solution that comes as close to the samples as their splines shows that those took part of the signal for
    /// noise. The search then goes on from it, with the noise that the solution leaves.
    pub(super) fn search_undersampled(
        self,
        runs: &[GridRun],
        first: &Inference,
        noise: &[NoiseReport],
    ) -> Result<Option<Inference>, InferError> {
        let estimates = || first.model.iter().flat_map(|model| &model.equations);
        let bar = if first.verdict == Verdict::Ambiguous { CLOSER } else { 0.0 };
        let is_close = first.model.is_some() && estimates().all(|estimate| estimate.misfit <= bar);
        let is_small = runs.iter().map(|run| run.grid.len()).sum::<usize>() <= MOST_UNDERSAMPLED;
        if !(is_close && is_small && self.is_default() && self.pool.symbols.axes.len() == 1)
            || self.monitor.should_stop()
        {
            return Ok(None);
        }
        let folded = |own: &Estimate| self.pool.knowledge(own.equation.field).folded(&own.equation);
        let second = self.without_splines(runs, Some(estimates().map(folded).collect()))?;
        let is_less = |(own, former): (&NoiseReport, &NoiseReport)| own.sigma < former.sigma / 2.0;
        Ok(second.filter(|own| own.verdict <= Verdict::Ambiguous && own.noise.iter().zip(noise).any(is_less)))
    }

    /// From a system, or else from the likeliest that the integral form proposes.
    fn without_splines(
        self,
        runs: &[GridRun],
        start: Option<Vec<Equation>>,
    ) -> Result<Option<Inference>, InferError> {
        let Self { pool, monitor, method, .. } = self;
        let grids = sparse::usable(runs);
        if grids.iter().map(|run| run.grid.len() - 1).sum::<usize>() < FEWEST_DIFFERENCES {
            return Ok(None);
        }
        monitor.stage("searching");
        let orders = |variable: usize| (0..=pool.orders[0]).map(move |order| Jet::along(variable, 0, order));
        let jets: Vec<Jet> = (0..pool.symbols.variables.len()).flat_map(orders).collect();
        let integral = Integral::new(&grids, pool.symbols.fields, &jets)?;
        let summary = integral.rough_samples().map(Summary::of_rough).unwrap_or_default();
        let rankings =
            rounds::search(self.task(&integral, &summary), method.proposer, None, &[], Reach::Wide)?;

        let runs: Vec<Run> = grids.iter().cloned().map(Run::Grid).collect();
        let structure = |system: &[Equation]| system.iter().map(Equation::structure).collect::<Vec<_>>();
        let (mut system, mut last) =
            (start.or_else(|| sparse::likeliest(pool, &rankings, &runs, monitor)), None);
        for _ in 0..PASSES {
            let Some(estimate) = system.take().and_then(|system| sparse::refit(pool, system, &runs, monitor))
            else {
                break;
            };
            let Some((solution, first)) = sparse::scorer(pool, &grids, &estimate)? else { break };
            let reviser = method.revises.then_some(method.proposer);
            let ranking = refine::refine(self.task(&solution, &summary), reviser, &rankings, Some(first))?;
            let best = ranking.best().map(Candidate::equations);
            system = best
                .filter(|best| structure(best) != structure(estimate.model.equations()))
                .map(<[_]>::to_vec);
            last = Some((ranking, estimate));
        }
        let Some((ranking, estimate)) = last else { return conclude(pool, &rankings, None).map(Some) };
        let mut inference = conclude(pool, &[ranking], None)?;
        // The noise is what the solution leaves, so only the look of its residuals can speak against it.
        if estimate.within_noise != Some(true) {
            inference.verdict = inference.verdict.max(Verdict::Approximate);
        }
        let noise = reports(&estimate, &Problem::new(pool.symbols, &estimate.model, &runs));
        Ok(Some(Inference { noise, ..inference }))
    }
}
