//! The columns of terms and their covariances, each computed once.

use std::sync::Arc;

use epde_core::{Columns, Equation, Memo, Projection, Term, TermId};
use epde_linalg::{Banded, BandedCholesky, axpy};

use crate::form::{Response, WeakForm};

/// The bytes that are kept of columns, of their responses to noise, and of their covariances.
const COLUMNS: usize = 256 << 20;
const RESPONSES: usize = 32 << 20;
const COVARIANCES: usize = 64 << 20;
/// With more rows than this the data themselves take much memory, and half as much of the last two is kept.
pub const MANY_ROWS: usize = 30_000;
/// The share added to the covariance's diagonal, which keeps it definite in rounding.
const JITTER: f64 = 1e-11;

pub struct Library<'a> {
    pub columns: Columns<WeakForm<'a>>,
    responses: Memo<TermId, Response>,
    covariances: Memo<[TermId; 2], Banded>,
}

/// The columns of an equation's terms, the left-hand side first, and the covariances among them.
pub struct Parts {
    pub columns: Vec<Arc<Vec<f64>>>,
    /// The lower triangle by rows. Each is the covariance of two columns plus its transpose.
    covariances: Vec<Arc<Banded>>,
}

impl<'a> Library<'a> {
    pub fn new(form: WeakForm<'a>) -> Self {
        let divisor = if form.rows() > MANY_ROWS { 2 } else { 1 };
        Self {
            columns: Columns::new(form, COLUMNS),
            responses: Memo::new(RESPONSES / divisor, Response::bytes),
            covariances: Memo::new(COVARIANCES / divisor, |v| {
                v.size() * (v.bandwidth() + 1) * size_of::<f64>()
            }),
        }
    }

    pub fn form(&self) -> &WeakForm<'a> {
        self.columns.projection()
    }

    /// How the columns of these terms move with the noise.
    pub fn responses(&self, terms: &[&Term]) -> Vec<Arc<Response>> {
        self.responses.each(&self.columns.ids(terms), |position| self.form().response(terms[position]))
    }

    /// The parts of each equation.
    pub fn parts(&self, equations: &[&Equation]) -> Vec<Parts> {
        let terms: Vec<&Term> = equations.iter().flat_map(|equation| equation.terms()).collect();
        let (mut pairs, mut first) = (Vec::new(), 0);
        for size in equations.iter().map(|equation| equation.rhs.len() + 1) {
            let all = (first..first + size).flat_map(|i| (first..=i).map(move |j| [i, j]));
            // The order within a pair reaches the last digit, so it follows the terms.
            pairs.extend(all.map(|[i, j]| if terms[i] < terms[j] { [i, j] } else { [j, i] }));
            first += size;
        }
        let (ids, responses) = (self.columns.ids(&terms), self.responses(&terms));
        let keys: Vec<[TermId; 2]> = pairs.iter().map(|pair| pair.map(|position| ids[position])).collect();
        let covariance =
            |pair: usize| self.form().covariance(&responses[pairs[pair][0]], &responses[pairs[pair][1]]);
        let (mut columns, mut covariances) =
            (self.columns.of(&terms).into_iter(), self.covariances.each(&keys, covariance).into_iter());
        let parts = |size: usize| Parts {
            columns: columns.by_ref().take(size).collect(),
            covariances: covariances.by_ref().take(size * (size + 1) / 2).collect(),
        };
        equations.iter().map(|equation| equation.rhs.len() + 1).map(parts).collect()
    }
}

/// The weight of each term in an equation's residual, the left-hand side first.
pub fn weights(equation: &Equation) -> Vec<f64> {
    [1.0].into_iter().chain(equation.rhs.iter().map(|(coefficient, _)| -coefficient)).collect()
}

impl Parts {
    /// The covariance of two columns plus its transpose, for `j <= i`.
    pub fn covariance(&self, i: usize, j: usize) -> &Banded {
        &self.covariances[i * (i + 1) / 2 + j]
    }

    /// The sum of the columns with these weights.
    pub fn residual(&self, weights: &[f64]) -> Vec<f64> {
        let mut residual = vec![0.0; self.columns[0].len()];
        weights.iter().zip(&self.columns).for_each(|(&weight, column)| axpy(weight, column, &mut residual));
        residual
    }

    /// The Cholesky factor of that sum's covariance.
    pub fn factor(&self, weights: &[f64]) -> Option<BandedCholesky> {
        let mut sum = Banded::zeros(self.covariances[0].size(), self.covariances[0].bandwidth());
        for (i, first) in weights.iter().enumerate() {
            sum.add_scaled(first * first / 2.0, self.covariance(i, i));
            (0..i).for_each(|j| sum.add_scaled(first * weights[j], self.covariance(i, j)));
        }
        (0..sum.size()).for_each(|i| sum.add(i, i, JITTER * sum.get(i, i)));
        sum.cholesky().ok()
    }
}
