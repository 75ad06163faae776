//! The extension point for the building blocks of terms.

use std::ops::RangeInclusive;

use crate::{Symbols, Term};

/// One building block that a family offers to the search.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    /// A token or a power of one. Its free constants hold any values inside `ranges`.
    pub term: Term,
    /// Where the search may put each of [`Term::constants`].
    pub ranges: Vec<RangeInclusive<f64>>,
}

impl From<Term> for Member {
    fn from(term: Term) -> Self {
        Self { term, ranges: Vec::new() }
    }
}

/// A class of tokens, such as the derivatives or the sines of a coordinate.
pub trait TokenFamily: Send + Sync {
    /// The name in logs and errors.
    fn name(&self) -> &str;

    /// The family's tokens for a problem with these axes and variables.
    fn members(&self, symbols: &Symbols) -> Vec<Member>;

    /// Whether its tokens may form a term on their own, and not only scale another token.
    fn autonomous(&self) -> bool {
        true
    }
}
