//! A triangular least-squares system that drops a column by Givens rotations.

use epde_linalg::{axpy, dot, gram, triangular_inverse};
use ndarray::{Array1, Array2, ArrayView2};

/// The inverse is recomputed when a variance has shrunk by this factor, as it has then lost four digits.
const STALE: f64 = 1e-8;

/// The factor `[T c; 0 ρ]` of some `[A y]`, with `T⁻ᵀ`.
#[derive(Clone)]
pub(crate) struct Triangle {
    /// The rows of `[T c]`.
    rows: Vec<Vec<f64>>,
    /// The rows of `T⁻ᵀ`, which the same rotations keep current.
    inverse: Vec<Vec<f64>>,
    /// The variances when the inverse was last computed. Empty, as is the inverse, until it is needed.
    fresh: Vec<f64>,
    /// `ρ²`, the least `‖y − Aw‖²`.
    pub(crate) minimum: f64,
}

impl Triangle {
    pub(crate) fn new(factor: ArrayView2<f64>) -> Self {
        let k = factor.nrows() - 1;
        let rows = factor.outer_iter().take(k).map(|row| row.to_vec()).collect();
        Self { rows, inverse: Vec::new(), fresh: Vec::new(), minimum: factor[[k, k]].powi(2) }
    }

    /// The `w` that minimises `‖y − Aw‖`.
    pub(crate) fn solution(&self) -> Array1<f64> {
        self.backward(self.rows.iter().map(|row| row[self.rows.len()]).collect())
    }

    /// `(AᵀA)⁻¹ x`.
    pub(crate) fn solve_normal(&self, x: &Array1<f64>) -> Array1<f64> {
        let (k, mut x) = (self.rows.len(), x.to_vec());
        for (i, row) in self.rows.iter().enumerate() {
            x[i] /= row[i];
            axpy(-x[i], &row[i + 1..k], &mut x[i + 1..]);
        }
        self.backward(x)
    }

    /// The magnitudes of the diagonal of `T`.
    pub(crate) fn diagonal(&self) -> Array1<f64> {
        self.rows.iter().enumerate().map(|(i, row)| row[i].abs()).collect()
    }

    /// The diagonal of `(AᵀA)⁻¹`, usually in `O(k²)`.
    pub(crate) fn variances(&mut self) -> Array1<f64> {
        let current = self.column_squares();
        if !self.inverse.is_empty() && current.iter().zip(&self.fresh).all(|(now, then)| *now > STALE * then)
        {
            return current.into();
        }
        let inverse = triangular_inverse(square(&self.rows).view());
        self.inverse = inverse.columns().into_iter().map(|column| column.to_vec()).collect();
        self.fresh = self.column_squares();
        self.fresh.clone().into()
    }

    /// `(AᵀA)⁻¹`.
    pub(crate) fn covariance(&mut self) -> Array2<f64> {
        self.variances();
        gram(square(&self.inverse).view())
    }

    /// Drops a column of `A`.
    pub(crate) fn remove(&mut self, position: usize) {
        for row in self.rows.iter_mut().chain(&mut self.inverse) {
            row.remove(position);
        }
        for i in position..self.rows.len() - 1 {
            let (upper, lower) = (self.rows[i][i], self.rows[i + 1][i]);
            let length = upper.hypot(lower);
            for matrix in [&mut self.rows, &mut self.inverse] {
                if let Some([above, below]) = matrix.get_mut(i..i + 2) {
                    rotate(upper / length, lower / length, above, below);
                }
            }
            self.rows[i + 1][i] = 0.0;
        }
        let last = self.rows.pop().expect("there was a column to remove");
        self.minimum += last[self.rows.len()].powi(2);
        if self.inverse.pop().is_some() {
            self.fresh.remove(position);
        }
    }

    fn backward(&self, mut x: Vec<f64>) -> Array1<f64> {
        let k = x.len();
        for (i, row) in self.rows.iter().enumerate().rev() {
            x[i] = (x[i] - dot(&row[i + 1..k], &x[i + 1..])) / row[i];
        }
        x.into()
    }

    fn column_squares(&self) -> Vec<f64> {
        let mut sums = vec![0.0; self.rows.len()];
        for row in &self.inverse {
            sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value * value);
        }
        sums
    }
}

fn square(rows: &[Vec<f64>]) -> Array2<f64> {
    Array2::from_shape_fn((rows.len(), rows.len()), |(i, j)| rows[i][j])
}

fn rotate(cosine: f64, sine: f64, above: &mut [f64], below: &mut [f64]) {
    for (a, b) in above.iter_mut().zip(below) {
        (*a, *b) = (cosine * *a + sine * *b, cosine * *b - sine * *a);
    }
}
