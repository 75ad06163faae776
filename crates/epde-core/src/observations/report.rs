//! The noise of a variable, over all runs.

use epde_data::arrays::Tally;
use epde_diff::Smoothed;

/// The noise of one variable.
#[derive(Clone, Debug, PartialEq)]
pub struct NoiseReport {
    /// The root mean square of the noise's standard deviation, in the variable's units.
    pub sigma: f64,
    /// The part of the standard deviation that does not depend on the value.
    pub additive: f64,
    /// The part that is proportional to the value, as a fraction of it.
    pub proportional: f64,
    /// The correlation between neighbouring samples, along each axis.
    pub correlation: Vec<f64>,
    /// Samples that were used.
    pub used: usize,
    /// Samples that the data lack.
    pub missing: usize,
    /// Samples that were set aside as outliers.
    pub outliers: usize,
}

pub(super) fn used(field: &Smoothed) -> usize {
    Tally::of(field.samples.view()).present
}

impl NoiseReport {
    pub(super) fn of(field: &Smoothed) -> Self {
        let (noise, used) = (&field.noise, used(field));
        Self {
            sigma: noise.mean.sqrt(),
            additive: noise.additive.sqrt(),
            proportional: noise.proportional.sqrt(),
            correlation: noise.correlation.clone(),
            used,
            missing: 0,
            outliers: field.outliers,
        }
    }

    /// Takes in another run, weighing each by its samples.
    pub(super) fn pool(&mut self, other: &Self) {
        let share = other.used as f64 / (self.used + other.used) as f64;
        let mean = |own: f64, other: f64| own + share * (other - own);
        let deviations = [
            (&mut self.sigma, other.sigma),
            (&mut self.additive, other.additive),
            (&mut self.proportional, other.proportional),
        ];
        deviations.into_iter().for_each(|(own, other)| *own = mean(own.powi(2), other.powi(2)).sqrt());
        self.correlation
            .iter_mut()
            .zip(&other.correlation)
            .for_each(|(own, &other)| *own = mean(*own, other));
        self.used += other.used;
        self.outliers += other.outliers;
    }
}
