//! Series in the form that the trajectory fit reads.

use epde_core::{Jet, Samples, Symbols};
use epde_data::Grid;
use epde_solver::{Observation, Track};

use crate::InferError;
use crate::observed::Observed;

/// Integration steps for each spline function that the signal needs: at least, and at most.
const FEWEST_STEPS: usize = 3;
const MOST_STEPS: usize = 8;
/// Samples are not averaged below this many nodes, where the fit is cheap anyway.
const ENOUGH_NODES: usize = 400;

/// A run's track, and the spline's values at its nodes.
pub struct Tracked {
    pub track: Track,
    splines: Samples,
    /// For each field, the number of samples behind each observation.
    counts: Vec<Vec<usize>>,
}

impl Tracked {
    /// Nodes lie on the samples. Sparse samples get nodes in between, and dense ones share a node,
    /// which observes the spline plus their mean residual.
    pub fn new(run: &Observed, symbols: &Symbols, order: u8) -> Result<Self, InferError> {
        let (times, resolution) = (run.grid().coordinates(0), run.resolution()[0]);
        let longest = (times[times.len() - 1] - times[0]) / (FEWEST_STEPS * resolution) as f64;
        let group = (times.len() / (MOST_STEPS * resolution).max(ENOUGH_NODES)).max(1);
        let (mut nodes, mut groups): (Vec<f64>, Vec<_>) = (Vec::new(), Vec::new());
        for first in (0..times.len()).step_by(group) {
            let members = first..times.len().min(first + group);
            let time = times[members.start].midpoint(times[members.end - 1]);
            if let Some(&before) = nodes.last() {
                let steps = ((time - before) / longest - 1e-6).ceil() as usize;
                nodes.extend((1..steps).map(|i| before + (time - before) * i as f64 / steps as f64));
            }
            groups.resize(nodes.len(), 0..0);
            nodes.push(time);
            groups.push(members);
        }
        let inputs = (symbols.fields..symbols.variables.len()).map(Jet::of);
        let mut midpoints = Samples::new(Grid::new(vec![nodes.windows(2).map(|t| t[0].midpoint(t[1])).collect()])?);
        run.supply(&mut midpoints, &inputs.clone().collect::<Vec<_>>());
        let mut splines = Samples::new(Grid::new(vec![nodes])?);
        let states = (0..symbols.fields).flat_map(|field| (0..order).map(move |n| Jet::along(field, 0, n)));
        run.supply(&mut splines, &states.chain(inputs).collect::<Vec<_>>());

        let observe = |field: usize| -> (Vec<_>, Vec<_>) {
            let smoothed = &run.variables[field];
            let levels = splines.leaf(epde_core::Leaf::Jet(Jet::of(field)));
            let at_node = |(members, level): (&std::ops::Range<usize>, &f64)| {
                let residuals = members.clone().map(|i| smoothed.samples[[i]] - smoothed.fit[[i]]).filter(|e| !e.is_nan());
                let (count, sum) = residuals.fold((0, 0.0), |(count, sum), e| (count + 1, sum + e));
                ((count > 0).then(|| Observation { value: level + sum / count as f64, variance: f64::NAN }), count)
            };
            groups.iter().zip(&levels).map(at_node).unzip()
        };
        let (observations, counts) = (0..symbols.fields).map(observe).unzip();
        let mut tracked = Self { track: Track { nodes: splines.clone(), midpoints, observations }, splines, counts };
        tracked.weigh(run);
        Ok(tracked)
    }

    /// Sets each observation's variance from the field's value at the track's nodes.
    pub fn weigh(&mut self, run: &Observed) {
        for (field, observations) in self.track.observations.iter_mut().enumerate() {
            let noise = &run.variables[field].noise;
            let levels = self.track.nodes.get(Jet::of(field)).into_iter().flatten();
            for ((observation, &level), &count) in observations.iter_mut().zip(levels).zip(&self.counts[field]) {
                if let Some(observation) = observation {
                    observation.variance = noise.variance(level) * noise.inflation() / count as f64;
                }
            }
        }
    }

    /// The χ² that the splines leave. A solution's χ² exceeds it by its lack of fit.
    pub fn spline_chi2(&self) -> f64 {
        let of_field = |(field, observations): (usize, &Vec<Option<Observation>>)| -> f64 {
            let pairs = observations.iter().zip(self.splines.get(Jet::of(field)).into_iter().flatten());
            pairs.filter_map(|(seen, level)| seen.map(|seen| (seen.value - level).powi(2) / seen.variance)).sum()
        };
        self.track.observations.iter().enumerate().map(of_field).sum()
    }
}
