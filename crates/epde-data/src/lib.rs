//! Datasets of sampled fields.
//!
//! A [`Dataset`] is one or more runs of the same variables over the same axes. A run is a grid or
//! a cloud of scattered points, and NaN marks a missing sample. The crate `epde-io` reads datasets
//! from files.
//!
//! ```
//! use epde_data::{Axis, Dataset};
//!
//! let t: Vec<f64> = (0..100).map(|i| 0.1 * f64::from(i)).collect();
//! let u = t.iter().map(|t| t.sin()).collect();
//! let data = Dataset::series(t, [("u", u)])?;
//! assert_eq!(data.axes(), [Axis::T]);
//! # Ok::<(), epde_data::DataError>(())
//! ```

pub mod arrays;
mod axis;
mod dataset;
mod error;
mod grid;
mod noise;
mod run;
mod variable;

pub use axis::Axis;
pub use dataset::{Dataset, MAX_VALUES, MAX_VARIABLES, MIN_SAMPLES, check_outline, order_by};
pub use error::DataError;
pub use grid::{Grid, check_finite, even_step, indices_between};
pub use noise::NoiseKind;
pub use run::{GridRun, Run, ScatteredRun, distinct};
pub use variable::{RESERVED_NAMES, Role, Variable, check_names, name_problem};
