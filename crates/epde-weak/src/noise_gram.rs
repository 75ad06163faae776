//! Predicting χ² for equations whose columns are themselves noisy.
//!
//! Least squares in a fixed metric favours terms that carry little noise, and under strong noise that
//! hides the truth. The noise's own Gram matrix N corrects it: the least ratio bᵀGb / bᵀNb, times the
//! number of rows, is about that number for a true equation in any metric.

use std::collections::HashMap;

use epde_core::{Prediction, Term};
use epde_linalg::{BandedCholesky, SmallCholesky, dot};

use crate::library::Library;

/// The steps of inverse iteration. They start from least squares, and stay near it if the ratio is flat.
const STEPS: usize = 4;

/// The prediction for each of these right-hand sides, in the metric of a covariance with this factor.
pub fn predict(library: &Library, factor: &BandedCholesky, lhs: &Term, sides: &[&[Term]]) -> Vec<Prediction> {
    let mut terms: Vec<&Term> = sides.iter().copied().flatten().chain([lhs]).collect();
    terms.sort();
    terms.dedup();
    let mut columns: Vec<Vec<f64>> =
        library.columns.of(&terms).iter().map(|column| column.to_vec()).collect();
    columns.iter_mut().for_each(|column| factor.forward(column));
    let (responses, rows) = (library.responses(&terms), factor.size() as f64);
    let (mut traces, mut products) = (library.form().traces(&factor.inverse_band()), HashMap::new());
    let predict = |side: &&[Term]| {
        let ids: Vec<usize> =
            [lhs].into_iter().chain(*side).map(|term| terms.partition_point(|&other| other < term)).collect();
        let product = |(a, b): (usize, usize)| {
            *products.entry((a, b)).or_insert_with(|| {
                (dot(&columns[a], &columns[b]), traces.of(&responses[a], &responses[b]) / rows)
            })
        };
        let pairs = ids.iter().flat_map(|&a| ids.iter().map(move |&b| (a.min(b), a.max(b))));
        let (gram, noise): (Vec<f64>, Vec<f64>) = pairs.map(product).unzip();
        let weights = least_ratio(&gram, &noise, ids.len())?;
        let variance = dot(&weights, &times(&noise, &weights));
        let rhs = weights[1..].iter().map(|weight| -weight).zip(side.iter().cloned()).collect();
        let chi2 = dot(&weights, &times(&gram, &weights)) / variance;
        (chi2 > 0.0).then_some(Prediction { rhs, chi2, signal: gram[0] / variance })
    };
    sides.iter().filter_map(predict).collect()
}

fn times(matrix: &[f64], vector: &[f64]) -> Vec<f64> {
    matrix.chunks_exact(vector.len()).map(|row| dot(row, vector)).collect()
}

/// The weights, the first of them one, that minimise the ratio of the two quadratic forms.
fn least_ratio(gram: &[f64], noise: &[f64], size: usize) -> Option<Vec<f64>> {
    let mut factor = SmallCholesky::default();
    factor.factor(size, |i, j| gram[i * size + j]).ok()?;
    let mut weights = vec![0.0; size];
    weights[0] = 1.0;
    for step in 0..=STEPS {
        if step > 0 {
            weights = times(noise, &weights);
        }
        factor.solve(&mut weights);
        let first = weights[0];
        weights.iter_mut().for_each(|weight| *weight /= first);
    }
    Some(weights)
}
