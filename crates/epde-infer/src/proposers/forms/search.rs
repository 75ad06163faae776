//! The order of one search: direct proposals, descent from the leaders, evolution, and descent again.

use epde_moea::{Observer, Settings, optimize};

use super::archive::{Archive, Scored};
use super::dictionary::Dictionary;
use super::evolve::Breeding;
use super::fit::Fit;
use super::genome::Genome;
use super::linkage;
use super::moves::{longer, simpler};
use super::table::degree;

/// The most plain terms that stand behind a first look.
const BACKGROUND: usize = 15;
/// The genes that are fitted after a first look at a residual, and after a later one.
const FIRST_LOOK: usize = 40;
const LATER_LOOK: usize = 10;
/// A descent ends when so many of the best structures have no better neighbour.
const WIDTH: usize = 3;
/// A polynomial of at most so many terms is short.
const SHORT: usize = 4;
const POPULATION: usize = 16;
/// The epochs of the evolution, and those once a law fits.
const EPOCHS: [usize; 2] = [12, 2];
/// A search ends early if it leaves this share of the left-hand side after its looks, or this after its descent.
const LOST: [f64; 2] = [0.5, 0.05];

pub struct Search<'a> {
    pub archive: &'a Archive<'a>,
    pub dictionary: &'a Dictionary,
    /// The work at which it ends.
    pub budget: usize,
}

impl Observer for &Search<'_> {
    fn should_stop(&self) -> bool {
        self.is_spent()
    }
}

impl Search<'_> {
    fn is_spent(&self) -> bool {
        self.archive.table.work() > self.budget || self.archive.table.round.task.monitor.should_stop()
    }

    fn log(&self, stage: &str) {
        let (table, fits) = (self.archive.table, self.archive.fits.get());
        let symbols = table.round.task.pool.symbols;
        if let Some(best) = self.archive.ranked().first() {
            let terms = || Vec::from_iter(best.terms.iter().map(|term| symbols.term_text(term))).join(", ");
            tracing::debug!(stage, fits, best.residual, best.price, "{}", terms());
        }
    }

    pub fn run(&self) {
        let table = self.archive.table;
        let current = Genome::of(table.round.current.terms().skip(1).filter(|term| {
            table.round.terms[..table.round.required].iter().all(|required| required.shape() != term.shape())
        }));
        // Where a short polynomial fits already, a shorter law is one step away or none.
        let is_short = current.genes.is_empty()
            && current.plain.len() <= SHORT
            && current.plain.iter().all(|term| term.principal().is_none());
        let brief = self.archive.develop(current).is_some_and(|own| is_short && own.residual < table.floor());
        if let Some(chain) = linkage::chain(table) {
            self.archive.develop(chain);
        }
        let mut before = 0;
        for most in 1..=5 {
            let terms = table.atoms.iter().map(|(term, _)| term);
            let plain = Vec::from_iter(terms.filter(|term| degree(term).is_some_and(|d| d <= most)).cloned());
            if std::mem::replace(&mut before, plain.len()) < plain.len() && 2 * plain.len() < table.rows() {
                let background = Genome { plain, genes: Vec::new() };
                if most == 1 || (most == 2 && background.plain.len() <= BACKGROUND) {
                    self.look(&background, FIRST_LOOK / if brief { 3 } else { 1 });
                }
                self.archive.develop(background);
            }
        }
        self.log("looked");
        let energy = epde_linalg::dot(&table.target, &table.target);
        if self
            .archive
            .ranked()
            .first()
            .is_none_or(|best| best.residual > table.floor().max(LOST[0] * energy))
        {
            return;
        }
        self.descend(if brief { 1 } else { WIDTH });
        self.log("descended");
        let founders: Vec<_> =
            self.archive.front().into_iter().chain(self.archive.ranked()).take(2 * POPULATION).collect();
        let Some(best) = founders.first().filter(|best| !brief && best.residual < LOST[1] * energy) else {
            return;
        };
        let epochs = EPOCHS[usize::from(best.residual < table.floor())];
        let seed = table.round.index as u64;
        let settings =
            Settings { population: POPULATION, epochs, neighbours: 5, seed, ..Settings::default() };
        let mut breeding = Breeding { archive: self.archive, dictionary: self.dictionary, founders };
        optimize(&mut breeding, &settings, &mut { self }).expect("the settings are constants");
        self.descend(WIDTH - 1);
        self.log("evolved");
    }

    /// Adds to a genome each of the genes that would explain most of its residual.
    fn look(&self, base: &Genome, count: usize) {
        let Some(fit) = Fit::new(self.archive.table, base.clone().normalised()) else { return };
        for gene in self.dictionary.look(self.archive.table, &fit).into_iter().take(count) {
            if !self.is_spent() {
                self.archive.develop(base.with(gene.clone()));
            }
        }
    }

    /// Tries the neighbours of the best structures, until so many of the best have none that is better. Numbers are
    /// snapped even once the work is spent.
    fn descend(&self, width: usize) {
        let table = self.archive.table;
        while !table.round.task.monitor.should_stop() {
            let leaders = self.archive.ranked();
            let leaders = leaders.iter().take(if self.is_spent() { 1 } else { width });
            let Some(leader) = leaders.into_iter().find(|leader| !leader.expanded.replace(true)) else {
                break;
            };
            let Scored { genome, residual, merit, .. } = &**leader;
            let improves = |genome: Genome| {
                self.archive.adjust(genome, *residual).is_some_and(|s| s.merit < merit - 1.0)
            };
            if simpler(table, genome).into_iter().map(improves).fold(false, |any, own| any | own) {
                continue;
            }
            let others = longer(table, genome).into_iter().take_while(|_| !self.is_spent());
            let improved = others.map(improves).fold(false, |any, own| any | own);
            if !improved || *residual > table.floor() {
                (0..genome.genes.len()).for_each(|gene| self.look(&genome.without(gene), LATER_LOOK));
                self.look(genome, LATER_LOOK);
            }
        }
    }
}
