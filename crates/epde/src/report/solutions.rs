//! The solutions of the models that a reader can choose among, on each run.

use epde_core::Symbols;
use epde_data::GridRun;
use rayon::prelude::*;

use crate::config::Forecast;
use crate::outcome::Model;
use crate::solving::{Request, Simulation};
use crate::{Error, Outcome};

/// The most models that are solved, and the most values in all their solutions unless there is only one.
const MOST_MODELS: usize = 8;
const MOST_VALUES: usize = 500_000;
/// The work of a solution: at least, and for each value of a series.
const LEAST_WORK: f64 = 1e8;
const WORK_PER_VALUE: f64 = 3e3;
/// A solution of a sparse series has about this many points.
const SMOOTH: usize = 240;

/// A model with its number on the page, and its solution on each stretch of each run.
pub struct Solved<'a> {
    pub number: usize,
    pub model: &'a Model,
    pub runs: Vec<Result<Vec<Stretch>, Error>>,
}

/// A solution between two cuts.
pub struct Stretch {
    pub simulation: Simulation,
    /// The sample at which it starts, and how many of its points it takes from one sample to the next.
    pub first: usize,
    pub stride: usize,
}

/// The front, and then the rivals that it lacks.
pub fn listed(outcome: &Outcome) -> Vec<&Model> {
    outcome.front.iter().chain(outcome.rivals.iter().filter(|rival| !outcome.front.contains(rival))).collect()
}

/// The recommendation, or else the longest model; then its rivals and its neighbours on the front.
pub fn solved<'a>(outcome: &'a Outcome, symbols: &Symbols, runs: &[GridRun], most: usize) -> Vec<Solved<'a>> {
    let mut models = Vec::from_iter(listed(outcome).into_iter().enumerate());
    let centre = models.iter().position(|(_, model)| outcome.recommends(model));
    let centre = centre.unwrap_or(outcome.front.len().saturating_sub(1));
    let distance = |number: usize| {
        number.checked_sub(outcome.front.len()).map_or(number.abs_diff(centre), |rival| rival + 1)
    };
    models.sort_by_key(|&(number, _)| distance(number));
    let values: usize = runs.iter().map(|run| run.grid.len() * symbols.fields).sum();
    models.truncate((MOST_VALUES / values.max(1)).clamp(1, most.clamp(1, MOST_MODELS)));
    let solve = |(number, model): (usize, &'a Model)| {
        let of_run = |(position, run)| on_run(outcome, symbols, model, position, run);
        Solved { number, model, runs: runs.par_iter().enumerate().map(of_run).collect() }
    };
    models.into_par_iter().map(solve).collect()
}

fn on_run(
    outcome: &Outcome,
    symbols: &Symbols,
    model: &Model,
    position: usize,
    run: &GridRun,
) -> Result<Vec<Stretch>, Error> {
    let mut settings = Forecast { run: Some(position + 1), ..Forecast::default() };
    let text = settings.adopt(model, &outcome.data, false);
    settings.initial.clone_from(&outcome.settings.fit.initial);
    settings.band = outcome.recommends(model) && run.grid.ndim() == 1 && !settings.covariance.is_empty();
    let new = |settings: &Forecast| Request::new(symbols, &text, settings, outcome.settings.search.seed);
    let request = new(&settings).or_else(|_| new(&Forecast { band: false, ..settings.clone() }))?;
    let solve = |samples: std::ops::Range<usize>| {
        let own = run.cropped(0, samples.clone())?;
        let (first, times) = (request.earliest(&own), own.grid.coordinates(0));
        let stride =
            if request.is_smooth() && own.grid.ndim() == 1 { SMOOTH.div_ceil(times.len()) } else { 1 };
        let between = |pair: &[f64]| {
            Vec::from_iter((0..stride).map(|i| pair[0] + (pair[1] - pair[0]) * i as f64 / stride as f64))
        };
        let wanted = times[first..].windows(2).flat_map(between).chain(times.last().copied()).collect();
        let work = LEAST_WORK + if own.grid.ndim() == 1 { WORK_PER_VALUE * times.len() as f64 } else { 0.0 };
        let simulation = request.solve([&own, &own], first, wanted, work, &|| false)?;
        Ok(Stretch { simulation, first: samples.start + first, stride })
    };
    outcome.data.stretches(position, run.grid.coordinates(0)).into_iter().map(solve).collect()
}

impl Solved<'_> {
    pub fn stretches(&self, run: usize) -> &[Stretch] {
        self.runs[run].as_deref().unwrap_or_default()
    }

    /// The data less the solution, at each sample of a run; NaN where either is missing.
    pub fn residual(&self, position: usize, run: &GridRun, field: usize) -> ndarray::ArrayD<f64> {
        let mut residual = ndarray::ArrayD::from_elem(run.values[field].shape(), f64::NAN);
        for Stretch { simulation, first, stride } in self.stretches(position) {
            let solution = simulation.solution.values[field].outer_iter().step_by(*stride);
            let data = residual.outer_iter_mut().zip(run.values[field].outer_iter()).skip(*first);
            data.zip(solution)
                .for_each(|((mut residual, data), solution)| residual.assign(&(&data - &solution)));
        }
        residual
    }

    /// Why solutions are missing, end early or cannot be trusted: each different cause once.
    pub fn problems(&self) -> Vec<String> {
        let of_run = |run: &Result<Vec<Stretch>, Error>| match run {
            Err(error) => vec![format!("The solution is not drawn: {error}.")],
            Ok(stretches) => {
                let problems =
                    stretches.iter().flat_map(|own| [own.simulation.failure(), own.simulation.warning()]);
                problems.flatten().map(|problem| format!("Note that {problem}.")).collect()
            }
        };
        let mut problems = Vec::from_iter(self.runs.iter().flat_map(of_run));
        problems.dedup();
        problems.truncate(3);
        problems
    }
}
