//! LASSO and least squares on the Gram matrix of one candidate's terms.

use epde_linalg::SmallCholesky;
use ndarray::Array2;
use sindy_lite::LassoSolver;

/// The least squared share of a column that a Gram matrix resolves: below it lies rounding.
pub(super) const RESOLUTION: f64 = 1e-13;

/// The position of the constant term in every Gram matrix.
pub(super) const BIAS: usize = 0;

/// A least-squares fit of one unit column by others.
#[derive(Clone, Debug)]
pub(super) struct Solution {
    pub target: usize,
    /// The columns used, with their coefficients.
    pub weights: Vec<(usize, f64)>,
    /// The squared norm of the residual.
    pub unexplained: f64,
}

impl Solution {
    /// The columns on the right-hand side.
    pub fn support(&self) -> impl Iterator<Item = usize> {
        self.weights.iter().map(|&(column, _)| column)
    }

    /// The columns of both sides.
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.support().chain([self.target])
    }
}

/// One candidate's columns at unit length, and scratch for regressions among them.
#[derive(Default)]
pub(super) struct Regression {
    cosines: Array2<f64>,
    norms: Vec<f64>,
    cholesky: SmallCholesky,
    lasso: LassoSolver,
}

impl Regression {
    /// Takes the inner products of the next candidate's columns.
    pub fn load(&mut self, mut gram: Array2<f64>) {
        self.norms.clear();
        self.norms.extend(gram.diag().iter().map(|square| square.sqrt()));
        gram.indexed_iter_mut().for_each(|((i, j), product)| *product /= self.norms[i] * self.norms[j]);
        self.cosines = gram;
    }

    pub fn norm(&self, column: usize) -> f64 {
        self.norms[column]
    }

    /// The columns after the bias that are finite and not zero.
    pub fn usable(&self) -> Vec<usize> {
        (BIAS + 1..self.norms.len()).filter(|&column| self.norms[column].powi(2).is_normal()).collect()
    }

    /// The candidates that the LASSO keeps, with all columns standardised to mean zero and variance one.
    pub fn select(&mut self, target: usize, candidates: &[usize], sparsity: f64) -> Vec<usize> {
        let cosines = &self.cosines;
        let covariance = |i: usize, j: usize| cosines[[i, j]] - cosines[[i, BIAS]] * cosines[[j, BIAS]];
        let correlation = |i, j| covariance(i, j) / (covariance(i, i) * covariance(j, j)).sqrt();
        let varies = |column: usize| covariance(column, column) > RESOLUTION;
        let rivals: Vec<usize> =
            candidates.iter().copied().filter(|&c| c != target && varies(c) && varies(target)).collect();
        let gram = |i: usize, j: usize| correlation(rivals[i], rivals[j]);
        // Only rounding can stall the solver, among columns so alike that the refit drops the extra ones.
        match self.lasso.solve(rivals.len(), gram, |i| correlation(rivals[i], target), 1.0, sparsity) {
            Ok(weights) => rivals.iter().zip(weights).filter(|(_, w)| **w != 0.0).map(|(&c, _)| c).collect(),
            Err(_) => rivals,
        }
    }

    /// Fits the target by these columns, less any that is a combination of those before it.
    pub fn solve(&mut self, target: usize, columns: impl IntoIterator<Item = usize>) -> Solution {
        let mut kept = Vec::with_capacity(self.norms.len());
        self.cholesky.truncate(0);
        for column in columns.into_iter().filter(|&column| column != target) {
            kept.push(column);
            if self.cholesky.push(|j| self.cosines[[column, kept[j]]]).is_err() {
                kept.pop();
            }
        }
        let mut weights: Vec<f64> = kept.iter().map(|&column| self.cosines[[column, target]]).collect();
        self.cholesky.forward(&mut weights);
        let explained: f64 = weights.iter().map(|w| w * w).sum();
        self.cholesky.backward(&mut weights);
        // Large coefficients that cancel magnify the rounding in the inner products.
        let rounding = 4.0 * f64::EPSILON * weights.iter().map(|w| w * w).sum::<f64>();
        let unexplained = (1.0 - explained).max(RESOLUTION).max(rounding);
        Solution { target, weights: kept.into_iter().zip(weights).collect(), unexplained }
    }

    /// The fit without one of its columns.
    pub fn without(&mut self, solution: &Solution, column: usize) -> Solution {
        self.solve(solution.target, solution.support().filter(|&other| other != column))
    }

    /// The squared norm of the target, less the part of the fit that `belongs` with it.
    pub fn left_side(&self, solution: &Solution, belongs: impl Fn(usize) -> bool) -> f64 {
        let moved = solution.weights.iter().copied().filter(|&(column, _)| belongs(column));
        let side: Vec<_> = moved.chain([(solution.target, -1.0)]).collect();
        side.iter().flat_map(|&(i, a)| side.iter().map(move |&(j, b)| a * b * self.cosines[[i, j]])).sum()
    }
}
