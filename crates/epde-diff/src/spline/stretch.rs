//! What splines of each size leave of some samples.

use std::f64::consts::SQRT_2;

use epde_data::arrays::flat;
use epde_linalg::dot;
use ndarray::ArrayD;

use super::colour::{Band, Filter};
use super::fit::AxisFit;
use super::kinks::{Kinks, Space};
use super::normal::Line;
use crate::DiffError;

/// The ratio between the sizes that are tried.
const GROWTH: f64 = 1.25;
/// Cross-validation charges each function this many times, which stops it from chasing noise by chance.
const DOF_PRICE: f64 = 1.4;
/// The largest size that is tried, as a share of the samples.
const MOST_TRIED: f64 = 0.6;
/// The fewest functions that a band may end at.
const FEWEST_IN_BAND: f64 = 7.0;
/// The least rise from the top octave of a field to the next that suggests correlated noise.
const LEAST_RISE: f64 = 1.4;
/// Residual energy below this share of the total is rounding.
const ROUNDING: f64 = 1e-13;

/// A part of some lines, each less its mean, whose residuals after a fit can be measured.
pub(super) struct Stretch {
    pub points: Vec<f64>,
    pub weights: Option<Vec<f64>>,
    pub values: ArrayD<f64>,
    pub energy: f64,
}

/// The best size for a stretch, with its score and the functions that it determines.
pub(super) struct Choice {
    pub score: f64,
    pub size: usize,
    pub dof: usize,
}

impl Stretch {
    fn residual(&self, space: Space) -> Result<f64, DiffError> {
        let kept = if self.values.len() == self.points.len() {
            let line = Line {
                points: &self.points,
                weights: self.weights.as_deref(),
                values: Some(flat(&self.values)),
            };
            let (factor, mut kept) = line.normal(&space)?;
            factor.forward(&mut kept);
            kept
        } else {
            AxisFit::new(&self.points, space)?.compress(self.values.view(), 0).into_raw_vec_and_offset().0
        };
        Ok((self.energy - dot(&kept, &kept)).max(ROUNDING * self.energy))
    }

    /// The size that minimises generalised cross-validation, for noise with this lag-one correlation.
    pub fn best_size(&self, correlation: f64, kinks: Kinks) -> Result<Choice, DiffError> {
        let n = self.points.len() as f64;
        let mut size = (n / 2.0).clamp(2.0, 6.0);
        let (most, mut best) = ((MOST_TRIED * n).max(size), Choice { score: f64::INFINITY, size: 2, dof: 0 });
        let mut tried = 0;
        loop {
            let space = kinks.space(&self.points, size as usize);
            let (dof, band) = (space.dof, space.dof as f64 / n);
            if dof as f64 > most {
                return Ok(best);
            } else if dof == best.dof {
                best.size = size as usize;
            } else if dof > tried {
                let residual = self.residual(space)?;
                let kept = 1.0 - Filter::Autoregressive(correlation).share(band);
                let score = residual / (kept * (1.0 - DOF_PRICE * band));
                if score < best.score {
                    best = Choice { score, size: size as usize, dof };
                }
                if residual <= ROUNDING * self.energy {
                    return Ok(best);
                }
            }
            if size >= most {
                return Ok(best);
            }
            (size, tried) = ((size * GROWTH).max(size + 1.0).min(most), dof);
        }
    }

    /// The energy in half octaves from the top down, and last in all that is slower.
    pub fn bands(&self, kinks: Kinks) -> Result<Vec<Band>, DiffError> {
        let n = self.points.len();
        let lines = (self.values.len() / n) as f64;
        // Of the cosines that the functions stand for, the first has the frequency zero.
        let frequency = |dof: usize| if dof == n { 1.0 } else { (dof as f64 - 0.5) / n as f64 };
        let band = |below: (usize, f64), above: (usize, f64)| Band {
            low: frequency(below.0),
            high: frequency(above.0),
            energy: (below.1 - above.1).max(ROUNDING * self.energy),
            dof: lines * (above.0 - below.0) as f64,
        };
        let (mut bands, mut above) = (Vec::new(), (n, 0.0));
        let sizes = std::iter::successors(Some(n as f64 / SQRT_2), |size| Some(size / SQRT_2));
        for size in sizes.take_while(|&size| size >= FEWEST_IN_BAND) {
            let space = kinks.space(&self.points, size as usize);
            if space.dof as f64 * GROWTH < above.0 as f64 {
                let below = (space.dof, self.residual(space)?);
                bands.push(band(below, std::mem::replace(&mut above, below)));
            }
        }
        // The slowest wave holds most of a wandering's energy.
        bands.push(Band { dof: 2.0 * lines, ..band((1, self.energy), above) });
        Ok(bands)
    }

    /// Whether the top two octaves are about level, as those of white noise are.
    pub fn is_level(&self) -> Result<bool, DiffError> {
        let n = self.points.len();
        let above = |size: usize| self.residual(Kinks::NONE.space(&self.points, size));
        let (top, both) = (above(n / 2)?, above(n / 4)?);
        Ok((both - top) / ((n / 2 - n / 4) as f64) < LEAST_RISE * top / (n - n / 2) as f64)
    }
}
