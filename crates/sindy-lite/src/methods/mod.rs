//! The optimizers. Their parameters have PySINDy's names, meanings and defaults.

mod evidence_greedy;
mod lasso;
mod sr3;
mod ssr;
mod stlsq;

pub use evidence_greedy::EvidenceGreedy;
pub use lasso::Lasso;
pub use sr3::{Regularizer, Sr3};
pub use ssr::{Criterion, Ssr};
pub use stlsq::Stlsq;
