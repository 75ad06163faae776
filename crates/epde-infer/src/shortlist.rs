//! Which equations of a pool get a full whitened fit in one round.

use epde_core::Equation;
use epde_linalg::dot;

use crate::InferError;
use crate::beam::without_one;
use crate::library::Id;
use crate::pool::Reach;
use crate::price::Price;
use crate::propose::{Proposal, Request};
use crate::scale::Scale;
use crate::search::{Search, Space};
use crate::whiten::{Guess, Whitener};

/// The most equations that are fitted for their predicted score, and how far behind the best they may be.
const FINALISTS: usize = 8;
const MARGIN: f64 = 20.0;
/// Before any equation is known the residual is far from white. It then counts as this many values,
/// and fewer equations are fitted.
const ROUGH_DOF: f64 = 20.0;
const ROUGH_FINALISTS: usize = 3;
/// An equation past the best size is fitted if each further term leaves at most this share of the misfit.
const CUT: f64 = 0.8;
/// Below this χ² of doing nothing, for each row, the noise in the columns distorts their ranking.
const NOISY: f64 = 2_000.0;
/// How many proposals of each size get their inner constants fitted, and how many a noise correction.
const TUNED: usize = 3;
const CORRECTED: usize = 12;

/// One search of a pool, in the metric of the current equation.
pub struct Round<'a> {
    pub scale: Scale,
    pub current: &'a Equation,
    pub metric: &'a Whitener,
    pub reach: Reach,
    /// Whether `current` is only a start, and was not fitted.
    pub rough: bool,
}

/// A right-hand side, and what the round's metric predicts for it.
struct Entry {
    side: Vec<Id>,
    chi2: f64,
    price: f64,
    coefficients: Option<Vec<f64>>,
}

impl Search<'_> {
    /// The best proposals, and the current equation less each term. Terms whose constants were fitted
    /// on the way join the pool.
    pub fn shortlist(&mut self, round: &Round, space: &mut Space) -> Result<Vec<Guess>, InferError> {
        let own = self.library.guess(round.current)?;
        let entries = self.entries(round, &own, space)?;
        let noisy = round.scale.baseline.null < NOISY * round.scale.baseline.rows;
        let corrected = if noisy { self.corrected(round, own.lead, &entries) } else { Vec::new() };
        let mut chosen = choose(round, &corrected);
        let room = if chosen.is_empty() { usize::MAX } else { ROUGH_FINALISTS };
        chosen.extend(choose(round, &entries).into_iter().take(room));
        let chosen = chosen.into_iter().map(|entry| (entry.side.clone(), entry.coefficients.clone()));
        let shorter =
            without_one(&own.terms).filter(|side| !side.is_empty() && !round.rough).map(|side| (side, None));
        let (mut guesses, mut taken) = (Vec::new(), Vec::new());
        for (side, coefficients) in chosen.chain(shorter) {
            // A fit from a rough start may stall, so it does not count as tried.
            let key = [&[own.lead], &side[..]].concat();
            if !taken.contains(&key) && (round.rough || space.tried.insert(key.clone())) {
                taken.push(key);
                let side =
                    self.library.with_fitted_constants(round.metric, own.lead, vec![side])?.remove(0).0;
                guesses.extend(match coefficients {
                    Some(coefficients) => Some(Guess { lead: own.lead, terms: side, coefficients }),
                    None => Guess::least_squares(&self.library, round.metric, own.lead, side),
                });
            }
        }
        Ok(guesses)
    }

    fn entries(&mut self, round: &Round, own: &Guess, space: &mut Space) -> Result<Vec<Entry>, InferError> {
        let residual = round.metric.apply(&own.residual(&self.library));
        let weight = if round.rough { ROUGH_DOF } else { round.scale.weight(dot(&residual, &residual)) };
        let knowledge = self.knowledge(round.current.field);
        let terms = knowledge.arrange(&space.pool, round.current);
        let (ids, target) = (self.library.intern(&terms)?, round.metric.apply(self.library.column(own.lead)));
        let (forced, most) = (knowledge.required.len(), space.most.min(target.len() / 2));
        let request = Request { pool: &terms, forced, most, scale: round.scale, weight };
        let all = request.proposals(self.library.design(round.metric, &ids), &target, &mut self.scored);
        let entry = |proposal: &Proposal| {
            let mut side: Vec<Id> = proposal.terms.iter().map(|&j| ids[j]).collect();
            side.sort_by_key(|&id| self.library.term(id));
            Entry { side, chi2: proposal.chi2, price: proposal.price, coefficients: None }
        };
        let mut entries: Vec<Entry> = all.iter().map(entry).collect();

        // A constant that starts on a grid hides how well its term can do, so short leaders get theirs fitted.
        let longest = choose(round, &entries).iter().map(|entry| entry.side.len()).max().unwrap_or(0);
        let free = |entry: &Entry| {
            entry.side.iter().filter(|&&id| !self.library.term(id).constants().is_empty()).count()
        };
        let mut counts = vec![0; longest];
        let tuned: Vec<usize> = (0..entries.len())
            .filter(|&i| (1..=2).contains(&free(&entries[i])) && entries[i].side.len() < longest.min(5))
            .filter(|&i| {
                counts[entries[i].side.len()] += 1;
                counts[entries[i].side.len()] <= if self.pools.symbols.axes.len() == 1 { TUNED } else { 1 }
            })
            .collect();
        let sides = tuned.iter().map(|&i| entries[i].side.clone()).collect();
        for (&i, (side, chi2)) in
            tuned.iter().zip(self.library.with_fitted_constants(round.metric, own.lead, sides)?)
        {
            if let Some(chi2) = chi2.filter(|&chi2| chi2 < entries[i].chi2) {
                space.pool.extend(
                    side.iter()
                        .map(|&id| self.library.term(id).clone())
                        .filter(|_| chi2 < entries[i].chi2 / 2.0),
                );
                (entries[i].side, entries[i].chi2) = (side, chi2);
            }
        }
        Ok(entries)
    }

    /// The leading entries of each size, with predictions that allow for the noise in their columns.
    fn corrected(&mut self, round: &Round, lead: Id, entries: &[Entry]) -> Vec<Entry> {
        let longest =
            choose(round, entries).iter().map(|entry| entry.side.len()).max().unwrap_or(0).max(3) + 2;
        let sizes = entries.chunk_by(|a, b| a.side.len() == b.side.len()).take(longest);
        let sides: Vec<Vec<Id>> =
            sizes.flat_map(|size| size.iter().take(CORRECTED)).map(|entry| entry.side.clone()).collect();
        let predictions = self.library.predict(round.metric, lead, &sides).into_iter().flatten();
        let telling =
            predictions.filter(|prediction| self.library.says_something(prediction.chi2, prediction.signal));
        let entry = |prediction: crate::noise_gram::Prediction| {
            let Guess { terms, coefficients, .. } = prediction.guess;
            let price = round.scale.cost(terms.iter().map(|&id| Price::of_term(self.library.term(id))).sum());
            Entry { side: terms, chi2: prediction.chi2, price, coefficients: Some(coefficients) }
        };
        telling.map(entry).collect()
    }
}

/// The entries with the best predicted scores, and the best of each size that is worth its length.
fn choose<'e>(round: &Round, entries: &'e [Entry]) -> Vec<&'e Entry> {
    // The metric is that of another equation, so the scale must come from the predictions themselves.
    let scale = round.scale.for_least(entries.iter().map(|entry| entry.chi2).fold(f64::INFINITY, f64::min));
    let rough = round.rough;
    let score = |entry: &Entry| {
        entry.price + if rough { ROUGH_DOF * entry.chi2.ln() } else { scale.lack_of_fit(entry.chi2) }
    };
    let mut ranked: Vec<(f64, &Entry)> = entries.iter().map(|entry| (score(entry), entry)).collect();
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    let Some(&(best, first)) = ranked.first() else { return Vec::new() };
    let close = ranked
        .iter()
        .take(if rough { ROUGH_FINALISTS } else { FINALISTS })
        .filter(|(score, _)| *score < best + MARGIN);
    let mut chosen: Vec<&Entry> = close.map(|&(_, entry)| entry).collect();

    ranked.sort_by_key(|(_, entry)| entry.side.len());
    ranked.dedup_by_key(|(_, entry)| entry.side.len());
    let (mut reached, mut misfit) = (0, f64::INFINITY);
    for (_, leader) in ranked {
        let cuts = leader.chi2 < CUT.powi((leader.side.len() - reached) as i32) * misfit
            && misfit > 2.0 * scale.baseline.rows;
        if leader.side.len() <= first.side.len() + usize::from(!rough)
            || (cuts && round.reach == Reach::Narrow)
        {
            (reached, misfit) = (leader.side.len(), leader.chi2);
            chosen.push(leader);
        }
    }
    chosen
}
