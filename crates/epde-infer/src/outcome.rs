//! What inference returns.

use std::sync::Arc;

use epde_core::evolution::Solves;
use epde_core::observations::NoiseReport;
use epde_core::{Candidate, Equation, Expr, Model, Term};
use epde_data::Grid;
use ndarray::Array2;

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
    /// The whole model and the covariance of its parameters, if those have names.
    pub named: Option<Arc<(Model, Array2<f64>)>>,
    /// Its unknown functions. They are the variables after those of [`Symbols::with_pressure`](epde_core::Symbols::with_pressure).
    pub functions: Vec<Function>,
}

/// A coefficient or a source that varies, and has no short formula.
#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    /// Its name.
    pub name: String,
    /// The positions of the axes that it varies along.
    pub axes: Vec<usize>,
    /// A series of sines that gives its values.
    pub formula: Expr,
    /// Points on those axes.
    pub grid: Grid,
    /// Its value at each point, with the last axis varying fastest.
    pub values: Vec<f64>,
    /// The standard error of each.
    pub errors: Vec<f64>,
}

/// A state that was not measured.
#[derive(Clone, Debug, PartialEq)]
pub struct HiddenState {
    /// The field and the term whose coefficient is one or minus one, which sets the state's scale.
    pub unit: (usize, Term),
    /// For each run, times and the state's values at them.
    pub runs: Vec<Vec<[f64; 2]>>,
}

impl Estimate {
    /// From the standard errors of the coefficients, followed by those of the inner constants.
    fn new(equation: Equation, errors: impl IntoIterator<Item = f64>, misfit: f64) -> Self {
        let mut all = errors.into_iter();
        let mut take = |count: usize| all.by_ref().take(count).collect();
        let errors = take(equation.rhs.len());
        let constant_errors = equation.rhs.iter().map(|(_, term)| take(term.constants().len())).collect();
        Self { equation, errors, constant_errors, misfit, named: None, functions: Vec::new() }
    }

    /// One equation of a model that was fitted by its solution, as it stands in the first run.
    pub fn solved(estimate: &epde_solver::Estimate, equation: usize) -> Self {
        let error = |number| estimate.derived(number, 0).1.unwrap_or(f64::INFINITY);
        let errors = estimate.model.numbers(equation).into_iter().map(error);
        Self::new(estimate.model.equations()[equation].clone(), errors, estimate.misfit)
    }

    /// An equation with no standard errors.
    pub(crate) fn bare(equation: Equation, misfit: f64) -> Self {
        Self {
            equation,
            errors: Vec::new(),
            constant_errors: Vec::new(),
            misfit,
            named: None,
            functions: Vec::new(),
        }
    }

    /// The equations of a candidate, with its variances multiplied by `widening`.
    pub(crate) fn of(Candidate { model, covariance, misfits, .. }: &Candidate, widening: f64) -> Vec<Self> {
        let covariance = covariance.as_ref().map(|covariance| covariance * widening);
        let has_names = model.parameters().iter().any(|parameter| parameter.name.is_some());
        let named =
            covariance.clone().filter(|_| has_names).map(|covariance| Arc::new((model.clone(), covariance)));
        let estimate = |(index, equation): (usize, &Equation)| {
            let Some(covariance) = &covariance else { return Self::bare(equation.clone(), misfits[index]) };
            let errors = model.errors(&model.numbers(index), covariance);
            Self { named: named.clone(), ..Self::new(equation.clone(), errors, misfits[index]) }
        };
        model.equations().iter().enumerate().map(estimate).collect()
    }
}

/// One equation for each field, in the order of the fields.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// The equations.
    pub equations: Vec<Estimate>,
}

/// The answer, with its evidence.
#[derive(Clone, Debug, PartialEq)]
pub struct Inference {
    /// How far the data support `model`.
    pub verdict: Verdict,
    /// The recommendation; absent exactly when the verdict is [`Verdict::None`].
    pub model: Option<Finding>,
    /// The best models by size, simplest first. It holds `model`.
    pub front: Vec<Finding>,
    /// Other models that the data cannot rule out, best first.
    pub rivals: Vec<Finding>,
    /// The hidden state of `model`, if it has one.
    pub hidden: Option<HiddenState>,
    /// The noise of each variable.
    pub noise: Vec<NoiseReport>,
    /// How many candidate equations were scored.
    pub candidates: u64,
    /// The grid points that had weight, if the scorer was pointwise.
    pub points: Option<usize>,
    /// The solves, if the scorer has a budget.
    pub solves: Option<Solves>,
    /// Whether the proposer of free-form terms was asked.
    pub forms: bool,
    /// Whether the scorer had a model of the noise.
    pub models_noise: bool,
    /// Whether noise and a small flaw of the data explain all that the best equations leave.
    pub nearly_fits: bool,
    /// Whether the monitor stopped the search before its end.
    pub interrupted: bool,
}

impl Inference {
    /// An answer with no rivals, before the work and the noise are filled in.
    pub(crate) fn new(verdict: Verdict, model: Finding, front: Vec<Finding>, models_noise: bool) -> Self {
        let (rivals, noise, model) = (Vec::new(), Vec::new(), (verdict != Verdict::None).then_some(model));
        Self {
            verdict,
            model,
            front,
            rivals,
            noise,
            hidden: None,
            candidates: 0,
            points: None,
            solves: None,
            forms: false,
            models_noise,
            nearly_fits: false,
            interrupted: false,
        }
    }
}
