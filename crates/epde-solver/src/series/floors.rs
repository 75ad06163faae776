//! The size below which the error of a state is absolute.
//!
//! That is a share of the largest value that the state has had. But states that feed only on themselves may
//! fall to 1e-100 and come back, so their floor follows them down.

use epde_core::{Expr, Jet, Leaf};

use crate::System;

/// The floor, as a share of a state's scale.
const SHARE: f64 = 1e-3;
/// The least share to which floors follow their states, which keeps errors among the normal numbers.
const DEEPEST: f64 = 1e-260;
/// A value at which only the lowest power in a formula counts.
const TINY: f64 = 1e-30;

#[derive(Clone)]
pub struct Floors {
    scales: Vec<f64>,
    /// For each state, those that must all be small for its rate to be; none if it never is.
    groups: Vec<Vec<usize>>,
    /// For each state, how small its group is now, and was when the floors were last read.
    depths: Vec<[f64; 2]>,
}

impl Floors {
    /// Floors that stay at a share of these scales, or of any larger value.
    pub fn new(scales: Vec<f64>) -> Self {
        Self { groups: Vec::new(), depths: vec![[1.0; 2]; scales.len()], scales }
    }

    /// Floors that also follow the states of a system without parameters down.
    pub fn following(self, system: &System) -> Self {
        Self { groups: (0..self.scales.len()).map(|state| group(system, state)).collect(), ..self }
    }

    pub fn scales(&self) -> &[f64] {
        &self.scales
    }

    pub fn read(&mut self) -> Vec<f64> {
        self.depths.iter_mut().for_each(|[now, read]| *read = *now);
        self.scales.iter().zip(&self.depths).map(|(scale, [depth, _])| SHARE * scale * depth).collect()
    }

    /// Notes the states after a step, and says whether any has fallen through the floor that was last read.
    pub fn follow(&mut self, states: &[f64]) -> bool {
        self.scales.iter_mut().zip(states).for_each(|(scale, state)| *scale = scale.max(state.abs()));
        let mut fallen = false;
        for (group, [now, read]) in self.groups.iter().zip(&mut self.depths) {
            let depth = group.iter().map(|&i| states[i].abs() / self.scales[i]).fold(0.0, f64::max);
            if depth > 0.0 {
                *now = depth.max(DEEPEST);
                fallen |= *now < SHARE * *read;
            }
        }
        fallen
    }
}

/// A state and those that feed it, if every term of their rates vanishes with them.
fn group(system: &System, state: usize) -> Vec<usize> {
    let (mut group, mut next) = (vec![system.states()[state]], 0);
    while let Some(member) = group.get(next).and_then(|&member| system.state_of(member)) {
        let rate = &system.rates[member];
        for term in if let Expr::Sum(terms) = rate { terms } else { std::slice::from_ref(rate) } {
            if !vanishes(term, &group) {
                let new = |jet: &Jet| system.state_of(*jet).is_some() && !group.contains(jet);
                group.extend(term.jets().into_iter().filter(new).collect::<Vec<_>>());
            }
            if !vanishes(term, &group) {
                return Vec::new();
            }
        }
        next += 1;
    }
    group.into_iter().filter_map(|member| system.state_of(member)).collect()
}

/// Whether an expression shrinks at least in proportion to some jets, and not by cancellation.
fn vanishes(expr: &Expr, jets: &[Jet]) -> bool {
    let at = |size: f64| -> f64 {
        expr.evaluate(&|leaf| if matches!(leaf, Leaf::Jet(jet) if jets.contains(&jet)) { size } else { 1.1 })
    };
    match expr {
        Expr::Sum(parts) => parts.iter().all(|part| vanishes(part, jets)),
        Expr::Product(parts) => parts.iter().any(|part| vanishes(part, jets)),
        _ => at(TINY) != 0.0 && (at(TINY * 1e-3) / at(TINY)).abs() < 1.001e-3,
    }
}
