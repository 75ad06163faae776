//! The weak form, its covariance under noise, and the whitened fit.
//!
//! [`Whitened`] is the [`Scorer`](epde_core::Scorer) of the default method. `docs/method.md` explains it.

mod error;
mod form;
mod library;
mod metric;
mod noise_gram;
mod scorer;
mod whiten;

pub use error::WeakError;
pub use scorer::Whitened;
