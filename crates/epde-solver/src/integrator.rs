//! The paper's Eq. 9, with the solution from the integrator.

use epde_core::{Fitness, Fitted, Symbols};
use epde_data::{Axis, GridRun};

use crate::{FromData, SolveError, Stopped, System};

/// The solves that a search may ask for: of series, and of fields.
const SERIES_SOLVES: usize = 200;
const FIELD_SOLVES: usize = 32;
/// The work that a solve may take for each sample of its run, and at least.
const WORK_PER_SAMPLE: f64 = 1e3;
const LEAST_WORK: f64 = 1e7;
/// The relative error of a step of a field. A distance need only rank equations whose coefficients are rougher.
const SLACK: f64 = 3e-5;

/// Scores a system by the relative distance from its solution over each whole run to the data.
pub struct Integrator<'a> {
    symbols: &'a Symbols,
    runs: &'a [GridRun],
    cancelled: Stopped<'a>,
}

impl<'a> Integrator<'a> {
    /// For runs with the axes and variables of `symbols`.
    ///
    /// # Errors
    /// If the data have no time axis.
    pub fn new(symbols: &'a Symbols, runs: &'a [GridRun]) -> Result<Self, SolveError> {
        if symbols.axes.len() > 1 && symbols.axes[0] != Axis::T {
            return Err(SolveError::Setup(
                "the fitness `integrator` needs a time axis, and the data have none",
            ));
        }
        Ok(Self { symbols, runs, cancelled: &|| false })
    }

    /// Makes the solves fail once `cancelled` says so.
    pub fn until(self, cancelled: Stopped<'a>) -> Self {
        Self { cancelled, ..self }
    }

    /// Nothing if the system is no evolution equation, or if a solution halts or outgrows its grid.
    fn distances(&self, system: &[Fitted]) -> Option<Vec<f64>> {
        let equations: Vec<_> = system.iter().map(|fitted| fitted.equation.clone()).collect();
        let system = System::new(self.symbols, &equations).ok()?;
        let mut squares = vec![0.0; equations.len()];
        for run in self.runs {
            let work = LEAST_WORK.max(WORK_PER_SAMPLE * run.grid.len() as f64);
            let solved =
                FromData { slack: SLACK, cancelled: self.cancelled, ..FromData::whole(&system, run, work) }
                    .solve()
                    .ok()?;
            if solved.halt.is_some() || solved.unresolved_at().is_some() {
                return None;
            }
            for (field, square) in squares.iter_mut().enumerate() {
                *square += solved.compare(field, run, 0).relative?.powi(2);
            }
        }
        Some(squares.iter().map(|square| (square / self.runs.len() as f64).sqrt()).collect())
    }
}

impl Fitness for Integrator<'_> {
    fn name(&self) -> &str {
        "integrator"
    }

    fn score(&self, system: &[Fitted]) -> Vec<f64> {
        self.distances(system).unwrap_or_else(|| vec![f64::INFINITY; system.len()])
    }

    fn budget(&self) -> Option<usize> {
        Some(if self.symbols.axes.len() == 1 { SERIES_SOLVES } else { FIELD_SOLVES })
    }
}
