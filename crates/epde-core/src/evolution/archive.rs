//! The best systems seen at any time, and the one to recommend.

use std::rc::Rc;

use epde_moea::dominates;

use super::fitter::Fit;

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

    /// Whether two fields have the same terms, so that the system is an equation short.
    fn repeats_itself(&self) -> bool {
        let same = |a: &Fit, b: &Fit| a.ids.len() == b.ids.len() && a.ids.iter().all(|id| b.ids.contains(id));
        self.fits.iter().enumerate().any(|(i, fit)| self.fits[..i].iter().any(|other| same(fit, other)))
    }

    fn joined(&self, other: &Self) -> Self {
        Self::new([&self.fits[..], &other.fits].concat(), [&self.errors[..], &other.errors].concat())
    }
}

/// The sum of the logarithms of the errors among a system's objectives.
pub(super) fn total_log_error(objectives: &[f64]) -> f64 {
    objectives.iter().step_by(2).sum()
}

/// The candidates that none has dominated. Of those with equal objectives it holds the first.
#[derive(Clone, Default)]
pub(super) struct Archive(Vec<Scored>);

impl Archive {
    pub fn offer(&mut self, new: &Scored) {
        let beaten =
            |old: &Scored| old.objectives == new.objectives || dominates(&old.objectives, &new.objectives);
        if new.log_error().is_finite() && !new.repeats_itself() && !self.0.iter().any(beaten) {
            self.0.retain(|old| !dominates(&new.objectives, &old.objectives));
            self.0.push(new.clone());
        }
    }
}

/// The front, simplest first, from one archive of whole systems or from one archive for each field.
///
/// Every combination of the fields' equations is Pareto-optimal, and there are exponentially many. So a
/// combination is listed only if its product of errors is below that of every other as simple.
pub(super) fn front(archives: &[Archive]) -> Vec<Scored> {
    let mut systems = vec![Scored::default()];
    for Archive(parts) in archives {
        let joined = systems.iter().flat_map(|system| parts.iter().map(|part| system.joined(part)));
        systems = joined.filter(|system| !system.repeats_itself()).collect();
        systems.sort_by(|a, b| {
            a.complexity().total_cmp(&b.complexity()).then(a.log_error().total_cmp(&b.log_error()))
        });
        if archives.len() > 1 {
            systems.dedup_by(|next, kept| next.log_error() >= kept.log_error());
        }
    }
    systems
}

/// The position of the lowest `log error + price · complexity`, the first of equals.
pub(super) fn cheapest(front: &[Scored], price: f64) -> usize {
    let cost = |i: &usize| front[*i].log_error() + price * front[*i].complexity();
    (0..front.len()).min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or(0)
}

/// The knee of a front that is sorted and not empty: the member beyond which complexity buys less than
/// half of what it buys on average, from the simplest member to the most accurate.
pub(super) fn knee(front: &[Scored]) -> usize {
    let (simplest, best) = (&front[0], &front[cheapest(front, 0.0)]);
    let span = best.complexity() - simplest.complexity();
    if span > 0.0 { cheapest(front, 0.5 * (simplest.log_error() - best.log_error()) / span) } else { 0 }
}
