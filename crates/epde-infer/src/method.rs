//! What a caller chooses: the parts of a method, and the limits of its search.

use epde_core::observations::Precision;
use epde_core::{Fitness, Knowledge, Measured, Scorer, TokenFamily, evolution};
use epde_diff::Differentiator;

use crate::proposer::Proposer;

/// A proposer, a scorer, and the terms that they work on.
#[derive(Clone, Copy)]
pub struct Method<'a> {
    /// Which structures are worth scoring.
    pub proposer: &'a dyn Proposer,
    /// The proposer of free-form terms, which gets a round where the lists give no short law that fits.
    pub forms: Option<&'a dyn Proposer>,
    /// How well each can fit.
    pub scoring: Scoring<'a>,
    /// Whether the pool holds the built-in lists of terms, besides the families of the options.
    pub listed: bool,
    /// The one order along the first axis that the left-hand sides have, if it is fixed.
    pub order: Option<u8>,
    /// Whether the proposer also revises whole systems, once they are solved.
    pub revises: bool,
}

/// The scorer of a method.
#[derive(Clone, Copy)]
pub enum Scoring<'a> {
    /// The weak χ², and then for a series the solution's.
    Whitened,
    /// A fitness of the least-squares fit to pointwise derivatives, under the weight that these settings give.
    Pointwise(&'a dyn Fitness, &'a evolution::Settings),
    /// The caller's own.
    Own(&'a dyn Scorer),
}

/// The limits of a search, under any method. The defaults need no tuning.
#[derive(Clone, Default)]
pub struct Options<'a> {
    /// The highest derivative along each axis, by position, where the caller limits the built-in lists.
    pub max_order: [Option<u8>; 4],
    /// The most terms on a right-hand side.
    pub max_terms: Option<usize>,
    /// Tokens to search.
    pub families: Vec<&'a dyn TokenFamily>,
    /// A back end whose derivatives every term uses, in place of integration by parts.
    pub differentiator: Option<&'a dyn Differentiator>,
    /// What is known about each field's equation, by position. Fields past the end are unconstrained.
    pub knowledge: Vec<Knowledge>,
    /// The derivatives that were measured.
    pub measured: Vec<Measured>,
    /// What is known of each variable's noise. That of variables past the end is estimated.
    pub precisions: Vec<Precision>,
    /// Whether the caller will fit the answer again, so that a law with inputs needs no final fit of its solution.
    pub is_draft: bool,
}
