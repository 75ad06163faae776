//! Linear maps that act on one axis at a time.

use std::ops::Range;

use epde_diff::AxisOperator;
use ndarray::{ArrayD, ArrayViewD};

/// Applies each operator along its axis, in the order given.
pub fn along_axes<'o>(
    values: ArrayViewD<f64>,
    mut operators: impl Iterator<Item = (usize, &'o AxisOperator)>,
) -> ArrayD<f64> {
    let Some((axis, first)) = operators.next() else { return values.to_owned() };
    operators.fold(first.apply(values, axis), |values, (axis, operator)| operator.apply(values.view(), axis))
}

/// The means over these windows of an axis with `n` samples, each widened by `reach` on both sides.
pub fn averaging(n: usize, windows: impl Iterator<Item = Range<usize>>, reach: usize) -> AxisOperator {
    let widened = windows.map(|window| window.start.saturating_sub(reach)..n.min(window.end + reach));
    AxisOperator::from_rows(
        n,
        widened.map(|window| (window.start, vec![1.0 / window.len() as f64; window.len()])),
    )
}
