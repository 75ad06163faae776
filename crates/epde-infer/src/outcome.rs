//! What inference returns.

use epde_core::Equation;
use epde_core::observations::NoiseReport;

/// How far the data support the recommended model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// The model explains the data down to their noise, and no rival as simple does.
    Found,
    /// Rivals do as well; the model is the simplest.
    Ambiguous,
    /// The model explains most of the dynamics, and leaves structure above the noise.
    Approximate,
    /// Nothing in the search space explains the data.
    None,
}

/// An equation with the uncertainty of its numbers and the quality of its fit.
#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    /// The equation.
    pub equation: Equation,
    /// The standard error of each coefficient of the right-hand side.
    pub errors: Vec<f64>,
    /// For each term of the right-hand side, the standard errors of its inner constants.
    pub constant_errors: Vec<Vec<f64>>,
    /// χ² per degree of freedom: about one where the equation holds down to the noise.
    pub misfit: f64,
}

impl Estimate {
    /// From the variances of the coefficients, followed by those of the inner constants.
    pub(crate) fn new(equation: Equation, variances: &[f64], misfit: f64) -> Self {
        let mut deviations = variances.iter().map(|variance| variance.sqrt());
        let mut take = |count: usize| deviations.by_ref().take(count).collect();
        let errors = take(equation.rhs.len());
        let constant_errors = equation.rhs.iter().map(|(_, term)| take(term.constants().len())).collect();
        Self { equation, errors, constant_errors, misfit }
    }

    /// The estimate with its variances multiplied by `factor`.
    pub(crate) fn widened(mut self, factor: f64) -> Self {
        self.errors
            .iter_mut()
            .chain(self.constant_errors.iter_mut().flatten())
            .for_each(|e| *e *= factor.sqrt());
        self
    }
}

/// One equation for each field, in the order of the fields.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// The equations.
    pub equations: Vec<Estimate>,
}

/// The answer, with its evidence.
#[derive(Clone, Debug, PartialEq)]
pub struct Inference {
    /// How far the data support `model`.
    pub verdict: Verdict,
    /// The recommendation; absent exactly when the verdict is [`Verdict::None`].
    pub model: Option<Model>,
    /// The best models by size, simplest first. It holds `model`.
    pub front: Vec<Model>,
    /// Other models that the data cannot rule out, best first.
    pub rivals: Vec<Model>,
    /// The noise of each variable.
    pub noise: Vec<NoiseReport>,
    /// How many candidate equations were scored.
    pub candidates: u64,
    /// Whether the monitor stopped the search before its end.
    pub interrupted: bool,
}
