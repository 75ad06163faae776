//! The weak χ² as a scorer.

use std::sync::OnceLock;

use epde_core::observations::{Observed, noise_dof};
use epde_core::{Baseline, Candidate, Equation, Jet, Measured, Model, Projection, ScoreError, Scorer, Term};
use epde_diff::{Differentiator, Orders};
use epde_linalg::dot;
use rayon::prelude::*;

use crate::error::WeakError;
use crate::form::WeakForm;
use crate::library::{Library, MANY_ROWS};
use crate::metric::Metric;
use crate::whiten;

/// Below this χ² of doing nothing, for each row, the noise in the columns distorts their ranking.
const NOISY: f64 = 2_000.0;
/// With [`MANY_ROWS`], the covariances of only so few models are held at once.
const FEW: usize = 2;
/// How often the terms of a starting metric are resized in that metric.
const BALANCING_STEPS: usize = 2;
/// The sizes of the highest derivatives in a restart, relative to the left-hand side. Terms that nearly
/// cancel each other can be far larger than it.
const STRENGTHS: [f64; 2] = [2.0, 8.0];
/// A dense form has this many times the usual budget of test functions.
const DENSE: f64 = 4.0;

/// Scores an equation by χ² of its weak residual, under the covariance that the data's noise gives that residual.
///
/// It fits the coefficients. The constants inside terms stay as they are, so fit them first, by
/// [`Model::least_squares`] in what [`linearise`](Scorer::linearise) gives.
pub struct Whitened<'a> {
    runs: &'a [Observed],
    library: Library<'a>,
    /// For each variable, the χ² of its staying constant.
    nulls: Vec<OnceLock<Option<f64>>>,
}

impl<'a> Whitened<'a> {
    /// Test functions that can take over derivatives up to `orders`. With a back end, every term reads that one's
    /// derivatives instead.
    pub fn new(
        runs: &'a [Observed],
        orders: Orders,
        back_end: Option<&'a dyn Differentiator>,
        measured: &'a [Measured],
    ) -> Result<Self, WeakError> {
        Ok(Self::of(runs, WeakForm::new(runs, orders, 1.0, back_end, measured)?))
    }

    /// With the many more test functions that it takes to resolve a coefficient that varies.
    pub fn dense(runs: &'a [Observed], orders: Orders) -> Result<Self, WeakError> {
        Ok(Self::of(runs, WeakForm::new(runs, orders, DENSE, None, &[])?))
    }

    fn of(runs: &'a [Observed], form: WeakForm<'a>) -> Self {
        let nulls = vec![OnceLock::new(); runs.first().map_or(0, |run| run.variables.len())];
        Self { runs, library: Library::new(form), nulls }
    }

    fn null(&self, field: usize) -> Result<f64, WeakError> {
        let null = self.nulls[field].get().copied().unwrap_or_else(|| {
            let equation = Equation { field, lhs: Jet::along(field, 0, 1).into(), rhs: Vec::new() };
            let column = Metric::of(&self.library, &equation).map(|metric| metric.column(&equation.lhs));
            *self.nulls[field].get_or_init(|| column.map(|column| dot(&column, &column)))
        });
        self.library.form().check()?;
        null.filter(|null| null.is_finite()).ok_or(WeakError::OutOfRange)
    }

    /// An equation whose terms are each `strength` times as large as its left-hand side. It is no model: its metric
    /// ignores the waves at which these terms are all noise.
    fn balanced(&self, field: usize, lhs: &Term, jets: &[Jet], strength: f64) -> Equation {
        let terms: Vec<Term> =
            [lhs.clone()].into_iter().chain(jets.iter().copied().map(Term::from)).collect();
        let columns = self.library.columns.of(&Vec::from_iter(&terms));
        let size = |column: &[f64]| dot(column, column).sqrt();
        let mut sizes: Vec<f64> = columns.iter().map(|column| size(column)).collect();
        let equation = |sizes: &[f64], strength: f64| {
            let rhs = terms
                .iter()
                .zip(sizes)
                .skip(1)
                .map(|(term, size)| (strength * sizes[0] / size, term.clone()));
            Equation { field, lhs: lhs.clone(), rhs: rhs.collect() }
        };
        // Noise swells the plain size of a high derivative, but not its size in its own metric.
        for _ in 0..BALANCING_STEPS {
            let Some(metric) = Metric::of(&self.library, &equation(&sizes, 1.0)) else { break };
            sizes = columns.iter().map(|column| size(&metric.apply(column))).collect();
        }
        equation(&sizes, strength)
    }
}

impl Scorer for Whitened<'_> {
    fn name(&self) -> &str {
        "whitened"
    }

    fn score(&self, models: &[Model], bar: f64) -> Result<Vec<Option<Candidate>>, ScoreError> {
        if models.len() > FEW && self.library.form().rows() > MANY_ROWS {
            let batches = models.chunks(FEW).map(|batch| self.score(batch, bar));
            return Ok(batches.collect::<Result<Vec<_>, _>>()?.concat());
        }
        let equations: Vec<&Equation> = models.iter().flat_map(Model::equations).collect();
        let mut all = self.library.parts(&equations).into_iter();
        let parts: Vec<Vec<_>> =
            models.iter().map(|model| all.by_ref().take(model.equations().len()).collect()).collect();
        self.library.form().check()?;
        Ok(models
            .par_iter()
            .zip(parts)
            .map(|(model, parts)| whiten::fit(&self.library, model, &parts, bar))
            .collect())
    }

    fn baseline(&self, fields: &[usize]) -> Result<Option<Baseline>, ScoreError> {
        // A bound on what a short axis misses is no estimate that a small χ² could revise.
        let bounded = self.library.form().is_truncated();
        let dof = |&field: &usize| if bounded { f64::INFINITY } else { noise_dof(self.runs, field) };
        Ok(Some(Baseline {
            rows: (fields.len() * self.library.form().rows()) as f64,
            noise_dof: fields.iter().map(dof).sum(),
            null: fields.iter().map(|&field| self.null(field)).sum::<Result<_, _>>()?,
        }))
    }

    fn linearise(&self, model: &Model) -> Result<Vec<Box<dyn Projection + '_>>, ScoreError> {
        let mut metrics = Vec::<Box<dyn Projection>>::new();
        for equation in model.equations() {
            let noisy = self.null(equation.field)? < NOISY * self.library.form().rows() as f64;
            let Some(metric) = Metric::of(&self.library, equation) else { return Ok(Vec::new()) };
            metrics.push(Box::new(Metric { noisy, ..metric }));
        }
        Ok(metrics)
    }

    fn separable(&self) -> bool {
        true
    }

    /// In the metric of a derivative alone, the slowest waves of the other terms' noise would outweigh a long
    /// record's signal, so the first start holds the field too. The highest derivatives in space are all noise at
    /// short waves, which hides a law that holds them, so the others hold those.
    fn starts(&self, field: usize, lhs: &Term, terms: &[Term]) -> Vec<Equation> {
        let highest = |axis: usize| {
            let pure = |jet: &Jet| *jet == Jet::along(field, axis, jet.orders[axis]) && jet.is_derivative();
            terms.iter().filter_map(Term::as_jet).filter(pure).max()
        };
        let highest: Vec<Jet> = (1..Orders::AXES).filter_map(highest).collect();
        let strengths = STRENGTHS.into_iter().filter(|_| !highest.is_empty());
        let others = strengths.map(|strength| self.balanced(field, lhs, &highest, strength));
        [self.balanced(field, lhs, &[Jet::of(field)], 1.0)].into_iter().chain(others).collect()
    }
}
