//! Grids, fields and measures of error that the tests share.

use epde_data::Grid;
use epde_diff::{Differentiator, Orders};
use ndarray::{ArrayD, Dimension};
use rand::{SeedableRng, rngs::StdRng};
use rand_distr::{Distribution, StandardNormal};

/// `count` coordinates from 0 to 1 at even steps.
pub fn even(count: usize) -> Vec<f64> {
    (0..count).map(|i| i as f64 / (count - 1) as f64).collect()
}

/// The same, with each coordinate moved by up to 0.3 of a step.
pub fn uneven(count: usize) -> Vec<f64> {
    (0..count).map(|i| (i as f64 + 0.3 * (2.4 * i as f64).sin()) / (count - 1) as f64).collect()
}

pub fn grid<const N: usize>(axes: [Vec<f64>; N]) -> Grid {
    Grid::new(axes.into()).unwrap()
}

pub fn sample(grid: &Grid, field: impl Fn(&[f64]) -> f64) -> ArrayD<f64> {
    ArrayD::from_shape_fn(grid.shape(), |index| {
        let point: Vec<f64> =
            index.slice().iter().enumerate().map(|(axis, &i)| grid.coordinates(axis)[i]).collect();
        field(&point)
    })
}

/// A derivative of the plane wave sin(k·x + 0.4).
pub fn wave(grid: &Grid, k: &[f64], orders: Orders) -> ArrayD<f64> {
    let factor: f64 = k.iter().zip(orders.0).map(|(k, order)| k.powi(order.into())).product();
    let phase = 0.4 + f64::from(orders.total()) * std::f64::consts::FRAC_PI_2;
    sample(grid, |x| factor * (phase + x.iter().zip(k).map(|(x, k)| x * k).sum::<f64>()).sin())
}

pub fn noise(shape: &[usize], seed: u64) -> ArrayD<f64> {
    let mut rng = StdRng::seed_from_u64(seed);
    ArrayD::from_shape_simple_fn(shape, || StandardNormal.sample(&mut rng))
}

pub fn derive(method: &dyn Differentiator, grid: &Grid, values: &ArrayD<f64>, orders: Orders) -> ArrayD<f64> {
    method.fit(grid, values.view()).unwrap().derivative(orders).unwrap()
}

/// The largest error, relative to the largest exact value. It is infinite if any error is NaN.
pub fn error(found: &ArrayD<f64>, exact: &ArrayD<f64>) -> f64 {
    let largest =
        |a: &ArrayD<f64>| a.fold(0.0, |m: f64, v| if v.is_nan() { f64::INFINITY } else { m.max(v.abs()) });
    assert_eq!(found.shape(), exact.shape());
    largest(&(found - exact)) / largest(exact)
}

/// The error of a derivative of a plane wave.
pub fn wave_error(method: &dyn Differentiator, grid: &Grid, k: &[f64], orders: Orders) -> f64 {
    error(&derive(method, grid, &wave(grid, k, Orders::NONE), orders), &wave(grid, k, orders))
}
