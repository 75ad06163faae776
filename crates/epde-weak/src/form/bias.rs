//! The bias that the noise left in a spline gives a product of its derivatives.
//!
//! The square of a noisy slope is too large by the slope's variance, which would pass for a constant term. A
//! least-squares spline is linear in the samples, so that variance is known.

use std::ops::Range;

use epde_core::observations::Observed;
use epde_core::{Expr, Jet, Leaf, Tensor, Value};
use epde_diff::{BSplines, Smoothed};
use epde_linalg::Banded;
use ndarray::{ArrayD, ArrayViewD, Axis};

/// The share of its mean that is added to a Gram matrix's diagonal. Part of a run leaves functions without samples.
const RIDGE: f64 = 1e-10;

/// What to multiply the covariance of each pair of jets by, to cancel the bias of an expression: minus half its second
/// derivatives. Pairs without a derivative are left out, since a spline's values hold little noise.
pub fn curvatures(expr: &Expr) -> Vec<([Jet; 2], Expr)> {
    let jets = expr.jets();
    let pairs = jets.iter().enumerate().flat_map(|(i, &a)| jets[i..].iter().map(move |&b| [a, b]));
    let weighted = |[a, b]: [Jet; 2]| {
        let curvature = expr.partial(Leaf::Jet(a)).partial(Leaf::Jet(b));
        ([a, b], curvature.times(if a == b { -0.5 } else { -1.0 }.into()))
    };
    let noisy = pairs.filter(|[a, b]| a.variable == b.variable && b.is_derivative());
    noisy.map(weighted).filter(|(_, weight)| !weight.is_zero()).collect()
}

/// The covariance of two derivatives of one variable's spline: the noise's variance times a factor for each axis.
pub struct Covariance<'a> {
    field: &'a Smoothed,
    factors: Vec<Vec<f64>>,
}

impl<'a> Covariance<'a> {
    pub fn new(run: &'a Observed, [a, b]: [Jet; 2]) -> Self {
        let field = &run.variables[a.variable];
        let factor = |(axis, basis): (usize, &BSplines)| {
            let points = run.grid().coordinates(axis);
            leverages(basis, points, [a.orders[axis], b.orders[axis]])
                .unwrap_or_else(|| vec![f64::NAN; points.len()])
        };
        Self { field, factors: field.surface.bases().iter().enumerate().map(factor).collect() }
    }

    /// Its values at some indices of the first axis.
    pub fn over(&self, range: Range<usize>) -> ArrayD<f64> {
        let (Self { field, factors }, axes) = (self, self.factors.len());
        let first = along(&factors[0][range.clone()], 0, axes).times(Tensor::number(field.noise.inflation()));
        let mut product =
            (1..axes).map(|axis| along(&factors[axis], axis, axes)).fold(first, Value::times).into_owned();
        product.zip_mut_with(&field.fit.slice_axis(Axis(0), range.into()), |p, &u| {
            *p *= field.noise.variance(u)
        });
        product
    }
}

/// Values that vary along one of so many axes.
pub fn along(values: &[f64], axis: usize, axes: usize) -> Tensor<'_> {
    let shape: Vec<usize> = (0..axes).map(|other| if other == axis { values.len() } else { 1 }).collect();
    ArrayViewD::from_shape(shape, values).expect("the shape has their number").into()
}

/// The covariance of two derivatives of a least-squares fit to white noise of unit variance, at each of its points.
fn leverages(basis: &BSplines, points: &[f64], orders: [u8; 2]) -> Option<Vec<f64>> {
    let (design, mut gram) = (basis.operator(points, 0), Banded::zeros(basis.size(), basis.degree()));
    for (first, row) in (0..points.len()).map(|i| design.row(i)) {
        for (j, a) in row.iter().enumerate() {
            row[..=j].iter().enumerate().for_each(|(k, b)| gram.add(first + j, first + k, a * b));
        }
    }
    (0..basis.size()).for_each(|j| gram.add(j, j, RIDGE * points.len() as f64 / basis.size() as f64));
    let inverse = gram.cholesky().ok()?.inverse_band();
    let [left, right] = orders.map(|order| basis.operator(points, order.into()));
    let at = |i: usize| {
        let ((first, left), (_, right)) = (left.row(i), right.row(i));
        let pairs = (first..).zip(left).flat_map(|a| (first..).zip(right).map(move |b| (a, b)));
        pairs.map(|((j, a), (k, b))| a * b * inverse.get(j, k)).sum()
    };
    Some((0..points.len()).map(at).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A straight line's slope has the variance 1/Σ(x − mean)², and its value 1/n at the mean.
    #[test]
    fn a_line_has_the_variances_of_simple_regression() {
        let (basis, points) = (BSplines::new(1, &[-2.0, 2.0]), [-2.0, -1.0, 0.0, 1.0, 2.0]);
        let of = |orders| leverages(&basis, &points, orders).unwrap();
        assert!(of([1, 1]).iter().all(|variance| (variance - 0.1).abs() < 1e-9));
        assert!((of([0, 0])[2] - 0.2).abs() < 1e-9);
        assert!((of([0, 1])[4] - 0.2).abs() < 1e-9);
    }
}
