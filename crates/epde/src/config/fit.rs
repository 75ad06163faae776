//! The settings of `epde fit`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Equations to fit and judge.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Fit {
    /// The proposed models. Each has one equation for each field, separated by `;`. A name that the data
    /// lack is a constant. Products are multiplied out, and each term gets a coefficient of its own.
    /// Arguments: the equation, and `--rival`.
    #[schemars(extend("examples" = [["u_tt = a*sin(w*u) + b*u_t"]]))]
    pub candidates: Vec<String>,
    /// Starting values for constants inside functions and denominators. Default: about 1. Flag: `--start`.
    #[schemars(extend("examples" = [{"w": 2.0}]))]
    pub start: BTreeMap<String, f64>,
}
