//! The noise of each field, from the residuals of a fit, and whether they look like noise.

use super::pieces::{Piece, Prediction, Reading};

/// The gain in twice the log-likelihood that a part in proportion to the value must bring.
const PROPORTIONAL_EVIDENCE: f64 = 3.0;
/// The additive parts that are tried with it lie this many to a decade below the field's size, down to the finest.
const PER_DECADE: i32 = 4;
/// No reading is taken to be more precise than this share of its field's size.
const FINEST: f64 = 1e-8;
/// A field with fewer degrees of freedom shares the others' relative noise.
pub const FEWEST_FOR_OWN: f64 = 3.0;
/// The variance law is fitted on about this many readings.
const SAMPLE: usize = 4000;
/// A statistic is beyond chance at this many standard deviations.
const BEYOND_CHANCE: f64 = 3.2;
/// The batches whose means show a slow pattern.
const BATCHES: usize = 16;

/// Noise of variance `additive + linear·|u| + proportional·u²`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Variance {
    /// The variance that does not depend on the value.
    pub additive: f64,
    /// That for each unit of the value, which is one for counts.
    pub linear: f64,
    /// That for each unit of the squared value.
    pub proportional: f64,
}

impl Variance {
    /// The variance of a reading whose true value is `u`.
    pub fn at(&self, u: f64) -> f64 {
        self.additive + self.linear * u.abs() + self.proportional * u * u
    }

    /// That of a reading of a field of some size, unless it has a bar of its own.
    pub(super) fn of(&self, reading: &Reading, level: f64, size: f64) -> f64 {
        reading.bar.unwrap_or_else(|| self.at(level)).max((FINEST * size).powi(2))
    }
}

/// A reading after a fit.
#[derive(Clone, Copy)]
pub struct Residual {
    pub level: f64,
    pub square: f64,
    /// The share of its noise that the fit left in it: one less its leverage.
    pub freedom: f64,
}

/// The laws that a field of some size may have, but for a factor, each with its price in deviance. The even one
/// comes first.
pub fn priced_shapes(size: f64) -> impl Iterator<Item = (f64, Variance)> {
    let mixed = move |step: i32| {
        let knee = size * 10f64.powf(-f64::from(step) / f64::from(PER_DECADE));
        (PROPORTIONAL_EVIDENCE, Variance { additive: knee * knee, linear: 0.0, proportional: 1.0 })
    };
    [(0.0, Variance { additive: 1.0, ..Variance::default() })]
        .into_iter()
        .chain((1 - PER_DECADE..=6 * PER_DECADE).map(mixed))
}

/// The law of each field, by restricted maximum likelihood.
pub fn estimate(fields: &[Vec<Residual>], sizes: &[f64], even_only: bool) -> Vec<Variance> {
    let freedom = |residuals: &[Residual]| residuals.iter().map(|residual| residual.freedom).sum::<f64>();
    let relative =
        |(own, size): (&Vec<Residual>, &f64)| own.iter().map(|r| r.square).sum::<f64>() / (size * size);
    let pooled = fields.iter().zip(sizes).map(relative).sum::<f64>()
        / fields.iter().map(|own| freedom(own)).sum::<f64>().max(1.0);
    let law = |(own, &size): (&Vec<Residual>, &f64)| {
        if freedom(own) < FEWEST_FOR_OWN {
            return Variance { additive: pooled * size * size, ..Variance::default() };
        }
        let sample: Vec<Residual> = own.iter().step_by((own.len() / SAMPLE) | 1).copied().collect();
        let shapes = priced_shapes(size).take(if even_only { 1 } else { usize::MAX });
        let judged = shapes.map(|(price, shape)| (scaled(shape, &sample).1 + price, shape));
        let best = judged.reduce(|best, next| if next.0 < best.0 { next } else { best }).unwrap_or_default();
        scaled(best.1, own).0
    };
    fields.iter().zip(sizes).map(law).collect()
}

/// The multiple of a law that fits best, and its deviance.
fn scaled(shape: Variance, residuals: &[Residual]) -> (Variance, f64) {
    let [freedom, squares, logarithms] =
        residuals.iter().fold([0.0; 3], |[n, squares, logarithms], residual| {
            let variance = shape.at(residual.level);
            [
                n + residual.freedom,
                squares + residual.square / variance,
                logarithms + residual.freedom * variance.ln(),
            ]
        });
    let scale = squares / freedom;
    let law =
        Variance { additive: scale * shape.additive, linear: 0.0, proportional: scale * shape.proportional };
    (law, logarithms + freedom * scale.ln())
}

/// What is left in the residuals besides white noise.
#[derive(Clone, Copy, Debug)]
pub struct Pattern {
    /// Their variance over that of their white part, for the worst field; one if chance explains it.
    pub excess: f64,
    /// By how much their correlation makes an average vary more.
    pub inflation: f64,
}

impl Pattern {
    /// By the correlation of neighbouring readings, and by the means of batches of them.
    pub fn of(pieces: &[Piece], predictions: &[Prediction], weights: &[Vec<f64>], fields: usize) -> Self {
        let mut pattern = Self { excess: 1.0, inflation: 1.0 };
        for field in 0..fields {
            let mut residuals = Vec::new();
            for ((piece, prediction), weights) in pieces.iter().zip(predictions).zip(weights) {
                let readings = piece.readings.iter().zip(&prediction.values).zip(weights);
                let own = readings.filter(|((reading, _), weight)| reading.field == field && **weight > 0.0);
                residuals
                    .extend(own.map(|((reading, value), weight)| (reading.value - value) * weight.sqrt()));
            }
            let most = pattern.inflation;
            let (count, squares) = (residuals.len() as f64, epde_linalg::dot(&residuals, &residuals));
            let correlation = residuals.windows(2).map(|pair| pair[0] * pair[1]).sum::<f64>() / squares;
            if correlation * count.sqrt() > BEYOND_CHANCE {
                pattern.excess = pattern.excess.max(1.0 / (1.0 - correlation));
                pattern.inflation = pattern.inflation.max((1.0 + correlation) / (1.0 - correlation));
            }
            let batches = residuals.chunks(residuals.len().div_ceil(BATCHES).max(1));
            let slow = batches.map(|batch| batch.iter().sum::<f64>().powi(2)).sum::<f64>() / squares;
            if is_beyond_chance(slow, BATCHES as f64) {
                pattern.excess = pattern.excess.max(1.0 + slow * BATCHES as f64 / count);
                pattern.inflation = pattern.inflation.max(slow);
            }
            pattern.inflation = pattern.inflation.min(most.max(count));
        }
        pattern
    }

    pub fn is_white(&self) -> bool {
        self.excess == 1.0
    }
}

/// Whether a χ² per degree of freedom is too large for chance, by Wilson and Hilferty's approximation.
pub fn is_beyond_chance(mean: f64, dof: f64) -> bool {
    let variance = 2.0 / (9.0 * dof);
    mean.cbrt() > 1.0 - variance + BEYOND_CHANCE * variance.sqrt()
}
