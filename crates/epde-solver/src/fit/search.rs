//! The best minima from many starts.

use rayon::prelude::*;

use super::likelihood::{Point, Stopped};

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
/// The most minima that are kept, and by how many mean squares they may exceed the best.
const KEPT: usize = 3;
const CONTENDER: f64 = 12.0;
/// The mean square of a reading, in units of its field's variance, that a rough solution cannot resolve.
const RESOLVED: f64 = 1e-7;

/// Distinct minima that fit about alike, the preferred one first. Among equals that is the one from the
/// user's start if `honour_first`, and otherwise the one with the fewest negative numbers.
pub fn minima(
    descend: impl Fn(usize) -> Option<Point> + Sync,
    is_white: impl Fn(&Point) -> bool,
    honour_first: bool,
    stopped: Stopped,
) -> Vec<Point> {
    let mut found: Vec<(usize, Point)> = Vec::new();
    let excess = |point: &Point, best: &Point| {
        let readings = best.predictions.iter().map(|prediction| prediction.values.len()).sum::<usize>();
        (point.chi2 - best.chi2) / (best.chi2 / readings as f64 + RESOLVED * readings as f64)
    };
    for made in (BATCH..=MOST).step_by(BATCH) {
        let batch = (made - BATCH..made).into_par_iter().filter(|&index| index == 0 || !stopped());
        found.par_extend(batch.filter_map(|index| Some((index, descend(index)?))));
        found.sort_by(|a, b| a.1.chi2.total_cmp(&b.1.chi2));
        let settled = found.first().is_some_and(|(_, best)| {
            let hits = found.iter().filter(|(_, point)| excess(point, best) < 2.0).count();
            hits >= HITS && made >= if is_white(best) { FEWEST } else { FEWEST_IN_DOUBT }
        });
        if settled || stopped() {
            break;
        }
    }
    let Some((_, best)) = found.first().cloned() else { return Vec::new() };
    found.retain(|(_, point)| excess(point, &best) < CONTENDER);
    found.sort_by_key(|(index, point)| {
        let numbers = point.guess.parameters.iter().chain(point.guess.starts.iter().take(1).flatten());
        let negative = numbers.filter(|value| **value < 0.0).count();
        if excess(point, &best) < 1.0 {
            (0, !(honour_first && *index == 0), negative, *index)
        } else {
            (1, true, 0, 0)
        }
    });
    let mut distinct: Vec<Point> = Vec::new();
    for (_, point) in found {
        let same = |other: &Point| {
            let mut pairs = point.guess.parameters.iter().zip(&other.guess.parameters);
            pairs.all(|(a, b)| (a.abs() - b.abs()).abs() <= SAME * a.abs().max(b.abs()))
        };
        if distinct.len() < KEPT && !distinct.iter().any(same) {
            distinct.push(point);
        }
    }
    distinct
}
