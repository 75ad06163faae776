//! The names that equations use.

use epde_data::{Axis, Dataset};

/// The axes and variables of a problem. Expressions refer to both by position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbols {
    /// The axes, in the order of the arrays' dimensions.
    pub axes: Vec<Axis>,
    /// The fields, followed by the inputs.
    pub variables: Vec<String>,
    /// How many of the variables are fields, each of which gets an equation.
    pub fields: usize,
}

impl Symbols {
    /// The names of a dataset.
    pub fn of(dataset: &Dataset) -> Self {
        Self {
            axes: dataset.axes().to_vec(),
            variables: dataset.variables().iter().map(|variable| variable.name.clone()).collect(),
            fields: dataset.field_count(),
        }
    }

    /// The position of the time axis, if there is one.
    pub fn time(&self) -> Option<usize> {
        self.axes.iter().position(|&axis| axis == Axis::T)
    }
}
