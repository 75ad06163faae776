//! The independent variables.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::DataError;

/// An independent variable. Axes sort in the canonical order `t`, `x`, `y`, `z`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Axis {
    /// Time.
    T,
    /// The first space axis.
    X,
    /// The second space axis.
    Y,
    /// The third space axis.
    Z,
}

impl Axis {
    /// Every axis, in the canonical order.
    pub const ALL: [Axis; 4] = [Axis::T, Axis::X, Axis::Y, Axis::Z];

    /// The letter that stands for this axis in equations.
    pub fn letter(self) -> char {
        match self {
            Axis::T => 't',
            Axis::X => 'x',
            Axis::Y => 'y',
            Axis::Z => 'z',
        }
    }

    /// The axis that a lower-case letter stands for.
    pub fn from_letter(letter: char) -> Option<Axis> {
        Axis::ALL.into_iter().find(|axis| axis.letter() == letter)
    }
}

impl fmt::Display for Axis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.letter().fmt(f)
    }
}

impl FromStr for Axis {
    type Err = DataError;

    fn from_str(text: &str) -> Result<Axis, DataError> {
        let axis = text.parse().ok().and_then(Axis::from_letter);
        axis.ok_or_else(|| DataError::UnknownAxis(text.to_owned()))
    }
}
