//! Selecting among the supports that a sparse-regression optimizer proposes on a fixed library.

use std::collections::HashSet;

use epde_core::Equation;
use ndarray::Array2;

use crate::InferError;
use crate::ranking::Ranking;
use crate::search::Search;
use crate::whiten::Guess;

/// The most times that the optimizer is asked, each time in the metric of the best equation so far.
const ROUNDS: usize = 4;
/// Longer supports are no laws, and each of their pairs of terms costs a covariance.
const LONGEST: usize = 16;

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
            let mut supports = optimizer(&WeakRegression { field, design: design.matrix(target.len()), target });
            supports
                .retain(|support| (1..=LONGEST).contains(&support.len()) && tried.insert(support.clone()));
            self.scored += supports.len() as u64;
            let sides = supports
                .iter()
                .map(|support| support.iter().filter_map(|&j| all.terms.get(j).copied()).collect());
            let guesses = sides
                .filter_map(|side| Guess::least_squares(&self.library, &metric, all.lead, side))
                .collect();
            ranking.extend(self.library.candidates(field, guesses, ranking.hopeless()));
            if supports.is_empty() || self.monitor.should_stop() {
                break;
            }
        }
        Ok(ranking)
    }
}
