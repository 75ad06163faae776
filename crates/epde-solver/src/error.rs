//! Why equations cannot be solved or fitted.

use epde_data::DataError;
use epde_diff::DiffError;

/// Why equations cannot be solved or fitted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SolveError {
    /// The equations do not give the highest time derivative of a field from lower ones.
    #[error("the equation of {field} cannot be solved forward in time: {reason}")]
    NotEvolution {
        /// The field's name.
        field: String,
        /// What stands in the way.
        reason: String,
    },
    /// The parts of a [`Setup`](crate::Setup) do not fit; the text says which.
    #[error("{0}")]
    Setup(&'static str),
    /// The data cannot determine the model's parameters or its state; the text says why.
    #[error("{0}")]
    Unfit(String),
    /// An axis is too short for its finite differences.
    #[error(transparent)]
    Differences(#[from] DiffError),
    /// The times do not make a grid.
    #[error(transparent)]
    Data(#[from] DataError),
}
