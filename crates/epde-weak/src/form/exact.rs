//! Terms that are exact derivatives, and so need no derivative of the data.

use epde_core::Term;
use epde_core::calculus::{Polynomial, Primitive};
use epde_diff::Orders;

/// `scale · ∂ᵒʳᵈᵉʳˢ` of a product of powers of variables, as u·u_x = ½·(u²)_x.
#[derive(Clone, Debug, PartialEq)]
pub struct Exact {
    pub scale: f64,
    pub orders: Orders,
    /// Each variable of the product, with its power.
    pub powers: Vec<(usize, usize)>,
}

impl Exact {
    /// The exact derivatives that a term is the sum of, if it is such a sum.
    pub fn all(term: &Term) -> Option<Vec<Self>> {
        let exact = |Primitive { scale, orders, variables }| {
            let powers = variables.chunk_by(usize::eq).map(|same| (same[0], same.len())).collect();
            Self { scale, orders, powers }
        };
        Some(Polynomial::of(term)?.primitives()?.into_iter().map(exact).collect())
    }
}
