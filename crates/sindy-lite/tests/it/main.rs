//! The optimizers against their definitions, computed directly from generated samples.

mod bagging;
mod conformance;
mod definitions;
mod lasso;
mod refusals;

use ndarray::{Array, Array1, Array2, ArrayRef, Axis, Dimension};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use sindy_lite::{Model, Optimizer, Problem};

const TRUE_SUPPORT: [usize; 3] = [1, 4, 6];
const NOISE_VARIANCE: f64 = 0.01 / 3.0;

fn random(rows: usize, columns: usize, seed: u64) -> Array2<f64> {
    let mut rng = StdRng::seed_from_u64(seed);
    Array::from_shape_simple_fn((rows, columns), || rng.random_range(-1.0..1.0))
}

/// Nine correlated features, and a noisy target made of three.
fn sparse_problem(rows: usize, seed: u64) -> (Array2<f64>, Array1<f64>) {
    let x = random(rows, 9, seed) + random(rows, 1, seed + 100);
    let y = 2.0 * &x.column(1) - 3.0 * &x.column(4) + x.column(6) + 0.1 * &random(1, rows, seed + 200).row(0);
    (x, y)
}

fn problem(x: &Array2<f64>, y: &Array1<f64>) -> Problem {
    Problem::new(x.view(), y.view().insert_axis(Axis(1))).unwrap()
}

fn fit(optimizer: &dyn Optimizer, x: &Array2<f64>, y: &Array1<f64>) -> Model {
    optimizer.fit_target(&problem(x, y), 0).unwrap()
}

#[track_caller]
fn assert_close<D: Dimension>(found: &ArrayRef<f64, D>, expected: &ArrayRef<f64, D>, tolerance: f64) {
    assert_eq!(found.shape(), expected.shape());
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance), "{found} is not {expected}");
}
