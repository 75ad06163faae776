//! What a search returns.

use epde_linalg::{LinalgError, triangular_factor, triangular_inverse};
use epde_moea::StopReason;
use ndarray::Slice;

use super::{archive::Scored, fitter::Fit};
use crate::{CacheCounts, Columns, Equation, Weighted};

/// An equation of the front.
#[derive(Clone, Debug, PartialEq)]
pub struct RatedEquation {
    /// The equation, with coefficients from a QR factorisation.
    pub equation: Equation,
    /// The error that the fitness gave it.
    pub quality: f64,
    /// The complexity of the paper's Eq. 3.
    pub complexity: f64,
    /// The share of the left-hand side's weighted square that the right-hand side explains.
    pub explained: f64,
    /// The plain least-squares standard error of each coefficient. It takes the residuals for
    /// independent, which those of derivatives are not, so it is usually too small.
    pub standard_errors: Vec<f64>,
}

/// One equation for each field.
#[derive(Clone, Debug, PartialEq)]
pub struct System {
    /// The equations, in the order of the fields.
    pub equations: Vec<RatedEquation>,
}

impl System {
    /// The sum of the equations' complexities.
    pub fn complexity(&self) -> f64 {
        self.equations.iter().map(|rated| rated.complexity).sum()
    }

    /// The least share of its left-hand side that any equation explains.
    pub fn explained(&self) -> f64 {
        self.equations.iter().map(|rated| rated.explained).fold(1.0, f64::min)
    }

    /// Refits a finalist on its columns, `rows` of whose entries count.
    pub(super) fn refit(
        scored: &Scored,
        columns: &mut Columns<Weighted>,
        rows: usize,
    ) -> Result<Self, LinalgError> {
        let pairs = scored.fits.iter().zip(&scored.errors);
        let equations = pairs.map(|(fit, &quality)| refit(fit, quality, columns, rows));
        Ok(Self { equations: equations.collect::<Result<_, _>>()? })
    }
}

fn refit(
    fit: &Fit,
    quality: f64,
    columns: &mut Columns<Weighted>,
    rows: usize,
) -> Result<RatedEquation, LinalgError> {
    let mut equation = fit.fitted.equation.clone();
    let k = equation.rhs.len();
    let triangle = triangular_factor(columns.matrix(&fit.ids).view())?;
    let inverse = triangular_inverse(triangle.slice_each_axis(|_| Slice::from(..k)));
    let deviation = triangle[[k, k]].abs() / ((rows - k) as f64).sqrt();
    let mut standard_errors = Vec::new();
    for ((coefficient, _), row) in equation.rhs.iter_mut().zip(inverse.rows()) {
        *coefficient = row.iter().zip(triangle.column(k)).map(|(a, b)| a * b).sum();
        standard_errors.push(deviation * epde_linalg::norm(row));
    }
    let explained = (1.0 - fit.fitted.discrepancy.powi(2)).max(0.0);
    Ok(RatedEquation { complexity: equation.complexity(), equation, quality, explained, standard_errors })
}

/// The work of a fitness that has a budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Solves {
    /// The systems that it scored, each with different terms.
    pub tried: usize,
    /// Those among them that it rejected.
    pub failed: usize,
}

/// The result of a search.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// The Pareto front, without duplicates, simplest first, and never empty. In the single-objective
    /// mode it holds the best system alone.
    pub front: Vec<System>,
    /// The position in `front` of its knee.
    pub recommended: usize,
    /// The candidate systems evaluated.
    pub evaluations: usize,
    /// The solves, if the fitness has a budget.
    pub solves: Option<Solves>,
    /// The epochs finished.
    pub epochs: usize,
    /// Why the search ended.
    pub stop: StopReason,
    /// The sample points that had weight.
    pub rows_used: usize,
    /// The sample points on the boundary strip, or next to a missing sample.
    pub rows_dropped: usize,
    /// The work of the column cache.
    pub cache: CacheCounts,
}

impl Outcome {
    /// The recommended system.
    pub fn model(&self) -> &System {
        &self.front[self.recommended]
    }
}
