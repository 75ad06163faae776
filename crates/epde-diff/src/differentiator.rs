//! The traits that every preprocessor implements.

use epde_data::{Grid, GridRun, ScatteredRun};
use ndarray::{ArrayD, ArrayViewD};

use crate::{DiffError, Orders, resample};

/// A way to take derivatives of a sampled field.
pub trait Differentiator: Send + Sync {
    /// The name that reports show.
    fn name(&self) -> &str;

    /// Prepares the derivatives of one field, whose `values` have the grid's shape. NaN marks a
    /// missing sample.
    fn fit<'a>(
        &self,
        grid: &'a Grid,
        values: ArrayViewD<'a, f64>,
    ) -> Result<Box<dyn Derivatives + 'a>, DiffError>;

    /// Moves scattered samples to a grid.
    ///
    /// The default fits a polynomial around each node of an even grid of about as many points as the
    /// run has. A node is NaN if it is far from every sample, or if its neighbours do not settle the fit.
    /// A series keeps its own times, with the mean of the readings at each.
    fn resample(&self, run: &ScatteredRun) -> Result<GridRun, DiffError> {
        resample::by_local_fits(run)
    }

    /// For a method whose fits are slow, a version that ends them early once `stopped` says so.
    fn until<'a>(&self, _stopped: &'a (dyn Fn() -> bool + Sync)) -> Option<Box<dyn Differentiator + 'a>> {
        None
    }
}

/// The derivatives of one field.
pub trait Derivatives: Send + Sync {
    /// One derivative at every point of the grid, in standard layout. It is NaN where its stencil
    /// touches a missing sample. [`Orders::NONE`] gives the field, smoothed if the method smooths.
    fn derivative(&self, orders: Orders) -> Result<ArrayD<f64>, DiffError>;
}
