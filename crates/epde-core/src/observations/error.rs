//! Why data could not be observed.

/// Why data could not be split into a signal and noise.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ObserveError {
    /// The data could not be smoothed.
    #[error(transparent)]
    Smoothing(#[from] epde_diff::DiffError),
    /// A run's coordinates do not make a grid.
    #[error(transparent)]
    Data(#[from] epde_data::DataError),
}
