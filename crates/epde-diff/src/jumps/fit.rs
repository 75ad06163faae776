//! Small least-squares fits around one place in a series.

use std::ops::RangeInclusive;

use epde_linalg::{axpy, dot};

/// A column counts as a sum of the earlier ones if no more than this share of its norm is new.
const DEPENDENT: f64 = 1e-9;
/// So many widths from its middle, a rounded corner is the sharp one.
const SETTLED: f64 = 20.0;
/// A search tries this many intervals, and then as many around the best point.
const INTERVALS: usize = 8;

/// What some functions leave of samples, by Gram–Schmidt.
#[derive(Clone)]
pub(super) struct Fit<'a> {
    times: &'a [f64],
    units: Vec<Vec<f64>>,
    residuals: Vec<f64>,
    /// The coefficient of the function that came last.
    pub last: f64,
}

impl<'a> Fit<'a> {
    /// The fit of a polynomial.
    pub fn polynomial(times: &'a [f64], values: &[f64], degree: i32) -> Self {
        Self { times, units: Vec::new(), residuals: values.to_vec(), last: 0.0 }.with_powers(0..=degree)
    }

    /// The fit with these powers of time too.
    pub fn with_powers(self, powers: RangeInclusive<i32>) -> Self {
        let (first, last) = (self.times[0], self.times[self.times.len() - 1]);
        let scale = 2.0 / (last - first);
        powers.fold(self, |fit, power| fit.with(|t| (scale * (t - first) - 1.0).powi(power)))
    }

    /// The fit with one more function of time.
    pub fn with(mut self, function: impl Fn(f64) -> f64) -> Self {
        let mut column: Vec<f64> = self.times.iter().map(|&t| function(t)).collect();
        let before = dot(&column, &column).sqrt();
        self.units.iter().for_each(|unit| axpy(-dot(unit, &column), unit, &mut column));
        let norm = dot(&column, &column).sqrt();
        if norm > DEPENDENT * before {
            column.iter_mut().for_each(|x| *x /= norm);
            let overlap = dot(&column, &self.residuals);
            axpy(-overlap, &column, &mut self.residuals);
            self.last = overlap / norm;
            self.units.push(column);
        }
        self
    }

    /// The fit with these powers of the time since `start`, each zero before it. A `width` rounds the corner.
    pub fn with_onset(&self, start: f64, width: f64, powers: [i32; 2]) -> Self {
        let length = self.times[self.times.len() - 1] - self.times[0];
        let onset = |t: f64, power: i32| match (t - start) / width {
            _ if t < start - SETTLED * width => 0.0,
            _ if t >= start + SETTLED * width => ((t - start) / length).powi(power),
            x if power == 0 => 1.0 / (1.0 + (-x).exp()),
            x => (width / length * (x.max(0.0) + (-x.abs()).exp().ln_1p())).powi(power),
        };
        (powers[0]..=powers[1]).fold(self.clone(), |fit, power| fit.with(|t| onset(t, power)))
    }

    /// The sum of the squared residuals.
    pub fn misfit(&self) -> f64 {
        dot(&self.residuals, &self.residuals).max(f64::MIN_POSITIVE)
    }

    /// The samples less the functions.
    pub fn dof(&self) -> f64 {
        (self.residuals.len() - self.units.len()) as f64
    }

    /// Twice the logarithm of the likelihood ratio of this fit to another, each at the noise that it leaves.
    /// Residuals that follow one another count as fewer.
    pub fn evidence(&self, other: &Self) -> f64 {
        let lagged =
            (dot(&self.residuals[1..], &self.residuals[..self.residuals.len() - 1]) / self.misfit()).max(0.0);
        (self.dof() * (1.0 - lagged) / (1.0 + lagged)).max(self.dof().min(4.0))
            * (other.misfit() / self.misfit()).ln()
    }

    /// The value in a range, to this precision, whose fit leaves the least; and that fit.
    pub fn best([low, high]: [f64; 2], precision: f64, fit: &dyn Fn(f64) -> Self) -> (f64, Self) {
        let step = (high - low) / INTERVALS as f64;
        let tried = (0..=INTERVALS).map(|i| low + i as f64 * step).map(|value| (value, fit(value)));
        let best = tried.min_by(|a, b| a.1.misfit().total_cmp(&b.1.misfit())).expect("some value is tried");
        let closer = [(best.0 - step).max(low), (best.0 + step).min(high)];
        if step > precision && closer != [low, high] { Self::best(closer, precision, fit) } else { best }
    }
}
