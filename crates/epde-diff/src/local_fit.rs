//! The weights by which a least-squares fit turns samples into one number.

use ndarray::{Array1, Array2, Axis};

/// A basis function counts as a sum of the earlier ones if no more than this share of its norm is new.
const DEPENDENT: f64 = 1e-10;

/// The weights of the samples in a linear functional, such as a derivative, of their least-squares fit.
///
/// Each row of `basis` holds a basis function at the samples, and `functional` holds the functional's
/// value for each. Both are overwritten by their orthonormal counterparts. The result is `None` if the
/// samples do not tell the basis functions apart.
pub(crate) fn weights(basis: &mut Array2<f64>, functional: &mut Array1<f64>) -> Option<Array1<f64>> {
    for k in 0..basis.nrows() {
        let (done, mut rest) = basis.view_mut().split_at(Axis(0), k);
        let mut row = rest.row_mut(0);
        let before = row.dot(&row).sqrt();
        // A second pass of Gram-Schmidt removes what rounding left of the first.
        for (j, earlier) in (0..k).chain(0..k).map(|j| (j, done.row(j))) {
            let overlap = earlier.dot(&row);
            row.scaled_add(-overlap, &earlier);
            functional[k] -= overlap * functional[j];
        }
        let norm = row.dot(&row).sqrt();
        (norm > DEPENDENT * before).then_some(())?;
        row /= norm;
        functional[k] /= norm;
    }
    Some(functional.dot(&*basis))
}
