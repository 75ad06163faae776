//! The solution's χ² on runs that are too short for a spline. The noise is that of the best solution's residuals.

use epde_core::{Baseline, Candidate, Equation, Jet, Model, Pool, Samples};
use epde_data::{DataError, Grid, GridRun, Run};
use epde_solver::{Estimate, Observation, Problem, Track, Variance};
use ndarray::Array1;
use rayon::prelude::*;

use super::Solution;
use super::integral::{STEPS, interpolated, nodes};
use crate::error::InferError;
use crate::proposer::Monitor;
use crate::ranking::Ranking;

/// The first system is chosen on at most so many runs, among so many equations for each field of so many terms.
const CHOOSING_RUNS: usize = 16;
const CHOICES: usize = 12;
const LONGEST: usize = 4;

/// The runs that have two samples of every variable, as the estimator and the integral form need.
pub fn usable(runs: &[GridRun]) -> Vec<GridRun> {
    let has_two =
        |run: &&GridRun| run.values.iter().all(|values| values.iter().filter(|y| !y.is_nan()).count() >= 2);
    runs.iter().filter(has_two).cloned().collect()
}

/// A system's fit by maximum likelihood, from its own values.
pub fn refit(pool: &Pool, system: Vec<Equation>, runs: &[Run], monitor: &dyn Monitor) -> Option<Estimate> {
    Problem { stopped: &|| monitor.should_stop(), ..Problem::new(pool.symbols, &pool.model(system), runs) }
        .refit()
        .ok()
}

/// The system with the most evidence among the leaders and the fronts of the rankings, one field at a time.
pub fn likeliest(
    pool: &Pool,
    rankings: &[Ranking],
    runs: &[Run],
    monitor: &dyn Monitor,
) -> Option<Vec<Equation>> {
    let runs: Vec<Run> = runs.iter().step_by(runs.len().div_ceil(CHOOSING_RUNS)).cloned().collect();
    let mut system: Vec<Equation> =
        rankings.iter().filter_map(Ranking::best).flat_map(Candidate::equations).cloned().collect();
    let mut best: Option<Estimate> = None;
    for ranking in rankings {
        let choices = ranking.candidates().take(CHOICES / 3).chain(ranking.front());
        let choices = choices.filter(|choice| choice.equations().iter().all(|own| own.rhs.len() <= LONGEST));
        let fit = |choice: &Candidate| {
            refit(pool, pool.replaced(&system, &choice.model).equations().to_vec(), &runs, monitor)
        };
        let fits: Vec<_> =
            choices.take(CHOICES).collect::<Vec<_>>().into_par_iter().filter_map(fit).collect();
        best = best.into_iter().chain(fits).max_by(|a, b| a.evidence.total_cmp(&b.evidence));
        system = best.as_ref().map_or(system, |best| best.model.equations().to_vec());
    }
    best.map(|_| system)
}

/// The scorer under the noise of an estimate, and that estimate's system as its first candidate.
pub fn scorer(
    pool: &Pool,
    runs: &[GridRun],
    estimate: &Estimate,
) -> Result<Option<(Solution, Candidate)>, InferError> {
    let noise: Vec<Variance> = estimate.noise.iter().flatten().copied().collect();
    let tracks = runs.iter().map(|run| track(run, &noise, pool.orders[0])).collect::<Result<Vec<_>, _>>()?;
    let (mut rows, mut null) = (0.0, 0.0);
    for observations in tracks.iter().flat_map(|track| &track.observations) {
        let sum = |power: i32| {
            observations.iter().flatten().map(|seen| seen.value.powi(power) / seen.variance).sum::<f64>()
        };
        (rows, null) =
            (rows + observations.iter().flatten().count() as f64, null + sum(2) - sum(1).powi(2) / sum(0));
    }
    let weigh = |track: &mut Track| weigh(track, &noise);
    let model: Model = pool.model(estimate.model.equations().to_vec());
    Ok(Solution::on(&model, &tracks, weigh, Baseline { rows, noise_dof: estimate.dof.max(1.0), null }))
}

fn track(run: &GridRun, noise: &[Variance], order: u8) -> Result<Track, DataError> {
    let (times, fields) = (nodes(run), noise.len());
    let samples = |times: Vec<f64>, jets: &[Jet]| {
        let mut samples = Samples::new(Grid::new(vec![times.clone()])?);
        for &jet in jets {
            samples
                .insert(jet, Array1::from(interpolated(run, jet, jet.variable >= fields, &times)).into_dyn());
        }
        Ok::<_, DataError>(samples)
    };
    let inputs: Vec<Jet> = (fields..run.values.len()).map(Jet::of).collect();
    let states = (0..fields).flat_map(|field| (0..order).map(move |n| Jet::along(field, 0, n)));
    let observed = |values: &ndarray::ArrayD<f64>| {
        let value =
            |node: usize| Some(values[[node / STEPS]]).filter(|y| node.is_multiple_of(STEPS) && !y.is_nan());
        (0..times.len()).map(|node| value(node).map(|value| Observation { value, variance: 1.0 })).collect()
    };
    let mut track = Track {
        observations: run.values[..fields].iter().map(observed).collect(),
        midpoints: samples(times.windows(2).map(|t| t[0].midpoint(t[1])).collect(), &inputs)?,
        nodes: samples(times.clone(), &states.chain(inputs.iter().copied()).collect::<Vec<_>>())?,
    };
    weigh(&mut track, noise);
    Ok(track)
}

/// Sets each observation's variance from the field's value at the track's nodes.
fn weigh(track: &mut Track, noise: &[Variance]) {
    for (field, observations) in track.observations.iter_mut().enumerate() {
        let levels = track.nodes.values(&Jet::of(field).into());
        // Exact samples are still only as good as the integration rule.
        let least = (1e-4 * levels.fold(0.0, |most, level| level.abs().max(most))).powi(2);
        for (seen, &level) in
            observations.iter_mut().zip(&levels).filter_map(|(seen, level)| Some((seen.as_mut()?, level)))
        {
            seen.variance = noise[field].at(level).max(least);
        }
    }
}
