//! Scoring genomes, and keeping the best of each structure.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use epde_core::Term;
use epde_linalg::dot;

use super::fit::{Fit, outside};
use super::genome::Genome;
use super::spread::is_degenerate;
use super::stepwise::select;
use super::table::Table;

/// How often the choice of plain terms and the fit of the constants take turns.
const TURNS: usize = 3;
/// A genome is given up if, even to first order, it leaves this many times the best residual so far.
const HOPELESS: f64 = 30.0;

/// How many of the best structures are finalists, and how many more of the front.
const LEADERS: usize = 6;
const FRONT: usize = 3;

/// A fitted genome.
pub struct Scored {
    pub genome: Genome,
    pub terms: Vec<Term>,
    pub residual: f64,
    pub price: f64,
    pub merit: f64,
    /// Whether its neighbours have been tried.
    pub expanded: Cell<bool>,
}

pub struct Archive<'a> {
    pub table: &'a Table<'a>,
    /// By the shapes of the terms.
    best: RefCell<HashMap<Vec<Term>, Rc<Scored>>>,
    pub fits: Cell<usize>,
}

impl<'a> Archive<'a> {
    pub fn new(table: &'a Table<'a>) -> Self {
        Self { table, best: RefCell::default(), fits: Cell::new(0) }
    }

    /// Scores a genome whose constants are rough: they are fitted before its plain terms are chosen.
    pub fn develop(&self, genome: Genome) -> Option<Rc<Scored>> {
        self.complete(self.start(genome)?)
    }

    /// Scores a genome whose constants come from a fit that left this residual.
    pub fn adjust(&self, genome: Genome, residual: f64) -> Option<Rc<Scored>> {
        self.improve(self.start(genome)?, None, HOPELESS * residual)
    }

    /// The same for one that is shorter. If it fits nearly as well, it is also noted with no other plain terms.
    pub fn simplify(&self, genome: Genome, residual: f64) -> Option<Rc<Scored>> {
        match self.start(genome)? {
            fit if fit.cost < HOPELESS * residual => self.complete(fit),
            fit => self.improve(fit, None, HOPELESS * residual),
        }
    }

    fn complete(&self, fit: Fit) -> Option<Rc<Scored>> {
        let fit = fit.tuned(self.table)?;
        let first = self.keep(&fit);
        self.improve(fit, first, f64::INFINITY)
    }

    fn start(&self, genome: Genome) -> Option<Fit> {
        let genome = genome.normalised();
        self.fits.set(self.fits.get() + 1);
        genome.genes.iter().all(|gene| self.table.allows(gene)).then(|| Fit::new(self.table, genome))?
    }

    fn improve(&self, mut fit: Fit, mut best: Option<Rc<Scored>>, bar: f64) -> Option<Rc<Scored>> {
        for turn in 0..TURNS {
            let Some((genome, _)) = select(self.table, &fit).filter(|(_, predicted)| *predicted < bar) else {
                break;
            };
            let same = genome == fit.genome;
            if same && (turn > 0 || bar.is_infinite() && best.is_some()) {
                break;
            }
            let next = if same { Some(fit) } else { Fit::new(self.table, genome) };
            let Some(next) = next.and_then(|fit| fit.tuned(self.table)) else { break };
            match self.keep(&next) {
                Some(scored) if best.as_ref().is_none_or(|best| scored.merit < best.merit) => {
                    best = Some(scored)
                }
                _ => break,
            }
            fit = next;
        }
        best
    }

    /// Notes a fit, unless the round rules it out.
    fn keep(&self, fit: &Fit) -> Option<Rc<Scored>> {
        let (table, terms) = (self.table, fit.terms());
        let knowledge = table.round.task.pool.knowledge(table.round.current.field);
        let is_allowed =
            |term: &Term| knowledge.leaves_open(term) && term.constants().iter().all(|c| c.is_finite());
        let size = terms.len() + table.required.len();
        if terms.is_empty()
            || size > table.round.most
            || !terms.iter().all(is_allowed)
            || is_degenerate(table, fit)
        {
            return None;
        }
        let price = terms.iter().map(|term| table.round.price(term)).sum();
        let mut structure: Vec<Term> = terms.iter().map(Term::shape).collect();
        structure.sort();
        let (genome, merit) = (fit.genome.clone(), table.merit(fit.cost, price));
        let scored =
            Rc::new(Scored { genome, terms, residual: fit.cost, price, merit, expanded: Cell::new(false) });
        let mut best = self.best.borrow_mut();
        let kept = best.entry(structure).or_insert(scored.clone());
        if merit < kept.merit {
            scored.expanded.set(kept.expanded.get() && merit > kept.merit - 2.0);
            *kept = scored.clone();
        }
        Some(scored)
    }

    /// The structures to propose. One that only adds idle freedom to the best, such as a fitted exponent in place of
    /// a simple one, is no rival to it, and is left out.
    pub fn finalists(&self) -> Vec<Rc<Scored>> {
        let (table, ranked, front) = (self.table, self.ranked(), self.front());
        let Some(best) = ranked.first().and_then(|best| Fit::new(table, best.genome.clone())) else {
            return front;
        };
        let scale = table.round.scale.for_least(best.cost);
        let is_idle = |other: &Rc<Scored>| {
            Fit::new(table, other.genome.clone()).is_some_and(|fit| {
                let gap = best.residual.iter().zip(&fit.residual).map(|(a, b)| a - b).collect();
                let gap = outside(gap, &fit.tangents(table));
                !scale.differs(0.0, dot(&gap, &gap), false) && !scale.differs(best.cost, fit.cost, true)
            })
        };
        let dearer = |other: &&Rc<Scored>| other.price >= ranked[0].price;
        let rivals = ranked[1..].iter().take(10 * LEADERS).filter(|other| !(dearer(other) && is_idle(other)));
        let mut chosen: Vec<_> = ranked[..1].iter().chain(rivals).take(LEADERS).cloned().collect();
        let others = front.iter().filter(|own| !chosen.iter().any(|other| Rc::ptr_eq(own, other)));
        chosen.extend(Vec::from_iter(
            others.filter(|other| !(dearer(other) && is_idle(other))).take(FRONT).cloned(),
        ));
        chosen
    }

    /// All structures, best first.
    pub fn ranked(&self) -> Vec<Rc<Scored>> {
        let mut all: Vec<_> = self.best.borrow().values().cloned().collect();
        all.sort_by(|a, b| a.merit.total_cmp(&b.merit).then_with(|| a.terms.cmp(&b.terms)));
        all
    }

    /// The structures that no other beats in both price and residual, best first.
    pub fn front(&self) -> Vec<Rc<Scored>> {
        let mut front: Vec<Rc<Scored>> = Vec::new();
        for scored in self.ranked() {
            if front.iter().all(|other| other.price > scored.price || other.residual > scored.residual) {
                front.push(scored);
            }
        }
        front
    }
}
