//! Series in the form that the trajectory fit reads.

use epde_core::{Jet, Samples, Symbols};
use epde_data::Grid;
use epde_solver::{Observation, Track};

use crate::error::InferError;
use epde_core::observations::Observed;

/// The fewest integration steps for each spline function that the signal needs.
const STEPS: usize = 3;

/// The track of a run, with states up to `order`. Its nodes are the samples, and points between sparse ones.
pub fn track(run: &Observed, symbols: &Symbols, order: u8) -> Result<Track, InferError> {
    let times = run.grid().coordinates(0);
    let longest = (times[times.len() - 1] - times[0]) / (STEPS * run.resolution()[0]) as f64;
    let (nodes, samples) = run.nodes(longest);
    let inputs = (symbols.fields..symbols.variables.len()).map(Jet::of);
    let mut midpoints =
        Samples::new(Grid::new(vec![nodes.windows(2).map(|t| t[0].midpoint(t[1])).collect()])?);
    run.supply(&mut midpoints, &inputs.clone().collect::<Vec<_>>());
    let mut nodes = Samples::new(Grid::new(vec![nodes])?);
    let states = (0..symbols.fields).flat_map(|field| (0..order).map(move |n| Jet::along(field, 0, n)));
    run.supply(&mut nodes, &states.chain(inputs).collect::<Vec<_>>());

    let observations = run.variables[..symbols.fields].iter().map(|field| {
        let values = samples.iter().map(|sample| sample.map(|i| field.samples[[i]]).filter(|y| !y.is_nan()));
        values.map(|value| value.map(|value| Observation { value, variance: field.noise.mean })).collect()
    });
    let mut track = Track { nodes, midpoints, observations: observations.collect() };
    weigh(&mut track, run);
    Ok(track)
}

/// Sets each observation's variance from the field's value at the track's nodes.
pub fn weigh(track: &mut Track, run: &Observed) {
    for (field, observations) in track.observations.iter_mut().enumerate() {
        let smoothed = &run.variables[field];
        let weights = (0..smoothed.samples.len())
            .filter(|&i| !smoothed.samples[[i]].is_nan())
            .map(|i| smoothed.weight(i));
        let levels = observations.iter_mut().zip(track.nodes.get(Jet::of(field)).into_iter().flatten());
        let seen = levels.filter_map(|(observation, &level)| Some((observation.as_mut()?, level)));
        for ((observation, level), weight) in seen.zip(weights) {
            observation.variance = smoothed.noise.variance(level) * smoothed.noise.inflation() / weight;
        }
    }
}

/// The χ² that the splines leave under a track's weights. A solution's χ² exceeds it by its lack of fit.
pub fn spline_chi2(track: &Track, run: &Observed) -> f64 {
    let of_field = |(field, observations): (usize, &Vec<Option<Observation>>)| -> f64 {
        let present =
            run.residuals(field).iter().zip(&run.variables[field].samples).filter(|(_, y)| !y.is_nan());
        present
            .zip(observations.iter().flatten())
            .map(|((residual, _), seen)| residual * residual / seen.variance)
            .sum()
    };
    track.observations.iter().enumerate().map(of_field).sum()
}
