//! The evolutionary search of the EPDE paper: MOEA/DD over systems of equations, with the quality and the
//! complexity of each equation as objectives. `docs/paper-method.md` describes it.

mod archive;
mod error;
mod evolve;
mod fitter;
mod gene;
mod judge;
mod knee;
mod operators;
mod outcome;

mod problem;
mod regression;

mod screen;
mod search;
mod settings;
mod tokens;

pub use epde_moea::{Observer, Progress, SettingsError, StopReason};
pub use error::SearchError;
pub use evolve::{Evolved, Solves, evolve};
pub use fitter::Target;
pub use outcome::{Outcome, RatedEquation, System, front};
pub use search::{search, weighted};
pub use settings::{Operators, Settings};
