//! The optimizer's own answer, and the verdict on it.

use epde_core::{Equation, Symbols};
use epde_infer::{Estimate, Inference, Verdict};

use super::optimizer::Answer;
use super::pointwise::Pointwise;
use super::rows::Rows;
use super::{Context, Regressor, summary};
use crate::Error;
use crate::outcome::{Elimination, LibrarySummary, Model};
use crate::pipeline::evolve::LEAST_EXPLAINED;
use crate::pipeline::settings::MOST_TERMS;

impl Regressor<'_> {
    pub(super) fn own(
        &self,
        context: &Context,
    ) -> Result<(Inference, Vec<LibrarySummary>, Option<Model>), Error> {
        let Context { symbols, runs, options, monitor } = *context;
        let libraries = self.library.equations(symbols, *self.library.orders.start())?;
        monitor.stage("regressing");
        let answers: Vec<Answer> = match options.differentiator {
            Some(method) => {
                let points = Pointwise::new(runs, &libraries, method, self.settings.bags.is_some())?;
                let answer = |library| self.choice.answer(&points.rows(library, &self.choice)?);
                libraries.iter().map(answer).collect::<Result<_, _>>()?
            }
            None => {
                // Only a good equation says how the noise reaches the rows, so a sweep whitens them first.
                let answer = |rows: Option<Rows>| {
                    let rows = rows.ok_or(Error::NoRows)?;
                    self.choice
                        .answer(&Rows { sigma2: self.choice.whitened_variance(runs, rows.field)?, ..rows })
                };
                self.in_weak_form(context, &libraries)?.1.into_iter().map(answer).collect::<Result<_, _>>()?
            }
        };
        let own = libraries.iter().zip(&answers).map(|(library, answer)| sparse(symbols, library, answer));
        let own = own.collect::<Result<Vec<_>, _>>()?;
        let (inference, refit) = match self.refits() {
            true => refitted(context, own)?,
            false => (as_it_stands(own, &answers), None),
        };
        let summaries =
            libraries.iter().zip(answers).map(|(library, Answer { model, inclusion, sigma2, .. })| {
                let summary = summary(symbols, library);
                let step = |step: &sindy_lite::EvidenceStep| Elimination {
                    removed: step.removed.map(|term| summary.terms[term].clone()),
                    log_evidence: step.log_evidence,
                };
                LibrarySummary {
                    evidence: model.evidence.iter().map(step).collect(),
                    inclusion,
                    sigma2,
                    ..summary
                }
            });
        Ok((inference, summaries.collect(), refit.map(|refit| Model::new(symbols, &refit.equations))))
    }
}

/// The verdict on a refit of the answer's terms, and that refit.
fn refitted(context: &Context, own: Vec<Equation>) -> Result<(Inference, Option<epde_infer::Model>), Error> {
    let Context { symbols, runs, options, monitor } = *context;
    let mut inference = epde_infer::judge(symbols, runs, std::slice::from_ref(&own), options, monitor)?;
    let refit = inference.model.take().or_else(|| inference.front.pop());
    let estimate = |own: Equation| beside(refit.as_ref().map(|refit| &refit.equations[own.field]), own);
    let model = epde_infer::Model { equations: own.into_iter().map(estimate).collect() };
    inference.model = (inference.verdict != Verdict::None).then(|| model.clone());
    inference.front = vec![model];
    Ok((inference, refit))
}

/// The verdict by the answer's residuals alone, as the evolutionary search gives it.
fn as_it_stands(own: Vec<Equation>, answers: &[Answer]) -> Inference {
    let estimate = |(own, answer): (Equation, &Answer)| Estimate {
        misfit: answer.unexplained.sqrt(),
        ..beside(None, own)
    };
    let model = epde_infer::Model { equations: own.into_iter().zip(answers).map(estimate).collect() };
    let explains = answers.iter().all(|answer| 1.0 - answer.unexplained >= LEAST_EXPLAINED);
    Inference {
        verdict: if explains { Verdict::Approximate } else { Verdict::None },
        model: explains.then(|| model.clone()),
        candidates: answers.len() as u64,
        front: vec![model],
        rivals: Vec::new(),
        noise: Vec::new(),
        interrupted: false,
    }
}

/// The terms that an answer keeps, with its coefficients.
fn sparse(symbols: &Symbols, library: &Equation, Answer { model, .. }: &Answer) -> Result<Equation, Error> {
    let rhs: Vec<_> =
        model.support().into_iter().map(|j| (model.coefficients[j], library.rhs[j].1.clone())).collect();
    if rhs.len() > MOST_TERMS {
        return Err(Error::NotSparse {
            lhs: symbols.term_text(&library.lhs),
            kept: rhs.len(),
            most: MOST_TERMS,
        });
    }
    Ok(Equation { rhs, ..library.clone() })
}

/// An optimizer's equation, with the errors that a refit of its terms shows it to have: the refit's own,
/// and the distance to the refit.
fn beside(refit: Option<&Estimate>, equation: Equation) -> Estimate {
    let error = |(coefficient, term): &(f64, epde_core::Term)| {
        let mut fitted = refit?.equation.rhs.iter().zip(&refit?.errors);
        let ((value, _), error) = fitted.find(|((_, other), _)| other == term)?;
        Some(error.hypot(value - coefficient))
    };
    let errors = equation.rhs.iter().map(|part| error(part).unwrap_or(f64::NAN)).collect();
    Estimate {
        equation,
        errors,
        constant_errors: Vec::new(),
        misfit: refit.map_or(f64::NAN, |refit| refit.misfit),
    }
}
