//! What a family may know of the data: the sizes and the rhythms of the variables.

use std::f64::consts::FRAC_PI_2;

use epde_data::Grid;

use super::spectrum;
use crate::observations::Observed;
use crate::{Expr, Jet, Leaf, Samples, SharedSamples, Symbols, Term, Token};

/// About the most points at which a run of a field, and all runs of a series, are looked at.
const FIELD_POINTS: f64 = 12_000.0;
const SERIES_POINTS: f64 = 100_000.0;

/// The smooth values of the variables, on a coarse grid of each run.
#[derive(Default)]
pub struct Summary<'a> {
    runs: Vec<(&'a Observed, SharedSamples)>,
    /// What stands in for them where the data cannot be smoothed.
    rough: Option<Samples>,
}

impl<'a> Summary<'a> {
    /// The summary of these runs. Nothing is computed until it is asked for.
    pub fn new(runs: &'a [Observed]) -> Self {
        let total: usize = runs.iter().map(|run| run.grid().len()).sum();
        let coarse = |run: &'a Observed| {
            let (grid, axes) = (run.grid(), run.grid().ndim());
            let excess =
                if axes == 1 { total as f64 / SERIES_POINTS } else { grid.len() as f64 / FIELD_POINTS };
            let stride = excess.powf(1.0 / axes as f64).ceil() as usize;
            let thinned = |axis: usize| {
                let points = grid.coordinates(axis);
                let stride = stride.min(points.len() / 8).max(1);
                points.iter().copied().skip(stride / 2).step_by(stride).collect()
            };
            let grid = Grid::new((0..axes).map(thinned).collect()).expect("part of a grid is a grid");
            (run, Samples::new(grid).into())
        };
        Self { runs: runs.iter().map(coarse).collect(), rough: None }
    }

    /// The summary of variables that have no spline, and so no derivatives.
    pub fn of_rough(samples: Samples) -> Self {
        Self { runs: Vec::new(), rough: Some(samples) }
    }

    /// The smooth values of these jets in each run.
    pub fn samples(&self, jets: &[Jet]) -> Vec<Samples> {
        self.runs
            .iter()
            .map(|(run, samples)| samples.with(jets, |samples| run.supply(samples, jets)))
            .chain(self.rough.clone())
            .collect()
    }

    /// The least and the greatest value of a coordinate, a variable or a derivative.
    pub fn range(&self, leaf: Leaf) -> (f64, f64) {
        let jet = if let Leaf::Jet(jet) = leaf { Some(jet) } else { None };
        self.samples(jet.as_slice()).iter().fold((f64::INFINITY, f64::NEG_INFINITY), |range, samples| {
            samples.leaf(leaf).fold(range, |(low, high), &x| (low.min(x), high.max(x)))
        })
    }

    /// The coordinate as terms should read it. A law must not depend on where the clock starts, so a time that
    /// starts further from zero than it lasts is counted from its start.
    pub fn clock(&self, symbols: &Symbols, axis: usize) -> Term {
        let (leaf, (start, end)) = (Leaf::Coordinate(axis), self.range(Leaf::Coordinate(axis)));
        let is_late = symbols.time() == Some(axis) && start.abs() > end - start && start < end;
        Token::new(Expr::sum([leaf.into(), if is_late { -start } else { 0.0 }.into()]), &[]).into()
    }

    /// The angular frequencies of the highest peaks in the spectrum of a jet along an axis, in the longest run.
    pub fn peaks(&self, jet: Jet, axis: usize) -> Vec<f64> {
        let runs = self.samples(&[jet]);
        let longest = runs.iter().max_by_key(|run| run.grid().coordinates(axis).len());
        longest.map_or_else(Vec::new, |run| spectrum::peaks(run, jet, axis))
    }

    /// Angular frequencies along an axis, close enough together that one is within a fit's reach of any wave, up
    /// to the highest that the data resolve.
    pub fn frequencies(&self, axis: usize) -> impl Iterator<Item = f64> + use<> {
        let extent = |(run, _): &(&Observed, _)| {
            let points = run.grid().coordinates(axis);
            (points[points.len() - 1] - points[0], run.resolution()[axis].max(24).min(points.len() / 2))
        };
        let (length, functions) =
            self.runs.iter().map(extent).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((1.0, 0));
        (2..3 * functions / 2).map(move |k| k as f64 * FRAC_PI_2 / length)
    }
}
