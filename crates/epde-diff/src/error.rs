//! Why a derivative could not be taken.

use std::ops::RangeInclusive;

use thiserror::Error;

/// Why a derivative could not be taken.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum DiffError {
    /// An axis is shorter than the stencil.
    #[error(
        "an axis has {found} samples, and this derivative needs at least {needed}; \
         give more samples, or ask for a lower order or a narrower window"
    )]
    TooFewSamples {
        /// The width of the stencil.
        needed: usize,
        /// The length of the axis.
        found: usize,
    },
    /// The coordinates do not make a grid.
    #[error(transparent)]
    Coordinates(#[from] epde_data::DataError),
    /// The steps in a window differ so much that rounding hides some of its samples.
    #[error("the samples near {coordinate} are too crowded for a local fit; thin them, or lower the degree")]
    Crowded {
        /// The coordinate of the window's own sample.
        coordinate: f64,
    },
    /// The values do not lie on the grid.
    #[error("the values have shape {values:?}, and their grid has shape {grid:?}")]
    ShapeMismatch {
        /// The shape of the grid.
        grid: Vec<usize>,
        /// The shape of the values.
        values: Vec<usize>,
    },
    /// A derivative names an axis that the grid lacks.
    #[error("a derivative along axis {axis} was asked of a grid with {axes} axes, counted from 0")]
    NoSuchAxis {
        /// The position named.
        axis: usize,
        /// The number of axes of the grid.
        axes: usize,
    },
    /// The method cannot give so high a derivative.
    #[error(
        "a derivative of order {order} was asked, and the highest that this preprocessor gives is {highest}; {fix}"
    )]
    OrderTooHigh {
        /// The order asked for.
        order: usize,
        /// The highest order available.
        highest: usize,
        /// What to change.
        fix: &'static str,
    },
    /// A setting is outside its range.
    #[error("the preprocessor's `{name}` is {value}, and it must be {expected}")]
    InvalidSetting {
        /// The setting's key.
        name: &'static str,
        /// The value given.
        value: f64,
        /// The values allowed.
        expected: String,
    },
    /// The data are of a kind that the method cannot handle; the text gives the cause and the fix.
    #[error("{0}")]
    Unsuitable(String),
}

/// Checks that a setting lies in its range, which NaN never does.
pub(crate) fn check_setting(
    name: &'static str,
    value: f64,
    range: RangeInclusive<f64>,
) -> Result<(), DiffError> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(DiffError::InvalidSetting {
        name,
        value,
        expected: format!("from {} to {}", range.start(), range.end()),
    })
}
