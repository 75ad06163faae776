//! Checks a result by solving its models, and lets their errors bear on the recommendation and the verdict.

use std::borrow::Cow;

use epde_core::Symbols;
use epde_data::{Dataset, GridRun};
use epde_diff::Spline;
use epde_infer::Monitor;
use epde_infer::policy::{self, Miss};
use epde_solver::Predictor;
use rayon::prelude::*;

use crate::config::{FitnessName, Forecast};
use crate::grids::on_grids;
use crate::outcome::{FieldError, Model, Prediction};
use crate::solving::Typed;
use crate::{Discovery, Error, Outcome, Verdict};

/// The most members of a front, and the most rivals, that are solved.
const MOST_MODELS: usize = 20;

/// The records to validate on, if there are any. They are read before the search, so that a bad one fails at once.
pub(super) fn records<'a>(discovery: &Discovery<'a>) -> Result<Option<Cow<'a, Dataset>>, Error> {
    let mut experiment = discovery.experiment.clone();
    experiment.data.files = std::mem::take(&mut experiment.data.validate);
    experiment.data.remove_time_window();
    (experiment.noise, experiment.data.trajectories) = (None, None);
    let records = match discovery.validation {
        Some(records) => Cow::Borrowed(records),
        None if experiment.data.files.is_empty() => return Ok(None),
        None => Cow::Owned(experiment.load()?.dataset),
    };
    let (own, other) = (Symbols::of(discovery.dataset), Symbols::of(&records));
    if own != other {
        let expected = format!("records with the data's axes and variables: {}", own.variables.join(", "));
        return Err(Error::setting(
            "data.validate",
            format!("records of {}", other.variables.join(", ")),
            expected,
        ));
    }
    Ok(Some(records))
}

/// Checks the models on records that the search did not see, or else on its own runs. A model that explains its own
/// runs down to their noise has nothing to show there, and the other scorers either solve anyway or have no model of the noise.
pub(super) fn check(
    outcome: &mut Outcome,
    own: &Dataset,
    unseen: Option<&Dataset>,
    monitor: &dyn Monitor,
) -> Result<(), Error> {
    let symbols = outcome.data.symbols();
    let in_doubt = outcome.verdict == Verdict::Approximate
        || (outcome.verdict == Verdict::None && symbols.axes.len() == 1);
    if unseen.is_none() && !(in_doubt && outcome.search.fitness == FitnessName::Whitened.name()) {
        return Ok(());
    }
    monitor.stage("checking by solving");
    let noise = |field: usize| {
        outcome.data.variables[field].noise.as_ref().and_then(|noise| noise.sigma).unwrap_or(0.0)
    };
    let runs = on_grids(unseen.unwrap_or(own), &Spline)?;
    let mut check = Check {
        predictor: Predictor::new(&runs, symbols.fields),
        noise: (0..symbols.fields).map(noise).collect(),
        unseen: unseen.is_some(),
        symbols,
        monitor,
    };
    let recommended = outcome.front.iter().position(|model| outcome.recommends(model));
    let (mut chosen, mut verdict) = check.judge(outcome, recommended);
    if chosen.is_none() && unseen.is_none() && !outcome.data.cuts.is_empty() {
        check.predictor = Predictor::new(&between_cuts(outcome, &runs), check.symbols.fields);
        (chosen, verdict) = check.judge(outcome, recommended);
    }
    (outcome.model, outcome.verdict) = (chosen.map(|place| outcome.front[place].clone()), verdict);
    if chosen != recommended {
        outcome.rivals.clear();
    }
    Ok(())
}

/// The stretches between the cuts. No law predicts a whole run if what happened at those was large.
fn between_cuts(outcome: &Outcome, runs: &[GridRun]) -> Vec<GridRun> {
    let parts = runs.iter().enumerate().flat_map(|(position, run)| {
        let stretches = outcome.data.stretches(position, run.grid.coordinates(0));
        stretches.into_iter().filter_map(|samples| run.cropped(0, samples).ok())
    });
    parts.collect()
}

struct Check<'a> {
    symbols: Symbols,
    predictor: Predictor,
    /// The deviation of each field's noise.
    noise: Vec<f64>,
    unseen: bool,
    monitor: &'a dyn Monitor,
}

impl Check<'_> {
    /// Solves the models, and gives the member of the front to recommend and the verdict.
    fn judge(&self, outcome: &mut Outcome, recommended: Option<usize>) -> (Option<usize>, Verdict) {
        let first = recommended.and_then(|place| self.solve(&mut outcome.front[place]));
        // A field's solution is dear, so the others are solved only if they are needed.
        let all = self.unseen || self.symbols.axes.len() == 1 || first.is_some_and(|miss| !miss.predicts());
        let most = if all { MOST_MODELS } else { 0 };
        let solve = |(place, model): (usize, &mut Model)| match place {
            _ if Some(place) == recommended => first,
            _ => (place < most).then(|| self.solve(model)).flatten(),
        };
        let misses: Vec<Option<Miss>> = outcome.front.par_iter_mut().enumerate().map(solve).collect();
        outcome.rivals.par_iter_mut().take(most).for_each(|rival| _ = self.solve(rival));
        let (chosen, verdict) = policy::after_solving(outcome.verdict.into(), recommended, &misses);
        (chosen, verdict.into())
    }

    /// Gives a model its prediction: over whole runs or, if it cannot follow those, over short stretches.
    fn solve(&self, model: &mut Model) -> Option<Miss> {
        if self.monitor.should_stop() {
            return None;
        }
        let system =
            Typed::new(&self.symbols, &(model.text() + &model.formulas()), &Forecast::default()).ok()?.system;

        let cancelled = || self.monitor.should_stop();
        let miss = |errors: &[f64]| Miss::new(errors, &self.noise, &self.predictor.variances);
        let whole = self.predictor.whole(&system, &cancelled);
        let fails = whole.as_ref().is_none_or(|errors| !miss(errors).predicts());
        let (errors, horizon) = match fails.then(|| self.predictor.short(&system, &cancelled)).flatten() {
            Some((errors, horizon)) => (errors, Some(horizon)),
            None => (whole?, None),
        };
        let field = |((name, error), variance): ((&String, &f64), &f64)| {
            let finite = |value: f64| value.is_finite().then_some(value);
            FieldError { name: name.clone(), error: finite(*error), share: finite(error / variance.sqrt()) }
        };
        let fields =
            self.symbols.variables.iter().zip(&errors).zip(&self.predictor.variances).map(field).collect();
        model.prediction = Some(Prediction { unseen: self.unseen, horizon, fields });
        Some(miss(&errors))
    }
}
