//! A small neural network, its exact derivatives and its trainer.
//!
//! A [`Network`] maps up to four coordinates to one value through layers of tanh units. Its derivatives of
//! any order are Taylor coefficients carried through the layers on burn's tensors. A [`Trainer`] minimises
//! sums of squares of anything built from those derivatives, and [`Fit`] uses it to fit samples.
//!
//! ```
//! use ndarray::{Array, Axis, array};
//!
//! let points = Array::linspace(0.0, 6.0, 80).insert_axis(Axis(1));
//! let values = points.column(0).mapv(f64::sin);
//! let network = epde_nn::Fit::default().run(points.view(), values.view())?;
//! let third = network.derivatives(array![[2.0]].view(), &[[3, 0, 0, 0]]);
//! assert!((third[[0, 0]] + f64::cos(2.0)).abs() < 0.01);
//! # Ok::<(), epde_nn::FitError>(())
//! ```

mod block;
mod device;
mod fit;
mod network;
mod pass;
mod patience;
mod taylor;
mod trainer;

pub use block::{Block, Residuals};
pub use fit::{Fit, FitError};
pub use network::Network;
pub use patience::Patience;
pub use trainer::Trainer;

/// The order of a derivative along each axis.
pub type Orders = [u8; 4];
