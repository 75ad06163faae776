//! The rates of a series at one time and state, with its switches in their modes.
//!
//! Where the rates on both sides of a switch point at it, the solution slides along it, as a block does that
//! sticks. The mode then takes the value between -1 and 1 that holds it there (Filippov's solution).

use epde_linalg::axpy;

use super::program::Program;
use super::signal::{Polynomial, Signal};
use crate::stops::{Stops, Stretch};

/// The most sweeps over switches that slide together, and the change of a mode at which they end.
const SWEEPS: usize = 100;
const SETTLED: f64 = 1e-13;

#[derive(Clone, Copy)]
pub struct Switch {
    pub slides: bool,
    /// What the switch was at its last event: zero, but for rounding.
    pub zero: f64,
}

/// The columns of the sensitivities. Each state has a row of them after the states.
#[derive(Clone, Copy, Default)]
pub struct Columns {
    pub count: usize,
    /// The column of the first parameter.
    pub parameters: usize,
}

#[derive(Clone)]
pub struct VectorField<'a> {
    pub program: &'a Program,
    signals: &'a [Signal],
    stops: Stops,
    pub stretch: Stretch,
    inputs: Vec<Polynomial>,
    pub registers: Vec<f64>,
    pub switches: Vec<Switch>,
    pub columns: Columns,
    /// The sensitivities of the switches, and then of their rates of change.
    pub switch_rows: Vec<f64>,
}

impl<'a> VectorField<'a> {
    /// For a run that starts at `origin` near the states `start`, and lasts for `span`.
    pub fn new(
        program: &'a Program,
        parameters: &[f64],
        signals: &'a [Signal],
        [origin, span]: [f64; 2],
        start: &[f64],
    ) -> Self {
        let typical = |leaf| {
            let position = program.leaves.iter().position(|&other| other == leaf).unwrap_or(usize::MAX);
            parameters.iter().chain(&start[..program.states.len()]).nth(position).copied().unwrap_or(1.0)
        };
        let mut registers = program.rates.registers(parameters);
        registers[program.modes.clone()].fill(0.0);
        Self {
            program,
            signals,
            stops: Stops::new(&program.arguments, typical, origin, span),
            stretch: Stretch::default(),
            inputs: vec![Polynomial::default(); signals.len()],
            registers,
            switches: vec![Switch { slides: true, zero: 0.0 }; program.modes.len()],
            columns: Columns::default(),
            switch_rows: Vec::new(),
        }
    }

    /// Takes the inputs and the formulas from this time on, and says until when they are smooth.
    pub fn enter(&mut self, time: f64) -> f64 {
        self.stretch = self.stops.after(time);
        self.inputs.iter_mut().zip(self.signals).for_each(|(input, signal)| *input = signal.after(time));
        self.inputs.iter().fold(self.stretch.end, |end, input| end.min(input.end))
    }

    /// Puts the states, the time and the inputs among the leaves.
    fn load(&mut self, time: f64, states: &[f64]) {
        let Program { states: place, modes, .. } = self.program;
        self.registers[place.clone()].copy_from_slice(&states[..place.len()]);
        self.registers[modes.end] = self.stretch.date(time);
        for (input, polynomial) in (modes.end + 1..).zip(&self.inputs) {
            [self.registers[input], self.registers[input + self.inputs.len()]] = polynomial.at(time);
        }
    }

    /// Computes the fields and their slopes, in registers of the program's tape for them.
    pub fn read(&mut self, time: f64, states: &[f64], registers: &mut [f64]) {
        self.enter(time);
        self.load(time, states);
        let leaves = self.program.states.start..self.program.leaves.len();
        registers[leaves.clone()].copy_from_slice(&self.registers[leaves]);
        self.program.fields.evaluate(registers);
        self.program.fields.differentiate(registers);
    }

    /// Computes the rates and the switches.
    pub fn evaluate(&mut self, time: f64, states: &[f64]) {
        self.load(time, states);
        let sliding = self.switches.iter().filter(|switch| switch.slides).count();
        for _ in 0..if sliding > 1 { SWEEPS } else { sliding } {
            let mut change = 0.0_f64;
            for switch in 0..self.switches.len() {
                if self.switches[switch].slides {
                    let (before, mode) = (self.mode(switch), self.holding_mode(switch).clamp(-1.0, 1.0));
                    self.set_mode(switch, mode);
                    change = change.max((mode - before).abs());
                }
            }
            if change < SETTLED {
                break;
            }
        }
        self.program.rates.evaluate(&mut self.registers);
    }

    /// The rates of some states.
    pub fn rates(&mut self, time: f64, states: &[f64]) -> Vec<f64> {
        self.evaluate(time, states);
        (0..self.program.states.len()).map(|state| self.value(state)).collect()
    }

    /// A row of the tape, after [`evaluate`](Self::evaluate).
    pub fn value(&self, row: usize) -> f64 {
        self.program.rates.value(row, &self.registers)
    }

    pub fn mode(&self, switch: usize) -> f64 {
        self.registers[self.program.modes.start + switch]
    }

    pub fn set_mode(&mut self, switch: usize, mode: f64) {
        self.registers[self.program.modes.start + switch] = mode;
    }

    /// The mode that would keep a switch where it is. Beyond ±1, the solution leaves for that side.
    pub fn holding_mode(&mut self, switch: usize) -> f64 {
        let own = self.mode(switch);
        let [below, above] = [-1.0, 1.0].map(|mode| {
            self.set_mode(switch, mode);
            self.program.rates.evaluate(&mut self.registers);
            self.value(self.program.rows(switch)[1])
        });
        self.set_mode(switch, own);
        match below + above {
            0.0 => 0.0,
            sum if below > above => sum / (below - above),
            sum => sum.signum() * f64::INFINITY,
        }
    }

    /// The rates of the sensitivities, and the [`switch_rows`](Self::switch_rows), after `evaluate`.
    pub fn tangents(&mut self, sensitivities: &[f64], rates: &mut [f64]) {
        let (Program { rates: tape, states, modes, .. }, width) = (self.program, self.columns.count);
        tape.differentiate(&mut self.registers);
        rates.fill(0.0);
        self.switch_rows.clear();
        self.switch_rows.resize(2 * modes.len() * width, 0.0);
        for slope in &tape.slopes {
            let row = match slope.row.checked_sub(states.len()) {
                None => &mut rates[slope.row * width..][..width],
                Some(row) => &mut self.switch_rows[row * width..][..width],
            };
            let value = slope.value(&self.registers);
            if slope.column < states.start {
                row[self.columns.parameters + slope.column] += value;
            } else if slope.column < states.end {
                let own = &sensitivities[(slope.column - states.start) * width..][..width];
                row.iter_mut().zip(own).for_each(|(sum, own)| *sum += value * own);
            }
        }
        // A sliding mode moves so that its switch's rate of change stays zero.
        for switch in (0..modes.len()).filter(|&k| self.switches[k].slides && self.mode(k).abs() < 1.0) {
            let by_mode = || tape.slopes.iter().filter(|slope| slope.column == modes.start + switch);
            let drift = self.program.rows(switch)[1];
            let grip = by_mode().find(|slope| slope.row == drift).map(|slope| slope.value(&self.registers));
            let Some(grip) = grip.filter(|grip| *grip < 0.0) else { continue };
            for slope in by_mode().filter(|slope| slope.row < states.len()) {
                let pull = &self.switch_rows[(drift - states.len()) * width..][..width];
                axpy(-slope.value(&self.registers) / grip, pull, &mut rates[slope.row * width..][..width]);
            }
        }
    }
}
