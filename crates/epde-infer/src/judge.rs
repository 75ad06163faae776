//! Fitting and ranking systems that the caller proposes.

use epde_core::Equation;

use crate::InferError;
use crate::ranking::{Candidate, Ranking};
use crate::search::Search;
use crate::whiten::Guess;

/// How often a fit is repeated in the metric of its own result, which its inner constants depend on.
const PASSES: usize = 3;

impl Search<'_> {
    /// The ranking of those of the equations that describe a field.
    pub fn judge_field(&mut self, equations: &[Equation], field: usize) -> Result<Ranking, InferError> {
        let baseline = self.empty_ranking(field)?.scale.baseline;
        let proposed: Vec<&Equation> = equations.iter().filter(|equation| equation.field == field).collect();
        let mut candidates = Vec::new();
        for equation in &proposed {
            candidates.extend(self.fit_proposed(equation, false)?);
            self.scored += 1;
        }
        let Some(first) = candidates.pop() else {
            return Err(match proposed.first() {
                Some(equation) => InferError::Unfit(self.pools.symbols.equation_text(equation)),
                None => {
                    InferError::Options("every field needs an equation; name the fields to fit with --fields")
                }
            });
        };
        let mut ranking = Ranking::new(baseline, first);
        ranking.extend(candidates);
        Ok(ranking)
    }

    /// The whitened fit of an equation. Its coefficients are used only if they have been `fitted` before.
    pub fn fit_proposed(
        &mut self,
        equation: &Equation,
        fitted: bool,
    ) -> Result<Option<Candidate>, InferError> {
        let mut weights =
            if fitted { equation.clone() } else { self.library.neutral(equation.field, &equation.lhs)? };
        let mut best: Option<Candidate> = None;
        let mut guess = self.library.guess(equation)?;
        for _ in 0..PASSES {
            let Some(metric) = self.library.metric(&weights)? else { break };
            let side =
                self.library.with_fitted_constants(&metric, guess.lead, vec![guess.terms])?.remove(0).0;
            let Some(start) = Guess::least_squares(&self.library, &metric, guess.lead, side) else { break };
            let fitted = self.library.candidates(equation.field, vec![start.clone()], f64::INFINITY).pop();
            let fitted = fitted.or_else(|| self.library.as_it_stands(equation.field, start));
            let Some(fitted) = fitted.filter(|next| best.as_ref().is_none_or(|best| next.chi2 < best.chi2))
            else {
                break;
            };
            weights = fitted.equations().remove(0);
            guess = self.library.guess(&weights)?;
            best = Some(fitted);
        }
        Ok(best)
    }
}
