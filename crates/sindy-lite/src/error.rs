//! Why a fit is refused.

use epde_linalg::LinalgError;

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
    #[error("column {column} of the {what} has a norm outside 1e-140 to 1e140; rescale it")]
    Scale {
        /// The array at fault.
        what: &'static str,
        /// The column.
        column: usize,
    },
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
