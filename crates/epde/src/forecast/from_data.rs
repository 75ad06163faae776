//! Solves a system with the start, the inputs and the boundaries that a run of data gives.

use std::borrow::Cow;

use epde_core::{Jet, Samples};
use epde_data::{Grid, GridRun};
use epde_diff::{Orders, Smoothed, Spline};
use epde_solver::{Cancelled, Setup, System};
use ndarray::{ArrayD, Axis};

use super::Solved;
use super::start::Shooting;
use super::typed::Formulas;
use crate::Error;
use crate::config::Boundary;

/// The fewest samples up to the start from which a state is estimated. With fewer, later ones help.
const FEWEST_PAST: usize = 16;
/// A step of a field may err by this share of the noise. Following the ripples that the noise leaves in the
/// first state any closer is much work for nothing.
const SLACK: f64 = 3e-3;

/// A solution to make from a run.
pub(crate) struct FromData<'a> {
    pub system: &'a System,
    pub run: &'a GridRun,
    /// The sample at which the solution starts, and its times from there on.
    pub first: usize,
    pub times: Vec<f64>,
    pub initial: Formulas,
    pub boundary: Option<Boundary>,
    /// The relative error that a step of a field may make, however clean the data.
    pub slack: f64,
    pub work: f64,
    pub cancelled: Cancelled<'a>,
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
            initial: Formulas::default(),
            boundary: None,
            slack: 0.0,
            work,
            cancelled: &|| false,
        }
    }

    pub fn solve(&self) -> Result<Solved, Error> {
        let (system, grid) = (self.system, self.run.grid.with_axis(0, &self.times)?);
        // A forecast must not see what it forecasts.
        let past = match self.first + 1 {
            known if known < FEWEST_PAST => Cow::Borrowed(self.run),
            known => Cow::Owned(self.run.cropped(0, 0..known)?),
        };
        let fields = system.states().iter().filter(|state| !state.is_derivative());
        let smoothed = fields.map(|field| Smoothed::new(&past.grid, past.values[field.variable].view()));
        let smoothed = smoothed.collect::<Result<Vec<_>, _>>()?;
        let periods: Vec<_> = (1..grid.ndim()).map(|axis| self.period(&past.grid, &smoothed, axis)).collect();

        let needs = system.needs(&periods);
        if !needs.is_empty() && self.times.last() > self.run.grid.coordinates(0).last() {
            let fix = "lower --until, or give --forcing for the inputs and --boundary periodic for the ends";
            return Err(Error::Forecast(format!("the data end before the solution does; {fix}")));
        }
        let known = Samples::differentiated(self.run, &needs, &Spline)?;
        let mut start = None;
        if grid.ndim() == 1 && !system.states().iter().all(|&state| self.initial.gives(state)) {
            start = Shooting { system, known: &known, grid: &past.grid, smoothed: &smoothed }
                .state_at(self.first, self.work);
        }
        let first = |(i, &state): (usize, &Jet)| {
            let fitted = || Some(ndarray::arr0(start.as_ref()?[i]).into_dyn());
            let plane = self.initial.first_plane(state, &grid).or_else(fitted);
            plane.unwrap_or_else(|| plane_at(&smoothed[state.variable], &past.grid, self.first, state.orders))
        };
        let start: Vec<_> = system.states().iter().enumerate().map(first).collect();
        let relative =
            |field: &Smoothed| (field.noise.mean * field.fit.len() as f64 / field.fit.pow2().sum()).sqrt();
        let noise = smoothed.iter().map(relative).fold(1.0, f64::min);
        let slack = if grid.ndim() > 1 { self.slack.max(SLACK * noise) } else { 0.0 };
        let setup = Setup {
            grid: &grid,
            start: &start,
            periods: &periods,
            known: Some(&known),
            slack,
            work: self.work,
            cancelled: self.cancelled,
        };
        let solution = system.solve(&setup)?;
        Ok(Solved::new(system, grid, periods, solution))
    }

    /// The samples in a period of an axis, if it is to repeat.
    fn period(&self, grid: &Grid, fields: &[Smoothed], axis: usize) -> Option<usize> {
        if self.boundary == Some(Boundary::Data) {
            return None;
        }
        let own =
            |field: &Smoothed| grid.step(axis).and_then(|_| epde_diff::period(&field.filled().view(), axis));
        let shown = fields.iter().map(own).min().flatten();
        shown.or(self.boundary.map(|_| grid.coordinates(axis).len()))
    }
}

/// A derivative of a field's spline, at one of its times.
pub(super) fn plane_at(field: &Smoothed, grid: &Grid, sample: usize, orders: Orders) -> ArrayD<f64> {
    let mut points: Vec<_> = (0..grid.ndim()).map(|axis| grid.coordinates(axis)).collect();
    points[0] = &points[0][sample..=sample];
    field.surface.evaluate(&points, orders).index_axis_move(Axis(0), 0)
}
