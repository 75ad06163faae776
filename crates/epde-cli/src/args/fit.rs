//! The arguments of `epde fit`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use epde::Experiment;

use super::data::DataArgs;
use super::values::{assignment, replace_list};

pub const EXAMPLES: &str = "\
Examples:
  epde fit \"u_tt = a*sin(u) + b*u_t\" pendulum.csv --rival \"u_tt = a*u + b*u_t\"
  epde fit \"u_t = a*u - b*u*v; v_t = c*u*v - d*v\" populations.csv
  epde fit \"u_t = a*u + b*cos(w*t)\" driven.csv --start w=2.4
  epde fit \"S_t = -b*S*I; I_t = b*S*I - g*I; R0 = 763*b/g\" flu.csv --hidden S --initial S=762,I=1
  epde fit \"C_t = -V*C/(K + C)\" dose-*.csv --per-run V --bounds K=0:
  epde fit experiment.toml                 (the equations under [fit])";

#[derive(Debug, Args)]
pub struct FitArgs {
    /// One equation for each field, separated by `;`. Names that the data lack are parameters
    equation: String,
    #[command(flatten)]
    data: DataArgs,
    /// Another model to compare with; may be repeated
    #[arg(long, value_name = "EQUATION")]
    rival: Vec<String>,
    /// Where the search for these parameters starts first
    #[arg(long, value_name = "w=2.4,k=1", value_delimiter = ',', value_parser = assignment::<String, f64>)]
    start: Vec<(String, f64)>,
    /// Where parameters may lie; either end may be left out
    #[arg(long, value_name = "K=0:10,k=0:")]
    bounds: Vec<String>,
    /// Parameters that differ from run to run
    #[arg(long, value_name = "k")]
    per_run: Vec<String>,
    /// Fields that have an equation and no data
    #[arg(long, value_name = "S,E")]
    hidden: Vec<String>,
    /// What is known of the state at each run's first sample [default: estimated]
    #[arg(long, value_name = "S=762,I=1")]
    initial: Vec<String>,
}

impl FitArgs {
    /// The experiment that the arguments name, with the proposed models.
    pub fn into_experiment(self) -> Result<Experiment> {
        let mut experiment = proposal(self.equation, self.data)?;
        let fit = &mut experiment.fit;
        fit.candidates.extend(self.rival);
        fit.start.extend(self.start);
        let lists = [
            (self.bounds, &mut fit.bounds),
            (self.per_run, &mut fit.per_run),
            (self.hidden, &mut fit.hidden),
            (self.initial, &mut fit.initial),
        ];
        lists.into_iter().for_each(|(flags, key)| replace_list(key, &flags));
        Ok(experiment)
    }
}

/// The experiment of `epde fit`, whose first argument is an equation or an experiment that holds some.
fn proposal(first: String, mut data: DataArgs) -> Result<Experiment> {
    let is_experiment = Experiment::is_file_name(Path::new(&first));
    if is_experiment {
        data.files.push(PathBuf::from(&first));
    } else if !first.contains('=') {
        bail!(
            "`{first}` is no equation; write it first and in quotes, as in: epde fit \"u_t = a*u\" data.csv"
        );
    }
    let mut experiment = data.into_experiment()?;
    if !is_experiment {
        experiment.fit = epde::config::Fit { candidates: vec![first], ..Default::default() };
    } else if experiment.fit.candidates.is_empty() {
        bail!("{first} proposes no equation; list some as `candidates` under [fit]");
    }
    Ok(experiment)
}
