//! Sequentially thresholded least squares.

use crate::error::{check_iterations, non_negative};
use crate::optimizer::{climb, options_from_fields};
use crate::ridge::Ridge;
use crate::{Error, Model, Optimizer, Regression, Support};

/// Alternates ridge regression with dropping the small coefficients, until none is dropped.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Stlsq {
    /// Coefficients smaller than this in magnitude are dropped.
    pub threshold: f64,
    /// The ridge penalty.
    pub alpha: f64,
    /// The most rounds of regression and thresholding.
    pub max_iter: usize,
    /// Scale the columns to unit norm first. The other parameters then apply to the scaled coefficients.
    pub normalize_columns: bool,
    /// Refit the chosen terms by plain least squares.
    pub unbias: bool,
}

impl Default for Stlsq {
    fn default() -> Self {
        Self { threshold: 0.1, alpha: 0.05, max_iter: 20, normalize_columns: false, unbias: true }
    }
}

impl Stlsq {
    fn run(&self, mut ridge: Ridge, threshold: f64) -> Result<Model, Error> {
        let mut history = vec![ridge.coefficients()];
        for _ in 0..self.max_iter {
            let (fitted, size) = (ridge.coefficients(), ridge.support().len());
            history.push(fitted.mapv(|value| if value.abs() < threshold { 0.0 } else { value }));
            ridge.retain(|j| fitted[j].abs() >= threshold)?;
            if ridge.support().len() == size {
                return Ok(Model::last_of(history, true));
            }
        }
        Ok(Model::last_of(history, false))
    }
}

impl Optimizer for Stlsq {
    options_from_fields!();

    fn validate(&self) -> Result<(), Error> {
        non_negative("threshold", self.threshold)?;
        non_negative("alpha", self.alpha)?;
        check_iterations("max_iter", self.max_iter)
    }

    fn solve(&self, regression: &Regression) -> Result<Model, Error> {
        self.run(Ridge::new(regression, self.alpha, |_| true)?, self.threshold)
    }

    fn candidates(&self, regression: &Regression) -> Result<Vec<Support>, Error> {
        let full = Ridge::new(regression, self.alpha, |_| true)?;
        climb(|threshold| self.run(full.clone(), threshold), |_, smallest| smallest)
    }
}
