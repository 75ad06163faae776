//! How much less an average is worth where samples are missing, poor or correlated.

use std::ops::Range;

use epde_data::arrays::{flat, generate};
use epde_diff::{AxisOperator, along_axes};
use ndarray::ArrayD;

use super::observed::Observed;

/// Where the samples lie less than this share as densely as at their usual pace, the spline guesses. Its
/// variance then rises steeply, up to a multiple of the noise's past which a covariance would lose its precision.
const SPARSE: f64 = 0.55;
const MOST_WIDENING: f64 = 1e7;

impl Observed {
    /// On each block, how many times more an average of a variable varies than one of complete, white samples.
    /// A block has one of the given ranges of samples on each axis.
    pub fn widening(&self, variable: usize, blocks: &[&[Range<usize>]]) -> ArrayD<f64> {
        let (field, pace) = (&self.variables[variable], self.pace(variable));
        let inflation = field.noise.inflation() * (1.0 + field.noise.pattern);
        if field.weights.is_none() && field.used() == field.samples.len() {
            return ArrayD::from_elem(Vec::from_iter(blocks.iter().map(|own| own.len())), inflation);
        }
        // A missing sample takes the spline's value, whose noise is that of the samples within its reach.
        let resolution = if pace > 1 { field.resolution.clone() } else { self.resolution() };
        let averages =
            blocks.iter().zip(self.grid().shape()).zip(resolution).map(|((blocks, n), resolution)| {
                AxisOperator::averaging(n, blocks.iter().cloned(), (n / (2 * resolution)).max(2 * (pace - 1)))
            });
        let (averages, samples): (Vec<AxisOperator>, _) = (averages.collect(), flat(&field.samples));
        let mean = |value: &(dyn Fn(usize) -> f64 + Sync)| {
            let values =
                generate(field.samples.shape(), |i| if samples[i].is_nan() { 0.0 } else { value(i) });
            along_axes(values.view(), averages.iter().enumerate())
        };
        let density = mean(&|_| 1.0);
        let sparse =
            |density: f64| ((SPARSE / pace as f64 / density).max(1.0).powi(12) / density).min(MOST_WIDENING);
        let widening = density.mapv(sparse) * inflation;
        match field.weights {
            Some(_) => {
                widening
                    * (mean(&|i| field.weight(i).recip()) / density)
                        .mapv_into(|mean| if mean.is_nan() { 1.0 } else { mean })
            }
            None => widening,
        }
    }

    /// How many rows of a series usually lie from one reading of a variable to its next.
    fn pace(&self, variable: usize) -> usize {
        let field = &self.variables[variable];
        if field.samples.ndim() > 1 || 3 * field.used() > 2 * field.samples.len() {
            return 1;
        }
        let rows: Vec<usize> = (0..field.samples.len()).filter(|&i| !field.samples[[i]].is_nan()).collect();
        let mut gaps: Vec<usize> = rows.windows(2).map(|pair| pair[1] - pair[0]).collect();
        gaps.sort_unstable();
        gaps.get(3 * gaps.len() / 4).copied().unwrap_or(1)
    }
}
