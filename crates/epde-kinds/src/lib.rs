//! Laws that are no differential equation of the smooth present: delays, maps and stochastic laws.
//!
//! Each is a [`Scorer`](epde_core::Scorer) and a few terms for the one engine. `docs/kinds.md` explains them.

mod candidate;
mod collocation;
pub mod delay;
mod error;
mod expressions;
pub mod forecast;
mod map;
mod resemblance;
mod series;
mod stochastic;

pub use error::KindError;
pub use expressions::Kind;
pub use map::Map;
pub use resemblance::resemblance;
pub use stochastic::Stochastic;
