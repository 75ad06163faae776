//! Least-squares fits of tensor-product splines, one axis at a time.

use std::sync::Arc;

use epde_data::arrays::{flat, flat_mut, standard};
use epde_linalg::{BandedCholesky, axpy, dot};
use ndarray::{Array1, ArrayD, ArrayViewD};

use super::BSplines;
use super::kinks::Space;
use super::normal::Line;
use crate::{AxisOperator, DiffError, Orders, along_axes};

/// The most conjugate-gradient steps spent on missing samples. Stopping early keeps wide holes tame.
const FILL_STEPS: usize = 25;

/// The factorised least-squares problem of one axis of a field.
pub(super) struct AxisFit {
    basis: BSplines,
    design: AxisOperator,
    /// The transposed design.
    gather: AxisOperator,
    normal: BandedCholesky,
}

impl AxisFit {
    pub fn new(points: &[f64], space: Space) -> Result<Self, DiffError> {
        let (normal, _) = Line { points, weights: None, values: None }.normal(&space)?;
        let design = space.basis.operator(points, 0);
        Ok(Self { basis: space.basis, gather: design.transpose(), design, normal })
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

/// A tensor-product spline. Its clones share their numbers.
#[derive(Clone, Debug)]
pub struct Surface {
    bases: Arc<[BSplines]>,
    coefficients: Arc<ArrayD<f64>>,
}

impl Surface {
    /// A derivative on the grid that has these points on each axis.
    pub fn evaluate(&self, points: &[&[f64]], orders: Orders) -> ArrayD<f64> {
        if let [basis] = &self.bases[..] {
            return Array1::from(basis.evaluate(flat(&self.coefficients), points[0], orders[0].into()))
                .into_dyn();
        }
        let operators: Vec<_> = (self.bases.iter().zip(points).enumerate())
            .map(|(axis, (basis, points))| basis.operator(points, orders[axis].into()))
            .collect();
        expand(&self.coefficients, operators.iter())
    }

    /// The basis of each axis.
    pub fn bases(&self) -> &[BSplines] {
        &self.bases
    }

    /// The coefficient of each product of their functions.
    pub fn coefficients(&self) -> &ArrayD<f64> {
        &self.coefficients
    }

    /// The series that keeps each level from one break point to the next.
    pub(crate) fn steps(breaks: &[f64], levels: Vec<f64>) -> Self {
        Self::series(BSplines::new(0, breaks), levels)
    }

    pub(super) fn series(basis: BSplines, coefficients: Vec<f64>) -> Self {
        Self { bases: [basis].into(), coefficients: Array1::from(coefficients).into_dyn().into() }
    }

    /// The times at which a held series changes its level; nothing for a smooth one.
    pub fn switches(&self) -> Option<&[f64]> {
        (self.bases[0].degree() == 0).then(|| self.bases[0].inner_knots())
    }

    /// The mean of a held series between two times; nothing for a smooth one.
    pub fn mean_level(&self, from: f64, to: f64) -> Option<f64> {
        let (switches, levels) = (self.switches()?, flat(&self.coefficients));
        let first = switches.partition_point(|&t| t <= from);
        let inside = (first..switches.len()).take_while(|&k| switches[k] < to);
        let change = |k: usize| (levels[k + 1] - levels[k]) * (to - switches[k]) / (to - from);
        Some(levels[first] + inside.map(change).sum::<f64>())
    }
}

/// Applies one operator to each axis; the last axis goes first, while the array is small.
fn expand<'a>(
    coefficients: &ArrayD<f64>,
    operators: impl DoubleEndedIterator<Item = &'a AxisOperator> + ExactSizeIterator,
) -> ArrayD<f64> {
    along_axes(coefficients.view(), operators.enumerate().rev())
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

    /// A spline's values at the samples that were fitted.
    pub fn values(&self, surface: &Surface) -> ArrayD<f64> {
        self.expand(&surface.coefficients)
    }

    fn expand(&self, coefficients: &ArrayD<f64>) -> ArrayD<f64> {
        expand(coefficients, self.0.iter().map(|fit| &fit.design))
    }

    fn with_coefficients(&self, coefficients: ArrayD<f64>) -> Surface {
        Surface {
            bases: self.0.iter().map(|fit| fit.basis.clone()).collect(),
            coefficients: coefficients.into(),
        }
    }

    pub fn surface(&self, values: ArrayViewD<f64>) -> Surface {
        self.with_coefficients(self.coefficients(values))
    }

    /// The least-squares fit to all but the `missing` positions, where `values` hold guesses. Conjugate
    /// gradients move the guesses to where the fit to the whole grid passes through them.
    pub fn surface_without(&self, mut values: ArrayD<f64>, missing: &[usize]) -> Surface {
        // The fit's coefficients, and how far the values lie from it at the missing positions.
        let roughness = |array: &ArrayD<f64>| {
            let coefficients = self.coefficients(array.view());
            let smooth = self.expand(&coefficients);
            let (array, smooth) = (flat(array), flat(&smooth));
            (missing.iter().map(|&i| array[i] - smooth[i]).collect::<Vec<f64>>(), coefficients)
        };
        let (mut residual, mut coefficients) = roughness(&values);
        values.fill(0.0);
        let (mut direction, mut norm) = (residual.clone(), dot(&residual, &residual));
        let enough = 1e-8 * norm;
        for _ in 0..FILL_STEPS {
            let scratch = flat_mut(&mut values);
            missing.iter().zip(&direction).for_each(|(&i, &d)| scratch[i] = d);
            let (image, change) = roughness(&values);
            let curvature = dot(&direction, &image);
            if norm <= enough || curvature <= 0.0 {
                break;
            }
            coefficients.scaled_add(-norm / curvature, &change);
            axpy(-norm / curvature, &image, &mut residual);
            let previous = std::mem::replace(&mut norm, dot(&residual, &residual));
            direction.iter_mut().zip(&residual).for_each(|(d, r)| *d = r + norm / previous * *d);
        }
        self.with_coefficients(coefficients)
    }
}
