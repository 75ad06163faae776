//! The flags that name the data.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use epde::Experiment;

use super::observations::ObservationArgs;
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
    #[command(flatten)]
    pub observations: ObservationArgs,
    /// The samples in each unit of time, in place of a column of times
    #[arg(
        long,
        value_name = "NUMBER",
        allow_negative_numbers = true,
        conflicts_with = "step",
        help_heading = "Data"
    )]
    pub rate: Option<f64>,
    /// The time from one sample to the next, in place of a column of times
    #[arg(long, value_name = "NUMBER", allow_negative_numbers = true, help_heading = "Data")]
    pub step: Option<f64>,
    /// Keep the samples within a window of time, or of another axis; `t=10:` has no end
    #[arg(long, value_name = "t=10:20", allow_hyphen_values = true, help_heading = "Data")]
    pub between: Vec<String>,
    /// Keep one run of each file, counted from 0, or a range of them [default: all]
    #[arg(long, value_name = "0:10", help_heading = "Data")]
    pub trajectories: Option<String>,
    /// The encoding of text files, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "NAME", help_heading = "Data")]
    pub encoding: Option<String>,
}

impl DataArgs {
    /// The experiment that the arguments name, or the default one, with their data.
    pub fn into_experiment(self) -> Result<Experiment> {
        let mut experiment = Experiment::of_paths(self.files, self.config)?;
        self.observations.over(&mut experiment.observations);
        let data = &mut experiment.data;
        if !self.axes.is_empty() {
            data.axes_dir = None;
        }
        let lists = [
            (self.axes, &mut data.axes),
            (self.fields, &mut data.fields),
            (self.inputs, &mut data.inputs),
            (self.between, &mut data.between),
        ];
        lists.into_iter().for_each(|(flags, key)| replace_list(key, &flags));
        if self.rate.or(self.step).is_some() {
            (data.rate, data.step) = (self.rate, self.step);
        }
        data.trajectories = self.trajectories.or(data.trajectories.take());
        data.encoding = self.encoding.or(data.encoding.take());
        Ok(experiment)
    }
}
