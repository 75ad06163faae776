//! Spends the budget of a costly fitness on the systems that the discrepancy finds promising.

use std::rc::Rc;

use super::{
    archive::{self, Archive, Scored},
    fitter::Fit,
    judge::Judge,
};

/// One part in this many of the budget is spread over the evolution, and the rest follows it.
const EVOLVING_SHARE: usize = 4;
/// On a level of the shortlist, each equation cuts the discrepancy of the simpler one to this share.
const GAIN: f64 = 0.9;
/// How often each field's shortlist is tried beside the best equations of the other fields.
const ROUNDS: usize = 2;

pub(super) struct Screen<'a> {
    pub judge: Judge<'a>,
    /// The best of the systems that the fitness has scored.
    pub archive: Archive,
    budget: usize,
    /// The candidates so far, and those that the evolution will make in all.
    candidates: (usize, usize),
}

impl<'a> Screen<'a> {
    pub fn new(judge: Judge<'a>, budget: usize, candidates: usize) -> Self {
        Self { judge, archive: Archive::default(), budget, candidates: (0, candidates) }
    }

    /// The objectives of a candidate's equations under the fitness if those are known, or if the budget has room and
    /// no equation as simple, among all that were `fitted`, has had a clearly lower discrepancy.
    pub fn review(&mut self, fitted: &[Vec<Rc<Fit>>], fits: Vec<Rc<Fit>>) -> Option<Vec<f64>> {
        self.candidates.0 += 1;
        let room = self.judge.count() < self.budget / EVOLVING_SHARE * self.candidates.0 / self.candidates.1;
        let wanted = || room && fits.iter().zip(fitted).all(|(fit, others)| is_promising(fit, others));
        if fits.len() < fitted.len() || !(self.judge.knows(&fits) || wanted()) {
            return None;
        }
        self.solve(&[fits]).pop().map(|scored| scored.objectives)
    }

    fn solve(&mut self, systems: &[Vec<Rc<Fit>>]) -> Vec<Scored> {
        let scored = self.judge.score(systems);
        scored.iter().for_each(|system| self.archive.offer(system));
        scored
    }

    /// Spends the rest of the budget, starting from `best`. Each field in turn tries its shortlist in the
    /// system that the fitness likes best so far. It returns whether it got to the end.
    pub fn finish(
        &mut self,
        fitted: &[Vec<Rc<Fit>>],
        mut best: Vec<Rc<Fit>>,
        should_stop: impl Fn() -> bool,
    ) -> bool {
        let shortlists: Vec<_> = fitted.iter().map(|equations| shortlist(equations)).collect();
        let sweeps = ROUNDS * shortlists.len();
        for (sweep, field) in (0..shortlists.len()).cycle().take(sweeps).enumerate() {
            let share = self.budget.saturating_sub(self.judge.count()).div_ceil(sweeps - sweep);
            let with =
                |fit: &Rc<Fit>| [&best[..field], std::slice::from_ref(fit), &best[field + 1..]].concat();
            let rivals = shortlists[field].iter().filter(|fit| fit.ids != best[field].ids);
            let systems = [&best[field]].into_iter().chain(rivals).map(with);
            let fresh = systems.filter(|fits| !self.judge.knows(fits) && !archive::repeats_itself(fits));
            for batch in fresh.take(share).collect::<Vec<_>>().chunks(2 * rayon::current_num_threads()) {
                if self.judge.count() > 0 && should_stop() {
                    return false;
                }
                self.solve(batch);
            }
            let (mut front, knee) = archive::front(std::slice::from_ref(&self.archive));
            if !front.is_empty() {
                best = front.swap_remove(knee).fits;
            }
        }
        true
    }
}

fn is_promising(fit: &Fit, others: &[Rc<Fit>]) -> bool {
    let (equation, discrepancy) = (&fit.fitted.equation, fit.fitted.discrepancy);
    let beats = |other: &Rc<Fit>| {
        other.fitted.discrepancy < GAIN * discrepancy
            && other.fitted.equation.complexity() <= equation.complexity()
    };
    discrepancy < GAIN && !others.iter().any(beats)
}

/// The equations by levels of discrepancy against complexity, the best level first. Noise flatters products
/// on the left-hand side, so equations with a bare derivative there have levels of their own.
fn shortlist(equations: &[Rc<Fit>]) -> Vec<Rc<Fit>> {
    let mut sorted: Vec<_> = equations.iter().map(|fit| (fit.fitted.equation.complexity(), fit)).collect();
    sorted
        .sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.fitted.discrepancy.total_cmp(&b.1.fitted.discrepancy)));
    // The last discrepancy on each level.
    let mut levels: [Vec<f64>; 2] = Default::default();
    let mut ranked = Vec::new();
    for (_, fit) in sorted {
        let (implicit, discrepancy) = (fit.fitted.equation.lhs.as_jet().is_none(), fit.fitted.discrepancy);
        let levels = &mut levels[usize::from(implicit)];
        let level = levels.iter().position(|&last| discrepancy < GAIN * last).unwrap_or(levels.len());
        levels.resize(levels.len().max(level + 1), 1.0);
        levels[level] = discrepancy;
        ranked.push(((discrepancy >= GAIN, level, implicit), fit.clone()));
    }
    ranked.sort_by_key(|&(rank, _)| rank);
    ranked.into_iter().map(|(_, fit)| fit).collect()
}
