//! A model's parameters, by maximum likelihood on its solution. `docs/fit.md` describes the method.

mod fields;
mod matching;
mod problem;
mod result;
mod series;
mod summary;

pub use self::problem::Problem;
pub use self::result::{Estimate, Estimated, FirstState};
use self::series::Start;
use crate::SolveError;

impl Problem<'_> {
    /// Finds the parameters and the unknown first states under which the data are most likely.
    ///
    /// # Errors
    /// If the model is no evolution equation, if the data are too few, or if no start has a solution.
    pub fn estimate(&self) -> Result<Estimate, SolveError> {
        let (system, table) = self.checked()?;
        if system.axes == 1 {
            series::estimate(self, &system, &table, Start::Search)
        } else {
            fields::estimate(self, &system, &table)
        }
    }

    /// The same for a series whose model has good values already. It searches for no other optimum, and takes
    /// the intervals from the standard errors.
    ///
    /// # Errors
    /// As for [`estimate`](Self::estimate), or if the data are no series.
    pub fn refit(&self) -> Result<Estimate, SolveError> {
        self.refit_from(Start::Own)
    }

    /// The same for a model that misses by far more than the noise. Left free, the first states would take up its error,
    /// so each run starts where a forecast of it would.
    ///
    /// # Errors
    /// As for [`refit`](Self::refit), or if the data do not give a first state.
    pub fn refit_approximate(&self) -> Result<Estimate, SolveError> {
        self.refit_from(Start::Forecast)
    }

    fn refit_from(&self, start: Start) -> Result<Estimate, SolveError> {
        match self.checked()? {
            (system, table) if system.axes == 1 => series::estimate(self, &system, &table, start),
            _ => Err(SolveError::Setup("only a series can be refitted")),
        }
    }
}
