//! A typed or a found model as a system to solve, and its solution.

mod adopt;
pub(crate) mod kinds;
mod parameters;
mod request;
mod simulation;
pub(crate) mod typed;

pub use self::kinds::EnsembleCheck;
pub(crate) use self::request::Request;

pub use self::simulation::{FieldSummary, Format, Simulation, SimulationSummary};
pub(crate) use self::typed::Typed;
