//! The state of a series at one sample, from the solution that passes closest to the samples beside it.
//!
//! A spline is at its worst at an end, and its derivatives more so. A solution has only its state to fit, so
//! it averages the noise of as long a stretch as the model holds for.

use std::cell::Cell;
use std::ops::Range;

use epde_core::Samples;
use epde_data::Grid;
use epde_diff::Smoothed;
use epde_linalg::least_squares;
use epde_solver::{Setup, System};
use ndarray::{Array1, Array2, arr0};

use super::from_data::plane_at;

/// The samples in the shortest stretch, for each order of the equations.
const SHORTEST: usize = 6;
const MOST_ITERATIONS: usize = 8;
/// A fit has converged when χ² falls by less than this share.
const CONVERGED: f64 = 1e-3;
/// The step of the difference quotients, as a share of a state's size.
const NUDGE: f64 = 1e-6;
/// A solution holds on a stretch if its mean χ² is at most this. The noise is itself an estimate.
const HOLDS: f64 = 1.5;

pub(super) struct Shooting<'a> {
    pub system: &'a System,
    pub known: &'a Samples,
    pub grid: &'a Grid,
    /// Each field on that grid.
    pub smoothed: &'a [Smoothed],
}

/// A solution over a stretch of samples.
struct Shot {
    first: Array1<f64>,
    /// Each state at each sample.
    states: Vec<ndarray::ArrayD<f64>>,
    /// The standardised distance to each sample that is present.
    residuals: Array1<f64>,
}

impl Shot {
    fn chi2(&self) -> f64 {
        self.residuals.dot(&self.residuals)
    }
}

impl Shooting<'_> {
    /// The state at a sample, which is the grid's last or near its first. Stretches from that end double
    /// while the solution holds and the work lasts. Nothing if even the shortest cannot be solved.
    pub fn state_at(&self, sample: usize, work: f64) -> Option<Array1<f64>> {
        let (times, states) = (self.grid.coordinates(0), self.system.states());
        let size = |state: &epde_core::Jet| {
            let values = self.smoothed[state.variable].surface.evaluate(&[times], state.orders);
            values.pow2().mean().map(f64::sqrt).filter(|size| size.is_normal()).unwrap_or(1.0)
        };
        let (sizes, work): (Array1<f64>, _) = (states.iter().map(size).collect(), Cell::new(work));
        let order = states.iter().map(|state| usize::from(state.orders[0]) + 1).max()?;
        let (at_end, mut length) = (sample + 1 == times.len(), SHORTEST * order);
        let mut best: Option<(usize, Shot)> = None;
        loop {
            let stretch = if at_end {
                times.len().saturating_sub(length)..times.len()
            } else {
                0..times.len().min(sample + length)
            };
            let guess = match &best {
                Some((start, shot)) if *start == stretch.start => shot.first.clone(),
                _ => states
                    .iter()
                    .map(|s| plane_at(&self.smoothed[s.variable], self.grid, stretch.start, s.orders).sum())
                    .collect(),
            };
            let Some(shot) = self.fit(&stretch, guess, &sizes, &work) else { break };
            // Short stretches get the benefit of chance.
            let count = shot.residuals.len() as f64;
            let holds = shot.chi2() <= HOLDS * count + 3.0 * (2.0 * count).sqrt();
            if holds || best.is_none() {
                best = Some((stretch.start, shot));
            }
            if !holds || stretch.len() == times.len() {
                break;
            }
            length *= 2;
        }
        best.map(|(start, shot)| shot.states.iter().map(|state| state[[sample - start]]).collect())
    }

    /// Gauss-Newton on the first state, halving any step that does not help.
    fn fit(
        &self,
        stretch: &Range<usize>,
        guess: Array1<f64>,
        sizes: &Array1<f64>,
        work: &Cell<f64>,
    ) -> Option<Shot> {
        let grid = Grid::new(vec![self.grid.coordinates(0)[stretch.clone()].to_vec()]).ok()?;
        let shoot = |first: Array1<f64>| self.shoot(&grid, stretch.start, first, work);
        let mut best = shoot(guess)?;
        for _ in 0..MOST_ITERATIONS {
            let mut slopes = Array2::zeros((best.residuals.len(), sizes.len()));
            for (state, mut column) in slopes.columns_mut().into_iter().enumerate() {
                let mut nudged = best.first.clone();
                nudged[state] += NUDGE * sizes[state];
                column.assign(&((&best.residuals - shoot(nudged)?.residuals) / NUDGE));
            }
            let step = least_squares(slopes.view(), best.residuals.view()).ok()? * sizes;
            let mut trials =
                [1.0, 0.5, 0.25, 0.125].into_iter().filter_map(|share| shoot(&step * share + &best.first));
            let Some(better) = trials.find(|shot| shot.chi2() < best.chi2()) else { break };
            let converged = better.chi2() > (1.0 - CONVERGED) * best.chi2();
            best = better;
            if converged {
                break;
            }
        }
        Some(best)
    }

    fn shoot(&self, grid: &Grid, offset: usize, first: Array1<f64>, work: &Cell<f64>) -> Option<Shot> {
        let start: Vec<_> = first.iter().map(|&value| arr0(value).into_dyn()).collect();
        let setup = Setup {
            grid,
            start: &start,
            periods: &[],
            known: Some(self.known),
            slack: 0.0,
            work: work.get(),
            cancelled: &|| false,
        };
        let solution = self.system.solve(&setup).ok()?;
        work.set(work.get() - solution.work - (grid.len() * first.len()) as f64);
        let fields =
            self.system.states().iter().zip(&solution.states).filter(|(state, _)| !state.is_derivative());
        let residuals =
            fields.zip(self.smoothed).flat_map(|((_, values), Smoothed { samples, fit, noise, .. })| {
                let present = values.iter().zip(offset..).filter(|(_, i)| !samples[[*i]].is_nan());
                present.map(|(value, i)| (value - samples[[i]]) / noise.variance(fit[[i]]).sqrt())
            });
        let residuals: Array1<f64> = residuals.collect();
        residuals.iter().all(|residual| residual.is_finite()).then_some(Shot {
            first,
            states: solution.states,
            residuals,
        })
    }
}
