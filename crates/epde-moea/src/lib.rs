//! MOEA/DD, the many-objective evolutionary optimizer of Li, Deb, Zhang and Kwong (2015), which
//! selects by both Pareto dominance and decomposition.
//!
//! Describe a [`Problem`], and call [`optimize`].

mod executor;
mod levels;
mod population;
mod problem;
mod settings;
mod solver;
mod weights;

pub use executor::{Observer, Progress, Report, StopReason, optimize};
pub use levels::{Levels, dominates};
pub use problem::{Individual, Problem, Stream};
pub use settings::{Settings, SettingsError};
pub use weights::{neighbourhoods, simplex_weights};
