//! Why inference could not run.

use thiserror::Error;

/// Why inference could not run.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum InferError {
    /// The data could not be smoothed or differentiated.
    #[error(transparent)]
    Smoothing(#[from] epde_diff::DiffError),
    /// A run's coordinates do not make a grid.
    #[error(transparent)]
    Data(#[from] epde_data::DataError),
    /// The data could not be split into a signal and noise.
    #[error(transparent)]
    Observations(#[from] epde_core::observations::ObserveError),
    /// An axis is too short to tell a law from noise.
    #[error("axis {axis} has {found} samples, and telling a law from noise needs at least {needed}")]
    TooFewSamples {
        /// The axis.
        axis: epde_data::Axis,
        /// Its length.
        found: usize,
        /// The shortest length that works.
        needed: usize,
    },
    /// A derivative is higher than the method can take.
    #[error("a derivative of order {order} along {axis} is above the default method's limit of {highest}")]
    OrderTooHigh {
        /// The axis.
        axis: epde_data::Axis,
        /// The order asked for.
        order: u8,
        /// The highest order available.
        highest: u8,
    },
    /// The options leave nothing to search or to judge; the text names the cause.
    #[error("{0}")]
    Options(&'static str),
    /// The weak form cannot be built.
    #[error(transparent)]
    Weak(#[from] epde_weak::WeakError),
    /// A family or the knowledge is at fault.
    #[error(transparent)]
    Pool(#[from] epde_core::PoolError),
    /// The evolution cannot run, or has no result.
    #[error(transparent)]
    Evolution(#[from] epde_core::evolution::SearchError),
    /// A scorer failed.
    #[error(transparent)]
    Scoring(#[from] epde_core::ScoreError),
    /// A scorer broke its contract.
    #[error(
        "the scorer `{0}` did not give one answer for each model, with that model's fields and a misfit for each"
    )]
    BadScorer(String),
    /// An optimizer failed.
    #[error("sparse regression: {0}")]
    Regression(#[from] sindy_lite::Error),
    /// A library is past its limit.
    #[error("the library would have over {0} terms; lower --degree, --fourier or --max-order")]
    LibraryTooLarge(usize),
    /// A library holds a left-hand side.
    #[error("`sindy.terms` holds `{0}`, and it must be free of the left-hand sides; set `sindy.order`")]
    LibraryHoldsLead(String),
    /// The rows for bagging are past their limit.
    #[error(
        "bagging would hold over {0} entries; leave out --bags or --preprocessor, or set a `data.window`"
    )]
    PointwiseTooLarge(usize),
    /// Every row lacks a sample or a derivative.
    #[error("no row of the regression is complete; `--preprocessor spline` bridges missing samples")]
    NoRows,
    /// An optimizer's own answer is too long.
    #[error(
        "the optimizer kept {kept} terms for {lhs}, and at most {most} can be judged; make it sparser, or pass --sweep true"
    )]
    NotSparse {
        /// The left-hand side.
        lhs: String,
        /// The terms that were kept.
        kept: usize,
        /// The most that can be judged.
        most: usize,
    },
    /// A proposed equation has no finite fit.
    #[error(
        "`{0}` cannot be fitted: a term is undefined on these data, the terms are linearly dependent, or solving failed"
    )]
    Unfit(String),
}
