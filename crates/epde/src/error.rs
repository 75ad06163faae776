//! Why a run could not be made.

use std::fmt::Display;
use std::io;
use std::path::PathBuf;

use crate::FORMAT;

/// Why a run could not be made. Each message is whole: it names the cause, and the fix where there is one.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("no data: name the files on the command line, or as `files` under [data]")]
    NoFiles,
    #[error("cannot read {}: {source}", path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("cannot write {}: {source}", path.display())]
    Write { path: PathBuf, source: io::Error },
    #[error("{} exists already; write somewhere else, or pass --overwrite to replace it", .0.display())]
    Exists(PathBuf),
    #[error("{}: {source}", path.display())]
    InFile { path: PathBuf, source: Box<Error> },
    #[error("{0}")]
    Toml(String),
    #[error("{0}")]
    Keyword(String),
    #[error("{} and {} are both experiments; run one at a time", .0.display(), .1.display())]
    TwoExperiments(PathBuf, PathBuf),
    #[error("not the JSON of an epde result: {0}")]
    Json(#[from] serde_json::Error),
    #[error("the result has format version {0}, and this epde reads version {FORMAT}")]
    FormatVersion(u32),
    #[error("`{key}` is {value}, and it must be {expected}")]
    Setting { key: String, value: String, expected: String },
    #[error("`data.window`: {0}")]
    Window(epde_data::DataError),
    #[error(
        "`{text}` needs exactly one equation for each field ({fields}), separated by `;`; \
         name the variables that get none with --inputs"
    )]
    IncompleteModel { text: String, fields: String },
    #[error("there is no model to solve, since the verdict is `none`; type one of the front's instead")]
    NoModel,
    #[error("{0}")]
    Forecast(String),
    #[error("cannot start the threads: {0}; ask for fewer with --threads")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    #[error("cannot draw the report: {0}")]
    Report(String),
    #[error(transparent)]
    Files(#[from] epde_io::ReadError),
    #[error(transparent)]
    Data(#[from] epde_data::DataError),
    #[error(transparent)]
    Derivatives(#[from] epde_diff::DiffError),
    #[error(transparent)]
    Observations(#[from] epde_core::observations::ObserveError),
    #[error(transparent)]
    Notation(#[from] epde_core::ParseError),
    #[error(transparent)]
    Inference(#[from] epde_infer::InferError),
    #[error(transparent)]
    Evolution(#[from] epde_core::evolution::SearchError),
    #[error("sparse regression: {0}")]
    Regression(#[from] sindy_lite::Error),
    #[error(transparent)]
    Kind(#[from] epde_kinds::KindError),
    #[error(transparent)]
    Solver(#[from] epde_solver::SolveError),
}

impl Error {
    pub(crate) fn setting(key: impl Display, value: impl Display, expected: impl Display) -> Self {
        Self::Setting { key: key.to_string(), value: value.to_string(), expected: expected.to_string() }
    }
}

/// The value, if it is absent or in the range.
pub(crate) fn within<T>(
    key: &str,
    value: Option<T>,
    range: std::ops::RangeInclusive<T>,
) -> Result<Option<T>, Error>
where
    T: PartialOrd + std::fmt::Display,
{
    match value {
        Some(value) if !range.contains(&value) => {
            Err(Error::setting(key, value, format!("from {} to {}", range.start(), range.end())))
        }
        _ => Ok(value),
    }
}
