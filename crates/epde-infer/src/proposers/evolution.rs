//! The paper's proposer: MOEA/DD on its chromosome.

use epde_core::evolution::{self, Evolved, Observer, Progress, SearchError, Settings, Target};
use epde_core::{Candidate, Discrepancy, Fitted};
use epde_linalg::dot;

use crate::error::InferError;
use crate::proposer::{Monitor, Proposal, Proposer, Round, Task};

/// Evolves products of the pool's members.
///
/// Under a pointwise fitness it is the published method: one evolution of whole systems, with any term on the left.
/// Under another scorer, each round evolves one field's right-hand side on that round's columns.
#[derive(Clone, Debug, Default)]
pub struct Evolution(pub Settings);

impl Proposer for Evolution {
    fn name(&self) -> &str {
        "evolution"
    }

    fn propose(&self, round: &Round) -> Result<Vec<Proposal>, InferError> {
        let (Round { task, current, .. }, Self(settings)) = (round, self);
        let target = Target { field: current.field, leads: vec![current.lhs.clone()] };
        // Each round of each field has a stream of its own.
        let seed = settings.seed ^ ((round.index as u64) << 32) ^ ((current.field as u64) << 48);
        let settings =
            Settings { seed, max_terms: settings.max_terms.min(round.most + 1).max(2), ..settings.clone() };
        let Evolved { fitted, evaluations, .. } = evolution::evolve(
            task.pool,
            &[target],
            round.projection,
            &Discrepancy,
            &settings,
            &mut Watch(task.monitor),
        )?;
        task.count(evaluations, None);
        let lhs = round.projection.column(&current.lhs);
        let energy = dot(&lhs, &lhs);
        let proposal = |Fitted { equation, discrepancy }| Proposal {
            terms: equation.rhs.into_iter().map(|(_, term)| term).collect(),
            residual: discrepancy * discrepancy * energy,
        };
        Ok(fitted.into_iter().map(proposal).collect())
    }

    fn search(&self, task: &Task) -> Result<Option<Vec<Candidate>>, InferError> {
        let Some((fitness, projection)) = task.scorer.fitness() else { return Ok(None) };
        task.monitor.stage("evolving");
        let Evolved { groups, evaluations, solves, .. } = evolution::evolve(
            task.pool,
            &Target::all(task.pool),
            projection,
            fitness,
            &self.0,
            &mut Watch(task.monitor),
        )?;
        task.count(evaluations, solves);
        if groups.iter().any(Vec::is_empty) {
            Err(SearchError::NothingFeasible.into())
        } else {
            Ok(Some(groups.into_iter().flatten().map(|candidate| task.informed(candidate)).collect()))
        }
    }
}

struct Watch<'a>(&'a dyn Monitor);

impl Observer for Watch<'_> {
    fn epoch_finished(&mut self, progress: &Progress) {
        self.0.progress(progress.epoch, progress.epochs);
    }

    fn should_stop(&self) -> bool {
        self.0.should_stop()
    }
}
