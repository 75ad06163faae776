//! The noise of a field, estimated from the residuals of its fit.

/// The gain in twice the log-likelihood that a proportional part must bring.
const PROPORTIONAL_EVIDENCE: f64 = 8.0;
/// The least variance as a share of the mean: the fit leaks about this much noise into quiet places.
const FLOOR: f64 = 1e-3;
/// No data are taken to be more precise than this share of their spread.
const PRECISION: f64 = 1e-7;
/// The variance law is fitted on about this many samples.
const SAMPLE: usize = 50_000;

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
        let pairs =
            samples.iter().zip(fit).step_by((samples.len() / SAMPLE) | 1).filter(|(y, _)| !y.is_nan());
        let (levels, squares): (Vec<f64>, Vec<f64>) =
            pairs.clone().map(|(y, u)| (u * u, (y - u).powi(2) / (1.0 - absorbed))).unzip();
        let count = levels.len() as f64;
        let centre = pairs.clone().map(|(y, _)| y).sum::<f64>() / count;
        let spread = pairs.map(|(y, _)| (y - centre).powi(2)).sum::<f64>() / count;
        let least = (PRECISION.powi(2) * spread).max((1e-14 * centre).powi(2)).max(f64::MIN_POSITIVE.sqrt());
        let mean = (squares.iter().sum::<f64>() / count).max(least);
        let even =
            Self { additive: mean, proportional: 0.0, floor: (FLOOR * mean).max(least), mean, correlation };
        let law = (0..5).fold(even.clone(), |law, _| law.refitted(&levels, &squares));
        let deviance = |law: &Self| -> f64 {
            let variances =
                levels.iter().map(|level| (law.additive + law.proportional * level).max(law.floor));
            variances.zip(&squares).map(|(variance, square)| square / variance + variance.ln()).sum()
        };
        let gain = (deviance(&even) - deviance(&law)) * (1.0 - absorbed) / even.inflation().sqrt();
        if law.proportional > 0.0 && gain > PROPORTIONAL_EVIDENCE { law } else { even }
    }

    /// The law with its proportional part scaled so that it accounts for exactly the energy of the
    /// residuals. Powers of the samples, less the bias that this law gives them, then err the least.
    pub(super) fn balanced(self, samples: &[f64], fit: &[f64], absorbed: f64) -> Self {
        let pairs = samples.iter().zip(fit).filter(|(y, _)| !y.is_nan());
        let [count, squares, levels] =
            pairs.fold([0.0; 3], |[n, s, l], (y, u)| [n + 1.0, s + (y - u).powi(2), l + u * u]);
        let energy = squares / (1.0 - absorbed);
        let proportional = (energy - count * self.additive) / (levels - absorbed * energy);
        if self.proportional > 0.0 && proportional > 0.0 { Self { proportional, ..self } } else { self }
    }

    /// One step of reweighted least squares of the squared residuals on the squared values.
    fn refitted(self, levels: &[f64], squares: &[f64]) -> Self {
        let [mut s0, mut s1, mut s2, mut t0, mut t1] = [0.0; 5];
        for (level, square) in levels.iter().zip(squares) {
            let weight =
                (self.mean / (self.additive + self.proportional * level + 10.0 * self.floor)).powi(2);
            s0 += weight;
            s1 += weight * level;
            s2 += weight * level * level;
            t0 += weight * square;
            t1 += weight * level * square;
        }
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
