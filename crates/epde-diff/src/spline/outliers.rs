//! Finding samples that no smooth field and no ordinary noise explain.

use epde_data::arrays::{flat, in_pieces};

use super::Smoothed;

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

/// The flat positions of the outliers among a field's samples.
pub(super) fn find(field: &Smoothed) -> Vec<usize> {
    let (samples, fit, shape, noise) =
        (flat(&field.samples), flat(&field.fit), field.fit.shape(), &field.noise);
    let weights = field.weights.as_deref().map(flat);
    let size = |i: usize| (samples[i] - fit[i]).abs() * weights.map_or(1.0, |w| w[i].sqrt());
    let far = |i: usize, limit: f64| size(i).powi(2) > limit * limit * noise.variance(fit[i]).max(noise.mean);
    let offsets = neighbours(shape);
    let isolated = |i: usize| {
        let around = offsets.iter().filter_map(|&offset| i.checked_add_signed(offset));
        around.filter(|&j| j < samples.len() && ISOLATION * size(j) > size(i)).count() < 2
    };
    let in_series = |i: usize| {
        // The fit misses both sides of a step, but they stay level with half of their neighbours.
        let sticks_out =
            || most(i, REACH, samples, fit, |y, _| (samples[i] - y) / (samples[i] - fit[i]) > 0.5);
        let own = (samples[i] - fit[i]).abs();
        let above_median = most(i, WINDOW, samples, fit, |y, u| LOCAL_MEDIANS * (y - u).abs() < own);
        (above_median || (far(i, DEVIATIONS) && isolated(i))) && sticks_out()
    };
    let found = in_pieces(samples.len(), |piece| match shape.len() {
        1 => piece.filter(|&i| far(i, 1.0) && in_series(i)).collect::<Vec<usize>>(),
        _ => piece.filter(|&i| far(i, DEVIATIONS) && isolated(i)).collect(),
    });
    let found = found.concat();
    let by_chance = found.len() * 2_000 < samples.len() && !found.iter().any(|&i| far(i, BEYOND_CHANCE));
    if by_chance { Vec::new() } else { found }
}

/// Whether a test of a sample and its fit, false where it is missing, holds for most of those within reach of one.
fn most(i: usize, reach: usize, samples: &[f64], fit: &[f64], holds: impl Fn(f64, f64) -> bool) -> bool {
    let window = i.saturating_sub(reach)..samples.len().min(i + reach + 1);
    let votes = samples[window.clone()].iter().zip(&fit[window]);
    votes.map(|(&y, &u)| 2 * i64::from(holds(y, u)) - i64::from(!y.is_nan())).sum::<i64>() > 0
}

/// Flat offsets of the points around one: a few on each side in a series, the adjacent box in a field.
fn neighbours(shape: &[usize]) -> Vec<isize> {
    let reach = if shape.len() == 1 { REACH as isize } else { 1 };
    let offsets = shape.iter().fold(vec![0], |outer: Vec<isize>, &length| {
        outer.iter().flat_map(|o| (-reach..=reach).map(move |step| o * length as isize + step)).collect()
    });
    offsets.into_iter().filter(|&offset| offset != 0).collect()
}
