//! From a dataset and settings to a result.

mod check;
mod control;
mod estimate;
mod kinds;
mod known;
mod limits;
mod optimizer;
mod presets;
mod proposal;
mod sindy;
mod tokens;

use std::borrow::Cow;

use epde_core::Symbols;
use epde_core::observations::Precision;
use epde_data::{Dataset, GridRun, Run};
use epde_diff::{Differentiator, Spline};
use epde_infer::proposers::judge;
use epde_infer::{Finding, Method, Monitor, Options, Proposer, Scoring, infer};
use epde_kinds::delay;

use self::control::Control;
pub use self::control::Observer;
use self::estimate::Estimator;
pub(crate) use self::estimate::NAME as SOLUTION;
use self::limits::Limits;
pub(crate) use self::limits::within;
use self::presets::{Parts, Search};
pub(crate) use self::proposal::parse_model;
use crate::config::{FitnessName, Output, Preprocessor};
use crate::outcome::{DataSummary, FORMAT_VERSION, Model, Points, SearchSummary, Solves};
use crate::{Discovery, Error, Experiment, Outcome};

const MOST_THREADS: usize = 256;

impl Experiment {
    /// The checked number of threads, if it is set.
    pub fn threads(&self) -> Result<Option<usize>, Error> {
        within("search.threads", self.search.threads, 1..=MOST_THREADS)
    }

    /// Does some work on the experiment's number of threads, or else in rayon's current pool.
    pub fn on_threads<T: Send>(&self, work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
        match self.threads()? {
            Some(threads)
                if rayon::current_thread_index().is_none() || threads != rayon::current_num_threads() =>
            {
                rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(work)
            }
            // On a thread of the pool, each parallel step starts without a handover.
            _ => rayon::scope(|_| work()),
        }
    }
}

pub(crate) fn run(discovery: &Discovery) -> Result<Outcome, Error> {
    let (mut limits, kind) =
        (Limits::new(&discovery.experiment, discovery.dataset)?, kinds::kind(discovery)?);
    if kind.is_some() {
        limits.max_order[0] = Some(1);
    }
    let (control, unseen) = (Control::start(discovery.observer, limits.time), check::records(discovery)?);
    let mut outcome = searched(discovery, kind, &limits, &control)?;
    check::check(&mut outcome, discovery.dataset, unseen.as_deref(), &control)?;
    Ok(outcome)
}

/// The result of a proposer and a scorer.
fn searched(
    discovery: &Discovery,
    kind: Option<epde_kinds::Kind>,
    limits: &Limits,
    control: &Control,
) -> Result<Outcome, Error> {
    let (dataset, sigmas) = discovery.experiment.observations.declared(discovery.dataset)?;
    if kind.is_none()
        && let Some(estimator) = Estimator::new(discovery, &dataset)?
    {
        let ranked = estimator.run(discovery, &dataset, &sigmas, control)?;
        return estimated(discovery, ranked, control);
    }
    let symbols = Symbols::of(&dataset);
    let parts = Parts::new(discovery, &symbols, limits.max_order)?;
    let differentiator =
        discovery.differentiator.as_deref().or(parts.preprocessor.as_ref().map(Preprocessor::differentiator));
    let options = Options {
        max_order: limits.max_order,
        max_terms: limits.max_terms,
        families: parts.families.iter().chain(&discovery.families).map(Box::as_ref).collect(),
        differentiator,
        knowledge: tokens::limited(
            known::knowledge(&symbols, &discovery.experiment.known)?,
            &symbols,
            &discovery.experiment.tokens,
        )?,
        measured: known::measured(&symbols, &discovery.experiment.known)?,
        precisions: Precision::of(&dataset, &sigmas),
    };
    let runs = on_grids(&dataset, differentiator.unwrap_or(&Spline))?;
    if parts.fitness == Some(FitnessName::Pinn) {
        control.stage("fitting networks");
    }
    let built_in = parts.built_in(&symbols, &runs)?;
    let (scoring, fitness) =
        match (discovery.scorer.as_deref(), discovery.fitness.as_deref().or(built_in.as_deref())) {
            (Some(scorer), _) => (Scoring::Own(scorer), scorer.name()),
            (None, Some(fitness)) => (Scoring::Pointwise(fitness, &parts.evolution), fitness.name()),
            (None, None) => (Scoring::Whitened, FitnessName::Whitened.name()),
        };
    let forms = parts.forms.as_ref().filter(|_| kind.is_none()).map(|forms| forms as &dyn Proposer);
    let answer = |scoring: Scoring, options: &Options, given: Option<&[epde_core::Model]>| {
        let search = |proposer: &dyn Proposer| {
            let method =
                Method { proposer, forms, scoring, listed: parts.listed, order: None, revises: true };
            let mut inference = infer(&symbols, &runs, method, options, control)?;
            if parts.listed && matches!(scoring, Scoring::Whitened) {
                let search =
                    delay::Search { symbols: &symbols, runs: &runs, method, options, monitor: control };
                inference = search.with_delays(inference);
            }
            Ok((inference, proposer.name().to_owned(), None))
        };
        match &parts.search {
            Search::By(proposer) => search(*proposer),
            Search::Evolution(evolution) => search(evolution),
            Search::Given(models) => Ok((
                judge(&symbols, &runs, given.unwrap_or(models), scoring, options, control)?,
                "given".into(),
                None,
            )),
            Search::Regression(regression) => {
                let found = regression.run(&symbols, &runs, scoring, options, control)?;
                let summary = sindy::summary(discovery, &symbols, &found, differentiator.is_some());
                Ok((found.inference, summary.optimizer.clone(), Some(summary)))
            }
        }
    };
    let (inference, proposer, sindy) = match kind {
        Some(kind) => kinds::search(kind, (&symbols, &runs), &discovery.experiment, &options, answer)?,
        None => answer(scoring, &options, None)?,
    };
    let unrefitted = matches!(scoring, Scoring::Whitened) && !inference.models_noise;
    let fitness = if unrefitted { FitnessName::Discrepancy.name() } else { fitness };
    let all: usize = runs.iter().map(|run| run.grid.len()).sum();
    let proposals = match &parts.search {
        Search::Given(_) => proposal::in_order(&symbols, &discovery.experiment.fit)?,
        _ => Vec::new(),
    };
    let model = |finding: &Finding| {
        let model = Model::new(&symbols.with_pressure(), &finding.equations);
        let Some((fitted, covariance)) = finding.equations[0].named.as_deref() else { return model };
        let is_fitted = |own: &&proposal::Proposal| {
            own.starts.len() == fitted.parameters().len()
                && own.model.with_values(&fitted.values()).equations() == fitted.equations()
        };
        match proposals.iter().find(is_fitted) {
            Some(own) => model.named(&own.typed, fitted, covariance),
            None => model,
        }
    };
    Ok(Outcome {
        format_version: FORMAT_VERSION,
        epde_version: env!("CARGO_PKG_VERSION").to_owned(),
        verdict: inference.verdict.into(),
        model: inference.model.as_ref().map(model),
        front: inference.front.iter().map(model).collect(),
        rivals: inference.rivals.iter().map(model).collect(),
        data: DataSummary::new(&dataset, discovery.notes, &inference.noise),
        search: SearchSummary {
            fitness: fitness.to_owned(),
            proposers: [proposer]
                .into_iter()
                .chain(forms.filter(|_| inference.forms).map(|forms| forms.name().to_owned()))
                .collect(),
            preprocessor: differentiator.map(|method| method.name().to_owned()),
            outside_families: discovery.families.iter().map(|family| family.name().to_owned()).collect(),
            candidates: inference.candidates,
            points: inference.points.map(|used| Points { used, dropped: all - used }),
            solves: inference.solves.map(|solves| Solves { tried: solves.tried, failed: solves.failed }),
            resembles: kinds::resembled(&symbols, &runs, kind, inference.verdict),
            stop: control.stop(inference.interrupted),
        },
        sindy,
        settings: repeatable(&discovery.experiment)?,
    })
}

/// The result of fitting proposed models by their solutions.
fn estimated(discovery: &Discovery, ranked: estimate::Ranked, control: &Control) -> Result<Outcome, Error> {
    let estimate::Ranked { verdict, model, front, rivals, data } = ranked;
    let search = SearchSummary {
        fitness: SOLUTION.to_owned(),
        proposers: vec!["given".into()],
        preprocessor: None,
        outside_families: Vec::new(),
        candidates: discovery.experiment.fit.candidates.len() as u64,
        points: None,
        solves: None,
        resembles: None,
        stop: control.stop(true),
    };
    let (epde_version, settings) = (env!("CARGO_PKG_VERSION").to_owned(), repeatable(&discovery.experiment)?);
    Ok(Outcome {
        format_version: FORMAT_VERSION,
        epde_version,
        verdict,
        model,
        front,
        rivals,
        data,
        search,
        sindy: None,
        settings,
    })
}

/// Every run on a grid: scattered ones are resampled.
pub(crate) fn on_grids<'a>(
    dataset: &'a Dataset,
    method: &dyn Differentiator,
) -> Result<Cow<'a, [GridRun]>, Error> {
    if let [Run::Grid(only)] = dataset.runs() {
        return Ok(Cow::Borrowed(std::slice::from_ref(only)));
    }
    let on_grid = |run: &Run| match run {
        Run::Grid(run) => Ok(run.clone()),
        Run::Scattered(run) => Ok(method.resample(run)?),
    };
    dataset.runs().iter().map(on_grid).collect()
}

/// The experiment without what cannot change its result, and with paths that hold in any folder.
fn repeatable(experiment: &Experiment) -> Result<Experiment, Error> {
    let mut experiment = Experiment { output: Output::default(), ..experiment.clone() };
    experiment.search.threads = None;
    experiment.forecast.file = None;
    experiment.data.map_paths(|path| std::path::absolute(path))?;
    Ok(experiment)
}
