//! What a few sensors or a few snapshots miss of a field.
//!
//! Along a short axis the field is taken to be the polynomial through its samples. What that polynomial lacks is an
//! error of every column, and one that more samples on the other axes do not average away. Left out of the covariance,
//! it would be fitted by further terms.

use epde_core::Jet;
use epde_core::observations::Observed;
use epde_diff::{AxisOperator, Smoothed};
use epde_linalg::{axpy, dot};
use ndarray::Zip;

use super::run::WeakRun;

/// The error is as smooth as the field, so all lines along the short axis count as this many independent ones.
const PATTERNS: f64 = 4.0;

/// The axes of a field along which its spline passes through every sample.
pub fn short_axes(run: &Observed) -> Vec<usize> {
    let (shape, resolution) = (run.grid().shape(), run.resolution());
    (0..shape.len()).filter(|&axis| shape.len() > 1 && resolution[axis] >= shape[axis]).collect()
}

/// Adds that error to the noise of a run's blocks, as white noise that would move a fit as much.
pub fn widen(run: &mut WeakRun) {
    let (grid, short) = (run.observed.grid(), short_axes(run.observed));
    let lines = grid.len() / short.iter().map(|&axis| grid.coordinates(axis).len()).product::<usize>();
    for (variable, field) in run.observed.variables.iter().enumerate() {
        let missed: f64 = short.iter().map(|&axis| missed(field, grid.coordinates(axis), axis)).sum();
        let variance = missed * lines as f64 / PATTERNS;
        if let Some(values) = run.blocks.samples.get(Jet::of(variable)).filter(|_| variance > 0.0) {
            Zip::from(&mut run.blocks.widening[variable]).and(values).for_each(|widening, &u| {
                *widening = widening.hypot((variance / field.noise.variance(u)).sqrt())
            });
        }
    }
}

/// The mean square of the first orthogonal polynomial that the samples cannot show, from the decay of the last three.
fn missed(field: &Smoothed, points: &[f64], axis: usize) -> f64 {
    let n = points.len();
    let highest = AxisOperator::from_rows(n, polynomials(points).into_iter().skip(n - 3).map(|row| (0, row)));
    let kept_noise = field.noise.mean * field.noise.inflation() * field.size as f64 / field.fit.len() as f64;
    let sizes = highest.apply(field.fit.view(), axis).pow2();
    let energies: Vec<f64> = (sizes.axis_iter(ndarray::Axis(axis)))
        .map(|squares| (squares.sum() / squares.len() as f64 - kept_noise).max(0.0) / n as f64)
        .collect();
    // Sums of neighbours, since a symmetric field lacks every other degree.
    let (last, before) = (energies[2] + energies[1], energies[1] + energies[0]);
    let decay = (last / before).min(1.0);
    last * decay * decay / (1.0 + decay)
}

/// The orthonormal polynomials on some points, by rising degree, as their values there.
fn polynomials(points: &[f64]) -> Vec<Vec<f64>> {
    let (mut all, mut next) = (Vec::<Vec<f64>>::new(), vec![1.0; points.len()]);
    for _ in points {
        all.iter().for_each(|lower| axpy(-dot(lower, &next), lower, &mut next));
        let norm = dot(&next, &next).sqrt();
        all.push(next.iter().map(|value| value / norm).collect());
        next.iter_mut().zip(points).for_each(|(value, x)| *value *= (x - points[0]) / norm);
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    /// On even steps the last polynomial is the highest difference, whose weights are binomial coefficients.
    #[test]
    fn the_last_polynomial_is_the_highest_difference() {
        let last = polynomials(&[3.0, 3.5, 4.0, 4.5, 5.0]).pop().unwrap();
        for (found, exact) in last.into_iter().zip([1.0, -4.0, 6.0, -4.0, 1.0]) {
            assert!((found - exact / 70.0_f64.sqrt()).abs() < 1e-12);
        }
    }
}
