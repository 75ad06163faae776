//! The proposer of `epde fit`: the caller's own models.

use epde_core::families::Custom;
use epde_core::{Candidate, Equation, Model, Symbols, Term};
use epde_data::GridRun;

use crate::engine::infer;
use crate::error::InferError;
use crate::method::{Method, Options, Scoring};
use crate::outcome::Inference;
use crate::proposer::{Monitor, Proposal, Proposer, Round, Task};

/// Models to fit and rank, each with one equation for each field in their order. Their values are starts.
#[derive(Clone, Copy, Debug)]
pub struct Given<'a>(pub &'a [Model]);

impl Proposer for Given<'_> {
    fn name(&self) -> &str {
        "given"
    }

    fn propose(&self, _: &Round) -> Result<Vec<Proposal>, InferError> {
        Ok(Vec::new())
    }

    fn search(&self, task: &Task) -> Result<Option<Vec<Candidate>>, InferError> {
        let mut candidates = Vec::new();
        for model in self.0 {
            if candidates.is_empty() || !task.monitor.should_stop() {
                candidates.extend(task.fit(&task.pool.constrained(model), None)?);
                task.count(model.equations().len(), None);
            }
        }
        match self.0.first().filter(|_| candidates.is_empty()) {
            None => Ok(Some(candidates)),
            Some(model) => {
                let texts =
                    model.equations().iter().map(|equation| task.pool.symbols.equation_text(equation));
                Err(InferError::Unfit(texts.collect::<Vec<_>>().join("; ")))
            }
        }
    }
}

/// Fits the models under a scorer, and selects among them.
///
/// # Errors
/// If an axis is too short, an order is too high, or no model can be fitted.
pub fn judge(
    symbols: &Symbols,
    runs: &[GridRun],
    models: &[Model],
    scoring: Scoring,
    options: &Options,
    monitor: &dyn Monitor,
) -> Result<Inference, InferError> {
    let jets = Term::jets_of(models.iter().flat_map(Model::equations).flat_map(Equation::terms));
    let read = Custom {
        name: "given".into(),
        members: jets.into_iter().map(|jet| Term::from(jet).into()).collect(),
    };
    let mut options = options.clone();
    options.families.push(&read);
    infer(
        symbols,
        runs,
        Method { proposer: &Given(models), forms: None, scoring, listed: false, order: None, revises: false },
        &options,
        monitor,
    )
}
