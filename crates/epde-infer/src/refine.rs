//! Refining a system of ordinary differential equations by solving it.
//!
//! The weak form treats each equation alone, and linearises around a spline. Fitting the solution
//! uses all fields at once and reaches the statistical limit, so where noise is what limits the
//! answer, the search goes on among solutions.

use std::collections::HashSet;

use epde_core::{Equation, Term};
use epde_solver::{Track, Trajectory};
use rayon::prelude::*;

use crate::observed::{Observed, noise_dof};
use crate::pool::Reach;
use crate::price::Price;
use crate::structure::structure;
use crate::propose::proposals;
use crate::ranking::{Baseline, Candidate, Ranking};
use crate::search::Search;
use crate::tracks::Tracked;
use crate::whiten::Guess;
use crate::{Estimate, InferError, tune};

/// Solving helps only if the weak χ² is within this factor of what noise explains.
const MOST_MISFIT: f64 = 3.0;
/// Below this share of the signal's energy, noise is smaller than the integration rule's error.
const LEAST_NOISE: f64 = 1e-9;
/// The most nodes times fields that are worth the time.
const MOST_STATES: usize = 40_000;
const ROUNDS: usize = 8;
/// The equations of each field that are fitted in a round: from the weak form, and from the last solution.
const WEAK_RIVALS: usize = 5;
const PROPOSALS: usize = 4;
const MARGIN: f64 = 20.0;

/// The data of all runs, and the yardsticks of a solution's χ².
pub struct Solving<'a> {
    runs: &'a [Observed<'a>],
    tracked: Vec<Tracked>,
    tracks: Vec<Track>,
    baseline: Baseline,
    signal: f64,
}

impl<'a> Solving<'a> {
    /// Prepares to solve, if the weak fits of the fields say that it can help.
    pub fn new(search: &Search, runs: &'a [Observed], fields: &[Ranking]) -> Result<Option<Self>, InferError> {
        let symbols = search.pools.symbols;
        let helps = |ranking: &Ranking| ranking.fits(ranking.best(), MOST_MISFIT) && ranking.verdict() != crate::Verdict::None;
        let null: f64 = fields.iter().map(|ranking| ranking.scale.baseline.null).sum();
        let samples: usize = runs.iter().map(|run| run.grid().len()).sum();
        // The solution takes inputs as exact, so their noise must be negligible.
        let exact = |input: &epde_diff::Smoothed| input.noise.mean < 1e-6 * input.fit.var(0.0);
        if symbols.axes.len() > 1
            || !fields.iter().all(helps)
            || LEAST_NOISE * null > (samples * fields.len()) as f64
            || !runs.iter().flat_map(|run| &run.variables[symbols.fields..]).all(exact)
        {
            return Ok(None);
        }
        let tracked = runs.iter().map(|run| Tracked::new(run, symbols, search.pools.orders[0]));
        let tracked: Vec<Tracked> = tracked.collect::<Result<_, _>>()?;
        let tracks: Vec<Track> = tracked.iter().map(|tracked| tracked.track.clone()).collect();
        let states = tracks.iter().map(|track| track.nodes.grid().len() * fields.len()).sum::<usize>();
        let rows = runs.iter().flat_map(|run| &run.variables[..fields.len()]).map(|field| field.surface.size()).sum::<usize>();
        let baseline = Baseline { rows: rows as f64, noise_dof: (0..fields.len()).map(|field| noise_dof(runs, field)).sum(), null };
        let signal = fields.iter().map(|ranking| ranking.best().signal).fold(f64::INFINITY, f64::min);
        Ok((states <= MOST_STATES).then_some(Self { runs, tracked, tracks, baseline, signal }))
    }

    /// Makes a solution the starting point of later fits. With `reweigh`, it also sets the noise's
    /// variance: weights from the spline follow the noise that it kept, which would bias the fit.
    fn start_from(&mut self, solution: &Trajectory, reweigh: bool) {
        for ((tracked, run), nodes) in self.tracked.iter_mut().zip(self.runs).zip(solution.solutions()) {
            tracked.track.nodes = nodes.clone();
            if reweigh {
                tracked.weigh(run);
            }
        }
        self.tracks = self.tracked.iter().map(|tracked| tracked.track.clone()).collect();
    }

    fn spline_chi2(&self) -> f64 {
        self.tracked.iter().map(Tracked::spline_chi2).sum()
    }

    fn candidate(&self, solution: &Trajectory) -> Candidate {
        let (chi2, dof) = (solution.chi2 - self.spline_chi2(), self.baseline.rows - solution.unknowns as f64);
        let estimates = solution.equations.iter().zip(&solution.variances);
        let estimates = estimates.map(|(equation, variances)| Estimate::new(equation.clone(), variances, chi2.max(0.0) / dof.max(1.0)));
        Candidate { estimates: estimates.collect(), chi2, signal: self.signal, dof, shares: solution.shares() }
    }

    /// The best of these systems, fitted with the weights that its own solution gives.
    pub fn start(&mut self, systems: &[Vec<Equation>]) -> Option<(Ranking, Trajectory)> {
        let scale = self.baseline.scale(0.0);
        let score = |solution: &Trajectory| scale.score(&self.candidate(solution));
        let first = self.solve(systems, f64::INFINITY).into_iter().min_by(|a, b| score(a).total_cmp(&score(b)))?;
        self.start_from(&first, true);
        let solution = Trajectory::fit(&first.equations, &self.tracks, f64::INFINITY)?;
        Some((Ranking::new(self.baseline, self.candidate(&solution)), solution))
    }

    fn solve(&self, systems: &[Vec<Equation>], bar: f64) -> Vec<Trajectory> {
        systems.par_iter().filter_map(|system| Trajectory::fit(system, &self.tracks, bar)).collect()
    }

    pub fn candidates(&self, systems: &[Vec<Equation>]) -> Vec<Candidate> {
        self.solve(systems, f64::INFINITY).iter().map(|solution| self.candidate(solution)).collect()
    }
}

impl Search<'_> {
    /// Ranks whole systems by their solutions, starting from the weak form's ranking of each field.
    pub fn refine(&mut self, mut solving: Solving, fields: &[Ranking]) -> Result<Option<Ranking>, InferError> {
        let (weak, rivals) = contenders(fields);
        let started = solving.start(std::slice::from_ref(&weak));
        let started = started.or_else(|| solving.start(&rivals.iter().map(|rival| replaced(&weak, rival)).collect::<Vec<_>>()));
        let Some((mut ranking, mut solution)) = started else { return Ok(None) };
        self.log(&ranking, ranking.candidates());
        let mut tried = HashSet::from([ranking.best().structure()]);
        for _ in 0..ROUNDS {
            if self.monitor.should_stop() {
                break;
            }
            let mut changes = rivals.clone();
            for field in 0..fields.len() {
                changes.extend(self.changes(&ranking, &solution, field, solving.spline_chi2())?);
            }
            let mut systems: Vec<Vec<Equation>> = changes.iter().map(|change| replaced(&solution.equations, change)).collect();
            systems.retain(|system| tried.insert(system.iter().map(structure).collect()));
            let solutions = solving.solve(&systems, solving.spline_chi2() + ranking.hopeless());
            let candidates: Vec<Candidate> = solutions.iter().map(|solution| solving.candidate(solution)).collect();
            self.log(&ranking, &candidates);
            ranking.extend(candidates);
            let best = equations(ranking.best());
            let Some(better) = solutions.into_iter().find(|solution| solution.equations == best) else { break };
            solving.start_from(&better, false);
            solution = better;
        }
        Ok(Some(ranking))
    }

    /// The most promising other equations for a field, by the regression that a solution gives.
    fn changes(&mut self, ranking: &Ranking, solution: &Trajectory, field: usize, offset: f64) -> Result<Vec<Equation>, InferError> {
        let current = &solution.equations[field];
        let (Some(lead), Some(metric)) = (current.lhs.as_jet(), self.library.metric(current)?) else { return Ok(Vec::new()) };
        let mut pool = self.pools.terms(&mut self.library.weak, lead, Reach::Narrow);
        let own: Vec<Term> = current.rhs.iter().map(|(_, term)| term.clone()).filter(|term| !pool.contains(term)).collect();
        pool.extend(own);
        let (design, target) = solution.regression(field, &pool);
        let scale = ranking.scale;
        let most = self.most_terms.min(current.rhs.len() + 2);
        let (mut all, scored) = proposals(design, &target, &pool, &scale, solution.chi2, most);
        self.scored += scored;
        let score = |chi2: f64, price: f64| scale.lack_of_fit(chi2 - offset) + price;
        let own = scale.cost(current.rhs.iter().map(|(_, term)| Price::of_term(term)).sum());
        all.retain(|proposal| score(proposal.chi2, proposal.price) < score(solution.chi2, own) + MARGIN);
        all.sort_by(|a, b| score(a.chi2, a.price).total_cmp(&score(b.chi2, b.price)));

        let (ids, lead) = (self.library.intern(&pool)?, self.library.guess(current)?.lead);
        let start = |terms: &[usize]| {
            let guess = Guess::least_squares(&self.library, &metric, lead, terms.iter().map(|&j| ids[j]).collect())?;
            let rhs = guess.coefficients.iter().zip(terms).map(|(&b, &j)| (b, pool[j].clone())).collect();
            Some(Equation { rhs, ..current.clone() })
        };
        Ok(all.iter().take(PROPOSALS + 1).filter_map(|proposal| start(&proposal.terms)).collect())
    }
}

pub fn equations(candidate: &Candidate) -> Vec<Equation> {
    candidate.estimates.iter().map(|estimate| estimate.equation.clone()).collect()
}

pub fn replaced(system: &[Equation], equation: &Equation) -> Vec<Equation> {
    system.iter().map(|old| if old.field == equation.field { equation } else { old }).cloned().collect()
}

/// The weak form's best system, and the equations that came close to being in it.
pub fn contenders(fields: &[Ranking]) -> (Vec<Equation>, Vec<Equation>) {
    let rivals = fields.iter().flat_map(|ranking| ranking.within(tune("WEAKMARGIN", MARGIN)).take(WEAK_RIVALS));
    (fields.iter().flat_map(|ranking| equations(ranking.best())).collect(), rivals.flat_map(equations).collect())
}
