//! Factorisations by LAPACK, through ndarray-linalg.

use ndarray::{Array1, Array2, ArrayView2};
use ndarray_linalg::{EighInto, JobSvd, QRInto, SVDDCInto, UPLO};

use crate::Svd;

/// The factor `R` of `A = QR`, with at most `n` rows.
pub(crate) fn qr_triangle(a: ArrayView2<f64>) -> Array2<f64> {
    row_major(a).qr_into().expect("QR cannot fail on a contiguous matrix").1
}

/// The thin SVD. Without `vectors`, `u` and `v` have no columns.
pub(crate) fn svd(a: ArrayView2<f64>, vectors: bool) -> Option<Svd> {
    let (u, s, vt) = row_major(a).svddc_into(if vectors { JobSvd::Some } else { JobSvd::None }).ok()?;
    Some(Svd { u: u.unwrap_or_default(), s, v: vt.unwrap_or_default().reversed_axes() })
}

/// Ascending eigenvalues, and eigenvectors as columns.
pub(crate) fn symmetric_eigen(a: ArrayView2<f64>) -> Option<(Array1<f64>, Array2<f64>)> {
    row_major(a).eigh_into(UPLO::Lower).ok()
}

/// A copy with the usual strides even on axes of length one, from which ndarray-linalg reads the layout.
fn row_major(a: ArrayView2<f64>) -> Array2<f64> {
    Array2::from_shape_fn(a.dim(), |index| a[index])
}
