//! Least-squares fits of tensor-product splines, one axis at a time.

use std::sync::OnceLock;

use epde_data::arrays::{flat, flat_mut, standard};
use epde_linalg::{Banded, BandedCholesky, axpy, dot};
use ndarray::{Array1, ArrayD, ArrayViewD};

use super::BSplines;
use super::basis::MAX_DEGREE;
use super::kinks::Space;
use crate::{AxisOperator, DiffError, Orders, along_axes};

/// Keeps the normal equations definite where weights differ by many orders of magnitude.
const RIDGE: f64 = 1e-14;
/// The weight of a derivative, against that of a sample, in a piece that its samples leave undetermined.
const STIFFNESS: f64 = 1e-5;
/// The most conjugate-gradient steps spent on missing samples. Stopping early keeps wide holes tame.
const FILL_STEPS: usize = 25;

/// The factorised least-squares problem of one axis.
pub(super) struct AxisFit<'a> {
    basis: BSplines,
    /// How many of its functions the samples determine.
    pub dof: usize,
    design: AxisOperator,
    /// Of the samples of a series.
    weights: Option<&'a [f64]>,
    /// The transposed design, which only a fit of several lines needs.
    gather: OnceLock<AxisOperator>,
    normal: BandedCholesky,
}

impl<'a> AxisFit<'a> {
    pub fn new(points: &[f64], weights: Option<&'a [f64]>, space: Space) -> Result<Self, DiffError> {
        let Space { basis, dof, loose } = space;
        let (size, design) = (basis.size(), basis.operator(points, 0));
        let mut normal = Banded::zeros(size, basis.degree());
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || add_products(&design, weights, &mut normal),
        );
        for ([start, end], samples) in loose {
            // Penalising this derivative leaves the polynomial of least degree through the samples.
            let order = samples.max(2).min(basis.degree());
            let step = (end - start) / basis.degree() as f64;
            let nodes: Vec<f64> = (0..basis.degree()).map(|i| start + (i as f64 + 0.5) * step).collect();
            let weights = [STIFFNESS * step.powi(2 * order as i32); MAX_DEGREE];
            add_products(&basis.operator(&nodes, order), Some(&weights), &mut normal);
        }
        (0..size).for_each(|j| normal.add(j, j, RIDGE * normal.get(j, j)));
        let normal = normal.cholesky().map_err(|_| {
            DiffError::Unsuitable("the samples of an axis lie too unevenly to fit a spline to them".into())
        })?;
        Ok(Self { basis, dof, design, weights, gather: OnceLock::new(), normal })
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
        let mut gathered = self.gathered(values, axis);
        gathered.swap_axes(0, axis);
        let mut lines = standard(gathered);
        let width = lines.len() / self.basis.size();
        solve(&self.normal, flat_mut(&mut lines), width);
        lines.swap_axes(0, axis);
        standard(lines)
    }

    /// The inner products of each line with the basis.
    fn gathered(&self, values: ArrayViewD<f64>, axis: usize) -> ArrayD<f64> {
        if values.len() > self.design.rows() {
            return self.gather.get_or_init(|| self.design.transpose()).apply(values, axis);
        }
        let mut line = values.as_standard_layout();
        if let Some(weights) = self.weights {
            line.iter_mut().zip(weights).for_each(|(value, weight)| *value *= weight);
        }
        let mut shape = values.shape().to_vec();
        shape[axis] = self.basis.size();
        let sums = Array1::from(self.design.transposed_line(flat(&line)));
        sums.into_shape_with_order(shape).expect("the other axes have one sample")
    }
}

/// Adds the weighted outer product of each row of a design. Those of one polynomial piece are summed first.
#[inline(always)]
fn add_products(design: &AxisOperator, weights: Option<&[f64]>, normal: &mut Banded) {
    const WIDTH: usize = MAX_DEGREE + 1;
    let mut sums = [[0.0; WIDTH]; WIDTH];
    for i in 0..design.rows() {
        let (first, row) = design.row(i);
        let padded = || std::array::from_fn(|k| row.get(k).copied().unwrap_or(0.0));
        let values: [f64; WIDTH] = row.try_into().unwrap_or_else(|_| padded());
        for (sums, value) in sums.iter_mut().zip(values) {
            let value = value * weights.map_or(1.0, |weights| weights[i]);
            sums.iter_mut().zip(values).for_each(|(sum, other)| *sum += value * other);
        }
        if i + 1 == design.rows() || design.row(i + 1).0 != first {
            for (r, sums) in std::mem::take(&mut sums).iter().enumerate().take(row.len()) {
                let entries = normal.row_mut(first + r);
                let skipped = entries.len() - r - 1;
                entries[skipped..].iter_mut().zip(sums).for_each(|(entry, sum)| *entry += sum);
            }
        }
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
        Self { bases: vec![BSplines::new(0, breaks)], coefficients: Array1::from(levels).into_dyn() }
    }

    /// The times at which a held series changes its level; nothing for a smooth one.
    pub fn switches(&self) -> Option<&[f64]> {
        (self.bases[0].degree() == 0).then(|| self.bases[0].inner_knots())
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
pub(super) struct GridFit<'a>(pub Vec<AxisFit<'a>>);

impl GridFit<'_> {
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
        Surface { bases: self.0.iter().map(|fit| fit.basis.clone()).collect(), coefficients }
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
