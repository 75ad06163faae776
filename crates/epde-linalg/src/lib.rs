//! Gram products, Cholesky solves, and linear and nonlinear least squares.
//!
//! Everything here is sequential and sums in a fixed order. QR, the SVD and the symmetric eigensolver come
//! from faer, or from LAPACK with the `lapack` feature. The Cholesky factorisations and the streamed QR are
//! this crate's own under both.

mod backend;
mod banded;
mod error;
mod least_squares;
mod levenberg;
mod product;
mod small;
mod spectral;
mod streamed;
mod vector;

pub use banded::{Banded, BandedCholesky};
pub use error::LinalgError;
pub use least_squares::{least_squares, triangular_factor, triangular_inverse};
pub use levenberg::{LeastSquares, LevenbergMarquardt, Linearised, Minimum, Normal};
pub use product::{add_lower_gram, gram, matmul};
pub use small::SmallCholesky;
pub use spectral::{Svd, singular_values, svd, symmetric_eigen};
pub use streamed::{absorb_rows, streamed_factor};
pub use vector::{axpy, dot, norm};
