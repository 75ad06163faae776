//! The search for free-form laws: right-hand sides whose factors are small trees that no list holds.

mod angles;
mod archive;
mod dictionary;
mod dual;
mod evolve;
mod factor;
mod fit;
mod genome;
mod kinetics;
mod linkage;
mod moves;
mod rational;
mod search;
mod spread;
mod starts;
mod stepwise;
mod table;
mod tree;

use epde_core::Term;

use self::archive::Archive;
use self::search::Search;
use self::table::Table;
use crate::error::InferError;
use crate::proposer::{Proposal, Proposer, Round};

/// With more points than this, a sketch is no longer cheap.
const MOST_POINTS: usize = 40_000;

/// A number is sharp if its standard error is below this share of it.
const SHARP: f64 = 0.01;

/// Whether the data fix all these values, given with their standard errors. A law that fits with such numbers is no
/// expansion of another, since the last term of an expansion is barely above the noise.
pub(crate) fn are_sharp(numbers: impl IntoIterator<Item = (f64, f64)>) -> bool {
    numbers.into_iter().all(|(value, error)| error <= SHARP * value.abs())
}

/// Evolves free-form laws by MOEA/DD, from direct proposals and with a descent from the leaders. Its seed is fixed.
///
/// It works on the [`sketch`](epde_core::Projection::sketch) of a round's columns, and proposes nothing without one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Forms;

impl Proposer for Forms {
    fn name(&self) -> &str {
        "forms"
    }

    fn propose(&self, round: &Round) -> Result<Vec<Proposal>, InferError> {
        let Some(sketch) = round.projection.sketch().filter(|sketch| sketch.points() <= MOST_POINTS) else {
            return Ok(Vec::new());
        };
        let table = Table::new(round, sketch.as_ref());
        let archive = Archive::new(&table);
        Search::new(&archive).run();
        round.task.count(archive.fits.get(), None);

        // The sketch is not exact, which shows in the constants where the noise is slight.
        let refitted = |terms: &[Term]| {
            let terms = round.terms[..round.required].iter().chain(terms);
            let model =
                round.task.pool.model(vec![round.equation(terms.map(|term| (0.0, term.clone())).collect())]);
            let (model, residual) = model.least_squares(&[round.projection])?;
            Some(Proposal { terms: model.equations()[0].terms().skip(1).cloned().collect(), residual })
        };
        Ok(archive.finalists().iter().filter_map(|scored| refitted(&scored.terms)).collect())
    }
}
