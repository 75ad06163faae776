//! The LASSO as an [`Optimizer`].

use epde_linalg::gram;
use ndarray::{Array1, Array2, Axis};

use crate::error::non_negative;
use crate::optimizer::options_from_fields;
use crate::ridge::Ridge;
use crate::{Error, LassoSolver, Model, Optimizer, Regression, Support};

/// A sweep tries ten penalties a decade, down to 1e-12 of the one that drops everything.
const SWEEP_STEPS: i32 = 120;

/// Minimises `‖y − Θw‖² / (2n) + alpha · ‖w‖₁`, where `n` is the samples' total weight, as scikit-learn does.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Lasso {
    /// The weight of the penalty.
    pub alpha: f64,
    /// Scale the columns to unit norm first. The other parameters then apply to the scaled coefficients.
    pub normalize_columns: bool,
    /// Refit the chosen terms by plain least squares.
    pub unbias: bool,
}

impl Default for Lasso {
    fn default() -> Self {
        Self { alpha: 1.0, normalize_columns: false, unbias: false }
    }
}

/// The inner products of a regression.
struct Products {
    gram: Array2<f64>,
    moments: Array1<f64>,
}

impl Products {
    fn new(regression: &Regression) -> Self {
        Self { gram: gram(regression.library()), moments: regression.library.t().dot(&regression.target) }
    }

    /// Minimises `½‖y − Θw‖² + penalty · ‖w‖₁`.
    fn solve(&self, penalty: f64) -> Result<Array1<f64>, Error> {
        let (k, mut solver) = (self.moments.len(), LassoSolver::default());
        Ok(solver.solve(k, |i, j| self.gram[[i, j]], |i| self.moments[i], 1.0, penalty)?.to_vec().into())
    }
}

impl Optimizer for Lasso {
    options_from_fields!();

    fn validate(&self) -> Result<(), Error> {
        non_negative("alpha", self.alpha)
    }

    fn solve(&self, regression: &Regression) -> Result<Model, Error> {
        let penalty = self.alpha * regression.total_weight;
        let rough = Products::new(regression).solve(penalty)?;
        // With the signs known, QR gives back the digits that the Gram matrix lost.
        let plain = Ridge::new(regression, 0.0, |j| rough[j] != 0.0)?;
        let signs = rough.select(Axis(0), plain.support()).signum();
        let refined = plain.triangle.solution() - penalty * plain.triangle.solve_normal(&signs);
        let holds = !plain.is_singular() && refined.signum() == signs;
        Ok(Model::new(if holds { plain.scatter(&refined) } else { rough }))
    }

    fn candidates(&self, regression: &Regression) -> Result<Vec<Support>, Error> {
        let products = Products::new(regression);
        let largest = products.moments.fold(0.0_f64, |largest, moment| largest.max(moment.abs()));
        let penalties = (1..=SWEEP_STEPS).map(|step| largest * 10_f64.powf(-0.1 * f64::from(step)));
        penalties.map(|penalty| Ok(Model::new(products.solve(penalty)?).support())).collect()
    }
}
