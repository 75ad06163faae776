//! The settings of the pool of terms.

use std::collections::BTreeMap;

use epde_data::Axis;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::names::Family;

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
    /// The only functions that the search may use: any of `sin`, `cos`, `tan`, `exp`, `log`, `sqrt`, `abs`, `sign`,
    /// `tanh`, `min`, `max`, `power` for an exponent that is no whole number, and `ratio` for a division. An empty
    /// list leaves polynomials. Default: all.
    #[schemars(extend("examples" = [["exp", "power", "ratio"]]))]
    pub functions: Option<Vec<String>>,
    /// The most numbers, names and operations in one factor of a term, from 1 to 60. Default: 24 for free-form
    /// factors, and no limit for others.
    #[schemars(extend("examples" = [12]))]
    pub max_size: Option<usize>,
    /// Equations with holes, at most one for each field. A new name with arguments stands for any function of
    /// those, and the search adds no term outside the holes.
    #[schemars(extend("examples" = [["u_t = -k*u + g(v)"]]))]
    pub templates: Vec<String>,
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
