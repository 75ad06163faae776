//! Fitting and ranking systems that the caller proposes.

use epde_core::Equation;

use crate::InferError;
use crate::ranking::{Candidate, Ranking};
use crate::refine::{Solving, equations};
use crate::search::Search;
use crate::whiten::Guess;

/// How often a fit is repeated in the metric of its own result, which its inner constants depend on.
const PASSES: usize = 3;

impl Search<'_> {
    /// The ranking of the equations that the systems hold for a field.
    pub fn judge_field(&mut self, systems: &[Vec<Equation>], field: usize, noise_dof: f64) -> Result<Ranking, InferError> {
        let (baseline, _) = self.library.baseline(field, noise_dof)?;
        let proposed: Vec<&Equation> = systems.iter().flatten().filter(|equation| equation.field == field).collect();
        let mut candidates = Vec::new();
        for equation in &proposed {
            candidates.extend(self.fit_proposed(equation)?);
            self.scored += 1;
        }
        let Some(first) = candidates.pop() else {
            return Err(match proposed.first() {
                Some(equation) => InferError::Unfit(self.pools.symbols.equation_text(equation)),
                None => InferError::Empty("every field needs an equation; name the fields to fit with --fields"),
            });
        };
        let mut ranking = Ranking::new(baseline, first);
        ranking.extend(candidates);
        Ok(ranking)
    }

    fn fit_proposed(&mut self, equation: &Equation) -> Result<Option<Candidate>, InferError> {
        let (mut best, mut weights): (Option<Candidate>, _) = (None, Equation { rhs: Vec::new(), ..equation.clone() });
        let mut guess = self.library.guess(equation)?;
        for _ in 0..PASSES {
            let Some(metric) = self.library.metric(&weights)? else { break };
            let side = self.library.with_fitted_constants(&metric, guess.lead, vec![guess.terms])?.remove(0).0;
            let Some(start) = Guess::least_squares(&self.library, &metric, guess.lead, side) else { break };
            let fitted = self.library.candidates(equation.field, vec![start.clone()], f64::INFINITY).pop();
            let fitted = fitted.or_else(|| self.library.as_it_stands(equation.field, start));
            let Some(fitted) = fitted.filter(|next| best.as_ref().is_none_or(|best| next.chi2 < best.chi2)) else { break };
            weights = equations(&fitted).remove(0);
            guess = self.library.guess(&weights)?;
            best = Some(fitted);
        }
        Ok(best)
    }
}

impl Solving<'_> {
    /// Ranks the best of the weak form's equations, and their rivals, by their solutions.
    pub fn judge(mut self, fields: &[Ranking]) -> Option<Ranking> {
        let (best, rivals) = crate::refine::contenders(fields);
        let (mut ranking, solution) = self.start(&[best])?;
        let systems: Vec<_> = rivals.iter().map(|rival| crate::refine::replaced(&solution.equations, rival)).collect();
        ranking.extend(self.candidates(&systems));
        Some(ranking)
    }
}
