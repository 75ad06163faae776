//! Seeded Gaussian noise, for experiments on robustness.

use rand::{SeedableRng, rngs::StdRng};
use rand_distr::{Distribution, StandardNormal};
use serde::{Deserialize, Serialize};

use crate::Dataset;

/// How the size of added noise follows the field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NoiseKind {
    /// The standard deviation at a sample is the level times that sample's magnitude.
    Proportional,
    /// The standard deviation is the level times the field's root mean square over all runs.
    Rms,
    /// The standard deviation is the level, in the field's own units.
    Absolute,
}

impl Dataset {
    /// A copy with independent Gaussian noise added to the fields, and none to the inputs.
    ///
    /// `level` is finite; as a fraction, 0.01 is one per cent. Missing samples stay missing.
    #[must_use]
    pub fn with_noise(&self, kind: NoiseKind, level: f64, seed: u64) -> Dataset {
        let mut rng = StdRng::seed_from_u64(seed);
        let mut noisy = self.clone();
        for field in 0..self.field_count() {
            let rms = self.rms(field);
            for run in &mut noisy.runs {
                for value in run.values_mut(field) {
                    let scale = match kind {
                        NoiseKind::Proportional => value.abs(),
                        NoiseKind::Rms => rms,
                        NoiseKind::Absolute => 1.0,
                    };
                    let draw: f64 = StandardNormal.sample(&mut rng);
                    *value += level * scale * draw;
                }
            }
        }
        noisy
    }
}
