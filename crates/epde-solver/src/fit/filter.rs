//! An extended Kalman filter, which keeps a solution near the data while the parameters are still wrong.
//!
//! Its errors of prediction are nearly linear in a model's coefficients, and stay bounded in chaos. The
//! slopes take its gains as given, which is close enough for a start.

use epde_linalg::{axpy, dot};

/// A solution has forgotten its first state once it magnifies a change of it by this much, in spreads.
const FORGOTTEN: f64 = 300.0;

/// Within an interval, the sensitivities have a last column for each state at the interval's start.
pub struct Filter<'a> {
    /// How far each state ranges.
    spreads: &'a [f64],
    /// The columns before those.
    width: usize,
    covariance: Vec<f64>,
    /// The correction of the state at the interval's start, and its slopes.
    shift: Vec<f64>,
    slopes: Vec<f64>,
    gain: Vec<f64>,
    /// The flow's Jacobian across the motion since the last cut, times the spreads.
    growth: Vec<f64>,
}

impl<'a> Filter<'a> {
    pub fn new(spreads: &'a [f64], width: usize) -> Self {
        let d = spreads.len();
        let mut filter = Self {
            spreads,
            width,
            covariance: vec![0.0; d * d],
            shift: vec![0.0; d],
            slopes: vec![0.0; d * width],
            gain: vec![0.0; d],
            growth: vec![0.0; d * d],
        };
        filter.cut();
        filter
    }

    /// Starts an interval in which each state may stray by this share of its variance.
    pub fn open(&mut self, values: &mut [f64], share: f64) {
        let d = self.spreads.len();
        for (i, row) in values[d..].chunks_exact_mut(self.width + d).enumerate() {
            row[self.width..].fill(0.0);
            row[self.width + i] = 1.0;
            self.covariance[i * d + i] += share * self.spreads[i].powi(2);
        }
        self.shift.fill(0.0);
        self.slopes.fill(0.0);
    }

    /// Corrects a prediction and its row of slopes for the readings so far, and then takes in its own.
    pub fn correct(&mut self, prediction: &mut f64, row: &mut [f64], reading: f64, variance: f64) {
        let (d, (row, by_state)) = (self.spreads.len(), row.split_at_mut(self.width));
        *prediction += dot(by_state, &self.shift);
        for (i, gain) in self.gain.iter_mut().enumerate() {
            axpy(by_state[i], &self.slopes[i * self.width..][..self.width], row);
            *gain = dot(&self.covariance[i * d..][..d], by_state);
        }
        let whole = variance + dot(&self.gain, by_state);
        for (i, gain) in self.gain.iter().map(|gain| gain / whole).enumerate() {
            self.shift[i] += gain * (reading - *prediction);
            axpy(-gain, row, &mut self.slopes[i * self.width..][..self.width]);
            axpy(-gain, &self.gain, &mut self.covariance[i * d..][..d]);
        }
    }

    /// Carries the correction to the interval's end, and says whether the solution should be cut there.
    pub fn close(&mut self, values: &mut [f64], rates: &[f64]) -> bool {
        let d = self.spreads.len();
        let ((states, rows), mut flow) = (values.split_at_mut(d), Vec::with_capacity(d * d));
        for (state, row) in states.iter_mut().zip(rows.chunks_exact_mut(self.width + d)) {
            let (row, by_state) = row.split_at_mut(self.width);
            *state += dot(by_state, &self.shift);
            (0..d).for_each(|j| axpy(by_state[j], &self.slopes[j * self.width..][..self.width], row));
            flow.extend_from_slice(by_state);
        }
        let product = |right: &[f64]| -> Vec<f64> {
            (0..d * d).map(|at| (0..d).map(|k| flow[at / d * d + k] * right[k * d + at % d]).sum()).collect()
        };
        let half = product(&self.covariance);
        self.covariance =
            (0..d * d).map(|at| dot(&half[at / d * d..][..d], &flow[at % d * d..][..d])).collect();
        self.growth = product(&self.growth);
        // A shift along the motion is one in time. It is large during a fast jump, and passes with it.
        let heading: Vec<f64> = rates.iter().zip(self.spreads).map(|(rate, spread)| rate / spread).collect();
        let mut forgotten = false;
        for column in 0..d {
            let mut change: Vec<f64> =
                (0..d).map(|row| self.growth[row * d + column] / self.spreads[row]).collect();
            axpy(
                -dot(&change, &heading) / dot(&heading, &heading).max(f64::MIN_POSITIVE),
                &heading,
                &mut change,
            );
            forgotten |= dot(&change, &change) > FORGOTTEN * FORGOTTEN;
            (0..d).for_each(|row| self.growth[row * d + column] = change[row] * self.spreads[row]);
        }
        if forgotten {
            self.cut();
        }
        forgotten
    }

    fn cut(&mut self) {
        self.growth.fill(0.0);
        self.growth
            .iter_mut()
            .step_by(self.spreads.len() + 1)
            .zip(self.spreads)
            .for_each(|(entry, size)| *entry = *size);
    }
}
