//! What the network does beyond the conformance suite: noise, gaps and scattered samples.

use epde_data::ScatteredRun;
use epde_diff::{Ann, DiffError, Differentiator, Orders};
use ndarray::{Array1, Array2, ArrayD, Axis, s};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::support::{derive, error, even, grid, noise, wave};

/// The relative L2 error.
pub fn distance(found: &ArrayD<f64>, exact: &ArrayD<f64>) -> f64 {
    ((found - exact).pow2().sum() / exact.pow2().sum()).sqrt()
}

#[test]
fn clean_samples_give_a_fourth_derivative() {
    let (grid, orders) = (grid([even(300)]), Orders::along(0, 4));
    let found = derive(&Ann::default(), &grid, &wave(&grid, &[12.0], Orders::NONE), orders);
    let inside = |values: ArrayD<f64>| values.slice_move(s![15..285]).into_dyn();
    let error = distance(&inside(found), &inside(wave(&grid, &[12.0], orders)));
    assert!(error < 0.02, "{error}");
}

#[test]
fn noise_is_not_fitted_and_gaps_stay_missing() {
    let (grid, orders) = (grid([even(400)]), Orders::along(0, 1));
    let mut values = wave(&grid, &[14.0], Orders::NONE) + noise(&[400], 1) * 0.05;
    values.slice_mut(s![100..120]).fill(f64::NAN);
    let found = derive(&Ann::default(), &grid, &values, orders);
    assert!(found.iter().zip(&values).all(|(found, value)| found.is_nan() == value.is_nan()));
    // A central difference of these samples errs by 140%.
    let known = |all: ArrayD<f64>| all.select(Axis(0), &(0..100).chain(120..400).collect::<Vec<_>>());
    let error = distance(&known(found), &known(wave(&grid, &[14.0], orders)));
    assert!(error < 0.06, "{error}");
}

#[test]
fn scattered_samples_reach_a_grid() {
    let mut rng = StdRng::seed_from_u64(2);
    let points = Array2::from_shape_simple_fn((600, 2), || rng.random_range(0.0..1.0));
    let values: Array1<f64> = points.dot(&ndarray::array![2.0, 3.0]).mapv(|phase: f64| (phase + 0.4).sin());
    let ann = Ann { tolerance: 1e-4, ..Ann::default() };
    let run = ann.resample(&ScatteredRun { points, values: vec![values] }).unwrap();
    let errors = &run.values[0] - wave(&run.grid, &[2.0, 3.0], Orders::NONE);
    assert!(errors.iter().filter(|error| error.is_finite()).count() > 500);
    assert!(errors.iter().all(|error| error.abs() < 5e-3 || error.is_nan()));
}

#[test]
fn a_constant_has_no_slope() {
    let grid = grid([even(30)]);
    let values = ArrayD::from_elem(vec![30], 2.0);
    assert!(error(&derive(&Ann::default(), &grid, &values, Orders::NONE), &values) < 1e-12);
    assert!(derive(&Ann::default(), &grid, &values, Orders::along(0, 1)).iter().all(|&slope| slope == 0.0));
}

#[test]
fn bad_settings_and_values_are_refused() {
    let grid = grid([even(30)]);
    let values = wave(&grid, &[1.0], Orders::NONE);
    let refusal = |ann: Ann, values: &ArrayD<f64>| ann.network(&grid, values.view()).unwrap_err();
    for ann in [Ann { tolerance: f64::NAN, ..Ann::default() }, Ann { max_width: 0, ..Ann::default() }] {
        assert!(matches!(refusal(ann, &values), DiffError::InvalidSetting { .. }));
    }
    assert!(matches!(
        refusal(Ann::default(), &(&values * f64::NAN)),
        DiffError::TooFewSamples { found: 0, .. }
    ));
    assert!(matches!(refusal(Ann::default(), &(&values * 1e300)), DiffError::Unsuitable(_)));
}
