//! A result: its JSON, its text and its report.

use std::path::PathBuf;
use std::sync::Arc;

use epde::output::{OutputDir, write_atomically};
use epde::{Dataset, Error, Experiment};
use pyo3::prelude::*;

use crate::call::Call;
use crate::data::{Data, Origin};
use crate::error::{EpdeError, raised};

/// What a run found.
#[pyclass(frozen, module = "epde_rs._native")]
pub struct Outcome(pub Arc<epde::Outcome>);

impl From<epde::Outcome> for Outcome {
    fn from(outcome: epde::Outcome) -> Self {
        Self(Arc::new(outcome))
    }
}

#[pymethods]
impl Outcome {
    #[new]
    fn new(json: &str) -> PyResult<Self> {
        epde::Outcome::from_json(json).map(Self::from).map_err(raised)
    }

    /// Paths in the file are taken relative to it, as the command takes them.
    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        let mut outcome = epde::Outcome::from_file(&path).map_err(raised)?;
        let folder = std::path::absolute(path)?.with_file_name("");
        outcome.settings.data.map_paths(|file| Ok(folder.join(file))).map_err(raised)?;
        Ok(outcome.into())
    }

    fn __getnewargs__(&self) -> PyResult<(String,)> {
        Ok((self.to_json()?,))
    }

    fn to_json(&self) -> PyResult<String> {
        self.0.to_json().map_err(raised)
    }

    fn text(&self) -> String {
        epde::text::outcome(&self.0)
    }

    /// The names of the measured variables.
    fn variables(&self) -> Vec<String> {
        self.0.data.symbols().variables
    }

    /// An equation for `sympify`, which evaluates its text. So the text is made anew, and never taken from a file.
    fn sympy(&self, equation: &str) -> PyResult<String> {
        let symbols = self.0.data.symbols();
        Ok(symbols.equation_sympy(&symbols.parse_equation(equation).map_err(raised)?))
    }

    fn report(&self, py: Python, held: Option<&Data>, path: PathBuf, overwrite: bool) -> PyResult<()> {
        self.with_data(py, held, move |outcome, dataset| {
            write_atomically(&path, epde::report::html(outcome, dataset)?, overwrite)
        })
    }

    fn save(&self, py: Python, held: Option<&Data>, folder: PathBuf, overwrite: bool) -> PyResult<()> {
        self.with_data(py, held, move |outcome, dataset| {
            OutputDir::open(folder, overwrite)?.write(outcome, dataset).map(drop)
        })
    }
}

impl Outcome {
    /// Does some work on the data that the search saw.
    fn with_data(
        &self,
        py: Python,
        held: Option<&Data>,
        work: impl FnOnce(&epde::Outcome, &Dataset) -> Result<(), Error> + Send + 'static,
    ) -> PyResult<()> {
        let (outcome, origin) =
            (self.0.clone(), held.map_or(Origin::Files, |held| Origin::Held(held.0.clone())));
        if origin.is_empty(&outcome.settings) {
            return Err(EpdeError::new_err(
                "the report needs the data, which came from memory and are not with this result",
            ));
        }
        Call::of(&Experiment::default())?.finish(py, move |_| {
            let whole = origin.read(&outcome.settings)?;
            work(&outcome, &outcome.settings.prepare(&whole)?.dataset)
        })
    }
}
