//! What `tests/fixtures/generate.py` writes.

use epde_data::{Axis, Dataset};
use epde_io::{ReadError, load};

use crate::common::{coordinates, fixture, names, select, values};

pub const T: [f64; 6] = [0.0, 0.5, 1.0, 1.5, 2.0, 2.5];
pub const X: [f64; 5] = [-2.0, -1.0, 0.0, 1.0, 2.0];

pub fn read(name: &str, axes: &str, fields: &str) -> Result<Dataset, ReadError> {
    Ok(load(&[fixture(name)], &select(axes, fields))?.dataset)
}

/// The first rows of u, times a factor.
pub fn u(rows: usize, factor: f64) -> Vec<f64> {
    (0..5 * rows).map(|k| factor * (10 * (k / 5) + k % 5) as f64).collect()
}

pub fn column(j: usize, rows: usize) -> Vec<f64> {
    (0..rows).map(|i| (10 * i + j) as f64).collect()
}

#[track_caller]
pub fn assert_multiples_of_u(data: &Dataset, factors: &[f64]) {
    assert_eq!(data.axes(), [Axis::T, Axis::X]);
    assert_eq!(coordinates(data, 0, 0), T);
    assert_eq!(coordinates(data, 0, 1), X);
    assert_eq!(data.field_count(), factors.len());
    for (field, &factor) in factors.iter().enumerate() {
        assert_eq!(values(data, 0, field), u(6, factor), "{}", names(data)[field]);
    }
}
