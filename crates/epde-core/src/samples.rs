//! The values of expressions over one run's grid.

use std::collections::BTreeMap;

use epde_data::Grid;
use ndarray::{ArrayD, ArrayViewD};

use crate::{Expr, Jet, Leaf, Tensor, Value};

/// A grid with the variables and derivatives that expressions may read on it.
#[derive(Clone, Debug)]
pub struct Samples {
    grid: Grid,
    jets: BTreeMap<Jet, ArrayD<f64>>,
}

impl Samples {
    /// A grid with nothing on it yet.
    pub fn new(grid: Grid) -> Self {
        Self { grid, jets: BTreeMap::new() }
    }

    /// The grid.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// Stores the values of a variable or derivative, which have the grid's shape.
    pub fn insert(&mut self, jet: Jet, values: ArrayD<f64>) {
        self.jets.insert(jet, values);
    }

    /// The stored values of a variable or derivative.
    pub fn get(&self, jet: Jet) -> Option<&ArrayD<f64>> {
        self.jets.get(&jet)
    }

    /// The values of a leaf. Slots, and jets that were never stored, are NaN.
    pub fn leaf(&self, leaf: Leaf) -> Tensor<'_> {
        match leaf {
            Leaf::Coordinate(axis) => {
                let coordinates = self.grid.coordinates(axis);
                let mut shape = vec![1; self.grid.ndim()];
                shape[axis] = coordinates.len();
                ArrayViewD::from_shape(shape, coordinates).expect("the shape has the axis's length").into()
            }
            Leaf::Jet(jet) if self.jets.contains_key(&jet) => self.jets[&jet].view().into(),
            Leaf::Jet(_) | Leaf::Slot(_) => Tensor::number(f64::NAN),
        }
    }

    /// The values of an expression at every point of the grid, in standard layout.
    pub fn values(&self, expr: &Expr) -> Tensor<'_> {
        self.spread(expr.evaluate(&|leaf| self.leaf(leaf)))
    }

    /// A tensor broadcast to the whole grid, in standard layout.
    pub fn spread<'a>(&self, tensor: Tensor<'a>) -> Tensor<'a> {
        let shape = self.grid.shape();
        if tensor.shape() == shape && tensor.is_standard_layout() {
            return tensor;
        }
        let mut full = ArrayD::zeros(shape);
        full.assign(&tensor);
        full.into()
    }
}
