//! Linear maps along one axis of an array.

mod kernel;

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
    /// The longest range of rows that are one stencil, moved on by one input at a time.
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

    /// A map with no rows yet.
    pub(crate) fn empty(inputs: usize) -> Self {
        Self { inputs, spans: Vec::new(), weights: Vec::new(), sliding: 0..0 }
    }

    /// Adds a row.
    pub(crate) fn push(&mut self, start: usize, weights: &[f64]) {
        let (len, index) = (weights.len(), self.rows());
        assert!(start + len <= self.inputs, "row {index} reaches past the {} inputs", self.inputs);
        if index == 0 || self.row(index - 1).1 != weights {
            self.weights.extend_from_slice(weights);
        }
        let span = Span { start, len, offset: self.weights.len() - len };
        self.spans.push(span);

        // Offsets never fall, so the rows between two that share their weights share them too.
        let slides_to_here = |first: usize| {
            self.spans[first..]
                .windows(2)
                .rev()
                .all(|pair| pair[1] == Span { start: pair[0].start + 1, ..pair[0] })
        };
        if self.sliding.end == index {
            if slides_to_here(index.saturating_sub(1)) {
                self.sliding.end += 1;
            }
        } else {
            let first = index - self.sliding.len();
            if self.spans[first].offset == span.offset && slides_to_here(first) {
                self.sliding = first..index + 1;
            }
        }
    }

    /// The number of outputs.
    pub fn rows(&self) -> usize {
        self.spans.len()
    }

    /// The number of inputs.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// The first input that row `i` reads, and its weights.
    #[inline]
    pub fn row(&self, i: usize) -> (usize, &[f64]) {
        let Span { start, len, offset } = self.spans[i];
        (start, &self.weights[offset..offset + len])
    }

    /// The transposed map. Where the rows that read an input are not neighbours, zeros fill the gaps.
    pub fn transpose(&self) -> Self {
        let mut columns = vec![(0, Vec::new()); self.inputs];
        for i in 0..self.rows() {
            let (start, weights) = self.row(i);
            for ((first, column), &weight) in columns[start..].iter_mut().zip(weights) {
                if column.is_empty() {
                    *first = i;
                }
                column.resize(i - *first, 0.0);
                column.push(weight);
            }
        }
        Self::from_rows(self.rows(), columns)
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
            kernel::apply(self, input, output, inner);
        }
        result
    }
}
