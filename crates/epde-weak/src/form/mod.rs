//! The weak form: terms integrated against test functions, and the covariance that noise gives them.

mod axis;
mod bias;
mod cover;
mod exact;
mod powers;
mod quadrature;
mod response;
mod run;
mod slabs;
mod switched;
mod thinned;
mod traces;
mod truncation;

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use epde_core::{Expr, Factor, Jet, Measured, Projection, Term, Token};
use epde_diff::{Differentiator, Orders};
use epde_linalg::{Banded, axpy};
use rayon::prelude::*;

use crate::error::WeakError;
use epde_core::observations::Observed;
use exact::Exact;
pub use response::Response;
use response::{Slopes, linearised};
use run::WeakRun;
use slabs::Integrand;
pub use thinned::Thinned;
use traces::Traces;

/// The most values of a back end's derivatives that are held for many terms at once: 160 MiB.
const MOST_HELD: usize = 20 << 20;

/// The projection of terms on the test functions of all runs.
pub struct WeakForm<'a> {
    runs: Vec<WeakRun<'a>>,
    back_end: Option<&'a dyn Differentiator>,
    measured: &'a [Measured],
    /// The highest derivatives that the test functions can take over.
    orders: Orders,
    bandwidth: usize,
    /// Columns that were computed together, until they are asked for.
    prepared: Mutex<HashMap<Term, Vec<f64>>>,
    /// The first failure of the back end, after which columns mean nothing.
    fault: OnceLock<WeakError>,
}

impl<'a> WeakForm<'a> {
    /// Test functions that can take over derivatives up to `orders`, within a multiple of the usual budget.
    pub fn new(
        runs: &'a [Observed],
        orders: Orders,
        budget: f64,
        back_end: Option<&'a dyn Differentiator>,
        measured: &'a [Measured],
    ) -> Result<Self, WeakError> {
        let size = |run: &Observed| run.resolution().iter().product::<usize>() as f64;
        let runs = cover::affordable(runs, budget);
        let total: f64 = runs.iter().copied().map(size).sum();
        let axes = axis::TestAxes::default();
        let runs: Vec<_> = runs
            .into_par_iter()
            .map(|run| WeakRun::new(run, orders, budget * size(run) / total, &axes, back_end))
            .collect();
        let mut runs: Vec<WeakRun> = runs.into_iter().collect::<Result<_, _>>()?;
        runs.iter_mut().for_each(truncation::widen);
        let bandwidth = runs.iter().map(WeakRun::bandwidth).max().unwrap_or(0);
        Ok(Self {
            runs,
            back_end,
            measured,
            orders,
            bandwidth,
            prepared: Mutex::default(),
            fault: OnceLock::new(),
        })
    }

    /// Whether the back end has given every derivative that was asked of it.
    pub fn check(&self) -> Result<(), WeakError> {
        self.fault.get().cloned().map_or(Ok(()), Err)
    }

    /// Whether a run has an axis so short that the field is interpolated along it.
    pub fn is_truncated(&self) -> bool {
        self.runs.iter().any(|run| !truncation::short_axes(run.observed).is_empty())
    }

    fn exact(&self, term: &Term) -> Option<Vec<Exact>> {
        let replace = |factor: &Factor| Factor {
            token: Token::new(self.as_measured(&factor.token.expr), &[]),
            power: factor.power,
        };
        let parts =
            self.back_end.is_none().then(|| Exact::all(&Term::new(term.factors().iter().map(replace))))??;
        // A derivative of a product may be higher than any of its factors', and than the test functions can take.
        let is_taken = |part: &Exact| (0..Orders::AXES).all(|axis| part.orders[axis] <= self.orders[axis]);
        parts.iter().all(is_taken).then_some(parts)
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

    /// Whether the runs are fields that are read through their splines.
    fn has_slabs(&self) -> bool {
        self.back_end.is_none() && self.runs.iter().all(|run| run.axes.len() > 1)
    }

    /// The columns of terms of such runs.
    fn in_slabs(&self, terms: &[&Term]) -> Vec<Vec<f64>> {
        let parts: Vec<Option<Vec<Exact>>> = terms.iter().map(|term| self.exact(term)).collect();
        let exact: Vec<&[Exact]> = parts.iter().flatten().map(Vec::as_slice).collect();
        let others = terms.iter().zip(&parts).filter(|(_, parts)| parts.is_none());
        let exprs = others.map(|(term, _)| self.as_measured(&term.expr()));
        let general: Vec<Integrand> =
            exprs.map(|expr| Integrand::new(expr.clone(), linearised(&expr))).collect();
        let mut columns = vec![Vec::new(); terms.len()];
        for run in &self.runs {
            let mut kinds = [slabs::general(run, &general), slabs::exact(run, &exact)].map(Vec::into_iter);
            for (column, parts) in columns.iter_mut().zip(&parts) {
                column.extend(kinds[usize::from(parts.is_some())].next().into_iter().flatten());
            }
        }
        columns
    }

    /// Prepares the columns of a back end, holding only the derivatives of one term. Terms that read the same ones
    /// follow each other.
    fn one_at_a_time(&self, terms: &[&Term]) {
        let mut terms = Vec::from_iter(terms.iter().map(|&term| (self.as_measured(&term.expr()), term)));
        terms.sort_by_cached_key(|(expr, _)| {
            Vec::from_iter(expr.jets().into_iter().filter(|jet| jet.is_derivative()))
        });
        for (expr, term) in terms {
            self.runs.iter().for_each(|run| run.smooth.retain(&expr.jets()));
            let column = self.general(&expr, &Slopes::new());
            self.prepared().insert(term.clone(), column);
        }
    }

    fn prepared(&self) -> MutexGuard<'_, HashMap<Term, Vec<f64>>> {
        self.prepared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// How the column of a term moves with the noise.
    pub fn response(&self, term: &Term) -> Response {
        let (exact, expr) = (self.exact(term), self.as_measured(&term.expr()));
        let pieces = self.runs.iter().map(|run| match &exact {
            Some(parts) => parts.iter().flat_map(|part| run.blocks.of_exact(part, &run.powers)).collect(),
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
        if let Some(prepared) = self.prepared().remove(term) {
            return prepared;
        }
        if self.has_slabs() {
            return self.in_slabs(&[term]).swap_remove(0);
        }
        match self.exact(term) {
            Some(parts) => {
                let of_run = |run: &WeakRun| {
                    let mut column = vec![0.0; run.len()];
                    parts.iter().for_each(|part| axpy(1.0, &run.exact(part), &mut column));
                    column
                };
                self.runs.iter().flat_map(of_run).collect()
            }
            None => {
                let expr = self.as_measured(&term.expr());
                self.general(&expr, &self.corrections(&expr))
            }
        }
    }

    /// From smooth values alone.
    fn slope(&self, expr: &Expr) -> Vec<f64> {
        if !self.has_slabs() {
            return self.general(&self.as_measured(expr), &Slopes::new());
        }
        let integrand = [Integrand::new(self.as_measured(expr), Slopes::new())];
        self.runs.iter().flat_map(|run| slabs::general(run, &integrand)).flatten().collect()
    }

    fn work(&self) -> usize {
        usize::MAX
    }

    fn prepare(&self, terms: &[&Term]) {
        if terms.len() < 2 {
            return;
        }
        if self.has_slabs() {
            let columns = self.in_slabs(terms);
            return self.prepared().extend(terms.iter().map(|&term| term.clone()).zip(columns));
        }
        let general =
            terms.iter().filter(|term| self.exact(term).is_none()).map(|term| self.as_measured(&term.expr()));
        let mut all: Vec<Jet> = general.flat_map(|expr| jets(&expr, &self.corrections(&expr))).collect();
        all.sort_unstable();
        all.dedup();
        let points: usize = self.runs.iter().map(|run| run.observed.grid().len()).sum();
        if self.back_end.is_some() && all.len() * points > MOST_HELD {
            return self.one_at_a_time(terms);
        }
        self.runs.iter().for_each(|run| drop(run.smooth(&all, &self.fault)));
    }
}
