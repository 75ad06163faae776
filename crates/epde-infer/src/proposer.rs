//! The extension point for choosing which structures are worth scoring, and what it gets to see.

use std::sync::Mutex;

use epde_core::evolution::Solves;
use epde_core::{Candidate, Equation, Model, Pool, Projection, Scorer, Summary, Term};
use epde_linalg::{Normal, axpy, dot};

use crate::error::InferError;
use crate::policy::{self, Price, Scale};

/// How often a fit is repeated in the metric of its own result, which its inner constants depend on.
const PASSES: usize = 3;

/// Answers which structures are worth scoring. Its answers must not depend on the number of threads.
///
/// A proposer gives one step, and the engine owns the loop: it linearises the scorer at the best equation so far,
/// asks for proposals, scores the most promising, and goes on until the best stands or the time is up.
pub trait Proposer: Sync {
    /// The name that results show.
    fn name(&self) -> &str;

    /// Right-hand sides for one round. The engine adds the required terms, drops what the knowledge or the limit on
    /// terms rules out, fits the constants inside terms, and picks the few that get scored.
    fn propose(&self, round: &Round) -> Result<Vec<Proposal>, InferError>;

    /// The scored models of a proposer that needs no rounds under this scorer. Each holds one field's equation, or
    /// all of them.
    fn search(&self, _task: &Task) -> Result<Option<Vec<Candidate>>, InferError> {
        Ok(None)
    }
}

/// Follows the work, and may end it early.
pub trait Monitor: Sync {
    /// A stage has begun.
    fn stage(&self, _name: &str) {}

    /// So many of the stage's steps are done.
    fn progress(&self, _done: usize, _total: usize) {}

    /// Whether to return the best so far. It is polled between steps.
    fn should_stop(&self) -> bool {
        false
    }
}

/// Runs to the end, silently.
impl Monitor for () {}

/// The work of a search so far.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub candidates: u64,
    pub solves: Option<Solves>,
    /// Whether the proposer of free-form terms was asked.
    pub forms: bool,
}

/// A search under one scorer.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    /// What a structure may hold.
    pub pool: &'a Pool<'a>,
    /// How well it fits.
    pub scorer: &'a dyn Scorer,
    /// The most terms on a right-hand side.
    pub most_terms: usize,
    /// A long step should ask it whether to stop.
    pub monitor: &'a dyn Monitor,
    pub(crate) summary: &'a Summary<'a>,
    pub(crate) tally: &'a Mutex<Tally>,
}

impl Task<'_> {
    /// Notes that so many more candidates were looked at, and the solves of a scorer with a budget.
    pub fn count(&self, candidates: usize, solves: Option<Solves>) {
        let mut tally = self.tally.lock().expect("nothing panics while it holds the lock");
        (tally.candidates, tally.solves) = (tally.candidates + candidates as u64, solves.or(tally.solves));
    }

    /// The scorer's fits of the models, if it keeps its contract.
    pub fn score(&self, models: &[Model], bar: f64) -> Result<Vec<Candidate>, InferError> {
        let scored = self.scorer.score(models, bar)?;
        let answers = |(candidate, model): (&Option<Candidate>, &Model)| {
            candidate.as_ref().is_none_or(|c| {
                let (fields, size) = (
                    |model: &Model| Vec::from_iter(model.equations().iter().map(|e| e.field)),
                    model.equations().len(),
                );
                let square =
                    c.covariance.as_ref().is_none_or(|v| v.dim() == (c.model.parameters().len(), v.nrows()));
                fields(&c.model) == fields(model)
                    && c.misfits.len() == size
                    && c.unexplained.len() == size
                    && square
            })
        };
        if scored.len() != models.len() || !scored.iter().zip(models).all(answers) {
            return Err(InferError::BadScorer(self.scorer.name().to_owned()));
        }
        Ok(scored
            .into_iter()
            .flatten()
            .filter(|candidate| candidate.chi2.is_finite())
            .map(|candidate| self.informed(candidate))
            .collect())
    }

    /// A candidate in the light of what is known. A required term is no less probable for being small, and a pinned
    /// one counts as explaining its part of a pointwise left-hand side.
    pub(crate) fn informed(&self, mut candidate: Candidate) -> Candidate {
        let Candidate { model, shares, unexplained, .. } = &mut candidate;
        let mut shares = shares.iter_mut();
        for (equation, left) in model.equations().iter().zip(unexplained) {
            let known = self.pool.knowledge(equation.field);
            for ((_, term), share) in equation.rhs.iter().zip(&mut shares) {
                if known.required.iter().any(|required| required.shape() == term.shape()) {
                    *share = share.max(1.0);
                }
            }
            if let Some((_, samples)) = self.scorer.fitness().filter(|_| !known.pinned.is_empty()) {
                let energy =
                    |term: &Term| samples.column(term).iter().map(|value| value * value).sum::<f64>();
                *left *= (energy(&equation.lhs) / energy(&known.unfolded(equation, self.pool.orders[0]).lhs))
                    .min(1.0);
            }
        }
        candidate
    }

    /// The fit of a model from rough values: by least squares in the metric of `near`, or else of the scorer's first
    /// start, then by the scorer, and again in the metric of the result.
    pub fn fit(&self, model: &Model, near: Option<&Model>) -> Result<Option<Candidate>, InferError> {
        let start =
            |equation: &Equation| self.scorer.starts(equation.field, &equation.lhs, &[]).into_iter().take(1);
        let near =
            near.cloned().unwrap_or_else(|| Model::free(model.equations().iter().flat_map(start).collect()));
        let mut best: Option<Candidate> = None;
        for _ in 0..PASSES {
            let (model, near) = best.as_ref().map_or((model, &near), |best| (&best.model, &best.model));
            let projections = self.scorer.linearise(near)?;
            let projections: Vec<&dyn Projection> = projections.iter().map(Box::as_ref).collect();
            if projections.len() != model.equations().len() {
                return if best.is_some() {
                    Ok(best)
                } else {
                    Ok(self.score(std::slice::from_ref(model), f64::INFINITY)?.pop())
                };
            }
            let Some((start, _)) = model.least_squares(&projections) else { break };
            let fitted = self.fit_or_hold(start)?;
            let Some(next) = fitted.filter(|next| best.as_ref().is_none_or(|best| next.chi2 < best.chi2))
            else {
                break;
            };
            best = Some(next);
        }
        Ok(best)
    }

    /// A fit that escapes into the noise of its own terms says nothing, so the model then keeps its values.
    fn fit_or_hold(&self, model: Model) -> Result<Option<Candidate>, InferError> {
        let fitted = self.score(std::slice::from_ref(&model), f64::INFINITY)?.pop();
        if fitted.as_ref().is_some_and(policy::is_informative) {
            return Ok(fitted);
        }
        let held = model
            .clone()
            .with_table(|table| table.iter_mut().for_each(|p| p.bounds = p.value..=p.value.next_up()));
        Ok(self.score(&[held], f64::INFINITY)?.pop().map(|candidate| Candidate { model, ..candidate }))
    }
}

/// One question to a proposer: which right-hand sides explain this left-hand side, in these columns?
#[derive(Clone, Copy)]
pub struct Round<'a> {
    /// The search that it is part of.
    pub task: Task<'a>,
    /// The equation at which the scorer was linearised. It gives the field and the left-hand side.
    pub current: &'a Equation,
    /// The best equations of all fields so far, in a round for free-form terms.
    pub others: &'a [Equation],
    /// The terms on offer. A proposal may hold others too.
    pub terms: &'a [Term],
    /// How many of them, from the front, every right-hand side holds.
    pub required: usize,
    /// The most terms that are worth proposing in one right-hand side.
    pub most: usize,
    /// The columns. The squared residual of a least-squares fit on them predicts the score.
    pub projection: &'a dyn Projection,
    /// How many rounds this field has had, for a proposer that draws random numbers.
    pub index: usize,
    /// What cutting the squared residual by a factor of e is worth, in the units of [`price`](Self::price).
    pub weight: f64,
    /// Whether an earlier round on these terms gave no fit, so that a longer search is worth its time.
    pub thorough: bool,
    pub(crate) scale: Scale,
}

/// A right-hand side.
#[derive(Clone, Debug, PartialEq)]
pub struct Proposal {
    /// Its terms.
    pub terms: Vec<Term>,
    /// The squared residual that they leave of the left-hand side's column.
    pub residual: f64,
}

impl Round<'_> {
    /// What the prior charges for a term.
    pub fn price(&self, term: &Term) -> f64 {
        self.scale.cost(Price::of_term(term))
    }

    /// The proposal of these terms and the required ones, unless their columns are undefined or dependent.
    pub fn proposal(&self, mut terms: Vec<Term>) -> Option<Proposal> {
        let missing = self.terms[..self.required]
            .iter()
            .filter(|term| terms.iter().all(|own| own.shape() != term.shape()));
        terms.extend(missing.cloned().collect::<Vec<_>>());
        Some(Proposal { residual: self.least_squares(&terms)?.1, terms })
    }

    /// The equation with these terms as they stand, and its squared residual.
    pub(crate) fn least_squares(&self, terms: &[Term]) -> Option<(Equation, f64)> {
        let columns: Vec<Vec<f64>> = terms.iter().map(|term| self.projection.column(term)).collect();
        let mut residual = self.projection.column(&self.current.lhs);
        let (coefficients, _) = Normal::of(&columns, &residual).solve()?;
        columns.iter().zip(&coefficients).for_each(|(column, b)| axpy(-b, column, &mut residual));
        Some((
            self.equation(coefficients.into_iter().zip(terms.iter().cloned()).collect()),
            dot(&residual, &residual),
        ))
    }

    pub(crate) fn equation(&self, rhs: Vec<(f64, Term)>) -> Equation {
        Equation { field: self.current.field, lhs: self.current.lhs.clone(), rhs }
    }
}
