//! The generalised method of moments for one rate.
//!
//! Over each block of steps, a response less the integral of its rate has mean zero, whatever was known when the
//! block began. Summed against functions of that knowledge, the instruments, it gives a few moments whose covariance is
//! known. Whitened by it, they are the rows of a regression, and their χ² is Hansen's test of the model.

use epde_core::{Expr, Jet, Leaf, Memo, Value};
use epde_linalg::{axpy, matmul};
use ndarray::Array2;

use super::nodes::{Nodes, Room};
use crate::candidate::independent;
use crate::expressions::{monomials, values};
use crate::series::Series;

/// The blocks whose instruments are in memory together.
const CHUNK: usize = 1024;
/// The bytes that are kept of columns.
const COLUMNS: usize = 16 << 20;
/// Instruments level off at about this many standard deviations from the mean, so that no few samples carry one.
const REACH: f64 = 3.0;

/// Some steps in a row.
#[derive(Clone, Copy)]
pub struct Block {
    /// Its first and its last sample, and one as far again ahead, or the last again if there is none.
    pub samples: [usize; 3],
    pub response: f64,
    /// The variance of the response, and its covariance with that of the next block.
    pub variance: f64,
    pub covariance: f64,
    /// One more instrument: the latest increment that is independent of this block. It tests for a memory.
    pub recent: f64,
}

/// What the moments of all rates share.
pub struct Setting<'a> {
    pub series: &'a Series,
    pub nodes: &'a Nodes,
    /// For each variable that changes, its position and what is known of it before the step from each sample.
    pub known: &'a [(usize, Vec<f64>)],
    /// The variance of each variable's measurements.
    pub blur: &'a [f64],
}

pub struct Moments {
    /// The whitened moments of the responses.
    pub target: Vec<f64>,
    /// Each variable's value at the nodes that have weight.
    states: Vec<Vec<f64>>,
    /// The weight of each of those nodes in each whitened moment, by nodes.
    weights: Vec<f64>,
    blur: Vec<f64>,
    columns: Memo<Expr, Vec<f64>>,
}

impl Block {
    /// The weights of its samples in an integral over the block: that of the parabola through all three. The
    /// expected rate is smooth in time although the path is not, so this keeps its order.
    fn rule(&self, times: &[f64]) -> [f64; 3] {
        let [start, end, ahead] = self.samples.map(|sample| times[sample]);
        let (h, k) = (end - start, ahead - end);
        if k < h / 2.0 {
            return [h / 2.0, h / 2.0, 0.0];
        }
        let bend = -h * h * h / 6.0;
        [h / 2.0 + bend / (h * (h + k)), h / 2.0 - bend / (h * k), bend / (k * (h + k))]
    }
}

impl Moments {
    /// The instruments are polynomials of the known state up to a degree, over the variance for each unit of time.
    pub fn new(Setting { series, nodes, known, blur }: &Setting, blocks: &[Block], degree: usize) -> Self {
        let monomials = monomials(known.len(), degree);
        let (count, mut state) = (monomials.len() + 1, vec![0.0; known.len()]);
        let mut instruments = |block: &Block, row: &mut [f64]| {
            for (x, (variable, known)) in state.iter_mut().zip(*known) {
                let (mean, deviation) = series.moments[*variable];
                let z = (known[block.samples[0]] - mean) / deviation;
                *x = z / (1.0 + (z / REACH).powi(2)).sqrt();
            }
            row[0] = (series.times[block.samples[1]] - series.times[block.samples[0]]) / block.variance;
            (1..count - 1).for_each(|j| row[j] = row[monomials[j].0] * state[monomials[j].1]);
            row[count - 1] = row[0] * block.recent;
        };
        let (mut target, mut half) = (vec![0.0; count], Array2::zeros((count, count)));
        let (mut weights, mut room) = (vec![0.0; nodes.len() * count], Room::default());
        let mut deposit =
            |sample: usize, sum: &[f64]| nodes.spread(series, sample, sum, &mut weights, &mut room);
        for first in (0..blocks.len()).step_by(CHUNK) {
            let (own, size) = (&blocks[first..], CHUNK.min(blocks.len() - first));
            let (mut rows, mut scaled) = (vec![0.0; (size + 1) * count], vec![0.0; size * count]);
            own.iter().zip(rows.chunks_exact_mut(count)).for_each(|(block, row)| instruments(block, row));
            // Neighbouring blocks share samples, so each sample is spread over the nodes once.
            let (mut samples, mut sums) = (Vec::<usize>::new(), Vec::new());
            for (i, (block, scaled)) in own.iter().zip(scaled.chunks_exact_mut(count)).enumerate() {
                let (row, next) = rows[i * count..][..2 * count].split_at(count);
                axpy(block.response, row, &mut target);
                axpy(block.variance / 2.0, row, scaled);
                axpy(block.covariance, next, scaled);
                for (sample, weight) in block.samples.into_iter().zip(block.rule(&series.times)) {
                    let seen =
                        (samples.len().saturating_sub(3)..samples.len()).find(|&j| samples[j] == sample);
                    let place = seen.unwrap_or(samples.len());
                    samples.extend(seen.is_none().then_some(sample));
                    sums.resize(samples.len() * count, 0.0);
                    axpy(weight, row, &mut sums[place * count..][..count]);
                }
            }
            samples.iter().zip(sums.chunks_exact(count)).for_each(|(&sample, sum)| deposit(sample, sum));
            let matrix = |values| {
                ndarray::ArrayView2::from_shape((size, count), values).expect("a row for each block")
            };
            half += &matmul(matrix(&rows[..size * count]).t(), matrix(&scaled));
        }
        let (kept, factor) = independent(&(&half + &half.t()));
        let whitened = |moments: &[f64]| {
            let mut own: Vec<f64> = kept.iter().map(|&j| moments[j]).collect();
            factor.forward(&mut own);
            own
        };
        let used = || {
            weights.chunks_exact(count).enumerate().filter(|(_, own)| own.iter().any(|&weight| weight != 0.0))
        };
        Self {
            target: whitened(&target),
            states: (0..series.values.len())
                .map(|v| used().map(|(node, _)| nodes.value(series, v, node)).collect())
                .collect(),
            weights: used().flat_map(|(_, own)| whitened(own)).collect(),
            blur: blur.to_vec(),
            columns: Memo::new(COLUMNS, |column: &Vec<f64>| 1024 + size_of_val(&column[..])),
        }
    }

    /// About the multiplications in one column.
    pub fn work(&self) -> usize {
        self.weights.len()
    }

    /// The whitened moments of a rate. They are NaN unless it is a function of the variables alone.
    pub fn column(&self, rate: &Expr) -> Vec<f64> {
        if rate.is_zero() {
            return vec![0.0; self.target.len()];
        }
        self.columns.all(std::slice::from_ref(rate), |_| vec![self.computed(rate)])[0].to_vec()
    }

    fn computed(&self, rate: &Expr) -> Vec<f64> {
        // Noise in a measurement adds half its variance times the curvature to the mean of a function.
        let bias = |jet: Jet| {
            let (by, variance) = (Leaf::Jet(jet), self.blur[jet.variable]);
            (variance > 0.0).then(|| rate.partial(by).partial(by).times((-variance / 2.0).into()))
        };
        let unbiased = Expr::sum(rate.jets().into_iter().filter_map(bias).chain([rate.clone()]));
        let rates = on_states(&unbiased, &self.states);
        let mut column = vec![0.0; self.target.len()];
        if rates.iter().all(|rate| rate.is_finite()) {
            rates
                .iter()
                .zip(self.weights.chunks_exact(column.len().max(1)))
                .for_each(|(&rate, own)| axpy(rate, own, &mut column));
        } else {
            column.fill(f64::NAN);
        }
        column
    }
}

/// The values of a function of the variables, given theirs.
pub fn on_states(expr: &Expr, states: &[impl AsRef<[f64]>]) -> Vec<f64> {
    values(expr, states[0].as_ref().len(), |leaf| match leaf {
        Leaf::Jet(jet) if !jet.is_derivative() => Some(states[jet.variable].as_ref()),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rule_integrates_parabolas_on_uneven_steps() {
        let (block, times) = (
            Block { samples: [0, 1, 2], response: 0.0, variance: 1.0, covariance: 0.0, recent: 0.0 },
            [1.0_f64, 1.4, 2.1],
        );
        for power in 0..3 {
            let sum: f64 =
                block.rule(&times).iter().zip(times).map(|(weight, t)| weight * t.powi(power)).sum();
            assert!((sum - (1.4_f64.powi(power + 1) - 1.0) / f64::from(power + 1)).abs() < 1e-12);
        }
    }
}
