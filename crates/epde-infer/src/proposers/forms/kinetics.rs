//! Rate laws, which are products of powers over a sum. No part of such a law explains much without the rest, so it
//! is fitted whole and then pruned.

use epde_core::Term;

use super::fit::Fit;
use super::genome::{Gene, Genome};
use super::moves::simpler;
use super::spread::Spread;
use super::table::Table;
use super::tree::{Fixed, Free, Outer, Summand, Tree};

/// The most states of a rate law.
const MOST_STATES: usize = 4;
/// Noise may take an amount below zero by this share of its range.
const BELOW_ZERO: f64 = 0.02;

/// The best such law alone, and the best beside an inflow and a decay. Nothing unless all states are amounts.
pub fn laws(table: &Table) -> Vec<Genome> {
    let states = Vec::from_iter(table.states.iter().map(|x| (x, Spread::of(table, x))));
    let is_amount = |(_, spread): &(&Term, Spread)| spread.low > -BELOW_ZERO * spread.span();
    if !(2..=MOST_STATES).contains(&states.len()) || !states.iter().all(is_amount) {
        return Vec::new();
    }
    let sum = states.iter().map(|(x, spread)| Summand::new(Free(spread.reach().recip()), x));
    let denominator =
        Tree::new(Outer::Power(Fixed(-1.0)), Vec::from_iter([Summand::constant(1.0)].into_iter().chain(sum)));
    let powers = states.iter().map(|(x, spread)| Tree::of(spread.power(Free(0.7)), x));
    let trees = powers.chain([denominator]).collect();
    let gene = Gene { trees, borrowed: Vec::new(), carriers: vec![Term::ONE] };
    let flows = vec![Term::ONE, epde_core::Jet::of(table.round.current.field).into()];
    let whole = |plain| Genome { plain, genes: vec![gene.clone()] };
    [Vec::new(), flows].into_iter().filter_map(|plain| pruned(table, whole(plain))).collect()
}

/// Takes the best of the simpler forms for as long as that gains.
fn pruned(table: &Table, whole: Genome) -> Option<Genome> {
    let fitted = |genome: Genome| {
        let fit = Fit::new(table, genome)?.tuned(table)?;
        let Genome { plain, genes } = fit.genome.clone().normalised();
        let terms = plain.into_iter().chain(genes.iter().flat_map(|gene| gene.terms(&[1.0])));
        Some((table.merit(fit.cost, terms.map(|term| table.round.price(&term)).sum()), fit.genome))
    };
    let mut best = fitted(whole)?;
    while !table.round.task.monitor.should_stop() {
        let others = simpler(table, &best.1).into_iter().filter(|other| !other.genes.is_empty());
        let others = others.filter(|other| !other.genes[0].trees.is_empty()).filter_map(fitted);
        match others.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some(next) if next.0 < best.0 - 1.0 => best = next,
            _ => break,
        }
    }
    Some(best.1)
}
