//! From a call's arguments to an experiment and its data.

use std::path::PathBuf;

use epde::Experiment;
use pyo3::prelude::*;

use crate::call::Call;
use crate::data::{Given, Origin};
use crate::error::raised;

/// The arguments that every function of the package shares.
#[derive(FromPyObject)]
pub struct Request<'py> {
    data: Vec<Given<'py>>,
    config: Option<PathBuf>,
    /// The keywords, as a JSON object.
    options: String,
}

impl Request<'_> {
    /// Whether any item is data, and no experiment.
    pub fn has_data(&self) -> bool {
        self.data.iter().any(Given::is_data)
    }

    /// The experiment that the arguments name, or else `usual`, with the files among them.
    pub fn experiment(&self, usual: Option<&Experiment>) -> PyResult<Experiment> {
        let paths: Vec<PathBuf> = self.data.iter().filter_map(Given::path).collect();
        let named = self.config.is_some() || !self.data.iter().all(Given::is_data);
        let own = Experiment::of_paths(paths, self.config.clone()).map_err(raised)?;
        let Some(mut usual) = usual.filter(|_| !named).cloned() else { return Ok(own) };
        if !own.data.files.is_empty() {
            usual.data.files = own.data.files;
        }
        Ok(usual)
    }

    /// Lays the keywords of these sections over an experiment, and copies the data that are in memory.
    pub fn open(
        self,
        py: Python,
        experiment: &Experiment,
        sections: &[&str],
    ) -> PyResult<(Experiment, Origin, Call)> {
        let keywords = serde_json::from_str(&self.options).map_err(raised)?;
        let mut experiment = experiment.with_keywords(sections, keywords).map_err(raised)?;
        let call = Call::of(&experiment)?;
        if self.data.iter().all(|item| item.path().is_some()) {
            return Ok((experiment, Origin::Files, call));
        }
        experiment.data.files.clear();
        let data = self.data.into_iter().filter(Given::is_data);
        let sources = data.map(|item| item.into_source(py, &call)).collect();
        Ok((experiment, Origin::Sources(sources), call))
    }
}
