//! The points at which terms are evaluated in place of the samples.
//!
//! A moment is a weighted sum of a term over all samples. With the term interpolated from a grid of states it is a
//! weighted sum over that grid, so its cost no longer grows with the record.

use epde_diff::fornberg;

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

    /// Fills `shares` with the nodes that stand in for a sample, and their weights.
    pub fn spread(&self, series: &Series, sample: usize, shares: &mut Vec<(usize, f64)>) {
        shares.clear();
        let Self::Grid(axes) = self else { return shares.push((sample, 1.0)) };
        shares.push((0, 1.0));
        for (Axis { nodes, polynomials }, values) in axes.iter().zip(&series.values) {
            let start = nodes
                .partition_point(|&node| node <= values[sample])
                .saturating_sub(WIDTH / 2)
                .min(polynomials.len() - 1);
            let x = values[sample] - nodes[start];
            let weights = polynomials[start].map(|own| own.iter().rfold(0.0, |sum, c| sum * x + c));
            for position in 0..shares.len() {
                let (node, share) = (shares[position].0 * nodes.len() + start, shares[position].1);
                shares[position] = (node, share * weights[0]);
                shares.extend((1..WIDTH.min(nodes.len())).map(|j| (node + j, share * weights[j])));
            }
        }
    }
}

impl Axis {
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
