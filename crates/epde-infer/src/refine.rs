//! The search among solutions, which goes on from the weak form's best equations.

use std::collections::HashSet;

use epde_core::{Equation, Term};
use epde_solver::Trajectory;
use rayon::prelude::*;

use crate::InferError;
use crate::pool::Reach;
use crate::price::Price;
use crate::propose::{Proposal, Request};
use crate::ranking::{HINT, Ranking};
use crate::search::Search;
use crate::solving::Solving;
use crate::structure::structure;
use crate::whiten::Guess;

const ROUNDS: usize = 8;
/// The equations of each field that are fitted in a round: from the weak form, and from the last solution.
const WEAK_RIVALS: usize = 5;
const PROPOSALS: usize = 4;
/// How far behind the best an equation's score may be, or be predicted to be, and still get a fit.
const MARGIN: f64 = 20.0;

impl Search<'_> {
    /// Ranks whole systems by their solutions, where that helps. It tries the weak form's runners-up,
    /// and with `propose` also the changes that each solution suggests.
    pub fn refine(&mut self, fields: &[Ranking], propose: bool) -> Result<Option<Ranking>, InferError> {
        let Some(mut solving) = Solving::new(self, fields)? else { return Ok(None) };
        self.monitor.stage("solving");
        let weak: Vec<Equation> = fields.iter().flat_map(|ranking| ranking.best().equations()).collect();
        // The proposals cover longer versions of the best equation.
        let rivals = fields
            .iter()
            .flat_map(|r| r.within(MARGIN).filter(|c| !(propose && c.holds(r.best()))).take(WEAK_RIVALS));
        let rivals: Vec<Equation> = rivals.flat_map(|rival| rival.equations()).collect();
        let starts = [weak.clone()].into_iter().chain(rivals.iter().map(|rival| replaced(&weak, rival)));
        let Some((mut ranking, mut solution)) = solving.start(starts) else { return Ok(None) };
        self.log(&ranking, ranking.candidates());
        let mut tried = HashSet::from([ranking.best().structure()]);
        for _ in (0..ROUNDS).take_while(|_| !self.monitor.should_stop()) {
            let mut changes = rivals.clone();
            if propose {
                changes.extend(self.changes(&ranking, &solution, solving.spline_chi2())?);
            }
            let mut systems: Vec<Vec<Equation>> =
                changes.iter().map(|change| replaced(&solution.equations, change)).collect();
            systems.retain(|system| tried.insert(system.iter().map(structure).collect()));
            let mut candidates = solving.candidates(&systems, ranking.hopeless());
            candidates.retain(|candidate| self.admits(candidate));
            self.log(&ranking, &candidates);
            let before = ranking.best().structure();
            ranking.extend(candidates);
            let moved =
                (ranking.best().structure() != before).then(|| solving.move_to(&ranking.best().equations()));
            let Some(better) = moved.flatten() else { break };
            solution = better;
        }
        Ok(Some(ranking))
    }

    /// The most promising other equations for each field, by the regressions that a solution gives.
    fn changes(
        &mut self,
        ranking: &Ranking,
        solution: &Trajectory,
        offset: f64,
    ) -> Result<Vec<Equation>, InferError> {
        let mut pool = |current: &Equation| {
            let terms = current
                .lhs
                .as_jet()
                .map(|lead| self.pools.terms(&mut self.library.weak, lead, Reach::Narrow));
            self.knowledge(current.field).arrange(&terms.unwrap_or_default(), current)
        };
        let pools: Vec<Vec<Term>> = solution.equations.iter().map(&mut pool).collect();
        let promising =
            |(field, pool): (usize, &Vec<Term>)| self.promising(ranking, solution, field, pool, offset);
        let proposals: Vec<_> = pools.par_iter().enumerate().map(promising).collect();
        let mut changes = Vec::new();
        for (current, (sides, scored)) in solution.equations.iter().zip(proposals) {
            let Some(metric) = self.library.metric(current)? else { continue };
            self.scored += scored;
            let lead = self.library.guess(current)?.lead;
            for terms in sides {
                let ids = self.library.intern(&terms)?;
                changes.extend(Guess::least_squares(&self.library, &metric, lead, ids).map(|guess| {
                    Equation { rhs: guess.coefficients.into_iter().zip(terms).collect(), ..current.clone() }
                }));
            }
        }
        Ok(changes)
    }

    /// The best other right-hand sides of a field in its pool, and how many were scored.
    fn promising(
        &self,
        ranking: &Ranking,
        solution: &Trajectory,
        field: usize,
        pool: &[Term],
        offset: f64,
    ) -> (Vec<Vec<Term>>, u64) {
        let (current, forced, scale) =
            (&solution.equations[field], self.knowledge(field).required.len(), ranking.scale);
        let (design, target) = solution.regression(field, pool);
        let (most, mut scored) = (self.most_terms().min(current.rhs.len() + 2), 0);
        let request = Request { pool, forced, most, scale, weight: solution.chi2 };
        let mut all = request.proposals(design.into(), &target, &mut scored);

        let score = |chi2: f64, price: f64| scale.lack_of_fit(chi2 - offset) + price;
        let own =
            score(solution.chi2, scale.cost(current.rhs.iter().map(|(_, term)| Price::of_term(term)).sum()));
        let holds_current =
            |p: &Proposal| current.rhs.iter().all(|(_, term)| p.terms.iter().any(|&j| pool[j] == *term));
        all.retain(|p| !(holds_current(p) && p.terms.len() == current.rhs.len()));
        let adds_nothing = |p: &Proposal| holds_current(p) && solution.chi2 - p.chi2 < 0.75 * HINT;
        all.retain(|p| score(p.chi2, p.price) < own + MARGIN && !(adds_nothing(p) && ranking.is_resolved()));
        all.sort_by(|a, b| score(a.chi2, a.price).total_cmp(&score(b.chi2, b.price)));
        let terms = |proposal: &Proposal| proposal.terms.iter().map(|&j| pool[j].clone()).collect();
        (all.iter().take(PROPOSALS).map(terms).collect(), scored)
    }
}

fn replaced(system: &[Equation], equation: &Equation) -> Vec<Equation> {
    system.iter().map(|old| if old.field == equation.field { equation } else { old }).cloned().collect()
}
