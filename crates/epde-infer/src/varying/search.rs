//! The search for the terms whose coefficients vary, in a field that no constants explain.

use std::collections::BTreeSet;

use epde_core::observations::Observed;
use epde_core::{Candidate, Equation, Jet, Leaf, Pool, Reach, Scorer, Summary, Term};
use epde_linalg::dot;

use super::Unknown;
use super::choice::{Choice, MOST_TERMS, choose, picked, price};
use super::fit::{Fitted, Problem, residual};
use crate::conclusion::pareto;
use crate::error::InferError;
use crate::outcome::{Inference, Verdict};
use crate::policy::{self, Price, RIVAL};
use crate::proposer::Monitor;
use crate::ranking::Ranking;

/// The equations with constants that the search starts from.
const STARTS: usize = 4;
/// The most times that the terms are chosen, each time in the metric of the last choice.
const ROUNDS: usize = 3;

/// Adds a model with varying coefficients to an inference, for the fields that have no law or one with a formula in the
/// coordinates. It becomes the recommendation if it explains the data down to their noise, and beats that formula.
pub fn offer(
    mut inference: Inference,
    pool: &Pool,
    runs: &[Observed],
    rankings: &[Ranking],
    monitor: &dyn Monitor,
) -> Result<Inference, InferError> {
    let Some(mut model) = inference.model.clone().or_else(|| inference.front.last().cloned()) else {
        return Ok(inference);
    };
    let (mut verdict, mut taken) = (Verdict::Found, pool.symbols.with_pressure().variables);
    let first = taken.len();
    for (field, ranking) in rankings.iter().enumerate() {
        match (Search { pool, runs, field, ranking, monitor }).best()? {
            Some(Found { problem, fitted, verdict: own }) => {
                model.equations[field] =
                    problem.estimate(&fitted, first, |own| name(own, &mut taken)).expanded();
                verdict = verdict.max(own);
            }
            None => verdict = verdict.max(ranking.verdict().min(Verdict::Approximate)),
        }
    }
    if model.equations.iter().all(|estimate| estimate.functions.is_empty()) {
        return Ok(inference);
    }
    if verdict < Verdict::Approximate {
        let former = inference.model.replace(model.clone());
        let is_rival = verdict == Verdict::Ambiguous && inference.verdict <= verdict;
        inference.rivals = Vec::from_iter(former.filter(|_| is_rival));
        (inference.verdict, inference.nearly_fits) = (verdict, true);
    }
    inference.front.push(model);
    inference.front = pareto(inference.front, inference.model.as_ref());
    Ok(inference)
}

/// The usual letter for a source, a diffusivity or another coefficient, unless it is taken.
fn name(unknown: &Unknown, taken: &mut Vec<String>) -> String {
    let term = &unknown.parts[0].2;
    let usual = match term.principal().as_ref().unwrap_or(term).as_jet() {
        _ if *term == Term::ONE => "s",
        Some(jet) if jet.orders.total() == 2 => "D",
        _ => "a",
    };
    let mut names =
        [usual, "a", "b", "c"].map(str::to_owned).into_iter().chain((2..).map(|n| format!("a{n}")));
    let name = names.find(|name| !taken.contains(name)).unwrap_or_default();
    taken.push(name.clone());
    name
}

/// The search for one field's equation.
struct Search<'a> {
    pool: &'a Pool<'a>,
    runs: &'a [Observed],
    field: usize,
    ranking: &'a Ranking,
    monitor: &'a dyn Monitor,
}

struct Found<'a> {
    problem: Problem<'a>,
    fitted: Fitted,
    verdict: Verdict,
}

impl<'a> Search<'a> {
    /// The equation of the lowest order that fits, or else that of first order.
    fn best(&self) -> Result<Option<Found<'a>>, InferError> {
        let has_signal = self.ranking.scale.baseline().is_some_and(|own| own.null > RIVAL * own.rows);
        let Some(best) = self.ranking.best().filter(|_| has_signal) else { return Ok(None) };
        // The derivative of a law fits because it hides the source.
        let law = (self.ranking.nearly_fits() && !policy::is_derivative(best)).then_some(best);
        let is_formula = |term: &Term| {
            let reads_axis = term.expr().leaves().iter().any(|leaf| matches!(leaf, Leaf::Coordinate(_)));
            reads_axis && !term.constants().is_empty()
        };
        if law.is_some_and(|law| !law.equations()[0].terms().any(is_formula)) {
            return Ok(None);
        }
        self.monitor.stage("searching for coefficients that vary");
        let mut first = None;
        for order in law.map_or(1, policy::order)..=policy::order(best) {
            match self.of_lead(Jet::along(self.field, 0, order), law)? {
                Some(found) if found.verdict < Verdict::Approximate => return Ok(Some(found)),
                found => first = first.or(found),
            }
        }
        Ok(first.filter(|_| law.is_none()))
    }

    /// The best equation for a left-hand side, if any of its coefficients vary and it beats the `law` with a formula.
    fn of_lead(&self, lead: Jet, law: Option<&Candidate>) -> Result<Option<Found<'a>>, InferError> {
        let (scale, lhs) = (self.ranking.scale, Term::from(lead));
        let (unknowns, mut starts) = self.unknowns(lead)?;
        let highest = Jet::highest(Term::jets_of(unknowns.iter().map(|own| &own.parts[0].2).chain([&lhs])));
        let problem = Problem::new(self.runs, highest)?;
        let terms = Vec::from_iter(unknowns.iter().map(|own| own.parts[0].2.clone()));
        let known = Equation { field: self.field, lhs: lhs.clone(), rhs: Vec::new() };
        // The metric of a wrong equation may hide the derivatives that it lacks, so the first holds them all.
        let Some(mut rough) = problem.scorer.starts(self.field, &lhs, &terms).into_iter().take(2).next_back()
        else {
            return Ok(None);
        };
        let mut found = None::<(Choice, Fitted)>;
        for _ in (0..ROUNDS).take_while(|_| !self.monitor.should_stop()) {
            let Some(choice) = choose(&problem, &rough, &unknowns, &starts, scale, self.monitor)? else {
                break;
            };
            if let Some((last, _)) = found.as_mut().filter(|(last, _)| last.set == choice.set) {
                *last = choice;
                break;
            }
            let Some(fitted) = problem.fit(&known, &picked(&unknowns, &choice.set), &rough)? else { break };
            let chosen =
                fitted.unknowns.iter().map(|own| (self.pool.symbols.term_text(&own.parts[0].2), &own.axes));
            tracing::debug!(chi2 = fitted.posterior.chi2, rows = fitted.rows, "{:?}", Vec::from_iter(chosen));
            (rough, starts) = (problem.equation(&fitted), vec![choice.set.clone(), Vec::new()]);
            found = Some((choice, fitted));
        }
        let Some((choice, fitted)) = found else { return Ok(None) };
        let fitted = self.without_idle_functions(&problem, fitted)?;
        let (score, rough) = (self.priced(&fitted), problem.equation(&fitted));
        let ahead = law.map_or(Ok(f64::INFINITY), |law| self.score(&problem, law))? - score;
        let fits = fitted.posterior.chi2 <= scale.plausible(fitted.rows - fitted.posterior.effective);
        tracing::debug!(score, ahead, fits, choice.has_rival);
        let verdict = match (fits, choice.has_rival || ahead < RIVAL) {
            (false, _) => Verdict::Approximate,
            (true, true) => Verdict::Ambiguous,
            (true, false) => Verdict::Found,
        };
        let varies = fitted.unknowns.iter().any(|own| !own.axes.is_empty());
        Ok((varies && ahead > 0.0 && self.pool.admits(&[rough])).then_some(Found {
            problem,
            fitted,
            verdict,
        }))
    }

    /// The fit with a constant for each function that does no better when both are fitted in their own metrics. Any one
    /// metric favours a coefficient that falls to zero wherever its term is mere noise (regression dilution).
    fn without_idle_functions(&self, problem: &Problem, mut fitted: Fitted) -> Result<Fitted, InferError> {
        for i in (0..fitted.unknowns.len()).take_while(|_| !self.monitor.should_stop()) {
            let mut unknowns = fitted.unknowns.clone();
            if std::mem::take(&mut unknowns[i].axes).is_empty() {
                continue;
            }
            let plain = problem.fit(&fitted.known, &unknowns, &problem.equation(&fitted))?;
            fitted = plain.filter(|plain| self.priced(plain) < self.priced(&fitted)).unwrap_or(fitted);
        }
        Ok(fitted)
    }

    /// The score of a fit, with the prices of its unknowns.
    fn priced(&self, fitted: &Fitted) -> f64 {
        fitted.posterior.score + fitted.unknowns.iter().map(|own| price(own, self.ranking.scale)).sum::<f64>()
    }

    /// The score of an equation with a formula, on the same test functions.
    fn score(&self, problem: &Problem, law: &Candidate) -> Result<f64, InferError> {
        let equation = &law.equations()[0];
        let left = problem.metric(equation)?.map(|metric| residual(metric.as_ref(), equation));
        let price =
            Price { length: Price::of(law).length - Price::of_lead(&equation.lhs).length, ..Price::of(law) };
        Ok(left.map_or(f64::INFINITY, |left| dot(&left, &left)) + self.ranking.scale.cost(price))
    }

    /// Each way in which the coefficient of each term could vary, and the sets of numbers that the leaders hold.
    fn unknowns(&self, lead: Jet) -> Result<(Vec<Unknown>, Vec<Vec<usize>>), InferError> {
        let Self { pool, ranking, .. } = self;
        let of_lead = |own: &&Candidate| own.equations()[0].lhs.as_jet() == Some(lead);
        let leaders =
            ranking.candidates().filter(of_lead).take(1).chain(ranking.front().filter(of_lead).take(STARTS));
        let leaders =
            leaders.map(|own| BTreeSet::from_iter(own.equations()[0].terms().skip(1).map(polynomial_part)));
        let leaders = Vec::from_iter(leaders.chain([BTreeSet::new()]));
        let mut terms = pool.terms(lead, Reach::Narrow, &Summary::new(self.runs))?;
        terms.retain(|term| is_basic(term, lead) && polynomial_part(term) == *term);
        terms.extend(leaders.iter().flatten().cloned().chain([Term::ONE]));
        terms.retain(|term| {
            pool.knowledge(self.field).leaves_open(term)
                && Jet::highest(Term::jets_of([term]))[0] < lead.orders[0]
        });
        let variations = |term: &Term| {
            let (axes, space) = (pool.symbols.axes.len(), Vec::from_iter(1..pool.symbols.axes.len()));
            let together = (axes > 2 && (*term == Term::ONE || term.principal().is_some())).then_some(space);
            let each = [Vec::new()].into_iter().chain((0..axes).map(|axis| vec![axis])).chain(together);
            Vec::from_iter(each.map(|axes| Unknown::of(term, &axes)))
        };
        let unknowns = Vec::from_iter(BTreeSet::from_iter(&terms).into_iter().flat_map(variations));
        let start = |leader: &BTreeSet<Term>| {
            let is_held =
                |&i: &usize| unknowns[i].axes.is_empty() && leader.contains(&unknowns[i].parts[0].2);
            (0..unknowns.len()).filter(is_held).take(MOST_TERMS).collect()
        };
        let starts = leaders.iter().map(start).collect();
        Ok((unknowns, starts))
    }
}

/// A term without its factors that hold a coordinate or a constant, which a varying coefficient may stand for.
fn polynomial_part(term: &Term) -> Term {
    let plain = term.factors().iter().filter(|factor| factor.token.as_jet().is_some() && factor.power > 0);
    if term.principal().is_some() { term.clone() } else { Term::new(plain.cloned()) }
}

/// Whether a term is a variable, a low derivative, a Laplacian or the field times itself or its slope.
fn is_basic(term: &Term, lead: Jet) -> bool {
    let term = term.principal().unwrap_or_else(|| term.clone());
    let (degree, jets) =
        (term.factors().iter().map(|factor| factor.power).sum::<i32>(), Term::jets_of([&term]));
    let order: u32 = jets.iter().map(|jet| jet.orders.total()).sum();
    let own = jets.iter().all(|jet| jet.variable == lead.variable);
    (degree == 1 && order <= if own { 2 } else { 0 })
        || (degree == 2 && own && order <= 1 && term.holds(Jet::of(lead.variable)))
}
