//! The order of one search: direct proposals, descent from the leaders, evolution, and descent again. It ends after
//! any of them that settles the law, or that shows no promise.

use std::cell::OnceCell;
use std::rc::Rc;

use epde_core::Term;
use epde_moea::{Observer, Settings, optimize};

use super::archive::{Archive, Scored};
use super::dictionary::Dictionary;
use super::evolve::Breeding;
use super::fit::Fit;
use super::genome::Genome;
use super::moves::{longer, simpler};
use super::table::degree;
use super::{angles, factor, kinetics, linkage};

/// The work of one search, in values computed. It takes about a second.
const BUDGET: usize = 400_000_000;
/// A system with more fields than this gets as much work in all.
const FULL_BUDGETS: usize = 4;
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
/// A misfit is bred on only if the descent has cut it by this factor.
const PROGRESS: f64 = 3.0;

pub struct Search<'a> {
    archive: &'a Archive<'a>,
    /// It is dear, so it waits until it is needed.
    dictionary: OnceCell<Dictionary>,
}

impl Observer for &Search<'_> {
    fn should_stop(&self) -> bool {
        self.is_spent()
    }
}

impl<'a> Search<'a> {
    pub fn new(archive: &'a Archive<'a>) -> Self {
        Self { archive, dictionary: OnceCell::new() }
    }

    fn dictionary(&self) -> &Dictionary {
        self.dictionary.get_or_init(|| Dictionary::new(self.archive.table))
    }

    /// The fit of the best structure.
    fn leader(&self) -> Option<Fit> {
        Fit::new(self.archive.table, self.archive.ranked().first()?.genome.clone())
    }

    fn is_spent(&self) -> bool {
        let setting_up = self.dictionary.get().map_or(0, |dictionary| dictionary.work);
        let task = self.archive.table.round.task;
        let budget = BUDGET / task.pool.symbols.fields.max(FULL_BUDGETS) * FULL_BUDGETS;
        self.archive.table.work() > budget + setting_up || task.monitor.should_stop()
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
        let (archive, table) = (self.archive, self.archive.table);
        let current = table.genome(table.round.current.terms().skip(1));
        let is_short = current.genes.is_empty()
            && current.plain.len() <= SHORT
            && current.plain.iter().all(|term| term.principal().is_none());
        let first = Fit::new(table, current.clone().normalised()).map_or(f64::INFINITY, |fit| fit.cost);
        // Where a short polynomial fits already, a shorter law is one step away or none.
        let brief = archive.develop(current).is_some_and(|own| is_short && own.residual < table.floor());
        let backgrounds = self.propose_directly();
        if first > table.floor() && self.leader().is_some_and(|leader| leader.is_settled(table)) {
            return self.descend(1);
        }
        for (degree, background) in &backgrounds {
            if *degree == 1 || (*degree == 2 && background.plain.len() <= BACKGROUND) {
                self.look(background, FIRST_LOOK / if brief { 3 } else { 1 });
            }
        }
        // Another equation's factor is likely enough to be tried whatever it seems to explain.
        let constant = Genome { plain: vec![Term::ONE], genes: Vec::new() };
        for gene in self.dictionary().borrowed.iter().take(LATER_LOOK).take_while(|_| !self.is_spent()) {
            archive.develop(constant.with(gene.clone()));
        }
        // Where the fields move much alike, even a linear background takes up what a function of them would explain.
        self.look(&constant, if brief { 0 } else { LATER_LOOK });
        self.log("looked");
        if !brief && !self.is_spent() && !self.leader().is_some_and(|best| best.is_settled(table)) {
            for genome in kinetics::laws(table) {
                archive.develop(genome);
            }
            self.log("pruned");
        }
        let energy = epde_linalg::dot(&table.target, &table.target);
        if self.leader().is_none_or(|best| best.cost > table.floor().max(LOST[0] * energy)) {
            return;
        }
        self.descend(if brief { 1 } else { WIDTH });
        let Some(best) = self.leader().filter(|best| !brief && !best.is_settled(table)) else { return };
        if best.cost < table.floor() {
            self.evolve(EPOCHS[1]);
        } else if best.cost < (LOST[1] * energy).min(first / PROGRESS) {
            self.evolve(EPOCHS[0]);
        }
    }

    /// Tries the laws that need no dictionary. It returns the full polynomials that it started from, by their degree.
    fn propose_directly(&self) -> Vec<(i32, Genome)> {
        let (archive, table) = (self.archive, self.archive.table);
        let polynomial = |most: i32| {
            let terms = table.atoms.iter().map(|(term, _)| term);
            let plain = Vec::from_iter(terms.filter(|term| degree(term).is_some_and(|d| d <= most)).cloned());
            (most, Genome { plain, genes: Vec::new() })
        };
        let mut backgrounds: Vec<_> = (1..=5).map(polynomial).collect();
        backgrounds.dedup_by_key(|(_, own)| own.plain.len());
        backgrounds.retain(|(_, own)| (1..table.rows().div_ceil(2)).contains(&own.plain.len()));
        for genome in linkage::chain(table)
            .into_iter()
            .chain(angles::laws(table))
            .chain(backgrounds.iter().map(|(_, own)| own.clone()))
        {
            archive.develop(genome);
        }
        if let Some(product) = self.leader().as_ref().and_then(factor::factorised) {
            archive.develop(product);
        }
        self.log("proposed");
        backgrounds
    }

    fn evolve(&self, epochs: usize) {
        if self.is_spent() {
            return;
        }
        let archive = self.archive;
        let founders = archive.front().into_iter().chain(archive.ranked()).take(2 * POPULATION).collect();
        let seed = archive.table.round.index as u64;
        let settings =
            Settings { population: POPULATION, epochs, neighbours: 5, seed, ..Settings::default() };
        let mut breeding = Breeding { archive, dictionary: self.dictionary(), founders };
        optimize(&mut breeding, &settings, &mut { self }).expect("the settings are constants");
        self.log("evolved");
        self.descend(WIDTH - 1);
    }

    /// Adds to a genome each of the genes that would explain most of its residual.
    fn look(&self, base: &Genome, count: usize) {
        if count == 0 || self.is_spent() {
            return;
        }
        let Some(fit) = Fit::new(self.archive.table, base.clone().normalised()) else { return };
        for gene in self.dictionary().look(self.archive.table, &fit).into_iter().take(count) {
            if !self.is_spent() {
                self.archive.develop(base.with(gene.clone()));
            }
        }
    }

    /// Tries the neighbours of the best structures, until so many of the best have none that is better, or the
    /// best is settled and has none that is simpler. Numbers are snapped even once the work is spent.
    fn descend(&self, width: usize) {
        let table = self.archive.table;
        while !table.round.task.monitor.should_stop() {
            let leaders = self.archive.ranked();
            let leaders = leaders.iter().take(if self.is_spent() { 1 } else { width });
            let Some(leader) = leaders.into_iter().find(|leader| !leader.expanded.replace(true)) else {
                break;
            };
            let Scored { genome, residual, merit, .. } = &**leader;
            let improves =
                |any: bool, own: Option<Rc<Scored>>| any | own.is_some_and(|s| s.merit < merit - 1.0);
            let shorter = simpler(table, genome).into_iter().map(|own| self.archive.simplify(own, *residual));
            if shorter.fold(false, improves) {
                continue;
            }
            if self.leader().is_some_and(|best| best.is_settled(table)) {
                break;
            }
            let others = longer(table, genome).into_iter().take_while(|_| !self.is_spent());
            let improved = others.map(|own| self.archive.adjust(own, *residual)).fold(false, improves);
            if !improved || *residual > table.floor() {
                (0..genome.genes.len()).for_each(|gene| self.look(&genome.without(gene), LATER_LOOK));
                self.look(genome, LATER_LOOK);
            }
        }
        self.log("descended");
    }
}
