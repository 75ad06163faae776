//! The optimizer's own answer.

use epde_core::{Equation, Pool, Term};
use epde_data::GridRun;
use epde_diff::Smoothed;
use sindy_lite::{Ensemble, Model};

use super::rows::Rows;
use super::settings::{LibraryReport, Regression};
use super::subsets::MOST_TERMS;
use crate::error::InferError;
use crate::outcome::{Estimate, Finding, Inference};
use crate::policy;

/// An optimizer's answer for one field.
pub(super) struct Answer {
    pub equation: Equation,
    /// The share of the target's square that it leaves.
    unexplained: f64,
    pub report: LibraryReport,
}

impl Answer {
    /// With bagging, the coefficients are the medians of the fits. An answer that contradicts what is known gains the
    /// required terms, loses those of the wrong sign, and is fitted again by least squares.
    pub fn new(rows: Rows, settings: &Regression, pool: &Pool) -> Result<Self, InferError> {
        let (problem, knowledge) = (rows.problem()?, pool.knowledge(rows.library.field));
        let (mut model, inclusion) = settings.choice.using(rows.sigma2, false, |optimizer| {
            match rows.bag(optimizer, settings.bagging.as_ref())? {
                Some(Ensemble { coefficients, inclusion, .. }) => {
                    Ok((Model::new(coefficients.row(0).to_owned()), Some(inclusion.row(0).to_vec())))
                }
                None => optimizer.fit_target(&problem, 0).map(|model| (model, None)),
            }
        })?;
        let term = |j: usize| &rows.library.rhs[j].1;
        loop {
            let (now, required) = (model.support(), knowledge.required.len());
            let open = now
                .iter()
                .copied()
                .filter(|&j| j >= required && knowledge.allows(term(j), model.coefficients[j]));
            let support: Vec<usize> = (0..required).chain(open).collect();
            if support == now {
                break;
            }
            model.coefficients = problem.regression(0)?.ridge(&support, 0.0)?;
            if model.support().len() < support.len() {
                break;
            }
        }
        let rhs: Vec<_> =
            model.support().into_iter().map(|j| (model.coefficients[j], term(j).clone())).collect();
        if rhs.len() > MOST_TERMS {
            return Err(InferError::NotSparse {
                lhs: pool.symbols.term_text(&rows.library.lhs),
                kept: rhs.len(),
                most: MOST_TERMS,
            });
        }
        let residual = rows.design.dot(&model.coefficients) - rows.target.column(0);
        let sigma2 = settings.needs_noise.then_some(rows.sigma2);
        Ok(Self {
            equation: knowledge.unfolded(&Equation { rhs, ..rows.library.clone() }, pool.orders[0]),
            unexplained: residual.pow2().sum() / rows.target.pow2().sum(),
            report: LibraryReport { library: rows.library, inclusion, sigma2, evidence: model.evidence },
        })
    }
}

/// Whitened rows have unit variance, unless the caller states another noise than the estimate.
pub(super) fn restated(rows: Rows, runs: &[GridRun], sigma: Option<f64>) -> Result<Rows, InferError> {
    let Some(sigma) = sigma else { return Ok(rows) };
    let (mut squares, mut points) = (0.0, 0.0);
    for run in runs {
        squares += Smoothed::new(&run.grid, run.values[rows.library.field].view())?.noise.mean
            * run.grid.len() as f64;
        points += run.grid.len() as f64;
    }
    Ok(Rows { sigma2: sigma * sigma * points / squares, ..rows })
}

/// The verdict by the answers' residuals alone.
pub(super) fn as_it_stands(answers: &[Answer]) -> Inference {
    let estimates =
        answers.iter().map(|answer| Estimate::bare(answer.equation.clone(), answer.unexplained.sqrt()));
    let (model, explained) = (
        Finding { equations: estimates.collect() },
        answers.iter().map(|a| 1.0 - a.unexplained).fold(1.0, f64::min),
    );
    let inference =
        Inference::new(policy::verdict_without_noise(explained), model.clone(), vec![model], false);
    Inference { candidates: answers.len() as u64, ..inference }
}

/// The answers under the verdict on a refit of their terms, and that refit. Each coefficient gets the error that the
/// refit shows it to have: the refit's own, and the distance to the refit.
pub(super) fn beside(answers: &[Answer], mut judged: Inference) -> (Inference, Option<Finding>) {
    let refit = judged.model.clone().or_else(|| judged.front.pop());
    let estimate = |Answer { equation, .. }: &Answer| {
        let refit = refit.as_ref().map(|refit| &refit.equations[equation.field]);
        let error = |(coefficient, term): &(f64, Term)| {
            let ((value, _), error) =
                refit?.equation.rhs.iter().zip(&refit?.errors).find(|((_, other), _)| other == term)?;
            Some(error.hypot(value - coefficient))
        };
        let errors = equation.rhs.iter().map(|part| error(part).unwrap_or(f64::NAN)).collect();
        Estimate { errors, ..Estimate::bare(equation.clone(), refit.map_or(f64::NAN, |refit| refit.misfit)) }
    };
    let model = Finding { equations: answers.iter().map(estimate).collect() };
    (Inference { model: judged.model.as_ref().map(|_| model.clone()), front: vec![model], ..judged }, refit)
}
