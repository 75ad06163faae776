//! The settings of `epde fit`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::file::nearest;
use crate::Error;

/// Equations to fit and judge.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Fit {
    /// The proposed models. Each has one equation for each field, separated by `;`. A name that the data
    /// lack is one parameter wherever it stands, and a number is that number. `r = k*u` with a new name on
    /// the left is an abbreviation, and with a measured column there it says what that column measures.
    /// Arguments: the equation, and `--rival`.
    #[schemars(extend("examples" = [["u_tt = a*sin(w*u) + b*u_t"]]))]
    pub candidates: Vec<String>,
    /// Where the search for a parameter starts first. Default: from the sizes of the data. Flag: `--start`.
    #[schemars(extend("examples" = [{"w": 2.0}]))]
    pub start: BTreeMap<String, f64>,
    /// Where parameters may lie. Either end may be left out. Flag: `--bounds`.
    #[schemars(extend("examples" = [["w=1:5", "a=:0"]]))]
    pub bounds: Vec<String>,
    /// Parameters that differ from run to run. Flag: `--per-run`.
    #[schemars(extend("examples" = [["b"]]))]
    pub per_run: Vec<String>,
    /// Fields that have an equation and no data. Flag: `--hidden`.
    #[schemars(extend("examples" = [["S"]]))]
    pub hidden: Vec<String>,
    /// What is known of the state at each run's first sample. The rest is estimated. Flag: `--initial`.
    #[schemars(extend("examples" = [["u_t=0"]]))]
    pub initial: Vec<String>,
}

impl Fit {
    /// The error for a key that names something other than the parameters.
    pub(crate) fn no_such_parameter<'a>(
        key: &str,
        name: &str,
        parameters: impl Iterator<Item = &'a str>,
    ) -> Error {
        let hint = nearest(name, parameters).map(|hint| format!("; {hint}")).unwrap_or_default();
        Error::setting(key, format!("`{name}`"), format!("a parameter of a proposed model{hint}"))
    }
}
