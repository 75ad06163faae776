//! Scoring systems of ordinary differential equations by their solutions.
//!
//! The weak form treats each equation alone, and linearises around a spline. Fitting the solution
//! uses all fields at once and reaches the statistical limit.

use epde_core::Equation;
use epde_diff::Smoothed;
use epde_solver::{Track, Trajectory};
use rayon::prelude::*;

use crate::ranking::{Candidate, Ranking};
use crate::scale::Baseline;
use crate::search::Search;
use crate::{Estimate, InferError, Verdict, tracks};
use epde_core::observations::Observed;
use epde_core::observations::noise_dof;

/// Solving helps only if the weak χ² is within this factor of what noise explains.
const MOST_MISFIT: f64 = 3.0;
/// Below this share of the signal's energy, noise is smaller than the integration rule's error.
const LEAST_NOISE: f64 = 1e-9;
/// The solution takes inputs as exact, so their noise must be below this share of their mean square.
const INPUT_NOISE: f64 = 1e-6;
/// A solution piles up the smallest flaw over the whole run, so here a minor term must cut χ² this much.
const MINOR_CUT: f64 = 4.0;
/// See [`Baseline::resolution`]. A solution feels the size of a rate far more than its other features.
const RESOLUTION: f64 = 1e-4;
/// The most nodes times fields that are worth the time.
const MOST_STATES: usize = 40_000;

/// The data of all runs, and the yardsticks of a solution's χ².
pub struct Solving<'a> {
    runs: &'a [Observed],
    tracks: Vec<Track>,
    baseline: Baseline,
    /// The signal of the first solution, which stands for all.
    signal: f64,
}

impl<'a> Solving<'a> {
    /// Prepares to solve, if the weak fits of the fields say that noise is what limits the answer.
    pub fn new(search: &Search<'a>, fields: &[Ranking]) -> Result<Option<Self>, InferError> {
        let (symbols, runs) = (search.pools.symbols, search.runs);
        let helps = |ranking: &Ranking| {
            ranking.fits(ranking.best(), MOST_MISFIT) && ranking.verdict() != Verdict::None
        };
        let null: f64 = fields.iter().map(|ranking| ranking.scale.baseline.null).sum();
        let values = runs.iter().map(|run| run.grid().len()).sum::<usize>() * fields.len();
        let exact =
            |input: &Smoothed| input.noise.mean < INPUT_NOISE * input.fit.pow2().mean().unwrap_or(0.0);
        // A solution needs no derivatives, so it would undo the choice of a caller who supplied them.
        let supplied = search.options.differentiator.is_some() || !search.options.measured.is_empty();
        if symbols.axes.len() > 1
            || supplied
            || search.monitor.should_stop()
            || values > MOST_STATES
            || !fields.iter().all(helps)
            || LEAST_NOISE * null > values as f64
            || !runs.iter().flat_map(|run| &run.variables[symbols.fields..]).all(exact)
        {
            return Ok(None);
        }
        let tracks = runs
            .iter()
            .map(|run| tracks::track(run, symbols, search.pools.orders[0]))
            .collect::<Result<_, _>>()?;
        let rows =
            runs.iter().flat_map(|run| &run.variables[..fields.len()]).map(|field| field.size).sum::<usize>();
        let baseline = Baseline {
            rows: rows as f64,
            noise_dof: (0..fields.len()).map(|field| noise_dof(runs, field)).sum(),
            null,
            minor_cut: MINOR_CUT,
            resolution: RESOLUTION,
        };
        Ok(Some(Self { runs, tracks, baseline, signal: f64::INFINITY }))
    }

    pub fn spline_chi2(&self) -> f64 {
        self.tracks.iter().zip(self.runs).map(|(track, run)| tracks::spline_chi2(track, run)).sum()
    }

    /// Solves a system, and makes its solution the starting point of later fits.
    pub fn move_to(&mut self, system: &[Equation]) -> Option<Trajectory> {
        let solution = Trajectory::fit(system, &self.tracks, f64::INFINITY)?;
        self.tracks
            .iter_mut()
            .zip(solution.solutions())
            .for_each(|(track, nodes)| track.nodes = nodes.clone());
        Some(solution)
    }

    /// The first of these systems that can be solved, fitted with the weights that its own solution
    /// gives. Weights from the spline follow the noise that it kept, which would bias the fit.
    pub fn start(
        &mut self,
        mut systems: impl Iterator<Item = Vec<Equation>>,
    ) -> Option<(Ranking, Trajectory)> {
        let first = systems.find_map(|system| self.move_to(&system))?;
        self.tracks.iter_mut().zip(self.runs).for_each(|(track, run)| tracks::weigh(track, run));
        let solution = self.move_to(&first.equations)?;
        self.signal = solution.signal();
        Some((Ranking::new(self.baseline, self.candidate(&solution)), solution))
    }

    /// Fits the systems, and leaves out those that fail or whose lack of fit stays above `bar`.
    pub fn candidates(&self, systems: &[Vec<Equation>], bar: f64) -> Vec<Candidate> {
        let bar = bar + self.spline_chi2();
        systems
            .par_iter()
            .filter_map(|system| Some(self.candidate(&Trajectory::fit(system, &self.tracks, bar)?)))
            .collect()
    }

    fn candidate(&self, solution: &Trajectory) -> Candidate {
        let (chi2, dof) = (solution.chi2 - self.spline_chi2(), self.baseline.rows - solution.unknowns as f64);
        let misfit = chi2.max(0.0) / dof.max(1.0);
        let estimates = solution.equations.iter().zip(&solution.variances);
        let estimates = estimates
            .map(|(equation, variances)| Estimate::new(equation.clone(), variances, misfit))
            .collect();
        Candidate { estimates, chi2, signal: self.signal, dof, shares: solution.shares(), left: 0.0 }
    }
}
