//! What a fit returns.

use ndarray::{Array1, Array2};

/// The indices of a model's nonzero coefficients, ascending.
pub type Support = Vec<usize>;

/// The fit of one target.
#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    /// One coefficient for each feature, zero off the support.
    pub coefficients: Array1<f64>,
    /// The coefficients at each step of the optimizer, from its start, before any unbiasing.
    pub history: Vec<Array1<f64>>,
    /// [`EvidenceGreedy`](crate::EvidenceGreedy)'s trace, an entry for each one of `history`. Empty for the others.
    pub evidence: Vec<EvidenceStep>,
    /// False if `max_iter` ended the optimizer's work.
    pub converged: bool,
}

/// One step of the elimination by evidence.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct EvidenceStep {
    /// The feature removed; `None` for the full model.
    pub removed: Option<usize>,
    /// The number of features left.
    pub support_size: usize,
    /// The log evidence of those features.
    pub log_evidence: f64,
}

/// The fits of all targets.
#[derive(Debug, Clone, PartialEq)]
pub struct Fit {
    /// One model for each target.
    pub models: Vec<Model>,
}

impl Model {
    /// A model found in one step.
    pub fn new(coefficients: Array1<f64>) -> Self {
        Self::last_of(vec![coefficients], true)
    }

    /// The features with a nonzero coefficient.
    pub fn support(&self) -> Support {
        support_of(&self.coefficients)
    }

    pub(crate) fn last_of(history: Vec<Array1<f64>>, converged: bool) -> Self {
        let coefficients = history.last().cloned().unwrap_or_default();
        Self { coefficients, history, evidence: Vec::new(), converged }
    }

    /// The support at each step.
    pub(crate) fn path(&self) -> Vec<Support> {
        self.history.iter().map(support_of).collect()
    }
}

impl Fit {
    /// The coefficients, a row for each target and a column for each feature: PySINDy's `coef_`.
    pub fn coefficients(&self) -> Array2<f64> {
        let features = self.models.first().map_or(0, |model| model.coefficients.len());
        Array2::from_shape_fn((self.models.len(), features), |(target, j)| {
            self.models[target].coefficients[j]
        })
    }

    /// Which coefficients are nonzero: PySINDy's `ind_`.
    pub fn mask(&self) -> Array2<bool> {
        self.coefficients().mapv(|value| value != 0.0)
    }
}

fn support_of(coefficients: &Array1<f64>) -> Support {
    (0..coefficients.len()).filter(|&j| coefficients[j] != 0.0).collect()
}
