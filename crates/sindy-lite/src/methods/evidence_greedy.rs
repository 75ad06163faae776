//! Backward elimination by Bayesian evidence.

use std::f64::consts::TAU;

use epde_linalg::norm;
use ndarray::Array1;

use crate::error::{check_count, check_iterations, positive, require};
use crate::optimizer::options_from_fields;
use crate::ridge::Ridge;
use crate::{Error, EvidenceStep, Model, Optimizer, Regression, Support};

/// Removes the term that most raises the evidence, until none does. The model is `w ~ N(0, I / alpha)` and
/// `y ~ N(Θw, σ²I)`, and the coefficients are the posterior mean.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct EvidenceGreedy {
    /// The precision of the prior on the coefficients.
    pub alpha: f64,
    /// The variance of the noise in the target, in the target's own units. The default suits exact data only.
    #[cfg_attr(feature = "serde", serde(rename = "_sigma2", alias = "sigma2"))]
    pub sigma2: f64,
    /// The most terms removed. One term always stays.
    pub max_iter: Option<usize>,
    /// Scale the columns and the target to unit norm first, and the noise with the target. The prior and the
    /// evidence then apply to the scaled problem.
    pub normalize_columns: bool,
    /// Coefficients to start from, a row for each target. Only their zeros matter: those features start removed.
    pub initial_guess: Option<Vec<Vec<f64>>>,
    /// Refit the chosen terms by plain least squares.
    pub unbias: bool,
    /// Log each step's evidence through `tracing`, at the level INFO.
    pub verbose: bool,
}

impl Default for EvidenceGreedy {
    fn default() -> Self {
        Self {
            alpha: 1.0,
            sigma2: f64::EPSILON.powi(2),
            max_iter: None,
            normalize_columns: true,
            initial_guess: None,
            unbias: false,
            verbose: false,
        }
    }
}

impl EvidenceGreedy {
    /// This target's row of the initial guess.
    fn guess(&self, regression: &Regression) -> Result<Option<&[f64]>, Error> {
        let Some(rows) = &self.initial_guess else { return Ok(None) };
        check_count("rows of `initial_guess`", regression.targets, rows.len())?;
        let row = &rows[regression.index];
        check_count("columns of `initial_guess`", regression.features(), row.len())?;
        row.iter().try_for_each(|&value| require("initial_guess", value, true, "finite"))?;
        Ok(Some(row))
    }

    /// Makes up to `steps` removals, each of which must raise the log evidence by more than `least_gain`.
    fn eliminate(&self, regression: &Regression, steps: usize, least_gain: f64) -> Result<Model, Error> {
        // Scaling the target is the same as scaling the prior and shifting the evidence.
        let length = norm(regression.target());
        let variance =
            self.sigma2 / if self.normalize_columns && length > 0.0 { length * length } else { 1.0 };
        let constant = regression.samples as f64 * (TAU * variance).ln();
        let guess = self.guess(regression)?;
        let mut ridge =
            Ridge::new(regression, self.alpha * variance, |j| guess.is_none_or(|row| row[j] != 0.0))?;
        let (mut history, mut evidence, mut removed) = (Vec::new(), Vec::new(), None);
        loop {
            let log_det = 2.0 * ridge.triangle.diagonal().ln().sum() - ridge.penalties().ln().sum();
            let log_evidence = -0.5 * (constant + log_det + ridge.triangle.minimum / self.sigma2);
            if !log_evidence.is_finite() {
                return Err(Error::Overflow);
            }
            history.push(ridge.coefficients());
            let support_size = ridge.support().len();
            if self.verbose {
                tracing::info!(target = regression.index, removed, support_size, log_evidence, "evidence");
            }
            evidence.push(EvidenceStep { removed, support_size, log_evidence });
            let losses = self.losses(&mut ridge);
            removed =
                ridge.cheapest(losses).filter(|(_, loss)| -loss > least_gain).map(|(feature, _)| feature);
            if removed.is_none() || history.len() > steps {
                return Ok(Model { evidence, ..Model::last_of(history, removed.is_none()) });
            }
            ridge.retain(|j| Some(j) != removed)?;
        }
    }

    /// How far the log evidence falls without each term: the fit it buys, less its Occam factor.
    fn losses(&self, ridge: &mut Ridge) -> Array1<f64> {
        let variances = ridge.triangle.variances();
        let misfit = ridge.triangle.solution().pow2() / &variances / self.sigma2;
        0.5 * (misfit + (variances * ridge.penalties()).ln())
    }
}

impl Optimizer for EvidenceGreedy {
    options_from_fields!();

    fn validate(&self) -> Result<(), Error> {
        positive("alpha", self.alpha)?;
        positive("_sigma2", self.sigma2)?;
        check_iterations("max_iter", self.max_iter.unwrap_or(1))
    }

    fn solve(&self, regression: &Regression) -> Result<Model, Error> {
        self.eliminate(regression, self.max_iter.unwrap_or(usize::MAX), 0.0)
    }

    fn candidates(&self, regression: &Regression) -> Result<Vec<Support>, Error> {
        Ok(self.eliminate(regression, usize::MAX, f64::NEG_INFINITY)?.path())
    }
}
