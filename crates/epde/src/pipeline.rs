//! From a dataset and settings to a result.

mod control;
mod evolve;
mod integrator;
mod known;
mod proposal;
mod settings;
mod sindy;
mod tokens;

use std::borrow::Cow;

use epde_core::{Equation, Jet, Symbols, TokenFamily};
use epde_data::{Dataset, GridRun, Run};
use epde_diff::{Differentiator, Spline};
use epde_infer::Options;

use self::control::Control;
pub use self::control::Observer;
pub(crate) use self::proposal::{equation_texts, one_for_each_field};
pub(crate) use self::settings::within;
use self::settings::{Method, Settings};
pub(crate) use self::sindy::Outside;
use crate::config::{FitnessName, Output, Preprocessor};
use crate::outcome::{DataSummary, FORMAT_VERSION, Model, SearchSummary};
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
    let symbols = Symbols::of(discovery.dataset);
    let settings = Settings::resolve(discovery, &symbols)?;
    let control = Control::start(discovery.observer, settings.time_limit);
    let built_in = settings.preprocessor.as_ref().map(Preprocessor::differentiator);
    let differentiator = discovery.differentiator.as_deref().or(built_in);

    let search = || -> Result<_, Error> {
        let runs = on_grids(discovery.dataset, differentiator.unwrap_or(&Spline))?;
        let families: Vec<&dyn TokenFamily> =
            settings.families.iter().chain(&discovery.families).map(Box::as_ref).collect();
        let options = || Options {
            max_order: settings.max_order,
            max_terms: settings.max_terms,
            tokens: families.iter().flat_map(|family| family.members(&symbols)).collect(),
            differentiator,
            knowledge: settings.knowledge.clone(),
            measured: settings.measured.clone(),
        };
        Ok(match &settings.method {
            Method::Infer => (epde_infer::discover(&symbols, &runs, &options(), &control)?, None, None),
            Method::Judge(models) => {
                (epde_infer::judge(&symbols, &runs, models, &options(), &control)?, None, None)
            }
            Method::Evolve(evolver) => {
                let differentiator = differentiator.unwrap_or(&Spline);
                let (inference, counts) =
                    evolver.run(&symbols, &runs, differentiator, &families, &control)?;
                (inference, Some(counts), None)
            }
            Method::Regress(regressor) => {
                let context =
                    sindy::Context { symbols: &symbols, runs: &runs, options: &options(), monitor: &control };
                let (inference, summary) = regressor.run(&context)?;
                (inference, None, Some(summary))
            }
        })
    };
    let (inference, counts, sindy) = search()?;

    let fitness = match &settings.method {
        Method::Evolve(evolver) => evolver.fitness_name(),
        Method::Regress(regressor) if !regressor.refits() => FitnessName::Discrepancy.name(),
        Method::Infer | Method::Judge(_) | Method::Regress(_) => FitnessName::Whitened.name(),
    };
    let model = |model: &epde_infer::Model| Model::new(&symbols, &model.equations);
    Ok(Outcome {
        format_version: FORMAT_VERSION,
        epde_version: env!("CARGO_PKG_VERSION").to_owned(),
        verdict: inference.verdict.into(),
        model: inference.model.as_ref().map(model),
        front: inference.front.iter().map(model).collect(),
        rivals: inference.rivals.iter().map(model).collect(),
        data: DataSummary::new(discovery.dataset, discovery.notes, &inference.noise),
        search: SearchSummary {
            fitness: fitness.to_owned(),
            preprocessor: differentiator.map(|method| method.name().to_owned()),
            outside_families: discovery.families.iter().map(|family| family.name().to_owned()).collect(),
            candidates: inference.candidates,
            points: counts.map(|(points, _)| points),
            solves: counts.and_then(|(_, solves)| solves),
            stop: control.stop(inference.interrupted),
        },
        sindy,
        settings: repeatable(&discovery.experiment)?,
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

/// The variables and derivatives that equations read, in order.
pub(crate) fn jets_of(equations: &[Equation]) -> Vec<Jet> {
    epde_core::Expr::Sum(equations.iter().flat_map(Equation::terms).map(|term| term.expr()).collect()).jets()
}

/// The experiment without what cannot change its result, and with paths that hold in any folder.
fn repeatable(experiment: &Experiment) -> Result<Experiment, Error> {
    let mut experiment = Experiment { output: Output::default(), ..experiment.clone() };
    experiment.search.threads = None;
    experiment.forecast.file = None;
    experiment.data.map_paths(|path| std::path::absolute(path))?;
    Ok(experiment)
}
