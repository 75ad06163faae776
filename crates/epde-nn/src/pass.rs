//! One pass through a network: derivatives by the coordinates forward, and by the weights backward.

use burn::tensor::Tensor;
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, s};

use crate::device::{Matrix, download, upload};
use crate::taylor::Powers;
use crate::{Network, Orders};

/// The most points in a pass, so that its tensors stay in cache.
pub(crate) const CHUNK: usize = 512;

/// What a layer saw. A series has one matrix for each power, with a row for each point.
struct Layer {
    weights: Matrix,
    input: Vec<Matrix>,
    /// The slope of the activation that gave the input; empty for the first layer.
    slope: Vec<Matrix>,
}

/// Some derivatives of a network at some points.
pub(crate) struct Pass<'a> {
    network: &'a Network,
    orders: &'a [Orders],
    powers: Powers,
    layers: Vec<Layer>,
    output: Vec<Matrix>,
}

impl<'a> Pass<'a> {
    pub fn new(network: &'a Network, points: ArrayView2<f64>, orders: &'a [Orders]) -> Self {
        let powers = Powers::covering(orders);
        let coordinates = |power: &Orders| {
            let degree: u32 = power.iter().copied().map(u32::from).sum();
            let coefficient = |(point, axis): (usize, usize)| match degree {
                0 => (points[[point, axis]] - network.inputs[axis].centre) / network.inputs[axis].unit,
                1 => f64::from(power[axis]),
                _ => 0.0,
            };
            upload(Array2::from_shape_fn(points.dim(), coefficient).view())
        };
        let mut series: Vec<Matrix> = powers.list.iter().map(coordinates).collect();
        let mut layers = Vec::new();
        for layer in &network.layers {
            let (input, slope) = if layers.is_empty() { (series, Vec::new()) } else { powers.tanh(&series) };
            let (weights, biases) = layer.view().split_at(Axis(0), layer.nrows() - 1);
            let weights = upload(weights);
            series = input.iter().map(|coefficient| coefficient.clone().matmul(weights.clone())).collect();
            series[0] = series[0].clone() + upload(biases);
            layers.push(Layer { weights, input, slope });
        }
        Self { network, orders, powers, layers, output: series }
    }

    /// The factor from a Taylor coefficient to the derivative in the data's units.
    fn factor(&self, orders: Orders) -> f64 {
        let steps = self.network.inputs.iter().zip(orders);
        let steps = steps.flat_map(|(scale, order)| (1..=order).map(|k| f64::from(k) / scale.unit));
        self.network.output.unit * steps.product::<f64>()
    }

    /// One row for each derivative, and one column for each point.
    pub fn values(&self) -> Array2<f64> {
        let coefficients = download(Tensor::cat(self.output.clone(), 1));
        let mut values = Array2::zeros((self.orders.len(), coefficients.nrows()));
        for (mut row, &orders) in values.rows_mut().into_iter().zip(self.orders) {
            row.fill(if orders == [0; 4] { self.network.output.centre } else { 0.0 });
            row.scaled_add(self.factor(orders), &coefficients.column(self.powers.position(orders)));
        }
        values
    }

    /// Writes, for each point, the gradient by the weights of the sum of `slopes` times [`values`](Self::values).
    pub fn gradients(&self, slopes: ArrayView2<f64>, mut gradients: ArrayViewMut2<f64>) {
        let points = slopes.ncols();
        let mut seeds = Array2::zeros((self.powers.list.len(), points));
        for (slope, &orders) in slopes.rows().into_iter().zip(self.orders) {
            seeds.row_mut(self.powers.position(orders)).scaled_add(self.factor(orders), &slope);
        }
        let mut sensitivity: Vec<_> =
            seeds.outer_iter().map(|row| upload(row.insert_axis(Axis(1)))).collect();
        let mut end = self.network.size();
        for Layer { weights, input, slope } in self.layers.iter().rev() {
            let [inputs, units] = weights.dims();
            let (before, after) =
                (Tensor::stack::<3>(input.clone(), 1), Tensor::stack::<3>(sensitivity.clone(), 1));
            let by_weights = before.swap_dims(1, 2).matmul(after).reshape([points, inputs * units]);
            for part in [sensitivity[0].clone(), by_weights].map(download) {
                gradients.slice_mut(s![.., end - part.ncols()..end]).assign(&part);
                end -= part.ncols();
            }
            if !slope.is_empty() {
                let back = |matrix: Matrix| matrix.matmul(weights.clone().transpose());
                let by_input: Vec<_> = sensitivity.into_iter().map(back).collect();
                sensitivity = self.powers.pull_back(&by_input, slope);
            }
        }
    }
}

// On a GPU, single precision is too coarse for these differences.
#[cfg(all(test, not(feature = "gpu")))]
mod tests {
    use ndarray::array;

    use super::*;
    use crate::network::Scale;

    const STEP: f64 = 1e-6;
    const ORDERS: [Orders; 5] = [[0; 4], [1, 0, 0, 0], [0, 4, 0, 0], [2, 2, 0, 0], [1, 1, 1, 0]];

    fn network() -> Network {
        let scale = |centre, unit| Scale { centre, unit };
        let mut network =
            Network::new(vec![scale(1.0, 2.0), scale(0.0, 0.7), scale(-1.0, 3.0)], scale(5.0, 3.0), 1);
        network.layers[2].iter_mut().enumerate().for_each(|(i, weight)| *weight = (i as f64).sin());
        network
    }

    fn points() -> Array2<f64> {
        array![[0.3, 0.2, -1.0], [2.0, -0.5, 0.4]]
    }

    fn assert_close(found: f64, expected: f64) {
        assert!((found - expected).abs() < 1e-5 * (1.0 + expected.abs()), "{found} against {expected}");
    }

    #[test]
    fn each_derivative_is_the_slope_of_the_one_below() {
        for (orders, axis) in ORDERS.into_iter().flat_map(|orders| (0..3).map(move |axis| (orders, axis))) {
            let at = |shift: f64| {
                let mut points = points();
                points.column_mut(axis).mapv_inplace(|x| x + shift);
                network().derivatives(points.view(), &[orders])
            };
            let mut higher = orders;
            higher[axis] += 1;
            let found = network().derivatives(points().view(), &[higher]);
            found
                .iter()
                .zip(at(STEP) - at(-STEP))
                .for_each(|(&f, rise)| assert_close(f, rise / (2.0 * STEP)));
        }
    }

    #[test]
    fn gradients_are_the_slopes_by_the_weights() {
        let slopes = Array2::from_shape_fn((ORDERS.len(), 2), |(i, j)| ((3 * i + j) as f64).cos());
        let mut gradients = Array2::zeros((2, network().size()));
        Pass::new(&network(), points().view(), &ORDERS).gradients(slopes.view(), gradients.view_mut());
        for (index, found) in gradients.columns().into_iter().enumerate() {
            let at = |shift: f64| {
                let mut network = network();
                *network.layers.iter_mut().flatten().nth(index).unwrap() += shift;
                (network.derivatives(points().view(), &ORDERS) * &slopes).sum_axis(Axis(0))
            };
            found
                .iter()
                .zip(at(STEP) - at(-STEP))
                .for_each(|(&f, rise)| assert_close(f, rise / (2.0 * STEP)));
        }
    }

    #[test]
    fn widening_keeps_the_function() {
        let (narrow, wide) = (network(), network().widened().unwrap());
        assert!(wide.size() > narrow.size());
        let [before, after] = [narrow, wide].map(|network| network.derivatives(points().view(), &ORDERS));
        after.iter().zip(before).for_each(|(&found, expected)| assert_close(found, expected));
    }
}
