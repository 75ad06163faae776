//! Derivatives that are taken one axis at a time.

use epde_data::Grid;
use ndarray::{ArrayD, ArrayViewD, CowArray, IxDyn};

use crate::{Derivatives, DiffError, Orders};

/// Checks that `values` lie on `grid`, as [`Differentiator::fit`](crate::Differentiator::fit) requires.
pub fn check_shape(grid: &Grid, values: &ArrayViewD<f64>) -> Result<(), DiffError> {
    if values.shape() == grid.shape() {
        return Ok(());
    }
    Err(DiffError::ShapeMismatch { grid: grid.shape(), values: values.shape().to_vec() })
}

/// A field, and a function of `(values, axis, order)` that differentiates along one axis. The function
/// is never called with order 0.
pub(crate) struct Separable<'a, F> {
    field: CowArray<'a, f64, IxDyn>,
    along: F,
}

impl<'a, F> Separable<'a, F>
where
    F: Fn(ArrayViewD<f64>, usize, usize) -> Result<ArrayD<f64>, DiffError> + Send + Sync + 'a,
{
    pub(crate) fn boxed(field: impl Into<CowArray<'a, f64, IxDyn>>, along: F) -> Box<dyn Derivatives + 'a> {
        Box::new(Self { field: field.into(), along })
    }
}

impl<F> Derivatives for Separable<'_, F>
where
    F: Fn(ArrayViewD<f64>, usize, usize) -> Result<ArrayD<f64>, DiffError> + Send + Sync,
{
    fn derivative(&self, orders: Orders) -> Result<ArrayD<f64>, DiffError> {
        orders.check(self.field.ndim())?;
        let mut result = self.field.as_standard_layout();
        for axis in (0..Orders::AXES).filter(|&axis| orders[axis] > 0) {
            result = (self.along)(result.view(), axis, orders[axis].into())?.into();
        }
        Ok(result.into_owned())
    }
}
