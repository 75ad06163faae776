//! Development tasks of the epde workspace, run as `cargo xtask TASK`.

mod bench;
mod calibrate;
mod datasets;
mod document;
mod inputs;
mod process;
mod reproduce;
mod survey;
mod truth;

use std::path::Path;

use clap::Parser;
use clap::builder::PossibleValuesParser;
use epde::Experiment;
use epde::config::AddedNoise;
use epde_data::NoiseKind;

/// Development tasks of the epde workspace.
#[derive(Parser)]
enum Task {
    /// Write the paper's four cases to datasets/.
    Datasets,
    /// Rebuild the paper's tables and its Figure 4, beside the printed figures.
    Reproduce(reproduce::Options),
    /// Time us beside PySINDy and Python EPDE, with the correctness of each answer.
    Bench(bench::Options),
    /// Time every command, preprocessor, fitness and reader, on small and large inputs.
    Survey(survey::Options),
    /// Measure how far verdicts and intervals can be trusted, on problems drawn at random.
    Calibrate(calibrate::Options),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Datasets => datasets::write_all(&workspace().join("datasets")),
        Task::Reproduce(options) => reproduce::run(options),
        Task::Bench(options) => bench::run(&options),
        Task::Survey(options) => survey::run(&options),
        Task::Calibrate(options) => calibrate::run(&options),
    }
}

/// The root folder of the workspace.
fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies inside the workspace")
}

/// The names of the paper's cases, as the values of a flag.
fn paper_cases() -> PossibleValuesParser {
    PossibleValuesParser::new(epde_catalogue::paper().into_iter().map(|problem| problem.name))
}

/// An empty selection selects everything.
fn selects<T: PartialEq>(selection: &[T], item: &T) -> bool {
    selection.is_empty() || selection.contains(item)
}

/// An experiment in `configs/`.
fn config(name: &str) -> anyhow::Result<Experiment> {
    Ok(Experiment::from_file(workspace().join("configs").join(name).with_extension("toml"))?)
}

/// The experiment with the paper's kind of noise, at a level in per cent.
fn with_noise(experiment: Experiment, percent: f64) -> Experiment {
    let noise = AddedNoise { level: percent / 100.0, kind: NoiseKind::Proportional };
    Experiment { noise: (percent != 0.0).then_some(noise), ..experiment }
}
