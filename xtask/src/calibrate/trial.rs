//! One run of the default method on a noisy copy of a problem, compared with the truth.

use anyhow::Result;
use epde_catalogue::Problem;
use epde_core::{Equation, Term};
use epde_data::{Dataset, NoiseKind};
use epde_infer::{Estimate, Options, Verdict};

use crate::truth::{Truth, same};

/// A problem, solved once.
pub struct Case {
    pub name: &'static str,
    clean: Dataset,
    truth: Truth,
}

/// A true coefficient, with its estimate.
pub struct Coefficient {
    pub truth: f64,
    pub value: f64,
    pub error: f64,
}

pub struct Trial {
    pub verdict: Verdict,
    /// The recommended equations, to four digits.
    pub text: String,
    /// The coefficients, if the model has exactly the true terms.
    pub coefficients: Option<Vec<Coefficient>>,
}

impl Case {
    pub fn new(problem: &Problem) -> Result<Self> {
        let clean = problem.dataset();
        Ok(Self { name: problem.name, truth: Truth::new(&clean, problem.truth)?, clean })
    }

    /// Even seeds add noise of one size everywhere, and odd seeds noise in proportion to the value.
    pub fn trial(&self, percent: f64, seed: u64) -> Result<Trial> {
        let kind = if seed.is_multiple_of(2) { NoiseKind::Rms } else { NoiseKind::Proportional };
        let noisy = self.clean.clone().with_noise(kind, percent / 100.0, seed);
        let runs: Vec<_> = noisy.runs().iter().filter_map(|run| run.as_grid().cloned()).collect();
        let inference = epde_infer::discover(&self.truth.symbols, &runs, &Options::default(), &())?;
        let estimates = inference.model.iter().flat_map(|model| &model.equations);
        let texts = estimates
            .map(|e| self.truth.symbols.equation_text_with(&e.equation, |_, value| format!("{value:.3e}")));
        let text = texts.collect::<Vec<_>>().join("; ");
        let model = inference.model.filter(|_| !self.truth.equations.is_empty());
        let coefficients = model.and_then(|model| {
            let each = model
                .equations
                .iter()
                .zip(&self.truth.equations)
                .map(|(estimate, truth)| matched(estimate, truth));
            Some(each.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
        });
        Ok(Trial { verdict: inference.verdict, text, coefficients })
    }
}

fn matched(estimate: &Estimate, truth: &Equation) -> Option<Vec<Coefficient>> {
    let found = &estimate.equation;
    let coefficient = |(value, term): &(f64, Term)| {
        let index = found.rhs.iter().position(|(_, own)| same(own, term))?;
        Some(Coefficient { truth: *value, value: found.rhs[index].0, error: estimate.errors[index] })
    };
    (found.lhs == truth.lhs && found.rhs.len() == truth.rhs.len())
        .then(|| truth.rhs.iter().map(coefficient).collect())?
}
