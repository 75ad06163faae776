//! What a caller may set, and how it follows the work.

use epde_core::Member;
use epde_diff::Differentiator;

use crate::{Knowledge, Measured};

/// The settings of the default method. The defaults need no tuning.
#[derive(Clone, Default)]
pub struct Options<'a> {
    /// The highest derivative along each axis, by position, where the caller limits it.
    pub max_order: [Option<u8>; 4],
    /// The most terms on a right-hand side.
    pub max_terms: Option<usize>,
    /// Tokens to search besides the built-in ones.
    pub tokens: Vec<Member>,
    /// A back end whose derivatives every term uses, in place of integration by parts.
    pub differentiator: Option<&'a dyn Differentiator>,
    /// What is known about each field's equation, by position. Fields past the end are unconstrained.
    pub knowledge: Vec<Knowledge>,
    /// The derivatives that were measured.
    pub measured: Vec<Measured>,
}

impl Options<'_> {
    pub(crate) fn knowledge_of(&self, field: usize) -> &Knowledge {
        self.knowledge.get(field).unwrap_or(Knowledge::NONE)
    }
}

/// Follows the work, and may end it early.
pub trait Monitor: Sync {
    /// A stage has begun.
    fn stage(&self, _name: &str) {}

    /// Whether to return the best so far. It is polled between steps.
    fn should_stop(&self) -> bool {
        false
    }
}

/// Runs to the end, silently.
impl Monitor for () {}
