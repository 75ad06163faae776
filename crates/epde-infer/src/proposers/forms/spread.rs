//! What the values of a term or of a tree look like over the data.

use epde_core::Term;
use ndarray::aview1;

use super::dual::zip;
use super::fit::Fit;
use super::table::Table;
use super::tree::{Fixed, Number, Outer, Summand, Tree};

/// A function that departs from a constant or from a line by less than this share is its first Taylor terms.
const SLIGHT: f64 = 0.01;
/// A term that is large at fewer points than this, or a kink with fewer on one side, describes an outlier.
const FEWEST_POINTS: f64 = 4.0;

/// The values of a term, in order.
pub struct Spread {
    pub low: f64,
    pub high: f64,
    sorted: Vec<f64>,
}

impl Spread {
    pub fn of(table: &Table, term: &Term) -> Self {
        let mut sorted = table.values(term).to_vec();
        sorted.sort_by(f64::total_cmp);
        Self { low: sorted[0], high: sorted[sorted.len() - 1], sorted }
    }

    pub fn span(&self) -> f64 {
        self.high - self.low
    }

    pub fn reach(&self) -> f64 {
        self.low.abs().max(self.high.abs())
    }

    /// The value at this share of the way from the least to the greatest.
    pub fn at(&self, share: f64) -> f64 {
        self.low + share * self.span()
    }

    pub fn quantile(&self, share: f64) -> f64 {
        self.sorted[(share * (self.sorted.len() - 1) as f64) as usize]
    }

    /// Whether the values stay above zero, also between the points and along a solution.
    pub fn is_positive(&self) -> bool {
        self.low > 1e-3 * self.quantile(0.5).abs()
    }

    /// A real power of the values: of their modulus unless they are positive.
    pub fn power(&self, exponent: Number) -> Outer {
        if self.is_positive() { Outer::Power(exponent) } else { Outer::Modulus(exponent) }
    }
}

/// Whether a fit holds a function that is no more than its Taylor terms, or that describes an outlier.
pub fn is_degenerate(table: &Table, fit: &Fit) -> bool {
    fit.genome.genes.iter().zip(&fit.shapes).enumerate().any(|(index, (gene, shape))| {
        let squares = zip(fit.amplitude(table, index), &shape.values, |x, y| (x * y).powi(2));
        let points = squares.iter().sum::<f64>().powi(2) / squares.iter().map(|x| x * x).sum::<f64>();
        points.is_nan()
            || points < FEWEST_POINTS
            || is_flat(&shape.values)
            || gene.trees.iter().any(|tree| is_idle(table, tree))
    })
}

fn is_flat(values: &[f64]) -> bool {
    let values = aview1(values);
    values.std(0.0) <= SLIGHT * values.mean().unwrap_or(0.0).abs()
}

/// Whether the outer function of a tree, or of one inside it, is nearly constant or linear on its argument, or
/// on one summand of that.
fn is_idle(table: &Table, tree: &Tree) -> bool {
    let (mut constants, mut own) = (Vec::new(), Vec::new());
    let (expr, argument) = (tree.expr(&mut constants), tree.argument(&mut own));
    let [y, x] = [expr, argument].map(|expr| table.evaluate(&expr, &constants, false).values);
    let [dy, dx] = [&y, &x].map(|values| &aview1(values) - aview1(values).mean().unwrap_or(0.0));
    let is_line = dx.dot(&dy).powi(2) >= (1.0 - SLIGHT * SLIGHT) * dx.dot(&dx) * dy.dot(&dy);
    let beyond = |limit: f64, size: fn(f64) -> f64| x.iter().filter(|&&x| size(x) > limit).count();
    let past_kink = match tree.outer {
        Outer::Ceiling(limit) => Some(beyond(limit.value(), |x| x)),
        Outer::Clamp(limit) => Some(beyond(limit.value(), f64::abs)),
        Outer::Ramp | Outer::Modulus(Fixed(1.0)) => Some(beyond(0.0, |x| x)),
        _ => None,
    };
    let is_slight = |summand: &Summand| {
        let mut constants = Vec::new();
        let own = table.evaluate(&summand.expr(&mut constants), &constants, false).values;
        !summand.is_constant() && aview1(&own).std(0.0) < SLIGHT * dx.std(0.0)
    };
    // A long sum is a factor in its own right.
    (is_line && !(tree.outer == Outer::Power(Fixed(1.0)) && tree.sum.len() > 2))
        || (matches!(tree.outer, Outer::Call(_)) && tree.sum.iter().any(is_slight))
        || is_flat(&y)
        || past_kink.is_some_and(|count| (count.min(x.len() - count) as f64) < FEWEST_POINTS)
        || tree.sum.iter().filter_map(|summand| summand.inner.as_ref()).any(|inner| is_idle(table, inner))
}
