//! Delay equations by the method of steps: the Runge–Kutta pair of Bogacki and Shampine, whose steps are no longer
//! than any delay, and whose past is the cubic through the values and the rates at the ends of each step.

use epde_core::Jet;

use super::{Forecast, Paths, Rate, Source};
use crate::KindError;

/// The error of one step, as a share of the largest value so far.
const TOLERANCE: f64 = 1e-8;
const MOST_STEPS: usize = 4_000_000;

struct Solver<'a> {
    sources: &'a [Source],
    rates: Vec<Rate>,
    /// Each field and its derivatives below the left-hand side.
    states: Vec<Jet>,
    /// The end of each step so far, and the states and their rates there.
    times: Vec<f64>,
    values: Vec<f64>,
    slopes: Vec<f64>,
}

pub fn solve(
    Forecast { symbols, equations, times, cancelled, .. }: &Forecast,
    sources: &[Source],
) -> Result<Paths, KindError> {
    let rates: Vec<Rate> = equations.iter().map(Rate::of).collect();
    let orders = equations.iter().map(|own| (own.field, own.lhs.as_jet().map_or(0, |lead| lead.orders[0])));
    let states: Vec<Jet> =
        orders.flat_map(|(field, order)| (0..order).map(move |n| Jet::along(field, 0, n))).collect();
    for (equation, rate) in equations.iter().zip(&rates) {
        let is_known = |(jet, _): &(Jet, f64)| states.contains(jet) || jet.variable >= symbols.fields;
        if equation.lhs.as_jet().is_none() || !rate.readings.iter().all(is_known) {
            let reason = "a forecast with delays needs each field's highest derivative alone on the left, and nowhere else";
            return Err(KindError::Unsuitable { text: symbols.equation_text(equation), reason });
        }
    }
    let lags = rates
        .iter()
        .flat_map(|rate| &rate.readings)
        .filter(|(jet, delay)| jet.variable < symbols.fields && *delay > 0.0);
    let longest = lags.map(|(_, delay)| *delay).fold(f64::INFINITY, f64::min);
    let mut state: Vec<f64> =
        states.iter().map(|jet| sources[jet.variable].at(jet.orders[0], times[0])).collect();
    let mut solver =
        Solver { sources, rates, states, times: vec![times[0]], values: state.clone(), slopes: Vec::new() };
    solver.slopes = solver.rates_at(times[0], &state);
    let (mut time, mut length, mut sizes) = (times[0], f64::INFINITY, vec![0.0_f64; state.len()]);
    let (mut paths, mut steps) = (Paths { fields: vec![Vec::new(); symbols.fields], ..Paths::default() }, 0);
    let shortest = 1e-10 * (times[times.len() - 1] - times[0]);
    for &end in *times {
        while time < end {
            let h = length.min(longest).min(end - time);
            let (next, slope, errors) = solver.step(time, &state, h);
            let relative =
                errors.iter().zip(&next).zip(&sizes).map(|((error, y), size)| {
                    error.abs() / (TOLERANCE * size.max(y.abs()) + f64::MIN_POSITIVE)
                });
            let (error, finite) =
                (relative.fold(0.0, f64::max), slope.iter().chain(&next).all(|x| x.is_finite()));
            steps += 1;
            paths.out_of_work = steps > MOST_STEPS || cancelled();
            if paths.out_of_work || (!finite && h <= shortest) {
                return Ok(paths);
            }
            length = (h * if finite { (0.9 / error.cbrt()).clamp(0.2, 5.0) } else { 0.2 }).max(shortest);
            // No step is short enough for a jump of an input, so the shortest is taken as it is.
            if finite && (error <= 1.0 || h <= shortest) {
                (time, state) = (if h == end - time { end } else { time + h }, next);
                sizes.iter_mut().zip(&state).for_each(|(size, y)| *size = size.max(y.abs()));
                solver.times.push(time);
                solver.values.extend(&state);
                solver.slopes.extend(slope);
            }
        }
        let fields = solver.states.iter().zip(&state).filter(|(jet, _)| !jet.is_derivative());
        fields.for_each(|(jet, &value)| paths.fields[jet.variable].push(value));
    }
    Ok(paths)
}

impl Solver<'_> {
    /// The states after a step, their rates, and the estimates of their errors.
    fn step(&self, time: f64, state: &[f64], h: f64) -> (Vec<f64>, Vec<f64>, Vec<f64>) {
        let sum = |stages: &[(f64, &[f64])], i: usize| {
            h * stages.iter().map(|(weight, k)| weight * k[i]).sum::<f64>()
        };
        let moved =
            |stages: &[(f64, &[f64])]| Vec::from_iter((0..state.len()).map(|i| state[i] + sum(stages, i)));
        let first = &self.slopes[self.slopes.len() - state.len()..];
        let second = self.rates_at(time + h / 2.0, &moved(&[(0.5, first)]));
        let third = self.rates_at(time + 0.75 * h, &moved(&[(0.75, &second)]));
        let next = moved(&[(2.0 / 9.0, first), (1.0 / 3.0, &second), (4.0 / 9.0, &third)]);
        let last = self.rates_at(time + h, &next);
        let error =
            |i| sum(&[(-5.0 / 72.0, first), (1.0 / 12.0, &second), (1.0 / 9.0, &third), (-0.125, &last)], i);
        let errors = (0..state.len()).map(error).collect();
        (next, last, errors)
    }

    fn rates_at(&self, time: f64, state: &[f64]) -> Vec<f64> {
        let read = |jet: Jet, delay: f64| match self.states.iter().position(|own| *own == jet) {
            Some(position) if delay == 0.0 => state[position],
            Some(position) if time - delay > self.times[0] && self.times.len() > 1 => {
                self.past(position, time - delay)
            }
            _ => self.sources[jet.variable].at(jet.orders[0], time - delay),
        };
        let rate = |(position, jet): (usize, &Jet)| match self.states.get(position + 1) {
            Some(higher) if higher.variable == jet.variable => state[position + 1],
            _ => self.rates[jet.variable].at(time, read),
        };
        self.states.iter().enumerate().map(rate).collect()
    }

    fn past(&self, position: usize, time: f64) -> f64 {
        let end = self.times.partition_point(|&t| t < time).clamp(1, self.times.len() - 1);
        let (h, [i, j]) = (
            self.times[end] - self.times[end - 1],
            [end - 1, end].map(|step| step * self.states.len() + position),
        );
        let (s, rise) = ((time - self.times[end - 1]) / h, self.values[j] - self.values[i]);
        self.values[i]
            + s * rise
            + s * (1.0 - s) * ((1.0 - s) * (h * self.slopes[i] - rise) - s * (h * self.slopes[j] - rise))
    }
}
