//! The result of a run, which is also the format of `result.json`.

mod advice;
mod data;
mod estimate;
mod findings;
mod model;
mod parameters;
mod prediction;
mod quantity;
mod regression;
mod shared;
mod unmeasured;

use std::fmt;

use serde::{Deserialize, Serialize};

pub(crate) use self::data::extent;
pub use self::data::{DataSummary, Noise, RunSummary, VariableSummary};
pub use self::findings::Cut;
pub use self::model::{FittedEquation, FittedTerm, Model};
pub use self::parameters::{FitSummary, Parameter};
pub use self::prediction::{FieldError, Prediction};
pub(crate) use self::quantity::Z_95;
pub use self::quantity::{Quantity, significant};
pub use self::regression::{Elimination, LibrarySummary, SindySummary};
pub use self::shared::Shared;
pub use self::unmeasured::{FittedFunction, HiddenState, Trajectory};
use crate::{Error, Experiment, config::FitnessName};

/// The version of the JSON format that this library reads and writes.
pub const FORMAT_VERSION: u32 = crate::FORMAT;
/// The name of the fitness that is the likelihood of the solution.
pub(crate) const SOLUTION: &str = "solution";

pub(crate) use self::quantity::short;

/// What a run found, with its evidence and the settings that repeat it. It holds no timings, so the
/// same data and settings give an equal value on any number of threads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// See [`FORMAT_VERSION`].
    pub format_version: u32,
    /// The version of epde that made the result.
    pub epde_version: String,
    /// How far the data support `model`.
    pub verdict: Verdict,
    /// The one recommendation; absent exactly when the verdict is [`Verdict::None`].
    pub model: Option<Model>,
    /// The Pareto front, without duplicates, simplest first. It holds `model`.
    pub front: Vec<Model>,
    /// Other models that the data cannot rule out, best first.
    pub rivals: Vec<Model>,
    /// If rivals explain a series as well, each field's first value in the run that would best tell them apart.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub next_start: Vec<(String, f64)>,
    /// The data as they were understood.
    pub data: DataSummary,
    /// How the search went.
    pub search: SearchSummary,
    /// The library and the optimizer, if the method was sparse regression.
    pub sindy: Option<SindySummary>,
    /// The experiment that repeats the run.
    pub settings: Experiment,
}

/// How far the data support the recommended model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// The model explains the data down to their noise, and no rival as simple does.
    Found,
    /// Rivals do as well; the model is the simplest.
    Ambiguous,
    /// The model explains most of the dynamics, and is not shown to reach the noise.
    Approximate,
    /// Nothing in the search space explains the data.
    None,
}

/// How the search went.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SearchSummary {
    /// The name of the fitness, which says what each `misfit` measures.
    pub fitness: String,
    /// The names of the proposers that ran. Older results list none.
    #[serde(default)]
    pub proposers: Vec<String>,
    /// The name of the preprocessor, unless derivatives were moved to test functions.
    pub preprocessor: Option<String>,
    /// The names of the token families that the caller supplied in code.
    pub outside_families: Vec<String>,
    /// How many candidates were scored.
    pub candidates: u64,
    /// The grid points that the evolutionary search used. The default method counts each variable's
    /// samples instead, in [`Outcome::data`].
    pub points: Option<Points>,
    /// The solves, if the fitness solves equations.
    pub solves: Option<Solves>,
    /// The kind of law that the data look like, if no differential equation fits them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resembles: Option<crate::config::Kind>,
    /// Why the search ended.
    pub stop: Stop,
}

/// How many grid points a regression used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Points {
    /// The points that had weight.
    pub used: usize,
    /// The points on the boundary strip, or next to a missing sample.
    pub dropped: usize,
}

/// How many systems a fitness solved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Solves {
    /// The systems that it tried, each with different terms.
    pub tried: usize,
    /// Those that were ill-posed, or whose solve failed. The front holds none of them.
    pub failed: usize,
}

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    /// It did all its work.
    Completed,
    /// The time limit passed; the result is the best so far.
    TimeLimit,
    /// The caller cancelled it; the result is the best so far.
    Interrupted,
}

impl Outcome {
    /// The result as indented JSON, with every number in full precision.
    pub fn to_json(&self) -> Result<String, Error> {
        Ok(serde_json::to_string_pretty(self)?)
    }

    /// Reads what [`to_json`](Self::to_json) wrote.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Header {
            format_version: u32,
        }
        match serde_json::from_str::<Header>(text)?.format_version {
            FORMAT_VERSION => Ok(serde_json::from_str(text)?),
            other => Err(Error::FormatVersion(other)),
        }
    }

    /// Whether the fitness has a model of the noise, and so gives standard errors and a full verdict.
    pub fn models_noise(&self) -> bool {
        [FitnessName::Whitened.name(), SOLUTION].contains(&self.search.fitness.as_str())
    }

    /// Whether this is the recommended model.
    pub fn recommends(&self, model: &Model) -> bool {
        self.model.as_ref() == Some(model)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Found => "found",
            Self::Ambiguous => "ambiguous",
            Self::Approximate => "approximate",
            Self::None => "none",
        })
    }
}

/// Sums up the search in a sentence or two.
impl fmt::Display for SearchSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Candidates compared: {}.", self.candidates)?;
        if let Some(preprocessor) = &self.preprocessor {
            write!(f, " Derivatives: {preprocessor}.")?;
        }
        if let Some(Points { used, dropped }) = self.points {
            write!(f, " Points used: {used}, and dropped: {dropped}.")?;
        }
        if let Some(Solves { tried, failed }) = self.solves {
            write!(f, " Solutions tried: {tried}, and failed: {failed}.")?;
        }
        f.write_str(match self.stop {
            Stop::Completed => "",
            Stop::TimeLimit => " The time limit passed, so this is the best so far.",
            Stop::Interrupted => " The search was interrupted, so this is the best so far.",
        })
    }
}

impl From<epde_infer::Verdict> for Verdict {
    fn from(verdict: epde_infer::Verdict) -> Self {
        match verdict {
            epde_infer::Verdict::Found => Self::Found,
            epde_infer::Verdict::Ambiguous => Self::Ambiguous,
            epde_infer::Verdict::Approximate => Self::Approximate,
            epde_infer::Verdict::None => Self::None,
        }
    }
}

impl From<Verdict> for epde_infer::Verdict {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Found => Self::Found,
            Verdict::Ambiguous => Self::Ambiguous,
            Verdict::Approximate => Self::Approximate,
            Verdict::None => Self::None,
        }
    }
}

/// The number, if JSON can hold it.
fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}
