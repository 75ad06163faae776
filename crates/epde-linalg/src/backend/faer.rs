//! Factorisations by faer. Its low-level calls take the parallelism as an argument, not from global state.

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{self, ComputeEigenvectors};
use faer::linalg::qr::no_pivoting::factor as qr;
use faer::linalg::svd::{ComputeSvdVectors, svd_scratch};
use faer::{Mat, Par};
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut1, Axis};

use crate::Svd;
use crate::product::{as_faer, contiguous};

/// Rows folded into `R` at a time. Blocks stay in cache, and they bound the tolerance under which faer takes a
/// column for dependent, which is `16 ε` times the rows.
const BLOCK_ROWS: usize = 512;

/// The factor `R` of `A = QR`, with at most `n` rows.
pub(crate) fn qr_triangle(a: ArrayView2<f64>) -> Array2<f64> {
    let n = a.ncols();
    let step = BLOCK_ROWS.max(2 * n);
    let mut work = Mat::zeros(a.nrows().min(n + step), n);
    let block = qr::recommended_block_size::<f64>(work.nrows(), n).min(16);
    let mut reflectors = Mat::zeros(block, n);
    let size = qr::qr_in_place_scratch::<f64>(work.nrows(), n, block, Par::Seq, Default::default());
    let mut scratch = MemBuffer::new(size);
    let mut rank = 0;
    for rows in a.axis_chunks_iter(Axis(0), step) {
        let height = rank + rows.nrows();
        for (j, column) in rows.columns().into_iter().enumerate() {
            let (upper, lower) = work.col_as_slice_mut(j)[..height].split_at_mut(rank);
            upper[rank.min(j + 1)..].fill(0.0);
            ArrayViewMut1::from(lower).assign(&column);
        }
        let (stacked, reflectors) = (work.get_mut(..height, ..), reflectors.get_mut(.., ..height.min(n)));
        let stack = MemStack::new(&mut scratch);
        rank = qr::qr_in_place(stacked, reflectors, Par::Seq, stack, Default::default()).rank;
    }
    Array2::from_shape_fn((rank, n), |(i, j)| if i <= j { work[(i, j)] } else { 0.0 })
}

/// The thin SVD. Without `vectors`, `u` and `v` have no columns.
pub(crate) fn svd(a: ArrayView2<f64>, vectors: bool) -> Option<Svd> {
    let (m, n) = a.dim();
    let (wanted, kept) =
        if vectors { (ComputeSvdVectors::Thin, m.min(n)) } else { (ComputeSvdVectors::No, 0) };
    let (mut u, mut s, mut v) = (Mat::zeros(m, kept), Diag::zeros(m.min(n)), Mat::zeros(n, kept));
    let mut scratch = MemBuffer::new(svd_scratch::<f64>(m, n, wanted, wanted, Par::Seq, Default::default()));
    faer::linalg::svd::svd(
        as_faer(&contiguous(a)),
        s.as_mut(),
        vectors.then_some(u.as_mut()),
        vectors.then_some(v.as_mut()),
        Par::Seq,
        MemStack::new(&mut scratch),
        Default::default(),
    )
    .ok()?;
    Some(Svd { u: to_array(&u), s: s.column_vector().iter().copied().collect(), v: to_array(&v) })
}

/// Ascending eigenvalues, and eigenvectors as columns.
pub(crate) fn symmetric_eigen(a: ArrayView2<f64>) -> Option<(Array1<f64>, Array2<f64>)> {
    let n = a.nrows();
    let (mut values, mut vectors) = (Diag::zeros(n), Mat::zeros(n, n));
    let size =
        evd::self_adjoint_evd_scratch::<f64>(n, ComputeEigenvectors::Yes, Par::Seq, Default::default());
    evd::self_adjoint_evd(
        as_faer(&contiguous(a)),
        values.as_mut(),
        Some(vectors.as_mut()),
        Par::Seq,
        MemStack::new(&mut MemBuffer::new(size)),
        Default::default(),
    )
    .ok()?;
    Some((values.column_vector().iter().copied().collect(), to_array(&vectors)))
}

fn to_array(a: &Mat<f64>) -> Array2<f64> {
    Array2::from_shape_fn((a.nrows(), a.ncols()), |index| a[index])
}
