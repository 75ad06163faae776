//! How well a system's solution predicts runs of data.

use epde_data::GridRun;
use ndarray::{ArrayD, Axis, Zip};

use crate::{Comparison, FromData, HaltReason, Stopped, System};

/// The most runs or stretches that are solved, and the most values of a field in each.
const MOST_SOLVES: usize = 8;
const MOST_VALUES: usize = 200_000;
/// A short horizon is this many times the lag over which a field's autocorrelation falls to one half.
const LAGS: usize = 4;
/// The samples before a stretch from which its first state is estimated.
const PAST: usize = 32;
/// The work of one solve.
const WORK: f64 = 3e7;

/// Runs to predict.
pub struct Predictor {
    runs: Vec<GridRun>,
    /// The variance of each field about its mean.
    pub variances: Vec<f64>,
    /// The samples in a short horizon.
    horizon: usize,
}

impl Predictor {
    /// For the first times of some of the runs, whose first variables are so many fields.
    pub fn new(runs: &[GridRun], fields: usize) -> Self {
        let head = |run: &GridRun| {
            let times = run.grid.coordinates(0).len();
            run.cropped(0, 0..times.min((MOST_VALUES * times / run.grid.len()).max(PAST)))
                .ok()
                .filter(|_| times > 2)
        };
        let runs: Vec<GridRun> =
            runs.iter().step_by(runs.len().div_ceil(MOST_SOLVES).max(1)).filter_map(head).collect();
        let variance = |field: usize| {
            let present = || runs.iter().flat_map(|run| &run.values[field]).copied().filter(|y| !y.is_nan());
            let middle = mean(present());
            mean(present().map(|y| (y - middle).powi(2)))
        };
        let variances: Vec<f64> = (0..fields).map(variance).collect();
        let length = runs.first().map_or(0, |run| run.grid.coordinates(0).len());
        let forgets =
            |&lag: &usize| (0..fields).any(|field| change(&runs[0].values[field], lag) >= variances[field]);
        let lag = (0..).map(|power| 1 << power).take_while(|&lag| lag < length).find(forgets);
        Self { horizon: LAGS * lag.unwrap_or(length), runs, variances }
    }

    /// The root mean square error of each field over whole runs; infinite if the solution blows up. Nothing if the
    /// system cannot be solved on these data.
    pub fn whole(&self, system: &System, cancelled: Stopped) -> Option<Vec<f64>> {
        self.errors(system, self.runs.iter().map(|run| (run.clone(), 0)), cancelled)
    }

    /// The same over short stretches, each solved from the samples before it, with the length of the first. No solution
    /// follows chaos for longer. Nothing if the runs are that short themselves.
    pub fn short(&self, system: &System, cancelled: Stopped) -> Option<(Vec<f64>, f64)> {
        let mut stretches = Vec::new();
        for run in &self.runs {
            let room = run.grid.coordinates(0).len().saturating_sub(PAST);
            let count = (room / self.horizon.max(1)).min(MOST_SOLVES.div_ceil(self.runs.len()));
            let starts = (0..count).filter(|_| count > 1).map(|i| i * room / count);
            stretches
                .extend(starts.filter_map(|start| run.cropped(0, start..start + PAST + self.horizon).ok()));
        }
        let times = stretches.first()?.grid.coordinates(0);
        let length = times[times.len() - 1] - times[PAST - 1];
        Some((self.errors(system, stretches.into_iter().map(|run| (run, PAST - 1)), cancelled)?, length))
    }

    /// From runs, each with the sample at which its solution starts.
    fn errors(
        &self,
        system: &System,
        runs: impl Iterator<Item = (GridRun, usize)>,
        cancelled: Stopped,
    ) -> Option<Vec<f64>> {
        let mut sums = vec![(0.0, 0.0); self.variances.len()];
        for (run, first) in runs {
            let times = run.grid.coordinates(0)[first..].to_vec();
            let solved =
                FromData { first, times, cancelled, ..FromData::whole(system, &run, WORK) }.solve().ok()?;
            match solved.halt.map(|halt| halt.reason) {
                Some(HaltReason::OutOfWork) => return None,
                Some(_) => return Some(vec![f64::INFINITY; sums.len()]),
                None => {}
            }
            for (field, (squares, samples)) in sums.iter_mut().enumerate() {
                let Comparison { count, absolute, .. } = solved.compare(field, &run, first);
                *squares += absolute.map_or(0.0, |error| count as f64 * error * error);
                *samples += count as f64;
            }
        }
        sums.iter().map(|&(squares, samples)| (samples > 0.0).then(|| (squares / samples).sqrt())).collect()
    }
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// The mean square of a field's change over so many samples of the first axis.
fn change(values: &ArrayD<f64>, lag: usize) -> f64 {
    let (early, late) =
        (values.slice_axis(Axis(0), (..-(lag as isize)).into()), values.slice_axis(Axis(0), (lag..).into()));
    mean(
        Zip::from(&early)
            .and(&late)
            .map_collect(|a, b| (a - b).powi(2))
            .into_iter()
            .filter(|square| !square.is_nan()),
    )
}
