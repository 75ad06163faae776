//! The times at which a step must end, so that none passes over a pulse or a jump of the forcing.
//!
//! A formula in time changes abruptly only near a zero or an extremum of what stands inside one of its
//! functions or powers. A step that ends there sees the change, and the control of its error does the rest.

use std::ops::Range;

use epde_core::{Expr, Leaf, Operator, Value};

/// The fewest and the most intervals in which zeros are sought, and the fewest for each zero.
const INTERVALS: Range<usize> = 128..1 << 22;
const PER_ZERO: usize = 8;
/// The formulas keep this share of the time away from a stop, around which rounding blurs their signs.
const MARGIN: f64 = 1e-11;
const TIME: Leaf = Leaf::Coordinate(0);

/// Times on a solution's own clock, in order.
#[derive(Clone, Default)]
pub struct Stops {
    origin: f64,
    times: Vec<f64>,
}

/// The stretch between two stops.
#[derive(Clone, Copy, Default)]
pub struct Stretch {
    pub end: f64,
    /// How far the time for the formulas keeps from the start.
    pub margin: f64,
    origin: f64,
    inner: [f64; 2],
}

impl Stretch {
    /// The time for the formulas. It is just inside the stretch, where a jump at either end has its own side.
    pub fn date(&self, time: f64) -> f64 {
        (self.origin + time).max(self.inner[0]).min(self.inner[1])
    }
}

/// Appends what stands inside the functions and powers of an expression and depends on time, innermost first.
pub fn arguments(expr: &Expr, found: &mut Vec<Expr>) {
    expr.parts().iter().for_each(|part| arguments(part, found));
    let inner = match expr {
        Expr::Binary(Operator::Min | Operator::Max, pair) => {
            vec![pair[1].clone().times((-1.0).into()).plus(pair[0].clone())]
        }
        Expr::Power(..) | Expr::Call(..) | Expr::Binary(..) => expr.parts().to_vec(),
        _ => Vec::new(),
    };
    for argument in inner {
        if argument.leaves().contains(&TIME) && !found.contains(&argument) {
            found.push(argument);
        }
    }
}

impl Stops {
    /// The zeros and extrema of [`arguments`] within a span that starts at `origin`. Any leaf but time is
    /// taken at a typical value.
    pub fn new(arguments: &[Expr], typical: impl Fn(Leaf) -> f64, origin: f64, span: f64) -> Self {
        let mut stops = Self { origin, times: vec![0.0] };
        for argument in arguments {
            let formula: Expr =
                argument.evaluate(&|leaf| if leaf == TIME { leaf.into() } else { typical(leaf).into() });
            for formula in [formula.partial(TIME), formula].iter().filter(|formula| !formula.is_constant()) {
                stops.add(stops.zeros(|time| formula.evaluate(&|_| origin + time), span));
            }
        }
        stops
    }

    /// Adds times on the solution's clock.
    pub fn add(&mut self, times: impl IntoIterator<Item = f64>) {
        self.times.extend(times);
        self.times.sort_unstable_by(f64::total_cmp);
        self.times.dedup_by(|next, kept| *next - *kept <= MARGIN * *kept);
    }

    /// The stretch that starts at a time, or holds it.
    pub fn after(&self, time: f64) -> Stretch {
        let next = self.times.partition_point(|&stop| stop <= time);
        let rounding = |stop: f64| 4.0 * f64::EPSILON * self.origin.abs() + MARGIN * stop + f64::MIN_POSITIVE;
        let (last, end) = (self.times[next.max(1) - 1], self.times.get(next).copied());
        let latest = end.map_or(f64::INFINITY, |end| self.origin + end - rounding(end));
        let inner = [self.origin + last + rounding(last), latest];
        Stretch { end: end.unwrap_or(f64::INFINITY), margin: rounding(last), origin: self.origin, inner }
    }

    /// The changes of sign between the stops so far and the points of a grid, which is refined while they crowd it.
    fn zeros(&self, function: impl Fn(f64) -> f64, span: f64) -> Vec<f64> {
        let mut intervals = INTERVALS.start;
        loop {
            // An irregular grid cannot fall in step with a wave.
            let point = |i: usize| span * (i as f64 + 0.4 * ((i * i) as f64).sin()) / intervals as f64;
            let mut grid = self.clone();
            grid.add((1..intervals).map(point).chain([span]));
            let signs: Vec<bool> = grid.times.iter().map(|&time| function(time) > 0.0).collect();
            let changes: Vec<usize> = (1..signs.len()).filter(|&i| signs[i - 1] != signs[i]).collect();
            if changes.len() * PER_ZERO <= intervals || intervals >= INTERVALS.end {
                let zero = |i: usize| {
                    first_time(grid.times[i - 1]..grid.times[i], |time| (function(time) > 0.0) == signs[i])
                };
                return changes.into_iter().map(zero).collect();
            }
            intervals *= 4;
        }
    }
}

/// When a condition sets in that holds at the end of a range, by bisection down to rounding.
pub fn first_time(Range { mut start, mut end }: Range<f64>, mut holds: impl FnMut(f64) -> bool) -> f64 {
    for _ in 0..f64::MANTISSA_DIGITS + 8 {
        let middle = start.midpoint(end);
        if middle <= start || middle >= end {
            break;
        }
        *if holds(middle) { &mut end } else { &mut start } = middle;
    }
    end
}
