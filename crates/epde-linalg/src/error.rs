//! What can go wrong in a factorisation.

use ndarray::ArrayView2;

/// Why a factorisation or a solve has no answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum LinalgError {
    /// A Cholesky pivot was negative, not finite, or lost in rounding.
    #[error("the matrix is not positive definite at row {row}; drop dependent columns or add a ridge")]
    NotPositiveDefinite {
        /// The first row that failed.
        row: usize,
    },
    /// Two lengths that must agree do not.
    #[error("{what} is {found}, but must be {expected}")]
    Shape {
        /// The length at fault.
        what: &'static str,
        /// What it must be.
        expected: usize,
        /// What it is.
        found: usize,
    },
    /// The input holds NaN or an infinity.
    #[error("the input holds NaN or an infinity; remove those entries")]
    NotFinite,
    /// An iterative factorisation gave up.
    #[error("the {0} did not converge; rescale the matrix")]
    NoConvergence(&'static str),
}

pub(crate) fn check_finite(a: ArrayView2<f64>) -> Result<(), LinalgError> {
    if a.fold(true, |finite, v| finite & v.is_finite()) { Ok(()) } else { Err(LinalgError::NotFinite) }
}

pub(crate) fn check_length(what: &'static str, expected: usize, found: usize) -> Result<(), LinalgError> {
    if expected == found { Ok(()) } else { Err(LinalgError::Shape { what, expected, found }) }
}

/// Accepts the Cholesky pivot left of `diagonal` after `terms` subtractions if it exceeds their rounding error.
#[inline(always)]
pub(crate) fn check_pivot(pivot: f64, diagonal: f64, terms: usize, row: usize) -> Result<(), LinalgError> {
    if pivot > (terms + 4) as f64 * f64::EPSILON * diagonal.abs() {
        Ok(())
    } else {
        Err(LinalgError::NotPositiveDefinite { row })
    }
}
