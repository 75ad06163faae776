//! The fit of an equation that is linear in its unknowns.

use std::collections::BTreeMap;

use epde_core::observations::Observed;
use epde_core::{Equation, Expr, Jet, Leaf, Model, Projection, Samples, Scorer, Sketch, Tensor, Term};
use epde_data::Grid;
use epde_diff::Orders;
use epde_linalg::{Normal, axpy, dot};
use epde_weak::Whitened;
use ndarray::{Array2, aview1, s};
use rayon::prelude::*;

use super::Unknown;
use super::basis::Basis;
use super::evidence::{Posterior, posterior};
use crate::error::InferError;
use crate::outcome::{Estimate, Function};

/// How often the metric is renewed.
const PASSES: usize = 3;
/// The most points of a function that a result lists on each of one, two and three axes.
const LISTED: [usize; 3] = [256, 64, 16];

/// The weak form of some runs, with more test functions than constants need.
pub struct Problem<'a> {
    pub runs: &'a [Observed],
    pub scorer: Whitened<'a>,
}

/// An equation with its unknowns fitted.
pub struct Fitted {
    /// The terms that no unknown stands in.
    pub known: Equation,
    pub unknowns: Vec<Unknown>,
    pub posterior: Posterior,
    pub rows: f64,
}

impl<'a> Problem<'a> {
    /// For derivatives up to these orders. Every test function vanishes at the ends of every axis.
    pub fn new(runs: &'a [Observed], highest: Orders) -> Result<Self, InferError> {
        let orders =
            Orders(std::array::from_fn(|axis| highest[axis].max(u8::from(axis < runs[0].grid().ndim()))));
        Ok(Self { runs, scorer: Whitened::dense(runs, orders)? })
    }

    /// The columns in the metric of an equation.
    pub fn metric(&self, equation: &Equation) -> Result<Option<Box<dyn Projection + '_>>, InferError> {
        Ok(self.scorer.linearise(&Model::free(vec![equation.clone()]))?.pop())
    }

    /// For each unknown, the columns of the first so many members of its basis.
    pub fn columns(&self, sketch: &dyn Sketch, unknowns: &[Unknown], most: usize) -> Vec<Vec<Vec<f64>>> {
        let parts = || unknowns.iter().flat_map(|unknown| &unknown.parts);
        let axes = (0..self.runs[0].grid().ndim()).map(Leaf::Coordinate);
        let leaves = axes.chain(Term::jets_of(parts().map(|part| &part.2)).into_iter().map(Leaf::Jet));
        let leaves: BTreeMap<Leaf, Vec<f64>> = leaves.map(|leaf| (leaf, sketch.values(leaf))).collect();
        let values = |expr: &Expr| -> Vec<f64> {
            let values: Tensor = expr.evaluate(&|leaf| aview1(&leaves[&leaf]).into_dyn().into());
            values.broadcast(vec![sketch.points()]).into_iter().flatten().copied().collect()
        };
        let terms: BTreeMap<&Term, Vec<f64>> =
            parts().map(|(_, _, term)| (term, values(&term.expr()))).collect();
        let mut columns = vec![Vec::new(); unknowns.len()];
        for axes in std::collections::BTreeSet::from_iter(unknowns.iter().map(|unknown| &unknown.axes)) {
            let alike = Vec::from_iter((0..unknowns.len()).filter(|&i| unknowns[i].axes == *axes));
            let of_member = |member: &Expr| {
                let mut derivatives = BTreeMap::new();
                let column = |&i: &usize| {
                    let mut sum = vec![0.0; sketch.points()];
                    for (scale, orders, term) in &unknowns[i].parts {
                        let wave =
                            derivatives.entry(*orders).or_insert_with(|| values(&member.derivative(*orders)));
                        sum.iter_mut()
                            .zip(wave)
                            .zip(&terms[term])
                            .for_each(|((sum, a), b)| *sum += scale * *a * b);
                    }
                    sketch.column(&sum)
                };
                Vec::from_iter(alike.iter().map(column))
            };
            for of_member in
                Basis::new(axes, self.runs).members.par_iter().take(most).map(of_member).collect::<Vec<_>>()
            {
                alike.iter().zip(of_member).for_each(|(&i, column)| columns[i].push(column));
            }
        }
        columns
    }

    /// The posterior of some unknowns, from their columns and what they are to explain.
    pub fn posterior(
        &self,
        unknowns: &[Unknown],
        columns: &[&Vec<f64>],
        target: &[f64],
    ) -> Option<Posterior> {
        let bases = Vec::from_iter(unknowns.iter().map(|unknown| Basis::new(&unknown.axes, self.runs)));
        let groups = Vec::from_iter(bases.iter().map(|basis| &basis.deviations[..]));
        posterior(&Normal::of(columns, target), dot(target, target), target.len() as f64, &groups)
    }

    /// The fit from the metric of a rough equation. The sketch gives the slopes, and the exact columns the residual.
    pub fn fit(
        &self,
        known: &Equation,
        unknowns: &[Unknown],
        rough: &Equation,
    ) -> Result<Option<Fitted>, InferError> {
        let mut fitted = None::<Fitted>;
        for _ in 0..PASSES {
            let current = fitted.as_ref().map(|fitted| self.equation(fitted));
            let Some(metric) = self.metric(current.as_ref().unwrap_or(rough))? else { break };
            let Some(sketch) = metric.sketch() else { break };
            let columns = self.columns(sketch.as_ref(), unknowns, usize::MAX);
            let columns = Vec::from_iter(columns.iter().flatten());
            let mut target = residual(metric.as_ref(), current.as_ref().unwrap_or(known));
            let present = fitted.iter().flat_map(|fitted| &fitted.posterior.mean);
            present.zip(&columns).for_each(|(value, column)| axpy(*value, column, &mut target));
            let Some(posterior) = self.posterior(unknowns, &columns, &target) else { break };
            fitted = Some(Fitted {
                known: known.clone(),
                unknowns: unknowns.to_vec(),
                posterior,
                rows: target.len() as f64,
            });
        }
        Ok(fitted)
    }

    /// Each unknown with its basis, and the positions of its coefficients.
    fn each<'f>(
        &self,
        fitted: &'f Fitted,
    ) -> impl Iterator<Item = (&'f Unknown, Basis, std::ops::Range<usize>)> {
        fitted.unknowns.iter().scan(0, |end, unknown| {
            let (basis, first) = (Basis::new(&unknown.axes, self.runs), *end);
            *end += basis.members.len();
            Some((unknown, basis, first..*end))
        })
    }

    /// The equation with each function written out.
    pub fn equation(&self, fitted: &Fitted) -> Equation {
        let mut equation = fitted.known.clone();
        for (unknown, basis, own) in self.each(fitted) {
            equation.rhs.extend(unknown.terms(&basis.series(&fitted.posterior.mean[own])));
        }
        equation
    }

    /// The equation in which each function is a variable, from the position `first` on. `name` gives each a name.
    pub fn estimate(
        &self,
        fitted: &Fitted,
        first: usize,
        mut name: impl FnMut(&Unknown) -> String,
    ) -> Estimate {
        let Posterior { mean, covariance, chi2, effective, .. } = &fitted.posterior;
        let mut estimate = Estimate::bare(fitted.known.clone(), chi2 / (fitted.rows - effective).max(1.0));
        estimate.errors = vec![0.0; fitted.known.rhs.len()];
        for (unknown, basis, own) in self.each(fitted) {
            let variable = first + estimate.functions.len();
            for (scale, orders, term) in &unknown.parts {
                let (value, error, term) = match unknown.axes[..] {
                    [] => (mean[own.start], covariance[[own.start, own.start]].sqrt(), term.clone()),
                    _ => (1.0, 0.0, term.times(&Jet { variable, orders: *orders }.into())),
                };
                estimate.equation.rhs.push((scale * value, term));
                estimate.errors.push(scale.abs() * error);
            }
            if !unknown.axes.is_empty() {
                let covariance = covariance.slice(s![own.clone(), own.clone()]).to_owned();
                estimate.functions.extend(tabulated(
                    name(unknown),
                    &unknown.axes,
                    &basis,
                    &mean[own],
                    &covariance,
                ));
            }
        }
        estimate.constant_errors =
            estimate.equation.rhs.iter().map(|(_, term)| vec![0.0; term.constants().len()]).collect();
        estimate
    }
}

/// What an equation leaves of its left-hand side.
pub fn residual(metric: &dyn Projection, equation: &Equation) -> Vec<f64> {
    let mut residual = metric.column(&equation.lhs);
    equation
        .rhs
        .iter()
        .for_each(|(coefficient, term)| axpy(-coefficient, &metric.column(term), &mut residual));
    residual
}

fn tabulated(
    name: String,
    axes: &[usize],
    basis: &Basis,
    mean: &[f64],
    covariance: &Array2<f64>,
) -> Option<Function> {
    let most = LISTED[axes.len().min(LISTED.len()) - 1];
    let thinned = |all: &Vec<f64>| Vec::from_iter(all.iter().copied().step_by(all.len().div_ceil(most)));
    let grid = Grid::new(basis.coordinates.iter().map(thinned).collect()).ok()?;
    let samples = Samples::new(grid.clone());
    let own = |leaf| match leaf {
        Leaf::Coordinate(axis) => Leaf::Coordinate(axes.partition_point(|&other| other < axis)).into(),
        other => Expr::from(other),
    };
    let mut members = Array2::zeros((basis.members.len(), grid.len()));
    for (mut row, member) in members.rows_mut().into_iter().zip(&basis.members) {
        row.iter_mut().zip(&samples.values(&member.evaluate(&own))).for_each(|(to, from)| *to = *from);
    }
    Some(Function {
        name,
        axes: axes.to_vec(),
        formula: basis.series(mean),
        values: aview1(mean).dot(&members).to_vec(),
        errors: (covariance.dot(&members) * &members).sum_axis(ndarray::Axis(0)).sqrt().to_vec(),
        grid,
    })
}
