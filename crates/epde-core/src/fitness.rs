//! The extension point for judging a fitted system.

use crate::Equation;

/// An equation whose coefficients regression has fitted.
#[derive(Clone, Debug, PartialEq)]
pub struct Fitted {
    /// The equation.
    pub equation: Equation,
    /// The weighted norm of its residual, as a share of that of its left-hand side. Any other terms with
    /// that side's derivative count as part of it.
    pub discrepancy: f64,
}

/// The quality that the evolutionary search minimises for each equation, beside its complexity.
pub trait Fitness: Send + Sync {
    /// The name that reports show.
    fn name(&self) -> &str;

    /// One error for each equation, in any unit, and not negative. An infinite or NaN error rejects the
    /// system. The same system must always get the same errors.
    fn score(&self, system: &[Fitted]) -> Vec<f64>;

    /// Whether an equation's error does not depend on the other equations. The search then scores them
    /// one at a time, and combines the best of each field.
    fn separable(&self) -> bool {
        false
    }

    /// The most systems that one search may score, if scoring is costly. The discrepancy then picks those
    /// systems, and stands in for the errors of the rest. The front holds scored systems only.
    fn budget(&self) -> Option<usize> {
        None
    }
}

/// A fitness that broke its contract.
#[derive(Debug, thiserror::Error)]
#[error("the fitness `{name}` gave {found} errors for {expected} equations")]
pub struct BadFitness {
    name: String,
    found: usize,
    expected: usize,
}

/// The errors of a system, if there is one for each equation.
pub(crate) fn errors(fitness: &dyn Fitness, system: &[Fitted]) -> Result<Vec<f64>, BadFitness> {
    match fitness.score(system) {
        errors if errors.len() == system.len() => Ok(errors),
        errors => {
            Err(BadFitness { name: fitness.name().to_owned(), found: errors.len(), expected: system.len() })
        }
    }
}

/// The paper's Eq. 8: [`Fitted::discrepancy`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Discrepancy;

impl Fitness for Discrepancy {
    fn name(&self) -> &str {
        "discrepancy"
    }

    fn score(&self, system: &[Fitted]) -> Vec<f64> {
        system.iter().map(|fitted| fitted.discrepancy).collect()
    }

    fn separable(&self) -> bool {
        true
    }
}
