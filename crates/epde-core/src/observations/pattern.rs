//! Fixed-pattern noise: an offset that each pixel or sensor keeps through a run.

use epde_diff::Smoothed;
use ndarray::{ArrayD, Axis, Slice, Zip};

/// The residuals' means over time must vary this many times more than noise would make them, at this many points.
const EXCESS: f64 = 4.0;
const FEWEST_POINTS: usize = 30;
/// Independent offsets leave neighbouring means within these correlations. The error of a spline lies outside.
const INDEPENDENT: std::ops::Range<f64> = -0.7..0.3;

/// How many times the variance of the noise an offset adds to a mean over the whole run, or zero if there is none.
pub fn of(field: &Smoothed) -> f64 {
    let (times, shape) = (field.fit.shape()[0] as f64, &field.fit.shape()[1..]);
    let mut means = ArrayD::<f64>::zeros(shape);
    if means.len() < FEWEST_POINTS {
        return 0.0;
    }
    for (samples, fit) in field.samples.outer_iter().zip(field.fit.outer_iter()) {
        let add = |mean: &mut f64, y: &f64, u: &f64| *mean += if y.is_nan() { 0.0 } else { (y - u) / times };
        Zip::from(&mut means).and(&samples).and(&fit).for_each(add);
    }
    let square = means.pow2().sum();
    let correlation = |axis: usize| {
        let part = |slice: Slice| means.slice_axis(Axis(axis), slice);
        (&part(Slice::from(1..)) * &part(Slice::from(..-1))).sum() / square
    };
    let excess = times * square / (means.len() as f64 * field.noise.mean * field.noise.inflation());
    let is_pattern = excess > EXCESS && (0..shape.len()).all(|axis| INDEPENDENT.contains(&correlation(axis)));
    if is_pattern { excess } else { 0.0 }
}
