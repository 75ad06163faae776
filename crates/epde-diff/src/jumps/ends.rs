//! Readings at the start of a series that lie off its course.

use super::Series;
use super::fit::Fit;
use super::sharp::{DEGREE, NARROWEST, TELLING};

/// The fewest samples whose course the others are judged by.
const FEWEST_GOOD: usize = 13;

impl Series<'_> {
    /// The times of at most so many first samples, if they lie off the course of those after them. A spline would
    /// bend to them, and show no residual.
    pub(crate) fn bad_start(&self, kinks: &[f64], most: usize) -> &[f64] {
        let end = kinks.iter().find(|&kink| Some(kink) > self.times.first());
        let end = end.map_or(self.times.len(), |kink| self.times.partition_point(|t| t <= kink));
        let mut windows = self.halves().map(|half| end.min(2 * half)).filter(|&count| count >= 2 * NARROWEST);
        let bad = windows.find_map(|count| {
            let (times, values) = (&self.times[..count], &self.values[..count]);
            let mut without = Fit::polynomial(times, values, DEGREE);
            let smooth = without.clone().with_powers(DEGREE + 1..=DEGREE + 2);
            (1..=most.min(count - FEWEST_GOOD)).find(|&bad| {
                without = without.clone().with(|t| f64::from(t == times[bad - 1]));
                let beyond_noise = smooth.misfit() - without.misfit() > TELLING * self.variance(0..bad);
                beyond_noise
                    && without.evidence(&smooth) > TELLING + 4.0 * bad as f64
                    && self.explains(&without, &smooth, 0..count)
            })
        });
        &self.times[..bad.unwrap_or(0)]
    }

    /// The half-widths of the windows that are tried, narrowest first.
    fn halves(&self) -> impl Iterator<Item = usize> {
        let widest = (NARROWEST * self.spacing).max(4 * NARROWEST).min(self.times.len());
        let narrowest = NARROWEST.max(self.spacing / 4);
        std::iter::successors(Some(narrowest), |half| Some(2 * half)).take_while(move |&half| half <= widest)
    }
}
