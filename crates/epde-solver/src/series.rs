//! A series and its sensitivities, as a flow to integrate.

mod events;
mod field;
mod floors;
mod program;
mod signal;

use std::ops::Range;

pub use self::field::{Columns, VectorField};
pub use self::floors::Floors;
pub use self::program::Program;
pub use self::signal::{Signal, nodes};
use crate::integrate::{Dense, Flow, Review};

/// The floor of a sensitivity, in scales of its state for each unit of what it is by.
const ROUGHER: f64 = 100.0;
/// A base of a fractional power may be negative by this share of its largest value.
const OVERSHOOT: f64 = 1e-3;

/// The values are the states, and then a row of sensitivities for each.
pub struct Series<'a> {
    pub field: VectorField<'a>,
    floors: Floors,
    /// For each column of the sensitivities, the typical size of what they are by.
    units: Vec<f64>,
    /// The registers that must not be negative, each with its largest value so far.
    bases: Vec<(usize, f64)>,
    /// Whether the states are where the last step left them.
    continued: bool,
}

impl<'a> Series<'a> {
    /// A flow without sensitivities, which ends where a fractional power has a negative base.
    pub fn new(field: VectorField<'a>, floors: Floors) -> Self {
        let bases = field.program.rates.bases(&field.registers).into_iter().map(|base| (base, 0.0)).collect();
        Self { field, floors, units: Vec::new(), bases, continued: false }
    }

    /// With a column of sensitivities for each unit, in which those of the parameters start at `parameters`.
    pub fn with_sensitivities(mut self, units: Vec<f64>, parameters: usize) -> Self {
        self.field.columns = Columns { count: units.len(), parameters };
        Self { units, ..self }
    }

    /// Notes that the states were moved from outside, perhaps to where a base is negative.
    pub fn disturb(&mut self) {
        self.continued = false;
        self.bases.clear();
    }
}

impl Flow for Series<'_> {
    fn enter(&mut self, time: f64, values: &mut [f64]) -> f64 {
        let (field, mut before) = (&mut self.field, Vec::new());
        if field.switches.is_empty() {
            return field.enter(time);
        }
        if std::mem::replace(&mut self.continued, true) {
            field.evaluate(time, values);
            before = events::readings(field);
        }
        let end = field.enter(time);
        events::after_jump(field, time, values, &before);
        end
    }

    fn rates(&mut self, time: f64, values: &[f64], rates: &mut [f64]) {
        let (own, tangents) = rates.split_at_mut(self.field.program.states.len());
        self.field.evaluate(time, values);
        own.iter_mut().enumerate().for_each(|(state, rate)| *rate = self.field.value(state));
        if !tangents.is_empty() {
            self.field.tangents(&values[own.len()..], tangents);
        }
    }

    fn floors(&mut self) -> Vec<f64> {
        let mut floors = self.floors.read();
        for scale in self.floors.scales() {
            floors.extend(self.units.iter().map(|unit| ROUGHER * scale / unit));
        }
        floors
    }

    /// Each column of sensitivities has the states' own Jacobian. Newton's iteration does without the rest.
    fn jacobian(&mut self, time: f64, values: &[f64], mut entry: impl FnMut(usize, usize, f64)) -> bool {
        let (Program { rates, states, .. }, width) = (self.field.program, self.units.len());
        self.field.evaluate(time, values);
        rates.differentiate(&mut self.field.registers);
        for slope in rates.slopes.iter().filter(|s| s.row < states.len() && states.contains(&s.column)) {
            let (row, column, value) =
                (slope.row, slope.column - states.start, slope.value(&self.field.registers));
            entry(row, column, value);
            (states.len()..states.len() + width)
                .for_each(|k| entry(row * width + k, column * width + k, value));
        }
        true
    }

    fn review(&mut self, step: Range<f64>, dense: Dense, values: &mut [f64]) -> Review {
        let field = &mut self.field;
        let event =
            (!field.switches.is_empty()).then(|| events::first_event(field, step.clone(), dense, values));
        let event = event.flatten();
        if !self.bases.is_empty() {
            field.evaluate(event.unwrap_or(step.end), values);
        }
        for (base, largest) in &mut self.bases {
            *largest = largest.max(field.registers[*base]);
            if field.registers[*base] < -OVERSHOOT * *largest {
                return Review::Undefined;
            }
        }
        let fallen = self.floors.follow(&values[..field.program.states.len()]);
        event.or(fallen.then_some(step.end)).map_or(Review::Passes, Review::Until)
    }
}
