//! The search for one field's equation: whiten, search, fit the finalists, and whiten again.

use std::collections::HashSet;

use epde_core::{Equation, Jet, Term};

use crate::library::{Id, Library};
use crate::pool::{Pools, Reach};
use crate::structure::structure;
use crate::ranking::{Candidate, Ranking};
use crate::shortlist::Round;
use crate::{InferError, Monitor};

/// The most times that one pool is searched, each time in the metric of its best equation so far.
const ROUNDS: usize = 5;
/// A left-hand side is given up after two rounds if its χ² stays this many times above the best.
const HOPELESS: f64 = 30.0;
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

    /// Searches one pool, from the best equation so far and, if that leads to no fit, from a second start.
    fn explore(&mut self, ranking: &mut Ranking, lead: Jet, reach: Reach, tried: &mut HashSet<Vec<Id>>) -> Result<(), InferError> {
        let mut pool = self.pools.terms(&mut self.library.weak, lead, reach);
        let start = ranking.leader(lead.variable, &lead.into());
        self.climb(ranking, start, reach, &mut pool, tried)?;
        if reach == Reach::Narrow && self.pools.symbols.axes.len() > 1 && !ranking.fits(ranking.best(), 1.0) {
            let start = self.noisiest(lead, &pool)?;
            self.climb(ranking, start, reach, &mut pool, tried)?;
        }
        Ok(())
    }

    /// An equation with the highest derivative of each axis, as large as the left-hand side. Its metric
    /// ignores the short waves at which those derivatives are all noise, and which hide a law with them.
    fn noisiest(&mut self, lead: Jet, pool: &[Term]) -> Result<Equation, InferError> {
        let highest = |axis: usize| {
            let pure = |jet: &Jet| *jet == Jet::along(lead.variable, axis, jet.orders[axis]) && jet.is_derivative();
            pool.iter().filter_map(Term::as_jet).filter(pure).max()
        };
        let terms: Vec<Term> = [lead].into_iter().chain((1..self.pools.symbols.axes.len()).filter_map(highest)).map(Term::from).collect();
        let sizes: Vec<f64> = self.library.intern(&terms)?.into_iter().map(|id| self.library.size(id)).collect();
        let rhs = terms.iter().zip(&sizes).skip(1).map(|(term, size)| (sizes[0] / size, term.clone())).collect();
        Ok(Equation { field: lead.variable, lhs: lead.into(), rhs })
    }

    /// Searches in the metric of `current`, then in that of the best equation, until it stays the same.
    fn climb(&mut self, ranking: &mut Ranking, mut current: Equation, reach: Reach, pool: &mut Vec<Term>, tried: &mut HashSet<Vec<Id>>) -> Result<(), InferError> {
        for index in 0..ROUNDS {
            if self.monitor.should_stop() && !ranking.best().estimates[0].equation.rhs.is_empty() {
                break;
            }
            let Some(metric) = self.library.metric(&current)? else { break };
            let fitted: Vec<Term> = current.rhs.iter().map(|(_, term)| term.clone()).filter(|t| !pool.contains(t)).collect();
            pool.extend(fitted);
            let before = ranking.leader(current.field, &current.lhs);
            let round = Round { scale: ranking.scale, current: &current, metric: &metric, reach, rough: current != before || before.rhs.is_empty() };
            let guesses = self.shortlist(&round, pool, tried)?;
            let candidates = self.library.candidates(current.field, guesses, ranking.hopeless());
            self.log(ranking, &candidates);
            ranking.extend(candidates);
            current = ranking.leader(current.field, &current.lhs);
            let best = ranking.best();
            tracing::debug!(?reach, index, pool = pool.len(), chi2 = best.chi2, "{}", self.pools.symbols.equation_text(&current));
            let contends = |c: &Candidate| c.estimates[0].equation.lhs == current.lhs && c.chi2 <= HOPELESS * best.chi2;
            let settled = structure(&current) == structure(&before) && ranking.fits(best, 1.0);
            if current.terms().eq(before.terms()) || (index > 0 && (settled || !ranking.candidates().iter().any(contends))) {
                break;
            }
        }
        Ok(())
    }

    pub fn log(&self, ranking: &Ranking, candidates: &[Candidate]) {
        for candidate in candidates.iter().filter(|_| tracing::enabled!(tracing::Level::TRACE)) {
            let texts = candidate.estimates.iter().map(|e| self.pools.symbols.equation_text_with(&e.equation, |_, x| format!("{x:.3e}")));
            let (chi2, signal, price) = (candidate.chi2, candidate.signal, ranking.scale.cost(candidate.price()));
            tracing::trace!("chi2 {chi2:.1} of {signal:.2e}, price {price:.1}: {}", texts.collect::<Vec<_>>().join("; "));
        }
    }
}
