//! One conformance suite for both back ends: run it with and without the `lapack` feature.

mod banded;
mod dense;
mod levenberg;

use ndarray::{Array, Array2, ArrayRef, Dimension};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

fn random(rows: usize, columns: usize, seed: u64) -> Array2<f64> {
    let mut rng = StdRng::seed_from_u64(seed);
    Array::from_shape_simple_fn((rows, columns), || rng.random_range(-1.0..1.0))
}

#[track_caller]
fn assert_close<D: Dimension>(found: &ArrayRef<f64, D>, expected: &ArrayRef<f64, D>, tolerance: f64) {
    assert_eq!(found.shape(), expected.shape());
    for (a, b) in found.iter().zip(expected) {
        assert!((a - b).abs() <= tolerance, "{a} is not {b}, in an array of shape {:?}", found.shape());
    }
}
