//! The weak form: terms integrated against test functions, and the covariance that noise gives them.

mod axis;
mod cover;
mod exact;
mod powers;
mod quadrature;
mod response;
mod run;
mod switched;
mod thinned;
mod traces;

use std::sync::OnceLock;

use epde_core::{Expr, Factor, Jet, Measured, Projection, Term, Token};
use epde_diff::{Differentiator, Orders};
use epde_linalg::Banded;
use rayon::prelude::*;

use crate::error::WeakError;
use epde_core::observations::Observed;
use exact::Exact;
pub use response::Response;
use response::{Slopes, linearised};
use run::WeakRun;
pub use thinned::Thinned;
use traces::Traces;

/// The projection of terms on the test functions of all runs.
pub struct WeakForm<'a> {
    runs: Vec<WeakRun<'a>>,
    back_end: Option<&'a dyn Differentiator>,
    measured: &'a [Measured],
    bandwidth: usize,
    /// The first failure of the back end, after which columns mean nothing.
    fault: OnceLock<WeakError>,
}

impl<'a> WeakForm<'a> {
    /// Test functions that can take over derivatives up to `orders`.
    pub fn new(
        runs: &'a [Observed],
        orders: Orders,
        back_end: Option<&'a dyn Differentiator>,
        measured: &'a [Measured],
    ) -> Result<Self, WeakError> {
        let size = |run: &Observed| run.resolution().iter().product::<usize>() as f64;
        let total: f64 = runs.iter().map(size).sum();
        let axes = axis::TestAxes::default();
        let runs: Vec<_> = runs
            .par_iter()
            .map(|run| WeakRun::new(run, orders, size(run) / total, &axes, back_end))
            .collect();
        let runs: Vec<WeakRun> = runs.into_iter().collect::<Result<_, _>>()?;
        let bandwidth = runs.iter().map(WeakRun::bandwidth).max().unwrap_or(0);
        Ok(Self { runs, back_end, measured, bandwidth, fault: OnceLock::new() })
    }

    /// Whether the back end has given every derivative that was asked of it.
    pub fn check(&self) -> Result<(), WeakError> {
        self.fault.get().cloned().map_or(Ok(()), Err)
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
        Measured::applied(self.measured, expr)
    }

    /// A named back end's derivatives stand as they are; the spline's are corrected to first order.
    fn corrections(&self, expr: &Expr) -> Slopes {
        if self.back_end.is_none() { linearised(expr) } else { Slopes::new() }
    }

    /// The column of an expression, with these corrections.
    fn general(&self, expr: &Expr, corrections: &Slopes) -> Vec<f64> {
        let jets = jets(expr, corrections);
        self.runs
            .iter()
            .flat_map(|run| run.general(&run.smooth(&jets, &self.fault), expr, corrections))
            .collect()
    }

    /// How the column of a term moves with the noise.
    pub fn response(&self, term: &Term) -> Response {
        let (exact, expr) = (self.exact(term), self.as_measured(&term.expr()));
        let pieces = self.runs.iter().map(|run| match &exact {
            Some(exact) => run.blocks.of_exact(exact, &run.powers),
            None => run.blocks.of_general(&expr, run.observed),
        });
        Response(pieces.collect())
    }

    /// The covariance of two columns plus its transpose.
    pub fn covariance(&self, left: &Response, right: &Response) -> Banded {
        let (mut sum, mut offset) = (Banded::zeros(self.rows(), self.bandwidth), 0);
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
}

/// What an expression and its corrections read.
fn jets(expr: &Expr, corrections: &Slopes) -> Vec<Jet> {
    corrections.values().chain([expr]).flat_map(Expr::jets).collect()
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
                self.general(&expr, &self.corrections(&expr))
            }
        }
    }

    /// From smooth values alone.
    fn slope(&self, expr: &Expr) -> Vec<f64> {
        self.general(&self.as_measured(expr), &Slopes::new())
    }

    fn work(&self) -> usize {
        usize::MAX
    }

    fn prepare(&self, terms: &[&Term]) {
        if terms.len() < 2 {
            return;
        }
        let general =
            terms.iter().filter(|term| self.exact(term).is_none()).map(|term| self.as_measured(&term.expr()));
        let mut all: Vec<Jet> = general.flat_map(|expr| jets(&expr, &self.corrections(&expr))).collect();
        all.sort_unstable();
        all.dedup();
        self.runs.iter().for_each(|run| drop(run.smooth(&all, &self.fault)));
    }
}
