//! The part of a chromosome that encodes one field's equation.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    rc::Rc,
};

use super::tokens::{Pick, Tokens};
use crate::Term;

/// A term, with the picks that form it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Product {
    pub picks: Rc<[Pick]>,
    pub term: Rc<Term>,
    /// How much the last fit needed the term: zero if it was left out, and infinite before any fit.
    pub use_in_fit: f64,
    fingerprint: u64,
}

/// Distinct terms, one of which holds a derivative of the field, and a sparsity constant.
#[derive(Clone, Debug)]
pub(super) struct Gene {
    pub field: usize,
    pub log_sparsity: f64,
    products: Vec<Product>,
}

/// Genes are equal if they have the same terms.
impl PartialEq for Gene {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint() == other.fingerprint()
    }
}

impl Gene {
    /// A gene that waits for its first term.
    pub fn new(field: usize, log_sparsity: f64) -> Self {
        Self { field, log_sparsity, products: Vec::new() }
    }

    pub fn products(&self) -> &[Product] {
        &self.products
    }

    /// A hash of the field and the set of terms.
    pub fn fingerprint(&self) -> u64 {
        self.products.iter().fold(self.field as u64, |sum, product| sum.wrapping_add(product.fingerprint))
    }

    /// Records how much the fit needed each term.
    pub fn note_uses(&mut self, uses: &[f64]) {
        self.products.iter_mut().zip(uses).for_each(|(product, &value)| product.use_in_fit = value);
    }

    /// Puts a term at a position, which may be one past the last. It refuses, and returns false, if the
    /// picks form no term, or the gene would repeat a term or lose its derivative.
    ///
    /// A pick that is nearly a token already in the equation becomes that token. Otherwise
    /// `u_t*sin(2*t) = u_t*sin(2.001*t)` would be an excellent law.
    pub fn put(&mut self, position: usize, mut picks: Vec<Pick>, tokens: &Tokens) -> bool {
        for i in 0..picks.len() {
            let twin = (self.others(position).flat_map(|product| product.picks.iter()).chain(&picks[..i]))
                .find(|other| tokens.alike(other, &picks[i]))
                .cloned();
            if let Some(twin) = twin {
                picks[i] = twin;
            }
        }
        let Some(term) = tokens.term(&picks) else { return false };
        let mut hasher = DefaultHasher::new();
        term.hash(&mut hasher);
        let fingerprint = hasher.finish();
        let repeats = self.products.iter().any(|product| product.fingerprint == fingerprint);
        if repeats || !(self.products.is_empty() || self.describes(&term) || self.can_spare(position)) {
            return false;
        }
        let product =
            Product { picks: picks.into(), term: term.into(), use_in_fit: f64::INFINITY, fingerprint };
        match self.products.get_mut(position) {
            Some(old) => *old = product,
            None => self.products.push(product),
        }
        true
    }

    /// Removes a term, unless the gene would lose its derivative.
    pub fn remove(&mut self, position: usize) {
        if self.can_spare(position) {
            self.products.remove(position);
        }
    }

    fn can_spare(&self, position: usize) -> bool {
        let describes = |product: &Product| self.describes(&product.term);
        self.others(position).any(describes)
            || (self.others(position).next().is_some() && !self.products.iter().any(describes))
    }

    fn describes(&self, term: &Term) -> bool {
        term.leading_derivative(self.field, None).is_some()
    }

    fn others(&self, position: usize) -> impl Iterator<Item = &Product> {
        self.products.iter().enumerate().filter(move |(i, _)| *i != position).map(|(_, product)| product)
    }
}
