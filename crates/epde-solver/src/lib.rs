//! Solving equations, and fitting their solutions to data.
//!
//! [`System::solve`] integrates ordinary equations and evolution PDEs forward in time, and [`FromData`] takes
//! its start, inputs and ends from a run. [`Problem::estimate`] finds the parameters of a model by maximum
//! likelihood on its solution, from no start. [`Trajectory::fit`] does so quickly from a good one, for the
//! many candidates of a search.

mod design;
mod error;
mod estimate;
mod fit;
mod forward;
mod from_data;
mod integrate;
mod integrator;
#[cfg(feature = "neural")]
pub mod pinn;
mod prediction;
mod record;
mod series;
mod stops;
mod system;
mod tape;
mod trajectory;

pub use design::most_telling_start;
pub use error::SolveError;
pub use estimate::{Estimate, Estimated, FirstState, Problem};
pub use fit::{Stopped, Variance};
pub use forward::{Setup, Solution};
pub use from_data::{Comparison, FromData, Solved};
pub use integrator::Integrator;
pub use prediction::Predictor;
pub use record::{Cancelled, Halt, HaltReason};
pub use system::System;
pub use trajectory::{Observation, Track, Trajectory};
