//! Finding samples that no smooth field and no ordinary noise explain.

use super::Noise;

/// An outlier lies this many standard deviations from the fit.
const DEVIATIONS: f64 = 4.5;
/// In a series it may instead lie this many times further than the median within this many samples.
const LOCAL_MEDIANS: f64 = 11.0;
const WINDOW: usize = 15;
/// It also lies this many times further than all but one of its neighbours. A front or a kink that the
/// fit misses leaves large residuals side by side, and is kept.
const ISOLATION: f64 = 2.5;
/// At a step, the next sample misses the fit on the other side, by at least this share as much.
const MIRROR: f64 = 0.6;
/// Gaussian noise puts one sample in 150,000 past the limit, but none this far.
const BEYOND_CHANCE: f64 = 7.0;

/// The flat positions of the outliers among `samples`, which are NaN where missing.
pub(super) fn find(samples: &[f64], fit: &[f64], shape: &[usize], noise: &Noise) -> Vec<usize> {
    let size = |i: usize| (samples[i] - fit[i]).abs();
    let variance = |i: usize| noise.variance(fit[i]).max(noise.mean);
    let far = |i: usize, limit: f64| size(i).powi(2) > limit * limit * variance(i);
    // In a short series a few outliers inflate the variance enough to hide each other.
    let stands_out = |i: usize| {
        let window = i.saturating_sub(WINDOW)..samples.len().min(i + WINDOW + 1);
        let below = window.clone().filter(|&j| LOCAL_MEDIANS * size(j) < size(i)).count();
        2 * below > window.filter(|&j| !samples[j].is_nan()).count()
    };
    let offsets = neighbours(shape);
    let isolated = |&i: &usize| {
        let around = offsets.iter().filter_map(|&offset| i.checked_add_signed(offset));
        let large: Vec<usize> =
            around.filter(|&j| j < samples.len() && ISOLATION * size(j) > size(i)).collect();
        let mirrors =
            |j: usize| j.abs_diff(i) == 1 && (samples[j] - fit[j]) / (samples[i] - fit[i]) < -MIRROR;
        large.len() < 2 && !large.into_iter().any(mirrors)
    };
    let found: Vec<usize> = (0..samples.len())
        .filter(|&i| far(i, DEVIATIONS) || (far(i, 1.0) && shape.len() == 1 && stands_out(i)))
        .filter(isolated)
        .collect();
    let by_chance = found.len() * 2_000 < samples.len() && !found.iter().any(|&i| far(i, BEYOND_CHANCE));
    if by_chance { Vec::new() } else { found }
}

/// Flat offsets of the points around one: three on each side in a series, the adjacent box in a field.
fn neighbours(shape: &[usize]) -> Vec<isize> {
    let reach = if shape.len() == 1 { 3 } else { 1 };
    let offsets = shape.iter().fold(vec![0], |outer: Vec<isize>, &length| {
        outer.iter().flat_map(|o| (-reach..=reach).map(move |step| o * length as isize + step)).collect()
    });
    offsets.into_iter().filter(|&offset| offset != 0).collect()
}
