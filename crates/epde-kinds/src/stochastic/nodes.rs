//! The points at which terms are evaluated in place of the samples.
//!
//! A moment is a weighted sum of a term over all samples. With the term interpolated from a grid of states it is a
//! weighted sum over that grid, so its cost no longer grows with the record.

use epde_diff::fornberg;
use epde_linalg::axpy;

use crate::series::Series;

/// The nodes along each variable, by the number of variables. With more variables the samples serve as they are.
const COUNTS: [usize; 3] = [256, 48, 14];
/// The nodes that a sample is interpolated from along each variable: a cubic.
const WIDTH: usize = 4;
/// So many quantiles and so many even steps place the nodes.
const MARKS: usize = 2048;

pub enum Nodes {
    /// The product of the nodes along each variable, the last of which varies fastest.
    Grid(Vec<Axis>),
    /// So many samples, from the first.
    Samples(usize),
}

pub struct Axis {
    nodes: Vec<f64>,
    /// For each window of nodes, the Taylor coefficients of its Lagrange polynomials at its first node.
    polynomials: Vec<[[f64; WIDTH]; WIDTH]>,
}

impl Nodes {
    pub fn grid(series: &Series) -> Option<Self> {
        let count = *COUNTS.get(series.values.len() - 1)?;
        let smaller = count.pow(series.values.len() as u32) < series.times.len();
        smaller.then(|| Self::Grid(series.values.iter().map(|values| Axis::new(values, count)).collect()))
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Grid(axes) => axes.iter().map(|axis| axis.nodes.len()).product(),
            Self::Samples(count) => *count,
        }
    }

    /// A variable's value at a node.
    pub fn value(&self, series: &Series, variable: usize, node: usize) -> f64 {
        let Self::Grid(axes) = self else { return series.values[variable][node] };
        let stride: usize = axes[variable + 1..].iter().map(|axis| axis.nodes.len()).product();
        axes[variable].nodes[node / stride % axes[variable].nodes.len()]
    }

    /// Adds some values to the rows of `table` of the nodes that stand in for a sample, each time with that node's weight.
    pub fn spread(&self, series: &Series, sample: usize, values: &[f64], table: &mut [f64], room: &mut Room) {
        let count = values.len();
        let Self::Grid(axes) = self else { return axpy(1.0, values, &mut table[sample * count..][..count]) };
        let Room { shares, rows } = room;
        shares.clear();
        shares.push((0, 1.0));
        for (position, (axis, own)) in axes.iter().zip(&series.values).enumerate() {
            let ((start, weights), size) = (axis.weights(own[sample]), axis.nodes.len());
            // Along the last axis the rows follow one another, and are added as one.
            let is_last = position + 1 == axes.len();
            for place in 0..shares.len() {
                let (node, share) = (shares[place].0 * size + start, shares[place].1);
                shares[place] = (node, if is_last { share } else { share * weights[0] });
                shares.extend(
                    (1..WIDTH.min(size)).filter(|_| !is_last).map(|j| (node + j, share * weights[j])),
                );
            }
            if is_last {
                rows.clear();
                weights
                    .iter()
                    .take(size)
                    .for_each(|weight| rows.extend(values.iter().map(|value| weight * value)));
            }
        }
        shares.iter().for_each(|&(node, share)| axpy(share, rows, &mut table[node * count..][..rows.len()]));
    }
}

/// Room for the work of spreading.
#[derive(Default)]
pub struct Room {
    shares: Vec<(usize, f64)>,
    rows: Vec<f64>,
}

impl Axis {
    /// The first of the nodes around a value, and their weights.
    fn weights(&self, value: f64) -> (usize, [f64; WIDTH]) {
        let start = self
            .nodes
            .partition_point(|&node| node <= value)
            .saturating_sub(WIDTH / 2)
            .min(self.polynomials.len() - 1);
        let x = value - self.nodes[start];
        (start, self.polynomials[start].map(|own| own.iter().rfold(0.0, |sum, c| sum * x + c)))
    }

    /// The nodes lie closer where the samples do, and reach to the extremes.
    fn new(values: &[f64], count: usize) -> Self {
        let (low, high) =
            values.iter().fold((f64::MAX, f64::MIN), |(low, high), &y| (low.min(y), high.max(y)));
        let even = (0..MARKS).map(|i| low + (high - low) * i as f64 / MARKS as f64);
        let mut marks: Vec<f64> =
            values.iter().copied().step_by(values.len().div_ceil(MARKS)).chain(even).chain([high]).collect();
        marks.sort_unstable_by(f64::total_cmp);
        let mut nodes: Vec<f64> = (0..count).map(|i| marks[i * (marks.len() - 1) / (count - 1)]).collect();
        nodes.dedup();
        let polynomials = nodes.windows(WIDTH.min(nodes.len())).map(|window| {
            let offsets: Vec<f64> = window.iter().map(|node| node - window[0]).collect();
            let (mut taylor, mut factorial) = ([[0.0; WIDTH]; WIDTH], 1.0);
            for order in 0..window.len() {
                factorial *= order.max(1) as f64;
                taylor
                    .iter_mut()
                    .zip(fornberg(&offsets, order))
                    .for_each(|(own, weight)| own[order] = weight / factorial);
            }
            taylor
        });
        Self { polynomials: polynomials.collect(), nodes }
    }
}
