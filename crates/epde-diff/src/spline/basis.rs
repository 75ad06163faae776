//! B-spline bases on one axis.

use std::ops::RangeInclusive;

use epde_data::arrays::GRAIN;
use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use crate::AxisOperator;

/// The highest degree of a basis.
pub const MAX_DEGREE: usize = 7;
/// The most functions that are alive at one point.
pub const WIDTH: usize = MAX_DEGREE + 1;
/// The points whose pieces are prepared together.
const BATCH: usize = 1024;
/// The points that are evaluated together.
const LANES: usize = 4;

/// Clamped B-splines: the first and last knot repeat, so the basis spans every polynomial up to the ends.
#[derive(Clone, Debug)]
pub struct BSplines {
    degree: usize,
    knots: Vec<f64>,
}

/// Some neighbouring polynomial pieces of a basis, ready to be evaluated.
pub struct Pieces<'a> {
    basis: &'a BSplines,
    first: usize,
    /// For each knot after the one with the first piece's index, one over the distance to each of the next ones.
    reciprocals: Vec<[f64; MAX_DEGREE]>,
}

impl BSplines {
    /// The basis on rising break points, both ends included. Each repeat of an inner one lets one more
    /// derivative jump there.
    ///
    /// # Panics
    /// If there are fewer than two break points, or the degree is above seven.
    pub fn new(degree: usize, breaks: &[f64]) -> Self {
        assert!(degree <= MAX_DEGREE && breaks.len() >= 2);
        let end = |at: usize| std::iter::repeat_n(breaks[at], degree);
        let knots: Vec<f64> = end(0).chain(breaks.iter().copied()).chain(end(breaks.len() - 1)).collect();
        Self { degree, knots }
    }

    /// A basis of `size` functions for fitting samples at these points. Knots follow the samples and
    /// keep away from the ends, which makes the fit well posed for any size up to their number.
    pub(super) fn for_samples(points: &[f64], size: usize) -> Self {
        let degree = MAX_DEGREE.min(size - 1);
        let inner = inner_breaks(points, size, degree);
        let breaks: Vec<f64> =
            [points[0]].into_iter().chain(inner).chain([points[points.len() - 1]]).collect();
        Self::new(degree, &breaks)
    }

    /// The number of functions.
    pub fn size(&self) -> usize {
        self.knots.len() - self.degree - 1
    }

    /// The degree of the pieces.
    pub fn degree(&self) -> usize {
        self.degree
    }

    /// The break points between the ends.
    pub(super) fn inner_knots(&self) -> &[f64] {
        &self.knots[self.degree + 1..self.size()]
    }

    /// The index of the first function that is alive at `x`, which is also that of its polynomial piece.
    /// Outside the knots it is that of the nearest end.
    pub fn piece(&self, x: f64) -> usize {
        self.inner_knots().partition_point(|&knot| knot <= x)
    }

    /// The pieces with these indices.
    pub fn pieces(&self, range: RangeInclusive<usize>) -> Pieces<'_> {
        let knots = &self.knots;
        let of_knot = |i: usize| {
            let next: [f64; MAX_DEGREE] =
                std::array::from_fn(|gap| knots[(i + gap + 1).min(knots.len() - 1)]);
            next.map(|high| (high - knots[i]).recip())
        };
        Pieces {
            basis: self,
            first: *range.start(),
            reciprocals: (range.start() + 1..range.end() + self.degree + 1).map(of_knot).collect(),
        }
    }

    /// The map from coefficients to a derivative at these points, which must not fall.
    pub fn operator(&self, points: &[f64], order: usize) -> AxisOperator {
        let width = self.degree + 1;
        let (mut starts, mut weights) = (vec![0; points.len()], vec![0.0; points.len() * width]);
        let rows = starts.par_chunks_mut(GRAIN).zip(weights.par_chunks_mut(GRAIN * width));
        points.par_chunks(GRAIN).zip(rows).for_each(|(points, (starts, weights))| {
            self.for_rows(
                points,
                order,
                #[inline(always)]
                |i, piece, row, _| {
                    starts[i] = piece;
                    weights[i * width..][..width].copy_from_slice(&row[..width]);
                },
            );
        });
        AxisOperator::from_band(self.size(), &starts, width, weights)
    }

    /// A derivative of the spline with these coefficients at these points, which must not fall.
    pub(super) fn evaluate(&self, coefficients: &[f64], points: &[f64], order: usize) -> Vec<f64> {
        let mut values = vec![0.0; points.len()];
        points.par_chunks(GRAIN).zip(values.par_chunks_mut(GRAIN)).for_each(|(points, values)| {
            self.for_rows(
                points,
                order,
                #[inline(always)]
                |i, piece, row, _| {
                    values[i] =
                        coefficients[piece..=piece + self.degree].iter().zip(row).map(|(a, b)| a * b).sum();
                },
            );
        });
        values
    }

    /// For each of some points that do not fall, passes on its position, its piece, a derivative of the functions that
    /// are alive there, and whether no more points of that piece are sure to follow.
    pub(super) fn for_rows(
        &self,
        points: &[f64],
        order: usize,
        visit: impl FnMut(usize, usize, [f64; WIDTH], bool),
    ) {
        Arch::new().dispatch(Rows { basis: self, points, order, visit });
    }
}

/// The work of [`BSplines::for_rows`]. A closure that changes its captures would miss the wider instructions.
struct Rows<'a, V> {
    basis: &'a BSplines,
    points: &'a [f64],
    order: usize,
    visit: V,
}

impl<V: FnMut(usize, usize, [f64; WIDTH], bool)> WithSimd for Rows<'_, V> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        let Self { basis, points, order, mut visit } = self;
        let breaks = basis.inner_knots();
        for (batch, points) in points.chunks(BATCH).enumerate() {
            let (mut done, mut piece) = (0, basis.piece(points[0]));
            let pieces = basis.pieces(piece..=basis.piece(points[points.len() - 1]));
            while let Some(&x) = points.get(done) {
                piece += breaks[piece..].iter().take_while(|&&knot| knot <= x).count();
                let inside = |x: &f64| breaks.get(piece).is_none_or(|end| x < end);
                let count = 1 + points[done + 1..].iter().take(LANES - 1).take_while(|x| inside(x)).count();
                let lanes: [f64; LANES] = std::array::from_fn(|k| points[done + k.min(count - 1)]);
                let (values, ends) =
                    (pieces.at(piece, lanes, order), !points.get(done + count).is_some_and(inside));
                for k in 0..count {
                    let row = values.map(|function| function[k]);
                    visit(batch * BATCH + done + k, piece, row, ends && k + 1 == count);
                }
                done += count;
            }
        }
    }
}

impl Pieces<'_> {
    /// A derivative of the `degree + 1` functions that are alive in a piece, at some points of it. Outside the
    /// knots, a point moves to the nearest end.
    #[inline(always)]
    pub fn at<const N: usize>(&self, piece: usize, points: [f64; N], order: usize) -> [[f64; N]; WIDTH] {
        let (p, t) = (self.basis.degree, &self.basis.knots);
        let (x, span) = (points.map(|x| x.max(t[0]).min(t[t.len() - 1])), piece + p);
        let mut values = [[0.0; N]; WIDTH];
        if order <= p {
            values[0] = [1.0; N];
        }
        // De Boor's recurrence raises the degree; its last `order` steps differentiate as they do so.
        for degree in 1..p + 1 {
            let (mut carried, first) = ([0.0; N], span + 1 - degree);
            let ends = t[first..=span].iter().zip(&t[span + 1..=span + degree]);
            let differentiates = degree + order > p;
            for ((value, (low, high)), reciprocals) in
                values.iter_mut().zip(ends).zip(&self.reciprocals[first - self.first - 1..])
            {
                let (left, right) = match differentiates {
                    true => ([-(degree as f64); N], [degree as f64; N]),
                    false => (x.map(|x| high - x), x.map(|x| x - low)),
                };
                for k in 0..N {
                    let share = value[k] * reciprocals[degree - 1];
                    value[k] = carried[k] + left[k] * share;
                    carried[k] = right[k] * share;
                }
            }
            values[degree] = carried;
        }
        values
    }
}

/// The inner break points of `size` functions for samples at these points; none if one polynomial has as many.
pub(super) fn inner_breaks(points: &[f64], size: usize, degree: usize) -> impl ExactSizeIterator<Item = f64> {
    (0..size.saturating_sub(degree + 1)).map(move |j| {
        let last = points.len() - 1;
        let index = (j as f64 + (degree + 1) as f64 / 2.0) * last as f64 / (size - 1) as f64;
        let below = (index as usize).min(last - 1);
        points[below] + (index - below as f64) * (points[below + 1] - points[below])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Marsden's identity: coefficients that are products of knots give a power of x.
    #[test]
    fn reproduces_a_cubic_and_its_derivatives() {
        let basis = BSplines::new(3, &[0.0, 0.3, 0.4, 1.1, 2.0]);
        let coefficient = |j: usize| basis.knots[j + 1..j + 4].iter().product::<f64>();
        for x in [0.0, 0.35, 0.9, 2.0] {
            for (order, exact) in [x * x * x, 3.0 * x * x, 6.0 * x, 6.0, 0.0].into_iter().enumerate() {
                let (first, values) = (basis.piece(x), basis.pieces(0..=3).at(basis.piece(x), [x], order));
                let value: f64 = (0..4).map(|r| values[r][0] * coefficient(first + r)).sum();
                assert!((value - exact).abs() < 1e-10, "order {order} at {x}: {value}");
            }
        }
    }
}
