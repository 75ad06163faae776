//! The weak form, whitened fits, model selection and the verdict.
