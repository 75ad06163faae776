//! The sines that a function of some axes is a series of.

use std::f64::consts::PI;

use epde_core::observations::Observed;
use epde_core::{Expr, Function, Leaf};

/// The sines span this share of an axis more at each end, so that they leave the function free at its own ends.
const MARGIN: f64 = 0.25;
/// The sines on each axis of a function of one, two and three axes.
const SINES: [usize; 3] = [64, 16, 6];

/// A constant, followed by the products of sines.
pub struct Basis {
    pub members: Vec<Expr>,
    /// The deviation of each member's coefficient under a prior on the second derivative, but for a factor. It falls
    /// from each sine to the next.
    pub deviations: Vec<f64>,
    /// The samples of each axis in the first run.
    pub coordinates: Vec<Vec<f64>>,
}

impl Basis {
    pub fn new(axes: &[usize], runs: &[Observed]) -> Self {
        let mut waves = vec![(Expr::from(1.0), 0.0)];
        for &axis in axes {
            let points = || runs.iter().flat_map(|run| run.grid().coordinates(axis)).copied();
            let (low, high) =
                (points().fold(f64::INFINITY, f64::min), points().fold(f64::NEG_INFINITY, f64::max));
            let (origin, length) = (low - MARGIN * (high - low), (1.0 + 2.0 * MARGIN) * (high - low));
            let sine = |k: usize| {
                let shifted = Expr::sum([Leaf::Coordinate(axis).into(), (-origin).into()]);
                Expr::product([(k as f64 * PI / length).into(), shifted]).call(Function::Sin)
            };
            let count = SINES[axes.len().min(SINES.len()) - 1].min(points().count());
            let times = |(wave, square): &(Expr, f64)| {
                Vec::from_iter(
                    (1..=count).map(|k| (Expr::product([wave.clone(), sine(k)]), square + (k * k) as f64)),
                )
            };
            waves = waves.iter().flat_map(times).collect();
        }
        waves.sort_by(|a, b| a.1.total_cmp(&b.1));
        let waves =
            waves.into_iter().filter(|_| !axes.is_empty()).map(|(wave, square)| (wave, square.recip()));
        let (members, deviations) = [(1.0.into(), f64::INFINITY)].into_iter().chain(waves).unzip();
        let coordinates = axes.iter().map(|&axis| runs[0].grid().coordinates(axis).to_vec()).collect();
        Self { members, deviations, coordinates }
    }

    /// The series with these coefficients.
    pub fn series(&self, coefficients: &[f64]) -> Expr {
        let term = |(member, &value): (&Expr, &f64)| Expr::product([value.into(), member.clone()]);
        Expr::sum(self.members.iter().zip(coefficients).map(term))
    }
}
