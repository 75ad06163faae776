//! What each command does.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;
use epde::config::{OptimizerName, Sindy};
use epde::output::{OutputDir, write_atomically};
use epde::{Discovery, Experiment, Verdict, text};

use crate::args::values::replace_list;
use crate::args::{Cli, Command};
use crate::progress::Progress;
use crate::{NO_MODEL, emit, simulate, tell};

pub fn run(cli: Cli) -> Result<ExitCode> {
    let show_progress = cli.verbose == 0;
    match cli.command {
        Command::Discover { data, search, hidden } => {
            let mut experiment = Experiment { fit: Default::default(), ..data.into_experiment()? };
            replace_list(&mut experiment.search.hidden, &hidden);
            return discover(search.over(experiment), None, show_progress);
        }
        Command::Fit { fit, search } => {
            return discover(search.over(fit.into_experiment()?), None, show_progress);
        }
        Command::Sindy { mut data, sindy, search } => {
            let deviation = data.observations.take_deviation();
            let mut experiment = Experiment { fit: Default::default(), ..data.into_experiment()? };
            sindy.over(&mut experiment.sindy);
            experiment.sindy.fitness = search.fitness.or(experiment.sindy.fitness);
            match deviation {
                // That optimizer has the noise as a parameter of its own.
                Some(_) if experiment.sindy.optimizer == OptimizerName::EvidenceGreedy => {
                    experiment.sindy.sigma = deviation
                }
                Some(sigma) => experiment.observations.sigma = vec![sigma.to_string()],
                None => {}
            }
            let settings = experiment.sindy.clone();
            return discover(search.over(experiment), Some(settings), show_progress);
        }
        Command::Simulate(args) => return simulate::run(args),
        Command::Inspect { data, json } => {
            let experiment = data.into_experiment()?;
            let summary = experiment.inspect(&experiment.load()?)?;
            emit(if json { serde_json::to_string_pretty(&summary)? + "\n" } else { text::data(&summary) })?;
        }
        Command::Init { data, out, overwrite } => init(data.into_experiment()?, &out, overwrite)?,
        Command::Example { name, overwrite } => {
            let (file, contents) = name.file();
            write_input(Path::new(file), contents, overwrite)?;
        }
        Command::Schema => emit(epde::config::json_schema())?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "epde", &mut script);
            emit(script)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn discover(experiment: Experiment, sindy: Option<Sindy>, show_progress: bool) -> Result<ExitCode> {
    let output = experiment.output.clone();
    let loaded = experiment.load()?;
    for note in &loaded.notes {
        tell(&format!("note: {}", text::plain(note)));
    }
    let folder = output.dir.map(|dir| OutputDir::open(dir, output.overwrite)).transpose()?;
    let progress = Progress::start(show_progress)?;
    let discovery = Discovery::of_experiment(experiment.clone(), &loaded).observer(&progress);
    let outcome = sindy.into_iter().fold(discovery, Discovery::sindy).run();
    drop(progress);
    let outcome = outcome?;

    emit(if output.json { outcome.to_json()? + "\n" } else { text::outcome(&outcome) })?;
    if let Some(folder) = folder {
        let [result, report] = experiment.on_threads(|| folder.write(&outcome, &loaded.dataset))?;
        tell(&format!("wrote {} and {}", result.display(), report.display()));
    }
    Ok(if outcome.verdict == Verdict::None { ExitCode::from(NO_MODEL) } else { ExitCode::SUCCESS })
}

fn init(mut experiment: Experiment, out: &Path, overwrite: bool) -> Result<()> {
    let summary = epde::outcome::DataSummary::of(&experiment.load()?);
    let folder = std::path::absolute(out)?.with_file_name("");
    experiment.data.map_paths(|path| {
        let path = std::path::absolute(path)?;
        Ok(path.strip_prefix(&folder).map_or_else(|_| path.clone(), Path::to_owned))
    })?;
    experiment.data.axes_dir.take_if(|dir| dir.as_os_str().is_empty());
    let understood: String =
        text::data(&summary).lines().map(|line| format!("## {line}").trim_end().to_owned() + "\n").collect();
    let toml = format!("{understood}\n{}", experiment.to_commented_toml()?);
    if out == Path::new("-") { emit(toml) } else { write_input(out, toml.as_bytes(), overwrite) }
}

/// Writes a file for `epde discover` to read, and says so.
fn write_input(path: &Path, contents: &[u8], overwrite: bool) -> Result<()> {
    write_atomically(path, contents, overwrite)?;
    tell(&format!("wrote {0}; run it with: epde discover {0}", path.display()));
    Ok(())
}
