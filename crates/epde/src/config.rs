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
mod observations;
mod reference;
mod search;
mod sindy;
mod threads;
mod tokens;

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::data::{AddedNoise, Data};
pub use self::fit::Fit;
pub use self::forecast::{Boundary, Forecast};
pub use self::known::Known;
pub use self::names::{Family, FitnessName, Kind, Preprocessor, Preset};
pub use self::observations::Observations;
pub use self::reference::{json_schema, reference_page};
pub use self::search::{Evolution, Search};
pub use self::sindy::{OptimizerName, Sindy};
pub use self::tokens::{CustomToken, Tokens};

/// An experiment: the data, and how to search them. Every section is optional.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Experiment {
    /// The files, and how to read them.
    pub data: Data,
    /// What you know about the measurements. What is left out is estimated.
    pub observations: Observations,
    /// Gaussian noise to add to the fields, for experiments on robustness.
    pub noise: Option<AddedNoise>,
    /// How derivatives are taken. Without this section the default method moves them to test functions
    /// where it can, and the paper's preset uses `chebyshev`. With it, every term uses its derivatives.
    pub preprocessor: Option<Preprocessor>,
    /// The building blocks of terms.
    pub tokens: Tokens,
    /// What you know about the equations, under any method. Terms are written in the notation of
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
