//! Predicting χ² for equations whose columns are themselves noisy.
//!
//! Least squares in a fixed metric favours terms that carry little noise, and under strong noise that
//! hides the truth. The noise's own Gram matrix N corrects it: the least ratio bᵀGb / bᵀNb, times the
//! number of rows, is about that number for a true equation in any metric.

use std::collections::HashMap;

use epde_linalg::{SmallCholesky, dot};

use crate::library::{Id, Library};
use crate::whiten::{Guess, Whitener};

/// The steps of inverse iteration. They start from least squares, and stay near it if the ratio is flat.
const STEPS: usize = 4;

/// What a fixed metric predicts for an equation.
pub struct Prediction {
    pub guess: Guess,
    pub chi2: f64,
    pub signal: f64,
}

impl Library<'_> {
    /// The prediction for each of these right-hand sides.
    pub fn predict(&mut self, metric: &Whitener, lead: Id, sides: &[Vec<Id>]) -> Vec<Option<Prediction>> {
        let equations: Vec<Vec<Id>> = sides.iter().map(|side| [&[lead], &side[..]].concat()).collect();
        self.prepare_responses(&equations);
        let mut traces = self.weak.traces(&metric.0.inverse_band());
        let (mut columns, mut products) = (HashMap::new(), HashMap::new());
        for &id in equations.iter().flatten() {
            columns.entry(id).or_insert_with(|| metric.apply(self.column(id)));
        }
        let rows = columns.get(&lead).map_or(0, Vec::len) as f64;
        let predict = |ids: &Vec<Id>| {
            let mut product = |a: Id, b: Id| {
                *products.entry((a.min(b), a.max(b))).or_insert_with(|| {
                    (dot(&columns[&a], &columns[&b]), traces.of(self.response(a), self.response(b)) / rows)
                })
            };
            let (gram, noise): (Vec<f64>, Vec<f64>) = ids
                .iter()
                .flat_map(|&a| ids.iter().map(move |&b| (a, b)))
                .map(|(a, b)| product(a, b))
                .unzip();
            let weights = least_ratio(&gram, &noise, ids.len())?;
            let variance = dot(&weights, &times(&noise, &weights));
            let guess = Guess {
                lead,
                terms: ids[1..].to_vec(),
                coefficients: weights[1..].iter().map(|w| -w).collect(),
            };
            let chi2 = dot(&weights, &times(&gram, &weights)) / variance;
            (chi2 > 0.0).then_some(Prediction { guess, chi2, signal: gram[0] / variance })
        };
        equations.iter().map(predict).collect()
    }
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
