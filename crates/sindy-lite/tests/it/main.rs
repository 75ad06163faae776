//! The optimizers against their definitions, computed directly from generated samples.

mod lasso;

use ndarray::{Array, Array2};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

fn random(rows: usize, columns: usize, seed: u64) -> Array2<f64> {
    let mut rng = StdRng::seed_from_u64(seed);
    Array::from_shape_simple_fn((rows, columns), || rng.random_range(-1.0..1.0))
}
