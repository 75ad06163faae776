//! Periodic domains of one or two axes, and their Fourier transforms.

use std::f64::consts::TAU;
use std::sync::Arc;

use epde_data::Axis;
use ndarray::{Array1, Zip};
use rustfft::num_complex::Complex64;
use rustfft::{Fft, FftDirection, FftPlanner};

/// A periodic grid centred on 0. Fields and spectra on it are flat, with `y` running fastest.
pub(crate) struct Space {
    /// The length and the number of samples of `x` and `y`. A line has one sample on `y`.
    sides: [(f64, usize); 2],
    forward: [Arc<dyn Fft<f64>>; 2],
    inverse: [Arc<dyn Fft<f64>>; 2],
    /// The wave vector of each mode.
    pub(crate) modes: Array1<[f64; 2]>,
}

impl Space {
    pub(crate) fn line(length: f64, samples: usize) -> Self {
        Self::plane((length, samples), (1.0, 1))
    }

    pub(crate) fn plane(x: (f64, usize), y: (f64, usize)) -> Self {
        let wavenumber = |(length, count): (f64, usize), i: usize| {
            TAU / length * if 2 * i <= count { i as f64 } else { i as f64 - count as f64 }
        };
        let mut planner = FftPlanner::new();
        Self {
            sides: [x, y],
            forward: [x, y].map(|(_, count)| planner.plan_fft(count, FftDirection::Forward)),
            inverse: [x, y].map(|(_, count)| planner.plan_fft(count, FftDirection::Inverse)),
            modes: (0..x.1 * y.1).map(|i| [wavenumber(x, i / y.1), wavenumber(y, i % y.1)]).collect(),
        }
    }

    fn coordinates(&self, side: usize) -> Vec<f64> {
        let (length, count) = self.sides[side];
        (0..count).map(|i| length * (i as f64 / count as f64 - 0.5)).collect()
    }

    /// The axes, with their coordinates.
    pub(crate) fn axes(&self) -> Vec<(Axis, Vec<f64>)> {
        let both = [(Axis::X, self.coordinates(0)), (Axis::Y, self.coordinates(1))];
        both.into_iter().filter(|(_, coordinates)| coordinates.len() > 1).collect()
    }

    /// A function of `x` and `y` at every point.
    pub(crate) fn sample(&self, field: impl Fn(f64, f64) -> f64) -> Array1<f64> {
        let (xs, ys, field) = (self.coordinates(0), self.coordinates(1), &field);
        xs.iter().flat_map(|&x| ys.iter().map(move |&y| field(x, y))).collect()
    }

    /// A smooth field of size about 1 with no symmetry: the first `count` harmonics along `x`, and as
    /// many oblique ones on a plane. Each `variant` has other phases.
    pub(crate) fn ripples(&self, count: u8, variant: u8) -> Array1<f64> {
        let [(width, _), (height, rows)] = self.sides;
        let waves: Vec<[f64; 3]> = (1..=count)
            .flat_map(|m| [(m, 0), (m - 1, count + 1 - m)].into_iter().take(rows.min(2)))
            .zip(1..)
            .map(|((along_x, along_y), n)| {
                let across = if n % 4 == 0 { -f64::from(along_y) } else { f64::from(along_y) };
                let phase = f64::from(n) * (1.7 * f64::from(n) + 2.3 * f64::from(variant));
                [TAU * f64::from(along_x) / width, TAU * across / height, phase]
            })
            .collect();
        let size = 1.0 / (2.0 * waves.len() as f64).sqrt();
        self.sample(|x, y| {
            size * waves.iter().map(|[k, l, phase]| (k * x + l * y + phase).cos()).sum::<f64>()
        })
    }

    pub(crate) fn spectrum(&self, field: &Array1<f64>) -> Array1<Complex64> {
        self.transform(&self.forward, field.mapv(Complex64::from))
    }

    /// The real part of the field with this spectrum.
    pub(crate) fn field(&self, spectrum: Array1<Complex64>) -> Array1<f64> {
        let scale = 1.0 / spectrum.len() as f64;
        self.transform(&self.inverse, spectrum).mapv(|value| value.re * scale)
    }

    /// A linear operator applied to a field, from the symbols of ∂x and ∂y.
    pub(crate) fn apply(
        &self,
        field: &Array1<f64>,
        symbol: impl Fn(Complex64, Complex64) -> Complex64,
    ) -> Array1<f64> {
        self.filtered(&self.spectrum(field), symbol)
    }

    /// The same for the field with this spectrum.
    pub(crate) fn filtered(
        &self,
        spectrum: &Array1<Complex64>,
        symbol: impl Fn(Complex64, Complex64) -> Complex64,
    ) -> Array1<f64> {
        let modes = Zip::from(spectrum).and(&self.modes);
        self.field(modes.map_collect(|mode, &[k, l]| mode * symbol(imaginary(k), imaginary(l))))
    }

    fn transform(
        &self,
        [along_x, along_y]: &[Arc<dyn Fft<f64>>; 2],
        values: Array1<Complex64>,
    ) -> Array1<Complex64> {
        let transposed = |values: Vec<Complex64>, columns: usize| -> Vec<Complex64> {
            (0..columns).flat_map(|column| values[column..].iter().step_by(columns).copied()).collect()
        };
        let (mut values, _) = values.into_raw_vec_and_offset();
        if along_y.len() == 1 {
            along_x.process(&mut values);
            return values.into();
        }
        along_y.process(&mut values);
        values = transposed(values, along_y.len());
        along_x.process(&mut values);
        transposed(values, along_x.len()).into()
    }
}

pub(crate) fn imaginary(value: f64) -> Complex64 {
    Complex64::new(0.0, value)
}
