//! Builds an operator from a rule that gives the weights of one window of samples.

use epde_data::Grid;

use crate::{AxisOperator, DiffError};

/// The step of `coordinates`, if it is even, or an error if they do not rise.
pub(crate) fn even_step(coordinates: &[f64]) -> Result<Option<f64>, DiffError> {
    Ok(Grid::new(vec![coordinates.to_vec()])?.step(0))
}

/// The operator whose row for each sample weighs a window around it: `width` samples where they can be
/// centred, and the `end_width` samples at the nearer end where they cannot.
///
/// `weights` takes the window's coordinates relative to the sample, and gives `None` if they are too
/// crowded to weigh. On an even grid it is called once for all the centred windows.
pub(crate) fn windowed(
    coordinates: &[f64],
    width: usize,
    end_width: usize,
    mut weights: impl FnMut(&[f64]) -> Option<Vec<f64>>,
) -> Result<AxisOperator, DiffError> {
    let (count, needed) = (coordinates.len(), width.max(end_width));
    if count < needed {
        return Err(DiffError::TooFewSamples { needed, found: count });
    }
    let step = even_step(coordinates)?;
    let mut row = |i: usize, start: usize, len: usize| {
        let offset =
            |j: usize| step.map_or(coordinates[j] - coordinates[i], |step| (j as f64 - i as f64) * step);
        weights(&(start..start + len).map(offset).collect::<Vec<_>>())
            .ok_or(DiffError::Crowded { coordinate: coordinates[i] })
    };
    let half = width / 2;
    let shared = step.map(|_| row(half, 0, width)).transpose()?;
    let mut operator = AxisOperator::empty(count);
    for i in 0..count {
        if i < half || i - half + width > count {
            let start = if i < half { 0 } else { count - end_width };
            operator.push(start, &row(i, start, end_width)?);
        } else if let Some(shared) = &shared {
            operator.push(i - half, shared);
        } else {
            operator.push(i - half, &row(i, i - half, width)?);
        }
    }
    Ok(operator)
}
