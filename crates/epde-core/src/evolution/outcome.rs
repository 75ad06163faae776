//! What a search returns.

use std::rc::Rc;

use epde_moea::StopReason;

use super::archive::{self, Archive, Scored};
use super::evolve::Solves;
use super::fitter::Fit;
use crate::{CacheCounts, Candidate, Equation, Fitted};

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
}

/// The Pareto front of error against complexity, simplest first, and the position of its knee. The candidates
/// come in one list for each field, or in one list of whole systems. The front is empty if a list is.
pub fn front(groups: &[&[Candidate]]) -> (Vec<System>, usize) {
    let archive = |candidates: &&[Candidate]| {
        let mut archive = Archive::default();
        for candidate in *candidates {
            let fit = |(equation, left): (&Equation, &f64)| {
                Rc::new(Fit {
                    fitted: Fitted { equation: equation.clone(), discrepancy: left.sqrt() },
                    ids: Vec::new(),
                })
            };
            let fits = candidate.equations().iter().zip(&candidate.unexplained).map(fit);
            archive.offer(&Scored::new(fits.collect(), candidate.misfits.clone()));
        }
        archive
    };
    let rated = |(fit, &quality): (&Rc<Fit>, &f64)| {
        let Fitted { equation, discrepancy } = fit.fitted.clone();
        let explained = (1.0 - discrepancy.powi(2)).max(0.0);
        RatedEquation {
            complexity: equation.complexity(),
            equation,
            quality,
            explained,
            standard_errors: Vec::new(),
        }
    };
    let (front, knee) = archive::front(&groups.iter().map(archive).collect::<Vec<_>>());
    let system =
        |scored: &Scored| System { equations: scored.fits.iter().zip(&scored.errors).map(rated).collect() };
    (front.iter().map(system).collect(), knee)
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
