//! The best systems seen at any time.

use std::{cmp::Ordering, rc::Rc};

use epde_moea::dominates;

use super::{
    fitter::Fit,
    knee::{Point, knee},
};

/// Equations that are scored together, with their errors.
#[derive(Clone, Default)]
pub(super) struct Scored {
    pub fits: Vec<Rc<Fit>>,
    pub errors: Vec<f64>,
    /// For each equation, the logarithm of its error and its complexity. On that scale the subregions
    /// share the front evenly, though errors span many powers of ten.
    pub objectives: Vec<f64>,
}

impl Scored {
    pub fn new(fits: Vec<Rc<Fit>>, errors: Vec<f64>) -> Self {
        let log = |error: f64| if error >= 0.0 { error.max(f64::MIN_POSITIVE).ln() } else { f64::NAN };
        let pairs =
            fits.iter().zip(&errors).map(|(fit, &error)| [log(error), fit.fitted.equation.complexity()]);
        Self { objectives: pairs.flatten().collect(), fits, errors }
    }

    pub fn log_error(&self) -> f64 {
        total_log_error(&self.objectives)
    }

    pub fn complexity(&self) -> f64 {
        self.objectives.iter().skip(1).step_by(2).sum()
    }

    /// The simpler first, and of two as simple the more accurate.
    fn order(&self, other: &Self) -> Ordering {
        self.complexity().total_cmp(&other.complexity()).then(self.log_error().total_cmp(&other.log_error()))
    }

    fn joined(&self, other: &Self) -> Self {
        Self::new([&self.fits[..], &other.fits].concat(), [&self.errors[..], &other.errors].concat())
    }
}

/// Whether one equation has all the terms of another, so that it says the same thing again.
pub(super) fn repeats_itself(fits: &[Rc<Fit>]) -> bool {
    let holds = |a: &Fit, b: &Fit| {
        b.fitted.equation.terms().all(|term| a.fitted.equation.terms().any(|own| own == term))
    };
    fits.iter().enumerate().any(|(i, a)| fits[..i].iter().any(|b| holds(a, b) || holds(b, a)))
}

/// The sum of the logarithms of the errors among a system's objectives.
pub(super) fn total_log_error(objectives: &[f64]) -> f64 {
    objectives.iter().step_by(2).sum()
}

/// The candidates that none has dominated, simplest first. Of those with equal objectives it holds the first.
#[derive(Clone, Default)]
pub(super) struct Archive(Vec<Scored>);

impl Archive {
    /// All of them, or the most accurate alone.
    pub fn members(&self, best_only: bool) -> &[Scored] {
        let best = self.0.iter().min_by(|a, b| a.log_error().total_cmp(&b.log_error()));
        best.filter(|_| best_only).map_or(&self.0, std::slice::from_ref)
    }

    pub fn offer(&mut self, new: &Scored) {
        let beaten =
            |old: &Scored| old.objectives == new.objectives || dominates(&old.objectives, &new.objectives);
        if new.log_error().is_finite() && !repeats_itself(&new.fits) && !self.0.iter().any(beaten) {
            self.0.retain(|old| !dominates(&new.objectives, &old.objectives));
            self.0.insert(self.0.partition_point(|old| old.order(new).is_le()), new.clone());
        }
    }
}

/// The front, simplest first, and the position of its knee, from one archive of whole systems or from one
/// archive for each field. The front is empty if an archive is.
///
/// Every combination of the fields' equations is Pareto-optimal, and there are exponentially many. So one
/// is listed only if its product of errors is below that of every other as simple, or if it joins the
/// knees of the fields.
pub(super) fn front(archives: &[Archive]) -> (Vec<Scored>, usize) {
    let (mut systems, mut knees) = (vec![Scored::default()], Scored::default());
    for Archive(parts) in archives {
        let joined = systems.iter().flat_map(|system| parts.iter().map(|part| system.joined(part)));
        systems = joined.filter(|system| !repeats_itself(&system.fits)).collect();
        systems.sort_by(Scored::order);
        if archives.len() > 1 {
            systems.dedup_by(|next, kept| next.log_error() >= kept.log_error());
        }
        knees = knees.joined(parts.get(knee_of(parts)).unwrap_or(&Scored::default()));
    }
    if systems.is_empty() || repeats_itself(&knees.fits) {
        let position = knee_of(&systems);
        return (systems, position);
    }
    let position = systems.iter().position(|system| system.objectives == knees.objectives);
    let position = position.unwrap_or_else(|| {
        let place = systems.partition_point(|system| system.order(&knees).is_le());
        systems.insert(place, knees);
        place
    });
    (systems, position)
}

fn knee_of(front: &[Scored]) -> usize {
    let Some(first) = front.first() else { return 0 };
    let explained: f64 = first.fits.iter().map(|fit| fit.fitted.discrepancy.ln()).sum();
    let point = |member: &Scored| Point {
        log_error: member.log_error() - first.log_error() + explained,
        explicit: member.fits.iter().all(|fit| fit.fitted.equation.lhs.as_jet().is_some()),
    };
    knee(&front.iter().map(point).collect::<Vec<_>>())
}
