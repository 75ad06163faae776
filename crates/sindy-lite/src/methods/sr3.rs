//! Sparse relaxed regularised regression.

use epde_linalg::norm;
use ndarray::{Array1, Axis};

use crate::error::{check_iterations, non_negative, positive};
use crate::optimizer::{climb, options_from_fields};
use crate::ridge::Ridge;
use crate::{Error, Model, Optimizer, Regression, Support};

/// Minimises `½‖y − Θw‖² + λ·R(u) + ‖w − u‖² / (2ν)` by turns in `w` and `u`, starting from least squares, and
/// returns the sparse `u`.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Sr3 {
    /// The weight λ of the penalty. Under L0, coefficients up to √(2λν) are dropped.
    pub reg_weight_lam: f64,
    /// The penalty R.
    pub regularizer: Regularizer,
    /// The relaxation ν. A smaller one ties the sparse coefficients closer to the fitted ones.
    pub relax_coeff_nu: f64,
    /// Stop when an iteration moves the coefficients by less than this times ν.
    pub tol: f64,
    /// The most iterations.
    pub max_iter: usize,
    /// Scale the columns to unit norm first. The other parameters then apply to the scaled coefficients.
    pub normalize_columns: bool,
    /// Refit the chosen terms by plain least squares.
    pub unbias: bool,
}

/// The penalty of SR3.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub enum Regularizer {
    /// The number of nonzero coefficients.
    #[cfg_attr(feature = "serde", serde(alias = "l0"))]
    L0,
    /// The sum of their magnitudes.
    #[cfg_attr(feature = "serde", serde(alias = "l1"))]
    L1,
    /// The sum of their squares, which shrinks them but drops none.
    #[cfg_attr(feature = "serde", serde(alias = "l2"))]
    L2,
}

impl Regularizer {
    /// The `u` that minimises `weight · R(u) + ½(u − value)²`.
    fn prox(self, value: f64, weight: f64) -> f64 {
        match self {
            Self::L0 if value.abs() <= (2.0 * weight).sqrt() => 0.0,
            Self::L0 => value,
            Self::L1 => value - value.clamp(-weight, weight),
            Self::L2 => value / (1.0 + 2.0 * weight),
        }
    }
}

impl Default for Sr3 {
    fn default() -> Self {
        Self {
            reg_weight_lam: 0.005,
            regularizer: Regularizer::L0,
            relax_coeff_nu: 1.0,
            tol: 1e-5,
            max_iter: 30,
            normalize_columns: false,
            unbias: false,
        }
    }
}

impl Sr3 {
    /// The relaxed system, and the least-squares solution on its support.
    fn start<'a>(&self, regression: &'a Regression) -> Result<(Ridge<'a>, Array1<f64>), Error> {
        let relaxed = Ridge::new(regression, self.relax_coeff_nu.recip(), |_| true)?;
        let initial = regression.ridge(relaxed.support(), 0.0)?.select(Axis(0), relaxed.support());
        Ok((relaxed, initial))
    }

    /// Iterates with the proximal operator taken at `weight`, which is λν.
    fn run(&self, (relaxed, initial): &(Ridge, Array1<f64>), weight: f64) -> Model {
        let (anchor, penalties) = (relaxed.triangle.solution(), relaxed.penalties());
        let mut sparse = initial.clone();
        let mut history = vec![relaxed.scatter(&sparse)];
        for _ in 0..self.max_iter {
            let fitted = relaxed.triangle.solve_normal(&(&sparse * &penalties)) + &anchor;
            let next = fitted.mapv_into(|value| self.regularizer.prox(value, weight));
            let change = norm((sparse - &next).view());
            history.push(relaxed.scatter(&next));
            if change < self.tol * self.relax_coeff_nu {
                return Model::last_of(history, true);
            }
            sparse = next;
        }
        Model::last_of(history, false)
    }
}

impl Optimizer for Sr3 {
    options_from_fields!();

    fn validate(&self) -> Result<(), Error> {
        non_negative("reg_weight_lam", self.reg_weight_lam)?;
        positive("relax_coeff_nu", self.relax_coeff_nu)?;
        positive("tol", self.tol)?;
        check_iterations("max_iter", self.max_iter)
    }

    fn solve(&self, regression: &Regression) -> Result<Model, Error> {
        Ok(self.run(&self.start(regression)?, self.reg_weight_lam * self.relax_coeff_nu))
    }

    fn candidates(&self, regression: &Regression) -> Result<Vec<Support>, Error> {
        let start = self.start(regression)?;
        match self.regularizer {
            Regularizer::L0 => {
                climb(|level| Ok(self.run(&start, 0.5 * level * level)), |_, smallest| smallest)
            }
            Regularizer::L1 => climb(|level| Ok(self.run(&start, level)), |level, smallest| level + smallest),
            Regularizer::L2 => Ok(vec![start.0.support().to_vec()]),
        }
    }
}
