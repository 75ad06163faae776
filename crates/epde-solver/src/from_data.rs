//! Solves a system with the start, the inputs and the boundaries that a run of data gives.

mod conditions;
mod solved;
mod start;

use std::borrow::Cow;

use epde_core::{Expr, Jet};
use epde_data::GridRun;
use ndarray::{Array2, ArrayD, Axis};

pub(crate) use self::conditions::{Conditions, on};
pub use self::solved::{Comparison, Solved};
use crate::{SolveError, Stopped, System};

/// The fewest samples up to the start from which a state is estimated. With fewer, later ones help.
const FEWEST_PAST: usize = 16;

/// A solution to make from a run.
#[derive(Clone)]
pub struct FromData<'a> {
    /// The equations.
    pub system: &'a System,
    /// The data, in which a field that nobody measured is NaN throughout.
    pub run: &'a GridRun,
    /// The sample at which the solution starts.
    pub first: usize,
    /// Its times from there on.
    pub times: Vec<f64>,
    /// Formulas in the coordinates for states whose first value is known. The others are estimated.
    pub initial: Vec<(Jet, Expr)>,
    /// Whether the space axes repeat, where the data are not to decide that.
    pub periodic: Option<bool>,
    /// The relative error that a step of a field may make, however clean the data.
    pub slack: f64,
    /// See [`Setup::work`](crate::Setup::work).
    pub work: f64,
    /// See [`Setup::cancelled`](crate::Setup::cancelled).
    pub cancelled: Stopped<'a>,
}

impl<'a> FromData<'a> {
    /// The solution over the whole run.
    pub fn whole(system: &'a System, run: &'a GridRun, work: f64) -> Self {
        let times = run.grid.coordinates(0).to_vec();
        Self {
            system,
            run,
            first: 0,
            times,
            initial: Vec::new(),
            periodic: None,
            slack: 0.0,
            work,
            cancelled: &|| false,
        }
    }

    /// Solves the equations.
    ///
    /// # Errors
    /// If the data end before the inputs or the ends are needed, or do not give a first state.
    pub fn solve(&self) -> Result<Solved, SolveError> {
        Conditions::new(self)?.solve(self.system, self.work, self.cancelled)
    }

    /// The standard error of each field of a solution, which this covariance of the parameters and the error
    /// of a series' first state give. Each principal direction is followed for one standard deviation.
    ///
    /// # Errors
    /// As for [`solve`](Self::solve).
    pub fn errors(&self, solved: &Solved, covariance: &Array2<f64>) -> Result<Vec<ArrayD<f64>>, SolveError> {
        let (mut conditions, mut others) = (Conditions::new(self)?, Vec::new());
        for start in std::mem::take(&mut conditions.strays) {
            conditions.start = start;
            others.push(conditions.solve(self.system, self.work, self.cancelled)?);
        }
        let solve = |system: &System| FromData { system, ..self.clone() }.solve();
        solved.errors(self.system, covariance, solve, others)
    }

    /// The samples that the first state may be estimated from. A forecast must not see what it forecasts.
    fn past(&self) -> Result<Cow<'a, GridRun>, SolveError> {
        let fields = &self.run.values[..self.system.fields.len()];
        let has_readings = |&sample: &usize| {
            fields.iter().any(|field| field.index_axis(Axis(0), sample).iter().any(|y| !y.is_nan()))
        };
        let all = self.run.grid.coordinates(0).len();
        let end = match (0..=self.first).rev().filter(has_readings).nth(FEWEST_PAST - 1) {
            Some(_) => self.first + 1,
            None => (0..all).rfind(has_readings).map_or(all, |last| last.max(self.first).max(1) + 1).min(all),
        };
        Ok(if end == all { Cow::Borrowed(self.run) } else { Cow::Owned(self.run.cropped(0, 0..end)?) })
    }
}
