//! Going beyond the lists: a last round with a proposer of free-form terms, where the lists give no short law.

use std::cmp::Ordering;

use epde_core::{Candidate, Equation, Jet, Reach, Term, Token};
use rayon::prelude::*;

use super::{Search, Space};
use crate::error::InferError;
use crate::proposer::Proposer;
use crate::proposers::are_sharp;
use crate::ranking::Ranking;

/// A law of at most so many terms is short, and one of more than the second number is long.
const SHORT: usize = 3;
const LONG: usize = 6;
/// A left-hand side is promising if a listed equation leaves less than this share of it.
const PROMISING: f64 = 1e-3;
/// Where a law leaves less than this share, the data are so precise that all its numbers should be sharp.
const PRECISE: f64 = 1e-5;
/// A search is repeated in the metric of its result if it cut χ² by this factor.
const PROGRESS: f64 = 3.0;

/// Searches each field that needs it, and again where another field has since gained a factor that it could borrow.
pub fn search(fields: &mut [Search], forms: &dyn Proposer, most: usize) -> Result<(), InferError> {
    let mut offered = Vec::new();
    let listed: Vec<Ranking> = fields.iter().map(|search| search.ranking.clone()).collect();
    for pass in 0..2 {
        let leaders: Vec<_> = fields.iter().filter_map(|search| search.ranking.best().cloned()).collect();
        let known: Vec<Equation> = leaders.iter().flat_map(Candidate::equations).cloned().collect();
        let lenders = fields.iter().filter(|search| search.ranking.is_fitted());
        let new: Vec<Token> =
            lenders.flat_map(Search::functions).filter(|own| !offered.contains(own)).collect();
        let lacks =
            |search: &&mut Search| pass == 0 || new.iter().any(|token| !search.functions().contains(token));
        let results: Vec<_> = fields
            .par_iter_mut()
            .filter(lacks)
            .map(|search| search.go_beyond(forms, &known, most, pass > 0))
            .collect();
        results.into_iter().collect::<Result<(), _>>()?;
        offered = new;
    }
    for (search, listed) in fields.iter_mut().zip(listed) {
        if listed
            .best()
            .zip(search.ranking.best())
            .is_some_and(|(own, free)| listed.scale.follows_a_flaw(own, free))
        {
            search.ranking = listed;
        }
    }
    Ok(())
}

impl Search<'_> {
    /// With a factor to borrow, even a law that fits is searched on, unless it is very short or its numbers are sharp.
    fn go_beyond(
        &mut self,
        forms: &dyn Proposer,
        known: &[Equation],
        most: usize,
        may_borrow: bool,
    ) -> Result<(), InferError> {
        let task = self.task;
        let mut leads = task.pool.leads(self.field);
        leads.sort_by_key(|(lhs, _)| !self.is_promising(lhs));
        for (lhs, lead) in leads {
            let is_loose = |best: &Candidate| {
                let Equation { lhs: own, rhs, .. } = &best.equations()[0];
                *own == lhs && rhs.len() >= SHORT && !self.is_settled(best)
            };
            let borrows = may_borrow && self.ranking.best().is_some_and(is_loose);
            if self.should_stop() || !(borrows || self.may_gain(&lhs, lead)) {
                continue;
            }
            let leader = self.ranking.leader(&lhs).cloned();
            let Some(current) = leader.clone().or_else(|| task.scorer.starts(self.field, &lhs, &[]).pop())
            else {
                continue;
            };
            task.tally.lock().expect("nothing panics while it holds the lock").forms = true;
            let terms = task.pool.terms(lead, Reach::Wide, task.summary)?;
            let mut space = Space { lhs: lhs.clone(), terms, reach: Reach::Wide, most, thorough: false };
            let (listed, tried) = (self.ranking.clone(), self.tried.clone());
            self.ask(forms, known, &current, leader.is_none(), &mut space)?;
            let closest = |ranking: &Ranking| {
                let own = ranking.candidates().filter(|own| own.equations()[0].lhs == lhs);
                let own: Vec<&Candidate> = own.collect();
                let least = own.iter().map(|own| own.chi2).fold(f64::INFINITY, f64::min);
                // Of those that fit about as well, the most probable.
                own.into_iter().find(|own| own.chi2 <= PROGRESS * least).cloned()
            };
            let before = closest(&listed).map_or(f64::INFINITY, |own| own.chi2);
            // The metric of an equation that was far off distorts the choice of small terms, so that choice is made anew.
            if let Some(found) = closest(&self.ranking)
                .filter(|own| PROGRESS * own.chi2 < before && !self.is_settled(own) && !self.should_stop())
            {
                let scale = self.ranking.scale;
                (self.ranking, self.tried) = (listed, tried);
                self.ranking.scale = scale;
                self.ask(forms, known, &found.equations()[0], false, &mut space)?;
                let now = closest(&self.ranking).map_or(f64::INFINITY, |own| self.ranking.behind(&own));
                self.ranking.extend((self.ranking.behind(&found) < now).then_some(found));
            }
            let Some(found) = self.ranking.leader(&space.lhs).filter(|&now| Some(now) != leader.as_ref())
            else {
                continue;
            };
            let model = task.pool.model(vec![found.clone()]);
            self.ranking.extend(task.fit(&model, Some(&model))?.filter(|c| task.pool.admits(c.equations())));
        }
        Ok(())
    }

    /// The shapes of the best equation's factors that are more than a leaf.
    fn functions(&self) -> Vec<Token> {
        let terms = self.ranking.best().into_iter().flat_map(|best| best.equations()[0].terms());
        let terms = terms.filter(|term| term.principal().is_none());
        let tokens = terms.flat_map(Term::factors).map(|factor| factor.token.shape());
        tokens.filter(|token| !token.expr.parts().is_empty()).collect()
    }

    /// Whether an equation fits to the noise, with numbers that are all sharp.
    fn is_settled(&self, candidate: &Candidate) -> bool {
        let Candidate { model, covariance: Some(covariance), .. } = candidate else { return false };
        self.ranking.scale.fits(candidate)
            && are_sharp(model.values().into_iter().zip(covariance.diag().sqrt()))
    }

    /// Whether the lists explain most of a left-hand side, or explain it better than any other.
    fn is_promising(&self, lhs: &Term) -> bool {
        let own = self.ranking.candidates().enumerate().find(|(_, own)| own.equations()[0].lhs == *lhs);
        own.is_some_and(|(place, own)| place == 0 || own.chi2 < PROMISING * own.signal)
    }

    /// Whether a free-form law with this left-hand side could beat the best so far.
    fn may_gain(&self, lhs: &Term, lead: Jet) -> bool {
        let (Some(best), scale) = (self.ranking.best(), self.ranking.scale) else { return false };
        let equation = &best.equations()[0];
        // An operator is no function that could stand for another, so one component speaks for it.
        let plain = |term: &Term| term.principal().unwrap_or_else(|| term.clone());
        let plain: Vec<Term> = equation.terms().skip(1).map(plain).collect();
        let terms: Vec<&Term> = plain.iter().collect();
        let is_polynomial =
            |term: &&Term| term.factors().iter().all(|factor| factor.token.as_jet().is_some());
        // The search is dear, and a solver's error often leaves a small flaw in a short law.
        let is_series = self.task.pool.symbols.axes.len() == 1;
        let is_plain = (1..=SHORT).contains(&terms.len()) && terms.iter().all(is_polynomial);
        if !(scale.fits(best) || (is_plain && scale.is_flaw(best))) {
            return scale.baseline().is_some();
        }
        let order = equation.lhs.as_jet().map_or(lead.orders[0], |jet| jet.orders[0]);
        let is_rate = |term: &&Term| term.expr().jets().iter().any(|jet| jet.orders[0] > 0);
        let is_cubic = |term: &&Term| term.factors().iter().map(|factor| factor.power).sum::<i32>() > 2;
        let is_long = terms.len() > LONG || (terms.len() > SHORT + 1 && terms.iter().any(is_cubic));
        match lead.orders[0].cmp(&order) {
            // The derivative of a law hides its source, and the chain rule puts a rate beside its functions.
            Ordering::Less => {
                let is_chained = terms
                    .iter()
                    .any(|term| is_rate(term) && !is_polynomial(term) && term.factors().len() > 1);
                // The rates of a system's fields may stand in for functions of them.
                let is_system = self.task.pool.symbols.fields > 1;
                let reads_no_field =
                    terms.iter().all(|term| is_rate(term) || (is_system && **term == Term::ONE));
                reads_no_field || is_chained || is_long || self.is_promising(lhs)
            }
            // Several functions may be one by an identity, however well they fit.
            Ordering::Equal if terms.iter().filter(|term| is_function(term)).count() > 1 => true,
            Ordering::Equal => {
                let is_suspect = is_long || (terms.len() > SHORT && best.chi2 < PRECISE * best.signal);
                (is_expansion(&terms) || (is_suspect && is_series)) && !self.is_settled(best)
            }
            Ordering::Greater => false,
        }
    }
}

fn is_function(term: &Term) -> bool {
    term.factors().iter().any(|factor| !factor.token.expr.parts().is_empty())
}

/// Whether some of the terms may be the expansion of one function: a function beside a power of its
/// argument, or three powers of one variable.
fn is_expansion(terms: &[&Term]) -> bool {
    let shares = |function: &Term| {
        let jets = function.expr().jets();
        terms.iter().filter(|term| term.expr().jets().iter().all(|jet| jets.contains(jet))).count() > 1
    };
    let has_three = |jet: Jet| {
        let rest = |term: &&Term| {
            Term::new(term.factors().iter().filter(|f| f.token.as_jet() != Some(jet)).cloned())
        };
        let rests: Vec<Term> = terms.iter().map(rest).collect();
        rests.iter().any(|own| rests.iter().filter(|other| *other == own).count() >= 3)
    };
    terms.iter().any(|term| is_function(term) && shares(term))
        || Term::jets_of(terms.iter().copied()).into_iter().any(has_three)
}
