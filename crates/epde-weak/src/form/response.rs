//! How the column of a term moves with the noise.

use std::collections::BTreeMap;

use epde_core::{Expr, Jet, Leaf, Samples, SharedSamples, Value};
use epde_data::arrays::standard;
use epde_diff::Orders;
use ndarray::{ArrayD, Zip};

use super::exact::Exact;
use super::powers::{Powers, binomial};
use epde_core::observations::Observed;

/// Products of two and three noise values matter once the noise has this share of the signal's power.
const STRONG_NOISE: f64 = 1e-3;
const HIGHEST_CHANNEL: usize = 3;

/// How a term's column moves with the noise, in each run.
pub struct Response(pub(super) Vec<Vec<Piece>>);

impl Response {
    pub fn bytes(&self) -> usize {
        self.0.iter().flatten().map(|piece| piece.gain.len() * size_of::<f64>()).sum()
    }
}

/// One part of a column's error: the integrals of `∂ᵒʳᵈᵉʳˢ(gain · z)`, with z white and of unit variance.
pub struct Piece {
    /// Names z by the variables whose noise it is the product of. Different channels are uncorrelated.
    pub channel: Vec<usize>,
    pub orders: Orders,
    /// The gain on each block, with the axes in reverse order. A covariance sums over the first axis last, and
    /// the sums before that then run along whole rows.
    pub gain: ArrayD<f64>,
}

/// Each pair of pieces on one channel: their gains, and their orders with the lesser first.
pub fn correlated<'a>(
    left: &'a [Piece],
    right: &'a [Piece],
) -> impl Iterator<Item = (&'a ArrayD<f64>, &'a ArrayD<f64>, (Orders, Orders))> {
    let pairs = left
        .iter()
        .flat_map(move |a| right.iter().map(move |b| (a, b)))
        .filter(|(a, b)| a.channel == b.channel);
    pairs.map(|(a, b)| (&a.gain, &b.gain, (a.orders.min(b.orders), a.orders.max(b.orders))))
}

/// The result of [`linearised`].
pub type Slopes = BTreeMap<(usize, Orders), Expr>;

/// The fields and their noise at the middle of each block.
pub struct Blocks {
    pub samples: Samples,
    /// The same, with the derivatives that have been needed.
    pub derivatives: SharedSamples,
    /// For each variable, what gaps and correlation multiply the noise of an average by.
    pub widening: Vec<ArrayD<f64>>,
}

impl Blocks {
    fn field(&self, variable: usize) -> &ArrayD<f64> {
        self.samples.get(Jet::of(variable)).expect("blocks hold every variable")
    }

    /// The pieces of an exact derivative: the Hermite expansion of its powers of the samples.
    pub fn of_exact(&self, exact: &Exact, powers: &[Powers]) -> Vec<Piece> {
        let strong = |variable: usize| powers[variable].strength > STRONG_NOISE;
        let mut channels = vec![Vec::new()];
        for &(variable, power) in &exact.powers {
            let with =
                |channel: Vec<usize>| (0..=power).map(move |n| [&channel[..], &vec![variable; n]].concat());
            channels = channels.into_iter().flat_map(with).collect();
        }
        channels.retain(|c| {
            c.len() == 1 || ((2..=HIGHEST_CHANNEL).contains(&c.len()) && c.iter().all(|&v| strong(v)))
        });
        let piece = |channel: Vec<usize>| {
            let mut gain = &self.widening[channel[0]] * exact.scale;
            for &(variable, power) in &exact.powers {
                let n = channel.iter().filter(|&&v| v == variable).count();
                let response = powers[variable].response(power, n);
                Zip::from(&mut gain).and(self.field(variable)).for_each(|gain, &u| *gain *= response(u));
            }
            Piece { channel, orders: exact.orders, gain: standard(gain.reversed_axes()) }
        };
        channels.into_iter().map(piece).collect()
    }

    /// The pieces of any other term, to first order in the noise.
    pub fn of_general(&self, expr: &Expr, run: &Observed) -> Vec<Piece> {
        let piece = |((variable, orders), slope): ((usize, Orders), Expr)| {
            let jets = slope.jets();
            let samples = self.derivatives.with(&jets, |samples| run.supply(samples, &jets));
            let noise = &run.variables[variable].noise;
            let mut gain = samples.values(&slope).into_owned();
            Zip::from(&mut gain).and(self.field(variable)).and(&self.widening[variable]).for_each(
                |gain, &u, w| {
                    *gain *= w * noise.variance(u).sqrt();
                },
            );
            Piece { channel: vec![variable], orders, gain: standard(gain.reversed_axes()) }
        };
        linearised(expr).into_iter().map(piece).collect()
    }
}

/// The change of an expression under a small change e of each variable, as Σ ∂ᵝ(G·e): each G by its
/// variable and β. Leibniz's rule moves the derivatives off e.
pub fn linearised(expr: &Expr) -> Slopes {
    let mut parts: BTreeMap<(usize, Orders), Vec<Expr>> = BTreeMap::new();
    for jet in expr.jets() {
        let mut moved = vec![(jet.orders, expr.partial(Leaf::Jet(jet)))];
        for axis in 0..Orders::AXES {
            let order = jet.orders[axis];
            for (orders, mut slope) in moved.clone() {
                for taken in 1..=order {
                    slope = slope.total_derivative(axis).times((-1.0).into());
                    let weight = binomial(order.into(), taken.into());
                    moved.push((orders.with(axis, order - taken), slope.clone().times(weight.into())));
                }
            }
        }
        for (orders, slope) in moved.into_iter().filter(|(_, slope)| !slope.is_zero()) {
            parts.entry((jet.variable, orders)).or_default().push(slope);
        }
    }
    parts.into_iter().map(|(key, slopes)| (key, Expr::sum(slopes))).collect()
}
