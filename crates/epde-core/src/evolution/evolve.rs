//! MOEA/DD on the paper's chromosome, in any projection.

use std::time::Instant;

use epde_linalg::{LinalgError, triangular_factor, triangular_inverse};
use epde_moea::{Observer, StopReason, optimize};
use ndarray::{Array2, Slice};

use super::archive::{self, Scored};
use super::error::SearchError;
use super::fitter::{Fitter, Target};
use super::operators::Variation;
use super::problem::Discovery;
use super::settings::Settings;
use super::tokens::Tokens;
use crate::{CacheCounts, Candidate, Columns, Equation, Fitness, Fitted, Model, Pool, Projection, Term};

/// The work of a fitness that has a budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Solves {
    /// The systems that it scored, each with different terms.
    pub tried: usize,
    /// Those among them that it rejected.
    pub failed: usize,
}

/// What an evolution met.
#[derive(Clone, Debug)]
pub struct Evolved {
    /// The models that no other dominates: one list for each field, or one of whole systems.
    pub groups: Vec<Vec<Candidate>>,
    /// Every equation that was fitted, once.
    pub fitted: Vec<Fitted>,
    /// The candidate systems evaluated.
    pub evaluations: usize,
    /// The solves, if the fitness has a budget.
    pub solves: Option<Solves>,
    /// The epochs finished.
    pub epochs: usize,
    /// Why it ended.
    pub stop: StopReason,
    /// The work of the column cache.
    pub cache: CacheCounts,
}

/// Evolves one equation for each target from the pool's members, with the fitness and the complexity of each
/// as objectives.
pub fn evolve(
    pool: &Pool,
    targets: &[Target],
    projection: &dyn Projection,
    fitness: &dyn Fitness,
    settings: &Settings,
    observer: &mut dyn Observer,
) -> Result<Evolved, SearchError> {
    settings.validate()?;
    let (tokens, columns) =
        (Tokens::new(pool, targets, settings)?, Columns::new(projection, settings.memory_budget));
    let (variation, fitter) = (Variation { tokens: &tokens, settings }, Fitter::new(&columns, pool, targets));
    let mut problem =
        Discovery::new(targets.iter().map(|target| target.field).collect(), variation, fitter, fitness);
    let started = Instant::now();
    let mut report = optimize(&mut problem, &settings.optimizer(), observer)?;
    problem.judge.fault.map_or(Ok(()), Err)?;
    let (mut archives, mut solves) = (problem.archives, None);
    if let Some(mut screen) = problem.screen {
        let (mut front, knee) = archive::front(&archives);
        let best =
            (knee < front.len()).then(|| front.swap_remove(knee)).ok_or(SearchError::NothingFeasible)?;
        let late = || settings.time_limit.is_some_and(|limit| started.elapsed() >= limit);
        if !screen.finish(&problem.fitted, best.fits, || observer.should_stop() || late()) {
            report.stop = if late() { StopReason::TimeLimit } else { StopReason::Interrupted };
        }
        let (tried, failed) = (screen.judge.count(), screen.judge.rejected());
        screen.judge.fault.map_or(Ok(()), Err)?;
        if tried == failed {
            return Err(SearchError::NothingSolved { tried });
        }
        (archives, solves) = (vec![screen.archive], Some(Solves { tried, failed }));
    }
    let refitted = |archive: &archive::Archive| {
        archive.members(settings.single_objective).iter().map(|scored| refit(scored, &columns)).collect()
    };
    tracing::debug!(evaluations = report.evaluations, cache = ?columns.counts(), "the evolution ended");
    Ok(Evolved {
        groups: archives.iter().map(refitted).collect::<Result<_, LinalgError>>()?,
        fitted: problem.fitted.iter().flatten().map(|fit| fit.fitted.clone()).collect(),
        evaluations: report.evaluations,
        solves,
        epochs: report.epochs,
        stop: report.stop,
        cache: columns.counts(),
    })
}

/// A finalist, with the digits that its Gram matrix lost restored by a QR factorisation.
fn refit(scored: &Scored, columns: &Columns<&dyn Projection>) -> Result<Candidate, LinalgError> {
    let refit = |fitted: &Fitted| {
        let mut equation = fitted.equation.clone();
        let (triangle, inverse) = factors(&equation, columns)?;
        for ((coefficient, _), row) in equation.rhs.iter_mut().zip(inverse.rows()) {
            *coefficient = row.iter().zip(triangle.column(row.len())).map(|(a, b)| a * b).sum();
        }
        Ok(equation)
    };
    let equations = scored.fits.iter().map(|fit| refit(&fit.fitted)).collect::<Result<_, LinalgError>>()?;
    let unexplained = scored.fits.iter().map(|fit| fit.fitted.discrepancy.powi(2)).collect();
    Ok(Candidate { unexplained, ..Candidate::with_errors(Model::free(equations), scored.errors.clone()) })
}

/// The triangular factor of an equation's columns, the left-hand side last, and the inverse of the others' part.
pub(super) fn factors(
    equation: &Equation,
    columns: &Columns<&dyn Projection>,
) -> Result<(Array2<f64>, Array2<f64>), LinalgError> {
    let terms: Vec<&Term> = equation.terms().skip(1).chain([&equation.lhs]).collect();
    let values = columns.of(&terms).iter().map(|column| &column[..]).collect::<Vec<_>>().concat();
    let transposed = Array2::from_shape_vec((terms.len(), columns.projection().rows()), values);
    let triangle =
        triangular_factor(transposed.expect("a projection's columns have its number of rows").t())?;
    let inverse = triangular_inverse(triangle.slice_each_axis(|_| Slice::from(..equation.rhs.len())));
    Ok((triangle, inverse))
}
