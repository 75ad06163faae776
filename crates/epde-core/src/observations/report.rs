//! The noise of a variable over all runs, and what was done with its samples.

use epde_diff::Smoothed;

use super::cuts::Cut;

/// The noise of one variable.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NoiseReport {
    /// The root mean square of the noise's standard deviation, in the variable's units.
    pub sigma: f64,
    /// The part of the standard deviation that does not depend on the value.
    pub additive: f64,
    /// The variance for each unit of the value, which is one for counts.
    pub shot: f64,
    /// The part of the standard deviation that is proportional to the value, as a fraction of it.
    pub proportional: f64,
    /// The correlation between neighbouring samples, along each axis.
    pub correlation: Vec<f64>,
    /// Whether the size of the noise was declared, and not estimated.
    pub declared: bool,
    /// Whether each point of a field keeps an offset of its own.
    pub fixed_pattern: bool,
    /// For an input that is held from each sample to the next in every run, how often it steps.
    pub steps: Option<usize>,
    /// Samples that were used.
    pub used: usize,
    /// Samples that the data lack, or that lie in parts which were left out.
    pub missing: usize,
    /// Samples that were set aside as outliers.
    pub outliers: usize,
    /// Samples that a logger filled in between readings.
    pub filled_in: usize,
    /// Samples at the limit of the sensor.
    pub clipped: usize,
    /// The cuts that this variable showed the need for.
    pub cuts: Vec<Cut>,
    /// The positions of the runs that are too short to use.
    pub short_runs: Vec<usize>,
}

impl NoiseReport {
    /// Takes in another stretch, weighing each by its samples.
    pub(super) fn add(&mut self, field: &Smoothed) {
        let (noise, used) = (&field.noise, field.used());
        tracing::debug!(resolution = ?field.resolution, ?noise, used, outliers = field.outliers, "smoothed");
        let share = used as f64 / (self.used + used) as f64;
        let mean = |own: f64, other: f64| own + share * (other - own);
        let deviations = [
            (&mut self.sigma, noise.mean),
            (&mut self.additive, noise.additive),
            (&mut self.proportional, noise.proportional),
        ];
        deviations.into_iter().for_each(|(own, variance)| *own = mean(own.powi(2), variance).sqrt());
        self.shot = mean(self.shot, noise.shot);
        self.correlation.resize(noise.correlation.len(), 0.0);
        self.correlation
            .iter_mut()
            .zip(&noise.correlation)
            .for_each(|(own, &other)| *own = mean(*own, other));
        let before = if self.used == 0 { Some(0) } else { self.steps };
        self.steps = before.zip(field.surface.switches()).map(|(before, switches)| before + switches.len());
        self.declared = field.declared;
        self.fixed_pattern |= noise.pattern > 0.0;
        self.used += used;
        self.outliers += field.outliers;
    }
}
