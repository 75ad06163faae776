//! The normal equations of a spline on one axis, summed in one pass over the samples.

use epde_linalg::{Banded, BandedCholesky};

use super::BSplines;
use super::basis::{MAX_DEGREE, WIDTH};
use super::kinks::Space;
use crate::DiffError;

/// Keeps the normal equations definite where weights differ by many orders of magnitude.
const RIDGE: f64 = 1e-14;
/// The weight of a derivative, against that of a sample, in a piece that its samples leave undetermined.
const STIFFNESS: f64 = 1e-5;

/// The samples of one line.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub points: &'a [f64],
    pub weights: Option<&'a [f64]>,
    /// Without them, only the matrix is of use.
    pub values: Option<&'a [f64]>,
}

impl Line<'_> {
    /// The factor of the basis' Gram matrix, and the inner product of each function with the values.
    pub fn normal(self, Space { basis, loose, .. }: &Space) -> Result<(BandedCholesky, Vec<f64>), DiffError> {
        let (mut matrix, mut products) =
            (Banded::zeros(basis.size(), basis.degree()), vec![0.0; basis.size()]);
        self.add(basis, 0, &mut matrix, &mut products);
        for &([start, end], samples) in loose {
            // Penalising this derivative leaves the polynomial of least degree through the samples.
            let order = samples.max(2).min(basis.degree());
            let step = (end - start) / basis.degree() as f64;
            let nodes: Vec<f64> = (0..basis.degree()).map(|i| start + (i as f64 + 0.5) * step).collect();
            let weights = [STIFFNESS * step.powi(2 * order as i32); MAX_DEGREE];
            Line { points: &nodes, weights: Some(&weights), values: None }.add(
                basis,
                order,
                &mut matrix,
                &mut products,
            );
        }
        (0..basis.size()).for_each(|j| matrix.add(j, j, RIDGE * matrix.get(j, j)));
        let factor = matrix.cholesky().map_err(|_| {
            DiffError::Unsuitable("the samples of an axis lie too unevenly to fit a spline to them".into())
        })?;
        Ok((factor, products))
    }

    /// Adds what the samples say of one derivative. Those of one polynomial piece are summed first.
    fn add(self, basis: &BSplines, order: usize, matrix: &mut Banded, products: &mut [f64]) {
        let (mut sums, mut with_values, width) = ([[0.0; WIDTH]; WIDTH], [0.0; WIDTH], basis.degree() + 1);
        basis.for_rows(
            self.points,
            order,
            #[inline(always)]
            |i, piece, row, ends_piece| {
                let weight = self.weights.map_or(1.0, |weights| weights[i]);
                let value = weight * self.values.map_or(0.0, |values| values[i]);
                for (sums, own) in sums.iter_mut().zip(row) {
                    sums.iter_mut().zip(row).for_each(|(sum, other)| *sum += own * weight * other);
                }
                with_values.iter_mut().zip(row).for_each(|(sum, own)| *sum += value * own);
                if ends_piece {
                    for (r, sums) in sums.iter().enumerate().take(width) {
                        let entries = matrix.row_mut(piece + r);
                        let skipped = entries.len() - r - 1;
                        entries[skipped..].iter_mut().zip(sums).for_each(|(entry, sum)| *entry += sum);
                        products[piece + r] += with_values[r];
                    }
                    (sums, with_values) = Default::default();
                }
            },
        );
    }
}
