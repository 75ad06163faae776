//! The search for one field's equation: whiten, search, fit the finalists, and whiten again.

use std::collections::HashSet;

use epde_core::{Equation, Jet, Symbols, Term};
use epde_diff::Orders;

use crate::library::{Id, Library};
use crate::pool::{Pools, Reach};
use crate::price::Price;
use crate::ranking::{Candidate, Ranking};
use crate::shortlist::Round;
use crate::structure::structure;
use crate::weak::WeakForm;
use crate::{InferError, Knowledge, Monitor, Options};
use epde_core::observations::{Observed, noise_dof};

const MOST_TERMS: usize = 8;
/// The most times that one pool is searched, each time in the metric of its best equation so far.
const ROUNDS: usize = 7;
/// A left-hand side is given up after two rounds if its χ² stays this many times above the best.
const HOPELESS: f64 = 30.0;
/// The sizes of the highest derivatives in a restart, relative to the left-hand side. Terms that nearly
/// cancel each other can be far larger than it.
const STRENGTHS: [f64; 2] = [2.0, 8.0];
/// An equation with more terms than this is checked against the wider pools even if it fits.
const LONG: usize = 4;

/// The state that the searches of all fields share.
pub struct Search<'a> {
    pub runs: &'a [Observed],
    pub library: Library<'a>,
    pub pools: Pools<'a>,
    pub options: &'a Options<'a>,
    pub monitor: &'a dyn Monitor,
    pub scored: u64,
}

/// The terms for one left-hand side, and the right-hand sides that have been fitted.
pub struct Space<'t> {
    pub pool: Vec<Term>,
    pub reach: Reach,
    /// The most terms of a right-hand side.
    pub most: usize,
    pub tried: &'t mut HashSet<Vec<Id>>,
}

impl<'a> Search<'a> {
    pub fn new(
        symbols: &'a Symbols,
        runs: &'a [Observed],
        orders: Orders,
        options: &'a Options,
        monitor: &'a dyn Monitor,
    ) -> Result<Self, InferError> {
        let library = Library::new(WeakForm::new(runs, orders, options)?);
        Ok(Self { runs, library, pools: Pools { symbols, orders, options }, options, monitor, scored: 0 })
    }

    pub fn most_terms(&self) -> usize {
        self.options.max_terms.unwrap_or(MOST_TERMS)
    }

    pub fn knowledge(&self, field: usize) -> &'a Knowledge {
        self.options.knowledge_of(field)
    }

    pub fn admits(&self, candidate: &Candidate) -> bool {
        candidate
            .estimates
            .iter()
            .all(|estimate| self.knowledge(estimate.equation.field).admits(&estimate.equation))
    }

    /// A field's ranking before any search: it holds only the equation that nothing changes.
    pub fn empty_ranking(&mut self, field: usize) -> Result<Ranking, InferError> {
        let (baseline, null) = self.library.baseline(field, noise_dof(self.runs, field))?;
        Ok(Ranking::new(baseline, null))
    }

    /// The ranked equations of a field: `starts`, which have been fitted to other data, and what the pools of these reaches hold.
    pub fn field(
        &mut self,
        field: usize,
        starts: &[Equation],
        reaches: &[Reach],
    ) -> Result<Ranking, InferError> {
        let (knowledge, mut ranking, mut tried) =
            (self.knowledge(field), self.empty_ranking(field)?, HashSet::new());
        let leads = knowledge.leads(field, self.pools.orders[0]);
        let bare = leads
            .iter()
            .filter(|_| knowledge.certain().next().is_some())
            .map(|(lhs, _)| knowledge.bare(field, lhs));
        let unfitted = knowledge
            .starts
            .iter()
            .map(|start| knowledge.folded(start))
            .chain(bare)
            .map(|start| (start, false));
        for (start, fitted) in unfitted
            .chain(starts.iter().filter(|start| start.field == field).map(|start| (start.clone(), true)))
        {
            let candidate = self.fit_proposed(&start, fitted)?;
            ranking.extend(candidate.filter(|candidate| self.admits(candidate)));
        }
        for &reach in reaches {
            for (lhs, lead) in &leads {
                let most = self.longest_worth_searching(&ranking, *lead, reach).min(self.most_terms());
                if most > 0 {
                    let mut pool = self.pools.terms(&mut self.library.weak, *lead, reach);
                    pool.extend(
                        knowledge.starts.iter().flat_map(|start| &start.rhs).map(|(_, term)| term.clone()),
                    );
                    self.explore(&mut ranking, field, lhs, Space { pool, reach, most, tried: &mut tried })?;
                }
            }
        }
        Ok(ranking)
    }

    /// Once an equation fits to the noise, another pool can only win with one that is about as cheap.
    fn longest_worth_searching(&self, ranking: &Ranking, lead: Jet, reach: Reach) -> usize {
        let (best, scale) = (ranking.best(), ranking.scale);
        let equation = &best.estimates[0].equation;
        // The widest pool is dear, and a forcing that it could still find would be a minor term.
        let fits = ranking.fits(best, 1.0) || (reach == Reach::Widest && best.chi2 < scale.systematic);
        if equation.rhs.is_empty() || !fits {
            return usize::MAX;
        }
        let order = equation.lhs.as_jet().map_or(lead.orders[0], |jet| jet.orders[0]);
        let budget = scale.cost(best.price()) - scale.cost(Price::of_lead(&lead.into()));
        let affordable = (budget / scale.cost(Price::of_term(&Jet::of(0).into()))) as usize;
        // A function of a field may hide behind its power series, and a wave behind higher derivatives.
        let is_power = |term: &Term| matches!(term.factors(), [only] if only.power > 1);
        let is_mixed = |term: &Term| term.as_jet().is_some_and(|jet| jet.orders[0] >= order);
        let holds = |kind: &dyn Fn(&Term) -> bool| equation.rhs.iter().any(|(_, term)| kind(term));
        let (series, alone) = (self.pools.symbols.axes.len() == 1, self.pools.symbols.fields == 1);
        let long = equation.rhs.len() > LONG && (series || alone);
        let worthwhile = match reach {
            Reach::Narrow if lead.orders[0] <= order => return usize::MAX,
            Reach::Narrow => true,
            Reach::Wide => {
                series
                    || long
                    || lead.orders[0] < order
                    || (alone && lead.orders[0] == order && holds(&is_power))
            }
            Reach::Widest => {
                (series || alone) && (holds(&is_mixed) || best.price().parameters > (LONG + 1) as f64)
            }
        };
        if worthwhile { affordable.min(equation.rhs.len() + 1) } else { 0 }
    }

    /// Searches one pool, from the best equation so far and, if that leads to no fit, from other starts.
    fn explore(
        &mut self,
        ranking: &mut Ranking,
        field: usize,
        lhs: &Term,
        mut space: Space,
    ) -> Result<(), InferError> {
        let first = self.library.start(ranking, field, lhs)?;
        self.climb(ranking, first.clone(), &mut space)?;
        let highest = |axis: usize| {
            let pure = |jet: &Jet| *jet == Jet::along(field, axis, jet.orders[axis]) && jet.is_derivative();
            space.pool.iter().filter_map(Term::as_jet).filter(pure).max()
        };
        let highest: Vec<Jet> = (1..self.pools.symbols.axes.len()).filter_map(highest).collect();
        let restarts: Vec<(&[Jet], f64)> = match space.reach {
            // The highest derivatives are all noise at short waves, which hides a law that holds them.
            Reach::Narrow if !highest.is_empty() => STRENGTHS.map(|strength| (&highest[..], strength)).into(),
            // The metric of a wrong equation, which may resonate with the data, can hide the right one.
            _ => vec![(&[], 1.0)],
        };
        for (jets, strength) in restarts {
            if ranking.fits(ranking.best(), 1.0) {
                break;
            }
            let mut start = if jets.is_empty() {
                self.library.neutral(field, lhs)?
            } else {
                self.library.balanced(field, lhs, jets)?
            };
            start.rhs.iter_mut().for_each(|(coefficient, _)| *coefficient *= strength);
            if start != first {
                self.climb(ranking, start, &mut space)?;
            }
        }
        Ok(())
    }

    /// Searches in the metric of `current`, then in that of the best equation, until it stays the same.
    fn climb(
        &mut self,
        ranking: &mut Ranking,
        mut current: Equation,
        space: &mut Space,
    ) -> Result<(), InferError> {
        for index in 0..ROUNDS {
            if self.monitor.should_stop() && !ranking.best().estimates[0].equation.rhs.is_empty() {
                break;
            }
            let Some(metric) = self.library.metric(&current)? else { break };
            let before = ranking.leader(current.field, &current.lhs);
            let rough = current != before || before.rhs.is_empty();
            let round =
                Round { scale: ranking.scale, current: &current, metric: &metric, reach: space.reach, rough };
            let guesses = self.shortlist(&round, space)?;
            let mut candidates = self.library.candidates(current.field, guesses, ranking.hopeless());
            candidates.retain(|candidate| self.admits(candidate));
            self.log(ranking, &candidates);
            ranking.extend(candidates);
            current = ranking.leader(current.field, &current.lhs);
            let best = ranking.best();
            tracing::debug!(reach = ?space.reach, index, pool = space.pool.len(), chi2 = best.chi2, "{}", self.pools.symbols.equation_text(&current));
            let contends =
                |c: &Candidate| c.estimates[0].equation.lhs == current.lhs && c.chi2 <= HOPELESS * best.chi2;
            let settled = structure(&current) == structure(&before) && ranking.fits(best, 1.0);
            if current.terms().eq(before.terms())
                || (index > 0 && (settled || !ranking.candidates().iter().any(contends)))
            {
                break;
            }
        }
        Ok(())
    }

    pub fn log(&self, ranking: &Ranking, candidates: &[Candidate]) {
        for candidate in candidates.iter().filter(|_| tracing::enabled!(tracing::Level::TRACE)) {
            let texts = candidate
                .estimates
                .iter()
                .map(|e| self.pools.symbols.equation_text_with(&e.equation, |_, x| format!("{x:.3e}")));
            let (chi2, signal, price) =
                (candidate.chi2, candidate.signal, ranking.scale.cost(candidate.price()));
            tracing::trace!(
                "chi2 {chi2:.1} of {signal:.2e}, price {price:.1}: {}",
                texts.collect::<Vec<_>>().join("; ")
            );
        }
    }
}
