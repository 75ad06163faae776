//! One target and the library, as an optimizer sees them.

use epde_linalg::norm;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2};

use crate::error::{Error, non_negative, require};
use crate::ridge::Ridge;

/// A least-squares problem with few rows that has the same squared error as the samples for every choice of
/// coefficients. A method that needs only errors and inner products can treat it as the data.
#[derive(Debug, Clone)]
pub struct Regression {
    pub(crate) library: Array2<f64>,
    pub(crate) target: Array1<f64>,
    /// The target's position among the problem's `targets`.
    pub(crate) index: usize,
    pub(crate) targets: usize,
    pub(crate) norms: Array1<f64>,
    pub(crate) samples: usize,
    pub(crate) total_weight: f64,
    pub(crate) resolution: f64,
}

impl Regression {
    /// The compressed library, one feature a column.
    pub fn library(&self) -> ArrayView2<'_, f64> {
        self.library.view()
    }

    /// The compressed target.
    pub fn target(&self) -> ArrayView1<'_, f64> {
        self.target.view()
    }

    /// The number of features.
    pub fn features(&self) -> usize {
        self.norms.len()
    }

    /// The number of samples with a positive weight.
    pub fn samples(&self) -> usize {
        self.samples
    }

    /// `‖y − Θw‖²` over the weighted samples.
    ///
    /// # Panics
    /// Unless there is one coefficient for each feature.
    pub fn squared_error(&self, coefficients: ArrayView1<f64>) -> f64 {
        norm((self.library.dot(&coefficients) - &self.target).view()).powi(2)
    }

    /// Minimises `‖y − Θw‖² + alpha · ‖w‖²` with `w` zero outside `support`. With `alpha = 0` this is least
    /// squares, and dependent columns share their coefficient.
    ///
    /// # Errors
    /// If `alpha` is negative, or `support` names a feature that does not exist.
    pub fn ridge(&self, support: &[usize], alpha: f64) -> Result<Array1<f64>, Error> {
        non_negative("alpha", alpha)?;
        let mut chosen = vec![false; self.features()];
        for &j in support {
            require("support", j as f64, j < chosen.len(), "less than the number of features")?;
            chosen[j] = true;
        }
        Ok(Ridge::new(self, alpha, |j| chosen[j])?.coefficients())
    }

    /// Scales the nonzero columns to unit norm, and returns what each was divided by.
    pub(crate) fn normalize(&mut self) -> Array1<f64> {
        let divisors = self.norms.mapv(|norm| if norm > 0.0 { norm } else { 1.0 });
        self.library /= &divisors;
        self.norms /= &divisors;
        divisors
    }
}
