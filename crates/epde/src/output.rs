//! Writes results to disk: whole or not at all, and never over an earlier one unasked.

use std::path::PathBuf;

use epde_data::Dataset;

pub use crate::files::write_atomically;
use crate::{Error, Outcome, report};

const RESULT: &str = "result.json";
const REPORT: &str = "report.html";

/// A folder that is ready to take a result. Open it before a run, so that a bad one fails at once.
#[derive(Clone, Debug)]
pub struct OutputDir {
    path: PathBuf,
    overwrite: bool,
}

impl OutputDir {
    /// Makes the folder if need be. It is an error for it to hold a result, unless `overwrite` is set.
    pub fn open(path: impl Into<PathBuf>, overwrite: bool) -> Result<Self, Error> {
        let path = path.into();
        std::fs::create_dir_all(&path).map_err(|source| Error::Write { path: path.clone(), source })?;
        match [RESULT, REPORT].map(|name| path.join(name)).into_iter().find(|file| file.exists()) {
            Some(file) if !overwrite => Err(Error::Exists(file)),
            _ => Ok(Self { path, overwrite }),
        }
    }

    /// Writes `result.json` and `report.html`, and returns their paths.
    pub fn write(&self, outcome: &Outcome, dataset: &Dataset) -> Result<[PathBuf; 2], Error> {
        let [result, report] = [RESULT, REPORT].map(|name| self.path.join(name));
        write_atomically(&result, outcome.to_json()? + "\n", self.overwrite)?;
        write_atomically(&report, report::html(outcome, dataset)?, self.overwrite)?;
        Ok([result, report])
    }
}
