//! The search for free-form laws: right-hand sides whose factors are small trees that no list holds.

mod archive;
mod dictionary;
mod dual;
mod evolve;
mod fit;
mod genome;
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
use self::dictionary::Dictionary;
use self::search::Search;
use self::table::Table;
use crate::error::InferError;
use crate::proposer::{Proposal, Proposer, Round};

/// With more points than this, a sketch is no longer cheap.
const MOST_POINTS: usize = 40_000;

/// The work of one search, in values computed. It takes about a second.
const BUDGET: usize = 400_000_000;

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
        let (archive, dictionary) = (Archive::new(&table), Dictionary::new(&table));
        let budget = table.work() + BUDGET;
        Search { archive: &archive, dictionary: &dictionary, budget }.run();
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
