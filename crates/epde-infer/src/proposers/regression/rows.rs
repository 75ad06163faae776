//! The rows that an optimizer sees.

use epde_core::Equation;
use ndarray::{Array2, Axis, aview1};
use sindy_lite::{Bagging, Ensemble, Error, Optimizer, Problem, Samples};

/// One field's regression.
#[derive(Clone)]
pub(super) struct Rows {
    /// The left-hand side, and the term of each column.
    pub library: Equation,
    pub design: Array2<f64>,
    /// One column.
    pub target: Array2<f64>,
    /// How many samples the rows stand for.
    pub samples: usize,
    /// The variance of the target's noise.
    pub sigma2: f64,
}

impl Rows {
    pub fn new(library: Equation, design: Array2<f64>, target: &[f64], samples: usize) -> Self {
        Self { library, design, target: aview1(target).insert_axis(Axis(1)).to_owned(), samples, sigma2: 1.0 }
    }

    pub fn problem(&self) -> Result<Problem, Error> {
        Problem::from_compressed(self.design.view(), self.target.view(), self.samples)
    }

    pub fn bag(
        &self,
        optimizer: &dyn Optimizer,
        bagging: Option<&Bagging>,
    ) -> Result<Option<Ensemble>, Error> {
        let samples = Samples { library: self.design.view(), targets: self.target.view(), weights: None };
        bagging.map(|bagging| bagging.fit(optimizer, samples)).transpose()
    }
}
