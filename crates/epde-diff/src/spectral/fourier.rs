//! Filters and derivatives along one periodic axis.

use std::f64::consts::TAU;
use std::sync::Arc;

use ndarray::{ArrayD, ArrayViewD, Axis};
use realfft::num_complex::Complex64;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

/// The transforms of one periodic axis, and the band of frequencies that it keeps.
pub(super) struct FourierAxis {
    axis: Axis,
    /// The wavenumber of the first mode.
    fundamental: f64,
    /// The number of modes kept, the mean included.
    kept: usize,
    forward: Arc<dyn RealToComplex<f64>>,
    inverse: Arc<dyn ComplexToReal<f64>>,
}

impl FourierAxis {
    /// An axis that repeats after `period` samples, with every mode kept.
    pub(super) fn new(axis: usize, period: usize, step: f64) -> Self {
        let mut planner = RealFftPlanner::new();
        Self {
            axis: Axis(axis),
            fundamental: TAU / (period as f64 * step),
            kept: period / 2 + 1,
            forward: planner.plan_fft_forward(period),
            inverse: planner.plan_fft_inverse(period),
        }
    }

    /// Cuts the band where the field's expected squared error is least (Mallows' Cp).
    ///
    /// The highest quarter of the spectrum gives the level of the noise. Dropping a mode saves its noise
    /// and loses its signal, so it pays where the mode's power is under twice that level.
    pub(super) fn without_noise(mut self, values: &ArrayViewD<f64>) -> Self {
        let mut power = vec![0.0; self.forward.complex_len()];
        self.each_spectrum(values, |spectrum| {
            power.iter_mut().zip(spectrum).for_each(|(power, mode)| *power += mode.norm_sqr());
        });
        let top = &power[power.len() * 3 / 4..];
        let noise = top.iter().sum::<f64>() / top.len() as f64;
        let (mut saving, mut best) = (0.0, 0.0);
        for mode in (1..power.len()).rev() {
            saving += 2.0 * noise - power[mode];
            if saving > best {
                (best, self.kept) = (saving, mode);
            }
        }
        self
    }

    /// A derivative of the kept band; order 0 only filters.
    pub(super) fn differentiate(&self, values: &ArrayViewD<f64>, order: usize) -> ArrayD<f64> {
        let period = self.forward.len();
        let factor = |mode: usize| Complex64::new(0.0, mode as f64 * self.fundamental).powu(order as u32);
        let mut factors: Vec<_> = (0..self.kept).map(|mode| factor(mode) / period as f64).collect();
        factors.resize(self.forward.complex_len(), Complex64::ZERO);
        if period.is_multiple_of(2) {
            // An odd derivative of the Nyquist mode is zero at every sample.
            factors[period / 2].im = 0.0;
        }

        let mut result = ArrayD::zeros(values.shape());
        let mut lanes = result.lanes_mut(self.axis).into_iter();
        let (mut line, mut scratch) = (self.inverse.make_output_vec(), self.inverse.make_scratch_vec());
        self.each_spectrum(values, |spectrum| {
            spectrum.iter_mut().zip(&factors).for_each(|(mode, factor)| *mode *= factor);
            // The buffers fit the plan, so the transform fails only if a factor overflowed.
            self.inverse
                .process_with_scratch(spectrum, &mut line, &mut scratch)
                .unwrap_or_else(|_| line.fill(f64::NAN));
            let lane = lanes.next().expect("the result has the shape of the values");
            lane.into_iter().zip(line.iter().cycle()).for_each(|(entry, &value)| *entry = value);
        });
        result
    }

    /// Visits the spectrum of each line along the axis, in the order of `lanes`.
    fn each_spectrum(&self, values: &ArrayViewD<f64>, mut visit: impl FnMut(&mut [Complex64])) {
        let (mut line, mut spectrum) = (self.forward.make_input_vec(), self.forward.make_output_vec());
        let mut scratch = self.forward.make_scratch_vec();
        for lane in values.lanes(self.axis) {
            line.iter_mut().zip(lane).for_each(|(entry, &value)| *entry = value);
            self.forward
                .process_with_scratch(&mut line, &mut spectrum, &mut scratch)
                .expect("the plan made the buffers");
            visit(&mut spectrum);
        }
    }
}
