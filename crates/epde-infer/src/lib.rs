//! The default method: the weak form, whitened fits, model selection and the verdict.
//!
//! [`discover`] searches for the equations of a dataset, and [`judge`] fits and ranks equations that
//! the caller proposes. Neither draws a random number. `docs/method.md` explains the statistics.

mod beam;
mod conclusion;
mod constants;
mod design;
mod discover;
mod error;
mod finalists;
mod inference;
mod judge;
mod knowledge;
mod library;
mod noise_gram;
mod options;
mod outcome;
mod pool;
mod price;
mod propose;
mod ranking;
mod refine;
mod regress;
mod scale;
mod search;
mod shortlist;
mod solving;
mod structure;
mod tracks;
mod weak;
mod whiten;

pub use discover::discover;
pub use epde_core::observations::NoiseReport;
pub use error::InferError;
pub use inference::{judge, regress};
pub use knowledge::{Knowledge, Measured, Sign};
pub use options::{Monitor, Options};
pub use outcome::{Estimate, Inference, Model, Verdict};
pub use regress::{Optimizer, WeakRegression};
