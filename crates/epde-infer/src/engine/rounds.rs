//! The loop of a search under a separable scorer: linearise, propose, score the finalists, and linearise again.

mod beyond;

use std::collections::HashSet;

use epde_core::{Equation, Jet, Model, Reach, Term};
use epde_linalg::{axpy, dot};
use rayon::prelude::*;

use super::screening::Screening;
use crate::error::InferError;
use crate::policy::{self, Price, Scale};
use crate::proposer::{Proposer, Round, Task};
use crate::ranking::Ranking;

/// The most times that one list is searched, each time at its best equation so far.
const ROUNDS: usize = 7;
/// A left-hand side is given up after two rounds if its χ² stays this many times above the best.
const HOPELESS: f64 = 30.0;
/// An equation with more terms than this is checked against the wider lists even if it fits.
const LONG: usize = 4;
/// With more variables than this, a short law that fits and holds no power is not checked against the wider lists.
const MANY_VARIABLES: usize = 6;
/// A narrow list of more terms than this is cut short once the time is up, and searched again if it gives no fit.
const MANY_TERMS: usize = 200;

/// The ranking of each field: of `starts`, which have been fitted to other data, and of what the proposer finds up
/// to a reach. All fields finish one reach before any begins the next, so an early stop leaves none without an answer.
pub fn search(
    task: Task,
    proposer: &dyn Proposer,
    forms: Option<(&dyn Proposer, usize)>,
    starts: &[Equation],
    widest: Reach,
) -> Result<Vec<Ranking>, InferError> {
    let begin = |field| Search::new(task, proposer, field, starts);
    let mut fields: Vec<Search> = (0..task.pool.symbols.fields).map(begin).collect::<Result<_, _>>()?;
    // The steps on a field are large enough to fill the threads, and would take memory side by side.
    let together = if task.pool.symbols.axes.len() == 1 { 1 } else { usize::MAX };
    for reach in task.pool.reaches().filter(|&reach| reach <= widest) {
        let results: Vec<_> =
            fields.par_iter_mut().with_min_len(together).map(|search| search.widen(reach)).collect();
        results.into_iter().collect::<Result<(), _>>()?;
    }
    if let Some((forms, most)) = forms.filter(|_| widest == Reach::Widest) {
        beyond::search(&mut fields, forms, most)?;
    }
    Ok(fields.into_iter().map(|search| search.ranking).collect())
}

/// The search for one field's equation.
struct Search<'a> {
    task: Task<'a>,
    proposer: &'a dyn Proposer,
    field: usize,
    ranking: Ranking,
    /// The terms of the equations that have been fitted.
    tried: HashSet<Vec<Term>>,
    rounds: usize,
}

/// The terms for one left-hand side.
struct Space {
    lhs: Term,
    terms: Vec<Term>,
    reach: Reach,
    /// The most terms of a right-hand side.
    most: usize,
    thorough: bool,
}

impl<'a> Search<'a> {
    /// It begins with the equation that nothing changes, and with those that the caller knows.
    fn new(
        task: Task<'a>,
        proposer: &'a dyn Proposer,
        field: usize,
        starts: &[Equation],
    ) -> Result<Self, InferError> {
        let (knowledge, mut ranking) =
            (task.pool.knowledge(field), Ranking::new(task.scorer.baseline(&[field])?, 1));
        let null = Equation { field, lhs: Jet::along(field, 0, 1).into(), rhs: Vec::new() };
        ranking.extend(task.score(&[Model::free(vec![null])], f64::INFINITY)?);
        let leads = task.pool.leads(field).into_iter().filter(|_| knowledge.certain().next().is_some());
        let known = knowledge.starts.iter().map(|start| knowledge.folded(start));
        let unfitted =
            known.chain(leads.map(|(lhs, _)| knowledge.bare(field, &lhs))).map(|start| (start, false));
        for (start, fitted) in
            unfitted.chain(starts.iter().filter(|start| start.field == field).map(|s| (s.clone(), true)))
        {
            let model = task.pool.model(vec![start]);
            ranking.extend(
                task.fit(&model, fitted.then_some(&model))?.filter(|c| task.pool.admits(c.equations())),
            );
        }
        Ok(Self { task, proposer, field, ranking, tried: HashSet::new(), rounds: 0 })
    }

    fn widen(&mut self, reach: Reach) -> Result<(), InferError> {
        for (lhs, lead) in self.task.pool.leads(self.field) {
            let most = self.longest_worth_searching(lead, reach).min(self.task.most_terms);
            if most > 0 && !self.should_stop() {
                let mut terms = self.task.pool.terms(lead, reach, self.task.summary)?;
                terms.truncate(if self.task.monitor.should_stop() { MANY_TERMS } else { usize::MAX });
                self.explore(Space { lhs, terms, reach, most, thorough: false })?;
            }
        }
        Ok(())
    }

    /// Every field gets one round, however late it is.
    fn should_stop(&self) -> bool {
        self.rounds > 0 && self.task.monitor.should_stop()
    }

    /// Once an equation fits to the noise, another list can only win with one that is about as cheap.
    fn longest_worth_searching(&self, lead: Jet, reach: Reach) -> usize {
        let (Some(best), scale) = (self.ranking.best(), self.ranking.scale) else { return usize::MAX };
        let (equation, price) = (&best.equations()[0], Price::of(best));
        // The widest list is dear, and a forcing that it could still find would be as small as a flaw.
        let fits = scale.fits(best) || (reach == Reach::Widest && scale.is_flaw(best));
        if equation.rhs.is_empty() || !fits {
            return usize::MAX;
        }
        let order = equation.lhs.as_jet().map_or(lead.orders[0], |jet| jet.orders[0]);
        let budget = scale.cost(price) - scale.cost(Price::of_lead(&lead.into()));
        let affordable = (budget / scale.cost(Price::of_term(&Jet::of(0).into()))) as usize;
        // A function of a field may hide behind its power series, and a wave behind higher derivatives.
        let is_power = |term: &Term| matches!(term.factors(), [only] if only.power > 1);
        let is_mixed = |term: &Term| term.as_jet().is_some_and(|jet| jet.orders[0] >= order);
        let holds = |kind: &dyn Fn(&Term) -> bool| equation.rhs.iter().any(|(_, term)| kind(term));
        let symbols = self.task.pool.symbols;
        let (series, alone) = (symbols.axes.len() == 1, symbols.fields == 1);
        let long = equation.rhs.len() > LONG && (series || alone);
        let worthwhile = match reach {
            Reach::Narrow if lead.orders[0] <= order => return usize::MAX,
            Reach::Narrow => true,
            Reach::Wide => {
                (series && (symbols.variables.len() <= MANY_VARIABLES || holds(&is_power)))
                    || long
                    || lead.orders[0] < order
                    || (alone && lead.orders[0] == order && holds(&is_power))
            }
            Reach::Widest => (series || alone) && (holds(&is_mixed) || price.parameters > (LONG + 1) as f64),
        };
        if worthwhile { affordable.min(equation.rhs.len() + 1) } else { 0 }
    }

    /// Searches one list from the best equation so far. While that leads to no fit, it starts again elsewhere,
    /// since the metric of a wrong equation can hide the right one.
    fn explore(&mut self, mut space: Space) -> Result<(), InferError> {
        let (scorer, field) = (self.task.scorer, self.field);
        let leader = self.ranking.leader(&space.lhs).cloned();
        let first = leader.or_else(|| scorer.starts(field, &space.lhs, &[]).into_iter().next());
        first.iter().try_for_each(|first| self.iterate(first.clone(), &mut space))?;
        if self.ranking.is_fitted() || self.should_stop() {
            return Ok(());
        }
        let is_crowded = space.reach == Reach::Narrow && space.terms.len() > MANY_TERMS;
        if let Some(first) = first.as_ref().filter(|_| is_crowded && self.task.pool.symbols.axes.len() == 1) {
            space.thorough = true;
            self.round(first, true, &mut space)?;
            space.thorough = false;
            let leader = self.ranking.leader(&space.lhs).cloned();
            leader.into_iter().try_for_each(|leader| self.iterate(leader, &mut space))?;
        }
        let mut starts =
            scorer.starts(field, &space.lhs, if space.reach == Reach::Narrow { &space.terms } else { &[] });
        starts.drain(..usize::from(starts.len() > 1));
        for start in starts.into_iter().filter(|start| Some(start) != first.as_ref()) {
            if !self.ranking.is_fitted() {
                self.iterate(start, &mut space)?;
            }
        }
        Ok(())
    }

    /// Searches at `current`, then at the best equation, until that stays the same.
    fn iterate(&mut self, mut current: Equation, space: &mut Space) -> Result<(), InferError> {
        for index in 0..ROUNDS {
            let before = self.ranking.leader(&space.lhs).cloned();
            if self.should_stop() || !self.round(&current, before.as_ref() != Some(&current), space)? {
                break;
            }
            let (Some(leader), Some(best)) = (self.ranking.leader(&space.lhs), self.ranking.best()) else {
                break;
            };
            current = leader.clone();
            let text = || self.task.pool.symbols.equation_text(&current);
            tracing::debug!(reach = ?space.reach, index, terms = space.terms.len(), chi2 = best.chi2, "{}", text());
            let mut own = self.ranking.candidates().filter(|c| c.equations()[0].lhs == space.lhs);
            let hopeless = own.all(|candidate| candidate.chi2 > HOPELESS * best.chi2);
            let settled = self.ranking.is_fitted()
                && before.as_ref().is_some_and(|b| b.structure() == current.structure());
            if before.is_some_and(|before| current.terms().eq(before.terms()))
                || (index > 0 && (settled || hopeless))
            {
                break;
            }
        }
        Ok(())
    }

    /// One round, unless the scorer cannot be linearised there. A `rough` equation is only a start, and was not fitted.
    fn round(&mut self, current: &Equation, rough: bool, space: &mut Space) -> Result<bool, InferError> {
        self.ask(self.proposer, &[], current, rough, space)
    }

    /// The same with any proposer, which may borrow from `others`.
    fn ask(
        &mut self,
        proposer: &dyn Proposer,
        others: &[Equation],
        current: &Equation,
        rough: bool,
        space: &mut Space,
    ) -> Result<bool, InferError> {
        let Self { task, ranking, .. } = self;
        self.rounds += 1;
        let Some(projection) = task.scorer.linearise(&Model::free(vec![current.clone()]))?.pop() else {
            return Ok(false);
        };
        let mut residual = projection.column(&current.lhs);
        current.rhs.iter().for_each(|(b, term)| axpy(-b, &projection.column(term), &mut residual));
        let scale = if rough { Scale::without_noise(ranking.scale) } else { ranking.scale };
        let (knowledge, weight) = (task.pool.knowledge(self.field), scale.weight(dot(&residual, &residual)));
        let round = Round {
            task: *task,
            current,
            others,
            terms: &knowledge.arrange(&space.terms, current),
            required: knowledge.required.len(),
            most: space.most.min(projection.rows() / 2),
            projection: projection.as_ref(),
            index: self.rounds - 1,
            weight,
            thorough: space.thorough,
            scale,
        };
        let mut screening = Screening::new(round, proposer.propose(&round)?, rough, space.reach);
        space.terms.extend(screening.tune());
        // A fit from a rough start may stall, so it does not count as tried.
        let models = screening.finalists(|terms| {
            rough || self.tried.insert([std::slice::from_ref(&space.lhs), terms].concat())
        });
        let mut candidates = task.score(&models, ranking.hopeless())?;
        candidates
            .retain(|candidate| policy::is_informative(candidate) && task.pool.admits(candidate.equations()));
        ranking.log(task.pool.symbols, &candidates);
        ranking.extend(candidates);
        Ok(true)
    }
}
