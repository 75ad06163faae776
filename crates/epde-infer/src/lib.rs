//! The engine: it lets a [`Proposer`] and a [`Scorer`](epde_core::Scorer) take turns, ranks what they find by one
//! policy, and gives the verdict.
//!
//! [`infer`] runs any [`Method`]. [`discover`] is the default one, [`judge`] ranks the caller's own models, and
//! [`Regression`](proposers::Regression) runs SINDy. `docs/method.md` explains the statistics.

mod conclusion;
pub mod conformance;
mod engine;
mod error;
mod hidden;
mod method;
mod operators;
mod outcome;
pub mod policy;
mod proposer;
pub mod proposers;
mod ranking;
mod solution;
mod varying;

pub use engine::infer;
pub use epde_core::observations::NoiseReport;
pub use epde_core::{Knowledge, Measured, Sign};
pub use error::InferError;
pub use hidden::infer_hidden;
pub use method::{Method, Options, Scoring};
pub use outcome::{Estimate, Finding, Function, HiddenState, Inference, Verdict};
pub use proposer::{Monitor, Proposal, Proposer, Round, Task};
pub use proposers::{discover, judge};
pub use solution::proposed::{Comparison, compare};
pub use varying::judge_functions;
