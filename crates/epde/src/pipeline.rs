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

use epde_core::Symbols;
use epde_core::observations::Precision;
use epde_infer::Options;

use self::answer::{Decided, Subject};
use self::control::Control;
use self::estimate::Estimator;
use self::limits::Limits;

use crate::{Discovery, Error, Experiment, Outcome, hidden};

impl Discovery<'_> {
    /// Checks the settings, searches, and gives a verdict.
    pub fn run(&self) -> Result<Outcome, Error> {
        self.experiment.on_threads(|| run(self))
    }
}

fn run(discovery: &Discovery) -> Result<Outcome, Error> {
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
