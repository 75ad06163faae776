//! The paper's problems, and the experiment that each method runs on them.

use std::path::Path;

use anyhow::{Context, Result};
use clap::ValueEnum;
use epde::Experiment;
use epde::config::{Data, FitnessName, Preset, Search};

use super::paper::PrintedCase;
use crate::truth::Truth;
use crate::{config, with_noise};

/// A way to find the equations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Method {
    /// The evolutionary search with Table 8's settings, but with the discrepancy for Burgers.
    Published,
    /// The same with Table 8's solution-based fitness, which it has for Burgers alone. Slow.
    Pinn,
    /// The same search with the preset's budget, on the weak χ².
    Whitened,
    /// The default method, with no settings.
    Default,
    /// Sparse regression, with Table 8's optimizers and libraries.
    Sindy,
}

impl Method {
    pub fn name(self) -> &'static str {
        match self {
            Self::Published => "published",
            Self::Pinn => "pinn",
            Self::Whitened => "whitened",
            Self::Default => "default",
            Self::Sindy => "sindy",
        }
    }

    /// Whether it is the evolutionary search, whose seed matters even on clean data.
    pub fn evolves(self) -> bool {
        matches!(self, Self::Published | Self::Pinn | Self::Whitened)
    }
}

/// A problem, its data and its answer.
pub struct Case {
    pub printed: PrintedCase,
    pub data: Data,
    pub truth: Truth,
}

impl Case {
    /// The case on the data that its TOML names, or on the published files in a folder.
    pub fn new(printed: PrintedCase, published: Option<&Path>) -> Result<Self> {
        let mut data = config(&printed.name)?.data;
        if let Some(folder) = published {
            match printed.name.as_str() {
                "lotka-volterra" => {
                    data.files = vec![folder.join("data_20.npy")];
                    data.axes = vec!["t=t_20.npy".into()];
                    data.axes_dir = Some(folder.into());
                }
                // Its authors generate it in their script, and publish no file.
                "van-der-pol" => {}
                name => data.files = vec![folder.join(name).with_extension("mat")],
            }
        }
        let loaded = Experiment { data: data.clone(), ..Experiment::default() }.load()?;
        let problem = epde_catalogue::by_name(&printed.name).context("the catalogue lacks a case")?;
        Ok(Self { truth: Truth::new(&loaded.dataset, problem.truth)?, printed, data })
    }

    pub fn name(&self) -> &str {
        &self.printed.name
    }

    /// The method's experiment at a noise level in per cent, unless Table 8 has no such method for this case.
    pub fn experiment(&self, method: Method, noise: f64, seed: u64) -> Result<Option<Experiment>> {
        let mut experiment = match (method, self.name()) {
            (Method::Default, _) => Experiment::default(),
            (Method::Whitened, _) => {
                let search = Search {
                    preset: Preset::Paper,
                    fitness: Some(FitnessName::Whitened),
                    ..Search::default()
                };
                Experiment { search, ..Experiment::default() }
            }
            (Method::Pinn, "burgers") => config("burgers-pinn")?,
            (Method::Published, "burgers") => config("burgers-smoothed")?,
            (Method::Pinn, _) => return Ok(None),
            (Method::Published, name @ ("van-der-pol" | "lotka-volterra")) => config(&format!("{name}-ann"))?,
            (Method::Published | Method::Sindy, name) => config(name)?,
        };
        experiment.data = self.data.clone();
        experiment.search.seed = seed;
        Ok(Some(with_noise(experiment, noise)))
    }
}
