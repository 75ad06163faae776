//! Builds an operator from a rule that gives the weights of one window of samples.

use epde_data::Grid;

use crate::{AxisOperator, DiffError};

/// The operator whose row for each sample of an axis weighs a window around it: `width` samples where they can be
/// centred, and the `end_width` samples at the nearer end where they cannot.
///
/// `weights` takes the window's coordinates relative to the sample, and gives `None` if they are too
/// crowded to weigh. On an even grid it is called once for all the centred windows.
pub(crate) fn windowed(
    grid: &Grid,
    axis: usize,
    width: usize,
    end_width: usize,
    mut weights: impl FnMut(&[f64]) -> Option<Vec<f64>>,
) -> Result<AxisOperator, DiffError> {
    let (coordinates, step) = (grid.coordinates(axis), grid.step(axis));
    let (count, needed) = (coordinates.len(), width.max(end_width));
    if count < needed {
        return Err(DiffError::TooFewSamples { needed, found: count });
    }
    let mut row = |i: usize, start: usize, len: usize| {
        let offset =
            |j: usize| step.map_or(coordinates[j] - coordinates[i], |step| (j as f64 - i as f64) * step);
        weights(&(start..start + len).map(offset).collect::<Vec<_>>())
            .ok_or(DiffError::Crowded { coordinate: coordinates[i] })
    };
    let (mut operator, centred) = (AxisOperator::empty(count), width / 2..count + width / 2 + 1 - width);
    for i in 0..centred.start {
        operator.push(0, &row(i, 0, end_width)?);
    }
    for (start, i) in centred.clone().enumerate().take(if step.is_some() { 1 } else { count }) {
        operator.push(start, &row(i, start, width)?);
    }
    if step.is_some() {
        operator.slide(centred.len() - 1);
    }
    for i in centred.end..count {
        operator.push(count - end_width, &row(i, count - end_width, end_width)?);
    }
    Ok(operator)
}
