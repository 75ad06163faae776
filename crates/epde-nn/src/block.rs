//! Residuals of networks at a set of points, and their slopes by the weights.

use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis, Slice, concatenate, s};
use rayon::prelude::*;

use crate::pass::{CHUNK, Pass};
use crate::{Network, Orders};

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

    /// The residual at each point.
    pub fn residuals(&self, networks: &[Network]) -> Vec<f64> {
        let chunks = self.chunks().collect::<Vec<_>>().into_par_iter();
        chunks.flat_map_iter(|rows| self.evaluate(networks, rows).1.values).collect()
    }

    /// The sum of their squares.
    pub fn loss(&self, networks: &[Network]) -> f64 {
        let residuals = self.residuals(networks);
        epde_linalg::dot(&residuals, &residuals)
    }

    /// The points, in chunks for one pass each.
    pub(crate) fn chunks(&self) -> impl Iterator<Item = Slice> + use<> {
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

    /// Writes `[J r]` for a chunk's residuals `r` and their Jacobian `J` to the first rows of a matrix, and counts them.
    pub(crate) fn linearise(&self, networks: &[Network], rows: Slice, matrix: ArrayViewMut2<f64>) -> usize {
        let (passes, Residuals { values, slopes }) = self.evaluate(networks, rows);
        let (mut jacobian, _) = matrix.split_at(Axis(0), values.len());
        let (mut columns, mut slopes) = (jacobian.view_mut(), slopes.view());
        for ((network, pass), orders) in networks.iter().zip(passes).zip(&self.reads) {
            let (mut own_columns, own_slopes);
            (own_columns, columns) = columns.split_at(Axis(1), network.size());
            (own_slopes, slopes) = slopes.split_at(Axis(0), orders.len());
            match pass {
                Some(pass) => pass.gradients(own_slopes, own_columns),
                None => own_columns.fill(0.0),
            }
        }
        // The networks after the last one that is read have no part in the residuals.
        columns.fill(0.0);
        columns.slice_mut(s![.., -1]).assign(&values);
        values.len()
    }
}
