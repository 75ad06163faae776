//! The data as a run understood them.

use std::fmt;

use epde_core::Symbols;
use epde_core::observations::NoiseReport;
use epde_data::{Axis, Dataset, Role, Run};
use epde_io::Loaded;
use serde::{Deserialize, Serialize};

use super::{Cut, finite, significant};

/// The layout of a dataset, and the state of each variable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataSummary {
    /// The axes.
    pub axes: Vec<Axis>,
    /// The runs.
    pub runs: Vec<RunSummary>,
    /// The fields, then the inputs.
    pub variables: Vec<VariableSummary>,
    /// What was dropped, sorted, renamed or assumed while the files were read.
    pub notes: Vec<String>,
    /// Where runs were cut, in order.
    #[serde(default)]
    pub cuts: Vec<Cut>,
    /// The runs that were too short to use, counted from 1.
    #[serde(default)]
    pub short_runs: Vec<usize>,
}

/// Where one run's samples lie.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunSummary {
    /// The number of sample points.
    pub points: usize,
    /// The number of samples on each axis; absent for scattered points.
    pub shape: Option<Vec<usize>>,
    /// The least and the greatest coordinate on each axis.
    pub extent: Vec<[f64; 2]>,
    /// The step on each axis where it is even.
    pub steps: Vec<Option<f64>>,
}

/// One variable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VariableSummary {
    /// Its identifier in equations.
    pub name: String,
    /// Its name in the file.
    pub label: String,
    /// Whether it gets an equation.
    pub role: Role,
    /// Its least and its greatest value.
    pub range: [f64; 2],
    /// Samples that were used.
    pub used: usize,
    /// Samples that the data lack.
    pub missing: usize,
    /// Samples that were set aside as outliers.
    pub outliers: usize,
    /// Samples that were set aside because a logger filled them in between readings.
    #[serde(default)]
    pub filled_in: usize,
    /// Samples that were set aside because they lie at the sensor's limit.
    #[serde(default)]
    pub clipped: usize,
    /// For an input that is held from each sample to the next, how often it steps.
    #[serde(default)]
    pub steps: Option<usize>,
    /// Its noise, where the method estimates it.
    pub noise: Option<Noise>,
}

/// The estimated noise of a variable. A number that could not be estimated is absent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Noise {
    /// The root mean square of the noise's standard deviation, in the variable's units.
    pub sigma: Option<f64>,
    /// `sigma` as a fraction of the variable's root mean square.
    pub relative: Option<f64>,
    /// The part of the standard deviation that does not depend on the value.
    pub additive: Option<f64>,
    /// The part that is proportional to the value, as a fraction of it.
    pub proportional: Option<f64>,
    /// The variance for each unit of the value, which is one for counts.
    #[serde(default)]
    pub shot: Option<f64>,
    /// Whether the size was declared, and not estimated.
    #[serde(default)]
    pub declared: bool,
    /// Whether each point of a field keeps an offset of its own.
    #[serde(default)]
    pub fixed_pattern: bool,
    /// The correlation between neighbouring samples, along each axis.
    pub correlation: Vec<Option<f64>>,
}

impl DataSummary {
    /// Describes what was read, without estimating its noise.
    pub fn of(loaded: &Loaded) -> Self {
        Self::new(&loaded.dataset, &loaded.notes, &[])
    }

    /// The names that equations of these data are written in.
    pub fn symbols(&self) -> Symbols {
        Symbols {
            axes: self.axes.clone(),
            variables: self.variables.iter().map(|variable| variable.name.clone()).collect(),
            fields: self.variables.iter().filter(|variable| variable.role == Role::Field).count(),
        }
    }

    /// Describes a dataset, with the noise of as many variables as `noise` holds.
    pub(crate) fn new(dataset: &Dataset, notes: &[String], noise: &[NoiseReport]) -> Self {
        let variables = 0..dataset.variables().len();
        let cuts = noise.iter().flat_map(|noise| &noise.cuts);
        let mut cuts: Vec<Cut> =
            cuts.map(|cut| Cut::new(cut, &dataset.variables()[cut.variable].name)).collect();
        cuts.sort_by(|a, b| a.run.cmp(&b.run).then(a.time.total_cmp(&b.time)));
        Self {
            cuts,
            short_runs: noise.iter().take(1).flat_map(|noise| &noise.short_runs).map(|run| run + 1).collect(),
            axes: dataset.axes().to_vec(),
            runs: dataset.runs().iter().map(RunSummary::new).collect(),
            variables: variables.map(|i| VariableSummary::new(dataset, i, noise.get(i))).collect(),
            notes: notes.to_vec(),
        }
    }
}

impl RunSummary {
    fn new(run: &Run) -> Self {
        match run {
            Run::Grid(run) => {
                let axes = 0..run.grid.ndim();
                Self {
                    points: run.grid.len(),
                    shape: Some(run.grid.shape()),
                    extent: axes.clone().map(|a| extent(run.grid.coordinates(a).iter().copied())).collect(),
                    steps: axes.map(|axis| run.grid.step(axis).and_then(finite)).collect(),
                }
            }
            Run::Scattered(run) => Self {
                points: run.points.nrows(),
                shape: None,
                extent: run.points.columns().into_iter().map(|c| extent(c.iter().copied())).collect(),
                steps: vec![None; run.points.ncols()],
            },
        }
    }
}

impl VariableSummary {
    fn new(dataset: &Dataset, position: usize, noise: Option<&NoiseReport>) -> Self {
        let variable = &dataset.variables()[position];
        let tally = dataset.tally(position);
        let missing = dataset.runs().iter().map(Run::len).sum::<usize>() - tally.present;
        Self {
            name: variable.name.clone(),
            label: variable.label.clone(),
            role: variable.role,
            range: tally.range,
            used: noise.map_or(tally.present, |noise| noise.used),
            missing,
            outliers: noise.map_or(0, |noise| noise.outliers),
            filled_in: noise.map_or(0, |noise| noise.filled_in),
            clipped: noise.map_or(0, |noise| noise.clipped),
            steps: noise.and_then(|noise| noise.steps),
            noise: noise.map(|noise| Noise {
                shot: finite(noise.shot),
                declared: noise.declared,
                fixed_pattern: noise.fixed_pattern,
                sigma: finite(noise.sigma),
                relative: finite(noise.sigma / tally.rms()),
                additive: finite(noise.additive),
                proportional: finite(noise.proportional),
                correlation: noise.correlation.iter().copied().map(finite).collect(),
            }),
        }
    }
}

impl Noise {
    /// The variance of a reading whose true value is this.
    pub fn variance(&self, value: f64) -> f64 {
        let [additive, shot, proportional] =
            [self.additive, self.shot, self.proportional].map(|part| part.unwrap_or(0.0));
        let by_law = additive.powi(2) + shot * value.abs() + (proportional * value).powi(2);
        if by_law > 0.0 { by_law } else { self.sigma.unwrap_or(0.0).powi(2) }
    }
}

/// Shows the noise's size.
impl fmt::Display for Noise {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.sigma.zip(self.relative) {
            Some((sigma, relative)) => {
                write!(f, "σ = {} ({}% of its rms)", significant(sigma, 2), significant(100.0 * relative, 2))
            }
            None => f.write_str("unknown"),
        }
    }
}

/// The least and the greatest of the numbers that are not NaN.
pub(crate) fn extent(values: impl Iterator<Item = f64>) -> [f64; 2] {
    values.fold([f64::NAN; 2], |[low, high], value| [low.min(value), high.max(value)])
}
