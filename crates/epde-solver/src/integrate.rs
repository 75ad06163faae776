//! Adaptive integration by the `ivp` crate, from each stop of a flow to the next. It starts with
//! Dormand-Prince 5(4), and hands over to the backward differentiation formulas once stability limits its
//! steps, unless their dense matrices would cost more.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use ivp::methods::{BDF, DOPRI5};
use ivp::prelude::{ControlFlag, FirstOrderSystem, Matrix, StepInterpolant};
use ivp::solout::SolOut;

use crate::record::{Record, largest};

/// The explicit steps between two tests for stiffness.
const TRIAL_STEPS: usize = 64;
/// About the steps that a stiff method needs, up to the next stop.
const IMPLICIT_STEPS: f64 = 300.0;
/// The power iterations that estimate the fastest rate.
const ITERATIONS: usize = 8;
/// The error of Newton's iteration, as a share of that of its step.
const NEWTON: f64 = 0.01;
/// A stretch shorter than this share of the time so far is rounding.
const SHORTEST: f64 = 1e-14;

/// Fills in the values at a time within a step.
pub type Dense<'a> = &'a dyn Fn(f64, &mut [f64]);

/// What a flow makes of a step.
pub enum Review {
    Passes,
    /// It holds up to this time, from which the method must start afresh.
    Until(f64),
    /// It has left the domain of the equations.
    Undefined,
}

/// Ordinary equations of first order, which are smooth between stops. Times are on the record's clock.
pub trait Flow {
    /// Prepares for the smooth stretch from this time on, and says when it ends.
    fn enter(&mut self, time: f64, values: &mut [f64]) -> f64;

    fn rates(&mut self, time: f64, values: &[f64], rates: &mut [f64]);

    /// For each value, the size below which its error is absolute.
    fn floors(&mut self) -> Vec<f64>;

    /// Passes on the entries of the Jacobian, unless differences must stand in for them.
    fn jacobian(&mut self, _time: f64, _values: &[f64], _entry: impl FnMut(usize, usize, f64)) -> bool {
        false
    }

    /// Follows an accepted step. If it cuts the step short, it leaves the values to go on from.
    fn review(&mut self, _step: Range<f64>, _dense: Dense, _values: &mut [f64]) -> Review {
        Review::Passes
    }

    /// Fills in the values that are given and not integrated.
    fn pin(&self, _time: f64, _values: &mut [f64]) {}
}

/// How closely to follow a flow.
#[derive(Clone, Copy)]
pub struct Stepping {
    /// The relative error that a step may make.
    pub tolerance: f64,
    pub longest: f64,
    /// The next step, if an earlier one suggests it.
    pub step: Option<f64>,
}

struct Counted<'a, F> {
    flow: RefCell<&'a mut F>,
    calls: Cell<u32>,
    floors: Vec<f64>,
}

impl<F: Flow> FirstOrderSystem for Counted<'_, F> {
    fn derivative(&self, time: f64, values: &[f64], rates: &mut [f64]) {
        self.calls.set(self.calls.get() + 1);
        self.flow.borrow_mut().rates(time, values, rates);
    }

    /// The crate's own differences take every value to be of size one or more.
    fn jac(&self, time: f64, values: &[f64], jacobian: &mut Matrix) {
        if self.flow.borrow_mut().jacobian(time, values, |row, column, entry| jacobian[(row, column)] = entry)
        {
            return;
        }
        let (rates, mut shift) = (self.rates_after(time, values, &[]), vec![0.0; values.len()]);
        for column in 0..values.len() {
            shift[column] = self.nudge(values, column);
            for (row, moved) in self.rates_after(time, values, &shift).into_iter().enumerate() {
                jacobian[(row, column)] = (moved - rates[row]) / shift[column];
            }
            shift[column] = 0.0;
        }
    }
}

impl<F: Flow> Counted<'_, F> {
    /// The step of a difference quotient in one value.
    fn nudge(&self, values: &[f64], index: usize) -> f64 {
        f64::EPSILON.sqrt() * values[index].abs().max(self.floors[index])
    }

    fn rates_after(&self, time: f64, values: &[f64], shift: &[f64]) -> Vec<f64> {
        let (mut shifted, mut rates) = (values.to_vec(), vec![0.0; values.len()]);
        shifted.iter_mut().zip(shift).for_each(|(value, shift)| *value += shift);
        self.derivative(time, &shifted, &mut rates);
        rates
    }

    /// About the largest magnitude of the eigenvalues of the Jacobian of the first values.
    fn fastest_rate(&self, time: f64, values: &[f64], count: usize) -> f64 {
        let rates = self.rates_after(time, values, &[]);
        let nudges: Vec<f64> = (0..count).map(|i| self.nudge(values, i)).collect();
        // An irregular start holds some of every eigenvector.
        let mut direction: Vec<f64> = (0..count).map(|i| ((i * i) as f64).cos()).collect();
        let mut growth = 1.0;
        for _ in 0..ITERATIONS {
            let shift: Vec<f64> = direction.iter().zip(&nudges).map(|(part, nudge)| part * nudge).collect();
            let moved = self.rates_after(time, values, &shift);
            direction = (0..count).map(|i| (moved[i] - rates[i]) / nudges[i]).collect();
            let size = largest(&direction);
            direction.iter_mut().for_each(|part| *part /= size);
            growth *= size.powf(1.0 / ITERATIONS as f64);
        }
        growth
    }
}

/// Follows the accepted steps of one call of a method.
struct Watch<'a, 'b, 'c, F> {
    system: &'a Counted<'c, F>,
    record: &'a mut Record<'b>,
    latest: &'a mut [f64],
    output: &'a mut [f64],
    /// The end of the stretch.
    end: f64,
    /// The work of a step besides its evaluations.
    algebra: f64,
    cut: bool,
}

impl<F: Flow> SolOut for Watch<'_, '_, '_, F> {
    fn solout(
        &mut self,
        _: f64,
        to: &mut f64,
        values: &mut [f64],
        dense: Option<&StepInterpolant>,
    ) -> ControlFlag {
        let Some(dense) = dense else { return ControlFlag::Continue };
        let (record, mut flow) = (&mut *self.record, self.system.flow.borrow_mut());
        // The last step may end a rounding error short of the stop.
        let mut to = if *to * (1.0 + 4.0 * f64::EPSILON) >= self.end { self.end } else { *to };
        match flow.review(record.now..to, &|time, values| dense.interpolate(time, values), values) {
            Review::Passes => {}
            Review::Until(time) => (to, self.cut) = (time, true),
            Review::Undefined => record.fail(),
        }
        record.advance(to, largest(&values[..record.watched]));
        while let Some(time) = record.next().filter(|&time| time <= to) {
            dense.interpolate(time, self.output);
            flow.pin(time, self.output);
            record.store(self.output);
        }
        record.spend(f64::from(self.system.calls.take()) * record.evaluation() + self.algebra);
        self.latest.copy_from_slice(values);
        if self.cut || record.next().is_none() { ControlFlag::Interrupt } else { ControlFlag::Continue }
    }
}

/// Advances the values until the record is complete or halts.
pub fn run(flow: &mut impl Flow, values: &mut [f64], stepping: &mut Stepping, record: &mut Record) {
    let (tolerance, unknowns) = (stepping.tolerance, values.len() as f64);
    // A dense solve in each implicit step, and a factorisation in some of them.
    let algebra = unknowns.powi(2) * (0.5 + unknowns / 100.0);
    // A step this long, times the fastest rate, would be inaccurate if that mode were part of the solution.
    let stiff = (50.0 * tolerance.powf(0.2)).clamp(0.5, 1.5);
    let (mut start, mut output, mut implicit) = (values.to_vec(), values.to_vec(), false);
    while record.next().is_some() {
        let (now, spent) = (record.now, record.spent);
        let end = flow.enter(now, values).min(record.end());
        if end - now <= SHORTEST * now {
            record.skip(end, values);
            continue;
        }
        start.copy_from_slice(values);
        let system = Counted { floors: flow.floors(), flow: RefCell::new(&mut *flow), calls: Cell::new(0) };
        let errors: Vec<f64> = system.floors.iter().map(|floor| tolerance * floor).collect();
        let mut watch = Watch {
            system: &system,
            record,
            latest: values,
            output: &mut output,
            end,
            algebra: 0.0,
            cut: false,
        };
        let max_step = Some(stepping.longest.min(end - now));
        let first_step = stepping.step.map(|step| step.min(stepping.longest).min(end - now));
        let result = if implicit {
            watch.algebra = algebra;
            BDF { max_steps: usize::MAX, first_step, max_step, newton_tol: Some(NEWTON), ..BDF::default() }
                .solve(&system, now, &start, end, tolerance.into(), errors.into(), Some(&mut watch))
        } else {
            DOPRI5 { max_steps: TRIAL_STEPS, first_step, max_step, ..DOPRI5::default() }.solve(
                &system,
                now,
                &start,
                end,
                tolerance.into(),
                errors.into(),
                Some(&mut watch),
            )
        };
        // However a method ends, the record shows how far it got.
        let (cut, reached) = (watch.cut, record.now);
        stepping.step = result.ok().map(|result| result.h).filter(|step| !implicit && step.is_normal());
        if reached == now || (implicit && !cut && reached < end) {
            record.fail();
        }
        let explicit = (record.spent - spent) * (end - reached) / (reached - now);
        implicit = !cut
            && record.next().is_some()
            && explicit > IMPLICIT_STEPS * (algebra + 3.0 * record.evaluation())
            && (reached - now) / TRIAL_STEPS as f64 * system.fastest_rate(reached, values, record.watched)
                > stiff;
    }
}

/// For each of some states, the size from which its floor is taken. One that starts at zero takes it from its
/// rate over an interval, or else from the other states.
pub fn scales(start: &[f64], slopes: &[f64], points: usize, interval: f64) -> Vec<f64> {
    let of_state = |(values, slopes): (&[f64], &[f64])| {
        let scales = [largest(values), interval * largest(slopes), largest(start)];
        scales.into_iter().find(|scale| scale.is_normal()).unwrap_or(1.0)
    };
    start.chunks(points).zip(slopes.chunks(points)).map(of_state).collect()
}
