//! The dense factorisations. Each takes a finite matrix that is not empty.

#[cfg_attr(feature = "lapack", path = "lapack.rs")]
#[cfg_attr(not(feature = "lapack"), path = "faer.rs")]
mod chosen;

pub(crate) use chosen::{qr_triangle, svd, symmetric_eigen};
