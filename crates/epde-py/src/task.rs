//! The package's functions.

use epde::config::{Fit, Preprocessor};
use epde::data::files::Loaded;
use epde::forecast::simulate_on;
use epde::{Discovery, Experiment};
use pyo3::prelude::*;

use crate::data::{Data, Fields, Origin, fields};
use crate::error::{EpdeError, raised};
use crate::outcome::Outcome;
use crate::request::Request;

/// The sections that every function takes keywords for, and those that a search adds.
const READING: [&str; 5] = ["data", "observations", "noise", "preprocessor", "search"];
const SEARCHING: [&str; 3] = ["tokens", "known", "evolution"];

/// `discover`, `sindy` or `fit`. It also returns the data, unless the result names files that hold them.
#[pyfunction]
pub fn search(py: Python, command: &str, request: Request) -> PyResult<(Outcome, Option<Data>)> {
    let (mut experiment, regress) = (request.experiment(None)?, command == "sindy");
    if command != "fit" {
        experiment.fit = Fit::default();
    }
    let own: &[&str] = if command == "discover" { &[] } else { &[command] };
    let (experiment, origin, call) = request.open(py, &experiment, &[own, &READING, &SEARCHING].concat())?;
    if command == "fit" && experiment.fit.candidates.is_empty() {
        return Err(EpdeError::new_err(
            "no equation to fit: pass one, or a `config` with `candidates` under [fit]",
        ));
    }
    call.finish(py, move |observer| {
        origin.with_prepared(&experiment, |loaded| {
            let discovery = Discovery::of_experiment(experiment.clone(), loaded).observer(observer);
            Ok(if regress { discovery.sindy(experiment.sindy.clone()) } else { discovery }.run()?.into())
        })
    })
}

/// A solution, with its summary as JSON and as text, its warning and its failure.
type Solution<'py> = (Fields<'py>, String, String, Option<String>, Option<String>);

/// Solves a result's model, whose data are `held` if they came from memory; or else what the request says.
#[pyfunction]
pub fn simulate<'py>(
    py: Python<'py>,
    result: Option<&Outcome>,
    held: Option<&Data>,
    request: Request,
) -> PyResult<Solution<'py>> {
    let (result, other_data) = (result.map(|result| &*result.0), request.has_data());
    let mut experiment = request.experiment(result.map(|result| &result.settings))?;
    result.map_or(Ok(()), |result| experiment.adopt_model(result, other_data)).map_err(raised)?;
    experiment.forecast.file = None;
    let sections = [&["forecast"][..], &READING, &SEARCHING].concat();
    let (mut experiment, mut origin, call) = request.open(py, &experiment, &sections)?;
    if experiment.forecast.file.is_some() {
        return Err(EpdeError::new_err("`file` is for the command; save the arrays that `simulate` returns"));
    }
    if result.is_some() && !other_data {
        if experiment.forecast.stands_alone() {
            experiment.data.files.clear();
        } else if let Some(held) = held {
            origin = Origin::Held(held.0.clone());
        }
    }
    let simulation = call.finish(py, move |observer| {
        let data = (!origin.is_empty(&experiment)).then(|| origin.read(&experiment)).transpose()?;
        simulate_on(&experiment, data.as_deref(), observer)
    })?;
    let (summary, warning, failure) = (&simulation.summary, simulation.warning(), simulation.failure());
    let names: Vec<String> = summary.fields.iter().map(|field| field.name.clone()).collect();
    let (json, text) = (serde_json::to_string(summary).map_err(raised)?, epde::text::simulation(summary));
    Ok((fields(py, &simulation.axes, &names, simulation.solution), json, text, warning, failure))
}

/// The values of some terms in each run.
#[pyfunction]
pub fn differentiate<'py>(
    py: Python<'py>,
    terms: Vec<String>,
    request: Request,
) -> PyResult<Vec<Fields<'py>>> {
    let experiment: Experiment = request.experiment(None)?;
    let (experiment, origin, call) = request.open(py, &experiment, &READING)?;
    let names = terms.clone();
    let ((axes, runs), _) = call.finish(py, move |_| {
        let method = experiment.preprocessor.unwrap_or(Preprocessor::Spline {});
        origin.with_prepared(&experiment, |Loaded { dataset, .. }| {
            Ok((dataset.axes().to_vec(), epde::differentiate(dataset, &terms, method.differentiator())?))
        })
    })?;
    Ok(runs.into_iter().map(|run| fields(py, &axes, &names, run)).collect())
}
