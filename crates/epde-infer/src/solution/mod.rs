//! Scoring systems of ordinary differential equations by their solutions.
//!
//! The weak form treats each equation alone, and linearises around a spline. Fitting the solution
//! uses all fields at once and reaches the statistical limit.

mod check;
mod cumulative;
mod integral;
pub mod proposed;
mod records;
pub mod sparse;
pub mod tracks;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use epde_core::observations::{Observed, noise_dof};
use epde_core::{
    Baseline, Candidate, Design, Equation, Expr, Function, Model, Pool, Projection, ScoreError, Scorer, Term,
};
use epde_diff::Smoothed;
use epde_solver::{Track, Trajectory};
use ndarray::{Array1, Array2};
use rayon::prelude::*;

pub use self::cumulative::add_cumulative;
pub use self::integral::Integral;
pub use self::records::refit_driven;
use crate::error::InferError;
use crate::method::Options;
use crate::outcome::Verdict;
use crate::proposer::Monitor;
use crate::ranking::Ranking;

/// Solving helps only if the weak χ² is within this factor of what noise explains.
const MOST_MISFIT: f64 = 3.0;
/// Below this share of the signal's energy, noise is smaller than the integration rule's error.
const LEAST_NOISE: f64 = 1e-9;
/// The solution takes inputs as exact, so their noise must be below this share of their mean square.
const INPUT_NOISE: f64 = 1e-6;
/// How many systems of cheaper equations are tried if the best has no solution.
const PLAINER: usize = 3;
/// The most nodes times fields that are worth the time.
const MOST_STATES: usize = 40_000;
/// With more fields than this, the time for each of those grows with the square of their number.
const FEW_FIELDS: usize = 4;

/// The χ² of a system's solution.
pub struct Solution {
    /// The solution that was last linearised, and the tracks on which later fits start from it.
    anchor: Mutex<Arc<Anchor>>,
    yardstick: Yardstick,
}

/// What the χ² of solutions is measured against.
pub struct Yardstick {
    pub baseline: Baseline,
    /// The χ² that the splines leave. A solution's exceeds it by its lack of fit.
    pub offset: f64,
    /// The signal of the first solution, which stands for all.
    pub signal: f64,
}

impl Yardstick {
    pub fn candidate(&self, model: &Model, trajectory: &Trajectory) -> Candidate {
        let (chi2, dof) = (trajectory.chi2 - self.offset, self.baseline.rows - trajectory.unknowns as f64);
        let fields = trajectory.equations.len();
        Candidate {
            model: model.with_values(&Model::free(trajectory.equations.clone()).values()),
            misfits: vec![chi2.max(0.0) / dof.max(1.0); fields],
            unexplained: vec![0.0; fields],
            covariance: Some(Array2::from_diag(&Array1::from(trajectory.variances.concat()))),
            chi2,
            dof,
            signal: self.signal,
            shares: trajectory.shares(),
        }
    }
}

/// A solution, and the tracks on which other fits start from it.
pub struct Anchor {
    pub trajectory: Trajectory,
    pub tracks: Vec<Track>,
}

impl Anchor {
    pub fn new(model: &Model, tracks: &[Track]) -> Option<Self> {
        let trajectory = Trajectory::fit(model, tracks, f64::INFINITY)?;
        let moved =
            |(track, nodes): (&Track, &epde_core::Samples)| Track { nodes: nodes.clone(), ..track.clone() };
        Some(Self { tracks: tracks.iter().zip(trajectory.solutions()).map(moved).collect(), trajectory })
    }
}

impl Solution {
    /// The scorer and its first candidate, if the weak fits say that noise is what limits the answer.
    pub fn start(
        runs: &[Observed],
        pool: &Pool,
        options: &Options,
        rankings: &[Ranking],
        monitor: &dyn Monitor,
    ) -> Result<Option<(Self, Candidate)>, InferError> {
        let (symbols, fields) = (pool.symbols, pool.symbols.fields);
        let helps = |ranking: &Ranking| {
            let nearly_fits = |best: &Candidate| best.chi2 <= MOST_MISFIT * ranking.scale.plausible(best.dof);
            // The solution moves every number on its own, so it would undo a caller's fixed and shared ones.
            let is_free = |best: &Candidate| {
                best.model.movable().len() == Model::free(best.equations().to_vec()).parameters().len()
            };
            // The integration rule cannot follow a switch, so a smooth stand-in would win with no contest.
            let switches =
                |term: &Term| term.expr().any(&|part| matches!(part, Expr::Call(Function::Sign, _)));
            let is_smooth =
                |best: &Candidate| !best.equations().iter().flat_map(Equation::terms).any(switches);
            ranking.best().is_some_and(|best| nearly_fits(best) && is_free(best) && is_smooth(best))
                && ranking.verdict() != Verdict::None
        };
        let null: f64 = rankings
            .iter()
            .filter_map(|ranking| ranking.scale.baseline())
            .map(|baseline| baseline.null)
            .sum();
        let values = runs.iter().map(|run| run.grid().len()).sum::<usize>() * fields;
        let exact = |input: &Smoothed| {
            input.noise.mean < INPUT_NOISE * input.fit.pow2().mean().unwrap_or(0.0)
                || input.samples == input.fit
        };
        // A solution needs no derivatives, so it would undo the choice of a caller who supplied them.
        let supplied = options.differentiator.is_some() || !options.measured.is_empty();
        if symbols.axes.len() > 1
            || supplied
            || values * fields.max(FEW_FIELDS).pow(2) > MOST_STATES * FEW_FIELDS.pow(2)
            || !rankings.iter().all(helps)
            || LEAST_NOISE * null > values as f64
            || !runs.iter().flat_map(|run| &run.variables[fields..]).all(exact)
        {
            return Ok(None);
        }
        let tracks: Vec<Track> =
            runs.iter().map(|run| tracks::track(run, symbols, pool.orders[0])).collect::<Result<_, _>>()?;
        let best: Vec<Equation> =
            rankings.iter().filter_map(Ranking::best).flat_map(Candidate::equations).cloned().collect();
        let others = rankings.iter().flat_map(|ranking| ranking.runners_up(true));
        // Under strong noise the best equations may have no solution, and then several may have to give way at once.
        let ladders = Vec::from_iter(rankings.iter().map(Ranking::ladder));
        let plainer = |rung: usize| {
            let own = ladders.iter().filter_map(|ladder| ladder.get(rung).or(ladder.last()));
            Some(Vec::from_iter(own.flat_map(|own| own.equations()).cloned())).filter(|own| *own != best)
        };
        let systems = [pool.model(best.clone())]
            .into_iter()
            .chain(others.map(|other| pool.replaced(&best, &other.model)))
            .chain((0..PLAINER).filter_map(plainer).map(|system| pool.model(system)));
        let anchored = |system: Model| {
            let mut first = Anchor::new(&system, &tracks)?;
            // Weights from the spline follow the noise that it kept, which would bias the fit.
            first.tracks.iter_mut().zip(runs).for_each(|(track, run)| tracks::weigh(track, run));
            let model = pool.model(first.trajectory.equations.clone());
            Some((Arc::new(Anchor::new(&model, &first.tracks)?), model))
        };
        let Some((anchor, model)) = systems.take_while(|_| !monitor.should_stop()).find_map(anchored) else {
            return Ok(None);
        };
        let yardstick = Yardstick {
            baseline: Baseline {
                rows: runs
                    .iter()
                    .flat_map(|run| &run.variables[..fields])
                    .map(|field| field.size as f64)
                    .sum(),
                noise_dof: (0..fields).map(|field| noise_dof(runs, field)).sum(),
                null,
            },
            offset: anchor.tracks.iter().zip(runs).map(|(track, run)| tracks::spline_chi2(track, run)).sum(),
            signal: anchor.trajectory.signal(),
        };
        let candidate = yardstick.candidate(&model, &anchor.trajectory);
        Ok(Some((Self { anchor: anchor.into(), yardstick }, candidate)))
    }

    /// The scorer on tracks that have no spline, and its first candidate. `weigh` sets a track's variances from
    /// its nodes.
    fn on(
        model: &Model,
        tracks: &[Track],
        weigh: impl Fn(&mut Track),
        baseline: Baseline,
    ) -> Option<(Self, Candidate)> {
        let mut first = Anchor::new(model, tracks)?;
        first.tracks.iter_mut().for_each(weigh);
        let fitted = model.with_values(&Model::free(first.trajectory.equations).values());
        let anchor = Arc::new(Anchor::new(&fitted, &first.tracks)?);
        let yardstick = Yardstick { baseline, offset: 0.0, signal: anchor.trajectory.signal() };
        let candidate = yardstick.candidate(model, &anchor.trajectory);
        Some((Self { anchor: anchor.into(), yardstick }, candidate))
    }

    fn anchor(&self) -> Arc<Anchor> {
        self.anchor.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Scorer for Solution {
    fn name(&self) -> &str {
        "solution"
    }

    fn score(&self, models: &[Model], bar: f64) -> Result<Vec<Option<Candidate>>, ScoreError> {
        let anchor = self.anchor();
        let fit = |model: &Model| {
            let trajectory = Trajectory::fit(model, &anchor.tracks, bar + self.yardstick.offset)?;
            Some(self.yardstick.candidate(model, &trajectory))
        };
        Ok(models.par_iter().map(fit).collect())
    }

    fn baseline(&self, _: &[usize]) -> Result<Option<Baseline>, ScoreError> {
        Ok(Some(self.yardstick.baseline))
    }

    /// Later fits start from this model's solution.
    fn linearise(&self, model: &Model) -> Result<Vec<Box<dyn Projection + '_>>, ScoreError> {
        let mut anchor = self.anchor();
        if anchor.trajectory.equations != model.equations() {
            let Some(moved) = Anchor::new(model, &anchor.tracks) else { return Ok(Vec::new()) };
            anchor = Arc::new(moved);
            *self.anchor.lock().unwrap_or_else(PoisonError::into_inner) = anchor.clone();
        }
        let forcing = |equation| {
            Box::new(Forcing {
                anchor: anchor.clone(),
                equation,
                offset: self.yardstick.offset,
                known: OnceLock::new(),
            }) as _
        };
        Ok((0..model.equations().len()).map(forcing).collect())
    }
}

/// How a term in one equation would move the solution.
struct Forcing {
    anchor: Arc<Anchor>,
    equation: usize,
    offset: f64,
    /// The columns of the first regression, the left-hand side among them.
    known: OnceLock<HashMap<Term, Vec<f64>>>,
}

impl Forcing {
    fn lhs(&self) -> &Term {
        &self.anchor.trajectory.equations[self.equation].lhs
    }
}

impl Projection for Forcing {
    fn rows(&self) -> usize {
        self.column(self.lhs()).len()
    }

    fn column(&self, term: &Term) -> Vec<f64> {
        self.known.get().and_then(|known| known.get(term)).cloned().unwrap_or_else(|| {
            let (design, target) = self.regression(self.lhs(), std::slice::from_ref(term));
            if term == self.lhs() { target } else { design.column(0).to_vec() }
        })
    }

    fn regression(&self, lhs: &Term, terms: &[Term]) -> (Design, Vec<f64>) {
        let (design, target) = self.anchor.trajectory.regression(self.equation, terms);
        let columns = terms.iter().cloned().zip(design.columns().into_iter().map(|column| column.to_vec()));
        self.known.get_or_init(|| columns.chain([(lhs.clone(), target.clone())]).collect());
        (design.into(), target)
    }

    fn offset(&self) -> f64 {
        self.offset
    }
}

#[cfg(test)]
mod tests {
    use epde_data::Run;

    use super::*;
    use crate::conformance::{LAW, check_scorer, model, problem};

    #[test]
    fn the_solution_and_the_integral_form_keep_the_contract() {
        let (symbols, grids) = problem();
        let mut pool = Pool::new(&symbols, &[], &[], &[]).unwrap();
        pool.orders = pool.orders.with(0, 1);
        let runs: Vec<Run> = grids.iter().cloned().map(Run::Grid).collect();
        let estimate = sparse::refit(&pool, model(&symbols, LAW).equations().to_vec(), &runs, &()).unwrap();
        check_scorer(&sparse::scorer(&pool, &grids, &estimate).unwrap().unwrap().0);
        let jets =
            [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(field, order)| epde_core::Jet::along(field, 0, order));
        check_scorer(&Integral::new(&grids, 2, &jets).unwrap());
    }
}
