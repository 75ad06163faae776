//! Symmetric banded matrices and their Cholesky factors.

mod cholesky;
mod inverse;
mod solve;
mod tile;

use std::ops::Range;

pub use cholesky::BandedCholesky;

use crate::{LinalgError, axpy, dot};

/// A symmetric banded matrix, stored as the rows of its lower triangle.
#[derive(Debug, Clone, PartialEq)]
pub struct Banded {
    size: usize,
    bandwidth: usize,
    /// `bandwidth + 1` entries a row, ending at the diagonal.
    values: Vec<f64>,
}

impl Banded {
    /// The `n × n` zero matrix with room for `bandwidth` sub-diagonals, at most `n − 1`.
    pub fn zeros(n: usize, bandwidth: usize) -> Self {
        let bandwidth = bandwidth.min(n.saturating_sub(1));
        Self { size: n, bandwidth, values: vec![0.0; n * (bandwidth + 1)] }
    }

    /// The number of rows.
    #[inline]
    pub fn size(&self) -> usize {
        self.size
    }

    /// The number of sub-diagonals.
    #[inline]
    pub fn bandwidth(&self) -> usize {
        self.bandwidth
    }

    /// An entry of either triangle; zero outside the band.
    #[inline]
    pub fn get(&self, i: usize, j: usize) -> f64 {
        let distance = i.abs_diff(j);
        if distance > self.bandwidth { 0.0 } else { self.values[self.span(i.max(j)).end - 1 - distance] }
    }

    /// Adds `value` to entry `(i, j)` and so to its mirror image.
    ///
    /// # Panics
    /// Unless `(i, j)` is in the lower triangle and within the band.
    #[inline]
    pub fn add(&mut self, i: usize, j: usize, value: f64) {
        assert!(j <= i && i - j <= self.bandwidth, "({i}, {j}) is outside the lower band");
        let index = self.span(i).end - 1 - (i - j);
        self.values[index] += value;
    }

    /// Columns `i.saturating_sub(bandwidth)..=i` of row `i`.
    #[inline]
    pub fn row(&self, i: usize) -> &[f64] {
        &self.values[self.span(i)]
    }

    /// Columns `i.saturating_sub(bandwidth)..=i` of row `i`.
    #[inline]
    pub fn row_mut(&mut self, i: usize) -> &mut [f64] {
        let span = self.span(i);
        &mut self.values[span]
    }

    /// `self += alpha * other`.
    ///
    /// # Panics
    /// If the sizes or the bandwidths differ.
    pub fn add_scaled(&mut self, alpha: f64, other: &Banded) {
        assert_eq!((self.size, self.bandwidth), (other.size, other.bandwidth), "the bands must match");
        axpy(alpha, &other.values, &mut self.values);
    }

    /// The product with a vector of length [`size`](Self::size).
    pub fn mul_vec(&self, x: &[f64]) -> Vec<f64> {
        assert_eq!(x.len(), self.size, "the vector must match the matrix");
        let mut y = vec![0.0; self.size];
        for i in 0..self.size {
            let (row, first) = (self.row(i), i.saturating_sub(self.bandwidth));
            y[i] = dot(row, &x[first..=i]);
            axpy(x[i], &row[..i - first], &mut y[first..i]);
        }
        y
    }

    /// Factors the matrix as `LLᵀ`, in `O(n · bandwidth²)`.
    ///
    /// # Errors
    /// If it is not numerically positive definite.
    pub fn cholesky(self) -> Result<BandedCholesky, LinalgError> {
        BandedCholesky::new(&self)
    }

    #[inline]
    fn span(&self, i: usize) -> Range<usize> {
        let end = (i + 1) * (self.bandwidth + 1);
        end - 1 - i.min(self.bandwidth)..end
    }
}
