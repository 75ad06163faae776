//! Choosing the terms of an equation, and which of their coefficients vary, by their evidence in one metric.

use std::collections::BTreeSet;

use epde_core::{Equation, Expr, Function, Leaf, Token};
use epde_linalg::{Linearised, Normal, axpy, dot};
use ndarray::Array2;
use rayon::prelude::*;

use super::Unknown;
use super::fit::{Problem, residual};
use crate::error::InferError;
use crate::policy::{Price, RIVAL, Scale};
use crate::proposer::Monitor;

/// The members of each basis that the screening sees, and the share of their size that keeps them independent.
const SCREENED: usize = 24;
const RIDGE: f64 = 1e-9;
/// The most terms, and the most functions among their coefficients.
pub const MOST_TERMS: usize = 6;
const MOST_FUNCTIONS: usize = 3;
/// With more points in the sketch, the search would take minutes.
const MOST_POINTS: usize = 300_000;

/// The positions of the unknowns with the most evidence, and whether others are about as good.
pub struct Choice {
    pub set: Vec<usize>,
    pub has_rival: bool,
}

/// An unknown costs what its term would, times a listed function of each axis that it varies along.
pub fn price(unknown: &Unknown, scale: Scale) -> f64 {
    let function =
        |&axis: &usize| Token::new(Expr::from(Leaf::Coordinate(axis)).call(Function::Sin), &[]).into();
    let term =
        unknown.axes.iter().map(function).fold(unknown.parts[0].2.clone(), |term, own| term.times(&own));
    scale.cost(Price::of_term(&term))
}

/// The choice in the metric of a rough equation, from some sets to start with.
pub fn choose(
    problem: &Problem,
    rough: &Equation,
    unknowns: &[Unknown],
    starts: &[Vec<usize>],
    scale: Scale,
    monitor: &dyn Monitor,
) -> Result<Option<Choice>, InferError> {
    let Some(metric) = problem.metric(rough)? else { return Ok(None) };
    let Some(sketch) = metric.sketch().filter(|sketch| sketch.points() <= MOST_POINTS) else {
        return Ok(None);
    };
    // The sketch's error cancels where its terms balance, so the left-hand side is its own but for the exact residual.
    let terms = Vec::from_iter(rough.rhs.iter().map(|(_, term)| Unknown::of(term, &[])));
    let mut target = residual(metric.as_ref(), rough);
    let columns = problem.columns(sketch.as_ref(), &terms, 1);
    rough
        .rhs
        .iter()
        .zip(&columns)
        .for_each(|((coefficient, _), own)| axpy(*coefficient, &own[0], &mut target));

    let price = |unknown: &Unknown| price(unknown, scale);
    let finalists =
        screened(&problem.columns(sketch.as_ref(), unknowns, SCREENED), &target, unknowns, starts, price);
    let mut columns = vec![Vec::new(); unknowns.len()];
    let (mut scored, mut next) = (Vec::<(f64, Vec<usize>)>::new(), finalists);
    while !next.is_empty() && !monitor.should_stop() {
        let new = Vec::from_iter(BTreeSet::from_iter(
            next.iter().flatten().copied().filter(|&i| columns[i].is_empty()),
        ));
        let own = problem.columns(sketch.as_ref(), &picked(unknowns, &new), usize::MAX);
        new.iter().zip(own).for_each(|(&i, own)| columns[i] = own);
        let score = |set: Vec<usize>| {
            let (unknowns, columns) =
                (picked(unknowns, &set), Vec::from_iter(set.iter().flat_map(|&i| &columns[i])));
            let evidence =
                problem.posterior(&unknowns, &columns, &target).map_or(f64::INFINITY, |own| own.score);
            (evidence + unknowns.iter().map(price).sum::<f64>(), set)
        };
        scored.par_extend(next.into_par_iter().map(score));
        scored.sort_by(|a, b| a.0.total_cmp(&b.0));
        let in_use = |i: usize| scored[0].1.iter().any(|&own| unknowns[own].parts == unknowns[i].parts);
        next = moves(&scored[0].1, unknowns, |i| in_use(i) && unknowns[i].axes.len() < 2);
        next.retain(|set| scored.iter().all(|(_, own)| own != set));
    }
    let Some((least, best)) = scored.first() else { return Ok(None) };
    // A longer equation that is less probable has gained nothing by its length.
    let holds = |set: &[usize], own: &Unknown| {
        set.iter().any(|&i| {
            unknowns[i].parts == own.parts && own.axes.iter().all(|axis| unknowns[i].axes.contains(axis))
        })
    };
    let is_rival = |(score, set): &(f64, Vec<usize>)| {
        *score < least + RIVAL && !best.iter().all(|&own| holds(set, &unknowns[own]))
    };
    Ok(Some(Choice { set: best.clone(), has_rival: scored[1..].iter().any(is_rival) }))
}

pub fn picked(unknowns: &[Unknown], set: &[usize]) -> Vec<Unknown> {
    set.iter().map(|&i| unknowns[i].clone()).collect()
}

/// The sets with one member fewer, and those with an allowed unknown in place of any other for its term.
fn moves(set: &[usize], unknowns: &[Unknown], allowed: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
    let without = |&dropped: &usize| Vec::from_iter(set.iter().copied().filter(|&i| i != dropped));
    let with = |added: usize| {
        let others = set.iter().copied().filter(|&i| unknowns[i].parts != unknowns[added].parts);
        Vec::from_iter(BTreeSet::from_iter(others.chain([added])))
    };
    let added = (0..unknowns.len()).filter(|&i| !set.contains(&i) && allowed(i)).map(with);
    let functions = |set: &[usize]| set.iter().filter(|&&i| !unknowns[i].axes.is_empty()).count();
    let all = set.iter().map(without).chain(added);
    all.filter(|set| (1..=MOST_TERMS).contains(&set.len()) && functions(set) <= MOST_FUNCTIONS).collect()
}

/// The best two sets of each size that stepwise regression meets on a few members of each basis.
fn screened(
    columns: &[Vec<Vec<f64>>],
    target: &[f64],
    unknowns: &[Unknown],
    starts: &[Vec<usize>],
    price: impl Fn(&Unknown) -> f64 + Sync,
) -> Vec<Vec<usize>> {
    let all = Vec::from_iter(columns.iter().flatten());
    let design = Array2::from_shape_fn((all.len(), target.len()), |(j, i)| all[j][i]);
    let normal = Normal { curvature: design.dot(&design.t()), descent: design.dot(&ndarray::aview1(target)) };
    let first = |unknown: usize| columns[..unknown].iter().map(Vec::len).sum::<usize>();
    let (rows, whole) = (target.len() as f64, dot(target, target));
    let score = |set: Vec<usize>| {
        let members = Vec::from_iter(set.iter().flat_map(|&i| first(i)..first(i + 1)));
        let chi2 = normal.step(&members, RIDGE).map_or(whole, |(_, gain)| whole - gain);
        let deviance = if chi2 > rows { rows * (1.0 + (chi2 / rows).ln()) } else { chi2 };
        (deviance + 2.0 * members.len() as f64 + set.iter().map(|&i| price(&unknowns[i])).sum::<f64>(), set)
    };
    let (mut scored, mut seen) = (Vec::<(f64, Vec<usize>)>::new(), BTreeSet::new());
    for start in starts {
        let mut current = score(start.clone());
        while seen.insert(current.1.clone()) {
            let next: Vec<_> = moves(&current.1, unknowns, |_| true).into_par_iter().map(score).collect();
            current =
                next.iter().chain([&current]).min_by(|a, b| a.0.total_cmp(&b.0)).cloned().unwrap_or(current);
            scored.extend(next);
        }
    }
    scored.sort_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1)));
    scored.dedup_by(|a, b| a.1 == b.1);
    let longest = scored.first().map_or(0, |(_, set)| set.len());
    let of_size = |size: usize| scored.iter().filter(move |(_, set)| set.len() == size).take(2);
    (1..=longest).flat_map(of_size).map(|(_, set)| set.clone()).collect()
}
