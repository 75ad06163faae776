//! The search for one field's equation: whiten, search, fit the finalists, and whiten again.

use std::collections::HashSet;

use epde_core::{Jet, Term};

use crate::library::{Id, Library};
use crate::pool::{Pools, Reach};
use crate::price::structure;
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

    /// Searches one pool until its best equation stays the same.
    fn explore(&mut self, ranking: &mut Ranking, lead: Jet, reach: Reach, tried: &mut HashSet<Vec<Id>>) -> Result<(), InferError> {
        let lhs = Term::from(lead);
        let mut pool = self.pools.terms(&mut self.library.weak, lead, reach);
        for index in 0..ROUNDS {
            let current = ranking.leader(lead.variable, &lhs);
            if self.monitor.should_stop() && !ranking.best().estimates[0].equation.rhs.is_empty() {
                break;
            }
            let Some(metric) = self.library.metric(&current)? else { break };
            let fitted: Vec<Term> = current.rhs.iter().map(|(_, term)| term.clone()).filter(|t| !pool.contains(t)).collect();
            pool.extend(fitted);
            let round = Round { scale: ranking.scale, current: &current, metric: &metric, reach };
            let guesses = self.shortlist(&round, &mut pool, tried)?;
            let candidates = self.library.candidates(lead.variable, guesses, ranking.hopeless());
            self.log(ranking, &candidates);
            ranking.extend(candidates);
            let next = ranking.leader(lead.variable, &lhs);
            let hopeless = index > 0 && ranking.candidates().iter().all(|c| c.estimates[0].equation.lhs != lhs || c.chi2 > HOPELESS * ranking.best().chi2);
            tracing::debug!(?reach, index, pool = pool.len(), chi2 = ranking.best().chi2, "{}", self.pools.symbols.equation_text(&next));
            if hopeless || next.terms().eq(current.terms()) || (index > 0 && structure(&next) == structure(&current) && ranking.fits(ranking.best(), 1.0)) {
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
