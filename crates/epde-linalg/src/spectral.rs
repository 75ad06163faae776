//! Eigenvalues and singular values.

use ndarray::{Array1, Array2, ArrayView2};

use crate::backend;
use crate::error::{LinalgError, check_finite, check_length};

/// A thin singular value decomposition, `A = U diag(s) Vᵀ`.
#[derive(Debug, Clone)]
pub struct Svd {
    /// The left singular vectors, as columns.
    pub u: Array2<f64>,
    /// The singular values, descending.
    pub s: Array1<f64>,
    /// The right singular vectors, as columns.
    pub v: Array2<f64>,
}

/// The eigenvalues of a symmetric matrix, ascending, and its eigenvectors as columns. Reads the lower triangle.
///
/// # Errors
/// If the matrix is not square or not finite.
pub fn symmetric_eigen(a: ArrayView2<f64>) -> Result<(Array1<f64>, Array2<f64>), LinalgError> {
    check_length("the number of columns", a.nrows(), a.ncols())?;
    check_finite(a)?;
    if a.is_empty() {
        return Ok((Array1::zeros(0), Array2::zeros((0, 0))));
    }
    let full = Array2::from_shape_fn(a.dim(), |(i, j)| a[[i.max(j), i.min(j)]]);
    backend::symmetric_eigen(full.view()).ok_or(LinalgError::NoConvergence("eigensolver"))
}

/// The thin singular value decomposition.
///
/// # Errors
/// If the matrix is not finite.
pub fn svd(a: ArrayView2<f64>) -> Result<Svd, LinalgError> {
    decompose(a, true)
}

/// The singular values, descending.
///
/// # Errors
/// If the matrix is not finite.
pub fn singular_values(a: ArrayView2<f64>) -> Result<Array1<f64>, LinalgError> {
    Ok(decompose(a, false)?.s)
}

fn decompose(a: ArrayView2<f64>, vectors: bool) -> Result<Svd, LinalgError> {
    check_finite(a)?;
    if a.is_empty() {
        let (u, v) = (Array2::zeros((a.nrows(), 0)), Array2::zeros((a.ncols(), 0)));
        return Ok(Svd { u, s: Array1::zeros(0), v });
    }
    backend::svd(a, vectors).ok_or(LinalgError::NoConvergence("singular value decomposition"))
}
