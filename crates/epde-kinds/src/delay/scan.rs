//! Which variable, how much earlier, would let a short polynomial explain a field's rate.
//!
//! It works on the splines, with a plain least-squares fit at each delay of a grid, and only proposes.

use std::collections::BTreeSet;

use epde_core::observations::Observed;
use epde_core::{Equation, Expr, Jet, Samples, Symbols, Term};
use epde_data::Grid;
use epde_linalg::{Normal, axpy};
use ndarray::Array2;
use rayon::prelude::*;

use super::scorer::span;
use crate::candidate::square;
use crate::expressions::{degree_within, monomials, products, residual};

/// The points for each spline function of the fields, which are also averaged into one row; and the most points.
const DENSITY: usize = 8;
const MOST_POINTS: usize = 2400;
/// The longest delay in points, and as a share of the longest run.
const LONGEST: usize = 400;
pub const LONGEST_SHARE: f64 = 0.35;
/// The most products on offer, the most in one equation, and the subsets that are kept at each size.
const MOST_PRODUCTS: usize = 21;
const MOST_TERMS: usize = 5;
const BEAM: usize = 4;
/// A term must cut the logarithm of the squared residual by this much.
pub const TERM: f64 = 0.4;
/// A delay is no candidate unless it leaves less than this share of the rate's square.
const MOST_LEFT: f64 = 0.1;

/// Nor is it one if it leaves this many times the share that the law without delays does.
const BEHIND: f64 = 2.0;

/// A delay of one variable that helps a field's equation more than the delays around it.
#[derive(Clone)]
pub struct Hint {
    pub variable: usize,
    pub delay: f64,
    /// The polynomial. One more variable, past the last, stands for the delayed one.
    pub equation: Equation,
    /// The logarithm of the share that it leaves, plus a price for each term.
    pub cost: f64,
    /// That share.
    left: f64,
}

/// The splines of the runs at even steps.
pub struct Scan {
    runs: Vec<Samples>,
    step: f64,
    longest: usize,
    variables: usize,
    fields: usize,
}

impl Scan {
    /// It holds the fields' rates up to an order, and what the `known` equations read.
    pub fn new(symbols: &Symbols, runs: &[Observed], order: u8, known: &[Equation]) -> Self {
        let (variables, fields) = (symbols.variables.len(), symbols.fields);
        let spacing = |run: &Observed| {
            let functions =
                run.variables[..fields].iter().map(|field| field.resolution[0]).max().unwrap_or(1);
            span(std::slice::from_ref(run)) / (DENSITY * functions.max(16)) as f64
        };
        let step = runs.iter().map(spacing).fold(f64::INFINITY, f64::min);
        let rates = (0..fields).flat_map(|field| (1..=order).map(move |n| Jet::along(field, 0, n)));
        let read = Term::jets_of(known.iter().flat_map(Equation::terms));
        let jets = Vec::from_iter(BTreeSet::from_iter((0..variables).map(Jet::of).chain(rates).chain(read)));
        let mut room = MOST_POINTS;
        let sampled = |run: &Observed| {
            let count = ((span(std::slice::from_ref(run)) / step) as usize).min(room);
            room -= count;
            let times = (0..count).map(|i| run.grid().coordinates(0)[0] + step * i as f64);
            let mut samples =
                Samples::new(Grid::new(vec![times.collect()]).ok().filter(|_| count > 2 * DENSITY)?);
            run.supply(&mut samples, &jets);
            Some(samples)
        };
        let longest = LONGEST.min((LONGEST_SHARE * span(runs) / step) as usize);
        Self { runs: runs.iter().filter_map(sampled).collect(), step, longest, variables, fields }
    }

    /// The hints for a derivative of a field that could compete with its `known` equation, the best first.
    pub fn hints(&self, lead: Jet, known: Option<&Equation>) -> Vec<Hint> {
        let bar = known.map_or(f64::INFINITY, |known| BEHIND * self.left_by(known));
        let mut hints: Vec<Hint> = (0..self.variables)
            .into_par_iter()
            .flat_map_iter(|variable| self.minima(lead, variable, bar))
            .collect();
        hints.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        hints
    }

    /// The share of its left-hand side's square that an equation leaves.
    fn left_by(&self, equation: &Equation) -> f64 {
        let energy = |expr: Expr| -> f64 {
            self.runs
                .iter()
                .map(|run| square(&sums(&Vec::from_iter(run.values(&expr).iter().copied()))))
                .sum()
        };
        (energy(residual(equation)) / energy(equation.lhs.expr())).min(1.0)
    }

    fn minima(&self, lead: Jet, variable: usize, bar: f64) -> Vec<Hint> {
        let cost = |hint: &Option<Hint>| hint.as_ref().map_or(f64::INFINITY, |hint| hint.cost);
        // A field's value a moment ago only restates its rates, for any smooth curve.
        let shortest = if variable < self.fields { 3 * DENSITY / 2 } else { 0 };
        let lags: Vec<usize> = (shortest..self.longest).step_by(2).collect();
        let all: Vec<Option<Hint>> = lags.iter().map(|&lag| self.at(lead, variable, lag)).collect();
        let is_minimum = |&i: &usize| {
            cost(&all[i]) < cost(&all[i + 1])
                && if i == 0 { shortest == 0 } else { cost(&all[i]) <= cost(&all[i - 1]) }
        };
        let best = |i: usize| {
            let near = (lags[i].saturating_sub(1).max(1)..=lags[i] + 1)
                .filter_map(|lag| self.at(lead, variable, lag));
            let near: Vec<Hint> = near.collect();
            // A delay between the points of the grid may gain an eighth of the second difference. This allows twice that.
            let gain = match &near[..] {
                [before, own, after] => (before.left + after.left - 2.0 * own.left).abs() / 4.0,
                _ => f64::INFINITY,
            };
            near.into_iter().min_by(|a, b| a.cost.total_cmp(&b.cost)).filter(|best| best.left - gain < bar)
        };
        (0..all.len().saturating_sub(1)).filter(is_minimum).filter_map(best).collect()
    }

    fn at(&self, lead: Jet, variable: usize, lag: usize) -> Option<Hint> {
        let rates = (1..lead.orders[0]).map(|order| Jet::along(lead.variable, 0, order));
        let present =
            (0..self.variables).filter(|&other| other != variable || other < self.fields).map(Jet::of);
        let jets: Vec<Jet> = [Jet::of(self.variables)].into_iter().chain(present).chain(rates).collect();
        let degree = degree_within(jets.len(), 5, MOST_PRODUCTS);
        let monomials = monomials(jets.len(), degree);
        let (mut columns, mut target) = (vec![Vec::new(); monomials.len()], Vec::new());
        for run in self.runs.iter().filter(|run| run.grid().len() > lag) {
            let (count, all) =
                (run.grid().len() - lag, |jet| run.get(jet).and_then(|values| values.as_slice()));
            let of = |jet: Jet| {
                if jet.variable == self.variables {
                    Some(&all(Jet::of(variable))?[..count])
                } else {
                    Some(&all(jet)?[lag..])
                }
            };
            let mut values = vec![vec![1.0; count]];
            for &(lower, factor) in &monomials[1..] {
                values.push(values[lower].iter().zip(of(jets[factor])?).map(|(a, b)| a * b).collect());
            }
            columns.iter_mut().zip(&values).for_each(|(column, values)| column.extend(sums(values)));
            target.extend(sums(of(lead)?));
        }
        let (normal, energy) = (Normal::of(&columns, &target), epde_linalg::dot(&target, &target));
        let (subset, left) = best_subset(&normal, energy, MOST_TERMS.min(target.len() / 3))?;
        let (coefficients, _) =
            normal.chained(&Array2::eye(columns.len()).select(ndarray::Axis(1), &subset)).solve()?;
        let terms = products(&Vec::from_iter(jets.iter().copied().map(Term::from)), degree);
        let rhs: Vec<(f64, Term)> =
            coefficients.into_iter().zip(subset.iter().map(|&j| terms[j].clone())).collect();
        (left < MOST_LEFT && rhs.iter().any(|(_, term)| term.holds(jets[0]))).then(|| Hint {
            variable,
            delay: self.step * lag as f64,
            cost: left.ln() + TERM * rhs.len() as f64,
            left,
            equation: Equation { field: lead.variable, lhs: lead.into(), rhs },
        })
    }
}

/// The sum of the points in each row.
fn sums(values: &[f64]) -> Vec<f64> {
    values.chunks_exact(DENSITY).map(|window| window.iter().sum()).collect()
}

/// A subset of columns, with the inner products of the others and of the target outside its span.
#[derive(Clone)]
struct Subset {
    columns: Vec<usize>,
    gram: Vec<f64>,
    products: Vec<f64>,
    left: f64,
}

/// The columns that are worth their number, by forward selection with a beam; and the share that they leave.
fn best_subset(normal: &Normal, energy: f64, most: usize) -> Option<(Vec<usize>, f64)> {
    let count = normal.descent.len();
    let root = Subset {
        columns: Vec::new(),
        gram: normal.curvature.iter().copied().collect(),
        products: normal.descent.to_vec(),
        left: energy,
    };
    let (mut beam, mut best) = (vec![root], None::<(f64, Vec<usize>, f64)>);
    for size in 1..=most {
        let mut steps: Vec<(f64, &Subset, usize)> = Vec::new();
        for subset in &beam {
            let open = (0..count).filter(|&j| subset.gram[j * count + j] > 1e-9 * normal.curvature[[j, j]]);
            steps.extend(
                open.map(|j| {
                    (subset.left - subset.products[j].powi(2) / subset.gram[j * count + j], subset, j)
                }),
            );
        }
        steps.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut next: Vec<Subset> = Vec::new();
        for (left, from, j) in steps {
            let mut columns = [&from.columns[..], &[j]].concat();
            columns.sort_unstable();
            if next.len() == if size == 1 { count } else { BEAM * size } {
                break;
            } else if next.iter().all(|other| other.columns != columns) {
                let (mut own, row) =
                    (Subset { columns, left, ..from.clone() }, &from.gram[j * count..][..count]);
                own.gram
                    .chunks_exact_mut(count)
                    .zip(row)
                    .for_each(|(other, shared)| axpy(-shared / row[j], row, other));
                axpy(-from.products[j] / row[j], row, &mut own.products);
                next.push(own);
            }
        }
        beam = next;
        let Some(leader) = beam.first() else { break };
        let left = (leader.left / energy).max(1e-12);
        let cost = left.ln() + TERM * size as f64;
        if best.as_ref().is_none_or(|best| cost < best.0) {
            best = Some((cost, leader.columns.clone(), left));
        }
    }
    best.map(|(_, columns, left)| (columns, left))
}
