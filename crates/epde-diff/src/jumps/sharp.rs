//! Jumps in the value or the slope of a series.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::Series;
use super::fit::Fit;
use super::suspects::{ORDER, means};

/// The degree of the course through a break, and that of the smooth course that rivals it.
pub(super) const DEGREE: i32 = 5;
const RIVAL_DEGREE: i32 = 9;
/// The evidence that a break needs against a polynomial, and against a rounded corner or a jump in curvature.
const CLEAR: f64 = 25.0;
pub(super) const TELLING: f64 = 10.0;
/// The χ² that it must gain over a course which bends in every other way at the same place, in its window
/// and in the nearer half of that.
const NEEDED: [f64; 2] = [16.0, 6.0];
/// A break explains a window if it leaves at most this many times the noise's variance, or this share of what
/// a smooth course leaves.
const MOST_MISFIT: f64 = 2.5;
const DECISIVE: f64 = 0.01;
/// A window has at least this many samples on each side of its middle, and of the break.
pub(super) const NARROWEST: usize = 8;
pub(super) const MARGIN: usize = 4;
/// The blocks on each side in the windows that are tried. Often only a narrow range of widths is both wide
/// enough to show a corner and short enough for one polynomial.
const HALVES: [usize; 6] = [4, 6, 8, 12, 16, 32];
/// One polynomial follows at most this many pieces of the spline on each side. A jump makes those pieces
/// shorter, so this many samples are always tried.
const PIECES: usize = 8;
const ALWAYS_TRIED: usize = 128;
/// A break is sharper than a corner that is rounded over this share of its window.
const ROUNDED: f64 = 1.0 / 20.0;
/// The places to examine are sought in blocks of up to this many pieces of the spline.
const COARSEST: usize = 2;
/// A size of block is given up after so many places in a row have held no jump.
const PATIENCE: usize = 4;
/// A first look at a window averages it down to about this many points.
const GLANCE: usize = 48;
/// A jump matters if it is this share of the series' mean distance from its middle, or of its mean slope.
/// Precise encoders have glitches far below that.
const LEAST_STEP: f64 = 0.02;
const LEAST_KINK: f64 = 0.1;
/// A front is this many times as steep as the mean slope. A wave reaches a quarter of that.
const FRONT: f64 = 6.0;

/// A jump in the value or the slope.
#[derive(Clone, Debug, PartialEq)]
pub struct Jump {
    /// The time of the first sample after it.
    pub time: f64,
    /// The times of the last sample before it and the first after it that are clear of it.
    pub clear: [f64; 2],
}

impl Series<'_> {
    /// The jumps in order of time, apart from those at the `kinks` that the spline was given.
    pub fn jumps(&self, kinks: &[f64]) -> Vec<Jump> {
        let (mut found, usual) = (BTreeMap::<usize, Jump>::new(), self.usual());
        let blocks = std::iter::successors(Some((self.spacing / 4).max(1)), |block| Some(2 * block));
        for block in blocks.take_while(|&block| block <= COARSEST * self.spacing) {
            let (mut examined, mut failures, reach) = (BTreeSet::new(), 0, ORDER * block);
            for place in self.suspects(block) {
                let near = place.saturating_sub(reach)..=place + reach;
                let (next, index) = (kinks.partition_point(|&t| t <= self.times[place]), |t: &f64| {
                    self.times.partition_point(|own| own < t)
                });
                // A window ends at the kinks and the jumps on either side.
                let start = kinks[..next]
                    .last()
                    .map(index)
                    .max(found.range(..place).next_back().map(|(&at, _)| at + 2));
                let ends = kinks
                    .get(next)
                    .map(index)
                    .into_iter()
                    .chain(found.range(place..).next().map(|(&at, _)| at - 2));
                let end = ends.min();
                let explained = start.iter().chain(&end).any(|edge| near.contains(edge));
                if explained || examined.range(near).next().is_some() {
                    continue;
                }
                examined.insert(place);
                let (start, end) = (start.unwrap_or(0), end.unwrap_or(self.times.len()));
                let window = |half: usize| place.saturating_sub(half).max(start)..(place + half).min(end);
                let halves = HALVES.map(|blocks| blocks * block).into_iter();
                let mut halves = halves.filter(|&half| half <= (PIECES * self.spacing).max(ALWAYS_TRIED));
                match halves.find_map(|half| self.jump(window(half), place, 3 * block + 1, usual)) {
                    Some(jump) => (_, failures) = (found.insert(index(&jump.time), jump), 0),
                    None if failures + 1 == PATIENCE => break,
                    None => failures += 1,
                }
            }
        }
        found.into_values().collect()
    }

    /// For each pair of times, whether the spline is far steeper than usual between them.
    pub fn fronts(&self, spans: &[[f64; 2]]) -> Vec<bool> {
        let [_, usual] = self.usual();
        let is_front = |span: &[f64; 2]| {
            let [first, last] =
                span.map(|time| self.times.partition_point(|&t| t < time).min(self.times.len() - 1));
            (self.fit[last] - self.fit[first]).abs() > FRONT * usual * (self.times[last] - self.times[first])
        };
        spans.iter().map(is_front).collect()
    }

    /// The mean distance of the spline from its mean, and its mean slope.
    fn usual(&self) -> [f64; 2] {
        let fit: Vec<f64> = self.fit.iter().copied().step_by(self.spacing).collect();
        let middle = fit.iter().sum::<f64>() / fit.len() as f64;
        let travel: f64 = fit.windows(2).map(|pair| (pair[1] - pair[0]).abs()).sum();
        let length = self.times[self.times.len() - 1] - self.times[0];
        [fit.iter().map(|u| (u - middle).abs()).sum::<f64>() / fit.len() as f64, travel / length]
    }

    /// Whether a broken course follows the samples in a window.
    pub(super) fn explains(&self, broken: &Fit, smooth: &Fit, window: Range<usize>) -> bool {
        broken.misfit() < (MOST_MISFIT * broken.dof() * self.variance(window)).max(DECISIVE * smooth.misfit())
    }

    /// The jump within reach of a place, if this window shows one that matters beside the `usual` sizes.
    fn jump(&self, window: Range<usize>, place: usize, reach: usize, usual: [f64; 2]) -> Option<Jump> {
        let (low, high) = (
            place.saturating_sub(reach).max(window.start + MARGIN),
            (place + reach).min(window.end.saturating_sub(MARGIN)),
        );
        if window.len() < 2 * NARROWEST || low > high {
            return None;
        }
        let (times, values) = (&self.times[window.clone()], &self.values[window.clone()]);
        let length = times[times.len() - 1] - times[0];
        let step = length / (times.len() - 1) as f64;
        let span =
            [self.times[low - 1].midpoint(self.times[low]), self.times[high - 1].midpoint(self.times[high])];
        let block = times.len().div_ceil(GLANCE);
        let [few_times, few_values] = [times, values].map(|all| means(all, block, block));
        let course = Fit::polynomial(&few_times, &few_values, DEGREE);
        let (start, glance) =
            Fit::best(span, block as f64 * step, &|start| course.with_onset(start, 0.0, [0, 2]));
        let (bent, broken) = bent_and_broken(&course, start);
        let smooth = course.with_powers(DEGREE + 1..=RIVAL_DEGREE);
        if glance.evidence(&smooth).min(broken.evidence(&bent)) < CLEAR / 4.0 {
            return None;
        }
        let course = Fit::polynomial(times, values, DEGREE);
        let onset = |width: f64, powers: [i32; 2], precision: f64| {
            Fit::best(span, precision, &|start| course.with_onset(start, width, powers))
        };
        let (sharp, smooth) =
            (onset(0.0, [0, 2], step / 2.0), course.clone().with_powers(DEGREE + 1..=RIVAL_DEGREE));
        let middle = times.partition_point(|&t| t < sharp.0);
        let needed = |half: usize| {
            let near = middle.saturating_sub(half)..times.len().min(middle + half);
            let (bent, broken) =
                bent_and_broken(&Fit::polynomial(&times[near.clone()], &values[near], DEGREE), sharp.0);
            (bent.misfit() - broken.misfit()) / self.variance(window.clone())
        };
        if needed(times.len()) < NEEDED[0] || needed((times.len() / 4).max(2 * NARROWEST)) < NEEDED[1] {
            return None;
        }
        // A blow that lasts a sample or two is a jump too, since no rule could integrate across it.
        let brief = onset(step / 3.0, [0, 2], step / 16.0);
        let ((time, broken), blurred) =
            if brief.1.evidence(&sharp.1) > TELLING { (brief, 2) } else { (sharp, 1) };
        // A few samples may by chance leave far less than the noise, which is no evidence.
        let after = self.times.partition_point(|&t| t < time);
        let variance = self.variance(window.clone()).max(self.variance(after - MARGIN..after + MARGIN));
        let evidence =
            |rival: &Fit| broken.evidence(rival).min((rival.misfit() - broken.misfit()) / variance);
        if evidence(&smooth) < CLEAR || !self.explains(&broken, &smooth, window) {
            return None;
        }
        let size = |power: i32| {
            let others = course.with_onset(time, 0.0, [1 - power; 2]).with_onset(time, 0.0, [2; 2]);
            others.with_onset(time, 0.0, [power; 2]).last.abs()
        };
        if size(0) < LEAST_STEP * usual[0] && size(1) / length < LEAST_KINK * usual[1] {
            return None;
        }
        let widest = (ROUNDED * length).max(step);
        let mut widths = std::iter::successors(Some(widest), |width| Some(width / 2.0))
            .take_while(|&width| width > 0.6 * step);
        let sharper = widths.all(|width| {
            evidence(&onset(width, [0, 2], width / 8.0).1) > if width == widest { TELLING } else { -TELLING }
        });
        let clear = [self.times[after - 1 - blurred], self.times[after + blurred]];
        let is_jump = sharper && evidence(&onset(0.0, [2, 3], step / 500.0).1) > TELLING;
        is_jump.then_some(Jump { time: self.times[after], clear })
    }
}

/// A richer course whose higher derivatives jump at a time, and the same with jumps in its value and slope too.
/// A hard but smooth curve can favour a break over a polynomial, and gains nothing here.
fn bent_and_broken<'a>(course: &Fit<'a>, time: f64) -> (Fit<'a>, Fit<'a>) {
    let bent = course.with_onset(time, 0.0, [2, 3]).with_powers(DEGREE + 1..=DEGREE + 1);
    let broken = bent.with_onset(time, 0.0, [0, 1]);
    (bent, broken)
}
