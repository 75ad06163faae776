//! The samples of all runs, end to end.

use std::ops::Range;

use epde_core::observations::NoiseReport;
use epde_core::{Expr, Jet, Samples, Symbols, Value};
use epde_data::{Grid, GridRun};
use ndarray::Array1;

use crate::KindError;

/// About the most samples that the lists of terms take their scales from.
const SHOWN: usize = 4096;

/// The samples at which every variable is present, in tracks that have no gap.
pub struct Series {
    pub times: Vec<f64>,
    /// Each variable's values.
    pub values: Vec<Vec<f64>>,
    pub tracks: Vec<Range<usize>>,
    /// Each variable's mean and standard deviation.
    pub moments: Vec<(f64, f64)>,
    /// How many samples the runs have, complete or not.
    given: usize,
}

pub fn check_axes(symbols: &Symbols) -> Result<(), KindError> {
    if symbols.axes.len() == 1 && symbols.time().is_some() { Ok(()) } else { Err(KindError::NoSeries) }
}

impl Series {
    /// A track ends where a step is over `longest` times its run's median step.
    pub fn new(symbols: &Symbols, runs: &[GridRun], longest: f64) -> Result<Self, KindError> {
        check_axes(symbols)?;
        let (mut times, mut values, mut tracks) =
            (Vec::new(), vec![Vec::new(); symbols.variables.len()], Vec::new());
        for run in runs {
            let (own, columns) = (
                run.grid.coordinates(0),
                Vec::from_iter(run.values.iter().map(|values| epde_data::arrays::flat(values))),
            );
            let mut steps: Vec<f64> = own.windows(2).map(|pair| pair[1] - pair[0]).collect();
            let (middle, false) = (steps.len() / 2, steps.is_empty()) else { continue };
            let limit = longest * *steps.select_nth_unstable_by(middle, f64::total_cmp).1;
            let complete: Vec<usize> =
                (0..own.len()).filter(|&i| columns.iter().all(|column| column[i].is_finite())).collect();
            for track in complete.chunk_by(|&a, &b| own[b] - own[a] <= limit).filter(|track| track.len() > 1)
            {
                tracks.push(times.len()..times.len() + track.len());
                times.extend(track.iter().map(|&i| own[i]));
                values
                    .iter_mut()
                    .zip(&columns)
                    .for_each(|(all, column)| all.extend(track.iter().map(|&i| column[i])));
            }
        }
        let moments = |values: &Vec<f64>| {
            let mean = values.iter().sum::<f64>() / values.len() as f64;
            (mean, (values.iter().map(|y| (y - mean).powi(2)).sum::<f64>() / values.len() as f64).sqrt())
        };
        let given = runs.iter().map(|run| run.grid.len()).sum();
        let series = Self { given, moments: values.iter().map(moments).collect(), times, values, tracks };
        let is_constant = |values: &Vec<f64>| !values.is_empty() && values.iter().all(|y| *y == values[0]);
        match series.values[..symbols.fields].iter().position(is_constant) {
            Some(field) => Err(KindError::Constant(symbols.variables[field].clone())),
            None => Ok(series),
        }
    }

    /// Checks that there are enough steps with so many samples before them, and gives the first sample of each.
    pub fn steps(&self, before: usize, needed: usize) -> Result<Vec<usize>, KindError> {
        let steps: Vec<usize> =
            self.tracks.iter().flat_map(|track| track.start + before..track.end - 1).collect();
        if steps.len() < needed {
            Err(KindError::TooFewSteps { found: steps.len(), needed })
        } else {
            Ok(steps)
        }
    }

    /// The variables that change.
    pub fn varying(&self) -> Vec<usize> {
        (0..self.values.len()).filter(|&v| self.values[v].iter().any(|y| *y != self.values[v][0])).collect()
    }

    /// A value of a variable, less its mean and over its standard deviation.
    pub fn standardised(&self, variable: usize, value: Expr) -> Expr {
        let (mean, deviation) = self.moments[variable];
        value.plus((-mean).into()).times(deviation.recip().into())
    }

    /// The report on a variable whose measurements have an additive and a proportional variance.
    pub fn report(&self, variable: usize, (additive, proportional): (f64, f64)) -> NoiseReport {
        let (mean, deviation) = self.moments[variable];
        NoiseReport {
            sigma: (additive + proportional * (mean * mean + deviation * deviation)).sqrt(),
            additive: additive.sqrt(),
            proportional: proportional.sqrt(),
            correlation: vec![0.0],
            used: self.times.len(),
            missing: self.given - self.times.len(),
            ..NoiseReport::default()
        }
    }

    /// Some of the samples, with each variable's extremes. Their times are spread evenly over those of the data.
    pub fn excerpt(&self) -> Samples {
        let extremes = |values: &[f64]| {
            let by = |a: &usize, b: &usize| values[*a].total_cmp(&values[*b]);
            (0..values.len()).min_by(by).into_iter().chain((0..values.len()).max_by(by)).collect::<Vec<_>>()
        };
        let thinned = (0..self.times.len()).step_by(self.times.len().div_ceil(SHOWN));
        let kept: Vec<usize> =
            thinned.chain(self.values.iter().flat_map(|values| extremes(values))).collect();
        let ends = extremes(&self.times);
        let times = Array1::linspace(self.times[ends[0]], self.times[ends[1]], kept.len()).to_vec();
        let by_index =
            || Grid::new(vec![(0..kept.len()).map(|i| i as f64).collect()]).expect("the indices rise");
        let mut samples = Samples::new(Grid::new(vec![times]).unwrap_or_else(|_| by_index()));
        for (variable, values) in self.values.iter().enumerate() {
            samples.insert(Jet::of(variable), Array1::from_iter(kept.iter().map(|&i| values[i])).into_dyn());
        }
        samples
    }
}
