//! From a dataset and settings to a result.

mod answer;
mod check;
mod control;
mod estimate;
mod kinds;
mod known;
mod limits;
mod next_start;
mod optimizer;
mod presets;
mod proposal;
mod search;
mod sindy;
mod tokens;
mod unmeasured;

use std::borrow::Cow;

use epde_core::Symbols;
use epde_core::observations::Precision;
use epde_data::{Dataset, GridRun, Run};
use epde_diff::Differentiator;
use epde_infer::Options;

use self::answer::{Decided, Subject};
use self::control::Control;
pub use self::control::Observer;
use self::estimate::Estimator;
pub(crate) use self::estimate::NAME as SOLUTION;
use self::limits::Limits;
pub(crate) use self::limits::within;

pub(crate) use self::proposal::parse_model;
use crate::{Discovery, Error, Experiment, Outcome, hidden};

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
    let limits = Limits::new(&discovery.experiment, discovery.dataset)?;
    let (control, unseen) = (Control::start(discovery.observer, limits.time), check::records(discovery)?);
    let mut outcome = decided(discovery, &limits, &control)?.outcome(&discovery.experiment)?;
    check::check(&mut outcome, discovery.dataset, unseen.as_deref(), &control)?;
    outcome.next_start = next_start::next_start(&outcome).unwrap_or_default();
    Ok(outcome)
}

/// Hands the data to the preset that the experiment asks for.
fn decided(discovery: &Discovery, limits: &Limits, control: &Control) -> Result<Decided, Error> {
    let Experiment { observations, search, fit, known, tokens, .. } = &discovery.experiment;
    let (dataset, sigmas) = observations.declared(discovery.dataset)?;
    let unmeasured = if fit.candidates.is_empty() { &search.hidden[..] } else { &[] };
    let symbols: Symbols = hidden::symbols(&dataset, unmeasured, "search.hidden")?;
    let subject = Subject { discovery, dataset: &dataset, symbols: &symbols, proposals: &[], control };
    let options = || {
        Ok::<_, Error>(Options {
            max_order: limits.max_order,
            max_terms: limits.max_terms,
            knowledge: tokens::limited(known::knowledge(&symbols, known)?, &symbols, tokens)?,
            measured: known::measured(&symbols, known)?,
            precisions: Precision::of(&dataset, &sigmas),
            ..Options::default()
        })
    };
    if !unmeasured.is_empty() {
        return unmeasured::hidden_state(&subject, &options()?);
    }
    let (functions, bare) =
        unmeasured::functions(&hidden::symbols(&dataset, &fit.hidden, "fit.hidden")?, fit)?;
    if !functions.declared.is_empty() {
        return unmeasured::with_functions(&subject, &functions, &bare, &options()?);
    }
    if let Some(kind) = kinds::kind(discovery)? {
        let mut options = options()?;
        options.max_order[0] = Some(1);
        return search::searched(&subject, Some(kind), &options);
    }
    match Estimator::new(discovery, &dataset)? {
        Some(estimator) => estimator.run(discovery, &dataset, &sigmas, control),
        None => search::searched(&subject, None, &options()?),
    }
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
