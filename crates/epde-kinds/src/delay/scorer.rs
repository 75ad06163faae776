//! The scorer of equations with delays.

use epde_core::observations::{Observed, noise_dof};
use epde_core::{Baseline, Candidate, Jet, Model, Projection, ScoreError, Scorer};
use epde_data::arrays::flat;

use crate::KindError;
use crate::collocation::{Clock, Collocation, Record, Variable};

/// A missing sample takes the spline's value, with this many times the variance.
const MISSING: f64 = 1e4;
/// The highest order of a left-hand side. So many samples at the end of a run have no row.
const HIGHEST_ORDER: usize = 3;
const FEWEST_ROWS: usize = 12;
/// Rows are left out from the end where factoring their covariance would take more multiplications than this.
const MOST_WORK: f64 = 3e8;
/// The starts that are tried for a delay.
const STARTS: usize = 150;
/// A first fit integrates an equation over about this many functions of the spline.
const MEMORY: f64 = 4.0;

/// Scores equations on the samples that have some length of history before them, and fits delays up to that length.
pub struct Delayed {
    collocation: Collocation,
    reach: f64,
    /// One over the time that a few functions of the spline span.
    rate: f64,
}

/// The length of the longest run.
pub fn span(runs: &[Observed]) -> f64 {
    let span = |times: &[f64]| times[times.len() - 1] - times[0];
    runs.iter().map(|run| span(run.grid().coordinates(0))).fold(0.0, f64::max)
}

impl Delayed {
    /// The scorer of these fields' equations, for delays up to `reach`.
    pub fn new(runs: &[Observed], fields: usize, reach: f64) -> Result<Self, KindError> {
        let (mut times, mut variables) = (Vec::new(), vec![Variable::default(); runs[0].variables.len()]);
        let (mut rows, mut missing, mut work) = (Vec::new(), vec![0; fields], 0.0);
        for run in runs {
            let (own, first) = (run.grid().coordinates(0), times.len());
            let history = own.partition_point(|&t| t < own[0] + reach).max(1);
            for i in history..own.len().saturating_sub(HIGHEST_ORDER) {
                work += (history as f64).powi(2) / 2.0;
                if work < MOST_WORK || rows.len() < 2 * history {
                    rows.push((first + i, first..first + own.len()));
                    missing
                        .iter_mut()
                        .zip(&run.variables)
                        .for_each(|(count, own)| *count += usize::from(flat(&own.samples)[i].is_nan()));
                }
            }
            times.extend(own);
            for (variable, smoothed) in variables.iter_mut().zip(&run.variables) {
                variable.held |= smoothed.is_held();
                for (i, (&y, &u)) in smoothed.samples.iter().zip(&smoothed.fit).enumerate() {
                    // A sample that is the mean of a block lies at its middle, but a level lasts until the next one.
                    let level = smoothed.surface.mean_level(own[i], own[(i + 1).min(own.len() - 1)]);
                    let (y, u) = level.map_or((y, u), |level| (level, level));
                    let variance =
                        smoothed.noise.variance(u) * smoothed.noise.inflation() / smoothed.weight(i);
                    variable.samples.push(if y.is_nan() { u } else { y });
                    variable.base.push(u);
                    variable
                        .base_variances
                        .push(variance * (smoothed.size as f64 / own.len() as f64).min(1.0));
                    variable.variances.push(if y.is_nan() { MISSING * variance } else { variance });
                }
            }
        }
        if rows.len() < FEWEST_ROWS {
            return Err(KindError::DelayTooLong { delay: reach, span: span(runs) });
        }
        let counts =
            (0..fields).map(|field| ((rows.len() - missing[field]) as f64, noise_dof(runs, field))).collect();
        let record = Record::new(Clock::Time, times, variables, rows);
        let rate = runs[0].resolution()[0] as f64 / (MEMORY * span(&runs[..1]));
        Ok(Self {
            rate,
            collocation: Collocation { record, driving: vec![Vec::new(); fields], counts },
            reach,
        })
    }

    /// The model with each parameter that sets a delay at the best of a grid of values, one after the other. Of
    /// delays that fit about equally, as on a periodic record, the shortest is taken.
    pub(super) fn scanned(&self, model: &Model, open: &[usize]) -> Model {
        let metrics = self.integrated(model);
        let metrics: Vec<&dyn Projection> = metrics.iter().map(Box::as_ref).collect();
        let mut model = model.clone();
        for &slot in open.iter().filter(|_| !metrics.is_empty()) {
            let bounds = model.bounds();
            let (low, high) = (bounds[slot].start().max(0.0), bounds[slot].end().min(self.reach));
            let fit = |i: usize| {
                let held = model.clone().with_table(|table| {
                    table[slot].value = low + (high - low) * (i as f64 + 0.5) / STARTS as f64;
                    open.iter().for_each(|&own| table[own].bounds = table[own].value..=table[own].value);
                });
                held.least_squares(&metrics)
            };
            let fits: Vec<(Model, f64)> = (0..STARTS).filter_map(fit).collect();
            let minima = (0..fits.len()).filter(|&i| {
                fits[i.saturating_sub(1)..fits.len().min(i + 2)].iter().all(|own| own.1 >= fits[i].1)
            });
            let mut minima: Vec<usize> = minima.collect();
            minima.sort_by(|&a, &b| fits[a].1.total_cmp(&fits[b].1));
            minima.truncate(super::ALIASES);
            minima.sort_unstable();
            let starts: Vec<Model> = minima.iter().map(|&i| model.with_values(&fits[i].0.values())).collect();
            let fitted: Vec<Candidate> =
                self.collocation.score(&starts, f64::INFINITY).into_iter().flatten().collect();
            let least = fitted.iter().map(|own| own.chi2).fold(f64::INFINITY, f64::min);
            if let Some(first) =
                fitted.into_iter().find(|own| own.chi2 < least + super::AS_WELL * (least / own.dof).max(1.0))
            {
                model = first.model;
            }
        }
        model
    }

    /// The model with its coefficients from least squares.
    pub(super) fn started(&self, model: &Model) -> Model {
        let metrics = self.integrated(model);
        let fit = (!metrics.is_empty())
            .then(|| model.least_squares(&Vec::from_iter(metrics.iter().map(Box::as_ref))));
        fit.flatten().map_or_else(|| model.clone(), |(fitted, _)| fitted)
    }

    /// Metrics in which least squares fits leaky integrals of the equations. Whole integrals would drift, and hide a delay.
    fn integrated(&self, model: &Model) -> Vec<Box<dyn Projection + '_>> {
        let mut bare = model.equations().to_vec();
        for equation in &mut bare {
            let order = Jet::highest(equation.lhs.expr().jets())[0];
            equation.rhs = vec![(self.rate.powi(order.into()), Jet::of(equation.field).into())];
        }
        self.collocation.linearise(&Model::free(bare))
    }

    /// The fit of one model, which is rough if its χ² stays above `bar`.
    pub(super) fn fit(&self, model: &Model, bar: f64) -> Option<Candidate> {
        self.collocation.score(std::slice::from_ref(model), bar).pop()?
    }
}

impl Scorer for Delayed {
    fn name(&self) -> &str {
        "delayed"
    }

    fn score(&self, models: &[Model], bar: f64) -> Result<Vec<Option<Candidate>>, ScoreError> {
        Ok(self.collocation.score(models, bar))
    }

    fn baseline(&self, fields: &[usize]) -> Result<Option<Baseline>, ScoreError> {
        Ok(Some(self.collocation.baseline(fields)?))
    }
}
