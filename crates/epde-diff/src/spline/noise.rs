//! The noise of a field, estimated from the residuals of its fit.

use epde_data::arrays::sums;
use ndarray::Array1;

use super::colour::Colour;

/// The gain in twice the log-likelihood that a part which grows with the value must bring.
const EVIDENCE: f64 = 8.0;
/// The least variance as a share of the mean: the fit leaks about this much noise into quiet places.
const FLOOR: f64 = 1e-3;
/// No data are taken to be more precise than this share of their spread.
const PRECISION: f64 = 1e-7;
/// The variance law is fitted on about this many samples.
const SAMPLE: usize = 50_000;
/// The steps of reweighted least squares that fit it.
const REFITS: usize = 5;

/// Noise of variance `additive + shot·u + proportional·u²`, correlated between neighbours.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Noise {
    /// The variance that does not depend on the value.
    pub additive: f64,
    /// The variance for each unit of the value, which is one for counts.
    pub shot: f64,
    /// The variance for each unit of the squared value.
    pub proportional: f64,
    /// The least variance that weights may assume. Near a zero of the field, the law would otherwise
    /// promise more than the fitted value that enters it can keep.
    pub floor: f64,
    /// The variance averaged over the samples.
    pub mean: f64,
    /// The lag-one correlation along each axis.
    pub correlation: Vec<f64>,
    /// Along each axis, how many times more the correlation makes an average over many samples vary.
    pub inflations: Vec<f64>,
    /// A bound on the variance that a fixed offset of each point adds to an average, as a multiple of the rest.
    pub pattern: f64,
}

/// Samples, NaN where missing, and a fit that absorbed a share of their noise.
#[derive(Clone, Copy)]
pub(super) struct Residuals<'a> {
    pub samples: &'a [f64],
    pub fit: &'a [f64],
    pub weights: Option<&'a [f64]>,
    pub absorbed: f64,
}

impl Residuals<'_> {
    /// An unbiased estimate of the variance that the law gives a sample.
    pub fn square(&self, i: usize) -> f64 {
        (self.samples[i] - self.fit[i]).powi(2) * self.weights.map_or(1.0, |w| w[i]) / (1.0 - self.absorbed)
    }
}

/// The variance of rounding in these values.
fn least_variance(values: &Array1<f64>) -> f64 {
    let centre = values.sum() / values.len() as f64;
    let spread = values.mapv(|y| (y - centre).powi(2)).sum() / values.len() as f64;
    (PRECISION.powi(2) * spread).max((1e-14 * centre).powi(2)).max(f64::MIN_POSITIVE.sqrt())
}

impl Noise {
    /// Shot noise is weighed as if at least this many events were expected.
    pub const FEWEST_EVENTS: f64 = 0.5;

    /// The variance of a sample whose true value is `u`.
    pub fn variance(&self, u: f64) -> f64 {
        (self.additive + (self.shot + self.proportional * u) * u).max(self.floor)
    }

    /// How many times more the correlation makes an average over many samples vary.
    pub fn inflation(&self) -> f64 {
        self.inflations.iter().product()
    }

    /// The same noise with its variance multiplied by a factor.
    pub fn scaled(&self, factor: f64) -> Self {
        let [additive, shot, proportional, floor, mean] =
            [self.additive, self.shot, self.proportional, self.floor, self.mean].map(|v| v * factor);
        Self { additive, shot, proportional, floor, mean, ..self.clone() }
    }

    /// Whether the variance is the same for every value.
    pub fn is_even(&self) -> bool {
        self.shot == 0.0 && self.proportional == 0.0
    }

    /// This noise with the three parts of another's variance, for a field with these values.
    pub(super) fn with_law(&self, law: &Self, fit: &[f64]) -> Self {
        let values = Array1::from_iter(fit.iter().copied().step_by((fit.len() / SAMPLE) | 1));
        let Self { additive, shot, proportional, .. } = *law;
        let floor = least_variance(&values).max(Self::FEWEST_EVENTS * shot * shot);
        let bare = Self { additive, shot, proportional, floor, ..self.clone() };
        let mean = values.mapv(|u| bare.variance(u)).sum() / values.len() as f64;
        Self { mean, floor: floor.max(FLOOR * mean), ..bare }
    }

    /// Fits one law to the residuals of some fits, whose noise has this colour along each axis.
    pub(super) fn estimate(parts: &[Residuals], colours: &[Colour]) -> Self {
        let stride = (parts.iter().map(|part| part.fit.len()).sum::<usize>() / SAMPLE) | 1;
        let picked = |value: &dyn Fn(&Residuals, usize) -> f64| -> Array1<f64> {
            let of_part = |part: &Residuals| -> Vec<f64> {
                let first = |(chunk, ys): (usize, &[f64])| {
                    Some(chunk * stride + ys.iter().position(|y| !y.is_nan())?)
                };
                part.samples.chunks(stride).enumerate().filter_map(first).map(|i| value(part, i)).collect()
            };
            parts.iter().flat_map(of_part).collect()
        };
        let (u, squares) = (picked(&|part, i| part.fit[i]), picked(&|part, i| part.square(i)));
        let (count, least) = (u.len() as f64, least_variance(&u));
        let mean = (squares.sum() / count).max(least);
        let even = Self {
            additive: mean,
            floor: (FLOOR * mean).max(least),
            mean,
            correlation: colours.iter().map(|colour| colour.filter.correlation()).collect(),
            inflations: colours.iter().map(|colour| colour.inflation()).collect(),
            ..Self::default()
        };
        let absorbed = parts.iter().map(|part| part.absorbed).sum::<f64>() / parts.len() as f64;
        let deviance = |law: &Self| {
            let of = |(&u, square): (&f64, &f64)| square / law.variance(u) + law.variance(u).ln();
            u.iter().zip(&squares).map(of).sum::<f64>() * (1.0 - absorbed) / even.inflation().sqrt()
        };
        let Some((additive, proportional)) = even.line(&u.pow2(), &squares) else { return even };
        let relative = Self { additive, proportional, ..even.clone() };
        let positive = parts.iter().all(|part| !part.samples.iter().any(|&y| y < 0.0));
        let counted = positive.then(|| even.line(&u.mapv(|u| u.max(0.0)), &squares)).flatten();
        let counted = counted.map(|(additive, shot)| Self {
            additive,
            shot,
            floor: even.floor.max(Self::FEWEST_EVENTS * shot * shot),
            ..even.clone()
        });
        let laws = [(0.0, even.clone()), (EVIDENCE, relative)]
            .into_iter()
            .chain(counted.map(|law| (1.5 * EVIDENCE, law)));
        let best = laws.map(|(price, law)| (price + deviance(&law), law)).min_by(|a, b| a.0.total_cmp(&b.0));
        match (best, parts) {
            (Some((_, law)), &[field]) if colours.len() > 1 => law.balanced(field),
            (best, _) => best.map_or(even, |(_, law)| law),
        }
    }

    /// The law with its proportional part scaled so that it accounts for exactly the energy of the
    /// residuals. Powers of the samples, less the bias that this law gives them, then err the least.
    fn balanced(self, residuals: Residuals) -> Self {
        if self.proportional == 0.0 {
            return self;
        }
        let [count, energy, levels] = sums(residuals.fit.len(), |i| match residuals.square(i) {
            square if square.is_nan() => [0.0; 3],
            square => [1.0, square, residuals.fit[i].powi(2)],
        });
        let proportional = (energy - count * self.additive) / (levels - residuals.absorbed * energy);
        if proportional > 0.0 { Self { proportional, ..self } } else { self }
    }

    /// The intercept and the slope of the squared residuals against some levels, by reweighted least squares
    /// from this even noise. Nothing if they do not rise.
    fn line(&self, levels: &Array1<f64>, squares: &Array1<f64>) -> Option<(f64, f64)> {
        (0..REFITS).try_fold((self.mean, 0.0), |(intercept, slope), _| {
            let least = intercept + 10.0 * self.floor;
            let weights = levels.mapv(|level| (self.mean / (least + slope * level)).powi(2));
            let weighted = &weights * levels;
            let (s0, s1, s2) = (weights.sum(), weighted.sum(), weighted.dot(levels));
            let (t0, t1) = (weights.dot(squares), weighted.dot(squares));
            let slope = (s0 * t1 - s1 * t0) / (s0 * s2 - s1 * s1);
            let intercept = (t0 - slope * s1) / s0;
            (slope > 0.0).then_some(if intercept > 0.0 { (intercept, slope) } else { (0.0, t1 / s2) })
        })
    }
}
