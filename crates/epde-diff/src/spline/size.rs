//! How many spline functions each axis needs.

use epde_data::arrays::flat;
use epde_linalg::dot;
use ndarray::{Array2, ArrayViewD, Axis, CowArray, IxDyn, Slice};

use super::colour::Colour;
use super::kinks::{Kinks, MOST_USED};
use super::stretch::Stretch;
use crate::DiffError;

/// Oversmoothing biases, while leftover noise averages out later, so the chosen size grows by this.
const RAISE: f64 = 1.5;
/// Sizes are judged on about this many values, from lines spread over the grid.
const SAMPLE: usize = 16_384;
/// Long lines are judged on stretches of this many samples, which must need this many functions.
const STRETCH: usize = 1_024;
const TELLING: usize = 30;
/// The colour of a series' noise is judged on this many samples, which shows slow filters too.
const SERIES_STRETCH: usize = 8_192;
/// In fewer samples than this, a signal that they barely resolve could not be told from coloured noise.
const FEWEST_FOR_COLOUR: usize = 64;

/// The size to fit with, given the size that cross-validation chose.
pub(super) fn raised(size: usize, samples: usize) -> usize {
    ((size as f64 * RAISE).min(MOST_USED * samples as f64) as usize).max(size)
}

/// Lines of samples along one axis, side by side. Only a series has weights.
pub(super) struct Lines<'a> {
    points: &'a [f64],
    weights: Option<&'a [f64]>,
    values: CowArray<'a, f64, IxDyn>,
}

impl<'a> Lines<'a> {
    pub fn new(
        values: ArrayViewD<'a, f64>,
        axis: usize,
        points: &'a [f64],
        weights: Option<&'a [f64]>,
    ) -> Self {
        let values = match values.ndim() {
            1 => values.insert_axis(Axis(1)).into(),
            _ => some_lines(values, axis).into_dyn().into(),
        };
        Self { points, weights, values }
    }

    /// Up to `length` samples, `stride` apart. `place` runs from 0 at the start to 1 at the end.
    fn stretch(&self, place: f64, length: usize, stride: usize) -> Stretch {
        let length = (length * stride).min(self.points.len());
        let first = (place * (self.points.len() - length) as f64) as usize;
        let pick =
            |all: &[f64]| all[first..first + length].iter().step_by(stride).copied().collect::<Vec<f64>>();
        let part = Slice::from(first..first + length).step_by(stride as isize);
        let mut values = self.values.slice_axis(Axis(0), part).as_standard_layout().into_owned();
        values -= &(values.sum_axis(Axis(0)) / values.len_of(Axis(0)) as f64);
        let weights = self.weights.map(pick);
        let rows = flat(&values).chunks_exact(values.len_of(Axis(1))).enumerate();
        let energy = rows.map(|(i, row)| weights.as_ref().map_or(1.0, |w| w[i]) * dot(row, row)).sum();
        Stretch { points: pick(self.points), weights, values, energy }
    }

    /// The colours that the noise may have, likeliest first; none if it looks white.
    pub fn colours(&self, kinks: &[f64], series: bool) -> Result<Vec<Colour>, DiffError> {
        let n = self.points.len();
        let length = if series {
            SERIES_STRETCH
        } else if n > 3 * STRETCH {
            STRETCH
        } else {
            n
        };
        let stretch = self.stretch(0.5, length, 1);
        if n < FEWEST_FOR_COLOUR || (!series && stretch.is_level()?) {
            return Ok(Vec::new());
        }
        Ok(Colour::candidates(&stretch.bands(Kinks::general(kinks, n))?, stretch.points.len(), series))
    }

    /// The form of kinks at these times that minimises generalised cross-validation.
    pub fn best_form<'k>(&self, times: &'k [f64]) -> Result<Kinks<'k>, DiffError> {
        let stretches = self.stretches(times, 1);
        let mut best = (f64::INFINITY, Kinks::NONE);
        for form in Kinks::forms(times) {
            let scores = stretches.iter().map(|stretch| Ok(stretch.best_size(0.0, form)?.score.ln()));
            let score = scores.sum::<Result<f64, DiffError>>()?;
            best = if score < best.0 { (score, form) } else { best };
        }
        Ok(best.1)
    }

    /// The size that minimises generalised cross-validation, for noise with this lag-one correlation. Long
    /// lines get that of their busiest stretch. Where a stretch holds too little of the signal to tell, it
    /// is thinned to cover more.
    pub fn best_size(&self, correlation: f64, kinks: Kinks) -> Result<usize, DiffError> {
        let (n, mut stride) = (self.points.len(), 1);
        loop {
            let (stretches, mut size, mut dof) = (self.stretches(kinks.times, stride), 0, 0);
            for stretch in &stretches {
                let choice = stretch.best_size(correlation.powi(stride as i32), kinks)?;
                (size, dof) = (size.max(choice.size), dof.max(choice.dof));
            }
            let covered = if stretches.len() == 1 { n } else { n.min(STRETCH * stride) };
            if dof >= TELLING || covered == n {
                return Ok(size * n / covered);
            }
            stride *= 4;
        }
    }

    /// Short lines whole. Of long ones, stretches at the start, the middle and the end, or at such kinks.
    fn stretches(&self, kinks: &[f64], stride: usize) -> Vec<Stretch> {
        let n = self.points.len();
        let at_kink = |share: f64| {
            let kink = kinks.get((share * kinks.len().saturating_sub(1) as f64) as usize)?;
            Some(self.points.partition_point(|t| t < kink) as f64 / n as f64)
        };
        match n > 3 * STRETCH {
            true => [0.0, 0.5, 1.0]
                .map(|share| self.stretch(at_kink(share).unwrap_or(share), STRETCH, stride))
                .into(),
            false => vec![self.stretch(0.0, n, 1)],
        }
    }
}

/// Lines along an axis that are spread over the others, as columns.
fn some_lines(values: ArrayViewD<f64>, axis: usize) -> Array2<f64> {
    let n = values.len_of(Axis(axis));
    let count = values.len() / n;
    // An odd stride does not fall in step with the other axes of a typical grid.
    let stride = (count / (SAMPLE / n).max(8)) | 1;
    let mut lines = Array2::zeros((n, count.div_ceil(stride)));
    let picked = values.lanes(Axis(axis)).into_iter().step_by(stride);
    lines.columns_mut().into_iter().zip(picked).for_each(|(mut line, lane)| line.assign(&lane));
    lines
}
