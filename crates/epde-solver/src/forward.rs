//! Solving equations forward in time from a given state.
//!
//! A series is integrated as it stands, and a field by the method of lines: by Fourier collocation if
//! every space axis is periodic, and by finite differences otherwise.

mod differences;
mod exponential;
mod fourier;
mod known;
mod rates;

use epde_core::{Expr, Jet, Samples};
use epde_data::Grid;
use epde_diff::{Differentiator, FiniteDifference, Orders};
use ndarray::{Array1, ArrayD};

use self::differences::Differences;
use self::exponential::Exponential;
use self::known::Known;
use crate::integrate::{self, Flow, Stepping};
use crate::record::{Cancelled, Halt, Record};
use crate::series::{Floors, Program, Series, Signal, VectorField};
use crate::{SolveError, System};

/// The relative error allowed in a step of a series, and of a field, whose grid adds errors of its own.
const SERIES_TOLERANCE: f64 = 1e-10;
const FIELD_TOLERANCE: f64 = 1e-6;
/// A series takes at least this many steps, so that it notices what happens in a narrow range of its states.
const FEWEST_STEPS: f64 = 1000.0;
/// A state that starts at zero is taken to reach at least this share of the others' size.
const MINOR: f64 = 1e-6;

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
    /// The jets of [`System::needs`] on the same space axes, at any times that span those of `grid`. An input
    /// of which [`epde_diff::is_held`] is true keeps each value until the next sample.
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
    /// The values of the fields that have a measurement equation, each with its position.
    pub measured: Vec<(usize, ArrayD<f64>)>,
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
        let (system, dates) = (&self.at(&self.values), setup.grid.coordinates(0));
        let known = Known::new(setup.known, &system.needs(setup.periods), &system.inputs(), dates)?;
        let times: Vec<f64> = dates.iter().map(|date| date - dates[0]).collect();
        let mut values: Vec<f64> = setup.start.iter().flatten().copied().collect();
        let (points, span) = (setup.grid.len() / times.len(), times[times.len() - 1]);
        let tolerance = setup.slack.max(if self.axes == 1 { SERIES_TOLERANCE } else { FIELD_TOLERANCE });
        let mut stepping = Stepping { tolerance, longest: span / FEWEST_STEPS, step: None };
        let mut record = match self.axes {
            1 => Record::series(&times, &values, values.len(), setup.work, setup.cancelled),
            _ => Record::field(&times, &values, points, setup.work, setup.cancelled),
        };
        if self.axes == 1 {
            system.solve_series(&known, [dates[0], span], &mut values, &mut stepping, &mut record)?;
        } else if let Some(periods) = setup.periods.iter().copied().collect::<Option<Vec<_>>>() {
            Exponential::new(system, setup, &periods, &known).run(tolerance, &mut record);
        } else {
            // No step may pass over a pulse in the samples that the ends follow.
            let samples = known.times();
            let interval = (samples[samples.len() - 1] - samples[0]) / (samples.len() - 1) as f64;
            stepping.longest = stepping.longest.max(2.0 * interval);
            let mut lines = Differences::new(system, setup, &known, &values)?;
            integrate::run(&mut lines, &mut values, &mut stepping, &mut record);
        }

        let (halt, work, mut lists) = (record.halt(dates[0]), record.spent, record.lists);
        if self.axes == 1 {
            let column = |state| lists[0].iter().skip(state).step_by(values.len()).copied().collect();
            lists = (0..values.len()).map(column).collect();
        }
        let fill = |mut values: Vec<f64>| {
            values.resize(setup.grid.len(), f64::NAN);
            ArrayD::from_shape_vec(setup.grid.shape(), values).expect("one plane for each time")
        };
        let states: Vec<_> = lists.into_iter().map(fill).collect();
        Ok(Solution { measured: system.measured(setup.grid, &states, &known)?, states, halt, work })
    }

    fn solve_series(
        &self,
        known: &Known,
        [origin, span]: [f64; 2],
        values: &mut [f64],
        stepping: &mut Stepping,
        record: &mut Record,
    ) -> Result<(), SolveError> {
        let signal = |jet| Signal::new(known.times(), known.values(jet).iter().copied(), origin);
        let signals = self.inputs().into_iter().map(signal).collect::<Option<Vec<_>>>();
        let signals = signals.ok_or(SolveError::Setup("an input has no samples"))?;
        let program = Program::new(self);
        let field = VectorField::new(&program, &[], &signals, [origin, span], values);

        let (mut probe, mut slopes) = (Series::new(field.clone(), Floors::new(Vec::new())), values.to_vec());
        probe.enter(0.0, values);
        probe.rates(0.0, values, &mut slopes);
        let others = Some(crate::record::largest(&*values)).filter(|size| size.is_normal());
        let scales = integrate::scales(values, &slopes, 1, stepping.longest).into_iter().zip(&*values);
        let scales =
            scales.map(
                |(scale, &value)| {
                    if value == 0.0 { MINOR * scale.min(others.unwrap_or(scale)) } else { scale }
                },
            );
        let mut series = Series::new(field, Floors::new(scales.collect()).following(self));
        integrate::run(&mut series, values, stepping, record);
        Ok(())
    }

    /// The fields that have a measurement equation, along a solution.
    fn measured(
        &self,
        grid: &Grid,
        states: &[ArrayD<f64>],
        known: &Known,
    ) -> Result<Vec<(usize, ArrayD<f64>)>, SolveError> {
        let formulas =
            self.fields.iter().enumerate().filter(|(field, expr)| **expr != Jet::of(*field).into());
        let (mut samples, space) = (Samples::new(grid.clone()), grid.shape().split_off(1));
        let jets = Expr::Sum(formulas.clone().map(|(_, expr)| expr.clone()).collect()).jets();
        for jet in jets {
            let values = match (self.state_of(jet), jet.orders.with(0, 0)) {
                (Some(state), Orders::NONE) => states[state].clone(),
                (Some(state), orders) => {
                    FiniteDifference::default().fit(grid, states[state].view())?.derivative(orders)?
                }
                (None, _) => {
                    let planes = grid.coordinates(0).iter().flat_map(|&date| known.plane(jet, date, &space));
                    Array1::from_iter(planes)
                        .into_shape_with_order(grid.shape())
                        .expect("a plane for each time")
                }
            };
            samples.insert(jet, values);
        }
        Ok(formulas.map(|(field, expr)| (field, samples.values(expr).into_owned())).collect())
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
