//! Selecting among the supports that a sparse-regression optimizer proposes on a fixed library.

use std::collections::HashSet;

use epde_core::Equation;
use epde_linalg::dot;
use ndarray::Array2;
use rayon::prelude::*;

use crate::InferError;
use crate::ranking::Ranking;
use crate::search::Search;
use crate::whiten::Guess;

/// The most times that the optimizer is asked, each time in the metric of the best equation so far.
const ROUNDS: usize = 4;
/// Longer supports are no laws, and each of their pairs of terms costs a covariance.
const LONGEST: usize = 16;
/// So a support is fitted only if each further term leaves at most this share of the residual, or if it is at most
/// so many terms longer than one that does, or than the best so far.
const CUT: f64 = 0.9;
const SPARE: usize = 2;

/// One field's library in the weak form, whitened so that the noise of a true equation's residual has
/// a variance of about one.
#[derive(Clone, Debug)]
pub struct WeakRegression {
    /// The field, by position.
    pub field: usize,
    /// One column for each term of the library.
    pub design: Array2<f64>,
    /// The column of the left-hand side.
    pub target: Vec<f64>,
}

/// Proposes supports: each lists columns of the design.
pub type Optimizer<'a> = dyn Fn(&WeakRegression) -> Vec<Vec<usize>> + Sync + 'a;

impl Search<'_> {
    /// The ranking of the supports that the optimizer proposes for one library.
    pub fn regress_field(
        &mut self,
        library: &Equation,
        optimizer: &Optimizer,
    ) -> Result<Ranking, InferError> {
        let (field, all) = (library.field, self.library.guess(library)?);
        let (mut ranking, mut tried) = (self.empty_ranking(field)?, HashSet::new());
        for _ in 0..ROUNDS {
            let current = self.library.start(&ranking, field, &library.lhs)?;
            let Some(metric) = self.library.metric(&current)? else { break };
            let (design, target) =
                (self.library.design(&metric, &all.terms), metric.apply(self.library.column(all.lead)));
            let regression = WeakRegression { field, design: design.matrix(target.len()), target };
            let mut supports = optimizer(&regression);
            supports.retain(|support| (1..=LONGEST).contains(&support.len()));
            supports.sort_by_key(Vec::len);
            let guess = |support: &Vec<usize>| {
                let side = support.iter().filter_map(|&j| all.terms.get(j).copied()).collect();
                let guess = Guess::least_squares(&self.library, &metric, all.lead, side)?;
                let residual = metric.apply(&guess.residual(&self.library));
                Some((dot(&residual, &residual), guess))
            };
            let guesses: Vec<(f64, Guess)> = supports.par_iter().filter_map(guess).collect();
            let longest = worth_their_length(&guesses).max(current.rhs.len()) + SPARE;
            let guesses = guesses.into_iter().map(|(_, guess)| guess);
            let guesses: Vec<Guess> = guesses
                .filter(|guess| guess.terms.len() <= longest && tried.insert(guess.terms.clone()))
                .collect();
            let fresh = guesses.len();
            self.scored += fresh as u64;
            ranking.extend(self.library.candidates(field, guesses, ranking.hopeless()));
            if fresh == 0 || self.monitor.should_stop() {
                break;
            }
        }
        Ok(ranking)
    }
}

/// The most terms among guesses, shortest first and each with its residual, whose every further term cuts that residual.
fn worth_their_length(guesses: &[(f64, Guess)]) -> usize {
    let (mut reached, mut least) = (0, f64::INFINITY);
    for (residual, guess) in guesses {
        if *residual < CUT.powi((guess.terms.len() - reached) as i32) * least {
            (reached, least) = (guess.terms.len(), *residual);
        }
    }
    reached
}
