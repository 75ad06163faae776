//! The catalogue's free-form laws, beside Operon.

use std::path::Path;

use anyhow::{Context, Result};
use cpu_time::ThreadTime;
use epde::{Axis, Dataset, Discovery};
use epde_catalogue::Problem;
use epde_core::Symbols;
use epde_data::{Grid, GridRun, NoiseKind};
use ndarray::{ArrayD, stack};
use serde_json::json;

use super::contest::{Entry, Pair};
use super::peer::Peer;

/// The noise, as a share of each field's root mean square.
const NOISE: f64 = 1e-3;
/// Operon gets at least this many times our time on each law, and at least so many CPU seconds.
const ALLOWANCE: f64 = 10.0;
const LEAST_SECONDS: f64 = 10.0;

/// The mean time of each side, and how many laws it gets exactly right.
pub fn against_operon(folder: &Path, time_limit: f64) -> Result<Pair> {
    let (problems, mut sides) = (epde_catalogue::free_form(), [(0.0, 0); 2]);
    for problem in &problems {
        let results = contest(problem, folder, time_limit)?;
        let [ours, theirs] = results
            .map(|(seconds, exact)| format!("{} in {seconds:.2} s", if exact { "right" } else { "wrong" }));
        eprintln!("{}: we are {ours}, and Operon is {theirs}", problem.name);
        for ((total, count), (seconds, exact)) in sides.iter_mut().zip(results) {
            (*total, *count) = (*total + seconds, *count + usize::from(exact));
        }
    }
    let [ours, theirs] = sides.map(|(total, exact)| Entry {
        seconds: total / problems.len() as f64,
        cut: false,
        answer: format!("right in {exact} of {}", problems.len()),
        peak_mib: None,
    });
    Ok(("default / Operon".to_owned(), ours, theirs))
}

/// The time of each side on one law, and whether it is exact: our recommendation, or any member of Operon's fronts.
fn contest(problem: &Problem, folder: &Path, time_limit: f64) -> Result<[(f64, bool); 2]> {
    let data = problem.dataset().with_noise(NoiseKind::Rms, NOISE, 0);
    let (fields, start) = (Symbols::of(&data).variables, ThreadTime::now());
    let outcome = Discovery::new(&data).run()?;
    let seconds = start.elapsed().as_secs_f64();
    let ours = outcome.model.into_iter().flat_map(|model| model.equations).map(|own| vec![own.text]);

    std::fs::write(
        folder.join("data.npz"),
        epde_io::to_npz(&[Axis::T, Axis::X], &fields, &side_by_side(&data)?)?,
    )?;
    let mut request = json!({
        "work": "evolve",
        "axes": ["t"],
        "fields": fields,
        "seconds": (ALLOWANCE * seconds).max(LEAST_SECONDS),
        "truth": problem.truth,
        "repeat_for": 0,
        "time_limit": time_limit,
    });
    let theirs = Peer::Operon.ask(folder, &request)?;
    let mut is_exact = |fronts: Vec<Vec<String>>, surplus: bool| -> Result<bool> {
        (request["work"], request["fronts"], request["surplus"]) =
            (json!("judge"), json!(fronts), json!(surplus));
        let exact = Peer::Operon.ask(folder, &request)?.systems;
        Ok(exact.len() == fields.len() && exact.iter().all(|front| !front.is_empty()))
    };
    // Operon adds a constant to every model, so its surplus terms are forgiven.
    Ok([
        (seconds, is_exact(ours.collect(), false)?),
        (theirs.seconds.unwrap_or(time_limit), is_exact(theirs.systems, true)?),
    ])
}

/// Runs with the same times, as one run whose second axis counts them.
fn side_by_side(data: &Dataset) -> Result<GridRun> {
    let runs: Option<Vec<&GridRun>> = data.runs().iter().map(|run| run.as_grid()).collect();
    let runs = runs.context("a series lies on a grid")?;
    let field = |field: usize| -> Result<ArrayD<f64>> {
        Ok(stack(ndarray::Axis(1), &Vec::from_iter(runs.iter().map(|run| run.values[field].view())))?)
    };
    let numbers = (0..runs.len()).map(|number| number as f64).collect();
    Ok(GridRun {
        grid: Grid::new(vec![runs[0].grid.coordinates(0).to_vec(), numbers])?,
        values: (0..data.field_count()).map(field).collect::<Result<_>>()?,
    })
}
