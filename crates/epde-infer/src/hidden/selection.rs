//! Choosing the terms of all equations at once, in the linearisation of a fitted system.
//!
//! A change of the hidden variable moves terms between equations and leaves the fit as it is. No search of one equation
//! at a time can follow it, but here it is a direction in which χ² stays flat.

use std::collections::HashSet;

use epde_core::{Equation, Jet};
use epde_linalg::{Linearised, Normal};
use epde_solver::Trajectory;
use ndarray::Array1;

use super::entries::Entry;
use super::{Search, monomials};
use crate::policy::{Price, RIVAL, Scale};

/// The subsets that each step of the beam goes on from, and those that are proposed.
const WIDTH: usize = 12;
const PROPOSED: usize = 5;

struct Subset {
    members: Vec<usize>,
    coefficients: Vec<f64>,
    score: f64,
}

/// The systems with the best predicted scores.
pub fn promising(
    search: &Search,
    entry: &Entry,
    trajectory: &Trajectory,
    scale: Scale,
) -> Vec<Vec<Equation>> {
    let (symbols, system) = (search.pool.symbols, &trajectory.equations);
    // Two variables have so few products that the cubic ones can join them.
    let terms = monomials(symbols.variables.len(), if symbols.variables.len() == 2 { 3 } else { 2 });
    let mut pool =
        Vec::from_iter((0..system.len()).flat_map(|i| terms.iter().map(move |term| (i, term.clone()))));
    pool.retain(|(field, term)| (*field, term) != (entry.field, &entry.term()));
    let present =
        Array1::from_iter(pool.iter().map(|(field, term)| system[*field].coefficient(term).unwrap_or(0.0)));
    let Normal { curvature, descent } = trajectory.normal(&pool);
    let whole =
        trajectory.chi2 - search.yardstick.offset + present.dot(&(2.0 * &descent + curvature.dot(&present)));
    let normal = Normal { descent: descent + curvature.dot(&present), curvature };

    let prices = Vec::from_iter(pool.iter().map(|(field, term)| {
        let known = search.pool.knowledge(*field);
        match known.required.contains(term) {
            true => -RIVAL,
            false if known.leaves_open(term) => scale.cost(Price::of_term(term)),
            false => scale.cost(Price::of_term(term)) + 1e3 * RIVAL,
        }
    }));
    let most = search.options.max_terms.unwrap_or(usize::MAX);
    let subset = |members: Vec<usize>| {
        let (coefficients, gain) = normal.step(&members, 0.0)?;
        let length = |field: usize| {
            members.iter().filter(|&&i| pool[i].0 == field).count() + usize::from(field == entry.field)
        };
        let surplus: usize = (0..system.len()).map(|field| length(field).saturating_sub(most)).sum();
        let price = members.iter().map(|&i| prices[i]).sum::<f64>() + 1e3 * RIVAL * surplus as f64;
        Some(Subset { score: scale.deviance(whole - gain) + price, coefficients, members })
    };
    let first = Vec::from_iter((0..pool.len()).filter(|&i| present[i] != 0.0));
    let written = |Subset { members, coefficients, .. }: Subset| {
        let equation = |field: usize| {
            let held =
                system[field].rhs.iter().filter(|(_, term)| field == entry.field && *term == entry.term());
            let own = members
                .iter()
                .filter(|&&i| pool[i].0 == field)
                .map(|&i| (coefficients[i], pool[i].1.clone()));
            Equation { field, lhs: Jet::along(field, 0, 1).into(), rhs: held.cloned().chain(own).collect() }
        };
        (0..system.len()).map(equation).collect()
    };
    // A long step along a flat direction may lead to no fit, so the best of the shortest steps is always tried.
    let without = |dropped: &usize| subset(first.iter().copied().filter(|i| i != dropped).collect());
    let nearest = first.iter().filter_map(without).min_by(|a, b| a.score.total_cmp(&b.score));
    beam(first.clone(), pool.len(), subset).into_iter().take(PROPOSED).chain(nearest).map(written).collect()
}

/// The best subsets that dropping, adding and swapping members leads to, best first.
fn beam(first: Vec<usize>, size: usize, subset: impl Fn(Vec<usize>) -> Option<Subset>) -> Vec<Subset> {
    let (mut seen, mut expanded) = (HashSet::from([first.clone()]), HashSet::new());
    let mut best = Vec::from_iter(subset(first));
    while let Some(from) = best.iter().map(|own| own.members.clone()).find(|own| !expanded.contains(own)) {
        let with = |dropped: Option<usize>, added: Option<usize>| {
            let mut members =
                Vec::from_iter(from.iter().copied().filter(|&i| Some(i) != dropped).chain(added));
            members.sort_unstable();
            members
        };
        let absent = || (0..size).filter(|i| !from.contains(i)).map(Some).chain([None]);
        let moves =
            from.iter().copied().map(Some).chain([None]).flat_map(|i| absent().map(move |j| with(i, j)));
        best.extend(moves.filter(|members| seen.insert(members.clone())).filter_map(&subset));
        best.sort_by(|a, b| a.score.total_cmp(&b.score));
        best.truncate(WIDTH);
        expanded.insert(from);
    }
    best
}
