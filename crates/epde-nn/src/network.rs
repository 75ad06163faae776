//! The network's shape and weights.

use ndarray::{Array2, ArrayView2, Axis, s};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use rayon::prelude::*;

use crate::Orders;
use crate::pass::{CHUNK, Pass};

/// The widths that a network grows through with one axis, where it has one hidden layer.
const SERIES_WIDTHS: &[usize] = &[12, 24, 48, 96, 192, 384];
/// The same with several axes, where it has two.
const FIELD_WIDTHS: &[usize] = &[12, 20, 28, 36];

/// A value's centre, and the distance from it that counts as one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Scale {
    pub centre: f64,
    pub unit: f64,
}

/// A function of up to four coordinates. Inside, coordinates and values have no units.
#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    pub(crate) inputs: Vec<Scale>,
    pub(crate) output: Scale,
    /// For each layer, one column for each unit, and one row for each input followed by one of biases.
    pub(crate) layers: Vec<Array2<f64>>,
    /// The weights as they were drawn, towards which they decay.
    pub(crate) drawn: Vec<Array2<f64>>,
    seed: u64,
}

impl Network {
    /// The narrowest network, which is constant until it is trained.
    pub(crate) fn new(inputs: Vec<Scale>, output: Scale, seed: u64) -> Self {
        let width = widths(inputs.len())[0];
        let layers = draw(inputs.len(), width, seed);
        Self { inputs, output, drawn: layers.clone(), layers, seed }
    }

    /// The number of units in each hidden layer.
    pub fn width(&self) -> usize {
        self.layers[0].ncols()
    }

    /// The number of weights and biases.
    pub fn size(&self) -> usize {
        self.layers.iter().map(Array2::len).sum()
    }

    /// The standard deviation of the values that it was first fitted to, or 1 if they were constant.
    pub fn spread(&self) -> f64 {
        self.output.unit
    }

    /// The same function with more units, unless the network is as wide as it gets.
    pub fn widened(&self) -> Option<Self> {
        let &width = widths(self.inputs.len()).iter().find(|&&width| width > self.width())?;
        let fresh = draw(self.inputs.len(), width, self.seed);
        let embed = |(old, new): (&Array2<f64>, &Array2<f64>)| {
            let (inputs, mut layer) = (old.nrows() - 1, new.clone());
            let mut kept = layer.slice_mut(s![.., ..old.ncols()]);
            kept.fill(0.0);
            kept.slice_mut(s![..inputs, ..]).assign(&old.slice(s![..inputs, ..]));
            kept.slice_mut(s![-1, ..]).assign(&old.row(inputs));
            layer
        };
        let [layers, drawn] =
            [&self.layers, &self.drawn].map(|old| old.iter().zip(&fresh).map(embed).collect());
        Some(Self { layers, drawn, ..self.clone() })
    }

    /// One row for each of `orders`, with that derivative at each of `points`, which has one column for
    /// each axis.
    pub fn derivatives(&self, points: ArrayView2<f64>, orders: &[Orders]) -> Array2<f64> {
        let mut values = Array2::zeros((orders.len(), points.nrows()));
        let chunks = points.axis_chunks_iter(Axis(0), CHUNK).zip(values.axis_chunks_iter_mut(Axis(1), CHUNK));
        chunks.collect::<Vec<_>>().into_par_iter().for_each(|(points, mut values)| {
            values.assign(&Pass::new(self, points, orders).values());
        });
        values
    }
}

fn widths(axes: usize) -> &'static [usize] {
    if axes == 1 { SERIES_WIDTHS } else { FIELD_WIDTHS }
}

/// Random weights. After Nguyen and Widrow, the first layer's units bend at places spread over the domain,
/// and the more sharply the more of them there are.
fn draw(axes: usize, width: usize, seed: u64) -> Vec<Array2<f64>> {
    let mut rng = StdRng::seed_from_u64(seed.wrapping_add((width as u64) << 32));
    let mut uniform =
        |shape, limit: f64| Array2::from_shape_simple_fn(shape, || rng.random_range(-limit..limit));
    let mut first = uniform((axes + 1, width), 1.0);
    let steepness =
        if axes == 1 { width as f64 * 0.25 } else { (width as f64).powf(1.0 / axes as f64) * 0.7 };
    for (index, mut unit) in first.columns_mut().into_iter().enumerate() {
        let length = epde_linalg::norm(unit.slice(s![..axes]));
        let direction = unit[0].signum();
        unit *= steepness / length;
        let golden_section = (0.5 + index as f64 * 0.618_033_988_749_895).fract();
        unit[axes] = direction * steepness * (2.0 * golden_section - 1.0);
    }
    let second = (axes > 1).then(|| uniform((width + 1, width), (3.0 / width as f64).sqrt()));
    [first].into_iter().chain(second).chain([Array2::zeros((width + 1, 1))]).collect()
}
