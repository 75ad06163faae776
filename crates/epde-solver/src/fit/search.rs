//! The best minima from many starts.

use rayon::prelude::*;

use super::likelihood::{FASTER, Guess, Point, Stopped};
use super::table::Table;

/// Starts are made in batches of this size, whatever the threads.
const BATCH: usize = 4;
/// The search ends once so many starts have reached the best minimum, and it has made the fewest starts.
const HITS: usize = 3;
const FEWEST: usize = 8;
/// The fewest while the best minimum leaves a pattern in its residuals, and the most.
const FEWEST_IN_DOUBT: usize = 20;
const MOST: usize = 48;
/// Minima are the same if all their parameters agree in size within this share.
const SAME: f64 = 0.05;
/// The most minima that are kept besides the best, and by how many mean squares or what factor they may exceed it.
const KEPT: usize = 3;
const CONTENDER: f64 = 12.0;
const CONTENDING: f64 = 1.3;
/// The most exchanges that are tried, of parameters within this factor of each other.
const MOST_SWAPS: usize = 4;
const ALIKE: f64 = 1e3;
/// The mean square of a reading, in units of its field's variance, that a rough solution cannot resolve.
const RESOLVED: f64 = 1e-7;
/// The share of χ² by which rough descents to one minimum differ.
const ROUGHNESS: f64 = 0.005;
/// A descent that will end at this multiple of the best χ² is given up.
const HOPELESS: f64 = 3.0;
/// Once a minimum leaves only noise, so is a solution that takes this many times its work.
const LABOURED: f64 = 5.0;

/// What the best minimum so far allows a descent.
#[derive(Clone, Copy)]
pub struct Limits {
    pub chi2: f64,
    /// The evaluations of the rates on one piece.
    pub work: f64,
}

/// Where a descent starts.
pub enum Start {
    /// At the draw with this number.
    Drawn(usize),
    From(Guess),
}

impl Start {
    pub fn index(&self) -> usize {
        if let Self::Drawn(index) = self { *index } else { 0 }
    }
}

/// Distinct minima that fit about alike, in the order of preference: those nearest to the starts that
/// the user has `given`, and then those with the fewest negative numbers and no needlessly fast motion. `descend`
/// also takes the limits past which its minimum is of no interest.
pub fn minima(
    table: &Table,
    descend: impl Fn(Start, Limits) -> Option<Point> + Sync,
    is_white: impl Fn(&Point) -> bool,
    given: &[Option<f64>],
    stopped: Stopped,
) -> Vec<Point> {
    let limits = |best: &Point| {
        let most = best.predictions.iter().map(|prediction| prediction.work).fold(0.0, f64::max);
        Limits {
            chi2: HOPELESS * best.chi2,
            work: if is_white(best) { LABOURED * most } else { f64::INFINITY },
        }
    };
    let mut found: Vec<Point> = Vec::new();
    let by_chi2 = |a: &Point, b: &Point| a.chi2.total_cmp(&b.chi2);
    for made in (BATCH..=MOST).step_by(BATCH) {
        let bar = found.first().map_or(Limits { chi2: f64::INFINITY, work: f64::INFINITY }, limits);
        let batch = (made - BATCH..made).into_par_iter().filter(|&index| index == 0 || !stopped());
        found.par_extend(batch.filter_map(|index| descend(Start::Drawn(index), bar)));
        found.sort_by(by_chi2);
        let settled = found.first().is_some_and(|best| {
            let hits = found.iter().filter(|point| excess(point, best) < 2.0).count();
            hits >= HITS && made >= if is_white(best) { FEWEST } else { FEWEST_IN_DOUBT }
        });
        if settled || stopped() {
            break;
        }
    }
    let Some(first) = found.first().cloned() else { return Vec::new() };
    let bar = limits(&first);
    let swapped = swaps(table, &first.guess).into_par_iter().filter(|_| !stopped());
    found.par_extend(swapped.filter_map(|guess| descend(Start::From(guess), bar)));
    found.sort_by(by_chi2);

    let best = found[0].clone();
    found.retain(|point| excess(point, &best) < CONTENDER || point.chi2 < CONTENDING * best.chi2);
    let least_work = found.iter().map(|point| point.work()).fold(f64::INFINITY, f64::min);
    found.sort_by_key(|point| {
        let values = table.entries.iter().zip(&point.guess.parameters);
        let gap = |(&(slot, _), value): (&(usize, _), &f64)| {
            Some((value - given[slot]?).abs() / (value.abs() + given[slot]?.abs()))
        };
        let distance = (values.filter_map(gap).sum::<f64>() / SAME) as usize;
        let negative = |numbers: &[f64]| numbers.iter().filter(|value| **value < 0.0).count();
        let signs = [negative(&point.guess.parameters), negative(&point.guess.starts[0])];
        (distance, point.work() > FASTER * least_work, signs)
    });
    let same = |a: &Point, b: &Point| {
        let mut pairs = a.guess.parameters.iter().zip(&b.guess.parameters);
        pairs.all(|(a, b)| (a.abs() - b.abs()).abs() <= SAME * a.abs().max(b.abs()))
            && excess(a, b).abs() < CONTENDER
    };
    let mut distinct: Vec<Point> = Vec::new();
    for point in found {
        if distinct.len() < KEPT && !distinct.iter().any(|other| same(other, &point)) {
            distinct.push(point);
        }
    }
    if distinct.iter().all(|point| excess(point, &best) > 1.0) {
        distinct.push(best);
    }
    distinct
}

/// By how many mean squares a rough minimum exceeds another.
fn excess(point: &Point, best: &Point) -> f64 {
    let readings = best.predictions.iter().map(|prediction| prediction.values.len()).sum::<usize>() as f64;
    (point.chi2 - best.chi2) / (best.chi2 * (1.0 / readings + ROUGHNESS) + RESOLVED * readings)
}

/// A guess with two shared parameters exchanged, for the pairs that are most alike in size. Rates in a chain
/// can often change places, and draws may miss that.
fn swaps(table: &Table, guess: &Guess) -> Vec<Guess> {
    let (values, shared) =
        (&guess.parameters, || (0..table.entries.len()).filter(|&i| table.entries[i].1.is_none()));
    let distance = |&(a, b): &(usize, usize)| (values[a] / values[b]).ln().abs();
    let fits = |a: usize, b: usize| table.bounds[a].contains(&values[b]);
    let pairs = shared().flat_map(|a| shared().filter(move |&b| b < a).map(move |b| (a, b)));
    let mut pairs: Vec<_> = pairs
        .filter(|&(a, b)| (SAME..ALIKE.ln()).contains(&distance(&(a, b))) && fits(a, b) && fits(b, a))
        .collect();
    pairs.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    let swapped = |(a, b): (usize, usize)| {
        let mut guess = guess.clone();
        guess.parameters.swap(a, b);
        guess
    };
    pairs.into_iter().take(MOST_SWAPS).map(swapped).collect()
}
