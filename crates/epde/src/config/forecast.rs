//! The settings of a forecast.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Solving a model forward in time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Forecast {
    /// The equations, with `;` between them. Default: what `discover`
    /// finds. Argument: the equations, or a result.
    #[schemars(extend("examples" = ["u_tt = -u - 0.1*u_t"]))]
    pub model: Option<String>,
    /// In place of a result's recommendation, this member of its front, counted from 1. Flag: `--member`.
    #[schemars(extend("examples" = [2]))]
    pub member: Option<usize>,
    /// The value of each name in the model. `k[2]=0.3` holds for the second run. Flag: `--parameters`.
    #[schemars(extend("examples" = [["b=0.1"]]))]
    pub parameters: Vec<String>,
    /// The covariance of `parameters`, in their order. Default: that of a result of `epde fit`.
    #[schemars(extend("examples" = [[[1e-4]]]))]
    pub covariance: Vec<Vec<f64>>,
    /// Whether each field gets the ends of its 95% band, as `u_low` and `u_high`. Flag: `--band`.
    #[schemars(extend("examples" = [true]))]
    pub band: bool,
    /// Fields that have an equation and no data. Default: those of a result. Flag: `--hidden`.
    #[schemars(extend("examples" = [["S"]]))]
    pub hidden: Vec<String>,
    /// When the solution starts; with data, at the last sample up to then. Default: where `data.window` ends,
    /// if the data go on; otherwise at the first sample, or at 0. Flag: `--from`.
    #[schemars(extend("examples" = [8.0]))]
    pub from: Option<f64>,
    /// When it ends. Default: at the last sample. Flag: `--until`.
    #[schemars(extend("examples" = [30.0]))]
    pub until: Option<f64>,
    /// The number of times in the output where there are no data. Default: 201, or after the last sample the
    /// data's mean step. Flag: `--samples`.
    #[schemars(extend("examples" = [501]))]
    pub samples: Option<usize>,
    /// Formulas for the first state. Default: estimated from the data. Flag: `--initial`.
    #[schemars(extend("examples" = [["u = exp(-x^2)", "u_t = 0"]]))]
    pub initial: Vec<String>,
    /// Formulas for inputs. Default: their data. Flag: `--forcing`.
    #[schemars(extend("examples" = [["f = sin(2*t)"]]))]
    pub forcing: Vec<String>,
    /// Without data, the periodic space axes: `x=0:1:64` is 64 points, from 0 to one step short of 1.
    /// Flag: `--grid`.
    #[schemars(extend("examples" = [["x=-8:8:256"]]))]
    pub grid: Vec<String>,
    /// `periodic`, or `data` for ends that follow the data. Default: on each axis, periodic if the data are.
    /// Flag: `--boundary`.
    #[schemars(extend("examples" = ["periodic"]))]
    pub boundary: Option<Boundary>,
    /// Which run of the data, counted from 1. Default: 1. Flag: `--run`.
    #[schemars(extend("examples" = [2]))]
    pub run: Option<usize>,
    /// A `.csv` or `.npz` file for the solution. Flag: `--out`.
    #[schemars(extend("examples" = ["forecast.csv"]))]
    pub file: Option<PathBuf>,
}

impl Forecast {
    /// Whether it states its own start and end, so that a result's data have no part in it.
    pub fn stands_alone(&self) -> bool {
        !self.initial.is_empty() && self.until.is_some()
    }
}

/// What happens at the ends of a space axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Boundary {
    /// The axis repeats.
    Periodic,
    /// The ends follow the smoothed data.
    Data,
}

impl Boundary {
    /// Every kind.
    pub const ALL: [Self; 2] = [Self::Periodic, Self::Data];

    /// The name in files and flags.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Periodic => "periodic",
            Self::Data => "data",
        }
    }
}
