//! A minimum of χ² under the weights that its own residuals give.

use super::likelihood::{Likelihood, Point};
use super::noise::{self, Pattern, Residual, Variance};
use super::pieces::{Piece, Prediction, Reading};
use super::restricted::best_weights;
use super::uncertainty::Curvature;

/// The most times that the weights are renewed, and the mean relative change at which they have settled.
const MOST_ROUNDS: usize = 8;
const SETTLED: f64 = 0.02;
/// With more readings than this, each is taken to have the mean leverage.
const MOST_LEVERAGES: usize = 5000;
/// With at most so many readings, the law of the noise is chosen with care in the first rounds.
const FEW: usize = 300;
const CHOOSING_ROUNDS: usize = 2;
/// See [`Pattern::excess`].
const MOSTLY_MISFIT: f64 = 3.0;
/// Where residuals are correlated, a minimum is wanted to this share of the larger variance that results.
const IMPRECISE: f64 = 1e-2;

/// What the weights depend on besides the residuals.
#[derive(Clone, Copy)]
pub struct Weighing<'a> {
    /// For each field, the noise that the user states, and its size.
    pub stated: &'a [Option<Variance>],
    pub sizes: &'a [f64],
    /// See [`Curvature::new`].
    pub resolution: f64,
    /// Whether an estimated noise is to be the same for all values.
    pub even: bool,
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
            let mut renewed;
            (noise, renewed) = weighing.renew(&before, &point)?;
            let [pattern, anew] = [&weights, &renewed]
                .map(|weights| Pattern::of(likelihood.pieces, &point.predictions, weights, noise.len()));
            // Residuals that are mostly the model's own error say nothing of how the noise varies.
            if pattern.excess.min(anew.excess) > MOSTLY_MISFIT {
                (noise, renewed) = Weighing { even: true, ..weighing }.renew(&before, &point)?;
            } else if round < CHOOSING_ROUNDS && likelihood.readings() <= FEW {
                renewed = weighing.chosen(&before, &point, renewed);
            }
            let ratios =
                renewed.iter().flatten().zip(weights.iter().flatten()).map(|(new, old)| (new / old).ln());
            let (_, change) =
                super::survey::moments(&ratios.filter(|ratio| ratio.is_finite()).collect::<Vec<_>>());
            weights = renewed;
            let enough = likelihood.enough.max(IMPRECISE * (pattern.inflation - 1.0));
            let after = Likelihood { weights: &weights, enough, ..likelihood };
            point = after.minimise(after.weighed(point), &likelihood.table.bounds)?;
            if (round >= if likelihood.readings() <= FEW { CHOOSING_ROUNDS } else { 1 }
                && change.sqrt() < SETTLED)
                || (likelihood.stopped)()
            {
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
    /// The weights after each field whose noise is not stated has taken its best law in turn.
    fn chosen(&self, likelihood: &Likelihood, point: &Point, mut weights: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
        let residuals = self.residuals(likelihood, point).unwrap_or_default();
        for (field, own) in residuals.iter().enumerate().filter(|(field, _)| self.stated[*field].is_none()) {
            let freedom: f64 = own.iter().map(|residual| residual.freedom).sum();
            let so_far = Likelihood { weights: &weights, ..*likelihood };
            let best = (freedom >= noise::FEWEST_FOR_OWN)
                .then(|| best_weights(&so_far, point, field, self.sizes[field], freedom));
            weights = best.flatten().unwrap_or(weights);
        }
        weights
    }

    /// The residuals of each field.
    fn residuals(&self, likelihood: &Likelihood, point: &Point) -> Option<Vec<Vec<Residual>>> {
        let few = likelihood.readings() <= MOST_LEVERAGES;
        let curvature =
            if few { Some(Curvature::new(likelihood.arrow(point), self.resolution)?) } else { None };
        let mean = likelihood.unknowns(&point.guess).len() as f64 / likelihood.readings() as f64;
        let mut residuals = vec![Vec::new(); self.stated.len()];
        for (block, (piece, prediction)) in likelihood.pieces.iter().zip(&point.predictions).enumerate() {
            for (i, reading) in
                piece.readings.iter().enumerate().filter(|(i, _)| counts(piece, prediction, *i))
            {
                let leverage =
                    |own: &Curvature| own.variance(block, prediction.row(i)).0 * likelihood.weights[block][i];
                let (level, freedom) =
                    (prediction.values[i], (1.0 - curvature.as_ref().map_or(mean, leverage)).max(0.0));
                residuals[reading.field].push(Residual {
                    level,
                    square: (reading.value - level).powi(2),
                    freedom,
                });
            }
        }
        Some(residuals)
    }

    /// The noise of each field, and the weight of each reading.
    fn renew(&self, likelihood: &Likelihood, point: &Point) -> Option<(Vec<Variance>, Vec<Vec<f64>>)> {
        let estimated = noise::estimate(&self.residuals(likelihood, point)?, self.sizes, self.even);
        let laws: Vec<Variance> =
            estimated.into_iter().zip(self.stated).map(|(own, stated)| stated.unwrap_or(own)).collect();
        let of_piece = |(piece, prediction): (&Piece, &Prediction)| {
            let weight = |(i, reading): (usize, &Reading)| {
                let variance =
                    laws[reading.field].of(reading, prediction.values[i], self.sizes[reading.field]);
                if counts(piece, prediction, i) { variance.recip() } else { 0.0 }
            };
            piece.readings.iter().enumerate().map(weight).collect()
        };
        let weights = likelihood.pieces.iter().zip(&point.predictions).map(of_piece).collect();
        Some((laws, weights))
    }
}

/// A reading that only repeats what is known of the first state is no measurement.
fn counts(piece: &Piece, prediction: &Prediction, i: usize) -> bool {
    let repeats = piece.readings[i].sample == 0 && piece.readings[i].value == prediction.values[i];
    !repeats || prediction.row(i).iter().any(|&slope| slope != 0.0)
}
