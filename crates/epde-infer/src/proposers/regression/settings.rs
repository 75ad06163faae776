//! What a sparse regression takes, and what it reports.

use std::ops::RangeInclusive;

use epde_core::Equation;
use sindy_lite::{Bagging, EvidenceStep};

use super::library::Library;
use super::sweep::Choice;
use crate::outcome::{Finding, Inference};

/// Sparse regression on a fixed library: a sweep of the sparsity, or the optimizer's own answer.
pub struct Regression<'a> {
    /// The optimizer.
    pub choice: Choice<'a>,
    /// The terms.
    pub library: Library,
    /// The orders of the left-hand sides, each tried while none before it explains the data.
    pub orders: RangeInclusive<u8>,
    /// Whether to select among the answers at every level of sparsity.
    pub sweeps: bool,
    /// Whether the optimizer's own answer is refitted under a model of the noise.
    pub refits: bool,
    /// The fits to resampled rows, if any.
    pub bagging: Option<Bagging>,
    /// Whether the optimizer needs the variance of its target's noise.
    pub needs_noise: bool,
    /// The deviation of the noise in every field, where the caller states it.
    pub sigma: Option<f64>,
    /// Seeds the perturbations that measure that variance.
    pub seed: u64,
}

/// What a regression found.
pub struct Regressed {
    /// The answer.
    pub inference: Inference,
    /// Each field's library.
    pub libraries: Vec<LibraryReport>,
    /// The terms of the optimizer's own answer, fitted under the model of the noise.
    pub refit: Option<Finding>,
}

/// The library of one field.
pub struct LibraryReport {
    /// The left-hand side, and every term on offer.
    pub library: Equation,
    /// With bagging, the share of the fits that hold each term.
    pub inclusion: Option<Vec<f64>>,
    /// The variance of the target's noise, if the optimizer's own answer was given one.
    pub sigma2: Option<f64>,
    /// The steps that led to an answer by evidence.
    pub evidence: Vec<EvidenceStep>,
}
