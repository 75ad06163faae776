//! A series that lies still until it is released.
//!
//! A system that leaves an equilibrium of its own law does so exponentially. One that is let go leaves as
//! a power of the time since then.

use super::Series;
use super::fit::Fit;

/// A rest lasts at least this many samples, and this share of the rise after it.
const SHORTEST: usize = 10;
const SHARE_OF_RISE: f64 = 0.5;
/// A series has left its rest once it is this many deviations away, and must go on to this many.
const LEFT: f64 = 4.0;
const FAR: f64 = 20.0;
/// The rise is fitted up to this share of the first excursion, and two powers of time are taken to follow it
/// to within this share.
const RISE: f64 = 0.25;
const ACCURACY: f64 = 0.002;
/// The most that a release may leave, in multiples of the noise's variance.
const MOST_MISFIT: f64 = 2.5;
/// The range of the exponential's growth over the rise, in factors of e.
const GROWTH: [f64; 2] = [0.5, 12.0];
/// A series is still if it varies by at most this many times the noise's variance.
const STILL: f64 = 1.6;

impl Series<'_> {
    /// The times at which the series is released and is seen to move, if it lies still at first and a release then explains it
    /// better than an exponential does, by this much χ².
    pub fn release(&self, margin: f64) -> Option<[f64; 2]> {
        let level = self.values.get(..SHORTEST)?.iter().sum::<f64>() / SHORTEST as f64;
        let (noise, n) = (self.noise.variance(level), self.values.len());
        let away = |i: usize| (self.values[i] - level).abs() / noise.sqrt();
        let left = (0..n - 1).find(|&i| away(i).min(away(i + 1)) > LEFT).filter(|&left| left >= SHORTEST)?;
        let rising = (left..n).scan(0.0, |peak: &mut f64, i| {
            *peak = peak.max(away(i));
            (away(i) > *peak - 2.0 * LEFT).then_some(*peak)
        });
        let peak = rising.last().filter(|&peak| peak > FAR)?;
        let end = (left + 3..n).find(|&i| away(i) > (RISE * peak).max(0.75 * FAR))?;
        let (times, last) = (&self.times[..=end], self.times[end]);
        let (still, rise) = (Fit::polynomial(times, &self.values[..=end], 0), last - times[left - 1]);
        let starts = [(times[left] - 4.0 * rise).max(times[0]), times[left]];
        let released = [[1, 2], [2, 3]]
            .map(|powers| Fit::best(starts, rise / 200.0, &|t| still.with_onset(t, 0.0, powers)));
        let (start, released) = released.into_iter().min_by(|a, b| a.1.misfit().total_cmp(&b.1.misfit()))?;
        let (_, grown) = Fit::best(GROWTH, 0.05, &|growth| {
            let exponential = |t: f64| (growth * (t - last) / rise).exp();
            still.clone().with(exponential).with(|t| exponential(t).powi(2))
        });
        let variance = self.variance(0..end + 1).max(noise * (ACCURACY * away(end)).powi(2));
        let lasts = start > times[SHORTEST - 1] && start - times[0] > SHARE_OF_RISE * (last - start);
        let fits = released.misfit() < MOST_MISFIT * released.dof() * variance;
        let wins = grown.misfit() - released.misfit() > margin * noise * self.noise.inflation();
        (lasts && fits && wins).then_some([start, times[left]])
    }

    /// Whether the series varies by no more than its noise before this time.
    pub fn is_still_until(&self, time: f64) -> bool {
        let count = self.times.partition_point(|&t| t < time);
        count < 2 || {
            let still = Fit::polynomial(&self.times[..count], &self.values[..count], 0);
            still.misfit() < (STILL * still.dof() + LEFT * still.dof().sqrt()) * self.variance(0..count)
        }
    }
}
