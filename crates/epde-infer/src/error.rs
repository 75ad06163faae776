//! Why inference could not run.

use thiserror::Error;

/// Why inference could not run.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum InferError {
    /// The data could not be smoothed or differentiated.
    #[error(transparent)]
    Smoothing(#[from] epde_diff::DiffError),
    /// A run's coordinates do not make a grid.
    #[error(transparent)]
    Data(#[from] epde_data::DataError),
    /// The data could not be split into a signal and noise.
    #[error(transparent)]
    Observations(#[from] epde_core::observations::ObserveError),
    /// An axis is too short to tell a law from noise.
    #[error("axis {axis} has {found} samples, and telling a law from noise needs at least {needed}")]
    TooFewSamples {
        /// The axis.
        axis: epde_data::Axis,
        /// Its length.
        found: usize,
        /// The shortest length that works.
        needed: usize,
    },
    /// A derivative is higher than the method can take.
    #[error("a derivative of order {order} along {axis} is above the default method's limit of {highest}")]
    OrderTooHigh {
        /// The axis.
        axis: epde_data::Axis,
        /// The order asked for.
        order: u8,
        /// The highest order available.
        highest: u8,
    },
    /// The options leave nothing to search or to judge; the text names the cause.
    #[error("{0}")]
    Options(&'static str),
    /// A back end left derivatives undefined.
    #[error("the preprocessor `{0}` gave derivatives that are not finite, though every sample was")]
    NotFinite(String),
    /// A proposed equation has no finite fit.
    #[error("`{0}` cannot be fitted: a term is undefined on these data, or the terms are linearly dependent")]
    Unfit(String),
}
