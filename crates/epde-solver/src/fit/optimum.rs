//! A minimum of χ² under the weights that its own residuals give.

use super::likelihood::{Likelihood, Point};
use super::noise::{self, Pattern, Residual, Variance};
use super::pieces::Piece;
use super::uncertainty::Curvature;

/// The most times that the weights are renewed, and the mean relative change at which they have settled.
const MOST_ROUNDS: usize = 8;
const SETTLED: f64 = 0.02;
/// With more readings than this, none has a leverage of note.
const MOST_LEVERAGES: usize = 5000;

/// What the weights depend on besides the residuals.
#[derive(Clone, Copy)]
pub struct Weighing<'a> {
    /// For each field, the noise that the user states, and its size.
    pub stated: &'a [Option<Variance>],
    pub sizes: &'a [f64],
    /// See [`Curvature::new`].
    pub resolution: f64,
}

pub struct Optimum {
    pub pieces: Vec<Piece>,
    pub point: Point,
    pub weights: Vec<Vec<f64>>,
    pub noise: Vec<Variance>,
    pub curvature: Curvature,
    pub pattern: Pattern,
}

impl Optimum {
    /// Iteratively reweighted least squares, from a point of the likelihood.
    pub fn new(likelihood: Likelihood, mut point: Point, weighing: Weighing) -> Option<Self> {
        let (mut weights, mut noise) = (likelihood.weights.to_vec(), Vec::new());
        for round in 0..MOST_ROUNDS {
            let before = Likelihood { weights: &weights, ..likelihood };
            let renewed;
            (noise, renewed) = weighing.renew(&before, &point)?;
            let ratios =
                renewed.iter().flatten().zip(weights.iter().flatten()).map(|(new, old)| (new / old).ln());
            let (_, change) =
                super::survey::moments(&ratios.filter(|ratio| ratio.is_finite()).collect::<Vec<_>>());
            weights = renewed;
            let after = Likelihood { weights: &weights, ..likelihood };
            point = after.minimise(after.weighed(point), &likelihood.table.bounds)?;
            if (round > 0 && change.sqrt() < SETTLED) || (likelihood.stopped)() {
                break;
            }
        }
        let arrow = Likelihood { weights: &weights, ..likelihood }.arrow(&point);
        Some(Self {
            pattern: Pattern::of(likelihood.pieces, &point.predictions, &weights, noise.len()),
            curvature: Curvature::new(arrow, weighing.resolution)?,
            pieces: likelihood.pieces.to_vec(),
            point,
            weights,
            noise,
        })
    }

    /// The readings that count.
    pub fn readings(&self) -> usize {
        self.weights.iter().flatten().filter(|weight| **weight > 0.0).count()
    }

    /// The unknowns that the data determine.
    pub fn unknowns(&self) -> usize {
        let own = self.pieces.iter().map(|piece| piece.free.len().min(piece.readings.len()));
        self.curvature.covariance.rank() + own.sum::<usize>()
    }

    /// Minus twice the logarithm of the likelihood, but for a constant.
    pub fn deviance(&self) -> f64 {
        self.point.chi2
            - self
                .weights
                .iter()
                .flatten()
                .filter(|weight| **weight > 0.0)
                .map(|weight| weight.ln())
                .sum::<f64>()
    }
}

impl Weighing<'_> {
    /// The noise of each field, and the weight of each reading.
    fn renew(&self, likelihood: &Likelihood, point: &Point) -> Option<(Vec<Variance>, Vec<Vec<f64>>)> {
        let few = likelihood.readings() <= MOST_LEVERAGES;
        let curvature =
            if few { Some(Curvature::new(likelihood.arrow(point), self.resolution)?) } else { None };
        let pieces = || likelihood.pieces.iter().zip(&point.predictions).enumerate();
        // A reading that only repeats what is known of the first state is no measurement.
        let counts = |piece: usize, i: usize| {
            let (reading, prediction) = (&likelihood.pieces[piece].readings[i], &point.predictions[piece]);
            reading.sample > 0
                || reading.value != prediction.values[i]
                || prediction.row(i).iter().any(|&slope| slope != 0.0)
        };
        let mut residuals = vec![Vec::new(); self.stated.len()];
        for (block, (piece, prediction)) in pieces() {
            for (i, reading) in piece.readings.iter().enumerate().filter(|(i, _)| counts(block, *i)) {
                let variance = curvature
                    .as_ref()
                    .map_or(0.0, |curvature| curvature.variance(block, prediction.row(i)).0);
                let (level, freedom) =
                    (prediction.values[i], (1.0 - variance * likelihood.weights[block][i]).max(0.0));
                residuals[reading.field].push(Residual {
                    level,
                    square: (reading.value - level).powi(2),
                    freedom,
                });
            }
        }
        let estimated = noise::estimate(&residuals, self.sizes).into_iter().zip(self.stated);
        let laws: Vec<Variance> = estimated.map(|(estimated, stated)| stated.unwrap_or(estimated)).collect();
        let weights = pieces().map(|(block, (piece, prediction))| {
            let weight = |(i, reading): (usize, &super::pieces::Reading)| {
                let variance =
                    laws[reading.field].of(reading, prediction.values[i], self.sizes[reading.field]);
                if counts(block, i) { variance.recip() } else { 0.0 }
            };
            piece.readings.iter().enumerate().map(weight).collect()
        });
        let weights = weights.collect();
        Some((laws, weights))
    }
}
