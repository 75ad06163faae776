//! Cholesky solves of small systems, without allocation.

use ndarray::Array2;

use crate::error::{LinalgError, check_pivot};
use crate::vector::{axpy, dot};

/// Reusable scratch for `k × k` positive definite systems. It allocates only when `k` reaches a new maximum.
#[derive(Debug, Clone, Default)]
pub struct SmallCholesky {
    size: usize,
    /// The rows of `L`, packed, with reciprocals on the diagonal.
    rows: Vec<f64>,
}

impl SmallCholesky {
    /// Factors the matrix whose lower triangle is `entry(i, j)`, `i >= j`, as `LLᵀ`.
    ///
    /// # Errors
    /// If it is not numerically positive definite. The rows before the failing one stay factored.
    pub fn factor(&mut self, k: usize, entry: impl Fn(usize, usize) -> f64) -> Result<(), LinalgError> {
        self.truncate(0);
        (0..k).try_for_each(|i| self.push(|j| entry(i, j)))
    }

    /// Appends one row and column in `O(k²)`. `entry(j)` is the new row, whose diagonal is at `j = size()`.
    ///
    /// # Errors
    /// If the larger matrix is not numerically positive definite. The factor is then unchanged.
    pub fn push(&mut self, entry: impl Fn(usize) -> f64) -> Result<(), LinalgError> {
        let (i, start) = (self.size, offset(self.size));
        self.rows.truncate(start);
        self.rows.extend((0..=i).map(entry));
        let (factored, row) = self.rows.split_at_mut(start);
        let (row, diagonal) = row.split_at_mut(i);
        substitute(factored, row);
        let pivot = diagonal[0] - dot(row, row);
        check_pivot(pivot, diagonal[0], i, i)?;
        diagonal[0] = pivot.sqrt().recip();
        self.size += 1;
        Ok(())
    }

    /// Keeps the factor of the leading `k × k` block only.
    pub fn truncate(&mut self, k: usize) {
        self.size = self.size.min(k);
    }

    /// The number of rows factored.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Replaces `x`, of length [`size`](Self::size), by `L⁻¹x`.
    pub fn forward(&self, x: &mut [f64]) {
        assert_eq!(x.len(), self.size, "the right-hand side must match the factor");
        substitute(&self.rows, x);
    }

    /// Replaces `x`, of length [`size`](Self::size), by `L⁻ᵀx`.
    pub fn backward(&self, x: &mut [f64]) {
        assert_eq!(x.len(), self.size, "the right-hand side must match the factor");
        for i in (0..self.size).rev() {
            let row = &self.rows[offset(i)..offset(i + 1)];
            x[i] *= row[i];
            axpy(-x[i], &row[..i], &mut x[..i]);
        }
    }

    /// Replaces `rhs`, of length [`size`](Self::size), by `A⁻¹ rhs`.
    pub fn solve(&self, rhs: &mut [f64]) {
        self.forward(rhs);
        self.backward(rhs);
    }

    /// `A⁻¹`.
    pub fn inverse(&self) -> Array2<f64> {
        let mut inverse = Array2::eye(self.size);
        for mut row in inverse.rows_mut() {
            self.solve(row.as_slice_mut().expect("a new array is row-major"));
        }
        inverse
    }

    /// `ln det A`.
    pub fn log_det(&self) -> f64 {
        -2.0 * (0..self.size).map(|i| self.rows[offset(i) + i].ln()).sum::<f64>()
    }

    /// The factor `L`.
    pub fn lower(&self) -> Array2<f64> {
        Array2::from_shape_fn((self.size, self.size), |(i, j)| match j.cmp(&i) {
            std::cmp::Ordering::Less => self.rows[offset(i) + j],
            std::cmp::Ordering::Equal => self.rows[offset(i) + j].recip(),
            std::cmp::Ordering::Greater => 0.0,
        })
    }
}

#[inline]
fn offset(row: usize) -> usize {
    row * (row + 1) / 2
}

#[inline]
fn substitute(rows: &[f64], x: &mut [f64]) {
    for i in 0..x.len() {
        let row = &rows[offset(i)..offset(i + 1)];
        x[i] = (x[i] - dot(&row[..i], &x[..i])) * row[i];
    }
}
