//! One run of the default method on a noisy copy of a problem, compared with the truth.

use anyhow::Result;
use epde_catalogue::Problem;
use epde_core::{Equation, Leaf, Symbols, Term};
use epde_data::{Dataset, NoiseKind};
use epde_infer::{Estimate, Options, Verdict};

/// Two terms are the same if their values differ by less than this share at every probe.
const SAME: f64 = 0.05;

/// A problem, solved once.
pub struct Case {
    pub name: &'static str,
    clean: Dataset,
    symbols: Symbols,
    truth: Vec<Equation>,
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
        let symbols = Symbols::of(&clean);
        let truth =
            problem.truth.iter().map(|text| symbols.parse_equation(text)).collect::<Result<_, _>>()?;
        Ok(Self { name: problem.name, clean, symbols, truth })
    }

    /// Even seeds add noise of one size everywhere, and odd seeds noise in proportion to the value.
    pub fn trial(&self, percent: f64, seed: u64) -> Result<Trial> {
        let kind = if seed.is_multiple_of(2) { NoiseKind::Rms } else { NoiseKind::Proportional };
        let noisy = self.clean.clone().with_noise(kind, percent / 100.0, seed);
        let runs: Vec<_> = noisy.runs().iter().filter_map(|run| run.as_grid().cloned()).collect();
        let inference = epde_infer::discover(&self.symbols, &runs, &Options::default(), &())?;
        let estimates = inference.model.iter().flat_map(|model| &model.equations);
        let texts = estimates
            .map(|e| self.symbols.equation_text_with(&e.equation, |_, value| format!("{value:.3e}")));
        let text = texts.collect::<Vec<_>>().join("; ");
        let model = inference.model.filter(|_| !self.truth.is_empty());
        let coefficients = model.and_then(|model| {
            let each =
                model.equations.iter().zip(&self.truth).map(|(estimate, truth)| matched(estimate, truth));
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

/// Compares by value, since `sin(u)` and `sin(1.002*u)` are one term for this purpose.
fn same(a: &Term, b: &Term) -> bool {
    let (a, b) = (a.expr(), b.expr());
    let leaves = a.leaves();
    let agree = |probe: f64| {
        let at = |leaf: Leaf| probe + 0.1 * leaves.iter().position(|&own| own == leaf).unwrap_or(0) as f64;
        (a.evaluate::<f64>(&at) / b.evaluate::<f64>(&at) - 1.0).abs() < SAME
    };
    leaves == b.leaves() && [0.2, 0.6, 1.0].into_iter().all(agree)
}
