//! The LASSO on a Gram matrix, by an active-set method.
//!
//! The active coefficients are always optimal given the others. The column that most violates the optimality
//! conditions enters: its coefficient grows while the active ones compensate, and any that reaches zero on the
//! way leaves. Every step lowers the objective and is exact, so collinearity does not slow it as it does
//! coordinate descent.

use epde_linalg::{SmallCholesky, axpy};

use crate::error::{Error, non_negative, positive};

/// Reusable scratch for many small LASSO problems. It allocates only when `k` reaches a new maximum.
///
/// ```
/// let (gram, moments) = ([[1.0, 0.0], [0.0, 1.0]], [3.0, 0.2]);
/// let mut solver = sindy_lite::LassoSolver::default();
/// let weights = solver.solve(2, |i, j| gram[i][j], |i| moments[i], 1.0, 0.5)?;
/// assert_eq!(weights, [2.5, 0.0]);
/// # Ok::<(), sindy_lite::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct LassoSolver {
    penalty: f64,
    gram: Vec<f64>,
    moments: Vec<f64>,
    weights: Vec<f64>,
    /// `Xᵀ(y − Xw)`, and a bound on the rounding error of each entry.
    correlations: Vec<f64>,
    noise: Vec<f64>,
    /// Columns that could not lower the objective since the last move.
    refused: Vec<bool>,
    /// The columns in `factor`, each with the sign of its coefficient.
    active: Vec<(usize, f64)>,
    factor: SmallCholesky,
    /// The entering column regressed on the active ones.
    regression: Vec<f64>,
}

impl LassoSolver {
    /// Minimises `‖y − Xw‖² / (2 · samples) + alpha · ‖w‖₁` over `k` coefficients, as scikit-learn's `Lasso`
    /// does without an intercept. Coefficients off the support are exactly zero.
    ///
    /// `gram(i, j)` is `xᵢ · xⱼ`, asked once for each `i >= j`, and `moment(i)` is `xᵢ · y`. If those are
    /// already means, pass `samples = 1`. Of equal columns, one takes the whole coefficient.
    ///
    /// # Errors
    /// If an input is not finite, `alpha` is negative or `samples` is not positive.
    pub fn solve(
        &mut self,
        k: usize,
        gram: impl Fn(usize, usize) -> f64,
        moment: impl Fn(usize) -> f64,
        samples: f64,
        alpha: f64,
    ) -> Result<&[f64], Error> {
        positive("samples", samples)?;
        non_negative("alpha", alpha)?;
        self.penalty = samples * alpha;
        refill(&mut self.gram, k * k, 0.0);
        refill(&mut self.moments, k, 0.0);
        for row in 0..k {
            self.moments[row] = finite(moment(row), "moments", row, 0)?;
            for column in 0..=row {
                let value = finite(gram(row, column), "Gram matrix", row, column)?;
                self.gram[row * k + column] = value;
                self.gram[column * k + row] = value;
            }
        }
        self.run()?;
        Ok(&self.weights)
    }

    fn run(&mut self) -> Result<(), Error> {
        let k = self.moments.len();
        refill(&mut self.weights, k, 0.0);
        self.active.clear();
        self.factor.truncate(0);
        // A few moves a column is usual. Only rounding could bring an active set back.
        for _ in 0..=100 * k {
            self.correlate();
            refill(&mut self.refused, k, false);
            loop {
                let Some(column) = self.worst_violation() else { return Ok(()) };
                if self.enter(column) {
                    break;
                }
                self.refused[column] = true;
            }
        }
        Err(Error::LassoCycle)
    }

    fn correlate(&mut self) {
        let k = self.moments.len();
        let unit = (k + 4) as f64 * f64::EPSILON;
        self.correlations.clone_from(&self.moments);
        self.noise.clear();
        self.noise.extend(self.moments.iter().map(|moment| unit * moment.abs()));
        for (i, &weight) in self.weights.iter().enumerate().filter(|(_, weight)| **weight != 0.0) {
            let row = &self.gram[i * k..][..k];
            axpy(-weight, row, &mut self.correlations);
            self.noise.iter_mut().zip(row).for_each(|(noise, g)| *noise += unit * (weight * g).abs());
        }
    }

    fn worst_violation(&self) -> Option<usize> {
        let excess = |j: usize| self.correlations[j].abs() - self.penalty - self.noise[j];
        (0..self.weights.len())
            .rev()
            .filter(|&j| self.weights[j] == 0.0 && !self.refused[j] && excess(j) > 0.0)
            .max_by(|&a, &b| excess(a).total_cmp(&excess(b)))
    }

    /// Grows coefficient `j` until the objective stops falling. Returns whether anything moved.
    fn enter(&mut self, j: usize) -> bool {
        let sign = self.correlations[j].signum();
        loop {
            let curvature = self.regress(j);
            let slope = self.slope(j, sign);
            let blocker = self.first_to_vanish(sign);
            let best = slope / curvature;
            if let Some((position, step)) = blocker.filter(|&(_, step)| slope > 0.0 && step <= best) {
                self.advance(j, sign * step);
                let (leaving, _) = self.active.remove(position);
                self.weights[leaving] = 0.0;
                self.refactor_from(position);
                self.correlate();
            } else if slope > 0.0 || self.weights[j] != 0.0 {
                // A column that rounding cannot tell from the active ones stays where it is.
                if self.activate(j) {
                    self.advance(j, sign * best);
                    self.active.push((j, sign));
                }
                return self.weights[j] != 0.0;
            } else {
                return false;
            }
        }
    }

    /// Fills `regression`, and returns the squared norm of its residual, no less than its rounding error.
    fn regress(&mut self, j: usize) -> f64 {
        let k = self.moments.len();
        let row = &self.gram[j * k..][..k];
        self.regression.clear();
        self.regression.extend(self.active.iter().map(|&(i, _)| row[i]));
        self.factor.forward(&mut self.regression);
        let explained = epde_linalg::dot(&self.regression, &self.regression);
        self.factor.backward(&mut self.regression);
        let spread =
            self.active.iter().zip(&self.regression).map(|(&(i, _), u)| u * u * self.gram[i * k + i]);
        (row[j] - explained).max(4.0 * f64::EPSILON * (row[j] + spread.sum::<f64>()))
    }

    /// How fast the objective falls as `j` enters; zero if that is within rounding.
    fn slope(&self, j: usize, sign: f64) -> f64 {
        let (mut slope, mut noise) = (sign * self.correlations[j] - self.penalty, self.noise[j]);
        for (&(i, active_sign), u) in self.active.iter().zip(&self.regression) {
            slope -= sign * u * (self.correlations[i] - self.penalty * active_sign);
            noise += u.abs() * self.noise[i];
        }
        if slope > noise { slope } else { 0.0 }
    }

    /// The position of the active coefficient that reaches zero first, and the step at which it does.
    fn first_to_vanish(&self, sign: f64) -> Option<(usize, f64)> {
        (self.active.iter().zip(&self.regression).enumerate())
            .filter(|(_, ((_, active_sign), u))| sign * active_sign * **u > 0.0)
            .map(|(position, (&(i, _), u))| (position, (self.weights[i] / u).abs()))
            .min_by(|a, b| a.1.total_cmp(&b.1))
    }

    fn advance(&mut self, j: usize, change: f64) {
        self.weights[j] += change;
        for (&(i, _), u) in self.active.iter().zip(&self.regression) {
            self.weights[i] -= change * u;
        }
    }

    /// Appends column `j` to the factor, unless it depends on the columns there.
    fn activate(&mut self, j: usize) -> bool {
        let (k, size) = (self.moments.len(), self.factor.size());
        self.factor.push(|p| self.gram[j * k + if p < size { self.active[p].0 } else { j }]).is_ok()
    }

    fn refactor_from(&mut self, position: usize) {
        self.factor.truncate(position);
        while let Some(&(i, _)) = self.active.get(self.factor.size()) {
            if !self.activate(i) {
                self.active.remove(self.factor.size());
            }
        }
    }
}

fn refill<T: Clone>(buffer: &mut Vec<T>, length: usize, value: T) {
    buffer.clear();
    buffer.resize(length, value);
}

fn finite(value: f64, what: &'static str, row: usize, column: usize) -> Result<f64, Error> {
    if value.is_finite() { Ok(value) } else { Err(Error::NotFinite { what, row, column }) }
}
