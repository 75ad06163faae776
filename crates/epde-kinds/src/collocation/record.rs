//! The samples and their noise, and what an equation reads of them at each row.

use std::ops::Range;
use std::sync::Arc;

use epde_core::{Expr, Jet, Leaf, Memo, Real};
use epde_linalg::dot;

use crate::expressions::{values, with_readings};

/// The samples in a window: a polynomial of degree seven.
const WIDTH: usize = 8;
/// The bytes that are kept of readings.
const READINGS: usize = 64 << 20;

/// One variable, over all runs.
#[derive(Clone, Default)]
pub struct Variable {
    pub samples: Vec<f64>,
    /// Where terms are linearised: a smooth curve, or else the samples.
    pub base: Vec<f64>,
    /// The variance of each sample, and of the base there.
    pub variances: Vec<f64>,
    pub base_variances: Vec<f64>,
    /// Whether it keeps each sample's value until the next.
    pub held: bool,
}

/// What a derivative and a delay mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Clock {
    /// A delay counts samples back, and each order of a derivative one sample ahead.
    Steps,
    /// Both are those of the local polynomial.
    Time,
}

/// The samples of all runs, end to end, and the rows at which equations should hold.
pub struct Record {
    pub clock: Clock,
    pub times: Vec<f64>,
    pub variables: Vec<Variable>,
    /// The sample of each row, and the samples of its run.
    pub rows: Vec<(usize, Range<usize>)>,
    readings: Memo<(Jet, Real, bool), Reading>,
}

/// A value at each row, as a weighted sum of a window of one variable's samples.
pub struct Reading {
    pub variable: usize,
    starts: Vec<usize>,
    weights: Vec<f64>,
    /// The value from the base, and how much greater it is from the samples.
    pub base: Vec<f64>,
    pub excess: Vec<f64>,
}

/// An expression whose i-th variable is the i-th of its readings.
pub struct Read {
    pub expr: Expr,
    pub readings: Vec<Arc<Reading>>,
    times: Vec<f64>,
}

impl Record {
    pub fn new(
        clock: Clock,
        times: Vec<f64>,
        variables: Vec<Variable>,
        rows: Vec<(usize, Range<usize>)>,
    ) -> Self {
        let bytes = |reading: &Reading| size_of::<f64>() * (reading.weights.len() + 3 * reading.base.len());
        Self { clock, times, variables, rows, readings: Memo::new(READINGS, bytes) }
    }

    /// What an expression reads at each row, which is `midway` to the next sample or on its own.
    pub fn read(&self, expr: &Expr, midway: bool) -> Read {
        let (expr, wanted) = with_readings(expr);
        let keys: Vec<_> = wanted.iter().map(|&(jet, delay)| (jet, delay.into(), midway)).collect();
        let readings = self.readings.all(&keys, |missing| {
            missing.iter().map(|&i| self.reading(wanted[i].0, wanted[i].1, midway)).collect()
        });
        let times = self.rows.iter().map(|(sample, _)| self.time(*sample, midway));
        let timed = expr.any(&|part| *part == Leaf::Coordinate(0).into());
        Read { expr, readings, times: if timed { times.collect() } else { Vec::new() } }
    }

    fn time(&self, sample: usize, midway: bool) -> f64 {
        self.times[sample].midpoint(self.times[sample + usize::from(midway)])
    }

    fn reading(&self, Jet { variable, orders }: Jet, delay: f64, midway: bool) -> Reading {
        let (own, order) = (&self.variables[variable], usize::from(orders[0]));
        let (mut starts, mut weights) = (Vec::new(), Vec::new());
        for (sample, run) in &self.rows {
            let (start, window) = match self.clock {
                Clock::Steps => {
                    let wanted = (sample + order) as f64 - delay;
                    let known = wanted.fract() == 0.0 && wanted >= 0.0 && run.contains(&(wanted as usize));
                    if known { (wanted as usize - run.start, vec![1.0]) } else { (0, vec![f64::NAN]) }
                }
                Clock::Time => {
                    // A held value counts by its mean over the step, which begins half a step earlier.
                    let time = self.time(*sample, midway) - delay;
                    let half = if own.held { self.time(*sample, true) - self.times[*sample] } else { 0.0 };
                    window(&self.times[run.clone()], time - half, order, own.held)
                }
            };
            starts.push(run.start + start);
            weights.extend(window);
        }
        let mut reading = Reading { variable, starts, weights, base: Vec::new(), excess: Vec::new() };
        reading.base = reading.of(&own.base);
        reading.excess = reading.of(&own.samples).iter().zip(&reading.base).map(|(y, u)| y - u).collect();
        reading
    }
}

/// The first sample and the weights that give a derivative at some time: of the local polynomial, or of the line
/// between two samples. They are NaN over a step outside the samples.
pub fn window(times: &[f64], time: f64, order: usize, linear: bool) -> (usize, Vec<f64>) {
    let width = if linear { 2 } else { WIDTH }.min(times.len());
    let start = times.partition_point(|&t| t <= time).saturating_sub(width / 2).min(times.len() - width);
    if !(2.0 * times[0] - times[1]..=times[times.len() - 1]).contains(&time) {
        return (start, vec![f64::NAN; width]);
    }
    let offsets: Vec<f64> = times[start..start + width].iter().map(|t| t - time).collect();
    (start, epde_diff::fornberg(&offsets, order))
}

impl Reading {
    /// The first sample and the weights of a row.
    pub fn row(&self, row: usize) -> (usize, &[f64]) {
        let width = self.weights.len() / self.starts.len();
        (self.starts[row], &self.weights[row * width..][..width])
    }

    /// The value at each row, from these values of the variable.
    pub fn of(&self, values: &[f64]) -> Vec<f64> {
        let at = |(start, weights): (usize, &[f64])| dot(weights, &values[start..start + weights.len()]);
        (0..self.starts.len()).map(|row| at(self.row(row))).collect()
    }
}

impl Read {
    /// The values of an expression of the readings, given theirs.
    pub fn values<'v>(&'v self, expr: &Expr, rows: usize, reading: impl Fn(usize) -> &'v [f64]) -> Vec<f64> {
        values(expr, rows, |leaf| match leaf {
            Leaf::Jet(jet) => Some(reading(jet.variable)),
            Leaf::Coordinate(_) => Some(&self.times),
            Leaf::Slot(_) => None,
        })
    }
}
