//! The whitened fit of a model.
//!
//! The weak residual r(b) moves with the noise, with a covariance V(b) that depends on the coefficients.
//! Minimising χ² = rᵀV⁻¹r over both removes the bias that noisy columns give least squares.

use std::cell::OnceCell;

use epde_core::{Candidate, Model, constant_columns};
use epde_data::arrays::GRAIN;
use epde_linalg::{LeastSquares, LevenbergMarquardt, Normal, axpy, dot};
use rayon::prelude::*;

use crate::library::{Library, Parts, weights};
use crate::metric::Metric;

const STEPS: usize = 12;
const ATTEMPTS: usize = 3;
/// A fit has converged when a step promises less than this, in units of the residual variance.
const CONVERGED: f64 = 0.02;

/// Minimises χ² over the parameters that stand outside the terms. It ends early once χ² cannot get below `bar`.
pub fn fit(library: &Library, model: &Model, parts: &[Parts], bar: f64) -> Option<Candidate> {
    let (problem, values) = (Problem { library, parts, bar }, model.values());
    let table = model.bounds().into_iter().zip(model.inner_parameters()).zip(&values);
    let bounds: Vec<_> =
        table.map(|((bounds, inner), &value)| if inner { value..=value } else { bounds }).collect();
    let method = LevenbergMarquardt { bounds: &bounds, steps: STEPS, attempts: ATTEMPTS };
    problem.candidate(method.minimise(&problem, values, problem.at(model.clone())?)?.point)
}

struct Problem<'a> {
    library: &'a Library<'a>,
    parts: &'a [Parts],
    bar: f64,
}

/// A model, with each of its equations whitened.
struct Point<'a> {
    model: Model,
    equations: Vec<Residual<'a>>,
    chi2: f64,
}

/// An equation's residual, in its own metric.
struct Residual<'a> {
    parts: &'a Parts,
    weights: Vec<f64>,
    metric: Metric<'a>,
    white: Vec<f64>,
    columns: OnceCell<Vec<Vec<f64>>>,
}

impl<'a> Problem<'a> {
    fn at(&self, model: Model) -> Option<Point<'a>> {
        let residual = |(equation, parts): (_, &'a Parts)| {
            let weights = weights(equation);
            let metric = Metric { library: self.library, factor: parts.factor(&weights)?, noisy: false };
            let white = metric.apply(&parts.residual(&weights));
            Some(Residual { parts, weights, metric, white, columns: OnceCell::new() })
        };
        let equations: Vec<Residual> =
            model.equations().iter().zip(self.parts).map(residual).collect::<Option<_>>()?;
        let chi2: f64 = equations.iter().map(|residual| dot(&residual.white, &residual.white)).sum();
        chi2.is_finite().then_some(Point { model, equations, chi2 })
    }

    fn candidate(&self, point: Point) -> Option<Candidate> {
        let free = point.model.movable();
        let covariance = point.normal(true)?.covariance_of(&free)?;
        let dof = point.equations[0].white.len() as f64 - free.len() as f64 / point.equations.len() as f64;
        let square = |column: &[f64]| dot(column, column);
        let each =
            |measure: &dyn Fn(&Residual) -> f64| point.equations.iter().map(measure).collect::<Vec<f64>>();
        let shares = point.equations.iter().flat_map(|Residual { parts, weights, .. }| {
            let sizes = parts.columns.iter().zip(weights).skip(1);
            sizes.map(|(column, weight)| weight.abs() * (square(column) / square(&parts.columns[0])).sqrt())
        });
        Some(Candidate {
            misfits: each(&|r| square(&r.white) / dof.max(1.0)),
            unexplained: each(&|r| square(&r.parts.residual(&r.weights)) / square(&r.parts.columns[0])),
            signal: each(&|r| square(&r.metric.apply(&r.parts.columns[0]))).iter().sum(),
            shares: shares.collect(),
            covariance: Some(covariance),
            chi2: point.chi2,
            dof: dof * point.equations.len() as f64,
            model: point.model,
        })
    }
}

impl Point<'_> {
    /// The normal equations of the parameters, through the coefficients and perhaps the constants inside terms.
    fn normal(&self, inner: bool) -> Option<Normal> {
        let of_equation = |(index, residual): (usize, &Residual)| {
            let rhs = &self.model.equations()[index].rhs;
            let slopes = if inner { constant_columns(&residual.metric, rhs) } else { Vec::new() };
            let columns: Vec<_> =
                residual.columns.get_or_init(|| residual.denoised_columns()).iter().chain(&slopes).collect();
            Normal::of(&columns, &residual.white)
                .chained(&self.model.slopes(&self.model.numbers(index)[..columns.len()]))
        };
        self.equations.iter().enumerate().map(of_equation).reduce(|sum, next| sum + next)
    }
}

impl Residual<'_> {
    /// The whitened columns, less the noise that they share with the residual. Their product with the
    /// residual is the exact gradient of χ², the change of the covariance included.
    fn denoised_columns(&self) -> Vec<Vec<f64>> {
        let (Self { parts, weights, metric, .. }, mut multipliers) = (self, self.white.clone());
        metric.factor.backward(&mut multipliers);
        let mut columns: Vec<Vec<f64>> = parts.columns.iter().map(|column| column.to_vec()).collect();
        let pairs: Vec<(usize, usize)> =
            (1..weights.len()).flat_map(|i| (0..=i).map(move |j| (i, j))).collect();
        let shared = |&(i, j): &(usize, usize)| parts.covariance(i, j).mul_vec(&multipliers);
        let together = (GRAIN / 8).div_ceil(multipliers.len());
        let shared: Vec<Vec<f64>> = pairs.par_iter().with_min_len(together).map(shared).collect();
        for (&(i, j), shared) in pairs.iter().zip(&shared) {
            axpy(-weights[j] / 2.0, shared, &mut columns[i]);
            if j < i {
                axpy(-weights[i] / 2.0, shared, &mut columns[j]);
            }
        }
        columns[1..].par_iter().with_min_len(together).map(|column| metric.apply(column)).collect()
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

    fn linearise(&self, point: &Point) -> Option<Normal> {
        point.normal(false)
    }

    fn is_settled(&self, Point { equations, chi2, .. }: &Point, gain: f64) -> bool {
        let variance = chi2 / (equations.len() * equations[0].white.len()) as f64;
        gain < CONVERGED * variance.max(1.0) || (gain < 0.02 * chi2 && chi2 - 5.0 * gain > self.bar)
    }
}
