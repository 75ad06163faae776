//! Sparse regression: STLSQ, SR3, SSR, EvidenceGreedy and LASSO behind one trait.
//!
//! A [`Problem`] compresses the samples in one pass. Any [`Optimizer`] then fits it, at a cost that does not
//! depend on the number of samples. [`Bagging`] wraps any of them, and [`LassoSolver`] serves callers that solve
//! many small problems from cached inner products.
//!
//! ```
//! use ndarray::Array2;
//! use sindy_lite::{Optimizer, Problem, Stlsq};
//!
//! // y = 2x − x³, among the powers of x up to the fifth.
//! let library = Array2::from_shape_fn((100, 6), |(i, power)| (i as f64 / 20.0 - 2.5).powi(power as i32));
//! let targets = Array2::from_shape_fn((100, 1), |(i, _)| 2.0 * library[[i, 1]] - library[[i, 3]]);
//!
//! let problem = Problem::new(library.view(), targets.view())?;
//! let fit = Stlsq { threshold: 0.5, ..Stlsq::default() }.fit(&problem)?;
//! assert_eq!(fit.models[0].support(), [1, 3]);
//! assert!((fit.coefficients()[[0, 3]] + 1.0).abs() < 1e-12);
//! # Ok::<(), sindy_lite::Error>(())
//! ```

mod bagging;
mod error;
mod lasso_solver;
mod methods;
mod model;
mod optimizer;
mod problem;
mod regression;
mod ridge;
mod triangle;

pub use bagging::{Bagging, Ensemble};
pub use error::Error;
pub use lasso_solver::LassoSolver;
pub use methods::{Criterion, EvidenceGreedy, Lasso, Regularizer, Sr3, Ssr, Stlsq};
pub use model::{EvidenceStep, Fit, Model, Support};
pub use optimizer::Optimizer;
pub use problem::{MAX_COLUMNS, Problem, Samples};
pub use regression::Regression;
