//! Fitting the solutions of equations to data.
//!
//! [`Trajectory::fit`] finds the coefficients, and the exact solution of a system of ordinary
//! differential equations, that pass closest to noisy observations.

mod collocation;
mod ode;
mod trajectory;

pub use trajectory::{Observation, Track, Trajectory};
