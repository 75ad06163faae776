//! Automatic smoothing: a tensor-product spline whose size the data choose, and the noise it leaves.

mod basis;
mod colour;
mod fit;
mod kinks;
mod noise;
mod normal;
mod outliers;
mod pooling;
mod problem;
mod size;
mod smoothed;
mod steps;
mod stretch;

use epde_data::Grid;
use ndarray::{ArrayD, ArrayViewD};

pub use basis::{BSplines, Pieces};
pub use fit::Surface;
pub use noise::Noise;
pub use problem::Known;
pub use smoothed::Smoothed;

use crate::{Derivatives, DiffError, Differentiator, Orders};

/// Derivatives of a least-squares spline of degree seven. It has no settings: cross-validation picks
/// its size on each axis, it sets outliers aside, and it bridges missing samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spline;

impl Differentiator for Spline {
    fn name(&self) -> &str {
        "spline"
    }

    fn fit<'a>(
        &self,
        grid: &'a Grid,
        values: ArrayViewD<'a, f64>,
    ) -> Result<Box<dyn Derivatives + 'a>, DiffError> {
        Ok(Box::new(OnGrid { grid, surface: Smoothed::new(grid, values)?.surface }))
    }
}

struct OnGrid<'a> {
    grid: &'a Grid,
    surface: Surface,
}

impl Derivatives for OnGrid<'_> {
    fn derivative(&self, orders: Orders) -> Result<ArrayD<f64>, DiffError> {
        let axes = self.grid.ndim();
        if let Some(axis) = (axes..Orders::AXES).find(|&axis| orders[axis] > 0) {
            return Err(DiffError::NoSuchAxis { axis, axes });
        }
        if let Some(order) = orders.0.into_iter().map(usize::from).find(|&order| order > basis::MAX_DEGREE) {
            let fix = "use finite differences for higher orders";
            return Err(DiffError::OrderTooHigh { order, highest: basis::MAX_DEGREE, fix });
        }
        let points: Vec<&[f64]> = (0..axes).map(|axis| self.grid.coordinates(axis)).collect();
        Ok(self.surface.evaluate(&points, orders))
    }
}
