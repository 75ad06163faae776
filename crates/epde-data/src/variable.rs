//! Dependent variables, and the rules for their names.

use serde::{Deserialize, Serialize};

use crate::{Axis, DataError};

/// Names that mean a function or a constant in equations, and so cannot name a variable.
pub const RESERVED_NAMES: [&str; 18] = [
    "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "exp", "log", "ln", "sqrt", "abs",
    "sign", "pi", "nan", "inf",
];

/// What a variable is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// It gets an equation.
    Field,
    /// It may appear in equations, and gets none of its own.
    Input,
}

/// A sampled quantity.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variable {
    /// Its identifier in equations.
    pub name: String,
    /// Its name in the file.
    pub label: String,
    /// Whether it gets an equation.
    pub role: Role,
}

impl Variable {
    /// A variable that gets an equation.
    pub fn field(name: impl Into<String>) -> Variable {
        Variable::labelled_by_name(name.into(), Role::Field)
    }

    /// A variable that gets no equation.
    pub fn input(name: impl Into<String>) -> Variable {
        Variable::labelled_by_name(name.into(), Role::Input)
    }

    fn labelled_by_name(name: String, role: Role) -> Variable {
        let label = name.clone();
        Variable { name, label, role }
    }
}

/// Why `name` cannot stand for a variable in equations over `axes`, if it cannot.
pub fn name_problem(name: &str, axes: &[Axis]) -> Option<&'static str> {
    let is_axis = |c| Axis::from_letter(c).is_some_and(|axis| axes.contains(&axis));
    let is_derivative = |(_, letters): (&str, &str)| !letters.is_empty() && letters.chars().all(is_axis);
    if !name.starts_with(|c: char| c.is_ascii_alphabetic())
        || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    {
        Some("a name is an ASCII letter followed by letters, digits or underscores")
    } else if name.parse().is_ok_and(is_axis) {
        Some("it is an axis of these data")
    } else if RESERVED_NAMES.contains(&name) {
        Some("it is a function or a constant in equations")
    } else if name.rsplit_once('_').is_some_and(is_derivative) {
        Some("it reads as a derivative in equations")
    } else {
        None
    }
}

/// Checks that each variable has a name of its own that equations over `axes` can use.
pub fn check_names(variables: &[Variable], axes: &[Axis]) -> Result<(), DataError> {
    for (i, Variable { name, .. }) in variables.iter().enumerate() {
        if let Some(reason) = name_problem(name, axes) {
            let name = name.clone();
            return Err(DataError::IllegalName { name, reason });
        }
        if variables[..i].iter().any(|other| other.name == *name) {
            return Err(DataError::DuplicateName(name.clone()));
        }
    }
    Ok(())
}
