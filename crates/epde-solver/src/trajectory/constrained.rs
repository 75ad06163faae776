//! The distance from observations to the states that satisfy an integration rule, as a function of the parameters.

use epde_core::{Expr, Jet, Leaf, Samples};
use epde_data::arrays::GRAIN;
use epde_linalg::{Banded, BandedCholesky, LeastSquares, Normal, axpy, dot};
use rayon::prelude::*;

use super::collocation::{Collocation, interleaved};
use crate::System;

/// The fit has converged when χ² changes by less than this, plus a small share of itself.
const CONVERGED: f64 = 0.02;
/// A state without an observation is tied to its last value, with this many times the variance of the
/// observations. That damps the iteration and leaves its end point alone.
const LOOSE: f64 = 1e3;
/// For a field with no observations, that variance is this share of its own.
const UNMEASURED: f64 = 1e-2;
/// The share added to the covariance's diagonal, which keeps it definite in rounding.
const JITTER: f64 = 1e-14;

/// A measurement of a field at a node.
#[derive(Clone, Copy, Debug)]
pub struct Observation {
    /// The measured value.
    pub value: f64,
    /// The variance of its noise.
    pub variance: f64,
}

/// One run of a series.
#[derive(Clone, Debug)]
pub struct Track {
    /// The ends of the integration steps, with the inputs and a guess of each field and of the
    /// derivatives below its equation's order.
    pub nodes: Samples,
    /// The middle of each step, with the inputs.
    pub midpoints: Samples,
    /// For each field, its observation at each node.
    pub observations: Vec<Vec<Option<Observation>>>,
}

pub struct Constrained<'a> {
    system: &'a System,
    tracks: &'a [Track],
    /// For each parameter, the states whose rates hold it, with those rates' slopes.
    slopes: Vec<Vec<(usize, Expr)>>,
    bar: f64,
}

/// The problem, linearised around some parameters and states.
pub struct Iteration {
    pub rules: Vec<Collocation>,
    pub metric: BandedCholesky,
    pub columns: Vec<Vec<f64>>,
    pub residual: Vec<f64>,
    parameters: Vec<f64>,
    /// For each track, the states at their observations, and the variances of those.
    pulls: Vec<(Vec<f64>, Vec<f64>)>,
    /// The χ² that the iteration before promised.
    promised: f64,
}

impl<'a> Constrained<'a> {
    pub fn new(system: &'a System, tracks: &'a [Track], bar: f64) -> Self {
        let mut slopes = vec![Vec::new(); system.values.len()];
        for (state, rate) in system.rates.iter().enumerate() {
            for leaf in rate.leaves() {
                if let Leaf::Slot(slot) = leaf {
                    slopes[slot].push((state, rate.partial(leaf)));
                }
            }
        }
        Self { system, tracks, slopes, bar }
    }

    /// The iteration at the system's own values and the tracks' guesses.
    pub fn first(&self) -> Option<Iteration> {
        let exprs: Vec<Expr> = self.system.states().iter().map(|&state| state.into()).collect();
        let states = self.tracks.iter().map(|track| interleaved(&track.nodes, &exprs));
        self.around(&self.system.values, states, f64::INFINITY)
    }

    fn around(
        &self,
        parameters: &[f64],
        states: impl Iterator<Item = Vec<f64>>,
        promised: f64,
    ) -> Option<Iteration> {
        let system = self.system.at(parameters);
        let (mut rules, mut pulled) = (Vec::new(), Vec::new());
        for (track, states) in self.tracks.iter().zip(states) {
            rules.push(Collocation::new(&system, [&track.nodes, &track.midpoints], &states));
            pulled.push((pulls(&system, track, &states), states));
        }
        let rows = rules.iter().map(|rule| rule.defects.len()).sum();
        let (mut covariance, mut residual) =
            (Banded::zeros(rows, 2 * system.states().len() - 1), Vec::with_capacity(rows));
        for (rule, ((shift, variances), states)) in rules.iter().zip(&mut pulled) {
            rule.add_covariance(variances, residual.len(), &mut covariance);
            residual.extend(rule.defects_after(shift));
            axpy(1.0, shift, states);
        }
        (0..rows).for_each(|i| covariance.add(i, i, JITTER * covariance.get(i, i)));
        let metric = covariance.cholesky().ok()?;
        metric.forward(&mut residual);

        let column = |slopes: &Vec<(usize, Expr)>| {
            let parts = slopes
                .iter()
                .map(|(state, slope)| forcing(&rules, *state, &slope.with_slots(|i| parameters[i].into())));
            let add = |mut sum: Vec<f64>, part: Vec<f64>| {
                axpy(1.0, &part, &mut sum);
                sum
            };
            let mut column = parts.reduce(add).unwrap_or_else(|| vec![0.0; rows]);
            metric.forward(&mut column);
            column
        };
        let columns = self.slopes.par_iter().with_min_len(GRAIN / 8 / rows + 1).map(column).collect();
        let pulls = pulled.into_iter().map(|((_, variances), states)| (states, variances)).collect();
        Some(Iteration { rules, metric, columns, residual, parameters: parameters.to_vec(), pulls, promised })
    }
}

impl Iteration {
    /// The whitened residual after a step of the parameters, to first order.
    pub fn residual_after(&self, step: &[f64]) -> Vec<f64> {
        let mut residual = self.residual.clone();
        self.columns.iter().zip(step).for_each(|(column, change)| axpy(-change, column, &mut residual));
        residual
    }

    /// Whether χ², which this iteration brings to some value, will end above a bar.
    pub fn is_hopeless(&self, chi2: f64, bar: f64) -> bool {
        !chi2.is_finite() || chi2 - 3.0 * (chi2 - self.promised).abs() > bar
    }
}

impl LeastSquares for Constrained<'_> {
    type Point = Iteration;

    /// The states move to the solution of the linearised problem.
    fn point(&self, parameters: &[f64], from: &Iteration) -> Option<Iteration> {
        let step: Vec<f64> = parameters.iter().zip(&from.parameters).map(|(new, old)| new - old).collect();
        let mut multipliers = from.residual_after(&step);
        let promised = dot(&multipliers, &multipliers);
        from.metric.backward(&mut multipliers);
        let mut multipliers = &multipliers[..];
        let states = from.rules.iter().zip(&from.pulls).map(|(rule, (observed, variances))| {
            let push =
                rule.pulled_back(multipliers.split_off(..rule.defects.len()).expect("one for each defect"));
            (0..observed.len()).map(|i| observed[i] - variances[i] * push[i]).collect()
        });
        self.around(parameters, states, promised)
    }

    fn cost(&self, point: &Iteration) -> f64 {
        dot(&point.residual, &point.residual)
    }

    fn linearise(&self, point: &Iteration) -> Option<Normal> {
        Some(Normal::of(&point.columns, &point.residual))
    }

    fn is_settled(&self, point: &Iteration, gain: f64) -> bool {
        let chi2 = self.cost(point) - gain;
        (chi2 - point.promised).abs() < CONVERGED + 1e-6 * chi2 || point.is_hopeless(chi2, self.bar)
    }

    /// χ² may rise while the states come to satisfy the rule, so every step is taken.
    fn improves(&self, _: &Iteration, _: &Iteration) -> bool {
        true
    }
}

pub fn forcing(rules: &[Collocation], state: usize, expr: &Expr) -> Vec<f64> {
    let mut column = Vec::with_capacity(rules.iter().map(|rule| rule.defects.len()).sum());
    rules.iter().for_each(|rule| rule.extend_with_forcing(state, expr, &mut column));
    column
}

/// For each state at each node, the way to its observation and that observation's variance.
fn pulls(system: &System, track: &Track, states: &[f64]) -> (Vec<f64>, Vec<f64>) {
    let times = track.nodes.grid().coordinates(0);
    let step = (times[times.len() - 1] - times[0]) / (times.len() - 1) as f64;
    let (mut shift, mut variances) = (vec![0.0; states.len()], vec![0.0; states.len()]);
    for (index, state) in system.states().iter().enumerate() {
        let observations = &track.observations[state.variable];
        let largest = observations.iter().flatten().map(|seen| seen.variance).reduce(f64::max);
        let unmeasured =
            || track.nodes.get(Jet::of(state.variable)).map_or(0.0, |guess| UNMEASURED * guess.var(0.0));
        let largest = largest.unwrap_or_else(unmeasured);
        let loose = LOOSE * largest / step.powi(2 * i32::from(state.orders[0]));
        for (node, observation) in observations.iter().enumerate() {
            let at = node * system.states().len() + index;
            (shift[at], variances[at]) = match observation {
                Some(seen) if !state.is_derivative() => (seen.value - states[at], seen.variance),
                _ => (0.0, loose),
            };
        }
    }
    (shift, variances)
}
