//! Long polynomials that are short as a product of two.

use epde_core::Term;

use super::fit::Fit;
use super::genome::{Gene, Genome};
use super::table::degree;
use super::tree::{Fixed, Free, Outer, Summand, Tree};

/// Two ratios of coefficients may be one if they differ by less than this share.
const ALIKE: f64 = 0.1;
/// The fewest coefficients that a product must save. A smaller saving is often chance.
const FEWEST_SAVED: usize = 3;

/// The genome in which the product that saves most coefficients replaces its terms.
pub fn factorised(fit: &Fit) -> Option<Genome> {
    let terms: Vec<(&Term, f64)> = fit.plain().filter(|(term, _)| degree(term).is_some()).collect();
    let coefficient = |term: Term| terms.iter().find(|(own, _)| **own == term).map(|(_, value)| *value);
    let holds = |(term, value): &(&Term, f64), (ratio, weight): &(Term, f64)| {
        coefficient(term.times(ratio)).is_some_and(|own| (own / (value * weight) - 1.0).abs() < ALIKE)
    };
    let mut products = Vec::new();
    for (base, value) in &terms {
        let ratios = terms.iter().map(|(term, own)| (term.times(&base.pow(-1)), own / value));
        let ratios: Vec<(Term, f64)> = ratios.filter(|(ratio, _)| degree(ratio).is_some()).collect();
        for ratio in ratios.iter().filter(|(ratio, _)| *ratio != Term::ONE) {
            let carriers = Vec::from_iter(terms.iter().filter(|term| holds(term, ratio)));
            let sum = ratios.iter().filter(|ratio| carriers.iter().all(|carrier| holds(carrier, ratio)));
            let sum = Vec::from_iter(sum.map(|(term, weight)| Summand::new(Free(*weight), term)));
            products.push((Vec::from_iter(carriers.iter().map(|(term, _)| (*term).clone())), sum));
        }
    }
    let saved = |(carriers, sum): &(Vec<Term>, Vec<Summand>)| (carriers.len() - 1) * (sum.len() - 1);
    let (carriers, sum) = products.into_iter().filter(|own| saved(own) >= FEWEST_SAVED).max_by_key(saved)?;
    let mut genome = fit.genome.clone();
    genome.plain.retain(|term| !carriers.iter().any(|own| sum.iter().any(|s| own.times(&s.term) == *term)));
    let trees = vec![Tree::new(Outer::Power(Fixed(1.0)), sum)];
    Some(genome.with(Gene { trees, borrowed: Vec::new(), carriers }))
}
