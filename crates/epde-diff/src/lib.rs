//! Derivatives of sampled fields.
//!
//! A [`Differentiator`] is fitted to one field on a grid, and then gives any of its [`Derivatives`].
//! Grids may have uneven steps and up to four axes, and NaN marks a missing sample.
//!
//! ```
//! use epde_data::Grid;
//! use epde_diff::{Chebyshev, Differentiator, Orders};
//! use ndarray::Array1;
//!
//! let t = Array1::linspace(0.0, 3.0, 61);
//! let u = t.mapv(f64::sin).into_dyn();
//! let grid = Grid::new(vec![t.to_vec()])?;
//! let u_tt = Chebyshev::default().fit(&grid, u.view())?.derivative(Orders::along(0, 2))?;
//! assert!((u_tt[30] + u[30]).abs() < 1e-8);
//! # Ok::<(), epde_diff::DiffError>(())
//! ```

#[cfg(feature = "neural")]
mod ann;
mod chebyshev;
mod checked;
mod differentiator;
mod error;
mod finite_difference;
mod gaussian;
mod held;
mod jumps;
mod local_fit;
mod operator;
mod orders;
mod replicates;
mod resample;
mod separable;
mod spectral;
mod spline;
mod stencil;

#[cfg(feature = "neural")]
pub use ann::Ann;
pub use chebyshev::Chebyshev;
pub use checked::Checked;
pub use differentiator::{Derivatives, Differentiator};
pub use error::DiffError;
pub use finite_difference::{FiniteDifference, finite_difference_operator, fornberg};
pub use held::is_held;
pub use jumps::{Jump, Series};
pub use operator::{AxisOperator, along_axes};
pub use orders::Orders;
pub use replicates::replicates;
pub use resample::resampled_variance;
pub use separable::check_shape;
pub use spectral::{Spectral, period, power_spectrum};
pub use spline::{BSplines, Known, Noise, Pieces, Smoothed, Spline, Surface};
