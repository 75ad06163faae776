//! The settings of sparse regression on a fixed library.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sindy_lite::{Criterion, Regularizer};

/// Sparse regression on a fixed library.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Sindy {
    /// `stlsq`, `sr3`, `ssr` or `evidence-greedy`. Default: `stlsq`. Flag: `--optimizer`.
    #[schemars(extend("examples" = ["sr3"]))]
    pub optimizer: OptimizerName,
    /// The highest degree of the library's polynomials, from 0 to 8. Default: 3. Flag: `--degree`.
    #[schemars(extend("examples" = [2]))]
    pub degree: Option<u8>,
    /// Adds `sin(k*u)` and `cos(k*u)` of each variable, for k from 1 to this, which is at most 16.
    /// Flag: `--fourier`.
    #[schemars(extend("examples" = [1]))]
    pub fourier: u8,
    /// More terms for the library, each a product with no coefficient.
    #[schemars(extend("examples" = [["u_x/x", "cos(2*t)"]]))]
    pub terms: Vec<String>,
    /// The order in time of the left-hand sides, from 1 to 6. Default: 1, and in a sweep also the higher
    /// ones up to `max_order` while none explains the data. Flag: `--order`.
    #[schemars(extend("examples" = [2]))]
    pub order: Option<u8>,
    /// Whether to select among the optimizer's answers at every level of sparsity, as `discover` selects.
    /// Default: only if no `threshold`, `reg_weight_lam` or `kappa` is set, and for `evidence-greedy` no
    /// `alpha`, `sigma` or `sigma2`. Flag: `--sweep`.
    #[schemars(extend("examples" = [false]))]
    pub sweep: Option<bool>,
    /// Whether the optimizer's own answer is refitted under a model of the noise, for standard errors and a full
    /// verdict. Only a fit on a preprocessor's derivatives can do without. Default: true. Flag: `--refit`.
    #[schemars(extend("examples" = [false]))]
    pub refit: Option<bool>,
    /// The scorer that selects among a sweep's models and judges them. Default: `whitened`. Flag: `--fitness`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fitness: Option<super::FitnessName>,
    /// The number of fits to resampled rows, from 1 to 10,000, which give each term an inclusion
    /// probability. Flag: `--bags`.
    #[schemars(extend("examples" = [100]))]
    pub bags: Option<usize>,
    /// For `stlsq` and `sr3`: smaller coefficients are dropped. Flag: `--threshold`.
    #[schemars(extend("examples" = [0.1]))]
    pub threshold: Option<f64>,
    /// For `stlsq` and `ssr`, the ridge penalty; for `evidence-greedy`, the precision of the prior.
    /// Flag: `--alpha`.
    #[schemars(extend("examples" = [0.05]))]
    pub alpha: Option<f64>,
    /// The most iterations, or the most terms removed.
    #[schemars(extend("examples" = [50]))]
    pub max_iter: Option<usize>,
    /// Whether the optimizer works on columns of unit norm.
    #[schemars(extend("examples" = [true]))]
    pub normalize_columns: Option<bool>,
    /// Whether the chosen terms are refitted by plain least squares.
    #[schemars(extend("examples" = [true]))]
    pub unbias: Option<bool>,
    /// For `sr3`: the weight of the penalty, in place of a `threshold`.
    #[schemars(extend("examples" = [0.005]))]
    pub reg_weight_lam: Option<f64>,
    /// For `sr3`: `L0`, `L1` or `L2`.
    #[schemars(extend("examples" = ["L1"]))]
    pub regularizer: Option<Regularizer>,
    /// For `sr3`: the relaxation.
    #[schemars(extend("examples" = [0.5]))]
    pub relax_coeff_nu: Option<f64>,
    /// For `sr3`: the change in the coefficients at which it stops.
    #[schemars(extend("examples" = [1e-6]))]
    pub tol: Option<f64>,
    /// For `ssr`: `coefficient_value` or `model_residual`.
    #[schemars(extend("examples" = ["model_residual"]))]
    pub criteria: Option<Criterion>,
    /// For `ssr`: the price of a term, as a multiple of the library's condition number.
    #[schemars(extend("examples" = [0.001]))]
    pub kappa: Option<f64>,
    /// For `evidence-greedy`: the standard deviation of the measurement noise in every field. Default: each
    /// field's estimate. Flag: `--sigma`.
    #[schemars(extend("examples" = [0.01]))]
    pub sigma: Option<f64>,
    /// For `evidence-greedy`: the variance of the regression's own target, in place of a `sigma`.
    #[schemars(extend("examples" = [0.5]))]
    pub sigma2: Option<f64>,
}

/// A built-in optimizer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum OptimizerName {
    /// Sequentially thresholded least squares.
    #[default]
    Stlsq,
    /// Sparse relaxed regularised regression.
    Sr3,
    /// Stepwise sparse regression.
    Ssr,
    /// Backward elimination by Bayesian evidence.
    EvidenceGreedy,
}

impl OptimizerName {
    /// Every built-in optimizer.
    pub const ALL: [Self; 4] = [Self::Stlsq, Self::Sr3, Self::Ssr, Self::EvidenceGreedy];

    /// The name in files and flags.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Stlsq => "stlsq",
            Self::Sr3 => "sr3",
            Self::Ssr => "ssr",
            Self::EvidenceGreedy => "evidence-greedy",
        }
    }
}

impl Sindy {
    /// Whether the run sweeps the sparsity, and does not take the optimizer's own answer.
    pub fn sweeps(&self) -> bool {
        let prior = self.alpha.filter(|_| self.optimizer == OptimizerName::EvidenceGreedy);
        let sparsity = [self.threshold, self.reg_weight_lam, self.kappa, prior, self.sigma, self.sigma2];
        self.sweep.unwrap_or(sparsity.iter().all(Option::is_none))
    }
}
