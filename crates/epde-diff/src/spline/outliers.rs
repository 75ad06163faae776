//! Finding samples that no smooth field and no ordinary noise explain.

use super::Noise;

/// An outlier lies this many standard deviations from the fit.
const DEVIATIONS: f64 = 4.5;
/// It also lies this many times further than all but one of its neighbours. A front or a kink that the
/// fit misses leaves large residuals side by side, and is kept.
const ISOLATION: f64 = 2.5;
/// In a short series a few outliers inflate the variance enough to hide each other, and may lie side by
/// side. There it is enough to lie this many times further than the median within this many samples.
const LOCAL_MEDIANS: f64 = 11.0;
const WINDOW: usize = 15;
/// The neighbours of a sample in a series, on each side.
const REACH: usize = 3;
/// Gaussian noise puts one sample in 150,000 past the limit, but none this far.
const BEYOND_CHANCE: f64 = 7.0;

/// The flat positions of the outliers among `samples`, which are NaN where missing.
pub(super) fn find(samples: &[f64], fit: &[f64], shape: &[usize], noise: &Noise) -> Vec<usize> {
    let size = |i: usize| (samples[i] - fit[i]).abs();
    let far = |i: usize, limit: f64| size(i).powi(2) > limit * limit * noise.variance(fit[i]).max(noise.mean);
    let offsets = neighbours(shape);
    let isolated = |i: usize| {
        let around = offsets.iter().filter_map(|&offset| i.checked_add_signed(offset));
        far(i, DEVIATIONS)
            && around.filter(|&j| j < samples.len() && ISOLATION * size(j) > size(i)).count() < 2
    };
    let most = |i: usize, reach: usize, holds: &dyn Fn(usize) -> bool| {
        let window =
            (i.saturating_sub(reach)..samples.len().min(i + reach + 1)).filter(|&j| !samples[j].is_nan());
        2 * window.clone().filter(|&j| holds(j)).count() > window.count()
    };
    let in_series = |i: usize| {
        // The fit misses both sides of a step, but they stay level with half of their neighbours.
        let sticks_out = || most(i, REACH, &|j| (samples[i] - samples[j]) / (samples[i] - fit[i]) > 0.5);
        far(i, 1.0)
            && (isolated(i) || most(i, WINDOW, &|j| LOCAL_MEDIANS * size(j) < size(i)))
            && sticks_out()
    };
    let found: Vec<usize> =
        (0..samples.len()).filter(|&i| if shape.len() == 1 { in_series(i) } else { isolated(i) }).collect();
    let by_chance = found.len() * 2_000 < samples.len() && !found.iter().any(|&i| far(i, BEYOND_CHANCE));
    if by_chance { Vec::new() } else { found }
}

/// Flat offsets of the points around one: a few on each side in a series, the adjacent box in a field.
fn neighbours(shape: &[usize]) -> Vec<isize> {
    let reach = if shape.len() == 1 { REACH as isize } else { 1 };
    let offsets = shape.iter().fold(vec![0], |outer: Vec<isize>, &length| {
        outer.iter().flat_map(|o| (-reach..=reach).map(move |step| o * length as isize + step)).collect()
    });
    offsets.into_iter().filter(|&offset| offset != 0).collect()
}
