//! Scattered samples, moved to a grid.

use epde_data::{GridRun, ScatteredRun};
use epde_diff::{DiffError, Differentiator, FiniteDifference};
use ndarray::Array2;
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::support::sample;

fn field(x: &[f64]) -> f64 {
    (1.0 + 2.0 * x.iter().sum::<f64>()).sin()
}

fn random_points(count: usize, axes: usize) -> Array2<f64> {
    let mut rng = StdRng::seed_from_u64(5);
    Array2::from_shape_simple_fn((count, axes), || rng.random())
}

fn resample(points: Array2<f64>, field: impl Fn(&[f64]) -> f64) -> Result<GridRun, DiffError> {
    let values = points.rows().into_iter().map(|point| field(&point.to_vec())).collect();
    FiniteDifference::default().resample(&ScatteredRun { points, values: vec![values] })
}

/// Checks that the nodes which have a value are accurate, and gives their share.
fn filled(run: &GridRun, tolerance: f64) -> f64 {
    let errors = &run.values[0] - sample(&run.grid, field);
    let largest = errors.fold(0.0, |largest: f64, error| largest.max(error.abs()));
    assert!(largest < tolerance, "error {largest:e}");
    errors.iter().filter(|error| !error.is_nan()).count() as f64 / errors.len() as f64
}

#[test]
fn random_points_fill_a_grid_of_about_their_number() {
    for (axes, count, tolerance) in [(1, 300, 1e-8), (2, 2000, 1e-4), (3, 3000, 2e-2)] {
        let run = resample(random_points(count, axes), field).unwrap();
        assert!(run.grid.len().abs_diff(count) < count / 10);
        assert!(filled(&run, tolerance) > 0.95, "{axes} axes");
    }
}

#[test]
fn a_hole_stays_missing() {
    let radius = |x: &[f64]| (x[0] - 0.5).hypot(x[1] - 0.5);
    let run =
        resample(random_points(2000, 2), |x| if radius(x) < 0.2 { f64::NAN } else { field(x) }).unwrap();
    assert!(filled(&run, 1e-4) > 0.85);
    assert!(
        sample(&run.grid, radius).iter().zip(&run.values[0]).all(|(&r, value)| r > 0.15 || value.is_nan())
    );
}

#[test]
fn snapshots_of_moving_sensors_keep_their_times() {
    let mut points = random_points(2400, 2);
    points.column_mut(0).mapv_inplace(|t| (t * 20.0).floor() / 20.0);
    let run = resample(points, field).unwrap();
    assert_eq!(run.grid.shape(), [20, 120]);
    assert!(filled(&run, 1e-4) > 0.95);
}

#[test]
fn too_few_points_are_refused() {
    assert!(matches!(resample(random_points(20, 2), field), Err(DiffError::TooFewSamples { found: 20, .. })));
}
