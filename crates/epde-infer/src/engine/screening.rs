//! Which of a round's proposals get scored.

use epde_core::{Model, Prediction, Reach, Term};
use rayon::prelude::*;

use crate::policy::{self, RIVAL};
use crate::proposer::{Proposal, Round};

/// The most equations that are fitted for their predicted score.
const FINALISTS: usize = 8;

/// Before any equation is known the residual is far from white, and fewer are fitted.
const ROUGH_FINALISTS: usize = 3;
/// An equation past the best size is fitted if each further term leaves at most this share of the misfit.
const CUT: f64 = 0.8;
/// With more rows than this a fit is dear, and what is predicted for one more term is close to what it would gain.
const MANY_ROWS: usize = 10_000;
/// How many proposals of each size get their inner constants fitted, and how many a correction for noise.
const TUNED: usize = 3;
const CORRECTED: usize = 12;

/// A right-hand side, and what the round's columns predict for it.
pub struct Entry {
    pub terms: Vec<Term>,
    pub chi2: f64,
    pub price: f64,
    /// Its coefficients, where they are not those of least squares.
    coefficients: Option<Vec<f64>>,
}

/// The proposals that the round allows: the shortest first, and among those the best.
pub fn entries(round: &Round, proposals: Vec<Proposal>) -> Vec<Entry> {
    let knowledge = round.task.pool.knowledge(round.current.field);
    let required = &round.terms[..round.required];
    let holds = |terms: &[Term], term: &Term| terms.iter().any(|own| own.shape() == term.shape());
    let completed = |p: Proposal| {
        if required.iter().all(|term| holds(&p.terms, term)) { Some(p) } else { round.proposal(p.terms) }
    };
    let is_allowed = |Proposal { terms, residual }: &Proposal| {
        let known = terms.iter().all(|term| knowledge.leaves_open(term) || holds(required, term));
        known
            && !Term::overlap(terms)
            && (1..=round.most.max(round.required + 1)).contains(&terms.len())
            && *residual >= 0.0
    };
    let entry = |Proposal { terms, residual }| {
        let price = terms.iter().map(|term| round.price(term)).sum();
        Entry { terms, chi2: residual - round.projection.offset(), price, coefficients: None }
    };
    let mut entries: Vec<Entry> =
        proposals.into_iter().filter_map(completed).filter(is_allowed).map(entry).collect();
    let rank = |entry: &Entry| round.weight * (entry.chi2 + round.projection.offset()).ln() + entry.price;
    entries.sort_by(|a, b| a.terms.len().cmp(&b.terms.len()).then(rank(a).total_cmp(&rank(b))));
    entries
}

pub struct Screening<'a> {
    round: Round<'a>,
    entries: Vec<Entry>,
    rough: bool,
    reach: Reach,
}

impl<'a> Screening<'a> {
    pub fn new(round: Round<'a>, proposals: Vec<Proposal>, rough: bool, reach: Reach) -> Self {
        Self { entries: entries(&round, proposals), round, rough, reach }
    }

    /// A constant that starts on a grid hides how well its term can do, so short leaders get theirs fitted. It
    /// returns the terms that gained much by that.
    pub fn tune(&mut self) -> Vec<Term> {
        let (longest, series) = (self.longest().min(5), self.round.task.pool.symbols.axes.len() == 1);
        let (round, free) =
            (self.round, |entry: &Entry| entry.terms.iter().filter(|term| has_constants(term)).count());
        let sizes = self
            .entries
            .chunk_by_mut(|a, b| a.terms.len() == b.terms.len())
            .filter(|size| size[0].terms.len() < longest);
        let leaders = sizes.flat_map(|size| {
            size.iter_mut().filter(|e| (1..=2).contains(&free(e))).take(if series { TUNED } else { 1 })
        });
        let tune = |entry: &mut Entry| {
            let (model, chi2) = fitted(&round, &entry.terms).filter(|(_, chi2)| *chi2 < entry.chi2)?;
            entry.terms = model.equations()[0].terms().skip(1).cloned().collect();
            (std::mem::replace(&mut entry.chi2, chi2) > 2.0 * chi2).then(|| entry.terms.clone())
        };
        leaders
            .collect::<Vec<_>>()
            .into_par_iter()
            .filter_map(tune)
            .flatten_iter()
            .filter(has_constants)
            .collect()
    }

    /// The best entries and the current equation less each term, if they are new, fitted by least squares.
    pub fn finalists(&self, mut is_new: impl FnMut(&[Term]) -> bool) -> Vec<Model> {
        let corrected = self.corrected();
        let mut chosen = self.choose(&corrected);
        let room = if chosen.is_empty() { usize::MAX } else { ROUGH_FINALISTS };
        chosen.extend(self.choose(&self.entries).into_iter().take(room));
        let own: Vec<Term> = self.round.current.terms().skip(1).cloned().collect();
        let shorter = (0..own.len())
            .filter(|_| own.len() > 1 && !self.rough)
            .map(|i| ([&own[..i], &own[i + 1..]].concat(), None));
        let mut sides: Vec<(Vec<Term>, Option<&Vec<f64>>)> = Vec::new();
        for side in
            chosen.into_iter().map(|entry| (entry.terms.clone(), entry.coefficients.as_ref())).chain(shorter)
        {
            if sides.iter().all(|(taken, _)| *taken != side.0) && is_new(&side.0) {
                sides.push(side);
            }
        }
        let start = |(terms, coefficients): (Vec<Term>, Option<&Vec<f64>>)| {
            let (model, _) = fitted(&self.round, &terms)?;
            let mut values = model.values();
            coefficients.into_iter().for_each(|given| values[..given.len()].copy_from_slice(given));
            Some(model.with_values(&values))
        };
        sides.into_par_iter().filter_map(start).collect()
    }

    /// The leading entries of each size, with predictions that allow for the noise in their columns.
    fn corrected(&self) -> Vec<Entry> {
        let sizes =
            self.entries.chunk_by(|a, b| a.terms.len() == b.terms.len()).take(self.longest().max(3) + 2);
        let sides: Vec<&[Term]> =
            sizes.flat_map(|size| size.iter().take(CORRECTED)).map(|entry| &entry.terms[..]).collect();
        let predictions =
            self.round.projection.errors_in_variables(&self.round.current.lhs, &sides).into_iter();
        let rows = self.round.projection.rows() as f64;
        let entry = |Prediction { rhs, chi2, .. }| {
            let (coefficients, terms): (Vec<f64>, Vec<Term>) = rhs.into_iter().unzip();
            Entry {
                price: terms.iter().map(|term| self.round.price(term)).sum(),
                terms,
                chi2,
                coefficients: Some(coefficients),
            }
        };
        predictions
            .filter(|prediction| policy::constrains(prediction.chi2, prediction.signal, rows))
            .map(entry)
            .collect()
    }

    fn longest(&self) -> usize {
        self.choose(&self.entries).iter().map(|entry| entry.terms.len()).max().unwrap_or(0)
    }

    /// The entries with the best predicted scores, and the best of each size that is worth its length.
    fn choose<'e>(&self, entries: &'e [Entry]) -> Vec<&'e Entry> {
        // The metric is that of another equation, so the scale must come from the predictions themselves.
        let scale =
            self.round.scale.for_least(entries.iter().map(|entry| entry.chi2).fold(f64::INFINITY, f64::min));
        let mut ranked: Vec<(f64, &Entry)> =
            entries.iter().map(|e| (e.price + scale.deviance(e.chi2), e)).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let Some(&(best, first)) = ranked.first() else { return Vec::new() };
        let is_sure = !self.rough && self.round.projection.rows() > MANY_ROWS;
        let adds_nothing = |entry: &Entry| {
            entry.terms.len() > first.terms.len()
                && first.terms.iter().all(|term| entry.terms.contains(term))
                && !scale.differs(first.chi2, entry.chi2, true)
        };
        let close = ranked
            .iter()
            .take(if self.rough { ROUGH_FINALISTS } else { FINALISTS })
            .filter(|(score, entry)| *score < best + RIVAL && !(is_sure && adds_nothing(entry)));
        let mut chosen: Vec<&Entry> = close.map(|&(_, entry)| entry).collect();
        ranked.sort_by_key(|(_, entry)| entry.terms.len());
        ranked.dedup_by_key(|(_, entry)| entry.terms.len());
        let (mut reached, mut misfit) = (0, f64::INFINITY);
        for (_, leader) in ranked {
            let cuts = leader.chi2 < CUT.powi((leader.terms.len() - reached) as i32) * misfit
                && misfit > 2.0 * self.round.projection.rows() as f64;
            if leader.terms.len() <= first.terms.len() + usize::from(!self.rough)
                || (cuts && self.reach == Reach::Narrow)
            {
                (reached, misfit) = (leader.terms.len(), leader.chi2);
                chosen.push(leader);
            }
        }
        chosen
    }
}

fn has_constants(term: &Term) -> bool {
    term.factors().iter().any(|factor| !factor.token.constants.is_empty())
}

/// The least-squares fit of these terms and of the constants inside them, and its squared residual.
fn fitted(round: &Round, terms: &[Term]) -> Option<(Model, f64)> {
    let equation = round.equation(terms.iter().map(|term| (0.0, term.clone())).collect());
    round.task.pool.model(vec![equation]).least_squares(&[round.projection])
}
