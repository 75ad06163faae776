//! The rates of a system over its space axes.

use epde_core::{Jet, Leaf, Tensor, Value};
use epde_diff::Orders;
use ndarray::{ArrayD, ArrayViewD};

use super::Setup;
use super::known::Known;
use crate::System;
use crate::stops::{Stops, Stretch, arguments};

/// Where a leaf is at the start, on the whole: a state at its mean, and a coordinate at its middle.
pub(super) fn typical(system: &System, setup: &Setup, leaf: Leaf) -> f64 {
    match leaf {
        Leaf::Coordinate(axis) => setup.grid.coordinates(axis)[setup.grid.coordinates(axis).len() / 2],
        Leaf::Jet(jet) => {
            let state = system.states().iter().position(|&state| state == jet);
            state.and_then(|state| setup.start[state].mean()).unwrap_or(0.0)
        }
        Leaf::Slot(_) => f64::NAN,
    }
}

/// Times are on the solution's own clock.
pub(super) struct FieldRates<'a> {
    system: &'a System,
    known: &'a Known<'a>,
    jets: Vec<Jet>,
    /// Each space axis's coordinates, with length one along the others.
    coordinates: Vec<ArrayD<f64>>,
    shape: Vec<usize>,
    stops: Stops,
    pub stretch: Stretch,
}

impl<'a> FieldRates<'a> {
    /// On the first `shape` samples of the space axes of the grid.
    pub fn new(system: &'a System, known: &'a Known, setup: &Setup, shape: &[usize]) -> Self {
        let (grid, times) = (setup.grid, setup.grid.coordinates(0));
        let along = |axis: usize| {
            let line: Vec<usize> = (0..shape.len()).map(|i| if i == axis { shape[i] } else { 1 }).collect();
            ArrayD::from_shape_fn(line, |index| grid.coordinates(axis + 1)[index[axis]])
        };
        let coordinates = (0..shape.len()).map(along).collect();
        let mut found = Vec::new();
        system.rates.iter().for_each(|rate| arguments(rate, &mut found));
        let span = times[times.len() - 1] - times[0];
        let mut stops = Stops::new(&found, |leaf| typical(system, setup, leaf), times[0], span);
        stops.add(known.jumps().map(|time| time - times[0]).filter(|&time| time > 0.0));
        let (jets, stretch) = (system.jets(), stops.after(0.0));
        Self { system, known, jets, coordinates, shape: shape.to_vec(), stops, stretch }
    }

    /// Takes the forcing from this time on, and says until when it is smooth.
    pub fn enter(&mut self, time: f64) -> f64 {
        self.stretch = self.stops.after(time);
        self.stretch.end
    }

    /// Passes on each state's position and rate, given a way to differentiate a state in space.
    pub fn each(
        &self,
        time: f64,
        derivative: impl Fn(usize, Orders) -> ArrayD<f64>,
        mut visit: impl FnMut(usize, ArrayViewD<f64>),
    ) {
        let t = self.stretch.date(time);
        let values = |&jet: &Jet| match self.system.state_of(jet) {
            Some(state) => derivative(state, jet.orders),
            None => self.known.plane(jet, t, &self.shape),
        };
        let values: Vec<_> = self.jets.iter().map(values).collect();
        let leaf = |leaf| -> Tensor {
            match leaf {
                Leaf::Coordinate(0) => Tensor::number(t),
                Leaf::Coordinate(axis) => self.coordinates[axis - 1].view().into(),
                Leaf::Jet(jet) => values[self.jets.partition_point(|&other| other < jet)].view().into(),
                Leaf::Slot(_) => Tensor::number(f64::NAN),
            }
        };
        for (state, rate) in self.system.rates.iter().enumerate() {
            visit(
                state,
                rate.evaluate(&leaf).broadcast(&self.shape[..]).expect("every leaf lies on the grid"),
            );
        }
    }
}
