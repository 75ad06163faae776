//! What the increments of one field say about its noise, before any law is known.

use epde_core::{Expr, Jet, Term, Value};
use epde_linalg::{Normal, axpy, dot};

use super::moments::{Block, Moments, on_states};
use crate::candidate::{independent, square};
use crate::expressions::{degree_within, monomials, products, term};
use crate::series::Series;

/// A correlation of neighbouring increments counts if it is this many standard errors from zero.
const SIGNIFICANT: f64 = 3.0;
/// The correlation of a moving average of two values is at most a half.
const MOST_CORRELATION: f64 = 0.495;
/// The variance is fitted on about this many steps, in this many passes.
const FITTED: usize = 30_000;
const PASSES: usize = 8;
/// The highest degree of the flexible drift, and its most terms.
const DEGREE: usize = 5;
const MOST_TERMS: usize = 35;
/// The samples that are evaluated together, so that they stay in the cache.
const CHUNK: usize = 4096;

/// The step from each sample. The last of a track has none, and holds zero.
pub struct Increments {
    field: usize,
    /// The increment, less the trapezoidal rule's integral of a drift.
    kicks: Vec<f64>,
    /// The variance of each kick, given what was known before it.
    variances: Vec<f64>,
    /// The covariance of neighbouring kicks, or zero. Noise in the measurements makes it minus their variance, and the
    /// exposure of a camera makes it positive.
    pub covariance: f64,
}

/// Which steps are used, and how many make a block.
#[derive(Clone, Copy)]
pub struct Plan {
    /// Whether the knowledge before a step ends a sample earlier, because that sample's noise is part of the step.
    pub lagged: bool,
    pub stride: usize,
    pub most: usize,
}

impl Increments {
    pub fn new(
        series: &Series,
        field: usize,
        drift: &Expr,
        known: &[(usize, Vec<f64>)],
        steps: &[usize],
    ) -> Self {
        let part = |first: usize| {
            on_states(
                drift,
                &Vec::from_iter(series.values.iter().map(|all| &all[first..all.len().min(first + CHUNK)])),
            )
        };
        let rates: Vec<f64> = (0..series.times.len()).step_by(CHUNK).flat_map(part).collect();
        let (y, mut kicks) = (&series.values[field], vec![0.0; rates.len()]);
        for &i in steps {
            kicks[i] =
                y[i + 1] - y[i] - (series.times[i + 1] - series.times[i]) * rates[i].midpoint(rates[i + 1]);
        }
        let variances = variances(series, known, steps, &kicks);
        let (mut product, mut weight) = (0.0, 0.0);
        for i in steps.windows(2).filter(|pair| pair[1] == pair[0] + 1).map(|pair| pair[0]) {
            let precision = variances[i].powi(-2);
            (product, weight) = (product + precision * kicks[i] * kicks[i + 1], weight + precision);
        }
        let covariance = if product.abs() > SIGNIFICANT * f64::sqrt(weight) { product / weight } else { 0.0 };
        Self { field, kicks, variances, covariance }
    }

    /// The share of a new sample in a running estimate of the field: the steady gain of Kalman's filter.
    pub fn gain(&self) -> f64 {
        if self.covariance >= 0.0 {
            return 1.0;
        }
        let mean = self.variances.iter().sum::<f64>() / self.variances.len() as f64;
        let correlation = (self.covariance / mean).max(-MOST_CORRELATION);
        1.0 + (1.0 - (1.0 - 4.0 * correlation * correlation).sqrt()) / (2.0 * correlation)
    }

    /// The blocks for the drift, whose response is the increment.
    pub fn drift(&self, series: &Series, plan: Plan) -> Vec<Block> {
        let y = &series.values[self.field];
        self.blocks(series, plan, |i, variance, covariance| [y[i + 1] - y[i], variance, covariance])
    }

    /// The blocks for the square of the noise's amplitude. Twice the product with the next kick takes out what the
    /// measurements add to a kick's square. The variances are those of normal kicks.
    pub fn diffusion(&self, series: &Series, plan: Plan) -> Vec<Block> {
        self.blocks(series, plan, |i, v, c| match (self.kicks[i], self.covariance == 0.0) {
            (kick, true) => [kick * kick, 2.0 * v * v, 0.0],
            (kick, false) => [
                kick * (kick + 2.0 * self.kicks[i + 1]),
                6.0 * v * v + 8.0 * v * c + 4.0 * c * c,
                6.0 * c * c + 4.0 * v * c,
            ],
        })
    }

    /// `step` gives a step's response, variance and covariance with the next, from those of its kick.
    fn blocks(
        &self,
        series: &Series,
        Plan { lagged, stride, most }: Plan,
        step: impl Fn(usize, f64, f64) -> [f64; 3],
    ) -> Vec<Block> {
        let (y, lag, mut blocks) = (&series.values[self.field], usize::from(lagged), Vec::<Block>::new());
        for track in &series.tracks {
            let (first, last) = (track.start + lag, track.end - 1 - usize::from(self.covariance != 0.0));
            for start in (first..last).step_by(stride).take(most - blocks.len()) {
                let end = (start + stride).min(last);
                let recent = if start > first { y[start - lag] - y[start - lag - 1] } else { 0.0 };
                let samples = [start, end, (2 * end - start).min(track.end - 1)];
                let mut block = Block { samples, response: 0.0, variance: 0.0, covariance: 0.0, recent };
                // The block's weight must be known when it begins, so its steps share the variance at its start.
                let rate = self.variances[start] / (series.times[start + 1] - series.times[start]);
                for i in start..end {
                    let variance = rate * (series.times[i + 1] - series.times[i]);
                    let most = MOST_CORRELATION * variance;
                    let [response, variance, covariance] =
                        step(i, variance, self.covariance.max(-most).min(most));
                    block.response += response;
                    block.variance += variance + 2.0 * block.covariance;
                    block.covariance = if i + 1 < last { covariance } else { 0.0 };
                }
                blocks.push(block);
            }
        }
        blocks
    }
}

/// The variance of each kick: its length in time, times the exponential of a sum of simple functions of the state.
/// That is a gamma regression of the squares, in which only the functions with a clear effect stay.
fn variances(series: &Series, known: &[(usize, Vec<f64>)], steps: &[usize], kicks: &[f64]) -> Vec<f64> {
    let feature = |index: usize, i: usize| {
        let (variable, values) = &known[index / 4];
        let (mean, deviation) = series.moments[*variable];
        let z = (values[i] - mean) / deviation;
        match index % 4 {
            0 => values[i].ln(),
            1 => z / (1.0 + z * z / 9.0).sqrt(),
            2 => (z * z).ln_1p(),
            _ => (z * z + 0.01).ln(),
        }
    };
    let length = |i: usize| series.times[i + 1] - series.times[i];
    let some: Vec<usize> = steps.iter().copied().step_by(steps.len().div_ceil(FITTED)).collect();
    let squares: Vec<f64> = some.iter().map(|&i| kicks[i] * kicks[i] / length(i)).collect();
    let is_defined = |index: &usize| !index.is_multiple_of(4) || known[index / 4].1.iter().all(|&y| y > 0.0);
    let mut unused: Vec<(usize, Vec<f64>)> = (0..4 * known.len())
        .filter(is_defined)
        .map(|index| (index, some.iter().map(|&i| feature(index, i)).collect()))
        .collect();
    let mean = (squares.iter().sum::<f64>() / squares.len() as f64).max(f64::MIN_POSITIVE.sqrt().sqrt());
    let (mut used, mut columns, mut coefficients) =
        (Vec::new(), vec![vec![1.0; some.len()]], vec![mean.ln()]);
    loop {
        let mut excess = Vec::new();
        for _ in 0..PASSES {
            let mut logs = vec![0.0; some.len()];
            columns.iter().zip(&coefficients).for_each(|(column, &b)| axpy(b, column, &mut logs));
            excess = squares.iter().zip(logs).map(|(square, log)| square * (-log).exp() - 1.0).collect();
            let Some((step, gain)) = Normal::of(&columns, &excess).solve().filter(|(_, gain)| *gain > 0.1)
            else {
                break;
            };
            axpy((some.len() as f64 / gain).sqrt().min(1.0), &step, &mut coefficients);
        }
        let gain = |(_, column): &(usize, Vec<f64>)| {
            let all: Vec<&Vec<f64>> = columns.iter().chain([column]).collect();
            Normal::of(&all, &excess).solve().map_or(0.0, |(_, gain)| gain)
        };
        let bar = (some.len() as f64).ln() * square(&excess) / some.len() as f64;
        let best = unused.iter().map(gain).enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((position, _)) = best.filter(|&(_, gain)| gain > bar) else { break };
        let (index, column) = unused.remove(position);
        used.push(index);
        columns.push(column);
        coefficients.push(0.0);
    }
    let mut variances = vec![0.0; kicks.len()];
    for &i in steps {
        let log: f64 = used.iter().zip(&coefficients[1..]).map(|(&index, b)| b * feature(index, i)).sum();
        variances[i] = length(i) * (coefficients[0] + log).exp();
    }
    variances
}

/// The polynomial drift whose degree leaves the least error.
pub fn flexible(series: &Series, moments: &Moments) -> Expr {
    let factors: Vec<Term> =
        series.varying().into_iter().map(|v| term(series.standardised(v, Jet::of(v).into()))).collect();
    let highest =
        degree_within(factors.len(), DEGREE, MOST_TERMS.min(moments.target.len().saturating_sub(2)));
    let terms: Vec<Expr> = products(&factors, highest).iter().map(Term::expr).collect();
    let columns: Vec<Vec<f64>> = terms.iter().map(|term| moments.column(term)).collect();
    let (kept, factor) = independent(&Normal::of(&columns, &moments.target).curvature);
    let mut gains: Vec<f64> = kept.iter().map(|&j| dot(&columns[j], &moments.target)).collect();
    factor.forward(&mut gains);
    let size = |degree: usize| kept.partition_point(|&j| j < monomials(factors.len(), degree).len());
    // A term that is left out raises the kicks' squares by its gain, and one that is fitted by about one.
    let criterion = |size: &usize| 3.0 * *size as f64 - square(&gains[..*size]);
    let size = (0..=highest).map(size).min_by(|a, b| criterion(a).total_cmp(&criterion(b))).unwrap_or(0);
    gains[size..].fill(0.0);
    factor.backward(&mut gains);
    Expr::sum(kept.iter().zip(gains).map(|(&j, b)| terms[j].clone().times(b.into())))
}
