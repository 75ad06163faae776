//! How many spline functions each axis needs.

use std::f64::consts::PI;

use epde_data::arrays::flat;
use epde_linalg::dot;
use ndarray::{Array2, ArrayD, ArrayViewD, Axis, CowArray, IxDyn, Slice};

use super::fit::AxisFit;
use crate::DiffError;

/// The ratio between the sizes that are tried.
const GROWTH: f64 = 1.25;
/// Cross-validation charges each function this many times, which stops it from chasing noise by chance.
const DOF_PRICE: f64 = 1.4;
/// The largest size that is tried, and the largest that is used, as shares of the samples.
const MOST_TRIED: f64 = 0.6;
const MOST_USED: f64 = 0.8;
/// Oversmoothing biases, while leftover noise averages out later, so the chosen size grows by this.
const RAISE: f64 = 1.5;
/// Sizes are judged on about this many values, from lines spread over the grid.
const SAMPLE: usize = 16_384;
/// Long lines are judged on stretches of this many samples, which must need this many functions.
const STRETCH: usize = 1_024;
const TELLING: usize = 30;
/// The fewest functions that an octave may end at, and the least rise from the top octave to the next
/// that suggests correlated noise.
const FEWEST_IN_OCTAVE: usize = 8;
const LEAST_RISE: f64 = 1.4;
/// Residual energy below this share of the total is rounding.
const ROUNDING: f64 = 1e-13;

/// The size to fit with, given the size that cross-validation chose.
pub(super) fn raised(size: usize, samples: usize) -> usize {
    ((size as f64 * RAISE).min(MOST_USED * samples as f64) as usize).max(size)
}

/// Lines of samples along one axis, side by side. Only a series has weights.
pub(super) struct Lines<'a> {
    points: &'a [f64],
    weights: Option<&'a [f64]>,
    values: CowArray<'a, f64, IxDyn>,
}

/// A part of some lines, each less its mean, whose residuals after a fit can be measured.
struct Stretch {
    points: Vec<f64>,
    weights: Option<Vec<f64>>,
    values: ArrayD<f64>,
    energy: f64,
}

impl<'a> Lines<'a> {
    pub fn new(
        values: ArrayViewD<'a, f64>,
        axis: usize,
        points: &'a [f64],
        weights: Option<&'a [f64]>,
    ) -> Self {
        let values = match values.ndim() {
            1 => values.insert_axis(Axis(1)).into(),
            _ => some_lines(values, axis).into_dyn().into(),
        };
        Self { points, weights, values }
    }

    /// Up to `length` samples, `stride` apart. `place` runs from 0 at the start to 1 at the end.
    fn stretch(&self, place: f64, length: usize, stride: usize) -> Stretch {
        let length = (length * stride).min(self.points.len());
        let first = (place * (self.points.len() - length) as f64) as usize;
        let pick =
            |all: &[f64]| all[first..first + length].iter().step_by(stride).copied().collect::<Vec<f64>>();
        let part = Slice::from(first..first + length).step_by(stride as isize);
        let mut values = self.values.slice_axis(Axis(0), part).as_standard_layout().into_owned();
        values -= &(values.sum_axis(Axis(0)) / values.len_of(Axis(0)) as f64);
        let weights = self.weights.map(pick);
        let rows = flat(&values).chunks_exact(values.len_of(Axis(1))).enumerate();
        let energy = rows.map(|(i, row)| weights.as_ref().map_or(1.0, |w| w[i]) * dot(row, row)).sum();
        Stretch { points: pick(self.points), weights, values, energy }
    }

    /// The lag-one correlation of the noise, or zero if it looks white.
    pub fn correlation(&self) -> Result<f64, DiffError> {
        let n = self.points.len();
        self.stretch(0.5, if n > 3 * STRETCH { STRETCH } else { n }, 1).correlation()
    }

    /// The size that minimises generalised cross-validation, for noise with this lag-one correlation.
    pub fn best_size(&self, correlation: f64) -> Result<usize, DiffError> {
        match self.points.len() {
            n if n > 3 * STRETCH => self.size_from_stretches(correlation),
            n => self.stretch(0.0, n, 1).best_size(correlation),
        }
    }

    /// The size for long lines, from the busiest of a few stretches. Where a stretch holds too little of
    /// the signal to tell, it is thinned to cover more.
    fn size_from_stretches(&self, correlation: f64) -> Result<usize, DiffError> {
        let (n, mut stride) = (self.points.len(), 1);
        loop {
            let sizes = [0.0, 0.5, 1.0]
                .map(|place| self.stretch(place, STRETCH, stride).best_size(correlation.powi(stride as i32)));
            let size = sizes.into_iter().try_fold(0, |most, size| size.map(|size| size.max(most)))?;
            if size >= TELLING || STRETCH * stride >= n {
                return Ok(size * n / n.min(STRETCH * stride));
            }
            stride *= 4;
        }
    }
}

/// Lines along an axis that are spread over the others, as columns.
fn some_lines(values: ArrayViewD<f64>, axis: usize) -> Array2<f64> {
    let n = values.len_of(Axis(axis));
    let count = values.len() / n;
    // An odd stride does not fall in step with the other axes of a typical grid.
    let stride = (count / (SAMPLE / n).max(8)) | 1;
    let mut lines = Array2::zeros((n, count.div_ceil(stride)));
    let picked = values.lanes(Axis(axis)).into_iter().step_by(stride);
    lines.columns_mut().into_iter().zip(picked).for_each(|(mut line, lane)| line.assign(&lane));
    lines
}

impl Stretch {
    fn residual(&self, size: usize) -> Result<f64, DiffError> {
        let kept = AxisFit::new(&self.points, self.weights.as_deref(), size)?.compress(self.values.view(), 0);
        Ok((self.energy - dot(flat(&kept), flat(&kept))).max(ROUNDING * self.energy))
    }

    fn best_size(&self, correlation: f64) -> Result<usize, DiffError> {
        let n = self.points.len() as f64;
        let (mut size, mut best) = ((n / 2.0).clamp(2.0, 6.0), (f64::INFINITY, 0));
        let most = (MOST_TRIED * n).max(size);
        loop {
            let (band, residual) = (size.floor() / n, self.residual(size as usize)?);
            let score = residual / ((1.0 - low_band_share(correlation, band)) * (1.0 - DOF_PRICE * band));
            if score < best.0 {
                best = (score, size as usize);
            }
            if size >= most || residual <= ROUNDING * self.energy {
                return Ok(best.1);
            }
            size = (size * GROWTH).max(size + 1.0).min(most);
        }
    }

    /// Compares the energy in the top octaves. White noise is level across them, first-order
    /// autoregressive noise rises by at most four times an octave, and a smooth signal far faster.
    /// Lower octaves join for as long as they follow the same law. If all follow that of a random walk,
    /// nothing tells a signal from the noise, and the noise is taken to be one.
    fn correlation(&self) -> Result<f64, DiffError> {
        let n = self.points.len();
        let lines = (self.values.len() / n) as f64;
        let (mut bands, mut above) = (Vec::new(), (n, 0.0));
        while above.0 / 2 >= FEWEST_IN_OCTAVE {
            let below = (above.0 / 2, self.residual(above.0 / 2)?);
            let [low, high] = [below.0, above.0].map(|size| size as f64 / n as f64);
            bands.push(Band {
                low,
                high,
                energy: below.1 - above.1,
                dof: lines * (above.0 - below.0) as f64,
            });
            above = below;
            if matches!(&bands[..], [top, next] if next.energy / next.dof < LEAST_RISE * top.energy / top.dof)
            {
                return Ok(0.0);
            }
        }
        // Spline spaces only approximate bands, so the tolerances grow with the data.
        let values = lines * n as f64;
        let fits = |bands: &[Band], rho: f64| {
            let misfit = deviance(bands, rho);
            misfit < 6.0 + 2.0 * bands.len() as f64 + 0.005 * values
                && deviance(bands, 0.0) - misfit > 12.0 + 0.02 * values
        };
        let random_walk = 1.0 - 1.0 / n as f64;
        if bands.len() >= 3 && fits(&bands, random_walk) {
            return Ok(random_walk);
        }
        let best = |count: usize| {
            let candidates =
                (0..100).map(|i| f64::from(i) / 100.0).map(|rho| (deviance(&bands[..count], rho), rho));
            let (_, rho) = candidates.fold((f64::INFINITY, 0.0), |a, b| if b.0 < a.0 { b } else { a });
            fits(&bands[..count], rho).then_some(rho)
        };
        Ok((3..=bands.len()).map_while(best).last().unwrap_or(0.0))
    }
}

/// The energy between two frequencies, given as shares of the highest.
struct Band {
    low: f64,
    high: f64,
    energy: f64,
    dof: f64,
}

/// Whittle's deviance of the bands' energies for noise with this correlation, at its best scale.
fn deviance(bands: &[Band], correlation: f64) -> f64 {
    let level = |band: &Band| {
        band.energy / (low_band_share(correlation, band.high) - low_band_share(correlation, band.low))
    };
    let scale = bands.iter().map(|band| band.dof * level(band)).sum::<f64>()
        / bands.iter().map(|band| band.dof).sum::<f64>();
    bands.iter().map(|band| band.dof * (scale / level(band)).ln()).sum()
}

/// The share of the variance of first-order autoregressive noise that lies in the lowest `band` of
/// the frequencies, which is what a spline with that share of the samples as functions absorbs.
pub(super) fn low_band_share(correlation: f64, band: f64) -> f64 {
    if band >= 1.0 {
        return 1.0;
    }
    2.0 / PI * ((1.0 + correlation) / (1.0 - correlation) * (PI / 2.0 * band).tan()).atan()
}
