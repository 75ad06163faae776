//! Periodic equations, solved by Fourier collocation and the exponential Runge-Kutta scheme of Cox and
//! Matthews (J. Comput. Phys. 176, 2002).

use std::f64::consts::TAU;

use epde_data::{Axis, Dataset};
use ndarray::{Array1, ArrayD, Zip};
use rustfft::num_complex::Complex64;

use crate::integrate::steps;
use crate::space::{Space, imaginary};

type Spectrum = Array1<Complex64>;

/// The equations `state_t = linear·state + rest(state)` for `N` fields.
pub(crate) struct Pde<const N: usize> {
    /// One letter for each of the leading fields. The others are not recorded.
    pub(crate) names: &'static str,
    pub(crate) space: Space,
    /// The number of snapshots, and the time between them.
    pub(crate) snapshots: (usize, f64),
    /// The number of steps between snapshots.
    pub(crate) substeps: usize,
    pub(crate) start: fn(&Space) -> [Array1<f64>; N],
    /// Each field's linear operator, which is solved exactly, from the symbols of ∂x and ∂y.
    pub(crate) linear: fn(Complex64, Complex64) -> [Complex64; N],
    pub(crate) rest: fn(&State<N>) -> [Array1<f64>; N],
}

/// The fields at one time.
pub(crate) struct State<'a, const N: usize> {
    pub(crate) space: &'a Space,
    spectra: &'a [Spectrum; N],
}

impl<const N: usize> State<'_, N> {
    pub(crate) fn value(&self, field: usize) -> Array1<f64> {
        self.space.field(self.spectra[field].clone())
    }

    /// A linear operator applied to a field, from the symbols of ∂x and ∂y.
    pub(crate) fn apply(
        &self,
        field: usize,
        symbol: impl Fn(Complex64, Complex64) -> Complex64,
    ) -> Array1<f64> {
        self.space.filtered(&self.spectra[field], symbol)
    }

    pub(crate) fn dx(&self, field: usize) -> Array1<f64> {
        self.apply(field, |dx, _| dx)
    }
}

/// The scheme's factors for one mode.
struct Factors {
    half_decay: Complex64,
    half_gain: Complex64,
    /// The weights of the first slope, of each middle one and of the last.
    weights: [Complex64; 3],
}

impl Factors {
    /// The formulas cancel badly near 0, so each is taken as its mean over a circle around the point
    /// (Kassam and Trefethen, SIAM J. Sci. Comput. 26, 2005). The circle stays clear of 0 too.
    fn new(linear: Complex64, step: f64) -> Self {
        const POINTS: u8 = 24;
        let centre = linear * step;
        let (points, radius) = if centre.norm() < 0.5 { (POINTS, 1.0) } else { (1, 0.0) };
        let mut means = [Complex64::ZERO; 4];
        for point in 0..points {
            let z = centre + Complex64::from_polar(radius, TAU * f64::from(point) / f64::from(points));
            let (exp, cube) = (z.exp(), z * z * z);
            let values = [
                ((z / 2.0).exp() - 1.0) / z,
                (-4.0 - z + exp * (4.0 - 3.0 * z + z * z)) / cube,
                2.0 * (2.0 + z + exp * (z - 2.0)) / cube,
                (-4.0 - 3.0 * z - z * z + exp * (4.0 - z)) / cube,
            ];
            means.iter_mut().zip(values).for_each(|(mean, value)| *mean += value * step / f64::from(points));
        }
        let [half_gain, weights @ ..] = means;
        Self { half_decay: (centre / 2.0).exp(), half_gain, weights }
    }
}

impl<const N: usize> Pde<N> {
    pub(crate) fn solve(self) -> Dataset {
        let (space, (count, interval)) = (&self.space, self.snapshots);
        let step = interval / self.substeps as f64;
        let factors: [Array1<Factors>; N] = std::array::from_fn(|field| {
            space.modes.map(|&[k, l]| Factors::new((self.linear)(imaginary(k), imaginary(l))[field], step))
        });

        let mut fields = (self.start)(space);
        let mut records = fields.each_ref().map(|field| field.to_vec());
        for _ in 1..count {
            // Going through the real fields also drops the imaginary part, which rounding would let grow.
            let spectra = fields.each_ref().map(|field| space.spectrum(field));
            let spectra = (0..self.substeps).fold(spectra, |spectra, _| self.advance(&factors, &spectra));
            fields = spectra.map(|spectrum| space.field(spectrum));
            records.iter_mut().zip(&fields).for_each(|(record, field)| record.extend(field));
        }

        let axes = [vec![(Axis::T, steps(count, interval))], space.axes()].concat();
        let shape: Vec<usize> = axes.iter().map(|(_, coordinates)| coordinates.len()).collect();
        let arrays =
            records.map(|record| ArrayD::from_shape_vec(&*shape, record).expect("one value for each point"));
        let names = self.names.split_inclusive(|_| true);
        Dataset::on_grid(axes, names.zip(arrays).collect()).expect("the solution is finite")
    }

    fn advance(&self, factors: &[Array1<Factors>; N], state: &[Spectrum; N]) -> [Spectrum; N] {
        let slope = |spectra: &[Spectrum; N]| {
            (self.rest)(&State { space: &self.space, spectra }).map(|rate| self.space.spectrum(&rate))
        };
        let half_step = |from: &[Spectrum; N], slope: &[Spectrum; N]| -> [Spectrum; N] {
            std::array::from_fn(|field| {
                let modes = Zip::from(&factors[field]).and(&from[field]).and(&slope[field]);
                modes
                    .map_collect(|factors, from, slope| factors.half_decay * from + factors.half_gain * slope)
            })
        };
        let first = slope(state);
        let midway = half_step(state, &first);
        let second = slope(&midway);
        let third = slope(&half_step(state, &second));
        let last =
            slope(&half_step(&midway, &std::array::from_fn(|field| &third[field] * 2.0 - &first[field])));
        std::array::from_fn(|field| {
            let modes = Zip::from(&factors[field]).and(&state[field]);
            let middle = &second[field] + &third[field];
            modes.and(&first[field]).and(&middle).and(&last[field]).map_collect(
                |factors, state, first, middle, last| {
                    let [a, b, c] = factors.weights;
                    factors.half_decay * factors.half_decay * state + a * first + b * middle + c * last
                },
            )
        })
    }
}
