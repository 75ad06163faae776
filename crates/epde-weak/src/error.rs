//! Why the weak form cannot be built.

/// Why the weak form cannot be built.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WeakError {
    /// A back end failed; the text is its own.
    #[error("{0}")]
    BackEnd(String),
    /// A back end left derivatives undefined.
    #[error("the preprocessor `{0}` gave derivatives that are not finite, though every sample was")]
    NotFinite(String),
    /// Even the equation that nothing changes has no finite fit.
    #[error("a field's values are too large or too small to work with")]
    OutOfRange,
}

impl From<epde_diff::DiffError> for WeakError {
    fn from(error: epde_diff::DiffError) -> Self {
        Self::BackEnd(error.to_string())
    }
}
