//! The laws of angles, which are short sums of products of their sines, cosines and tangents, and of the inverse of a
//! radius or a speed.

use epde_core::Function::{Cos, Sin, Tan};
use epde_core::{Expr, Term, Token};

use super::genome::Genome;
use super::spread::Spread;
use super::table::Table;
use crate::proposer::{Proposer, Round};
use crate::proposers::Beam;

/// The most variables that are taken for angles, and the most terms of a law.
const MOST_ANGLES: usize = 3;
const MOST_TERMS: usize = 3;
/// Over a narrower range an angle in radians is its Taylor terms, and over a wider one it is no angle.
const SPANS: std::ops::Range<f64> = 0.3..300.0;

/// The best such sum of each length, if a series has few variables.
pub fn laws(table: &Table) -> Vec<Genome> {
    let round = table.round;
    let is_angle = |x: &&Term| {
        x.as_jet().is_some_and(|jet| !jet.is_derivative()) && SPANS.contains(&Spread::of(table, x).span())
    };
    let angles: Vec<Vec<Term>> = table.states.iter().filter(is_angle).map(|x| functions(table, x)).collect();
    if round.task.pool.symbols.axes.len() > 1 || !(1..=MOST_ANGLES).contains(&angles.len()) {
        return Vec::new();
    }
    let mut terms = [vec![Term::ONE], table.states.clone(), angles.concat()].concat();
    for (index, own) in angles.iter().enumerate() {
        let others = angles[..index].concat();
        terms.extend(own.iter().flat_map(|own| others.iter().map(|other| own.times(other))));
    }
    terms.retain(|term| round.task.pool.knowledge(round.current.field).leaves_open(term));
    let terms = &[&round.terms[..round.required], &terms].concat();
    let most = round.most.min(round.required + MOST_TERMS);
    let mut proposals = Beam.propose(&Round { terms, most, ..*round }).unwrap_or_default();
    proposals.dedup_by_key(|proposal| proposal.terms.len());
    proposals.iter().map(|proposal| table.genome(&proposal.terms)).collect()
}

/// The functions of one angle that have no pole among the data.
fn functions(table: &Table, x: &Term) -> Vec<Term> {
    let [sin, cos, tan] =
        [Sin, Cos, Tan].map(|function| Term::from(Token::new(Expr::call(x.expr(), function), &[])));
    let avoids_zero = |term: &Term| {
        let spread = Spread::of(table, term);
        spread.low * spread.high > 0.0
    };
    let mut all = vec![sin.pow(2), sin.times(&cos)];
    all.extend(avoids_zero(&sin).then(|| tan.pow(-1)));
    all.extend(avoids_zero(&cos).then_some(tan));
    all.extend(avoids_zero(x).then(|| x.pow(-1)));
    all.extend([sin, cos]);
    all
}
