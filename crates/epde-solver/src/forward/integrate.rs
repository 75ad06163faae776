//! Adaptive integration by the `ivp` crate. It starts with Dormand-Prince 5(4), and hands over to the backward
//! differentiation formulas once stability limits its steps, unless their dense matrices would cost more.

use std::cell::Cell;

use ivp::methods::{BDF, DOPRI5};
use ivp::prelude::{ControlFlag, FirstOrderSystem, Matrix, StepInterpolant};
use ivp::solout::SolOut;

use super::record::{Record, largest};

/// The explicit steps between two tests for stiffness.
const TRIAL_STEPS: usize = 200;
/// A step this long, times the fastest rate, would be inaccurate if that mode were part of the solution.
const STIFF: f64 = 0.5;
/// About the steps that a stiff method needs in all.
const IMPLICIT_STEPS: f64 = 500.0;
/// The power iterations that estimate the fastest rate.
const ITERATIONS: usize = 8;

/// Fills in the rates of the states at a time.
pub(super) type Rates<'a> = dyn Fn(f64, &[f64], &mut [f64]) + 'a;
/// Fills in the values that are given and not integrated.
pub(super) type Pin<'a> = dyn Fn(f64, &mut [f64]) + 'a;

struct Counted<'a> {
    rates: &'a Rates<'a>,
    origin: f64,
    calls: Cell<u32>,
    /// The size of each value, below which it counts as near zero.
    scales: Vec<f64>,
}

impl FirstOrderSystem for Counted<'_> {
    fn derivative(&self, time: f64, states: &[f64], rates: &mut [f64]) {
        self.calls.set(self.calls.get() + 1);
        (self.rates)(self.origin + time, states, rates);
    }

    /// The crate's own differences take every value to be of size one or more.
    fn jac(&self, time: f64, states: &[f64], jacobian: &mut Matrix) {
        let (rates, mut shift) = (self.rates_after(time, states, &[]), vec![0.0; states.len()]);
        for column in 0..states.len() {
            shift[column] = self.nudge(states, column);
            for (row, moved) in self.rates_after(time, states, &shift).into_iter().enumerate() {
                jacobian[(row, column)] = (moved - rates[row]) / shift[column];
            }
            shift[column] = 0.0;
        }
    }
}

impl Counted<'_> {
    /// The step of a difference quotient in one value.
    fn nudge(&self, states: &[f64], index: usize) -> f64 {
        f64::EPSILON.sqrt() * states[index].abs().max(self.scales[index])
    }

    fn rates_after(&self, time: f64, states: &[f64], shift: &[f64]) -> Vec<f64> {
        let (mut shifted, mut rates) = (states.to_vec(), vec![0.0; states.len()]);
        shifted.iter_mut().zip(shift).for_each(|(state, shift)| *state += shift);
        self.derivative(time, &shifted, &mut rates);
        rates
    }

    /// About the largest magnitude of the Jacobian's eigenvalues.
    fn fastest_rate(&self, time: f64, states: &[f64]) -> f64 {
        let rates = self.rates_after(time, states, &[]);
        let nudges: Vec<f64> = (0..states.len()).map(|i| self.nudge(states, i)).collect();
        // An irregular start holds some of every eigenvector.
        let mut direction: Vec<f64> = (0..states.len()).map(|i| ((i * i) as f64).cos()).collect();
        let mut growth = 1.0;
        for _ in 0..ITERATIONS {
            let shift: Vec<f64> = direction.iter().zip(&nudges).map(|(part, nudge)| part * nudge).collect();
            let moved = self.rates_after(time, states, &shift);
            direction = (0..states.len()).map(|i| (moved[i] - rates[i]) / nudges[i]).collect();
            let size = largest(&direction);
            direction.iter_mut().for_each(|part| *part /= size);
            growth *= size.powf(1.0 / ITERATIONS as f64);
        }
        growth
    }
}

/// Follows the accepted steps.
struct Watch<'a, 'b> {
    system: &'a Counted<'a>,
    pin: &'a Pin<'a>,
    record: &'a mut Record<'b>,
    latest: Vec<f64>,
    step: Option<f64>,
    /// The work of a step besides its evaluations.
    algebra: f64,
}

impl SolOut for Watch<'_, '_> {
    fn solout(
        &mut self,
        from: f64,
        to: &mut f64,
        states: &mut [f64],
        dense: Option<&StepInterpolant>,
    ) -> ControlFlag {
        let Some(dense) = dense else { return ControlFlag::Continue };
        let record = &mut *self.record;
        record.advance(*to, largest(&*states));
        // The last step may end a rounding error short of the last time.
        while let Some(time) = record.next().filter(|&time| time <= *to * (1.0 + 4.0 * f64::EPSILON)) {
            dense.interpolate(time, &mut self.latest);
            (self.pin)(record.origin + time, &mut self.latest);
            record.store(&self.latest);
        }
        record.spend(f64::from(self.system.calls.take()) * record.evaluation() + self.algebra);
        self.latest.copy_from_slice(states);
        self.step = Some(*to - from);
        if record.next().is_some() { ControlFlag::Continue } else { ControlFlag::Interrupt }
    }
}

/// Integrates until the record is complete or halts.
pub(super) fn run(rates: &Rates, pin: &Pin, start: Vec<f64>, tolerance: f64, record: &mut Record) {
    let (end, unknowns) = (record.end(), start.len() as f64);
    // A dense solve in each implicit step, and a factorisation in some of them.
    let algebra = unknowns.powi(2) * (0.5 + unknowns / 100.0);
    let scales = scales(rates, &start, record);
    let floors = || scales.iter().map(|scale| tolerance * scale).collect::<Vec<_>>().into();
    let system = Counted { rates, origin: record.origin, calls: Cell::new(0), scales: scales.clone() };
    let mut watch = Watch { system: &system, pin, record, latest: start, step: None, algebra: 0.0 };
    loop {
        let (now, spent, start) = (watch.record.now, watch.record.spent, watch.latest.clone());
        let method = DOPRI5 { max_steps: TRIAL_STEPS, first_step: watch.step, ..DOPRI5::default() };
        // However a method ends, the record shows how far it got.
        let _ = method.solve(&system, now, &start, end, tolerance.into(), floors(), Some(&mut watch));
        let (reached, start) = (watch.record.now, watch.latest.clone());
        if watch.record.next().is_none() || reached == now {
            break;
        }
        let stiff = (reached - now) / TRIAL_STEPS as f64 * system.fastest_rate(reached, &start) > STIFF;
        if stiff
            && (watch.record.spent - spent) * (end - reached) / (reached - now) > IMPLICIT_STEPS * algebra
        {
            watch.algebra = algebra;
            let method = BDF { max_steps: usize::MAX, first_step: watch.step, ..BDF::default() };
            let _ = method.solve(&system, reached, &start, end, tolerance.into(), floors(), Some(&mut watch));
            break;
        }
    }
    if watch.record.next().is_some() {
        watch.record.fail();
    }
}

/// The size below which each value's error is absolute. A state that starts at zero takes it from its rate,
/// or else from the other states.
fn scales(rates: &Rates, start: &[f64], record: &Record) -> Vec<f64> {
    let mut slopes = vec![0.0; start.len()];
    rates(record.origin, start, &mut slopes);
    let interval = record.next().unwrap_or(record.end());
    let of_state = |(values, slopes): (&[f64], &[f64])| {
        let scales = [largest(values), interval * largest(slopes), largest(start)];
        let scale = scales.into_iter().find(|scale| scale.is_normal()).unwrap_or(1.0);
        let scale = if record.points > 1 { scale } else { 1e-3 * scale };
        std::iter::repeat_n(scale, record.points)
    };
    start.chunks(record.points).zip(slopes.chunks(record.points)).flat_map(of_state).collect()
}
