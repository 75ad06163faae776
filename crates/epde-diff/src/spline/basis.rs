//! B-spline bases on one axis.

use crate::AxisOperator;

/// The highest degree of a basis.
pub const MAX_DEGREE: usize = 7;

/// Clamped B-splines: the first and last knot repeat, so the basis spans every polynomial up to the ends.
#[derive(Clone, Debug)]
pub struct BSplines {
    degree: usize,
    knots: Vec<f64>,
    /// For each knot, one over the distance to each of the next ones.
    reciprocals: Vec<[f64; MAX_DEGREE]>,
}

impl BSplines {
    /// The basis on strictly increasing break points, both ends included.
    ///
    /// # Panics
    /// If there are fewer than two break points, or the degree is above seven.
    pub fn new(degree: usize, breaks: &[f64]) -> Self {
        assert!(degree <= MAX_DEGREE && breaks.len() >= 2);
        let end = |at: usize| std::iter::repeat_n(breaks[at], degree);
        let knots: Vec<f64> = end(0).chain(breaks.iter().copied()).chain(end(breaks.len() - 1)).collect();
        let reciprocal =
            |i: usize, gap: usize| knots.get(i + gap + 1).map_or(0.0, |high| (high - knots[i]).recip());
        let reciprocals = (0..knots.len()).map(|i| std::array::from_fn(|gap| reciprocal(i, gap))).collect();
        Self { degree, knots, reciprocals }
    }

    /// A basis of `size` functions for fitting samples at these points. Knots follow the samples and
    /// keep away from the ends, which makes the fit well posed for any size up to their number.
    pub(super) fn for_samples(points: &[f64], size: usize) -> Self {
        let degree = MAX_DEGREE.min(size - 1);
        let last = points.len() - 1;
        let inner = (0..size - degree - 1).map(|j| {
            let index = (j as f64 + (degree + 1) as f64 / 2.0) * last as f64 / (size - 1) as f64;
            let below = (index as usize).min(last - 1);
            points[below] + (index - below as f64) * (points[below + 1] - points[below])
        });
        let breaks: Vec<f64> = [points[0]].into_iter().chain(inner).chain([points[last]]).collect();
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

    /// The index of the first function that is alive at `x`, and a derivative of it and of the next
    /// `degree` functions. Outside the knots, `x` moves to the nearest end.
    pub fn at(&self, x: f64, order: usize) -> (usize, [f64; MAX_DEGREE + 1]) {
        let (p, t) = (self.degree, &self.knots);
        let x = x.clamp(t[0], t[t.len() - 1]);
        let span = (t.partition_point(|&knot| knot <= x) - 1).min(self.size() - 1);
        let mut values = [0.0; MAX_DEGREE + 1];
        if order <= p {
            values[0] = 1.0;
        }
        // De Boor's recurrence raises the degree; its last `order` steps differentiate as they do so.
        for degree in 1..=p {
            let (mut carried, first) = (0.0, span + 1 - degree);
            let ends = t[first..=span].iter().zip(&t[span + 1..=span + degree]);
            for ((value, (low, high)), reciprocals) in
                values.iter_mut().zip(ends).zip(&self.reciprocals[first..])
            {
                let share = *value * reciprocals[degree - 1];
                let (left, right) =
                    if degree + order > p { (-(degree as f64), degree as f64) } else { (high - x, x - low) };
                *value = carried + left * share;
                carried = right * share;
            }
            values[degree] = carried;
        }
        (span - p, values)
    }

    /// The map from coefficients to a derivative at these points.
    pub fn operator(&self, points: &[f64], order: usize) -> AxisOperator {
        let rows = points.iter().map(|&x| {
            let (first, values) = self.at(x, order);
            (first, values[..=self.degree].to_vec())
        });
        AxisOperator::from_rows(self.size(), rows)
    }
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
                let (first, values) = basis.at(x, order);
                let value: f64 = (0..4).map(|r| values[r] * coefficient(first + r)).sum();
                assert!((value - exact).abs() < 1e-10, "order {order} at {x}: {value}");
            }
        }
    }
}
