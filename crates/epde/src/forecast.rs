//! Solves a model forward in time, and compares the solution with data.

mod from_data;
mod simulation;
mod start;
mod typed;

use epde_core::Symbols;
use epde_data::{Axis, Dataset, Grid, MAX_VALUES};
use epde_diff::Spline;
use epde_io::Loaded;
use epde_solver::{Cancelled, Setup};

pub(crate) use self::from_data::FromData;
pub(crate) use self::simulation::Solved;
pub use self::simulation::{FieldSummary, Format, Simulation, SimulationSummary};
use self::typed::Formulas;
use crate::config::{Boundary, Forecast};
use crate::{Discovery, Error, Experiment, Observer, Outcome, pipeline};

/// The most work on a series and on a field: seconds, and minutes.
const SERIES_WORK: f64 = 1e9;
const FIELD_WORK: f64 = 2e10;
const SAMPLES: usize = 201;

/// Runs an experiment's `[forecast]`. Without a `model` there, it first discovers one from the data in
/// `data.window`. The error is against the files as they stand, without any added noise.
pub fn simulate(experiment: &Experiment) -> Result<Simulation, Error> {
    let data = (!experiment.data.files.is_empty()).then(|| experiment.read_files()).transpose()?;
    simulate_on(experiment, data.as_ref(), &())
}

/// The same on what [`Experiment::read`] returned, or without data. An observer may cancel it.
pub fn simulate_on(
    experiment: &Experiment,
    data: Option<&Loaded>,
    observer: &dyn Observer,
) -> Result<Simulation, Error> {
    let settings = &experiment.forecast;
    if let Some((key, time)) = [("from", settings.from), ("until", settings.until)]
        .into_iter()
        .find_map(|(key, time)| Some((key, time.filter(|time| !time.is_finite())?)))
    {
        return Err(Error::setting(format!("forecast.{key}"), time, "a finite number"));
    }
    let model = match &settings.model {
        Some(model) => model.clone(),
        None => {
            let learnt = experiment.prepare(data.ok_or(Error::NoFiles)?)?;
            let outcome = Discovery::of_experiment(experiment.clone(), &learnt).observer(observer).run()?;
            outcome.model.ok_or(Error::NoModel)?.text()
        }
    };
    let cancelled = || observer.cancelled();
    experiment.on_threads(|| match data {
        None => without_data(&model, settings, &cancelled),
        Some(data) => with_data(&model, experiment, data, &cancelled),
    })
}

impl Experiment {
    /// Makes this the experiment that solves a result's model, on its own data or on others.
    pub fn adopt_model(&mut self, outcome: &Outcome, other_data: bool) -> Result<(), Error> {
        self.forecast.model = Some(outcome.model.as_ref().ok_or(Error::NoModel)?.text());
        if other_data {
            // The window and the noise were those of the data that the model came from.
            (self.data.window, self.noise, self.forecast.from) = Default::default();
        }
        Ok(())
    }
}

fn without_data(model: &str, settings: &Forecast, cancelled: Cancelled) -> Result<Simulation, Error> {
    let (symbols, space) = typed::outline(model, settings)?;
    let (equations, system) = typed::system(&symbols, model, settings)?;
    let from = settings.from.unwrap_or(0.0);
    let until = settings
        .until
        .ok_or(Error::Forecast("say when the solution ends with --until, or name data".into()))?;
    if settings.boundary == Some(Boundary::Data) {
        return Err(Error::Forecast("ends that follow the data need data; name a file".into()));
    }
    let points: usize = space.iter().map(Vec::len).product();
    let count = pipeline::within("forecast.samples", settings.samples, 2..=MAX_VALUES)?.unwrap_or(SAMPLES);
    let periods: Vec<_> = space.iter().map(|axis| Some(axis.len())).collect();
    let times = [vec![from], times_after(from, until, count - 1, points * system.states().len())?].concat();
    let grid = Grid::new([vec![times], space].concat())?;

    let initial = Formulas::initial(&symbols, &system, settings)?;
    let first = |&state| {
        let name = symbols.term_text(&epde_core::Term::from(state));
        let missing = Error::Forecast(format!(
            "{name} needs a first value, as in --initial \"{name}=0\"; or name data"
        ));
        initial.first_plane(state, &grid).ok_or(missing)
    };
    let start = system.states().iter().map(first).collect::<Result<Vec<_>, _>>()?;
    let solution = system.solve(&Setup {
        grid: &grid,
        start: &start,
        periods: &periods,
        known: None,
        slack: 0.0,
        work: work(&symbols),
        cancelled,
    })?;
    Ok(Simulation::new(&symbols, &equations, Solved::new(&system, grid, periods, solution), None))
}

fn with_data(
    model: &str,
    experiment: &Experiment,
    data: &Loaded,
    cancelled: Cancelled,
) -> Result<Simulation, Error> {
    let settings = &experiment.forecast;
    if !settings.grid.is_empty() {
        return Err(Error::setting("forecast.grid", "set", "left out where data give the grid"));
    }
    let mut whole = Experiment { noise: None, ..experiment.clone() };
    let window = whole.data.window.remove(&Axis::T);
    let whole = whole.prepare(data)?;
    let measured = &whole.dataset;
    let symbols = Symbols::of(measured);
    let (equations, system) = typed::system(&symbols, model, settings)?;
    let position =
        pipeline::within("forecast.run", settings.run, 1..=measured.runs().len())?.unwrap_or(1) - 1;
    let run =
        |data: &Dataset| -> Result<_, Error> { Ok(pipeline::on_grids(data, &Spline)?[position].clone()) };

    let learnt = window.map(|[start, end]| measured.window(Axis::T, start..end).map_err(Error::Window));
    let learnt = learnt.map(|data| run(&data?)).transpose()?;
    let (seen, measured) = (run(&experiment.with_noise(measured)?)?, run(measured)?);
    // What comes before the window is left out, unless the solution is to start there.
    let opening = learnt.as_ref().map(|run| run.grid.coordinates(0)[0]);
    let opening = opening.filter(|&time| settings.from.is_none_or(|from| time <= from));
    let all = measured.grid.coordinates(0);
    let kept = all.partition_point(|&time| Some(time) < opening)..all.len();
    let (seen, measured) = (seen.cropped(0, kept.clone())?, measured.cropped(0, kept)?);
    let times = measured.grid.coordinates(0);
    let last = times[times.len() - 1];
    let learnt_until =
        learnt.and_then(|run| run.grid.coordinates(0).last().copied()).filter(|&end| end < last);
    let from = settings.from.or(learnt_until).unwrap_or(times[0]);
    if !(times[0]..=last).contains(&from) {
        return Err(Error::setting(
            "forecast.from",
            from,
            format!("within the data, from {} to {last}", times[0]),
        ));
    }
    // A sample that is a rounding error past a time counts as at that time.
    let step = (last - times[0]) / (times.len() - 1) as f64;
    let up_to = |end: f64| times.partition_point(|&time| time <= end + 1e-9 * step);
    let (first, until) = (up_to(from) - 1, settings.until.unwrap_or(last));
    let mut wanted = times[first..up_to(until).max(first + 1)].to_vec();
    if wanted.len() == 1 || until > last + 1e-9 * step {
        let end = wanted[wanted.len() - 1];
        let count = pipeline::within("forecast.samples", settings.samples, 1..=MAX_VALUES)?;
        let count = count.unwrap_or(((until - end) / step).round().max(1.0) as usize);
        wanted.extend(times_after(
            end,
            until,
            count,
            measured.grid.len() / times.len() * system.states().len(),
        )?);
    }
    let solved = FromData {
        initial: Formulas::initial(&symbols, &system, settings)?,
        boundary: settings.boundary,
        times: wanted,
        first,
        cancelled,
        ..FromData::whole(&system, &seen, work(&symbols))
    };
    Ok(Simulation::new(&symbols, &equations, solved.solve()?, Some((&measured, first))))
}

fn work(symbols: &Symbols) -> f64 {
    if symbols.axes.len() == 1 { SERIES_WORK } else { FIELD_WORK }
}

/// So many even times after one and up to another, for a solution with so many values at each.
fn times_after(from: f64, until: f64, count: usize, values: usize) -> Result<Vec<f64>, Error> {
    if until <= from {
        return Err(Error::setting("forecast.until", until, format!("after the start, which is {from}")));
    }
    if count.saturating_mul(values) > MAX_VALUES {
        return Err(Error::Forecast(format!(
            "the solution would hold over {MAX_VALUES} values; lower --samples"
        )));
    }
    Ok((1..=count)
        .map(|i| if i == count { until } else { from + (until - from) * i as f64 / count as f64 })
        .collect())
}
