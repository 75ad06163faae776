//! Why a fit is refused.

use epde_linalg::LinalgError;
use ndarray::ArrayView2;

/// Why a problem cannot be stated or fitted.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter is out of range.
    #[error("`{name}` is {value}, but must be {requirement}")]
    Parameter {
        /// The parameter's name.
        name: &'static str,
        /// Its value.
        value: f64,
        /// The values it may take.
        requirement: &'static str,
    },
    /// Two lengths that must agree do not.
    #[error("the number of {what} is {found}, but must be {expected}")]
    Shape {
        /// What was counted.
        what: &'static str,
        /// How many there must be.
        expected: usize,
        /// How many there are.
        found: usize,
    },
    /// There are no samples, no features or no targets.
    #[error("there are no {0}; give at least one")]
    Empty(&'static str),
    /// An entry is NaN or infinite.
    #[error("row {row}, column {column} of the {what} is NaN or infinite; remove or repair it")]
    NotFinite {
        /// The array at fault.
        what: &'static str,
        /// The entry's row.
        row: usize,
        /// The entry's column.
        column: usize,
    },
    /// The squares of the data leave the range of `f64`.
    #[error("column {column} of the {what} has a norm outside 1e-100 to 1e100; rescale it")]
    Scale {
        /// The array at fault.
        what: &'static str,
        /// The column.
        column: usize,
    },
    /// There are more than [`MAX_COLUMNS`](crate::MAX_COLUMNS) features and targets.
    #[error("there are {0} features and targets, but the limit is {limit}; use a smaller library", limit = crate::MAX_COLUMNS)]
    TooManyColumns(usize),
    /// The fit left the range of `f64`.
    #[error("the fit overflowed; bring the data and the parameters nearer to 1, or set `normalize_columns`")]
    Overflow,
    /// The matrix given as a Gram matrix cannot be one.
    #[error(
        "the inner products are not symmetric positive semidefinite; take them all from the same samples"
    )]
    NotGram,
    /// SSR's penalty would be infinite.
    #[error(
        "the library is singular, so `kappa` times its condition number is infinite; drop dependent columns or leave `kappa` out"
    )]
    SingularLibrary,
    /// The LASSO's active set kept changing.
    #[error("the LASSO did not settle; drop nearly equal columns or raise `alpha`")]
    LassoCycle,
    /// A factorisation failed.
    #[error(transparent)]
    Linalg(#[from] LinalgError),
}

pub(crate) fn require(
    name: &'static str,
    value: f64,
    holds: bool,
    requirement: &'static str,
) -> Result<(), Error> {
    if holds && value.is_finite() { Ok(()) } else { Err(Error::Parameter { name, value, requirement }) }
}

pub(crate) fn positive(name: &'static str, value: f64) -> Result<(), Error> {
    require(name, value, value > 0.0, "finite and positive")
}

pub(crate) fn non_negative(name: &'static str, value: f64) -> Result<(), Error> {
    require(name, value, value >= 0.0, "finite and not negative")
}

pub(crate) fn check_iterations(name: &'static str, count: usize) -> Result<(), Error> {
    require(name, count as f64, (1..=1_000_000).contains(&count), "from 1 to 1,000,000")
}

pub(crate) fn check_count(what: &'static str, expected: usize, found: usize) -> Result<(), Error> {
    if expected == found { Ok(()) } else { Err(Error::Shape { what, expected, found }) }
}

pub(crate) fn check_finite(what: &'static str, values: ArrayView2<f64>) -> Result<(), Error> {
    match values.indexed_iter().find(|(_, value)| !value.is_finite()) {
        Some(((row, column), _)) => Err(Error::NotFinite { what, row, column }),
        None => Ok(()),
    }
}
