//! Fourier transforms over periodic space axes.

use std::f64::consts::TAU;
use std::sync::Arc;

use epde_data::Grid;
use epde_diff::Orders;
use ndarray::{Array1, ArrayD, ArrayViewD};
use rustfft::num_complex::Complex64;
use rustfft::{Fft, FftDirection, FftPlannerScalar};
use transpose::transpose;

/// The modes of one plane, in the order of its samples.
pub(super) type Spectrum = Array1<Complex64>;

pub(super) struct Fourier {
    /// The samples in a period, on each axis.
    pub shape: Vec<usize>,
    lengths: Vec<f64>,
    forward: Vec<Arc<dyn Fft<f64>>>,
    inverse: Vec<Arc<dyn Fft<f64>>>,
}

impl Fourier {
    /// For the space axes of a grid, which have even steps.
    pub fn new(grid: &Grid, periods: &[usize]) -> Self {
        // The scalar transforms give the same bits on every processor.
        let mut planner = FftPlannerScalar::new();
        let mut plans = |direction| periods.iter().map(|&len| planner.plan_fft(len, direction)).collect();
        let length =
            |(axis, &period): (usize, &usize)| period as f64 * grid.step(axis + 1).unwrap_or(f64::NAN);
        Self {
            shape: periods.to_vec(),
            lengths: periods.iter().enumerate().map(length).collect(),
            forward: plans(FftDirection::Forward),
            inverse: plans(FftDirection::Inverse),
        }
    }

    /// What a space derivative multiplies each mode by.
    pub fn symbol(&self, orders: Orders) -> Spectrum {
        let factor = |axis: usize, mode: usize| {
            let (len, order) = (self.shape[axis], u32::from(orders[axis + 1]));
            let signed = if 2 * mode > len { mode as f64 - len as f64 } else { mode as f64 };
            // An odd derivative of the Nyquist mode is zero at every sample.
            let signed = if 2 * mode == len && order % 2 == 1 { 0.0 } else { signed };
            Complex64::new(0.0, TAU * signed / self.lengths[axis]).powu(order)
        };
        let modes = ndarray::indices(&self.shape[..]).into_iter();
        modes.map(|index| (0..self.shape.len()).map(|axis| factor(axis, index[axis])).product()).collect()
    }

    /// The amplitude of each mode.
    pub fn analyse(&self, values: ArrayViewD<f64>) -> Spectrum {
        let weight = (values.len() as f64).recip();
        self.transform(&self.forward, values.mapv(|value| Complex64::from(weight * value)).into_flat())
    }

    pub fn synthesise(&self, spectrum: Spectrum) -> ArrayD<f64> {
        let values = self.transform(&self.inverse, spectrum).mapv(|value| value.re);
        values.into_shape_with_order(&self.shape[..]).expect("one mode for each sample")
    }

    fn transform(&self, plans: &[Arc<dyn Fft<f64>>], mut values: Spectrum) -> Spectrum {
        let flat = values.as_slice_mut().expect("a spectrum is contiguous");
        let (rows, others) = plans.split_last().expect("a field has a space axis");
        rows.process(flat);
        let mut lines = vec![Complex64::ZERO; if others.is_empty() { 0 } else { flat.len() }];
        for (axis, plan) in others.iter().enumerate() {
            let (len, inner) = (self.shape[axis], self.shape[axis + 1..].iter().product::<usize>());
            for slab in flat.chunks_exact_mut(len * inner) {
                let lines = &mut lines[..slab.len()];
                transpose(slab, lines, inner, len);
                plan.process(lines);
                transpose(lines, slab, len, inner);
            }
        }
        values
    }
}
