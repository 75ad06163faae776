//! Linear maps along one axis of an array.

mod kernel;
mod sharing;

use std::ops::Range;

use ndarray::{ArrayD, ArrayViewD};

/// A linear map along one axis, each of whose rows weighs one contiguous span of the inputs.
///
/// Stencils, local fits and test functions all have this form. A NaN in the input reaches exactly the
/// rows whose spans hold it.
#[derive(Clone, Debug, PartialEq)]
pub struct AxisOperator {
    inputs: usize,
    spans: Vec<Span>,
    weights: Vec<f64>,
    /// The first range of rows that each are the row before, moved on by one input. They have no spans.
    sliding: Range<usize>,
}

/// Where a row reads its inputs and keeps its weights. Equal neighbouring rows share their weights.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Span {
    start: usize,
    len: usize,
    offset: usize,
}

impl AxisOperator {
    /// Builds the map from each row's first input and weights. A row may be empty.
    ///
    /// # Panics
    /// If a row reaches past `inputs`.
    pub fn from_rows(inputs: usize, rows: impl IntoIterator<Item = (usize, Vec<f64>)>) -> Self {
        let mut operator = Self::empty(inputs);
        for (start, weights) in rows {
            operator.push(start, &weights);
        }
        operator
    }

    /// The means over these windows of an axis with `n` samples, each widened by `reach` on both sides.
    pub fn averaging(n: usize, windows: impl Iterator<Item = Range<usize>>, reach: usize) -> Self {
        let widened = windows.map(|window| window.start.saturating_sub(reach)..n.min(window.end + reach));
        Self::from_rows(
            n,
            widened.map(|window| (window.start, vec![1.0 / window.len() as f64; window.len()])),
        )
    }

    /// The map whose rows have `width` weights each, which lie one row after another.
    pub(crate) fn from_band(inputs: usize, starts: &[usize], width: usize, weights: Vec<f64>) -> Self {
        let span = |(row, &start)| Span { start, len: width, offset: row * width };
        Self { inputs, spans: starts.iter().enumerate().map(span).collect(), weights, sliding: 0..0 }
    }

    /// A map with no rows yet.
    pub(crate) fn empty(inputs: usize) -> Self {
        Self { inputs, spans: Vec::new(), weights: Vec::new(), sliding: 0..0 }
    }

    /// Adds a row.
    pub(crate) fn push(&mut self, start: usize, weights: &[f64]) {
        let (len, index) = (weights.len(), self.rows());
        assert!(start + len <= self.inputs, "row {index} reaches past the {} inputs", self.inputs);
        let before = index.checked_sub(1).map(|last| self.row(last)).filter(|(_, before)| *before == weights);
        match before.map(|(first, _)| first + 1 == start) {
            Some(true) if self.sliding.is_empty() || self.sliding.end == index => return self.slide(1),
            Some(_) => {}
            None => self.weights.extend_from_slice(weights),
        }
        self.spans.push(Span { start, len, offset: self.weights.len() - len });
    }

    /// Adds so many rows that each are the row before, moved on by one input. No earlier row may slide, unless
    /// the last does.
    pub(crate) fn slide(&mut self, count: usize) {
        let rows = self.rows();
        debug_assert!(self.sliding.is_empty() || self.sliding.end == rows);
        self.sliding = rows - self.sliding.len()..rows + count;
    }

    /// The number of outputs.
    pub fn rows(&self) -> usize {
        self.spans.len() + self.sliding.len()
    }

    /// The number of inputs.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// The first input that row `i` reads, and its weights.
    #[inline]
    pub fn row(&self, i: usize) -> (usize, &[f64]) {
        let slid = (i + 1).saturating_sub(self.sliding.start).min(self.sliding.len());
        let Span { start, len, offset } = self.spans[i - slid];
        (if i < self.sliding.end { start + slid } else { start }, &self.weights[offset..offset + len])
    }

    /// The transposed map. Where the rows that read an input are not neighbours, zeros fill the gaps.
    pub fn transpose(&self) -> Self {
        let mut spans = vec![Span { start: 0, len: 0, offset: 0 }; self.inputs];
        for i in 0..self.rows() {
            let (start, row) = self.row(i);
            for span in &mut spans[start..start + row.len()] {
                span.start = if span.len == 0 { i } else { span.start };
                span.len = i + 1 - span.start;
            }
        }
        let mut total = 0;
        for span in &mut spans {
            (span.offset, total) = (total, total + span.len);
        }
        let mut weights = vec![0.0; total];
        for i in 0..self.rows() {
            let (start, row) = self.row(i);
            spans[start..]
                .iter()
                .zip(row)
                .for_each(|(span, &weight)| weights[span.offset + i - span.start] = weight);
        }
        Self { inputs: self.rows(), spans, weights, sliding: 0..0 }
    }

    /// Applies the map along `axis`. The result is in standard layout, with [`rows`](Self::rows) entries
    /// on that axis.
    ///
    /// # Panics
    /// If `values` does not have [`inputs`](Self::inputs) entries on that axis.
    pub fn apply(&self, values: ArrayViewD<f64>, axis: usize) -> ArrayD<f64> {
        let mut shape = values.shape().to_vec();
        assert_eq!(shape[axis], self.inputs, "the length of axis {axis} is not the operator's");
        shape[axis] = self.rows();
        let inner = shape[axis + 1..].iter().product();
        let mut result = ArrayD::zeros(shape);
        if !values.is_empty() && !result.is_empty() {
            let values = values.as_standard_layout();
            let input = values.as_slice().expect("standard layout is contiguous");
            let output = result.as_slice_mut().expect("a new array is contiguous");
            sharing::apply(self, input, output, inner);
        }
        result
    }
}

/// Applies each operator along its axis, in the order given.
pub fn along_axes<'o>(
    values: ArrayViewD<f64>,
    mut operators: impl Iterator<Item = (usize, &'o AxisOperator)>,
) -> ArrayD<f64> {
    let Some((axis, first)) = operators.next() else { return values.to_owned() };
    operators.fold(first.apply(values, axis), |values, (axis, operator)| operator.apply(values.view(), axis))
}
