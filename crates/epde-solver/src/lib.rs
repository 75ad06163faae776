//! Solving equations, and fitting their solutions to data.
//!
//! [`System::solve`] integrates ordinary equations and evolution PDEs forward in time.
//! [`Trajectory::fit`] finds the coefficients, and the exact solution of a system of ordinary
//! differential equations, that pass closest to noisy observations.

mod collocation;
mod forward;
mod ode;
#[cfg(feature = "neural")]
pub mod pinn;
mod trajectory;

pub use forward::{Cancelled, Halt, HaltReason, Setup, Solution, SolveError, System};
pub use trajectory::{Observation, Track, Trajectory};
