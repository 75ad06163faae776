//! Collects a solution as it advances, and says when it has to end.

use std::fmt;

use ndarray::ArrayD;

use super::{Setup, Solution};

/// A solution that fails after growing by this factor has blown up.
const GROWN: f64 = 100.0;
/// Products of values beyond this overflow.
const LARGEST: f64 = 1e150;
/// A field that has grown, and whose steps have fallen to this share of the whole time, has blown up too.
/// Its steps shrink as it grows, so following it further would take ever more work.
const SHORTEST_FIELD_STEP: f64 = 1e-6;
/// The work of evaluating the rates, besides a unit for each value.
const OVERHEAD: f64 = 20.0;

/// Where and why a solution ends early.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Halt {
    /// The last time reached.
    pub time: f64,
    /// What happened there.
    pub reason: HaltReason,
}

/// Why a solution ends early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HaltReason {
    /// It grows without bound.
    BlowUp,
    /// Its rates become infinite or undefined, as at a zero of a denominator.
    Singular,
    /// The work allowed is spent.
    OutOfWork,
}

impl fmt::Display for HaltReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::BlowUp => "the solution blows up",
            Self::Singular => "the equations become singular or undefined",
            Self::OutOfWork => "the solver reaches its limit of work",
        })
    }
}

/// The output so far. Its clock starts at zero, which keeps short steps apart whatever the date.
pub(super) struct Record<'a> {
    pub origin: f64,
    times: Vec<f64>,
    shape: Vec<usize>,
    /// The number of points in space.
    pub points: usize,
    states: Vec<Vec<f64>>,
    stored: usize,
    pub now: f64,
    /// The largest magnitude at the start, or else the first above zero; and the latest one.
    first_size: f64,
    size: f64,
    pub spent: f64,
    allowed: f64,
    cancelled: super::Cancelled<'a>,
    halt: Option<HaltReason>,
}

impl<'a> Record<'a> {
    pub fn new(setup: &Setup<'a>) -> Self {
        let times = setup.grid.coordinates(0);
        let size = largest(setup.start.iter().flatten());
        Self {
            origin: times[0],
            times: times.iter().map(|time| time - times[0]).collect(),
            shape: setup.grid.shape(),
            points: setup.grid.len() / times.len(),
            states: setup.start.iter().map(|state| state.iter().copied().collect()).collect(),
            stored: 1,
            now: 0.0,
            first_size: size,
            size,
            spent: 0.0,
            allowed: setup.work,
            cancelled: setup.cancelled,
            halt: None,
        }
    }

    /// The last time wanted.
    pub fn end(&self) -> f64 {
        self.times[self.times.len() - 1]
    }

    /// The next time wanted, unless the solution has ended.
    pub fn next(&self) -> Option<f64> {
        self.times.get(self.stored).copied().filter(|_| self.halt.is_none())
    }

    /// Stores every state in turn, at the next time wanted.
    pub fn store(&mut self, values: &[f64]) {
        self.states.iter_mut().zip(values.chunks(self.points)).for_each(|(all, new)| all.extend(new));
        self.stored += 1;
    }

    /// The work of evaluating all rates once.
    pub fn evaluation(&self) -> f64 {
        (self.points * self.states.len()) as f64 + OVERHEAD
    }

    pub fn spend(&mut self, work: f64) {
        self.spent += work;
        if self.spent > self.allowed || (self.cancelled)() {
            self.halt.get_or_insert(HaltReason::OutOfWork);
        }
    }

    /// Notes a step to this time, which ends on values of this magnitude.
    pub fn advance(&mut self, time: f64, size: f64) {
        let step = time - self.now;
        if !size.is_finite() || step <= 0.0 {
            return self.fail();
        }
        (self.now, self.size) = (time, size);
        if self.first_size == 0.0 {
            self.first_size = size;
        }
        // Steps are short at the start too, where a field may grow from next to nothing.
        let crawls = self.points > 1 && step < SHORTEST_FIELD_STEP * self.now;
        if size > LARGEST || (crawls && self.grown()) {
            self.halt = Some(HaltReason::BlowUp);
        }
    }

    /// Notes that no step is short enough.
    pub fn fail(&mut self) {
        let reason = if self.grown() { HaltReason::BlowUp } else { HaltReason::Singular };
        self.halt.get_or_insert(reason);
    }

    fn grown(&self) -> bool {
        self.size > GROWN * self.first_size
    }

    pub fn finish(self) -> Solution {
        let fill = |mut values: Vec<f64>| {
            values.resize(self.points * self.times.len(), f64::NAN);
            ArrayD::from_shape_vec(&self.shape[..], values).expect("one plane for each time")
        };
        let reason = self.halt.filter(|_| self.stored < self.times.len());
        Solution {
            halt: reason.map(|reason| Halt { time: self.origin + self.now, reason }),
            work: self.spent,
            states: self.states.into_iter().map(fill).collect(),
        }
    }
}

/// The largest magnitude, or NaN if there is one.
pub(super) fn largest<'a>(values: impl IntoIterator<Item = &'a f64>) -> f64 {
    values
        .into_iter()
        .fold(0.0, |most, value| if value.abs() > most || value.is_nan() { value.abs() } else { most })
}
