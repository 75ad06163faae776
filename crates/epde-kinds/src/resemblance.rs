//! Whether series that no differential equation explains look like a map's or a stochastic law's.

use epde_core::Symbols;
use epde_data::GridRun;
use epde_linalg::{Normal, dot};

use crate::Kind;
use crate::candidate::{independent, square};
use crate::expressions::{degree_within, monomials};
use crate::series::Series;

/// The fewest and the most steps that are looked at.
const STEPS: (usize, usize) = (50, 5_000);
/// A map's polynomial leaves less than this share of what a linear one does.
const NONLINEAR: f64 = 0.2;
/// A smooth curve is nearly its own linear extrapolation, which leaves less than this share of its variance.
const SMOOTH: f64 = 0.05;
/// Increments are tested for this many lags, and count as independent below this correlation.
const LAGS: usize = 50;
const INDEPENDENT: f64 = 0.3;

/// The kind of law that some field suggests, if any. White noise and smooth curves suggest none.
pub fn resemblance(symbols: &Symbols, runs: &[GridRun]) -> Option<Kind> {
    let series = Series::new(symbols, runs, 1.5).ok()?;
    let mut steps = series.steps(1, STEPS.0).ok()?;
    steps.truncate(STEPS.1);
    let standard = |variable: usize, offset: usize| {
        let (mean, deviation) = series.moments[variable];
        Vec::from_iter(steps.iter().map(|i| (series.values[variable][i + offset - 1] - mean) / deviation))
    };
    let factors: Vec<Vec<f64>> =
        series.varying().into_iter().flat_map(|v| [standard(v, 0), standard(v, 1)]).collect();
    let mut columns = vec![vec![1.0; steps.len()]];
    for &(lower, factor) in
        &monomials(factors.len(), degree_within(factors.len(), 5, 70.min(steps.len() / 5)))[1..]
    {
        columns.push(columns[lower].iter().zip(&factors[factor]).map(|(a, b)| a * b).collect());
    }
    let is_map = |field: usize| {
        let next = standard(field, 2);
        let (kept, factor) = independent(&Normal::of(&columns, &next).curvature);
        let mut gains: Vec<f64> = kept.iter().map(|&j| dot(&columns[j], &next)).collect();
        factor.forward(&mut gains);
        let linear = square(&next) - square(&gains[..kept.partition_point(|&j| j <= factors.len())]);
        linear > SMOOTH * square(&next) && square(&next) - square(&gains) < NONLINEAR * linear
    };
    let wanders = |field: usize| {
        let (now, next) = (standard(field, 1), standard(field, 2));
        let increments: Vec<f64> = next.iter().zip(&now).map(|(b, a)| b - a).collect();
        let correlation =
            |lag: usize| dot(&increments[lag..], &increments[..increments.len() - lag]) / square(&increments);
        // Noise in the measurements takes the first correlation towards minus a half, where only that noise is left.
        dot(&now, &next) > square(&now) / 2.0
            && (-0.45..INDEPENDENT).contains(&correlation(1))
            && (2..LAGS.min(steps.len() / 4)).all(|lag| correlation(lag).abs() < INDEPENDENT)
    };
    let mut fields = 0..symbols.fields;
    if fields.clone().any(is_map) { Some(Kind::Map) } else { fields.any(wanders).then_some(Kind::Stochastic) }
}
