//! The places in a series that are worth examining for a jump.

use epde_data::even_step;

use super::Series;
use super::sharp::NARROWEST;

/// Differences of this order point to them.
pub(super) const ORDER: usize = 6;
/// A place is examined if its difference is this many deviations.
const SUSPECT: f64 = 3.3;
/// The deviations are measured on about this many differences.
const SAMPLE: usize = 4_096;

impl Series<'_> {
    /// The places where the means over blocks of so many samples have the largest differences of a high order,
    /// largest first. A smooth course has next to none, and the usual size stands for the noise.
    pub(super) fn suspects(&self, block: usize) -> Vec<usize> {
        let stride = block.div_ceil(2);
        let (values, apart) = (means(&self.values, block, stride), block.div_ceil(stride));
        let times = even_step(&self.times, f64::EPSILON).is_none().then(|| means(&self.times, block, stride));
        let even = weights(std::array::from_fn(|k| k as f64));
        let place = |i: usize| (i + ORDER * apart / 2) * stride + block / 2;
        let square = |i: usize| {
            let weights =
                times.as_ref().map_or(even, |times| weights(std::array::from_fn(|k| times[i + k * apart])));
            let sum: f64 = weights.iter().enumerate().map(|(k, weight)| weight * values[i + k * apart]).sum();
            sum * sum / self.noise.variance(self.fit[place(i)])
        };
        let count = values.len().saturating_sub(ORDER * apart);
        let mut some: Vec<f64> = (0..count).step_by(count / SAMPLE + 1).map(square).collect();
        if some.len() < 2 * NARROWEST {
            return Vec::new();
        }
        let middle = some.len() / 2;
        // The median of a normal deviate's size is 0.6745.
        let limit = (SUSPECT / 0.6745).powi(2) * *some.select_nth_unstable_by(middle, f64::total_cmp).1;
        let mut large: Vec<(f64, usize)> =
            (0..count).map(|i| (square(i), i)).filter(|own| own.0 > limit).collect();
        large.sort_by(|a, b| b.0.total_cmp(&a.0));
        large.into_iter().map(|(_, i)| place(i)).collect()
    }
}

/// The weights of the divided difference at these times, scaled so that white noise keeps its variance.
fn weights(times: [f64; ORDER + 1]) -> [f64; ORDER + 1] {
    let at = times.map(|t| (t - times[0]) / (times[ORDER] - times[0]));
    let weights =
        at.map(|own| at.iter().map(|&t| if t == own { 1.0 } else { own - t }).product::<f64>().recip());
    let scale = weights.iter().map(|weight| weight * weight).sum::<f64>().sqrt().recip();
    weights.map(|weight| weight * scale)
}

/// The means over blocks that start `stride` apart.
pub(super) fn means(all: &[f64], block: usize, stride: usize) -> Vec<f64> {
    all.windows(block).step_by(stride).map(|part| part.iter().sum::<f64>() / block as f64).collect()
}
