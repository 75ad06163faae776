//! From whitened columns to the few right-hand sides that are worth a full fit.

use std::collections::HashMap;

use epde_core::Term;
use ndarray::Array2;

use crate::beam::{Beam, Offer};
use crate::price::Price;
use crate::structure::shape;
use crate::ranking::Scale;

/// A right-hand side, with the χ² and the score that the fixed metric predicts for it.
pub struct Proposal {
    /// Positions in the pool.
    pub terms: Vec<usize>,
    pub chi2: f64,
    pub price: f64,
}

/// The best right-hand sides of each size up to `most`, and how many were scored.
pub fn proposals(design: Array2<f64>, target: &[f64], pool: &[Term], scale: &Scale, weight: f64, most: usize) -> (Vec<Proposal>, u64) {
    let mut families = HashMap::new();
    let offers = pool.iter().map(|term| {
        let next = families.len();
        Offer { price: scale.cost(Price::of_term(term)), family: *families.entry(shape(term)).or_insert(next) }
    });
    let offers: Vec<Offer> = offers.collect();
    let (sizes, scored) = Beam::search(design, target, &offers, most, weight);
    let proposals = sizes.into_iter().skip(1).flatten().map(|s| Proposal { terms: s.columns, chi2: s.residual, price: s.price });
    (proposals.collect(), scored)
}
