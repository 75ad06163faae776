//! Solves a model forward in time, and compares the solution with data.

use epde_core::{Jet, Samples, Symbols};
use epde_data::{Dataset, Grid, MAX_VALUES};
use epde_diff::Spline;
use epde_io::Loaded;
use epde_kinds::Kind;
use epde_solver::{Setup, SolveError, Solved, Stopped, System};

use crate::config::{Boundary, Forecast};
use crate::error::within;
use crate::grids::on_grids;
use crate::solving::kinds::Law;
pub use crate::solving::{EnsembleCheck, FieldSummary, Format, Simulation, SimulationSummary};
use crate::solving::{Request, Typed, typed};
use crate::{Discovery, Error, Experiment, Observer, hidden};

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
    let Some(model) = &settings.model else {
        let (learnt, mut adopted) = (experiment.prepare(data.ok_or(Error::NoFiles)?)?, experiment.clone());
        adopted.adopt_model(
            &Discovery::of_experiment(experiment.clone(), &learnt).observer(observer).run()?,
            false,
        )?;
        return simulate_on(&adopted, data, observer);
    };
    if let Some(member) = settings.member {
        return Err(Error::setting(
            "forecast.member",
            member,
            "left out, since the model is given and has no front",
        ));
    }
    let cancelled = || observer.cancelled();
    experiment.on_threads(|| match data {
        None => without_data(model, settings, experiment.search.seed, &cancelled),
        Some(data) => with_data(model, experiment, data, &cancelled),
    })
}

fn without_data(
    model: &str,
    settings: &Forecast,
    seed: u64,
    cancelled: Stopped,
) -> Result<Simulation, Error> {
    let (symbols, space) = typed::outline(model, settings)?;
    let from = settings.from.unwrap_or(0.0);
    let until = settings
        .until
        .ok_or(Error::Forecast("say when the solution ends with --until, or name data".into()))?;
    if settings.boundary == Some(Boundary::Data) {
        return Err(Error::Forecast("ends that follow the data need data; name a file".into()));
    }
    let points: usize = space.iter().map(Vec::len).product();
    let count = within("forecast.samples", settings.samples, 2..=MAX_VALUES)?.unwrap_or(SAMPLES);
    if let Some(law) = Law::typed(&symbols, model, settings, seed)? {
        let steps = (until - from).ceil();
        let (until, count) =
            if law.kind == Kind::Map { (from + steps, steps as usize) } else { (until, count - 1) };
        return law.solve(
            [vec![from], times_after(from, until, count, symbols.fields)?].concat(),
            None,
            cancelled,
        );
    }
    let Typed { equations, system, covariance, initial } = Typed::new(&symbols, model, settings)?;
    let periods: Vec<_> = space.iter().map(|axis| Some(axis.len())).collect();
    let times = [vec![from], times_after(from, until, count - 1, points * system.states().len())?].concat();
    let grid = Grid::new([vec![times], space].concat())?;

    let outset = Samples::new(grid.with_axis(0, &[from])?);
    let first = |state: &Jet| {
        let name = symbols.term_text(&(*state).into());
        let missing = format!("{name} needs a first value, as in --initial \"{name}=0\"; or name data");
        let (_, formula) = initial.iter().find(|(own, _)| own == state).ok_or(Error::Forecast(missing))?;
        Ok(outset.values(formula).index_axis(ndarray::Axis(0), 0).to_owned())
    };
    let start = system.states().iter().map(first).collect::<Result<Vec<_>, Error>>()?;
    let setup = Setup {
        grid: &grid,
        start: &start,
        periods: &periods,
        known: None,
        slack: 0.0,
        work: work(&symbols),
        cancelled,
    };
    let solve = |system: &System| -> Result<_, SolveError> {
        Ok(Solved::new(system, grid.clone(), periods.clone(), system.solve(&setup)?))
    };
    let solved = solve(&system)?;
    let errors =
        covariance.map(|covariance| solved.errors(&system, &covariance, solve, Vec::new())).transpose()?;
    Ok(Simulation::new(&symbols, equations, solved, errors.unwrap_or_default(), None))
}

fn with_data(
    model: &str,
    experiment: &Experiment,
    data: &Loaded,
    cancelled: Stopped,
) -> Result<Simulation, Error> {
    let settings = &experiment.forecast;
    if !settings.grid.is_empty() {
        return Err(Error::setting("forecast.grid", "set", "left out where data give the grid"));
    }
    let mut whole = Experiment { noise: None, ..experiment.clone() };
    let learns = whole.data.remove_time_window();
    let whole = whole.prepare(data)?;
    let measured = &whole.dataset;
    let symbols = hidden::symbols(measured, &settings.hidden, "forecast.hidden")?;
    let position = within("forecast.run", settings.run, 1..=measured.runs().len())?.unwrap_or(1) - 1;
    let run = |data: &Dataset| -> Result<_, Error> {
        Ok(hidden::on_grid(&symbols, &on_grids(data, &Spline)?[position]))
    };

    let learnt = || run(&Experiment { noise: None, ..experiment.clone() }.prepare(data)?.dataset);
    let learnt = learns.then(learnt).transpose()?;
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
    let request = |settings: &Forecast| Request::new(&symbols, model, settings, experiment.search.seed);
    let earliest = request(settings)?.earliest(&seen);
    let from = settings.from.or(learnt_until).unwrap_or(times[earliest]);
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
    // What a fit knew of the first state holds at the first sample.
    let mut settings = settings.clone();
    if first == 0 && settings.initial.is_empty() {
        settings.initial.clone_from(&experiment.fit.initial);
    }
    let mut wanted = times[first..up_to(until).max(first + 1)].to_vec();
    if wanted.len() == 1 || until > last + 1e-9 * step {
        let end = wanted[wanted.len() - 1];
        let count = within("forecast.samples", settings.samples, 1..=MAX_VALUES)?;
        let count = count.unwrap_or(((until - end) / step).round().max(1.0) as usize);
        wanted.extend(times_after(end, until, count, measured.grid.len() / times.len() * symbols.fields)?);
    }
    request(&settings)?.solve([&seen, &measured], first, wanted, work(&symbols), cancelled)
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
