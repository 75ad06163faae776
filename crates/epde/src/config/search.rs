//! The settings of the search.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::names::{FitnessName, Kind, Preset};

/// The method, and its limits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Search {
    /// `default`, or `paper` for the published evolutionary search, with Chebyshev derivatives and the
    /// discrepancy unless told otherwise. Flag: `--preset`.
    #[schemars(extend("examples" = ["paper"]))]
    pub preset: Preset,
    /// `whitened` is the default method's χ² under a model of the noise. `discrepancy` is the paper's
    /// residual. `pinn` and `integrator` are the distance from the data to the equations' solution. Those
    /// three select the evolutionary search. Flag: `--fitness`.
    #[schemars(extend("examples" = ["discrepancy"]))]
    pub fitness: Option<FitnessName>,
    /// `map` or `stochastic`, where the law of a series is no differential equation of smooth fields. Default:
    /// `differential`, or the kind that a proposed equation shows. Flag: `--kind`.
    #[schemars(extend("examples" = ["map"]))]
    pub kind: Option<Kind>,
    /// For `discover`, the name of a state that was not measured, which the system is to hold. Flag: `--hidden`.
    #[schemars(extend("examples" = [["h"]]))]
    pub hidden: Vec<String>,
    /// The most terms on a right-hand side, from 1 to 32. Flag: `--max-terms`.
    #[schemars(extend("examples" = [4]))]
    pub max_terms: Option<usize>,
    /// Seeds the evolutionary search, bagging and the added noise. The default method draws no random
    /// numbers. Default: 0. Flag: `--seed`.
    #[schemars(extend("examples" = [1]))]
    pub seed: u64,
    /// The number of threads, from 1 to 256. It does not change the result. Default: one for each core.
    /// Flag: `--threads`.
    #[schemars(extend("examples" = [2]))]
    pub threads: Option<usize>,
    /// The seconds after which the search returns its best so far. Flag: `--time-limit`.
    #[schemars(extend("examples" = [60.0]))]
    pub time_limit: Option<f64>,
}

/// The budget of the evolutionary search.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Evolution {
    /// The number of candidates in the population.
    #[schemars(extend("examples" = [12]))]
    pub population: Option<usize>,
    /// The number of epochs.
    #[schemars(extend("examples" = [85]))]
    pub epochs: Option<usize>,
    /// The most tokens in a term.
    #[schemars(extend("examples" = [2]))]
    pub max_factors: Option<usize>,
    /// The interval in which each equation's LASSO constant evolves.
    #[schemars(extend("examples" = [[1e-4, 1.0]]))]
    pub sparsity: Option<[f64; 2]>,
    /// The samples at each end of an axis that get no weight. Default: 10.
    #[schemars(extend("examples" = [5]))]
    pub boundary: Option<usize>,
    /// Whether to search mixed derivatives too, such as `u_tx`.
    #[schemars(extend("examples" = [true]))]
    pub mixed_derivatives: bool,
    /// Whether to minimise the misfit alone, as the paper's baseline does.
    #[schemars(extend("examples" = [true]))]
    pub single_objective: bool,
}
