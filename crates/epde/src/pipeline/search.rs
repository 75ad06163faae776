//! Runs the engine with the proposer, the scorer and the terms of a preset.

use epde_core::Model;
use epde_diff::Spline;
use epde_infer::proposers::judge;
use epde_infer::{Method, Monitor, Options, Proposer, Scoring, infer};
use epde_kinds::{Kind, delay};

use super::answer::{Decided, Subject};
use super::presets::{Parts, Search};
use super::{kinds, proposal, sindy};
use crate::Error;
use crate::config::{FitnessName, Preprocessor};
use crate::grids::on_grids;
use crate::outcome::Points;

pub(super) fn searched(subject: &Subject, kind: Option<Kind>, options: &Options) -> Result<Decided, Error> {
    let &Subject { discovery, dataset, symbols, control, .. } = subject;
    let parts = Parts::new(discovery, symbols, options.max_order)?;
    let differentiator =
        discovery.differentiator.as_deref().or(parts.preprocessor.as_ref().map(Preprocessor::differentiator));
    let stopped = || control.should_stop();
    let stoppable = differentiator.and_then(|own| own.until(&stopped));
    let differentiator = stoppable.as_deref().or(differentiator);
    let families = parts.families.iter().chain(&discovery.families).map(Box::as_ref).collect();
    let options = Options { families, differentiator, ..options.clone() };
    let runs = on_grids(dataset, differentiator.unwrap_or(&Spline))?;
    if parts.fitness == Some(FitnessName::Pinn) {
        control.stage("fitting networks");
    }
    let built_in = parts.built_in(symbols, &runs, &stopped)?;
    let (scoring, fitness) =
        match (discovery.scorer.as_deref(), discovery.fitness.as_deref().or(built_in.as_deref())) {
            (Some(scorer), _) => (Scoring::Own(scorer), scorer.name()),
            (None, Some(fitness)) => (Scoring::Pointwise(fitness, &parts.evolution), fitness.name()),
            (None, None) => (Scoring::Whitened, FitnessName::Whitened.name()),
        };
    let forms = parts.forms.as_ref().filter(|_| kind.is_none()).map(|forms| forms as &dyn Proposer);
    let answer = |scoring: Scoring, options: &Options, given: Option<&[Model]>| {
        let search = |proposer: &dyn Proposer| {
            let method =
                Method { proposer, forms, scoring, listed: parts.listed, order: None, revises: true };
            let mut inference = infer(symbols, &runs, method, options, control)?;
            if parts.listed && matches!(scoring, Scoring::Whitened) {
                inference = delay::Search { symbols, runs: &runs, method, options, monitor: control }
                    .with_delays(inference);
            }
            Ok((inference, proposer.name().to_owned(), None))
        };
        match &parts.search {
            Search::By(proposer) => search(*proposer),
            Search::Evolution(evolution) => search(evolution),
            Search::Given(models) => Ok((
                judge(symbols, &runs, given.unwrap_or(models), scoring, options, control)?,
                "given".into(),
                None,
            )),
            Search::Regression(regression) => {
                let found = regression.run(symbols, &runs, scoring, options, control)?;
                let summary = sindy::summary(discovery, symbols, &found, differentiator.is_some());
                Ok((found.inference, summary.optimizer.clone(), Some(summary)))
            }
        }
    };
    let (inference, proposer, sindy) = match kind {
        Some(kind) => kinds::search(kind, (symbols, &runs), &discovery.experiment, &options, answer)?,
        None => answer(scoring, &options, None)?,
    };

    let unrefitted = matches!(scoring, Scoring::Whitened) && !inference.models_noise;
    let fitness = if unrefitted { FitnessName::Discrepancy.name() } else { fitness };
    let proposals = match &parts.search {
        Search::Given(_) => proposal::in_order(symbols, &discovery.experiment.fit)?,
        _ => Vec::new(),
    };
    let mut decided = Subject { proposals: &proposals, ..*subject }.decided(&inference, fitness, &proposer);
    let (search, all) = (&mut decided.search, runs.iter().map(|run| run.grid.len()).sum::<usize>());
    search.proposers.extend(forms.filter(|_| inference.forms).map(|forms| forms.name().to_owned()));
    search.preprocessor = differentiator.map(|method| method.name().to_owned());
    search.outside_families = discovery.families.iter().map(|family| family.name().to_owned()).collect();
    search.points = inference.points.map(|used| Points { used, dropped: all - used });
    search.resembles = kinds::resembled(symbols, &runs, kind, inference.verdict);
    Ok(Decided { sindy, ..decided })
}
