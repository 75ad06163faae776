//! The flags that name the data.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use epde::Experiment;

use super::values::replace_list;

#[derive(Debug, Args)]
pub struct DataArgs {
    /// Data files, `-` for standard input, or an experiment's TOML
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// An experiment TOML. Flags win over its keys
    #[arg(long, value_name = "FILE", help_heading = "Data")]
    pub config: Option<PathBuf>,
    /// The axes, in the order of the arrays' dimensions: `t=tt` from an array or column, `t=t.npy` from
    /// a file, `x=0:1` evenly spaced
    #[arg(long, value_name = "t,x", help_heading = "Data")]
    pub axes: Vec<String>,
    /// The fields that get an equation: `u=usol` renames, `u=U[0]` picks a part [default: all]
    #[arg(long, value_name = "u,v", help_heading = "Data")]
    pub fields: Vec<String>,
    /// Measured fields that may appear in equations and get none of their own
    #[arg(long, value_name = "f", help_heading = "Data")]
    pub inputs: Vec<String>,
}

impl DataArgs {
    /// The experiment that the arguments name, or the default one, with their data.
    pub fn into_experiment(self) -> Result<Experiment> {
        let mut experiment = Experiment::of_paths(self.files, self.config)?;
        let data = &mut experiment.data;
        if !self.axes.is_empty() {
            data.axes_dir = None;
        }
        let lists =
            [(self.axes, &mut data.axes), (self.fields, &mut data.fields), (self.inputs, &mut data.inputs)];
        lists.into_iter().for_each(|(flags, key)| replace_list(key, &flags));
        Ok(experiment)
    }
}
