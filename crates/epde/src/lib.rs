//! Find the differential equations behind data.
//!
//! Give a [`Dataset`] to a [`Discovery`], and get an [`Outcome`]: one recommended model with the
//! uncertainty of its coefficients, the Pareto front, and a [`Verdict`].
//!
//! ```
//! use epde::{Dataset, Discovery};
//!
//! let t: Vec<f64> = (0..200).map(|i| 0.05 * f64::from(i)).collect();
//! let u = t.iter().map(|t| 1.0 / (1.0 + 50.0 * (-t).exp())).collect();
//! let data = Dataset::series(t, [("u", u)])?;
//!
//! let outcome = Discovery::new(&data).run()?;
//! let model = outcome.model.expect("the logistic law explains these data");
//! let terms: Vec<_> = model.equations[0].terms.iter().map(|term| &term.text).collect();
//! assert_eq!(terms, ["u", "u^2"]);
//! # Ok::<(), epde::Error>(())
//! ```
//!
//! An [`Experiment`] describes the same run in TOML, files included. The examples show how to plug in
//! a [`Differentiator`], a [`TokenFamily`], a [`Scorer`], a [`Proposer`], a [`Fitness`] or an [`Optimizer`] of your
//! own. [`simulate`] solves a model.

pub mod config;
mod differentiate;
mod discovery;
mod equations;
mod error;
mod files;
pub mod forecast;
mod functions;
mod grids;
mod hidden;
mod inspect;
mod observer;
pub mod outcome;
pub mod output;
mod pipeline;
pub mod report;
mod solving;
pub mod text;

/// The format of the results that this version writes.
const FORMAT: u32 = 1;

/// Datasets, and in [`files`](data::files) the readers that make them.
pub mod data {
    pub use epde_data::*;
    pub use epde_io as files;
}

pub use config::{Experiment, Preset};
pub use differentiate::differentiate;
pub use discovery::Discovery;

pub use epde_core::{self as core, Fitness, Scorer, TokenFamily};
pub use epde_data::{Axis, Dataset};

pub use epde_diff::{self as diff, Differentiator};
pub use epde_infer::{self as engine, Proposer};
pub use error::Error;
pub use forecast::simulate;
pub use inspect::inspect;
pub use observer::Observer;
pub use outcome::{Outcome, Stop, Verdict};
pub use sindy_lite::{self as sindy, Optimizer};
