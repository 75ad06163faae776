//! Why a search cannot run.

use epde_diff::DiffError;
use epde_linalg::LinalgError;
use epde_moea::SettingsError;

use crate::{BadFitness, PoolError};

/// Why a search cannot run, or has no result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum SearchError {
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Derivatives(#[from] DiffError),
    #[error(transparent)]
    Regression(#[from] LinalgError),
    #[error("the search needs at least one run and one field, and each run needs every axis and variable")]
    MismatchedRuns,
    #[error(transparent)]
    Pool(#[from] PoolError),
    #[error("no token is a derivative of `{0}`, and its equation needs one; raise the highest order")]
    NoDerivative(String),
    #[error(
        "an equation may have {wanted} terms, but the pool of tokens holds only {held}; allow fewer terms, \
         or more factors, orders or token families"
    )]
    PoolTooSmall { wanted: usize, held: usize },
    #[error("the field `{0}` is constant, so no differential equation describes it; leave it out")]
    ConstantField(String),
    #[error(
        "only {rows} samples lie clear of the boundary and of missing values, and equations of {terms} terms \
         need more; give more data, or allow fewer terms"
    )]
    TooFewRows { rows: usize, terms: usize },
    #[error(transparent)]
    Fitness(#[from] BadFitness),
    #[error(
        "no candidate could be scored: the derivatives are zero or out of range, the fitness rejected \
         every system, or the search was stopped too soon"
    )]
    NothingFeasible,
    #[error(
        "none of the {tried} most promising systems could be solved on these data; use the discrepancy as \
         the fitness, or allow more time"
    )]
    NothingSolved { tried: usize },
}
