//! The method of lines on a periodic domain: Fourier collocation, and the exponential Runge-Kutta method
//! of Cox and Matthews (J. Comput. Phys. 176, 2002) with step doubling.
//!
//! The linear part of each rate is integrated exactly, so that high derivatives do not limit the step.

use std::collections::BTreeMap;

use epde_core::Leaf;
use epde_diff::Orders;
use ndarray::{Array1, ArrayView1, Slice, s};
use rustfft::num_complex::Complex64;

use super::Setup;
use super::fourier::{Fourier, Spectrum};
use super::known::Known;
use super::rates::{FieldRates, typical};
use crate::System;
use crate::record::Record;

/// The work of one attempt at a step, in evaluations of the rates by differences.
const ATTEMPT: f64 = 30.0;
/// No step is shorter than this share of the whole time.
const SHORTEST: f64 = 1e-13;
/// A state smaller than this share of the largest is held to the error allowed at that size.
const NEGLIGIBLE: f64 = 1e-6;

/// A system in Fourier space. Its unknowns are each state's spectrum in turn.
pub(super) struct Exponential<'a> {
    field: FieldRates<'a>,
    fourier: Fourier,
    symbols: BTreeMap<Orders, Spectrum>,
    linear: Spectrum,
    start: Spectrum,
    /// The grid's shape in space, which may repeat the first sample at the end.
    shape: Vec<usize>,
    modes: usize,
}

/// The weights of a step of one length, for each mode.
struct Step {
    length: f64,
    half_decay: Spectrum,
    half_gain: Spectrum,
    weights: [Spectrum; 3],
}

impl<'a> Exponential<'a> {
    pub fn new(system: &'a System, setup: &Setup, periods: &[usize], known: &'a Known) -> Self {
        let fourier = Fourier::new(setup.grid, periods);
        let symbols: BTreeMap<_, _> =
            system.jets().iter().map(|jet| (jet.orders, fourier.symbol(jet.orders))).collect();
        let modes = periods.iter().product();
        // Any linear part gives the same equations. This one is their slope at the mean of the start.
        let typical = |leaf| typical(system, setup, leaf);
        let linear = system.rates.iter().enumerate().flat_map(|(state, rate)| {
            let own = rate.jets().into_iter().filter(|&jet| system.state_of(jet) == Some(state));
            own.filter(|&jet| jet != system.states()[state]).fold(Spectrum::zeros(modes), |sum, jet| {
                let slope: f64 = rate.partial(Leaf::Jet(jet)).evaluate(&typical);
                if slope.is_finite() { sum + symbols[&jet.orders].mapv(|symbol| slope * symbol) } else { sum }
            })
        });
        let period = |axis: ndarray::AxisDescription| Slice::from(..periods[axis.axis.0]);
        Self {
            field: FieldRates::new(system, known, setup, periods),
            linear: linear.collect(),
            start: setup
                .start
                .iter()
                .flat_map(|state| fourier.analyse(state.slice_each_axis(period)))
                .collect(),
            shape: setup.grid.shape().split_off(1),
            fourier,
            symbols,
            modes,
        }
    }

    /// Integrates until the record is complete or halts.
    pub fn run(&mut self, tolerance: f64, record: &mut Record) {
        let (mut state, mut wish) = (self.start.clone(), record.end());
        let mut scales = self.sizes(&state);
        while let Some(wanted) = record.next() {
            let (t, target) = (record.now, wanted.min(self.field.enter(record.now)));
            let left = target - t;
            let length = left / (left / wish).ceil();
            let (whole, half) = (Step::new(&self.linear, length), Step::new(&self.linear, length / 2.0));
            let first = self.remainder(t, &state);
            let middle = self.step(&half, t, &state, &first);
            let fine = self.step(&half, t + half.length, &middle, &self.remainder(t + half.length, &middle));
            let gaps = self.sizes(&(self.step(&whole, t, &state, &first) - &fine));

            let sizes = self.sizes(&fine);
            let size = sizes.fold(0.0, |most, &size| size.max(most));
            let reached = Array1::from_shape_fn(sizes.len(), |i| sizes[i].max(scales[i]));
            let allowed =
                reached.mapv(|scale| (tolerance * scale.max(NEGLIGIBLE * size)).max(f64::MIN_POSITIVE));
            let error = (gaps / allowed).sum();
            wish = length * if error.is_nan() { 0.2 } else { (0.9 * error.powf(-0.2)).clamp(0.2, 4.0) };
            if error <= 1.0 {
                (state, scales) = (fine, reached);
                // A step that a stop cut short says nothing of the next one's length.
                wish = if length == left && target < wanted { record.end() } else { wish };
                record.advance(if length == left { target } else { record.now + length }, size);
                if length == left && target == wanted {
                    record.store(&self.values(&state));
                }
            }
            if wish < length.min(SHORTEST * record.end()) {
                record.fail();
            }
            record.spend(ATTEMPT * record.evaluation());
        }
    }

    fn step(&self, step: &Step, t: f64, state: &Spectrum, first: &Spectrum) -> Spectrum {
        let Step { length, half_decay: decay, half_gain: gain, weights } = step;
        let carried = decay * state;
        let early = &carried + &(gain * first);
        let second = self.remainder(t + length / 2.0, &early);
        let third = self.remainder(t + length / 2.0, &(&carried + &(gain * &second)));
        let last = self.remainder(t + length, &(early * decay + (&third + &third - first) * gain));
        carried * decay + &weights[0] * first + (second + third) * &weights[1] + last * &weights[2]
    }

    /// The rates less their linear part.
    fn remainder(&self, t: f64, spectra: &Spectrum) -> Spectrum {
        let part = |state: usize| s![state * self.modes..(state + 1) * self.modes];
        let mut remainder = -(&self.linear * spectra);
        let derivative =
            |state, orders| self.fourier.synthesise(&self.symbols[&orders] * &spectra.slice(part(state)));
        self.field.each(t, derivative, |state, rate| {
            remainder
                .slice_mut(part(state))
                .zip_mut_with(&self.fourier.analyse(rate), |sum, mode| *sum += mode);
        });
        remainder
    }

    /// The root mean square of each state.
    fn sizes(&self, spectra: &Spectrum) -> Array1<f64> {
        let size = |modes: ArrayView1<Complex64>| modes.iter().map(Complex64::norm_sqr).sum::<f64>().sqrt();
        spectra.exact_chunks(self.modes).into_iter().map(size).collect()
    }

    /// Each state in turn, on the whole grid.
    fn values(&self, spectra: &Spectrum) -> Vec<f64> {
        let on_grid = |modes: ArrayView1<Complex64>| {
            let axes = self
                .shape
                .iter()
                .zip(&self.fourier.shape)
                .enumerate()
                .filter(|(_, (len, period))| len > period);
            let plane =
                axes.fold(self.fourier.synthesise(modes.to_owned()), |plane, (axis, (&len, period))| {
                    plane.select(ndarray::Axis(axis), &(0..len).map(|i| i % period).collect::<Vec<_>>())
                });
            plane.iter().copied().collect::<Vec<_>>()
        };
        spectra.exact_chunks(self.modes).into_iter().flat_map(on_grid).collect()
    }
}

impl Step {
    fn new(linear: &Spectrum, length: f64) -> Self {
        let halves = linear.mapv(|rate| phi(rate * length / 2.0));
        let wholes = linear.mapv(|rate| phi(rate * length));
        let weight = |[a, b, c]: [f64; 3]| wholes.mapv(|phi| length * (a * phi[1] + b * phi[2] + c * phi[3]));
        Self {
            length,
            half_decay: halves.mapv(|phi| phi[0]),
            half_gain: halves.mapv(|phi| length / 2.0 * phi[1]),
            weights: [[1.0, -3.0, 4.0], [0.0, 2.0, -4.0], [0.0, -1.0, 4.0]].map(weight),
        }
    }
}

/// φ₀ = eᶻ to φ₃, where φₖ₊₁ = (φₖ − 1/k!)/z. Near zero that cancels, so there φ₃ comes from its series.
fn phi(z: Complex64) -> [Complex64; 4] {
    if z.norm_sqr() < 0.25 {
        let third = (4..=15).rev().fold(Complex64::ONE, |sum, k| 1.0 + sum * z * f64::from(k).recip()) / 6.0;
        let second = 0.5 + z * third;
        let first = 1.0 + z * second;
        return [1.0 + z * first, first, second, third];
    }
    let (exp, inverse) = (z.exp(), z.inv());
    let first = (exp - 1.0) * inverse;
    let second = (first - 1.0) * inverse;
    [exp, first, second, (second - 0.5) * inverse]
}
