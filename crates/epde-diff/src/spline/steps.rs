//! An input that goes in steps, whether it was recorded as it was set or measured with noise.

use epde_data::arrays::flat;
use ndarray::{ArrayD, ArrayViewD};

use super::colour::Colour;
use super::noise::Residuals;
use super::smoothed::check_magnitude;
use super::{Noise, Smoothed, Surface};
use crate::{Orders, is_held};

/// A measured input steps where two neighbours differ by this many times the median difference, which is
/// five deviations.
const STEP: f64 = 7.4;
/// Between its steps it may vary by this many times the variance that neighbours show.
const LEVEL: f64 = 1.25;
/// The fewest samples for each of its levels, on average.
const DWELL: usize = 4;

impl Smoothed {
    /// An input over these times as a level that is held from each step to the next, if it is one.
    pub fn held(times: &[f64], values: ArrayViewD<f64>) -> Option<Self> {
        check_magnitude(values.view()).ok()?;
        let samples: ArrayD<f64> = values.as_standard_layout().into_owned();
        let present = times.iter().zip(&samples).filter(|(_, y)| !y.is_nan());
        let present: Vec<(f64, f64)> = present.map(|(&t, &y)| (t, y)).collect();
        let exact = is_held(flat(&samples));
        let mut changes: Vec<f64> = present.windows(2).map(|pair| (pair[1].1 - pair[0].1).abs()).collect();
        let (middle, variance) = (changes.len() / 2, |changes: &[f64]| {
            changes.iter().map(|d| d * d).sum::<f64>() / (2 * changes.len()) as f64
        });
        changes.get(middle)?;
        let step = if exact { 0.0 } else { STEP * *changes.select_nth_unstable_by(middle, f64::total_cmp).1 };
        let dwells: Vec<&[(f64, f64)]> = present.chunk_by(|a, b| (a.1 - b.1).abs() <= step).collect();
        if !exact && (step == 0.0 || dwells.len() < 2 || DWELL * dwells.len() > present.len()) {
            return None;
        }
        let level = |dwell: &&[(f64, f64)]| {
            dwell[0].1 + dwell.iter().map(|(_, y)| y - dwell[0].1).sum::<f64>() / dwell.len() as f64
        };
        // The last level lasts a step past the end, so that a change at the last sample has a piece too.
        let end = 2.0 * times[times.len() - 1] - times[times.len() - 2];
        let breaks: Vec<f64> = dwells.iter().map(|dwell| dwell[0].0).chain([end]).collect();
        let surface = Surface::steps(&breaks, dwells.iter().map(level).collect());
        let fit = surface.evaluate(&[times], Orders::NONE);
        let samples = if exact { fit.clone() } else { samples };
        let absorbed = (dwells.len() as f64 / present.len() as f64).min(0.995);
        let residuals = Residuals { samples: flat(&samples), fit: flat(&fit), weights: None, absorbed };
        let noise = Noise::estimate(&[residuals], &[Colour::WHITE]).scaled(if exact { 0.0 } else { 1.0 });
        changes.retain(|&change| change <= step);
        let (resolution, size) = (vec![1], dwells.len());
        (exact || noise.mean < (LEVEL + 3.0 / (changes.len() as f64).sqrt()) * variance(&changes)).then_some(
            Self {
                surface,
                fit,
                samples,
                weights: None,
                noise,
                resolution,
                size,
                outliers: 0,
                declared: false,
            },
        )
    }

    /// Whether this is an input that goes in steps.
    pub fn is_held(&self) -> bool {
        self.surface.switches().is_some()
    }
}
