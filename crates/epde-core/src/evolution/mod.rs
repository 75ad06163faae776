//! The evolutionary search of the EPDE paper: MOEA/DD over systems of equations, with the quality and the
//! complexity of each equation as objectives. `docs/paper-method.md` describes it.

mod archive;
mod error;
mod fitter;
mod gene;
mod knee;
mod operators;
mod outcome;
mod pool;
mod problem;
mod regression;
mod scorer;
mod screen;
mod search;
mod settings;

pub use epde_moea::{Observer, Progress, SettingsError, StopReason};
pub use error::SearchError;
pub use outcome::{Outcome, RatedEquation, Solves, System};
pub use search::search;
pub use settings::{Operators, Settings};
