//! Derivatives of sampled fields.
