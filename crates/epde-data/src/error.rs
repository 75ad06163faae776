//! What can be wrong with a dataset.

use crate::{Axis, MAX_VALUES, MAX_VARIABLES, MIN_SAMPLES};

/// Why samples do not make a [`Dataset`](crate::Dataset).
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum DataError {
    #[error("`{0}` is not an axis; the axes are t, x, y and z")]
    UnknownAxis(String),
    #[error("the axis {0} is given twice; name each axis once")]
    DuplicateAxis(Axis),
    #[error("the data have no {0}; at least one is needed")]
    Nothing(&'static str),
    #[error("the data have no axis {0}")]
    AbsentAxis(Axis),
    #[error("coordinate {index} is {value}; every coordinate must be a finite number")]
    NonFiniteCoordinate { index: usize, value: f64 },
    #[error("the coordinate {value} is repeated at index {index}; keep one sample for each")]
    RepeatedCoordinate { index: usize, value: f64 },
    #[error("coordinate {index} ({value}) is below the one before it; sort the samples")]
    UnsortedCoordinate { index: usize, value: f64 },
    #[error("`{name}` cannot name a variable: {reason}; choose another name")]
    IllegalName { name: String, reason: &'static str },
    #[error("two variables are named `{0}`; rename one")]
    DuplicateName(String),
    #[error("a run has {found} {what} where the dataset has {expected}")]
    CountMismatch { what: &'static str, expected: usize, found: usize },
    #[error("`{name}` has the shape {found:?}, but its coordinates have the lengths {expected:?}")]
    ShapeMismatch { name: String, expected: Vec<usize>, found: Vec<usize> },
    #[error(
        "too few samples on the axis {axis}: {found}, and a change needs at least {MIN_SAMPLES}; supply more"
    )]
    TooFewSamples { axis: Axis, found: usize },
    #[error("`{0}` holds an infinite value; remove it, or mark it as missing with NaN")]
    Infinite(String),
    #[error("every value of `{0}` is missing; leave it out")]
    AllMissing(String),
    #[error("the field `{0}` is zero everywhere, so it has no dynamics to explain; leave it out")]
    AllZero(String),
    #[error("the field `{name}` is constant ({value}), so it has no dynamics to explain; leave it out")]
    Constant { name: String, value: f64 },
    #[error("the data hold more than the limit of {MAX_VALUES} values; thin or crop them")]
    TooManyValues,
    #[error("the data have {0} variables, and the limit is {MAX_VARIABLES}; select fewer")]
    TooManyVariables(usize),
    #[error("the window {start}..{end} does not fit the {len} samples on the axis {axis}")]
    WindowOutOfRange { axis: Axis, start: usize, end: usize, len: usize },
}
