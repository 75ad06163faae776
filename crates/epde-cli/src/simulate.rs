//! `epde simulate`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;
use epde::config::Boundary;
use epde::forecast::Format;
use epde::{Error, Experiment, Outcome};

use crate::args::DataArgs;
use crate::args::values::{named, replace_list};
use crate::{FAILED, emit, tell};

pub const EXAMPLES: &str = "\
Examples:
  epde simulate results/result.json --until 40 --out forecast.csv
  epde simulate results/result.json another-run.csv --member 2
  epde simulate \"u_tt = -u - 0.1*u_t\" series.csv --from 8
  epde simulate \"u_t = f - u\" --initial u=0 --forcing \"f=sin(t)\" --until 20 --out -
  epde simulate \"u_t = 0.1*u_xx - u*u_x\" --grid x=-8:8:256 --initial \"u=exp(-x^2)\" --until 10 --out u.npz
  epde simulate experiment.toml            (learns from [data] window, and forecasts the rest)

A solution that ends early is written as far as it got, and the exit status is 2.";

#[derive(Debug, Args)]
pub struct SimulateArgs {
    /// A result.json, equations, or an experiment's TOML
    model: String,
    #[command(flatten)]
    data: DataArgs,
    /// Solve this member of the result's front, counted from 1 [default: the recommended model]
    #[arg(long, value_name = "N", help_heading = "Model")]
    member: Option<usize>,
    /// The value of each name in the equations [default: the result's]
    #[arg(long, value_name = "a=1,k=0.3", help_heading = "Model")]
    parameters: Vec<String>,
    /// Fields that have an equation and no data [default: the result's]
    #[arg(long, value_name = "S,E", help_heading = "Model")]
    hidden: Vec<String>,
    /// When the solution starts [default: where the model's window of the data ends, or at their start]
    #[arg(long, value_name = "TIME", allow_negative_numbers = true, help_heading = "Solution")]
    from: Option<f64>,
    /// When it ends [default: at the last sample]
    #[arg(long, value_name = "TIME", allow_negative_numbers = true, help_heading = "Solution")]
    until: Option<f64>,
    /// The number of times in the output where there are no data
    #[arg(long, value_name = "N", help_heading = "Solution")]
    samples: Option<usize>,
    /// The first state, as numbers or formulas in space [default: from the data]
    #[arg(long, value_name = "u=1,u_t=0", help_heading = "Solution")]
    initial: Vec<String>,
    /// Formulas for the inputs [default: their data]
    #[arg(long, value_name = "f=sin(t)", help_heading = "Solution")]
    forcing: Vec<String>,
    /// Without data, the periodic space axes, each with its number of points
    #[arg(long, value_name = "x=0:1:64", help_heading = "Solution")]
    grid: Vec<String>,
    /// What happens at the ends in space [default: periodic where the data are]
    #[arg(long, value_name = "KIND", help_heading = "Solution")]
    #[arg(value_parser = named(Boundary::ALL, |boundary| boundary.name()))]
    boundary: Option<Boundary>,
    /// Which run of the data, counted from 1
    #[arg(long, value_name = "N", help_heading = "Solution")]
    run: Option<usize>,
    /// Seeds the paths of a stochastic law [default: 0]
    #[arg(long, value_name = "N", help_heading = "Solution")]
    seed: Option<u64>,
    /// The number of threads, which does not change the result [default: one for each core]
    #[arg(long, value_name = "N", help_heading = "Solution")]
    threads: Option<usize>,
    /// Add the ends of each field's 95% band, from the covariance of a result of `epde fit`
    #[arg(long, help_heading = "Output")]
    band: bool,
    /// Print the summary as JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Write the solution to this .csv or .npz file, or as CSV to standard output with `-`
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long, help_heading = "Output")]
    overwrite: bool,
}

pub fn run(args: SimulateArgs) -> Result<ExitCode> {
    let experiment = args.into_experiment()?;
    let (file, output) = (experiment.forecast.file.as_deref(), &experiment.output);
    let piped = file == Some(Path::new("-"));
    if let Some(file) = file.filter(|_| !piped) {
        Format::of(file)?;
        if file.exists() && !output.overwrite {
            return Err(Error::Exists(file.to_owned()).into());
        }
    }
    let simulation = epde::simulate(&experiment)?;
    let summary = &simulation.summary;
    let text = if output.json {
        serde_json::to_string_pretty(summary)? + "\n"
    } else {
        epde::text::simulation(summary)
    };
    if piped {
        emit(simulation.encode(Format::Csv)?)?;
        tell(text.trim_end());
    } else {
        emit(text)?;
        if let Some(file) = file {
            simulation.write(file, output.overwrite)?;
            tell(&format!("wrote {}", file.display()));
        }
    }
    if let Some(warning) = simulation.warning() {
        tell(&format!("warning: {warning}"));
    }
    let Some(failure) = simulation.failure() else { return Ok(ExitCode::SUCCESS) };
    tell(&format!("error: {failure}"));
    Ok(ExitCode::from(FAILED))
}

impl SimulateArgs {
    fn into_experiment(mut self) -> Result<Experiment> {
        let (path, other_data) = (Path::new(&self.model), !self.data.files.is_empty());
        let is_file = Experiment::is_file_name(path);
        if is_file {
            self.data.files.push(path.to_owned());
        } else if !self.model.contains('=') {
            bail!("`{}` is no equation, result.json or TOML file; one of those comes first", self.model);
        }
        let mut experiment = self.data.into_experiment()?;
        experiment.search.threads = self.threads.or(experiment.search.threads);
        experiment.search.seed = self.seed.unwrap_or(experiment.search.seed);
        experiment.forecast.member = self.member.or(experiment.forecast.member);
        let is_result = Outcome::is_file_name(path);
        if is_result {
            experiment.adopt_model(&Outcome::from_file(path)?, other_data)?;
        } else if !is_file {
            experiment.forecast.model = Some(self.model);
        }
        let Experiment { forecast, output, .. } = &mut experiment;
        let lists = [
            (self.initial, &mut forecast.initial),
            (self.forcing, &mut forecast.forcing),
            (self.grid, &mut forecast.grid),
            (self.hidden, &mut forecast.hidden),
        ];
        lists.into_iter().for_each(|(flags, key)| replace_list(key, &flags));
        forecast
            .parameters
            .extend(self.parameters.iter().flat_map(|flag| epde::data::files::split_list(flag)));
        forecast.band |= self.band;
        forecast.from = self.from.or(forecast.from);
        forecast.until = self.until.or(forecast.until);
        forecast.samples = self.samples.or(forecast.samples);
        forecast.boundary = self.boundary.or(forecast.boundary);
        forecast.run = self.run.or(forecast.run);
        forecast.file = self.out.or(forecast.file.take());
        output.json |= self.json;
        output.overwrite |= self.overwrite;
        if is_result && !other_data && forecast.stands_alone() {
            experiment.data.files.clear();
        }
        Ok(experiment)
    }
}
