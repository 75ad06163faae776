//! The integral form of a series, u(b) − u(a) = ∫f between neighbouring samples, for runs too short for a spline.
//!
//! The integrals follow a cubic through the samples. Its noise and its error are not modelled, so the form only
//! proposes equations, and the solution judges them.

use std::ops::Range;

use epde_core::{
    Candidate, Factor, Jet, Leaf, Model, Projection, Samples, ScoreError, Scorer, Tensor, Term, Value,
};
use epde_data::{DataError, Grid, GridRun};
use epde_diff::is_held;
use epde_linalg::dot;
use ndarray::{Array1, ArrayD};
use rayon::prelude::*;

/// The steps into which the time between two samples is cut.
pub const STEPS: usize = 5;
/// A difference is weighed as if its noise grew with the field from this share of the field's size on.
const KNEE: f64 = 0.2;

/// The times of a run with those between them.
pub fn nodes(run: &GridRun) -> Vec<f64> {
    let times = run.grid.coordinates(0);
    let between = |pair: &[f64]| {
        std::array::from_fn::<_, STEPS, _>(|i| pair[0] + (pair[1] - pair[0]) * i as f64 / STEPS as f64)
    };
    times.windows(2).flat_map(between).chain(times.last().copied()).collect()
}

/// A jet of a run at some times: of Hermite's cubic with the slopes of parabolas, which Hyman's limit keeps from
/// overshooting where the samples only rise or fall. A held input keeps its steps.
pub fn interpolated(run: &GridRun, jet: Jet, is_input: bool, at: &[f64]) -> Vec<f64> {
    let samples = run.grid.coordinates(0).iter().zip(&run.values[jet.variable]).filter(|(_, y)| !y.is_nan());
    let (t, y): (Vec<f64>, Vec<f64>) = samples.unzip();
    let (held, last) = (t.len() < 2 || (is_input && is_held(&y)), t.len().saturating_sub(1));
    let chord = |i: usize| (y[i + 1] - y[i]) / (t[i + 1] - t[i]);
    let slope = |i: usize| {
        let Some(middle) = (last > 1).then(|| i.clamp(1, last - 1)) else { return chord(0) };
        let (before, after) = (chord(middle - 1), chord(middle));
        let slope = before
            + (after - before) * (2.0 * t[i] - t[middle - 1] - t[middle]) / (t[middle + 1] - t[middle - 1]);
        let limit = 3.0 * before.abs().min(after.abs());
        if before * after > 0.0 && i >= middle {
            (slope * before.signum()).clamp(0.0, limit) * before.signum()
        } else {
            slope
        }
    };
    let value = |&time: &f64| {
        let i = t.partition_point(|&own| own <= time).max(1) - 1;
        if held {
            return if jet.is_derivative() { 0.0 } else { y.get(i).copied().unwrap_or(f64::NAN) };
        }
        let i = i.min(last - 1);
        let (h, s, [a, b]) = (t[i + 1] - t[i], time.clamp(t[0], t[last]) - t[i], [slope(i), slope(i + 1)]);
        let (second, third) = ((3.0 * chord(i) - 2.0 * a - b) / h, (a + b - 2.0 * chord(i)) / (h * h));
        match jet.orders[0] {
            0 => y[i] + s * (a + s * (second + s * third)),
            1 => a + s * (2.0 * second + 3.0 * s * third),
            _ => 2.0 * second + 6.0 * s * third,
        }
    };
    at.iter().map(value).collect()
}

pub struct Integral {
    /// The jets at the middle of each step of all runs in turn. Its own grid only spans their times.
    samples: Samples,
    times: ArrayD<f64>,
    lengths: Vec<f64>,
    /// For each field, the steps between each two of its samples, with a weight.
    rows: Vec<Vec<(Range<usize>, f64)>>,
}

impl Integral {
    pub fn new(runs: &[GridRun], fields: usize, jets: &[Jet]) -> Result<Self, DataError> {
        let nodes: Vec<Vec<f64>> = runs.iter().map(nodes).collect();
        let middles: Vec<Vec<f64>> =
            nodes.iter().map(|run| run.windows(2).map(|t| t[0].midpoint(t[1])).collect()).collect();
        let times = Array1::from(middles.concat());
        let (from, to) =
            times.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), &t| (low.min(t), high.max(t)));
        let mut samples = Samples::new(Grid::new(vec![Array1::linspace(from, to, times.len()).to_vec()])?);
        for &jet in jets {
            let values = runs
                .iter()
                .zip(&middles)
                .flat_map(|(run, at)| interpolated(run, jet, jet.variable >= fields, at));
            samples.insert(jet, Array1::from_iter(values).into_dyn());
        }
        let rows = |field: usize| {
            let values = samples.values(&Jet::of(field).into());
            let (knee, mut first, mut rows) =
                (KNEE * values.pow2().mean().unwrap_or(0.0).sqrt(), 0, Vec::new());
            for (run, middles) in runs.iter().zip(&middles) {
                let present: Vec<(usize, &f64)> =
                    run.values[field].iter().enumerate().filter(|(_, y)| !y.is_nan()).collect();
                let row = |pair: &[(usize, &f64)]| {
                    let [(a, from), (b, to)] = [pair[0], pair[1]];
                    (first + STEPS * a..first + STEPS * b, from.hypot(*to).hypot(knee).recip())
                };
                rows.extend(present.windows(2).map(row));
                first += middles.len();
            }
            rows
        };
        let lengths = nodes.iter().flat_map(|run| run.windows(2).map(|t| t[1] - t[0])).collect();
        Ok(Self { rows: (0..fields).map(rows).collect(), samples, times: times.into_dyn(), lengths })
    }
}

/// The integrals between the samples of one field.
struct Differences<'a>(&'a Integral, usize);

impl Projection for Differences<'_> {
    fn rows(&self) -> usize {
        self.0.rows[self.1].len()
    }

    fn column(&self, term: &Term) -> Vec<f64> {
        let Integral { samples, times, lengths, rows } = self.0;
        let leaf =
            |leaf| if leaf == Leaf::Coordinate(0) { Tensor::from(times.view()) } else { samples.leaf(leaf) };
        // A few samples in a run cannot tell a frequency from its aliases.
        let is_wave =
            |factor: &Factor| !factor.token.constants.is_empty() && factor.token.expr.jets().is_empty();
        let values = if term.factors().iter().any(is_wave) {
            Tensor::number(f64::NAN)
        } else {
            term.expr().evaluate(&leaf)
        };
        let values: Vec<f64> =
            values.broadcast(times.shape()).expect("a value for each step").iter().copied().collect();
        rows[self.1]
            .iter()
            .map(|(steps, weight)| weight * dot(&values[steps.clone()], &lengths[steps.clone()]))
            .collect()
    }
}

impl Scorer for Integral {
    fn name(&self) -> &str {
        "integral"
    }

    fn score(&self, models: &[Model], _: f64) -> Result<Vec<Option<Candidate>>, ScoreError> {
        let fit = |model: &Model| {
            let forms: Vec<_> =
                model.equations().iter().map(|equation| Differences(self, equation.field)).collect();
            let (model, _) =
                model.least_squares(&Vec::from_iter(forms.iter().map(|form| form as &dyn Projection)))?;
            let error = |(equation, form): (&epde_core::Equation, &Differences)| {
                let mut residual = form.column(&equation.lhs);
                let whole = dot(&residual, &residual);
                equation
                    .rhs
                    .iter()
                    .for_each(|(b, term)| epde_linalg::axpy(-b, &form.column(term), &mut residual));
                (dot(&residual, &residual) / whole).sqrt()
            };
            let errors = model.equations().iter().zip(&forms).map(error).collect();
            Some(Candidate::with_errors(model, errors))
        };
        Ok(models.par_iter().map(fit).collect())
    }

    fn linearise(&self, model: &Model) -> Result<Vec<Box<dyn Projection + '_>>, ScoreError> {
        Ok(model
            .equations()
            .iter()
            .map(|equation| Box::new(Differences(self, equation.field)) as _)
            .collect())
    }

    fn separable(&self) -> bool {
        true
    }

    fn rough_samples(&self) -> Option<Samples> {
        Some(self.samples.clone())
    }
}
