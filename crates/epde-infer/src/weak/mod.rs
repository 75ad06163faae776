//! The weak form: terms integrated against test functions, and the covariance that noise gives them.

mod axis;
mod cover;
mod exact;
mod powers;
mod quadrature;
mod response;
mod run;
mod traces;

use std::f64::consts::FRAC_PI_2;

use epde_core::{Expr, Factor, Jet, Leaf, Projection, Samples, Term, Token};
use epde_diff::{Differentiator, Orders};
use epde_linalg::Banded;
use rayon::prelude::*;

use crate::{InferError, Measured, Options};
use epde_core::observations::Observed;
use exact::Exact;
use response::{Piece, Slopes, linearised};
use run::WeakRun;
use traces::Traces;

/// How a term's column moves with the noise, in each run.
pub struct Response(Vec<Vec<Piece>>);

/// The projection of terms on the test functions of all runs.
pub struct WeakForm<'a> {
    runs: Vec<WeakRun<'a>>,
    back_end: Option<&'a dyn Differentiator>,
    measured: &'a [Measured],
    bandwidth: usize,
}

impl<'a> WeakForm<'a> {
    /// Test functions that can take over derivatives up to `orders`.
    pub fn new(runs: &'a [Observed], orders: Orders, options: &'a Options) -> Result<Self, InferError> {
        let size = |run: &Observed| run.resolution().iter().product::<usize>() as f64;
        let total: f64 = runs.iter().map(size).sum();
        let runs: Vec<_> = runs.par_iter().map(|run| WeakRun::new(run, orders, size(run) / total)).collect();
        let runs: Vec<WeakRun> = runs.into_iter().collect::<Result<_, _>>()?;
        let bandwidth = runs.iter().map(WeakRun::bandwidth).max().unwrap_or(0);
        Ok(Self { runs, back_end: options.differentiator, measured: &options.measured, bandwidth })
    }

    fn exact(&self, term: &Term) -> Option<Exact> {
        let replace = |factor: &Factor| Factor {
            token: Token::new(self.as_measured(&factor.token.expr), &[]),
            power: factor.power,
        };
        self.back_end.is_none().then(|| Exact::of(&Term::new(term.factors().iter().map(replace)))).flatten()
    }

    /// The expression with measured derivatives in place of computed ones.
    fn as_measured(&self, expr: &Expr) -> Expr {
        expr.evaluate(&|leaf| match leaf {
            Leaf::Jet(jet) => self
                .measured
                .iter()
                .filter_map(|measured| measured.replace(jet))
                .min_by_key(|jet| jet.orders.total())
                .unwrap_or(jet)
                .into(),
            other => other.into(),
        })
    }

    /// A named back end's derivatives stand as they are; the spline's are corrected to first order.
    fn corrections(&self, expr: &Expr) -> Slopes {
        if self.back_end.is_none() { linearised(expr) } else { Slopes::new() }
    }

    /// Computes the derivatives that the columns of these terms read.
    pub fn prepare<'t>(&mut self, terms: impl Iterator<Item = &'t Term>) -> Result<(), InferError> {
        let general = terms.filter(|term| self.exact(term).is_none());
        let parts = general
            .map(|term| self.as_measured(&term.expr()))
            .flat_map(|expr| self.corrections(&expr).into_values().chain([expr]));
        let mut jets: Vec<Jet> = parts.flat_map(|part| part.jets()).collect();
        jets.sort_unstable();
        jets.dedup();
        self.runs.iter_mut().try_for_each(|run| run.supply(&jets, self.back_end))
    }

    /// The column of an expression whose derivatives have been prepared, from smooth values alone.
    pub fn project(&self, expr: &Expr) -> Vec<f64> {
        self.runs.iter().flat_map(|run| run.general(&self.as_measured(expr), &Slopes::new())).collect()
    }

    /// How the column of a term moves with the noise.
    pub fn response(&mut self, term: &Term) -> Response {
        let (exact, expr) = (self.exact(term), self.as_measured(&term.expr()));
        let pieces = self.runs.iter_mut().map(|run| match &exact {
            Some(exact) => run.blocks.of_exact(exact, &run.powers),
            None => run.blocks.of_general(&expr, run.observed),
        });
        Response(pieces.collect())
    }

    /// The covariance of two columns plus its transpose.
    pub fn covariance(&self, left: &Response, right: &Response) -> Banded {
        let (mut sum, mut offset) = (self.zero_covariance(), 0);
        for ((run, left), right) in self.runs.iter().zip(&left.0).zip(&right.0) {
            run.add_covariance(left, right, offset, &mut sum);
            offset += run.len();
        }
        sum
    }

    /// The traces of the products of a symmetric matrix with covariances of columns.
    pub fn traces(&self, matrix: &Banded) -> Traces<'_> {
        Traces::new(&self.runs, matrix)
    }

    /// A matrix of zeros with the band of every covariance.
    pub fn zero_covariance(&self) -> Banded {
        Banded::zeros(self.rows(), self.bandwidth)
    }

    /// Angular frequencies along an axis, close enough together that one is within a fit's reach of any
    /// wave, up to the highest that the test functions see.
    pub fn resolved_frequencies(&self, axis: usize) -> impl Iterator<Item = f64> + use<> {
        let longest = self.runs.iter().map(|run| run.extent(axis)).max_by(|a, b| a.0.total_cmp(&b.0));
        let (length, functions) = longest.unwrap_or((1.0, 0));
        (2..3 * functions / 2).map(move |k| k as f64 * FRAC_PI_2 / length)
    }

    /// The smooth values of a variable or derivative on a coarse grid of each run.
    pub fn outline(&mut self, jet: Jet) -> Vec<&Samples> {
        self.runs.iter_mut().for_each(|run| run.observed.supply(&mut run.blocks.samples, &[jet]));
        self.runs.iter().map(|run| &run.blocks.samples).collect()
    }
}

impl Projection for WeakForm<'_> {
    fn rows(&self) -> usize {
        self.runs.iter().map(WeakRun::len).sum()
    }

    fn column(&self, term: &Term) -> Vec<f64> {
        match self.exact(term) {
            Some(exact) => self.runs.iter().flat_map(|run| run.exact(&exact)).collect(),
            None => {
                let expr = self.as_measured(&term.expr());
                let corrections = self.corrections(&expr);
                self.runs.iter().flat_map(|run| run.general(&expr, &corrections)).collect()
            }
        }
    }
}
