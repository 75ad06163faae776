//! Stepwise sparse regression.

use epde_linalg::{norm, singular_values};
use ndarray::{Array1, Axis};

use crate::error::{check_iterations, non_negative};
use crate::optimizer::options_from_fields;
use crate::ridge::Ridge;
use crate::{Error, Model, Optimizer, Regression, Support};

/// Removes one term at a time from a ridge regression, then chooses a model along that path.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Ssr {
    /// The ridge penalty.
    pub alpha: f64,
    /// The most terms removed.
    pub max_iter: usize,
    /// Which term goes next.
    pub criteria: Criterion,
    /// Choose the model with the least squared error plus this times the library's condition number for each
    /// term. Without it, choose the model before the largest jump in error.
    pub kappa: Option<f64>,
    /// Scale the columns to unit norm first. The other parameters then apply to the scaled coefficients.
    pub normalize_columns: bool,
    /// Refit the chosen terms by plain least squares.
    pub unbias: bool,
}

/// Which term SSR removes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub enum Criterion {
    /// The one with the smallest coefficient.
    CoefficientValue,
    /// The one without which the squared error is least.
    ModelResidual,
}

impl Criterion {
    fn costs(self, ridge: &mut Ridge) -> Array1<f64> {
        let weights = ridge.triangle.solution();
        if self == Self::CoefficientValue {
            return weights.abs();
        }
        // Removing term i moves the solution along column i of the covariance. The squared error rises by as much
        // as the whole objective, less the rise in the ridge penalty.
        let (covariance, penalties) = (ridge.triangle.covariance(), ridge.penalties());
        let rises = covariance.outer_iter().enumerate().map(|(i, column)| {
            let step = weights[i] / column[i];
            let terms = column.iter().zip(&weights).zip(&penalties);
            let penalty: f64 =
                terms.map(|((c, w), penalty)| penalty * (step * c) * (step * c - 2.0 * w)).sum();
            step * weights[i] - penalty
        });
        rises.collect()
    }
}

impl Default for Ssr {
    fn default() -> Self {
        Self {
            alpha: 0.05,
            max_iter: 20,
            criteria: Criterion::CoefficientValue,
            kappa: None,
            normalize_columns: false,
            unbias: true,
        }
    }
}

impl Ssr {
    /// The path of up to `steps` removals.
    fn eliminate(&self, regression: &Regression, steps: usize) -> Result<Model, Error> {
        let mut ridge = Ridge::new(regression, self.alpha, |_| true)?;
        let mut history = vec![ridge.coefficients()];
        for _ in 0..steps {
            let costs = self.criteria.costs(&mut ridge);
            let Some((feature, _)) = ridge.cheapest(costs) else { break };
            ridge.retain(|j| j != feature)?;
            history.push(ridge.coefficients());
        }
        Ok(Model::last_of(history, ridge.support().len() <= 1))
    }

    /// The step whose model is best, given the squared error at each.
    fn choose(&self, regression: &Regression, errors: &[f64]) -> Result<usize, Error> {
        let scores: Vec<f64> = match self.kappa {
            Some(kappa) => {
                let price = if kappa > 0.0 { kappa * condition_number(regression)? } else { 0.0 };
                errors.iter().enumerate().map(|(removed, error)| error - price * removed as f64).collect()
            }
            None => errors.windows(2).map(|pair| pair[0] / pair[1]).collect(),
        };
        Ok((0..scores.len()).rev().min_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or(0))
    }
}

impl Optimizer for Ssr {
    options_from_fields!();

    fn validate(&self) -> Result<(), Error> {
        non_negative("alpha", self.alpha)?;
        non_negative("kappa", self.kappa.unwrap_or(0.0))?;
        check_iterations("max_iter", self.max_iter)
    }

    fn solve(&self, regression: &Regression) -> Result<Model, Error> {
        let mut model = self.eliminate(regression, self.max_iter)?;
        // Errors that are only rounding must not pass for jumps.
        let floor = (regression.resolution * norm(regression.target())).powi(2).max(f64::MIN_POSITIVE);
        let errors: Vec<_> =
            model.history.iter().map(|w| regression.squared_error(w.view()).max(floor)).collect();
        model.coefficients = model.history[self.choose(regression, &errors)?].clone();
        Ok(model)
    }

    fn candidates(&self, regression: &Regression) -> Result<Vec<Support>, Error> {
        Ok(self.eliminate(regression, regression.features())?.path())
    }
}

/// The condition number of the library's nonzero columns.
fn condition_number(regression: &Regression) -> Result<f64, Error> {
    let plain = Ridge::new(regression, 0.0, |_| true)?;
    if plain.is_singular() {
        return Err(Error::SingularLibrary);
    }
    let values = singular_values(regression.library.select(Axis(1), plain.support()).view())?;
    let ratio = values.last().map_or(1.0, |smallest| values[0] / smallest);
    if ratio.is_finite() { Ok(ratio) } else { Err(Error::Overflow) }
}
