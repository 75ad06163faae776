//! Levenberg–Marquardt on the weights of one or more networks.

use epde_linalg::{Banded, add_lower_gram, axpy, dot};
use ndarray::{Array2, ArrayView1, Slice, s};
use rayon::prelude::*;

use crate::pass::CHUNK;
use crate::{Block, Network};

/// How often a step is shortened before it is given up.
const ATTEMPTS: usize = 12;
/// The most sums of normal equations that threads can work on at once.
const LANES: usize = 6;
/// The first damping and the least, as shares of the mean curvature.
const FIRST_DAMPING: f64 = 1e-2;
const LEAST_DAMPING: f64 = 1e-13;

/// The sum of the normal equations `[J r]ᵀ[J r]` of some chunks, in its lower triangle, and room for the next.
#[derive(Clone, Debug, Default)]
struct Lane {
    sum: Array2<f64>,
    jacobian: Array2<f64>,
}

impl Lane {
    fn sum<'a>(
        &mut self,
        networks: &[Network],
        size: usize,
        chunks: impl Iterator<Item = &'a (&'a Block<'a>, Slice)>,
    ) {
        if self.sum.ncols() != size + 1 {
            *self =
                Self { sum: Array2::zeros((size + 1, size + 1)), jacobian: Array2::zeros((CHUNK, size + 1)) };
        }
        (0..=size).for_each(|i| self.sum.slice_mut(s![i, ..=i]).fill(0.0));
        for &(block, rows) in chunks {
            let count = block.linearise(networks, rows, self.jacobian.view_mut());
            add_lower_gram(&mut self.sum, self.jacobian.slice(s![..count, ..]));
        }
    }
}

/// Improves networks one step at a time. Threads share the chunks of points, which are summed in a fixed order.
#[derive(Clone, Debug)]
pub struct Trainer {
    /// The networks as they stand.
    pub networks: Vec<Network>,
    /// Relative to the mean curvature.
    damping: f64,
    lanes: Vec<Lane>,
}

impl Trainer {
    /// Starts from these networks.
    pub fn new(networks: Vec<Network>) -> Self {
        Self { networks, damping: FIRST_DAMPING, lanes: Vec::new() }
    }

    /// Lowers the blocks' loss, plus `decay` times the squared distance of the weights from where they were
    /// drawn. It returns the blocks' new loss, or nothing if no step helps.
    pub fn step(&mut self, blocks: &[Block], decay: f64) -> Option<f64> {
        let size = self.networks.iter().map(Network::size).sum();
        let chunks: Vec<_> =
            blocks.iter().flat_map(|block| block.chunks().map(move |rows| (block, rows))).collect();
        self.lanes.resize_with(chunks.len().clamp(1, LANES), Lane::default);
        self.lanes.par_iter_mut().with_max_len(1).enumerate().for_each(|(first, lane)| {
            lane.sum(&self.networks, size, chunks.iter().skip(first).step_by(LANES));
        });
        let row = |i: usize| {
            let mut sum = vec![0.0; i + 1];
            let parts = self.lanes.iter().filter_map(|lane| lane.sum.row(i).to_slice());
            parts.for_each(|part| axpy(1.0, &part[..=i], &mut sum));
            sum
        };
        let mut normal: Vec<Vec<f64>> = (0..size + 1).into_par_iter().with_min_len(128).map(row).collect();
        let mut gradient = normal.pop()?;
        let moved = drift(&self.networks);
        let before = gradient.pop()? + decay * dot(&moved, &moved);
        axpy(decay, &moved, &mut gradient);
        let curvature = normal.iter().flat_map(|row| row.last()).sum::<f64>() / size as f64;

        for attempt in 0..ATTEMPTS {
            let damping = self.damping * curvature;
            let mut damped = Banded::zeros(size, size);
            for (i, row) in normal.iter().enumerate() {
                damped.row_mut(i).copy_from_slice(row);
                damped.add(i, i, damping + decay);
            }
            if let Ok(cholesky) = damped.cholesky() {
                let mut step = gradient.clone();
                cholesky.solve(&mut step);
                let trial = self.moved_against(ArrayView1::from(&step));
                let loss: f64 = blocks.iter().map(|block| block.loss(&trial)).sum();
                let moved = drift(&trial);
                let gain = before - loss - decay * dot(&moved, &moved);
                if gain > 0.0 {
                    // Nielsen's rule: trust the model as far as it foretold the gain.
                    let agreement = gain / (dot(&step, &gradient) + damping * dot(&step, &step));
                    let factor = (1.0 - (2.0 * agreement - 1.0).powi(3)).max(0.2);
                    (self.networks, self.damping) = (trial, (self.damping * factor).max(LEAST_DAMPING));
                    return Some(loss);
                }
            }
            self.damping *= 3.0 + attempt as f64;
        }
        self.damping = FIRST_DAMPING;
        None
    }

    fn moved_against(&self, step: ArrayView1<f64>) -> Vec<Network> {
        let mut networks = self.networks.clone();
        let weights = networks.iter_mut().flat_map(|network| &mut network.layers).flatten();
        weights.zip(step).for_each(|(weight, step)| *weight -= step);
        networks
    }
}

/// How far each weight is from where it was drawn.
fn drift(networks: &[Network]) -> Vec<f64> {
    let layers = networks.iter().flat_map(|network| network.layers.iter().zip(&network.drawn));
    layers.flat_map(|(now, drawn)| now - drawn).collect()
}
