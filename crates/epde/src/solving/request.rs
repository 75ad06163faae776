//! A typed model of any kind, to be solved on runs of data.

use epde_core::Symbols;
use epde_data::GridRun;
use epde_solver::{FromData, Stopped};

use super::Simulation;
use super::kinds::Law;
use super::typed::Typed;
use crate::Error;
use crate::config::{Boundary, Forecast};

pub(crate) struct Request<'a> {
    symbols: &'a Symbols,
    periodic: Option<bool>,
    model: Solvable<'a>,
}

enum Solvable<'a> {
    Law(Law<'a>),
    System(Typed),
}

impl<'a> Request<'a> {
    pub fn new(symbols: &'a Symbols, model: &str, settings: &Forecast, seed: u64) -> Result<Self, Error> {
        let model = match Law::typed(symbols, model, settings, seed)? {
            Some(law) => Solvable::Law(law),
            None => Solvable::System(Typed::new(symbols, model, settings)?),
        };
        Ok(Self {
            symbols,
            periodic: settings.boundary.map(|boundary| boundary == Boundary::Periodic),
            model,
        })
    }

    /// Whether it is a differential equation of the present, which has a solution at any time.
    pub fn is_smooth(&self) -> bool {
        matches!(self.model, Solvable::System(_))
    }

    /// The first sample of a run from which it can be solved.
    pub fn earliest(&self, run: &GridRun) -> usize {
        if let Solvable::Law(law) = &self.model { law.earliest(run) } else { 0 }
    }

    /// The solution at some times, from the sample `first` on. It sees one run, and is compared with the other.
    pub fn solve(
        &self,
        [seen, measured]: [&GridRun; 2],
        first: usize,
        times: Vec<f64>,
        work: f64,
        cancelled: Stopped,
    ) -> Result<Simulation, Error> {
        let Typed { equations, system, covariance, initial } = match &self.model {
            Solvable::Law(law) => return law.solve(times, Some((seen, measured, first)), cancelled),
            Solvable::System(typed) => typed,
        };
        let (initial, periodic) = (initial.clone(), self.periodic);
        let request =
            FromData { initial, periodic, times, first, cancelled, ..FromData::whole(system, seen, work) };
        let solved = request.solve()?;
        let errors = covariance.as_ref().map(|covariance| request.errors(&solved, covariance)).transpose()?;
        Ok(Simulation::new(
            self.symbols,
            equations.clone(),
            solved,
            errors.unwrap_or_default(),
            Some((measured, first)),
        ))
    }
}
