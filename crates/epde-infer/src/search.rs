//! The search for one field's equation: whiten, search, fit the finalists, and whiten again.

use std::collections::HashSet;

use epde_core::{Equation, Jet, Term};

use crate::beam::without_one;
use crate::library::{Id, Library};
use crate::pool::{Pools, Reach};
use crate::price::structure;
use crate::propose::{Proposal, proposals};
use crate::ranking::{Candidate, Ranking};
use crate::whiten::{Guess, Whitener};
use crate::{InferError, Monitor, tune};

/// The most times that one pool is searched, each time in the metric of its best equation so far.
const ROUNDS: usize = 5;
/// The most proposals that are fitted in a round for their score, and how far behind the best they may be.
const FINALISTS: usize = 8;
const MARGIN: f64 = 20.0;
/// In the metric of a wrong equation the residual is far from white, and counts as this many values.
const ROUGH_DOF: f64 = 20.0;
/// An equation of a field that fits to the noise with this few terms ends the search.
const SHORT: usize = 2;

/// The state that all searches of one problem share.
pub struct Search<'a> {
    pub library: Library<'a>,
    pub pools: Pools<'a>,
    pub monitor: &'a dyn Monitor,
    pub most_terms: usize,
    pub scored: u64,
}

impl Search<'_> {
    /// The ranked equations of a field.
    pub fn field(&mut self, field: usize, noise_dof: f64) -> Result<Ranking, InferError> {
        let (baseline, null) = self.library.baseline(field, noise_dof)?;
        let mut ranking = Ranking::new(baseline, null);
        let mut tried = HashSet::new();
        for reach in [Reach::Narrow, Reach::Wide] {
            for order in 1..=self.pools.orders[0] {
                let lead = Jet::along(field, 0, order);
                if self.is_worth_searching(&ranking, lead, reach) {
                    self.explore(&mut ranking, lead, reach, &mut tried)?;
                }
            }
        }
        Ok(ranking)
    }

    fn is_worth_searching(&self, ranking: &Ranking, lead: Jet, reach: Reach) -> bool {
        let best = ranking.best();
        let equation = &best.estimates[0].equation;
        let order = equation.lhs.as_jet().map_or(0, |jet| jet.orders[0]);
        if equation.rhs.is_empty() || !ranking.fits(best, 1.0) {
            return true;
        }
        let series = self.pools.symbols.axes.len() == 1;
        let powers = equation.rhs.iter().filter(|(_, term)| term.factors().iter().any(|f| f.power > 1)).count();
        match reach {
            Reach::Narrow => equation.rhs.len() > SHORT,
            Reach::Wide if lead.orders[0] == order => series || powers > 0 || equation.rhs.len() > SHORT + 1,
            Reach::Wide => lead.orders[0] < order || equation.rhs.len() > 2 * SHORT && series,
        }
    }

    /// Searches one pool until its best equation stays the same.
    fn explore(&mut self, ranking: &mut Ranking, lead: Jet, reach: Reach, tried: &mut HashSet<Vec<Id>>) -> Result<(), InferError> {
        let lhs = Term::from(lead);
        let mut pool = self.pools.terms(&mut self.library.weak, lead, reach);
        let leader = |ranking: &Ranking| -> Equation {
            let equations = ranking.candidates().iter().map(|candidate| &candidate.estimates[0].equation);
            let found = equations.into_iter().find(|equation| equation.lhs == lhs && !equation.rhs.is_empty());
            found.cloned().unwrap_or(Equation { field: lead.variable, lhs: lhs.clone(), rhs: Vec::new() })
        };
        for round in 0..ROUNDS {
            let current = leader(ranking);
            if self.monitor.should_stop() && !ranking.best().estimates[0].equation.rhs.is_empty() {
                break;
            }
            let Some(metric) = self.library.metric(&current)? else { break };
            let fitted: Vec<Term> = current.rhs.iter().map(|(_, term)| term.clone()).filter(|t| !pool.contains(t)).collect();
            pool.extend(fitted);
            let guesses = self.finalists(ranking, &current, &metric, &pool, tried)?;
            let bar = 2.0 * ranking.best().chi2 + 4.0 * MARGIN;
            let candidates = self.library.candidates(lead.variable, guesses, bar);
            self.log(ranking, &candidates);
            ranking.extend(candidates);
            let next = leader(ranking);
            tracing::debug!(?reach, round, pool = pool.len(), chi2 = ranking.best().chi2, "{}", self.pools.symbols.equation_text(&next));
            if next.terms().eq(current.terms()) || (round > 0 && structure(&next) == structure(&current) && ranking.fits(ranking.best(), 1.0)) {
                break;
            }
        }
        Ok(())
    }

    /// The equations to fit in full: the best proposals in the metric of `current`, and `current` less each term.
    fn finalists(&mut self, ranking: &Ranking, current: &Equation, metric: &Whitener, pool: &[Term], tried: &mut HashSet<Vec<Id>>) -> Result<Vec<Guess>, InferError> {
        let (ids, own) = (self.library.intern(pool)?, self.library.guess(current)?);
        let (design, target) = (self.library.design(metric, &ids), metric.apply(self.library.column(own.lead)));
        let scale = ranking.scale;
        let rough = current.rhs.is_empty();
        let residual = metric.apply(&own.residual(&self.library));
        let weight = if rough { ROUGH_DOF } else { scale.weight(epde_linalg::dot(&residual, &residual)) };
        let (all, scored) = proposals(design, &target, pool, &scale, weight, self.most_terms.min(target.len() / 2));
        self.scored += scored;

        // The metric is that of another equation, so only ratios of the predicted χ² can be trusted.
        let least = all.iter().map(|proposal| proposal.chi2).fold(f64::INFINITY, f64::min);
        let judge = scale.for_least(least);
        let score = |p: &Proposal| p.price + if rough { ROUGH_DOF * p.chi2.ln() } else { judge.lack_of_fit(p.chi2) };
        let mut all: Vec<(f64, Proposal)> = all.into_iter().map(|proposal| (score(&proposal), proposal)).collect();
        all.sort_by(|a, b| a.0.total_cmp(&b.0));
        let Some((best, size)) = all.first().map(|(score, proposal)| (*score, proposal.terms.len())) else { return Ok(Vec::new()) };
        let count = if rough { tune("ROUGH", 3.0) as usize } else { tune("FINALISTS", FINALISTS as f64) as usize };
        let chosen = all.iter().enumerate().filter(|(rank, (score, proposal))| {
            (*rank < count && *score < best + tune("MARGIN", MARGIN)) || (proposal.leads && proposal.terms.len() <= size + usize::from(!rough))
        });
        let chosen = chosen.map(|(_, (_, proposal))| proposal.terms.iter().map(|&j| ids[j]).collect());
        let mut sides: Vec<Vec<Id>> = chosen.chain(without_one(&own.terms)).filter(|side| !side.is_empty()).collect();
        sides.retain_mut(|side| {
            side.sort_by_key(|&id| self.library.term(id));
            tried.insert([&[own.lead], &side[..]].concat())
        });
        let sides = self.library.with_fitted_constants(metric, own.lead, sides)?;
        Ok(sides.into_iter().filter_map(|side| Guess::least_squares(&self.library, metric, own.lead, side)).collect())
    }

    pub fn log(&self, ranking: &Ranking, candidates: &[Candidate]) {
        for candidate in candidates.iter().filter(|_| tracing::enabled!(tracing::Level::TRACE)) {
            let texts = candidate.estimates.iter().map(|e| self.pools.symbols.equation_text_with(&e.equation, |_, x| format!("{x:.3e}")));
            let (chi2, signal, price) = (candidate.chi2, candidate.signal, ranking.scale.cost(candidate.price()));
            tracing::trace!("chi2 {chi2:.1} of {signal:.2e}, price {price:.1}: {}", texts.collect::<Vec<_>>().join("; "));
        }
    }
}
