//! Derivatives of sampled fields.

mod differentiator;
mod error;
mod finite_difference;
mod local_fit;
mod operator;
mod orders;
mod resample;
mod stencil;

pub use differentiator::{Derivatives, Differentiator};
pub use error::DiffError;
pub use finite_difference::finite_difference_operator;
pub use operator::AxisOperator;
pub use orders::Orders;
