//! The choice of a noise law on few readings, by the restricted likelihood of the linearised model.
//!
//! A fit under even weights spreads the error of the large readings over the small ones, and so hides that
//! those are precise. Each law is therefore judged by the fit that it would give.

use epde_linalg::{Linearised, SmallCholesky, dot};

use super::likelihood::{Likelihood, Point};
use super::noise::{Variance, priced_shapes};

/// The damping that stands in for none.
const DAMPING: f64 = 1e-10;

/// The weights under the best law of one field, whose residuals have this much freedom in all.
pub fn best_weights(
    likelihood: &Likelihood,
    point: &Point,
    field: usize,
    size: f64,
    freedom: f64,
) -> Option<Vec<Vec<f64>>> {
    let own = |piece: usize, i: usize| {
        likelihood.pieces[piece].readings[i].field == field && likelihood.weights[piece][i] > 0.0
    };
    let places = (0..likelihood.pieces.len())
        .flat_map(|piece| (0..likelihood.weights[piece].len()).map(move |i| (piece, i)));
    let places: Vec<(usize, usize)> = places.filter(|&(piece, i)| own(piece, i)).collect();
    let (_, present) = deviance(likelihood, point)?;
    let judge = |(price, shape): (f64, Variance)| {
        let (mut weights, mut residuals, mut score) = (likelihood.weights.to_vec(), present.clone(), 0.0);
        // The scale comes from the present residuals, and then from those that the law's own fit leaves.
        for _ in 0..3 {
            let variance = |&(piece, i): &(usize, usize)| shape.at(point.predictions[piece].values[i]);
            let scale =
                places.iter().map(|at| residuals[at.0][at.1].powi(2) / variance(at)).sum::<f64>() / freedom;
            places.iter().for_each(|at| weights[at.0][at.1] = (scale * variance(at)).recip());
            (score, residuals) = deviance(&Likelihood { weights: &weights, ..*likelihood }, point)?;
        }
        Some((score + price, weights)).filter(|(score, _)| score.is_finite())
    };
    let judged = priced_shapes(size).step_by(2).filter_map(judge);
    judged.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, weights)| weights)
}

/// Minus twice the restricted log-likelihood after a step of Gauss and Newton, and the residuals there.
fn deviance(likelihood: &Likelihood, point: &Point) -> Option<(f64, Vec<Vec<f64>>)> {
    let arrow = likelihood.arrow(point);
    let free: Vec<usize> =
        (0..likelihood.table.entries.len()).filter(|&entry| arrow.diagonal(entry) > 0.0).collect();
    let (moves, (reduced, blocks)) =
        (likelihood.guess(&arrow.step(&free, DAMPING)?.0, &point.guess), arrow.reduced(DAMPING)?);
    let mut factor = SmallCholesky::default();
    let entry = |i: usize, j: usize| {
        reduced.curvature[[free[i], free[j]]] + if i == j { DAMPING * arrow.diagonal(free[i]) } else { 0.0 }
    };
    factor.factor(free.len(), entry).ok()?;
    let (mut sum, mut all) =
        (factor.log_det() + blocks.iter().map(|block| block.factor.log_det()).sum::<f64>(), Vec::new());
    for (index, (piece, prediction)) in likelihood.pieces.iter().zip(&point.predictions).enumerate() {
        let own = piece.free.iter().map(|&state| moves.starts[index][state]);
        let step: Vec<f64> = own.chain(likelihood.table.values(&moves.parameters, piece.run)).collect();
        let residual =
            |i: usize| piece.readings[i].value - prediction.values[i] - dot(prediction.row(i), &step);
        let residuals: Vec<f64> = (0..piece.readings.len()).map(residual).collect();
        let counted = residuals.iter().zip(&likelihood.weights[index]).filter(|(_, weight)| **weight > 0.0);
        sum += counted.map(|(residual, weight)| weight * residual * residual - weight.ln()).sum::<f64>();
        all.push(residuals);
    }
    Some((sum, all))
}
