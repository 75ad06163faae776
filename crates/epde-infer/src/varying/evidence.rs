//! A linear model with groups of random effects, whose variances maximise the evidence, by MacKay's updates.

use epde_linalg::{Normal, SmallCholesky};
use ndarray::Array2;

const UPDATES: usize = 30;
/// The updates end once the score falls by less than this.
const SETTLED: f64 = 0.1;

pub struct Posterior {
    pub mean: Vec<f64>,
    pub covariance: Array2<f64>,
    pub chi2: f64,
    /// The number of parameters that the data determine.
    pub effective: f64,
    /// −2·ln of the evidence, in which the coefficients with no prior are at their best.
    pub score: f64,
}

/// For so many residuals of unit variance or more, whose squares sum to `whole` when all coefficients are zero. Each
/// group has a deviation for each of its columns, but for a factor: an infinite one for the first.
pub fn posterior(normal: &Normal, whole: f64, rows: f64, groups: &[&[f64]]) -> Option<Posterior> {
    let columns =
        Vec::from_iter(groups.iter().enumerate().flat_map(|(g, own)| own.iter().map(move |&d| (g, d))));
    let mut order = Vec::from_iter(0..columns.len());
    order.sort_by_key(|&i| columns[i].1.is_finite());
    let random = |group: usize| {
        (0..columns.len())
            .filter(|&i| columns[i].1.is_finite())
            .filter(|&i| columns[i].0 == group)
            .collect::<Vec<_>>()
    };
    let members = Vec::from_iter((0..groups.len()).map(random));
    // At first each function could explain a tenth of the signal.
    let reach =
        |own: &Vec<usize>| own.iter().map(|&i| normal.curvature[[i, i]] * columns[i].1.powi(2)).sum::<f64>();
    let mut variances = Vec::from_iter(members.iter().map(|own| 0.1 * whole / reach(own)));
    let (mut dispersion, mut best) = ((1e-3 * whole / rows).max(1.0), None::<Posterior>);
    for update in 0..UPDATES {
        let precision = |i: usize| {
            if columns[i].1.is_finite() {
                (variances[columns[i].0] * columns[i].1.powi(2)).recip()
            } else {
                0.0
            }
        };
        let entry = |i: usize, j: usize| {
            normal.curvature[[i, j]] / dispersion + if i == j { precision(i) } else { 0.0 }
        };
        let (mut factor, mut fixed) = (SmallCholesky::default(), 0.0);
        for &i in &order {
            if factor.push(|j| entry(i, order[j])).is_err() {
                return best;
            }
            fixed = if precision(i) == 0.0 { factor.log_det() } else { fixed };
        }
        let (mut solved, inverse) =
            (Vec::from_iter(order.iter().map(|&i| normal.descent[i] / dispersion)), factor.inverse());
        factor.solve(&mut solved);
        let mut place = vec![0; order.len()];
        order.iter().enumerate().for_each(|(position, &i)| place[i] = position);
        let mean = Vec::from_iter(place.iter().map(|&position| solved[position]));
        let covariance = Array2::from_shape_fn(inverse.dim(), |(i, j)| inverse[[place[i], place[j]]]);

        let all = 0..mean.len();
        let roughness = |i: usize| precision(i) * mean[i] * mean[i];
        let determined = |i: usize| 1.0 - precision(i) * covariance[[i, i]];
        let (penalty, effective) =
            (all.clone().map(roughness).sum::<f64>(), all.clone().map(determined).sum::<f64>());
        let chi2 =
            (whole - all.clone().map(|i| mean[i] * normal.descent[i]).sum::<f64>() - dispersion * penalty)
                .max(0.0);
        let prior: f64 = all.filter(|&i| precision(i) > 0.0).map(|i| precision(i).ln()).sum();
        let score = rows * dispersion.ln() + chi2 / dispersion + penalty + factor.log_det() - fixed - prior;
        let factor = |own: &Vec<usize>| {
            let sum = |part: &dyn Fn(usize) -> f64| own.iter().map(|&i| part(i)).sum::<f64>().max(1e-9);
            sum(&roughness) / sum(&determined)
        };
        let factors = Vec::from_iter(members.iter().map(factor));
        variances.iter_mut().zip(factors).for_each(|(variance, factor)| *variance *= factor);
        dispersion = (chi2 / (rows - effective).max(1.0)).max(1.0);
        let settled = update > 1 && best.as_ref().is_some_and(|best| best.score - score < SETTLED);
        best = Some(Posterior { mean, covariance, chi2, effective, score });
        if settled {
            break;
        }
    }
    best
}
