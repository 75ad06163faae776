//! Where an array's numbers are kept: in memory, or still in their file.

use std::ops::Range;

use ndarray::{ArcArray, IxDyn};

use crate::error::Result;

/// Slices of these share their memory.
pub(crate) type Values = ArcArray<f64, IxDyn>;

/// Real or complex numbers in memory.
#[derive(Clone)]
pub(crate) struct Numbers {
    pub real: Values,
    pub imaginary: Option<Values>,
}

pub(crate) trait Store: Send + Sync {
    /// The numbers within a range of indices on each dimension.
    fn read(&self, ranges: &[Range<usize>]) -> Result<Numbers>;
}

impl Numbers {
    pub fn real(values: impl Into<Values>) -> Numbers {
        Numbers { real: values.into(), imaginary: None }
    }

    /// Applies one change to both parts.
    pub fn map(self, change: impl Fn(Values) -> Values) -> Numbers {
        Numbers { real: change(self.real), imaginary: self.imaginary.map(change) }
    }
}

impl Store for Numbers {
    fn read(&self, ranges: &[Range<usize>]) -> Result<Numbers> {
        Ok(self.clone().map(|mut values| {
            values.slice_each_axis_inplace(|along| ranges[along.axis.index()].clone().into());
            values
        }))
    }
}
