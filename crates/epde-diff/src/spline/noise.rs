//! The noise of a field, estimated from the residuals of its fit.

use epde_data::arrays::sums;
use ndarray::Array1;

/// The gain in twice the log-likelihood that a proportional part must bring.
const PROPORTIONAL_EVIDENCE: f64 = 8.0;
/// The least variance as a share of the mean: the fit leaks about this much noise into quiet places.
const FLOOR: f64 = 1e-3;
/// No data are taken to be more precise than this share of their spread.
const PRECISION: f64 = 1e-7;
/// The variance law is fitted on about this many samples.
const SAMPLE: usize = 50_000;
/// The steps of reweighted least squares that fit it.
const REFITS: usize = 5;

/// Noise of variance `additive + proportional·u²`, correlated between neighbours.
#[derive(Clone, Debug, PartialEq)]
pub struct Noise {
    /// The variance that does not depend on the value.
    pub additive: f64,
    /// The variance for each unit of the squared value.
    pub proportional: f64,
    /// The least variance that weights may assume. Near a zero of the field, the law would otherwise
    /// promise more than the fitted value that enters it can keep.
    pub floor: f64,
    /// The variance averaged over the samples.
    pub mean: f64,
    /// The lag-one correlation along each axis.
    pub correlation: Vec<f64>,
}

impl Noise {
    /// The variance of a sample whose true value is `u`.
    pub fn variance(&self, u: f64) -> f64 {
        (self.additive + self.proportional * u * u).max(self.floor)
    }

    /// How many times more the correlation makes an average over many samples vary.
    pub fn inflation(&self) -> f64 {
        self.correlation.iter().map(|rho| (1.0 + rho) / (1.0 - rho)).product()
    }

    /// Fits the law to samples, NaN where missing, and to a fit that absorbed a share of the noise.
    pub(super) fn estimate(samples: &[f64], fit: &[f64], absorbed: f64, correlation: Vec<f64>) -> Self {
        let stride = (samples.len() / SAMPLE) | 1;
        let picked = |all: &[f64]| -> Vec<f64> {
            (0..all.len()).step_by(stride).filter(|&i| !samples[i].is_nan()).map(|i| all[i]).collect()
        };
        let (y, u) = (Array1::from(picked(samples)), Array1::from(picked(fit)));
        let (count, centre) = (y.len() as f64, y.sum() / y.len() as f64);
        let spread = y.mapv(|y| (y - centre).powi(2)).sum() / count;
        let squares = (y - &u).mapv_into(|residual| residual * residual / (1.0 - absorbed));
        let levels = u.mapv_into(|u| u * u);
        let least = (PRECISION.powi(2) * spread).max((1e-14 * centre).powi(2)).max(f64::MIN_POSITIVE.sqrt());
        let mean = (squares.sum() / count).max(least);
        let even =
            Self { additive: mean, proportional: 0.0, floor: (FLOOR * mean).max(least), mean, correlation };
        let mut law = even.clone().refitted(&levels, &squares);
        // Without a proportional part the weights are even, and another step would give the same.
        for _ in 1..REFITS {
            if law.proportional > 0.0 {
                law = law.refitted(&levels, &squares);
            }
        }
        if law.proportional <= 0.0 {
            return even;
        }
        let deviance = |variance: f64, square: f64| square / variance + variance.ln();
        let variances = levels.iter().map(|level| (law.additive + law.proportional * level).max(law.floor));
        let own: f64 = variances.zip(&squares).map(|(variance, &square)| deviance(variance, square)).sum();
        let gain = (count * deviance(mean, squares.sum() / count) - own) * (1.0 - absorbed)
            / even.inflation().sqrt();
        if gain > PROPORTIONAL_EVIDENCE { law } else { even }
    }

    /// The law with its proportional part scaled so that it accounts for exactly the energy of the
    /// residuals. Powers of the samples, less the bias that this law gives them, then err the least.
    pub(super) fn balanced(self, samples: &[f64], fit: &[f64], absorbed: f64) -> Self {
        if self.proportional == 0.0 {
            return self;
        }
        let [count, squares, levels] = sums(samples.len(), |i| match (samples[i], fit[i]) {
            (y, _) if y.is_nan() => [0.0; 3],
            (y, u) => [1.0, (y - u).powi(2), u * u],
        });
        let energy = squares / (1.0 - absorbed);
        let proportional = (energy - count * self.additive) / (levels - absorbed * energy);
        if proportional > 0.0 { Self { proportional, ..self } } else { self }
    }

    /// One step of reweighted least squares of the squared residuals on the squared values.
    fn refitted(self, levels: &Array1<f64>, squares: &Array1<f64>) -> Self {
        let (mean, least) = (self.mean, self.additive + 10.0 * self.floor);
        let weights = levels.mapv(|level| (mean / (least + self.proportional * level)).powi(2));
        let weighted = &weights * levels;
        let (s0, s1, s2) = (weights.sum(), weighted.sum(), weighted.dot(levels));
        let (t0, t1) = (weights.dot(squares), weighted.dot(squares));
        let slope = (s0 * t1 - s1 * t0) / (s0 * s2 - s1 * s1);
        let intercept = (t0 - slope * s1) / s0;
        let (additive, proportional) = match (intercept > 0.0, slope > 0.0) {
            (true, true) => (intercept, slope),
            (false, true) => (0.0, t1 / s2),
            (_, false) => (t0 / s0, 0.0),
        };
        Self { additive, proportional, ..self }
    }
}
