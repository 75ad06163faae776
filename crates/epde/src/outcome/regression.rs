//! What sparse regression adds to a result.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Model;

/// How a model came out of a fixed library.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SindySummary {
    /// The optimizer's name.
    pub optimizer: String,
    /// Whether the model was selected from a sweep, and is not the optimizer's own answer.
    pub swept: bool,
    /// Whether the optimizer saw the weak form, and not a row for each grid point.
    pub weak: bool,
    /// Each field's library.
    pub libraries: Vec<LibrarySummary>,
    /// The terms of the optimizer's own answer, with coefficients fitted under the model of the noise. The
    /// verdict and the misfits are this model's.
    pub refit: Option<Model>,
}

/// The library of one field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LibrarySummary {
    /// The left-hand side.
    pub lhs: String,
    /// Every term on offer.
    pub terms: Vec<String>,
    /// With bagging, the share of the fits that hold each term.
    pub inclusion: Option<Vec<f64>>,
    /// The variance of the target's noise that EvidenceGreedy was given.
    pub sigma2: Option<f64>,
    /// The steps that led to EvidenceGreedy's own answer.
    pub evidence: Vec<Elimination>,
}

/// One step of the elimination by evidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Elimination {
    /// The term removed; absent for the whole library.
    pub removed: Option<String>,
    /// The log evidence of the terms left.
    pub log_evidence: f64,
}

impl LibrarySummary {
    /// The terms that any bagged fit holds, with their inclusion probabilities, likeliest first.
    pub fn included(&self) -> Vec<(&str, f64)> {
        let shares = self.terms.iter().map(String::as_str).zip(self.inclusion.iter().flatten().copied());
        let mut shares: Vec<_> = shares.filter(|&(_, share)| share > 0.0).collect();
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        shares
    }
}

/// Sums up the regression in a sentence or two.
impl fmt::Display for SindySummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let terms = self.libraries.first().map_or(0, |library| library.terms.len());
        let form = if self.weak { "in the weak form" } else { "pointwise" };
        write!(f, "Optimizer: {}, on {terms} terms, {form}. ", self.optimizer)?;
        f.write_str(if self.swept {
            "The model is selected from a sweep of its sparsity."
        } else {
            "The coefficients are its own; the verdict is on its terms."
        })
    }
}
