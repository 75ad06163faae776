//! What the user already knows about the equations.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What is known about the equations.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Known {
    /// The left-hand side. Without it, the search picks a derivative along the first axis.
    #[schemars(extend("examples" = [{"u": "u_tt"}]))]
    pub lhs: BTreeMap<String, String>,
    /// Terms that the right-hand side must hold. A number inside a function is a starting value.
    #[schemars(extend("examples" = [{"u": ["u_t"]}]))]
    pub required: BTreeMap<String, Vec<String>>,
    /// Terms that it must not hold, whatever the numbers inside their functions.
    #[schemars(extend("examples" = [{"u": ["1", "u^2"]}]))]
    pub forbidden: BTreeMap<String, Vec<String>>,
    /// Terms that it holds with exactly these coefficients.
    #[schemars(extend("examples" = [{"u": {"u": -1.0}}]))]
    pub pinned: BTreeMap<String, BTreeMap<String, f64>>,
    /// Terms whose coefficients are above zero, if it holds them.
    #[schemars(extend("examples" = [{"u": ["u_t"]}]))]
    pub positive: BTreeMap<String, Vec<String>>,
    /// Terms whose coefficients are below zero, if it holds them.
    #[schemars(extend("examples" = [{"u": ["u^2*u_t"]}]))]
    pub negative: BTreeMap<String, Vec<String>>,
    /// Equations that the search fits first, and whose terms it may use. Their coefficients are ignored.
    #[schemars(extend("examples" = [["u_tt = u + u_t*abs(u_t)"]]))]
    pub starts: Vec<String>,
    /// Derivatives that were measured, each with the input that holds it. The input stands in for that
    /// derivative and for those above it. `epde fit` uses this key too.
    #[schemars(extend("examples" = [{"u_t": "speed"}]))]
    pub measured: BTreeMap<String, String>,
}
