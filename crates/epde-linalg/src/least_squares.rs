//! Least squares by QR.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, ShapeBuilder};
use ndarray_linalg::Norm;

use crate::error::{LinalgError, check_finite, check_length};
use crate::{axpy, backend, norm, svd};

/// The `x` that minimises `‖Ax − b‖`, with an error that grows as `cond(A)` rather than its square.
///
/// Columns are scaled to unit norm first, so their units do not affect the rank. Directions lost in rounding
/// are left out: dependent columns share their coefficient (the scaled solution has the least norm), and a
/// zero column gets zero.
///
/// # Errors
/// If the shapes differ or an entry is not finite.
pub fn least_squares(a: ArrayView2<f64>, b: ArrayView1<f64>) -> Result<Array1<f64>, LinalgError> {
    let (m, k) = a.dim();
    check_length("the length of the right-hand side", m, b.len())?;
    let mut joined = Array2::zeros((m, k + 1).f());
    joined.slice_axis_mut(Axis(1), (..k).into()).assign(&a);
    joined.column_mut(k).assign(&b);
    let scales = joined.map_axis(Axis(0), norm);
    joined /= &scales.mapv(|scale| if scale > 0.0 { scale } else { 1.0 });
    let factor = triangular_factor(joined.view())?;
    let tolerance = 16.0 * f64::EPSILON * (k as f64 + (m as f64).sqrt());
    let (r, c) = factor.slice_axis(Axis(0), (..k).into()).split_at(Axis(1), k);
    let x = solve_triangle(r, c.column(0), tolerance)?;
    Ok((0..k).map(|j| if scales[j] > 0.0 { x[j] * scales[k] / scales[j] } else { 0.0 }).collect())
}

/// A square upper triangular `R` with `RᵀR = AᵀA`, by Householder QR.
///
/// # Errors
/// If an entry is not finite.
pub fn triangular_factor(a: ArrayView2<f64>) -> Result<Array2<f64>, LinalgError> {
    check_finite(a)?;
    let mut square = Array2::zeros((a.ncols(), a.ncols()));
    if !a.is_empty() {
        let r = backend::qr_triangle(a);
        square.slice_axis_mut(Axis(0), (..r.nrows()).into()).assign(&r);
    }
    Ok(square)
}

/// The inverse of a square upper triangular matrix. A zero on the diagonal makes entries that are not finite.
pub fn triangular_inverse(r: ArrayView2<f64>) -> Array2<f64> {
    let k = r.nrows();
    let mut inverse = vec![0.0; k * k];
    for i in (0..k).rev() {
        let (row, below) = inverse[i * k..].split_at_mut(k);
        row[i] = 1.0;
        for (j, later) in (i + 1..).zip(below.chunks_exact(k)) {
            axpy(-r[[i, j]], &later[j..], &mut row[j..]);
        }
        let pivot = r[[i, i]];
        row[i..].iter_mut().for_each(|v| *v /= pivot);
    }
    Array2::from_shape_vec((k, k), inverse).expect("the length is k²")
}

/// Solves `Rx = c`, ignoring singular values below `tolerance`.
fn solve_triangle(
    r: ArrayView2<f64>,
    c: ArrayView1<f64>,
    tolerance: f64,
) -> Result<Array1<f64>, LinalgError> {
    // The Frobenius norm of the inverse bounds the smallest singular value, which usually spares the SVD.
    if triangular_inverse(r).norm_l2() * tolerance < 1.0 {
        let mut x = Array1::zeros(c.len());
        for i in (0..x.len()).rev() {
            x[i] = (c[i] - r.row(i).dot(&x)) / r[[i, i]];
        }
        return Ok(x);
    }
    let parts = svd(r)?;
    let mut weights = parts.u.t().dot(&c);
    weights.zip_mut_with(&parts.s, |w, &s| *w = if s > tolerance { *w / s } else { 0.0 });
    Ok(parts.v.dot(&weights))
}
