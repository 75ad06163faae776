//! Intervals from the profile of the likelihood: how far a parameter can be moved, with the others refitted,
//! before χ² rises by the square of a quantile.

use super::likelihood::{Likelihood, Point};
use super::uncertainty::Curvature;

/// An end is found once the root of the rise is within this share of its target.
const CLOSE: f64 = 0.05;
const MOST_TRIALS: usize = 12;
/// One trial lies at most this many times as far out as the last.
const STRIDE: f64 = 4.0;
/// An end that lies beyond so many half-widths of the quadratic interval is open.
const OPEN: f64 = 300.0;

pub struct Profile<'a> {
    pub likelihood: Likelihood<'a>,
    pub best: &'a Point,
    pub curvature: &'a Curvature,
    /// The root of the rise in χ² at an end.
    pub target: f64,
}

impl Profile<'_> {
    /// The interval of an entry whose quadratic one has this half-width. An open end is infinite.
    pub fn interval(&self, entry: usize, width: f64) -> [f64; 2] {
        let (low, high) = rayon::join(|| self.end(entry, -width), || self.end(entry, width));
        [low, high]
    }

    fn end(&self, entry: usize, width: f64) -> f64 {
        let (Self { likelihood, best, curvature, .. }, bounds) = (self, &self.likelihood.table.bounds[entry]);
        let (centre, matrix) = (likelihood.unknowns(&best.guess), &curvature.covariance.matrix);
        let bound = *if width < 0.0 { bounds.start() } else { bounds.end() };
        let room = (bound - centre[entry]) / width;
        // Distances are in half-widths. The last trial inside, with its root, and the nearest outside.
        let (mut inside, mut outside) = ((0.0, 0.0, centre.clone()), None::<(f64, f64)>);
        let moves = matrix.column(entry).mapv(|covariance| width * covariance / matrix[[entry, entry]]);
        let (mut direction, mut distance) =
            (curvature.arrow.followed(moves.to_vec(), &curvature.blocks), room.min(1.0));
        for _ in 0..MOST_TRIALS {
            if inside.0 >= room.min(OPEN) || (likelihood.stopped)() {
                return if (likelihood.stopped)() { centre[entry] + width } else { bound };
            }
            let ahead =
                inside.2.iter().zip(&direction).map(|(from, slope)| from + slope * (distance - inside.0));
            let pinned = centre[entry] + width * distance;
            let trial = self
                .refit(entry, pinned, ahead.collect())
                .or_else(|| self.refit(entry, pinned, inside.2.clone()));
            let root = trial
                .as_ref()
                .map_or(f64::INFINITY, |point| (point.chi2 - best.chi2).max(0.0).sqrt() / self.target);
            if (root - 1.0).abs() < CLOSE {
                return centre[entry] + width * (distance / root).min(room);
            }
            match trial.filter(|_| root < 1.0) {
                Some(point) => {
                    let reached = likelihood.unknowns(&point.guess);
                    direction = reached
                        .iter()
                        .zip(&inside.2)
                        .map(|(to, from)| (to - from) / (distance - inside.0))
                        .collect();
                    inside = (distance, root, reached);
                }
                None => outside = Some((distance, root)),
            }
            distance = match outside {
                Some((far, root)) => {
                    inside.0 + (far - inside.0) * ((1.0 - inside.1) / (root - inside.1)).clamp(0.2, 0.8)
                }
                None => (distance / (root * root).max(1.0 / STRIDE)).min(room),
            };
        }
        outside.map_or(bound, |_| centre[entry] + width * distance)
    }

    /// The best point with an entry at a value, from a guess of all unknowns.
    fn refit(&self, entry: usize, value: f64, mut unknowns: Vec<f64>) -> Option<Point> {
        let mut bounds = self.likelihood.table.bounds.clone();
        bounds[entry] = value..=value;
        unknowns
            .iter_mut()
            .zip(&bounds)
            .for_each(|(unknown, b)| *unknown = unknown.max(*b.start()).min(*b.end()));
        let first = self
            .likelihood
            .at(self.likelihood.guess(&unknowns, &self.best.guess), self.likelihood.stopped)?;
        self.likelihood.minimise(first, &bounds)
    }
}
