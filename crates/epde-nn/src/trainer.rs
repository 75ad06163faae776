//! Levenberg–Marquardt on the weights of one or more networks.

use epde_linalg::{SmallCholesky, axpy, dot, gram};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, Slice, concatenate};
use rayon::prelude::*;

use crate::pass::{CHUNK, Pass};
use crate::{Network, Orders};

/// How often a step is shortened before it is given up.
const ATTEMPTS: usize = 12;
/// The chunks whose normal equations are held at once.
const BATCH: usize = 8;
/// The first damping and the least, as shares of the mean curvature.
const FIRST_DAMPING: f64 = 1e-2;
const LEAST_DAMPING: f64 = 1e-13;

/// Residuals at some points, and how they change with the derivatives that they read.
pub struct Residuals {
    /// One for each point.
    pub values: Array1<f64>,
    /// One row for each derivative read, and one column for each point.
    pub slopes: Array2<f64>,
}

/// Maps the positions of some points, and one row at those points for each derivative read, to residuals.
type Rule<'a> = Box<dyn Fn(Slice, ArrayView2<f64>) -> Residuals + Sync + 'a>;

/// One residual at each of a set of points. The loss is the sum of their squares.
pub struct Block<'a> {
    /// One row for each point.
    pub points: Array2<f64>,
    /// For each network, the derivatives that the residuals read.
    pub reads: Vec<Vec<Orders>>,
    /// The residuals of a slice of the points, given the derivatives there in the order of `reads`.
    pub rule: Rule<'a>,
}

impl Block<'_> {
    /// Asks one derivative of one network to take given values, with each difference times `weight`.
    pub fn matching(
        network: usize,
        orders: Orders,
        points: Array2<f64>,
        values: Array1<f64>,
        weight: f64,
    ) -> Self {
        let mut reads = vec![Vec::new(); network];
        reads.push(vec![orders]);
        let rule = move |rows: Slice, found: ArrayView2<f64>| Residuals {
            values: (&found.row(0) - &values.slice_axis(Axis(0), rows)) * weight,
            slopes: Array2::from_elem(found.dim(), weight),
        };
        Self { points, reads, rule: Box::new(rule) }
    }

    /// The sum of the squared residuals.
    pub fn loss(&self, networks: &[Network]) -> f64 {
        let loss = |rows: Slice| {
            let values = self.evaluate(networks, rows).1.values;
            values.dot(&values)
        };
        self.chunks().collect::<Vec<_>>().into_par_iter().map(loss).collect::<Vec<f64>>().iter().sum()
    }

    /// The points, in chunks for one pass each.
    fn chunks(&self) -> impl Iterator<Item = Slice> + use<> {
        let count = self.points.nrows();
        (0..count).step_by(CHUNK).map(move |first| Slice::from(first..count.min(first + CHUNK)))
    }

    /// The passes of a chunk through the networks that are read, and its residuals.
    fn evaluate<'s>(&'s self, networks: &'s [Network], rows: Slice) -> (Vec<Option<Pass<'s>>>, Residuals) {
        let points = self.points.slice_axis(Axis(0), rows);
        let pass = |(network, orders): (_, &'s Vec<Orders>)| {
            (!orders.is_empty()).then(|| Pass::new(network, points, orders))
        };
        let passes: Vec<_> = networks.iter().zip(&self.reads).map(pass).collect();
        let values: Vec<_> = passes.iter().flatten().map(Pass::values).collect();
        let views: Vec<_> = values.iter().map(|values| values.view()).collect();
        let values = concatenate(Axis(0), &views).expect("a block reads at least one derivative");
        (passes, (self.rule)(rows, values.view()))
    }

    /// `[J r]ᵀ[J r]` for a chunk's residuals `r` and their Jacobian `J`.
    fn normal_equations(&self, networks: &[Network], rows: Slice) -> Array2<f64> {
        let (passes, Residuals { values, slopes }) = self.evaluate(networks, rows);
        let size: usize = networks.iter().map(Network::size).sum();
        let mut jacobian = Array2::zeros((values.len(), size + 1));
        let (mut columns, mut slopes) = (jacobian.view_mut(), slopes.view());
        for ((network, pass), orders) in networks.iter().zip(passes).zip(&self.reads) {
            let (own_columns, own_slopes);
            (own_columns, columns) = columns.split_at(Axis(1), network.size());
            (own_slopes, slopes) = slopes.split_at(Axis(0), orders.len());
            if let Some(pass) = pass {
                pass.gradients(own_slopes, own_columns);
            }
        }
        jacobian.column_mut(size).assign(&values);
        gram(jacobian.view())
    }
}

/// Improves networks one step at a time. Threads share the chunks of points, which are summed in a fixed order.
#[derive(Clone, Debug)]
pub struct Trainer {
    /// The networks as they stand.
    pub networks: Vec<Network>,
    /// Relative to the mean curvature.
    damping: f64,
}

impl Trainer {
    /// Starts from these networks.
    pub fn new(networks: Vec<Network>) -> Self {
        Self { networks, damping: FIRST_DAMPING }
    }

    /// Lowers the blocks' loss, plus `decay` times the squared distance of the weights from where they were
    /// drawn. It returns the blocks' new loss, or nothing if no step helps.
    pub fn step(&mut self, blocks: &[Block], decay: f64) -> Option<f64> {
        let size = self.networks.iter().map(Network::size).sum();
        let mut normal = Array2::zeros((size + 1, size + 1));
        let chunks: Vec<_> = blocks.iter().flat_map(|block| block.chunks().map(move |rows| (block, rows))).collect();
        for batch in chunks.chunks(BATCH) {
            let parts = batch.par_iter().with_max_len(1).map(|(block, rows)| block.normal_equations(&self.networks, *rows));
            parts.collect::<Vec<_>>().iter().for_each(|part| normal += part);
        }
        let moved = drift(&self.networks);
        let before = normal[[size, size]] + decay * dot(&moved, &moved);
        let mut gradient: Vec<f64> = normal.row(size).iter().take(size).copied().collect();
        axpy(decay, &moved, &mut gradient);
        let curvature = normal.diag().iter().take(size).sum::<f64>() / size as f64;

        let mut cholesky = SmallCholesky::default();
        for attempt in 0..ATTEMPTS {
            let damping = self.damping * curvature;
            let entry = |i, j| normal[[i, j]] + if i == j { damping + decay } else { 0.0 };
            if cholesky.factor(size, entry).is_ok() {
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
