//! Least-squares fits of tensor-product splines, one axis at a time.

use epde_linalg::{Banded, BandedCholesky, axpy, dot};
use ndarray::{ArrayD, ArrayViewD};

use super::BSplines;
use crate::{AxisOperator, DiffError, Orders};

/// Keeps the normal equations definite where weights differ by many orders of magnitude.
const RIDGE: f64 = 1e-14;
/// The most conjugate-gradient steps spent on missing samples. Stopping early keeps wide holes tame.
const FILL_STEPS: usize = 25;

/// The factorised least-squares problem of one axis.
pub(super) struct AxisFit {
    basis: BSplines,
    design: AxisOperator,
    gather: AxisOperator,
    normal: BandedCholesky,
}

impl AxisFit {
    pub fn new(points: &[f64], weights: Option<&[f64]>, size: usize) -> Result<Self, DiffError> {
        let basis = BSplines::for_samples(points, size);
        let design = basis.operator(points, 0);
        let weight = |i: usize| weights.map_or(1.0, |w| w[i]);
        let mut normal = Banded::zeros(size, basis.degree());
        for i in 0..points.len() {
            let (first, row) = design.row(i);
            for (r, value) in row.iter().enumerate() {
                for (entry, other) in normal.row_mut(first + r).iter_mut().rev().zip(row[..=r].iter().rev()) {
                    *entry += weight(i) * value * other;
                }
            }
        }
        (0..size).for_each(|j| normal.add(j, j, RIDGE * normal.get(j, j)));
        let normal = normal.cholesky().map_err(|_| {
            DiffError::Unsuitable("the samples of an axis lie too unevenly to fit a spline to them".into())
        })?;
        let gather = match weights {
            None => design.transpose(),
            Some(weights) => {
                let weighted = weights.iter().enumerate().map(|(i, w)| {
                    let (first, row) = design.row(i);
                    (first, row.iter().map(|value| value * w).collect())
                });
                AxisOperator::from_rows(size, weighted).transpose()
            }
        };
        Ok(Self { basis, design, gather, normal })
    }

    /// The projection of `values` along an axis, in an orthonormal basis of the spline space.
    pub fn compress(&self, values: ArrayViewD<f64>, axis: usize) -> ArrayD<f64> {
        self.gather_then(values, axis, BandedCholesky::forward_rows)
    }

    fn coefficients(&self, values: ArrayViewD<f64>, axis: usize) -> ArrayD<f64> {
        self.gather_then(values, axis, BandedCholesky::solve_rows)
    }

    fn gather_then(
        &self,
        values: ArrayViewD<f64>,
        axis: usize,
        solve: fn(&BandedCholesky, &mut [f64], usize),
    ) -> ArrayD<f64> {
        // With the axis first, every line is solved in one vectorised sweep.
        let mut gathered = self.gather.apply(values, axis);
        gathered.swap_axes(0, axis);
        let mut lines = standard(gathered);
        let width = lines.len() / self.basis.size();
        solve(&self.normal, flat_mut(&mut lines), width);
        lines.swap_axes(0, axis);
        standard(lines)
    }
}

/// A tensor-product spline.
#[derive(Clone, Debug)]
pub struct Surface {
    bases: Vec<BSplines>,
    coefficients: ArrayD<f64>,
}

impl Surface {
    /// A derivative on the grid that has these points on each axis.
    pub fn evaluate(&self, points: &[&[f64]], orders: Orders) -> ArrayD<f64> {
        let operators: Vec<_> = (self.bases.iter().zip(points).enumerate())
            .map(|(axis, (basis, points))| basis.operator(points, orders[axis].into()))
            .collect();
        expand(&self.coefficients, operators.iter())
    }

    /// The number of coefficients.
    pub(super) fn size(&self) -> usize {
        self.coefficients.len()
    }
}

/// Applies one operator to each axis; the last axis goes first, while the array is small.
fn expand<'a>(
    coefficients: &ArrayD<f64>,
    operators: impl DoubleEndedIterator<Item = &'a AxisOperator> + ExactSizeIterator,
) -> ArrayD<f64> {
    operators.enumerate().rev().fold(coefficients.clone(), |values, (axis, op)| op.apply(values.view(), axis))
}

/// The fits of all axes of a grid.
pub(super) struct GridFit(pub Vec<AxisFit>);

impl GridFit {
    fn coefficients(&self, values: ArrayViewD<f64>) -> ArrayD<f64> {
        let first = self.0[0].coefficients(values, 0);
        self.0
            .iter()
            .enumerate()
            .skip(1)
            .fold(first, |values, (axis, fit)| fit.coefficients(values.view(), axis))
    }

    fn smooth(&self, values: ArrayViewD<f64>) -> ArrayD<f64> {
        expand(&self.coefficients(values), self.0.iter().map(|fit| &fit.design))
    }

    pub fn surface(&self, values: ArrayViewD<f64>) -> Surface {
        Surface {
            bases: self.0.iter().map(|fit| fit.basis.clone()).collect(),
            coefficients: self.coefficients(values),
        }
    }

    /// Moves the guesses at the `missing` positions to where the fit passes through them, which makes
    /// the fit to the whole grid equal to the least-squares fit to the other samples.
    pub fn fill(&self, values: &mut ArrayD<f64>, missing: &[usize]) {
        let roughness = |array: &ArrayD<f64>| {
            let smooth = self.smooth(array.view());
            missing.iter().map(|&i| flat(array)[i] - flat(&smooth)[i]).collect::<Vec<f64>>()
        };
        let mut residual = roughness(values);
        let (mut direction, mut scratch) = (residual.clone(), ArrayD::zeros(values.raw_dim()));
        let mut norm = dot(&residual, &residual);
        let enough = 1e-8 * norm;
        for _ in 0..FILL_STEPS {
            missing.iter().zip(&direction).for_each(|(&i, &d)| flat_mut(&mut scratch)[i] = d);
            let image = roughness(&scratch);
            let curvature = dot(&direction, &image);
            if norm <= enough || curvature <= 0.0 {
                break;
            }
            let step = norm / curvature;
            missing.iter().zip(&direction).for_each(|(&i, d)| flat_mut(values)[i] -= step * d);
            axpy(-step, &image, &mut residual);
            let previous = std::mem::replace(&mut norm, dot(&residual, &residual));
            direction.iter_mut().zip(&residual).for_each(|(d, r)| *d = r + norm / previous * *d);
        }
    }
}

pub(super) fn standard(array: ArrayD<f64>) -> ArrayD<f64> {
    if array.is_standard_layout() { array } else { array.as_standard_layout().into_owned() }
}

pub(super) fn flat(array: &ArrayD<f64>) -> &[f64] {
    array.as_slice().expect("spline arrays are in standard layout")
}

pub(super) fn flat_mut(array: &mut ArrayD<f64>) -> &mut [f64] {
    array.as_slice_mut().expect("spline arrays are in standard layout")
}
