//! The native half of the Python package `epde_rs`. It converts and calls; `python/epde_rs` wraps it.

mod call;
mod data;
mod error;
mod optimizer;
mod outcome;
mod request;
mod task;

/// The engine behind `epde_rs`.
#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::data::Data;
    #[pymodule_export]
    use crate::error::EpdeError;
    #[pymodule_export]
    use crate::optimizer::optimize;
    #[pymodule_export]
    use crate::outcome::Outcome;
    #[pymodule_export]
    use crate::task::{differentiate, search, simulate};

    #[pymodule_export]
    const MAX_VALUES: usize = epde::data::MAX_VALUES;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
