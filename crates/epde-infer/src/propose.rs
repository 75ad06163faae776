//! From whitened columns to the right-hand sides that deserve a closer look.

use std::collections::HashMap;

use epde_core::Term;

use crate::beam::{Beam, Offer};
use crate::design::Design;
use crate::price::Price;
use crate::scale::Scale;
use crate::structure::shape;

/// A right-hand side, with the χ² that a fixed metric predicts for it.
pub struct Proposal {
    /// Positions in the pool.
    pub terms: Vec<usize>,
    pub chi2: f64,
    pub price: f64,
}

/// What to search.
pub struct Request<'a> {
    pub pool: &'a [Term],
    /// Every proposal holds this many terms from the front of the pool.
    pub forced: usize,
    pub most: usize,
    pub scale: Scale,
    /// What cutting χ² by a factor of e is worth.
    pub weight: f64,
}

impl Request<'_> {
    /// The best right-hand sides of each size, shortest first. `scored` counts all that were looked at.
    pub fn proposals(&self, design: Design, target: &[f64], scored: &mut u64) -> Vec<Proposal> {
        let mut families = HashMap::new();
        let offers = self.pool.iter().map(|term| {
            let next = families.len();
            Offer {
                price: self.scale.cost(Price::of_term(term)),
                family: *families.entry(shape(term)).or_insert(next),
            }
        });
        let offers: Vec<Offer> = offers.collect();
        let mut beam = Beam::new(design, target, &offers, self.weight);
        let sizes = beam.search(self.forced, self.most.max(self.forced + 1));
        let proposals = sizes.iter().skip(1).flatten().map(|s| Proposal {
            terms: s.columns.clone(),
            chi2: s.residual,
            price: s.price,
        });
        let proposals = proposals.collect();
        *scored += beam.scored;
        proposals
    }
}
