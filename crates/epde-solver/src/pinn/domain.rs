//! What the PINN knows of one run: its box, networks of its data, and where solves start.

use epde_core::Jet;
use epde_data::GridRun;
use epde_diff::{Ann, DiffError};
use epde_nn::{Block, Network, Trainer};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

use super::effort::{Effort, POINTS_PER_WEIGHT};
use crate::Stopped;

/// The most samples at which a solution is compared with the data.
const MOST_SAMPLES: usize = 8192;
/// The height of the bump that moves a start off the data, in standard deviations of the field.
const BUMP: f64 = 0.5;
/// A start has at least this many units in a layer, and takes this many steps to learn the bump.
const START_WIDTH: usize = 20;
const START_STEPS: usize = 12;

pub(super) struct Domain {
    /// The first and the last coordinate of each axis.
    pub ends: Vec<[f64; 2]>,
    /// The axis on which conditions are initial.
    pub time: Option<usize>,
    /// One network for each variable, fitted to its samples.
    pub data: Vec<Network>,
    /// One network for each field, from which every solve starts.
    pub start: Vec<Network>,
    /// For each field, samples that are not missing, and their points.
    samples: Vec<(Array2<f64>, Array1<f64>)>,
}

impl Domain {
    pub fn new(
        run: &GridRun,
        fields: usize,
        time: Option<usize>,
        stopped: Stopped,
    ) -> Result<Self, DiffError> {
        let ann = Ann { tolerance: Effort::of(run.grid.ndim()).data_tolerance, ..Ann::default() };
        let data = run.values.iter().map(|values| ann.network_until(&run.grid, values.view(), stopped));
        let data = data.collect::<Result<Vec<_>, _>>()?;
        let axes = (0..run.grid.ndim()).map(|axis| run.grid.coordinates(axis));
        let ends = axes.map(|along| [along[0], along[along.len() - 1]]).collect();

        let nodes = Ann::nodes(&run.grid);
        let known = |field: usize| {
            let values: Array1<f64> = run.values[field].iter().copied().collect();
            let mut rows: Vec<usize> = (0..values.len()).filter(|&row| values[row].is_finite()).collect();
            if rows.len() > MOST_SAMPLES {
                let spread_out = |index| rows[(halton(index, 0) * rows.len() as f64) as usize];
                rows = (1..=MOST_SAMPLES).map(spread_out).collect();
            }
            (nodes.select(Axis(0), &rows), values.select(Axis(0), &rows))
        };
        let mut domain =
            Self { ends, time, data, start: Vec::new(), samples: (0..fields).map(known).collect() };
        domain.start =
            domain.data[..fields].iter().map(|network| domain.off_the_data(network, stopped)).collect();
        Ok(domain)
    }

    /// How hard to work. The conditions of a field are no better known than its samples, so no solution need meet
    /// them more closely than the data's own network does.
    pub fn effort(&self) -> Effort {
        let mut effort = Effort::of(self.ends.len());
        if self.ends.len() > 1 {
            let noise =
                (0..self.start.len()).map(|field| self.misfit(field, &self.data).sqrt()).fold(0.0, f64::max);
            effort.converged = noise.clamp(effort.converged, effort.widen_at.end);
            effort.widen_at.start = effort.converged;
        }
        effort
    }

    /// Points that fill the box evenly. Ranges that do not overlap share no point.
    pub fn points(&self, range: std::ops::Range<usize>) -> Array2<f64> {
        Array2::from_shape_fn((range.len(), self.ends.len()), |(row, axis)| {
            let [low, high] = self.ends[axis];
            low + (high - low) * halton(range.start + row, axis)
        })
    }

    /// A variable or a derivative, as the data have it.
    pub fn measured(&self, jet: Jet, points: ArrayView2<f64>) -> Array1<f64> {
        self.data[jet.variable].derivatives(points, &[jet.orders.0]).remove_axis(Axis(0))
    }

    /// The mean squared difference between a field's network and its samples, over their variance.
    pub fn misfit(&self, field: usize, networks: &[Network]) -> f64 {
        let (points, values) = self.samples[field].clone();
        let weight = 1.0 / (self.data[field].spread() * (values.len() as f64).sqrt());
        Block::matching(field, [0; 4], points, values, weight).loss(networks)
    }

    /// The network with a bump added, which leaves the conditions alone. Started on the data, a solve of
    /// an equation that hardly constrains its solution would stay there and score well. From here, only
    /// the equation can lead it back.
    fn off_the_data(&self, network: &Network, stopped: Stopped) -> Network {
        let wider = network.widened().filter(|_| network.width() < START_WIDTH);
        let start = wider.unwrap_or_else(|| network.clone());
        let points = self.points(0..POINTS_PER_WEIGHT * start.size());
        let bump = points.map_axis(Axis(1), |point| BUMP * network.spread() * self.bump(point));
        let values = network.derivatives(points.view(), &[[0; 4]]).remove_axis(Axis(0)) + bump;
        let target = [Block::matching(0, [0; 4], points, values, 1.0 / network.spread())];
        let mut trainer = Trainer::new(vec![start]);
        (0..START_STEPS).take_while(|_| !stopped()).try_for_each(|_| trainer.step(&target, 0.0).map(drop));
        trainer.networks.remove(0)
    }

    /// At most one, and zero with its slope at the first time and on the sides.
    fn bump(&self, point: ArrayView1<f64>) -> f64 {
        let factor = |(axis, [low, high]): (usize, &[f64; 2])| {
            let share = (point[axis] - low) / (high - low);
            if Some(axis) == self.time { share } else { 4.0 * share * (1.0 - share) }
        };
        self.ends.iter().enumerate().map(factor).product::<f64>().powi(2)
    }
}

/// One coordinate of a point of Halton's sequence: the index's digits, mirrored behind the point.
fn halton(index: usize, axis: usize) -> f64 {
    let base = [2, 3, 5, 7][axis];
    if index == 0 { 0.0 } else { ((index % base) as f64 + halton(index / base, axis)) / base as f64 }
}
