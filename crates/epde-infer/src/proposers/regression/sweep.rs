//! A SINDy optimizer as a proposer: its supports at every level of sparsity.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use epde_core::Equation;
use rayon::prelude::*;
use sindy_lite::Optimizer;

use super::rows::Rows;
use super::subsets::best_subsets;
use crate::error::InferError;
use crate::proposer::{Proposal, Proposer, Round};

/// Where the optimizer comes from.
pub enum Choice<'a> {
    /// The caller's own, as it stands.
    Own(&'a (dyn Optimizer + Sync)),
    /// One that is built for the variance of the target's noise, and for a sweep or for its own answer.
    Built(Box<dyn Fn(f64, bool) -> Box<dyn Optimizer> + Sync + 'a>),
}

impl Choice<'_> {
    /// Runs a job with the optimizer.
    pub fn using<T>(&self, sigma2: f64, sweep: bool, job: impl FnOnce(&dyn Optimizer) -> T) -> T {
        match self {
            Self::Own(optimizer) => job(*optimizer),
            Self::Built(build) => job(build(sigma2, sweep).as_ref()),
        }
    }
}

/// Proposes the supports along an optimizer's path, and the best of their subsets.
pub struct Sweep<'a> {
    choice: &'a Choice<'a>,
    /// Each field's last regression.
    latest: Mutex<BTreeMap<usize, Rows>>,
}

impl<'a> Sweep<'a> {
    /// The sweep of this optimizer.
    pub fn new(choice: &'a Choice<'a>) -> Self {
        Self { choice, latest: Mutex::default() }
    }

    /// Each field's rows, as they were last whitened.
    pub(super) fn into_rows(self) -> Vec<Rows> {
        self.latest.into_inner().unwrap_or_else(PoisonError::into_inner).into_values().collect()
    }
}

impl Proposer for Sweep<'_> {
    fn name(&self) -> &str {
        "sindy"
    }

    fn propose(&self, round: &Round) -> Result<Vec<Proposal>, InferError> {
        let (design, target) = round.projection.regression(&round.current.lhs, round.terms);
        let library = Equation {
            rhs: round.terms.iter().map(|term| (1.0, term.clone())).collect(),
            ..round.current.clone()
        };
        let rows = Rows::new(library, design.matrix(target.len()), &target, target.len());
        let problem = rows.problem()?;
        let mut supports = self.choice.using(rows.sigma2, true, |optimizer| optimizer.sweep(&problem, 0))?;
        supports.extend(best_subsets(&problem.regression(0)?, &supports)?);
        supports.retain(|support| support.len() <= round.most);
        supports.sort();
        supports.dedup();
        round.task.count(supports.len(), None);
        self.latest.lock().unwrap_or_else(PoisonError::into_inner).insert(round.current.field, rows);
        let proposal = |support: Vec<usize>| {
            round.proposal(support.iter().filter_map(|&j| round.terms.get(j).cloned()).collect())
        };
        Ok(supports.into_par_iter().filter_map(proposal).collect())
    }
}
