//! By how much the solution of a system misses whole runs.

use epde_core::observations::Observed;
use epde_core::{Equation, Symbols};
use epde_data::GridRun;
use epde_solver::{Predictor, System};

use crate::policy::Miss;
use crate::proposer::Monitor;

pub struct Check<'a> {
    symbols: &'a Symbols,
    predictor: Predictor,
    /// The deviation of each variable's noise.
    noise: Vec<f64>,
    pub monitor: &'a dyn Monitor,
}

impl<'a> Check<'a> {
    /// On some runs, with the noise that `observed` shows.
    pub fn new(
        symbols: &'a Symbols,
        runs: &[GridRun],
        observed: &Observed,
        monitor: &'a dyn Monitor,
    ) -> Self {
        let noise = observed.variables.iter().map(|field| field.noise.mean.sqrt()).collect();
        Self { symbols, predictor: Predictor::new(runs, symbols.fields), noise, monitor }
    }

    /// Nothing if the system cannot be solved on these runs.
    pub fn miss(&self, system: &[Equation]) -> Option<Miss> {
        let system = System::new(self.symbols, system).ok()?;
        let errors = self.predictor.whole(&system, &|| self.monitor.should_stop())?;
        Some(Miss::new(&errors, &self.noise, &self.predictor.variances))
    }
}
