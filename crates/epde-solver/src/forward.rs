//! Solving equations forward in time from a given state.
//!
//! A series is integrated as it stands, and a field by the method of lines: by Fourier collocation if
//! every space axis is periodic, and by finite differences otherwise.

mod differences;
mod exponential;
mod fourier;
mod integrate;
mod known;
mod record;
mod system;

use epde_core::{Jet, Leaf, Samples};
use epde_data::Grid;
use ndarray::ArrayD;

use self::differences::Differences;
use self::exponential::Exponential;
use self::known::Known;
use self::record::Record;
pub use self::record::{Halt, HaltReason};
pub use self::system::{SolveError, System};

/// The relative error allowed in a step of a series, and of a field, whose grid adds errors of its own.
const SERIES_TOLERANCE: f64 = 1e-10;
const FIELD_TOLERANCE: f64 = 1e-6;

/// Whether the caller no longer wants a solution.
pub type Cancelled<'a> = &'a dyn Fn() -> bool;

/// Where a solution starts, and where it is wanted.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    /// The times of the output, from the start on, and then the space axes.
    pub grid: &'a Grid,
    /// The first value of each of [`System::states`], with the shape of the space axes.
    pub start: &'a [ArrayD<f64>],
    /// For each space axis, the number of samples after which it repeats: all of them, or one fewer.
    /// Without one, the ends of the axis follow `known`.
    pub periods: &'a [Option<usize>],
    /// The jets of [`System::needs`] on the same space axes, at any times that span those of `grid`.
    pub known: Option<&'a Samples>,
    /// The relative error that a step may make, where that is more than the default: 1e-10 for a series,
    /// and 1e-6 for a field.
    pub slack: f64,
    /// The most work to spend. A unit is about the cost of one rate at one point.
    pub work: f64,
    /// It is asked at each step, and ends the solution as if the work were spent.
    pub cancelled: Cancelled<'a>,
}

/// A solution on the grid of its [`Setup`].
#[derive(Clone, Debug)]
pub struct Solution {
    /// The values of each of [`System::states`]; NaN after a halt.
    pub states: Vec<ArrayD<f64>>,
    /// Where and why the solution ends early, if it does.
    pub halt: Option<Halt>,
    /// The work that it took.
    pub work: f64,
}

impl System {
    /// The jets that [`Setup::known`] must hold: the inputs, and the states if any axis has ends.
    pub fn needs(&self, periods: &[Option<usize>]) -> Vec<Jet> {
        let mut jets = self.inputs();
        if periods.contains(&None) {
            jets.extend(self.states());
        }
        jets
    }

    /// Solves the equations. A solution that blows up, or that takes too much work, is returned as far
    /// as it got.
    ///
    /// # Errors
    /// If the parts of `setup` do not fit the system and each other.
    pub fn solve(&self, setup: &Setup) -> Result<Solution, SolveError> {
        self.check(setup)?;
        let known = Known::new(setup.known, &self.needs(setup.periods), setup.grid.coordinates(0))?;
        let mut record = Record::new(setup);
        let start: Vec<f64> = setup.start.iter().flatten().copied().collect();
        let tolerance = setup.slack.max(if self.axes == 1 { SERIES_TOLERANCE } else { FIELD_TOLERANCE });
        if self.axes == 1 {
            let rates =
                |t: f64, states: &[f64], rates: &mut [f64]| self.series_rates(&known, t, states, rates);
            integrate::run(&rates, &|_, _| {}, start, tolerance, &mut record);
        } else if let Some(periods) = setup.periods.iter().copied().collect::<Option<Vec<_>>>() {
            Exponential::new(self, setup, &periods, &known).run(tolerance, &mut record);
        } else {
            let lines = Differences::new(self, setup, &known)?;
            let rates = |t: f64, states: &[f64], rates: &mut [f64]| lines.rates(t, states, rates);
            integrate::run(&rates, &|t, states| lines.pin(t, states), start, tolerance, &mut record);
        }
        Ok(record.finish())
    }

    fn series_rates(&self, known: &Known, t: f64, states: &[f64], rates: &mut [f64]) {
        let leaf = |leaf| match leaf {
            Leaf::Jet(jet) => self.state_of(jet).map_or_else(|| known.number(jet, t), |state| states[state]),
            Leaf::Coordinate(_) => t,
            Leaf::Slot(_) => f64::NAN,
        };
        rates.iter_mut().zip(&self.rates).for_each(|(rate, expr)| *rate = expr.evaluate(&leaf));
    }

    fn check(&self, Setup { grid, start, periods, known, .. }: &Setup) -> Result<(), SolveError> {
        let shape = grid.shape();
        let space = || 1..grid.ndim();
        let repeats = |axis: usize, period: usize| {
            grid.step(axis).is_some() && period >= 2 && (shape[axis] - 1..=shape[axis]).contains(&period)
        };
        let same_space = |other: &Grid| {
            other.ndim() == grid.ndim()
                && space().all(|axis| other.coordinates(axis) == grid.coordinates(axis))
        };
        let fault = if grid.ndim() != self.axes || periods.len() + 1 != self.axes || shape[0] < 2 {
            "the grid needs the equations' axes and two times, and `periods` an entry for each space axis"
        } else if start.len() != self.rates.len() || start.iter().any(|state| state.shape() != &shape[1..]) {
            "the start needs one array for each state, with the shape of the space axes"
        } else if !start.iter().flatten().all(|value| value.is_finite()) {
            "the initial state is not finite everywhere"
        } else if !space().all(|axis| periods[axis - 1].is_none_or(|period| repeats(axis, period))) {
            "a periodic axis needs even steps, and a period of all its samples or of one fewer"
        } else if known.is_some_and(|known| !same_space(known.grid())) {
            "the inputs and the boundary values must lie on the space axes of the solution"
        } else {
            return Ok(());
        };
        Err(SolveError::Setup(fault))
    }
}
