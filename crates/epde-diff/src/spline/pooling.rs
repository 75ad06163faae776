//! One law of noise for several runs, which short ones could not estimate alone.

use epde_data::arrays::flat;

use super::colour::Colour;
use super::noise::Residuals;
use super::{Noise, Smoothed};

/// The choice of a spline's size moves the estimate of a variance by about this share.
const SCATTER: f64 = 0.2;
/// The runs disagree if Bartlett's statistic lies this many deviations above its expectation.
const DEVIATIONS: f64 = 3.0;

impl Smoothed {
    /// Gives these series of one variable a common law of noise, if their noise is white and the residuals of
    /// each agree with that law. Says whether it did.
    pub fn share_noise(series: &mut [&mut Self]) -> bool {
        if series.len() < 2 || series.iter().any(|own| own.noise.inflation() != 1.0 || own.is_held()) {
            return false;
        }
        let parts = series.iter().map(|own| Residuals {
            samples: flat(&own.samples),
            fit: flat(&own.fit),
            weights: own.weights.as_deref().map(flat),
            absorbed: own.size as f64 / own.used() as f64,
        });
        let parts: Vec<Residuals> = parts.collect();
        let law = Noise::estimate(&parts, &[Colour::WHITE]);
        let deviance = |(own, part): (&&mut Self, &Residuals)| {
            let squares = (0..part.fit.len()).map(|i| part.square(i) / law.variance(part.fit[i]));
            let ratio = squares.filter(|square| !square.is_nan()).sum::<f64>() / own.used() as f64;
            let dof = own.used().saturating_sub(own.size) as f64;
            (ratio - 1.0 - ratio.ln()) * dof / (1.0 + dof * SCATTER * SCATTER / 2.0)
        };
        let others = (series.len() - 1) as f64;
        let agree = series.iter().zip(&parts).map(deviance).sum::<f64>()
            < 1.2 * others + DEVIATIONS * (2.0 * others).sqrt();
        for own in series.iter_mut().filter(|_| agree) {
            own.noise = own.noise.with_law(&law, flat(&own.fit));
        }
        agree
    }
}
