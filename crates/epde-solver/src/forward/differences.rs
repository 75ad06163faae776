//! The method of lines by centred finite differences, for a domain with ends.
//!
//! A strip at each end, half a stencil wide, follows the known values. No stencil is then one-sided, which
//! keeps the scheme as stable as the equation for derivatives of any order.

use epde_diff::{AxisOperator, Orders, finite_difference_operator};
use ndarray::{ArrayD, ArrayViewD, Axis};

use super::Setup;
use super::known::Known;
use super::rates::FieldRates;
use crate::integrate::{Flow, scales};
use crate::{SolveError, System};

const ACCURACY: usize = 4;

/// The differences along one space axis.
struct Line {
    /// By order, from the first.
    operators: Vec<AxisOperator>,
    /// On a periodic axis, the samples of a line that is continued at both ends.
    wrapped: Option<Vec<usize>>,
    /// The samples at each end that follow the known values.
    strip: usize,
}

impl Line {
    fn new(points: &[f64], period: Option<usize>, highest: usize) -> Result<Self, SolveError> {
        let operators = |points: &[f64]| -> Result<Vec<_>, _> {
            (1..=highest).map(|order| finite_difference_operator(points, order, ACCURACY)).collect()
        };
        let Some(period) = period else {
            let operators = operators(points)?;
            let strip = operators.iter().map(|operator| operator.row(points.len() / 2).1.len() / 2).max();
            return Ok(Self { operators, wrapped: None, strip: strip.unwrap_or(0) });
        };
        let margin = highest + ACCURACY;
        let continued = 0..points.len() + 2 * margin;
        let even: Vec<f64> = continued.clone().map(|i| i as f64 * (points[1] - points[0])).collect();
        let inner = |operator: &AxisOperator| {
            let rows = (margin..margin + points.len()).map(|i| operator.row(i));
            AxisOperator::from_rows(even.len(), rows.map(|(start, weights)| (start, weights.to_vec())))
        };
        let wrapped = continued.map(|i| (i + margin * (period - 1)) % period).collect();
        Ok(Self {
            operators: operators(&even)?.iter().map(inner).collect(),
            wrapped: Some(wrapped),
            strip: 0,
        })
    }

    fn differentiate(&self, values: ArrayD<f64>, axis: usize, order: u8) -> ArrayD<f64> {
        let Some(index) = order.checked_sub(1) else { return values };
        let values = match &self.wrapped {
            Some(samples) => values.select(Axis(axis), samples),
            None => values,
        };
        self.operators[usize::from(index)].apply(values.view(), axis)
    }
}

/// A system on a grid, as ordinary equations for its values: each state's plane in turn.
pub(super) struct Differences<'a> {
    system: &'a System,
    known: &'a Known<'a>,
    field: FieldRates<'a>,
    lines: Vec<Line>,
    shape: Vec<usize>,
    /// The positions in a plane that lie on a strip.
    pinned: Vec<usize>,
    floors: Vec<f64>,
}

impl<'a> Differences<'a> {
    pub fn new(
        system: &'a System,
        setup: &Setup,
        known: &'a Known,
        start: &[f64],
    ) -> Result<Self, SolveError> {
        let shape = setup.grid.shape().split_off(1);
        let jets: Vec<_> = system.jets().into_iter().filter(|&jet| system.state_of(jet).is_some()).collect();
        let line = |axis: usize| {
            let highest = jets.iter().map(|jet| jet.orders[axis + 1]).max().unwrap_or(0);
            Line::new(setup.grid.coordinates(axis + 1), setup.periods[axis], highest.into())
        };
        let lines = (0..shape.len()).map(line).collect::<Result<Vec<_>, _>>()?;
        let on_strip = |axis: usize, i: usize| i.min(shape[axis] - 1 - i) < lines[axis].strip;
        let points = ndarray::indices(&shape[..]).into_iter().enumerate();
        let pinned = points.filter(|(_, index)| (0..shape.len()).any(|axis| on_strip(axis, index[axis])));
        let pinned = pinned.map(|(position, _)| position).collect();
        let (field, points) = (FieldRates::new(system, known, setup, &shape), shape.iter().product());
        let mut flow = Self { system, known, field, lines, shape, pinned, floors: Vec::new() };
        let (mut slopes, times) = (vec![0.0; start.len()], setup.grid.coordinates(0));
        flow.rates(0.0, start, &mut slopes);
        let scales = scales(start, &slopes, points, times[1] - times[0]);
        flow.floors = scales.into_iter().flat_map(|scale| std::iter::repeat_n(scale, points)).collect();
        Ok(flow)
    }
}

impl Flow for Differences<'_> {
    fn enter(&mut self, time: f64, _: &mut [f64]) -> f64 {
        self.field.enter(time)
    }

    fn floors(&mut self) -> Vec<f64> {
        self.floors.clone()
    }

    /// Sets the strips to their known values.
    fn pin(&self, t: f64, states: &mut [f64]) {
        for (plane, &state) in states.chunks_mut(self.shape.iter().product()).zip(self.system.states()) {
            let known = self.known.plane(state, self.field.stretch.date(t), &self.shape);
            let known = known.as_slice().expect("a new array has standard layout");
            self.pinned.iter().for_each(|&i| plane[i] = known[i]);
        }
    }

    fn rates(&mut self, t: f64, states: &[f64], rates: &mut [f64]) {
        let points: usize = self.shape.iter().product();
        let mut states = states.to_vec();
        self.pin(t, &mut states);
        let derivative = |state: usize, orders: Orders| {
            let plane = ArrayViewD::from_shape(&self.shape[..], &states[state * points..][..points]);
            let lines = self.lines.iter().enumerate();
            lines.fold(plane.expect("a plane has the grid's shape").to_owned(), |values, (axis, line)| {
                line.differentiate(values, axis, orders[axis + 1])
            })
        };
        self.field.each(t, derivative, |state, values| {
            let rates = &mut rates[state * points..][..points];
            rates.iter_mut().zip(&values).for_each(|(rate, &value)| *rate = value);
            self.pinned.iter().for_each(|&i| rates[i] = 0.0);
        });
    }
}
