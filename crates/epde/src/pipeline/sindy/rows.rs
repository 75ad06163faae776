//! The rows that an optimizer sees.

use epde_infer::WeakRegression;
use ndarray::Array2;

/// One field's regression.
#[derive(Clone)]
pub(super) struct Rows {
    pub field: usize,
    pub library: Array2<f64>,
    /// One column.
    pub target: Array2<f64>,
    /// How many samples the rows stand for.
    pub samples: usize,
    /// The variance of the target's noise.
    pub sigma2: f64,
}

impl From<&WeakRegression> for Rows {
    fn from(WeakRegression { field, design, target }: &WeakRegression) -> Self {
        let target = ndarray::aview1(target).insert_axis(ndarray::Axis(1)).to_owned();
        Self { field: *field, library: design.clone(), samples: target.len(), target, sigma2: 1.0 }
    }
}
