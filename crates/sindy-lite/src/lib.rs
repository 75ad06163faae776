//! Sparse regression: STLSQ, SR3, SSR, EvidenceGreedy and LASSO.

mod error;
mod lasso_solver;

pub use error::Error;
pub use lasso_solver::LassoSolver;
