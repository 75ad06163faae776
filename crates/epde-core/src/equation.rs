//! An equation with its coefficients.

use crate::Term;

/// `lhs = Σ coefficient · term`, the law of one field.
#[derive(Clone, Debug, PartialEq)]
pub struct Equation {
    /// The field that the equation describes, by position.
    pub field: usize,
    /// The left-hand side, whose coefficient is one.
    pub lhs: Term,
    /// The right-hand side. A bias is a coefficient of [`Term::ONE`].
    pub rhs: Vec<(f64, Term)>,
}

impl Equation {
    /// The terms of both sides, the left one first.
    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        std::iter::once(&self.lhs).chain(self.rhs.iter().map(|(_, term)| term))
    }

    /// The complexity of the paper's Eq. 3, over both sides.
    pub fn complexity(&self) -> f64 {
        self.terms().map(Term::complexity).sum()
    }
}
