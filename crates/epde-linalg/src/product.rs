//! Dense matrix products.

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, MatMut, MatRef, Par};
use ndarray::{Array2, ArrayView2, CowArray, Ix2};

/// `AᵀA` for a matrix in any memory layout, with both triangles filled.
pub fn gram(columns: ArrayView2<f64>) -> Array2<f64> {
    let k = columns.ncols();
    let mut product = Array2::zeros((k, k));
    add_lower_gram(&mut product, columns);
    for i in 0..k {
        for j in 0..i {
            product[[j, i]] = product[[i, j]];
        }
    }
    product
}

/// Adds `AᵀA` to the lower triangle of a matrix.
///
/// # Panics
/// Unless that matrix is row-major, with a row and a column for each column of `A`.
pub fn add_lower_gram(sum: &mut Array2<f64>, columns: ArrayView2<f64>) {
    let packed = contiguous(columns);
    let a = as_faer(&packed);
    triangular::matmul(
        as_faer_mut(sum),
        BlockStructure::TriangularLower,
        Accum::Add,
        a.transpose(),
        BlockStructure::Rectangular,
        a,
        BlockStructure::Rectangular,
        1.0,
        Par::Seq,
    );
}

/// `AB` for matrices in any memory layout.
///
/// # Panics
/// If the inner dimensions differ.
pub fn matmul(a: ArrayView2<f64>, b: ArrayView2<f64>) -> Array2<f64> {
    assert_eq!(a.ncols(), b.nrows(), "matmul needs equal inner dimensions");
    let mut product = Array2::zeros((a.nrows(), b.ncols()));
    let (a, b) = (contiguous(a), contiguous(b));
    let destination = as_faer_mut(&mut product);
    faer::linalg::matmul::matmul(destination, Accum::Replace, as_faer(&a), as_faer(&b), 1.0, Par::Seq);
    product
}

/// The matrix in row-major or column-major order, copied only if it is in neither.
pub(crate) fn contiguous(a: ArrayView2<'_, f64>) -> CowArray<'_, f64, Ix2> {
    if a.is_standard_layout() || a.t().is_standard_layout() {
        a.into()
    } else {
        a.as_standard_layout().into_owned().into()
    }
}

/// Views the result of [`contiguous`].
pub(crate) fn as_faer<'a>(a: &'a CowArray<f64, Ix2>) -> MatRef<'a, f64> {
    let values = a.as_slice_memory_order().expect("the matrix is contiguous");
    if a.is_standard_layout() {
        MatRef::from_row_major_slice(values, a.nrows(), a.ncols())
    } else {
        MatRef::from_column_major_slice(values, a.nrows(), a.ncols())
    }
}

fn as_faer_mut(a: &mut Array2<f64>) -> MatMut<'_, f64> {
    let (rows, columns) = a.dim();
    MatMut::from_row_major_slice_mut(a.as_slice_mut().expect("a new array is row-major"), rows, columns)
}
