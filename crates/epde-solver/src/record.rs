//! Collects a solution as it advances, and says when it has to end.

use std::fmt;

/// A solution that fails after growing by this factor has blown up.
const GROWN: f64 = 100.0;
/// Products of values beyond this overflow.
const LARGEST: f64 = 1e150;
/// A field that has grown, and whose steps have fallen to this share of the whole time, has blown up too.
/// Its steps shrink as it grows, so following it further would take ever more work.
const SHORTEST_FIELD_STEP: f64 = 1e-6;
/// Up to so many such steps in a row may be slivers between stops.
const CRAWLS: usize = 8;
/// The work of evaluating the rates, besides a unit for each value.
const OVERHEAD: f64 = 8.0;

/// Whether the caller no longer wants a solution.
pub type Cancelled<'a> = &'a dyn Fn() -> bool;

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

/// The output so far. Its clock starts with the run, which keeps short steps apart whatever the date.
pub(crate) struct Record<'a> {
    times: &'a [f64],
    /// The values at each time, in lists that take `width` of them each.
    pub lists: Vec<Vec<f64>>,
    width: usize,
    /// How many of the values are states, which are watched for growth, and not their sensitivities.
    pub watched: usize,
    is_field: bool,
    stored: usize,
    pub now: f64,
    /// The largest magnitude at the start, or else the first above zero; and the latest one.
    first_size: f64,
    size: f64,
    /// The latest steps of a field that were too short.
    crawls: usize,
    pub spent: f64,
    allowed: f64,
    cancelled: Cancelled<'a>,
    halt: Option<HaltReason>,
}

impl<'a> Record<'a> {
    /// For a series, whose first values are its states. It has one list.
    pub fn series(
        times: &'a [f64],
        start: &[f64],
        states: usize,
        work: f64,
        cancelled: Cancelled<'a>,
    ) -> Self {
        let size = largest(&start[..states]);
        Self {
            times,
            lists: vec![start.to_vec()],
            width: start.len(),
            watched: states,
            is_field: false,
            stored: 1,
            now: times[0],
            first_size: size,
            size,
            crawls: 0,
            spent: 0.0,
            allowed: work,
            cancelled,
            halt: None,
        }
    }

    /// For a field with so many points, and one list for each state.
    pub fn field(
        times: &'a [f64],
        start: &[f64],
        points: usize,
        work: f64,
        cancelled: Cancelled<'a>,
    ) -> Self {
        let lists = start.chunks(points).map(<[f64]>::to_vec).collect();
        Self {
            lists,
            width: points,
            is_field: true,
            ..Self::series(times, start, start.len(), work, cancelled)
        }
    }

    /// With the work of so many evaluations of the rates allowed.
    pub fn allowing(self, evaluations: f64) -> Self {
        Self { allowed: evaluations * self.evaluation(), ..self }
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
        self.lists.iter_mut().zip(values.chunks(self.width)).for_each(|(all, new)| all.extend(new));
        self.stored += 1;
    }

    /// Moves on by a time too short for the values to change.
    pub fn skip(&mut self, time: f64, values: &[f64]) {
        self.now = time;
        while self.next().is_some_and(|next| next <= time) {
            self.store(values);
        }
        self.spend(OVERHEAD);
    }

    /// The work of evaluating all rates once.
    pub fn evaluation(&self) -> f64 {
        (self.width * self.lists.len()) as f64 + OVERHEAD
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
        if self.halt.is_some() || !size.is_finite() || step <= 0.0 {
            return self.fail();
        }
        (self.now, self.size) = (time, size);
        if self.first_size == 0.0 {
            self.first_size = size;
        }
        // Steps are short at the start too, where a field may grow from next to nothing.
        self.crawls =
            if self.is_field && step < SHORTEST_FIELD_STEP * self.now { self.crawls + 1 } else { 0 };
        if size > LARGEST || (self.crawls > CRAWLS && self.grown()) {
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

    /// Why the solution ended early, if it did, for a clock that started at `origin`.
    pub fn halt(&self, origin: f64) -> Option<Halt> {
        let reason = self.halt.filter(|_| self.stored < self.times.len())?;
        Some(Halt { time: origin + self.now, reason })
    }
}

/// The largest magnitude, or NaN if there is one.
pub(crate) fn largest<'a>(values: impl IntoIterator<Item = &'a f64>) -> f64 {
    values
        .into_iter()
        .fold(0.0, |most, value| if value.abs() > most || value.is_nan() { value.abs() } else { most })
}
