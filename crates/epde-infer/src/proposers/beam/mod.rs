//! The default proposer: the best subsets of a list of terms.

mod subsets;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use epde_core::{Symbols, Term};
use epde_data::GridRun;

use self::subsets::{Offer, Subset, Subsets};
use super::Forms;
use crate::engine::infer;
use crate::error::InferError;
use crate::method::{Method, Options, Scoring};
use crate::outcome::Inference;
use crate::proposer::{Monitor, Proposal, Proposer, Round};

/// The subsets of each size that are proposed.
const PROPOSED: usize = 24;

/// A beam search for the best subsets of each size. It draws no random numbers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Beam;

impl Proposer for Beam {
    fn name(&self) -> &str {
        "beam"
    }

    fn propose(&self, round: &Round) -> Result<Vec<Proposal>, InferError> {
        let mut families = HashMap::new();
        let offer = |term: &Term| {
            let next = families.len();
            Offer { price: round.price(term), family: *families.entry(term.shape()).or_insert(next) }
        };
        let offers: Vec<Offer> = round.terms.iter().map(offer).collect();
        let (design, target) = round.projection.regression(&round.current.lhs, round.terms);
        let mut search = Subsets::new(design, &target, &offers, round.weight);
        search.tries_all_pairs = round.thorough;
        let proposal = |subset: &Subset| {
            let mut terms: Vec<Term> = subset.columns.iter().map(|&j| round.terms[j].clone()).collect();
            terms.sort();
            Proposal { terms, residual: subset.residual }
        };
        let sizes = search
            .search(round.required, round.most.max(round.required + 1), || round.task.monitor.should_stop());
        let proposals = sizes.iter().flat_map(|size| size.iter().take(PROPOSED)).map(proposal).collect();
        round.task.count(search.scored, None);
        Ok(proposals)
    }
}

/// The default method: the beam on the built-in lists and the free-form search, under the weak χ² and then the solution's.
///
/// # Errors
/// If an axis is too short, an order is too high, or the options contradict each other.
pub fn discover(
    symbols: &Symbols,
    runs: &[GridRun],
    options: &Options,
    monitor: &dyn Monitor,
) -> Result<Inference, InferError> {
    let method = Method {
        proposer: &Beam,
        forms: Some(&Forms),
        scoring: Scoring::Whitened,
        listed: true,
        order: None,
        revises: true,
    };
    infer(symbols, runs, method, options, monitor)
}
