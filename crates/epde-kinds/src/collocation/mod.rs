//! The χ² of an equation that should hold at each sample of a series: the scorer of maps and of delays.
//!
//! The residual r moves with the noise of every sample that it reads, so its covariance is V = JΣJᵀ + Q, with Q for
//! any noise that drives the system. rᵀV⁻¹r is, to first order, the least χ² by which the samples must move for the
//! equation to hold. Minimising it fits the states and the parameters together: the model of Gauss and Helmert.

mod linear;
mod record;

use epde_core::{Baseline, Candidate, Design, Equation, Expr, Jet, Leaf, Model, Projection, Term, Value};
use epde_linalg::{Banded, BandedCholesky, LeastSquares, LevenbergMarquardt, Normal, axpy, dot};
use rayon::prelude::*;

pub use self::linear::{Effects, Linear};
pub use self::record::{Clock, Record, Variable, window};
use crate::KindError;
use crate::candidate::{Fit, candidate, square};
use crate::expressions::residual;

const STEPS: usize = 20;
const ATTEMPTS: usize = 4;
/// A fit has converged when a step promises less than this, in units of the residual variance.
const CONVERGED: f64 = 0.02;
/// The share added to the covariance's diagonal, which keeps it definite in rounding.
const JITTER: f64 = 1e-11;

pub struct Collocation {
    pub record: Record,
    /// For each field, the variance at each row of the noise that drives it. It may be empty.
    pub driving: Vec<Vec<f64>>,
    /// For each field, how many rows count, and the degrees of freedom of its noise.
    pub counts: Vec<(f64, f64)>,
}

/// The columns in which one equation's residual is white.
pub struct Metric<'a> {
    record: &'a Record,
    midway: bool,
    factor: BandedCholesky,
}

/// An equation's residual, in its own metric.
struct Residual<'a> {
    metric: Metric<'a>,
    effects: Vec<Effects>,
    raw: Vec<f64>,
    white: Vec<f64>,
}

impl Collocation {
    /// The lower triangle of a covariance is factored, unless it is not finite.
    pub fn factor(mut sum: Banded) -> Option<BandedCholesky> {
        (0..sum.size()).for_each(|i| sum.add(i, i, JITTER * sum.get(i, i)));
        sum.cholesky().ok()
    }

    fn residual(&self, equation: &Equation) -> Option<Residual<'_>> {
        let record = &self.record;
        // A centred odd derivative on a sample is blind to the shortest wave, and so is an even one between samples.
        let midway = record.clock == Clock::Time && Jet::highest(equation.lhs.expr().jets())[0] % 2 == 1;
        let linear = Linear::new(record, &residual(equation), midway);
        if !square(&linear.values).is_finite() {
            return None;
        }
        let effects: Vec<Effects> =
            (0..record.variables.len()).map(|variable| linear.effects(variable)).collect();
        let mut sum = Banded::zeros(record.rows.len(), effects.iter().map(Effects::bandwidth).max()?);
        effects.iter().zip(&record.variables).for_each(|(own, v)| own.add_covariance(&v.variances, &mut sum));
        for variances in [&linear.second_order, &self.driving[equation.field]] {
            variances.iter().enumerate().for_each(|(row, &variance)| sum.add(row, row, variance));
        }
        let metric = Metric { record, midway, factor: Self::factor(sum)? };
        Some(Residual { white: metric.apply(linear.values.clone()), raw: linear.values, metric, effects })
    }

    pub fn score(&self, models: &[Model], bar: f64) -> Vec<Option<Candidate>> {
        models.par_iter().map(|model| Problem { scorer: self, bar }.fit(model)).collect()
    }

    pub fn baseline(&self, fields: &[usize]) -> Result<Baseline, KindError> {
        let null = |&field: &usize| {
            let equation = Equation { field, lhs: Jet::along(field, 0, 1).into(), rhs: Vec::new() };
            let own = self.residual(&equation).ok_or(KindError::OutOfRange)?;
            Ok(own.metric.signal(own.raw).1)
        };
        Ok(Baseline {
            rows: fields.iter().map(|&field| self.counts[field].0).sum(),
            noise_dof: fields.iter().map(|&field| self.counts[field].1).sum(),
            null: fields.iter().map(null).sum::<Result<_, KindError>>()?,
        })
    }

    pub fn linearise(&self, model: &Model) -> Vec<Box<dyn Projection + '_>> {
        let metric = |equation| Some(Box::new(self.residual(equation)?.metric) as Box<dyn Projection>);
        model.equations().iter().map(metric).collect::<Option<_>>().unwrap_or_default()
    }
}

impl Metric<'_> {
    fn raw(&self, term: &Term) -> Vec<f64> {
        Linear::new(self.record, &term.expr(), self.midway).values
    }

    fn apply(&self, mut column: Vec<f64>) -> Vec<f64> {
        self.factor.forward(&mut column);
        column
    }

    /// The square of a left-hand side, plain and whitened. A map that does nothing keeps to its mean.
    fn signal(&self, column: Vec<f64>) -> (f64, f64) {
        let left = |mut column: Vec<f64>, constant: Vec<f64>| {
            if self.record.clock == Clock::Steps {
                axpy(-dot(&column, &constant) / square(&constant), &constant, &mut column);
            }
            square(&column)
        };
        let ones = vec![1.0; column.len()];
        (left(column.clone(), ones.clone()), left(self.apply(column), self.apply(ones)))
    }
}

impl Projection for Metric<'_> {
    fn rows(&self) -> usize {
        self.factor.size()
    }

    fn column(&self, term: &Term) -> Vec<f64> {
        self.apply(self.raw(term))
    }

    fn regression(&self, lhs: &Term, terms: &[Term]) -> (Design, Vec<f64>) {
        let columns: Vec<Vec<f64>> = terms.par_iter().map(|term| self.raw(term)).collect();
        (Design::whitened(&Vec::from_iter(columns.iter().map(Vec::as_slice)), &self.factor), self.column(lhs))
    }
}

struct Problem<'a> {
    scorer: &'a Collocation,
    bar: f64,
}

struct Point<'a> {
    model: Model,
    equations: Vec<Residual<'a>>,
    chi2: f64,
}

impl<'a> Problem<'a> {
    fn at(&self, model: Model) -> Option<Point<'a>> {
        let equations: Vec<Residual> =
            model.equations().iter().map(|equation| self.scorer.residual(equation)).collect::<Option<_>>()?;
        let chi2: f64 = equations.iter().map(|own| square(&own.white)).sum();
        chi2.is_finite().then_some(Point { model, equations, chi2 })
    }

    fn fit(&self, model: &Model) -> Option<Candidate> {
        let method = LevenbergMarquardt { bounds: &model.bounds(), steps: STEPS, attempts: ATTEMPTS };
        let end = method.minimise(self, model.values(), self.at(model.clone())?)?;
        let fit = |(equation, Residual { metric, raw, white, .. }): (&Equation, &Residual)| {
            let (plain, signal) = metric.signal(metric.raw(&equation.lhs));
            let share = |(coefficient, term): &(f64, Term)| {
                coefficient.abs() * (square(&metric.raw(term)) / plain).sqrt()
            };
            Fit {
                chi2: square(white),
                rows: self.scorer.counts[equation.field].0,
                signal,
                unexplained: square(raw) / plain,
                shares: equation.rhs.iter().map(share).collect(),
            }
        };
        let fits = end.point.model.equations().iter().zip(&end.point.equations).map(fit).collect();
        candidate(end.point.model, fits, &end.normal)
    }
}

impl<'a> LeastSquares for Problem<'a> {
    type Point = Point<'a>;

    fn point(&self, parameters: &[f64], from: &Point) -> Option<Point<'a>> {
        self.at(from.model.with_values(parameters))
    }

    fn cost(&self, point: &Point) -> f64 {
        point.chi2
    }

    /// The slopes are taken at the fitted states. That gives the gradient of χ², the change of V included.
    fn linearise(&self, Point { model, equations, .. }: &Point) -> Option<Normal> {
        let (record, values) = (&self.scorer.record, model.values());
        let of_equation = |(index, Residual { metric, effects, white, .. }): (usize, &Residual)| {
            let mut multipliers = white.clone();
            metric.factor.backward(&mut multipliers);
            let state = |(variable, effects): (&Variable, &Effects)| {
                let mut states = variable.samples.clone();
                effects.correct(&variable.variances, &multipliers, &mut states);
                states
            };
            let states: Vec<Vec<f64>> = record.variables.iter().zip(effects).map(state).collect();
            let [lhs, rhs] = model.sides(index);
            let excess = rhs.plus(lhs.times((-1.0).into()));
            let column = |slot: usize| {
                let slope: Expr = excess.partial(Leaf::Slot(slot)).with_slots(|slot| values[slot].into());
                let read = record.read(&slope, metric.midway);
                let fitted: Vec<Vec<f64>> =
                    read.readings.iter().map(|own| own.of(&states[own.variable])).collect();
                let column = read.values(&read.expr, white.len(), |i| &fitted[i]);
                // A fitted state may lie just outside a function's domain.
                metric.apply(column.into_iter().map(|x| if x.is_finite() { x } else { 0.0 }).collect())
            };
            Normal::of(&Vec::from_iter((0..values.len()).map(column)), white)
        };
        equations.iter().enumerate().map(of_equation).reduce(|sum, next| sum + next)
    }

    fn is_settled(&self, Point { equations, chi2, .. }: &Point, gain: f64) -> bool {
        let variance = chi2 / (equations.len() * equations[0].white.len()) as f64;
        gain < CONVERGED * variance.max(1.0) || chi2 - 5.0 * gain > self.bar
    }
}
