//! Nonlinear least squares, on problems whose minima are known.

use std::ops::RangeInclusive;

use epde_linalg::{LeastSquares, LevenbergMarquardt, Normal, dot};

/// Rosenbrock's valley, with the residuals 10·(y − x²) and 1 − x.
struct Valley;

fn residual(p: &[f64]) -> [f64; 2] {
    [10.0 * (p[1] - p[0] * p[0]), 1.0 - p[0]]
}

impl LeastSquares for Valley {
    type Point = Vec<f64>;

    fn point(&self, parameters: &[f64], _: &Vec<f64>) -> Option<Vec<f64>> {
        Some(parameters.to_vec())
    }

    fn cost(&self, p: &Vec<f64>) -> f64 {
        dot(&residual(p), &residual(p))
    }

    fn linearise(&self, p: &Vec<f64>) -> Option<Normal> {
        Some(Normal::of(&[[20.0 * p[0], 1.0], [-10.0, 0.0]], &residual(p)))
    }

    fn is_settled(&self, _: &Vec<f64>, gain: f64) -> bool {
        gain < 1e-16
    }
}

fn descend(bounds: &[RangeInclusive<f64>]) -> Vec<f64> {
    let (method, start) = (LevenbergMarquardt { bounds, steps: 100, attempts: 10 }, vec![-1.2, 1.0]);
    let minimum = method.minimise(&Valley, start.clone(), start).unwrap();
    assert!(minimum.settled);
    minimum.parameters
}

#[test]
fn follows_a_curved_valley_to_its_end() {
    assert!(descend(&[]).iter().all(|value| (value - 1.0).abs() < 1e-7));
}

#[test]
fn ends_on_a_bound_with_the_other_parameter_at_its_best() {
    let end = descend(&[-2.0..=0.5]);
    assert!(end[0] == 0.5 && (end[1] - 0.25).abs() < 1e-7, "{end:?}");
}

#[test]
fn eliminating_parameters_leaves_the_step_and_the_variance_of_the_others() {
    let columns = [[1.0, 1.0, 1.0, 1.0], [0.0, 1.0, 2.0, 3.0], [0.0, 1.0, 4.0, 9.0]];
    let whole = Normal::of(&columns, &[0.3, -1.0, 2.0, 5.0]);
    let last = whole.eliminating(2).unwrap();
    assert!((last.solve().unwrap().0[0] - whole.solve().unwrap().0[2]).abs() < 1e-12);
    assert!((last.covariance().unwrap()[[0, 0]] - whole.covariance().unwrap()[[2, 2]]).abs() < 1e-12);
}
