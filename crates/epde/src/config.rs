//! An experiment, as its TOML file describes it.
//!
//! These types hold what was written, checked or not. A [`Discovery`](crate::Discovery) checks them
//! before any work starts. Their doc comments are the reference that users read.

mod data;
mod file;
mod fit;
mod forecast;
mod keywords;
mod known;
mod names;
mod reference;
mod sindy;

use std::collections::BTreeMap;
use std::path::PathBuf;

use epde_data::Axis;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::data::{AddedNoise, Data};
pub use self::fit::Fit;
pub use self::forecast::{Boundary, Forecast};
pub use self::known::Known;
pub use self::names::{Family, FitnessName, Preprocessor, Preset};
pub use self::reference::{json_schema, reference_page};
pub use self::sindy::{OptimizerName, Sindy};

/// An experiment: the data, and how to search them. Every section is optional.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Experiment {
    /// The files, and how to read them.
    pub data: Data,
    /// Gaussian noise to add to the fields, for experiments on robustness.
    pub noise: Option<AddedNoise>,
    /// How derivatives are taken. Without this section the default method moves them to test functions
    /// where it can, and the paper's preset uses `chebyshev`. With it, every term uses its derivatives.
    pub preprocessor: Option<Preprocessor>,
    /// The building blocks of terms.
    pub tokens: Tokens,
    /// What you know about the equations, for the default search. Terms are written in the notation of
    /// equations, under the name of the field whose equation they concern.
    pub known: Known,
    /// The method, and its limits.
    pub search: Search,
    /// The evolutionary search; the default method does not use this section. The paper's preset takes
    /// the budget from its Table 8, by the shape of the data.
    pub evolution: Evolution,
    /// Equations to fit and judge with `epde fit`.
    pub fit: Fit,
    /// Sparse regression on a fixed library, for `epde sindy` alone. Its space derivatives go up to
    /// `tokens.max_order`. An optimizer's parameter that is left out has PySINDy's default.
    pub sindy: Sindy,
    /// Solving a model forward in time, for `epde simulate`.
    pub forecast: Forecast,
    /// Where the result goes.
    pub output: Output,
}

/// The building blocks of terms.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Tokens {
    /// The highest derivative on each axis, from 0 to 6. Flag: `--max-order`.
    #[schemars(with = "BTreeMap<String, u8>", extend("examples" = [{"t": 2}]))]
    pub max_order: BTreeMap<Axis, u8>,
    /// Token families besides the fields, their derivatives and the inputs: `polynomials`, `coordinates`,
    /// `coordinate-polynomials`, `inverse-coordinates`, `trigonometric`. The default method adds them to
    /// those that it tries by itself. The evolutionary search takes them instead of the paper's, which
    /// are `coordinates` and, with several axes, `trigonometric`.
    #[schemars(extend("examples" = [["polynomials", "trigonometric"]]))]
    pub families: Option<Vec<Family>>,
    /// The listed families whose tokens the evolutionary search uses only to scale other tokens.
    #[schemars(extend("examples" = [["trigonometric"]]))]
    pub factors_only: Vec<Family>,
    /// The highest power in the two polynomial families, from 1 to 8. Default: 3.
    #[schemars(extend("examples" = [4]))]
    pub degree: Option<u8>,
    /// The range of the frequencies in the `trigonometric` family. Default: π/2 to 2π.
    #[schemars(extend("examples" = [[0.5, 3.0]]))]
    pub frequencies: Option<[f64; 2]>,
    /// Your own tokens. Each has an `expression` in the notation of equations, and under `constants` a
    /// range for each name in it that the search should fit.
    #[schemars(extend("examples" = [[{"expression": "exp(-k*t)", "constants": {"k": [0.1, 2.0]}}]]))]
    pub custom: Vec<CustomToken>,
}

/// A token of the user's own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CustomToken {
    /// The token in the notation of equations, such as `u/(k + u)`.
    pub expression: String,
    /// The least and the greatest value of each constant in it.
    #[serde(default)]
    pub constants: BTreeMap<String, [f64; 2]>,
}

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

/// Where the result goes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Output {
    /// Whether standard output gets the result as JSON, instead of a table. Flag: `--json`.
    #[schemars(extend("examples" = [true]))]
    pub json: bool,
    /// A folder for `result.json` and `report.html`. Flag: `--out`.
    #[schemars(extend("examples" = ["results"]))]
    pub dir: Option<PathBuf>,
    /// Whether an earlier result in that folder may be replaced. Flag: `--overwrite`.
    #[schemars(extend("examples" = [true]))]
    pub overwrite: bool,
}
