//! Forecasts of delays, maps and stochastic laws.

mod delays;
mod ensemble;
mod source;
mod statistics;

use epde_core::{Equation, Expr, Jet, Leaf, Symbols};
use epde_data::GridRun;

pub use self::ensemble::Spread;
use self::source::Source;
pub use self::statistics::Statistics;
use crate::expressions::{longest_delay, right_side, with_readings};
use crate::{Kind, KindError};

/// A forecast to make.
pub struct Forecast<'a> {
    /// The names.
    pub symbols: &'a Symbols,
    /// One equation for each field, in their order.
    pub equations: &'a [Equation],
    /// Their kind.
    pub kind: Kind,
    /// The times wanted, the first of which is the start. A map takes one step from each to the next.
    pub times: &'a [f64],
    /// The data, which give the fields up to the start and the inputs throughout.
    pub data: Option<&'a GridRun>,
    /// Formulas in `t` for fields or inputs, in place of the data.
    pub formulas: &'a [(Jet, Expr)],
    /// Seeds the noise.
    pub seed: u64,
    /// Whether the caller no longer wants it.
    pub cancelled: &'a dyn Fn() -> bool,
}

/// The fields at the times of a forecast.
#[derive(Default)]
pub struct Paths {
    /// Each field's values, or the mean of its ensemble. They end early if the solution does.
    pub fields: Vec<Vec<f64>>,
    /// For each field, the rest of an ensemble.
    pub spreads: Vec<Spread>,
    /// Whether it ended early for the limit on its work, and not because it became infinite or undefined.
    pub out_of_work: bool,
}

/// A right-hand side whose i-th variable is the i-th of the values that it reads.
struct Rate {
    expr: Expr,
    readings: Vec<(Jet, f64)>,
}

impl Rate {
    fn of(equation: &Equation) -> Self {
        let (expr, readings) = with_readings(&right_side(equation));
        Self { expr, readings }
    }

    fn at(&self, time: f64, read: impl Fn(Jet, f64) -> f64) -> f64 {
        self.expr.evaluate(&|leaf| match leaf {
            Leaf::Jet(Jet { variable, .. }) => read(self.readings[variable].0, self.readings[variable].1),
            _ => time,
        })
    }
}

/// How many of these times pass before equations have the history that they read.
pub fn history(kind: Kind, equations: &[Equation], times: &[f64]) -> usize {
    let delay = longest_delay(equations.iter().flat_map(Equation::terms));
    if kind == Kind::Map {
        delay as usize
    } else {
        times.partition_point(|&t| t - times[0] < delay * (1.0 - 1e-9))
    }
}

impl Forecast<'_> {
    /// Makes the forecast.
    ///
    /// # Errors
    /// If an equation is of another kind, or the history or an input is missing.
    pub fn solve(&self) -> Result<Paths, KindError> {
        crate::series::check_axes(self.symbols)?;
        self.equations.iter().try_for_each(|equation| self.kind.check(self.symbols, equation))?;
        let sources = (0..self.symbols.variables.len()).map(|variable| Source::new(self, variable));
        let sources: Vec<Source> = sources.collect::<Result<_, _>>()?;
        match self.kind {
            Kind::Delay => delays::solve(self, &sources),
            Kind::Map => Ok(self.iterate(&sources)),
            Kind::Stochastic => Ok(ensemble::solve(self, &sources)),
        }
    }

    fn iterate(&self, sources: &[Source]) -> Paths {
        let (times, rates) = (self.times, Vec::from_iter(self.equations.iter().map(Rate::of)));
        let mut fields: Vec<Vec<f64>> =
            sources[..rates.len()].iter().map(|own| vec![own.before(times, 0, 0)]).collect();
        for now in (0..times.len() - 1).take_while(|_| !(self.cancelled)()) {
            let read = |Jet { variable, .. }: Jet, back: f64| match (
                fields.get(variable),
                now.checked_sub(back as usize),
            ) {
                (Some(own), Some(step)) => own[step],
                _ => sources[variable].before(times, now, back as usize),
            };
            let next: Vec<f64> = rates.iter().map(|rate| rate.at(times[now], read)).collect();
            if !next.iter().all(|value| value.is_finite()) {
                break;
            }
            fields.iter_mut().zip(next).for_each(|(own, value)| own.push(value));
        }
        Paths { fields, ..Paths::default() }
    }
}
