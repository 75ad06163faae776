//! A solution, its comparison with data, and its files.

use std::borrow::Cow;
use std::path::Path;

use epde_core::Symbols;
use epde_data::{Axis, GridRun};
use epde_solver::{Comparison, Solved};
use ndarray::ArrayD;
use serde::Serialize;

use crate::Error;
use crate::config::Boundary;
use crate::files::write_atomically;
use crate::outcome::Quantity;

/// A solution, and what there is to say about it.
#[derive(Clone, Debug)]
pub struct Simulation {
    /// The axes of the grid.
    pub axes: Vec<Axis>,
    /// The fields on the grid; NaN after a halt.
    pub solution: GridRun,
    /// For each field, its standard error at each point, if `forecast.band` asked for it.
    pub errors: Vec<ArrayD<f64>>,
    /// For each field of a stochastic law, whose solution is the mean of many paths: the two ends of the band that
    /// holds 95% of them, and one path.
    pub ensemble: Vec<[ArrayD<f64>; 3]>,
    /// The solution in numbers.
    pub summary: SimulationSummary,
}

/// A solution in numbers.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SimulationSummary {
    /// The equations that were solved.
    pub equations: Vec<String>,
    /// The first time of the solution, and the last that was asked for.
    pub span: [f64; 2],
    /// The number of samples on each axis.
    pub shape: Vec<usize>,
    /// Each space axis, with what happens at its ends.
    pub boundaries: Vec<(Axis, Boundary)>,
    /// Each field.
    pub fields: Vec<FieldSummary>,
    /// The first time at which the grid is too coarse for the solution, which is unreliable from there on.
    pub unresolved_at: Option<f64>,
    /// When the solution ends, if that is early.
    pub halted_at: Option<f64>,
    /// Why it does.
    pub halt_reason: Option<String>,
}

/// One field of a solution.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FieldSummary {
    /// Its name.
    pub name: String,
    /// Its least and its greatest value.
    pub range: [f64; 2],
    /// The samples after the start that it was compared with.
    pub compared: usize,
    /// The root mean square of its difference from those samples, in their units.
    pub rms_error: Option<f64>,
    /// The norm of its difference from those samples, over their norm.
    pub relative_error: Option<f64>,
    /// How the paths of a stochastic law compare with those samples.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ensemble: Option<super::EnsembleCheck>,
}

/// Each space axis of a solution, with what happens at its ends.
fn boundaries(solved: &Solved, axes: &[Axis]) -> Vec<(Axis, Boundary)> {
    let kind = |period: &Option<usize>| period.map_or(Boundary::Data, |_| Boundary::Periodic);
    axes[1..].iter().copied().zip(solved.periods.iter().map(kind)).collect()
}

impl Simulation {
    pub(crate) fn new(
        symbols: &Symbols,
        equations: Vec<String>,
        solved: Solved,
        errors: Vec<ArrayD<f64>>,
        data: Option<(&GridRun, usize)>,
    ) -> Self {
        let field = |(field, values): (usize, &ArrayD<f64>)| {
            let Comparison { count: compared, absolute: rms_error, relative: relative_error } =
                data.map_or_else(Comparison::default, |(data, first)| solved.compare(field, data, first));
            let range = crate::outcome::extent(values.iter().copied());
            FieldSummary {
                name: symbols.variables[field].clone(),
                range,
                compared,
                rms_error,
                relative_error,
                ensemble: None,
            }
        };
        let summary = SimulationSummary {
            equations,
            span: crate::outcome::extent(solved.run.grid.coordinates(0).iter().copied()),
            shape: solved.run.grid.shape(),
            boundaries: boundaries(&solved, &symbols.axes),
            fields: solved.run.values.iter().enumerate().map(field).collect(),
            unresolved_at: solved.unresolved_at(),
            halted_at: solved.halt.map(|halt| halt.time),
            halt_reason: solved.halt.map(|halt| halt.reason.to_string()),
        };
        Self { axes: symbols.axes.clone(), solution: solved.run, errors, ensemble: Vec::new(), summary }
    }

    /// Why the solution is unreliable from some time on, if it is.
    pub fn warning(&self) -> Option<String> {
        let when = self.when(self.summary.unresolved_at?);
        Some(format!("from {when} on, the grid is too coarse and the solution unreliable"))
    }

    /// Why and when the solution ends early, if it does.
    pub fn failure(&self) -> Option<String> {
        Some(format!("{} at {}", self.summary.halt_reason.as_ref()?, self.when(self.summary.halted_at?)))
    }

    fn when(&self, time: f64) -> String {
        format!("{} = {}", self.axes[0], crate::outcome::significant(time, 6))
    }

    /// The names and the values of the fields, followed by the ends of any bands as `u_low` and `u_high`.
    pub fn columns(&self) -> (Vec<String>, Cow<'_, GridRun>) {
        let mut names: Vec<_> = self.summary.fields.iter().map(|field| field.name.clone()).collect();
        let mut run = Cow::Borrowed(&self.solution);
        let ends = Quantity::new(0.0, Some(1.0)).interval_95.into_iter().flatten().zip(["low", "high"]);
        for (field, error) in self.errors.iter().enumerate() {
            for (quantile, end) in ends.clone() {
                names.push(format!("{}_{end}", names[field]));
                run.to_mut().values.push(error * quantile + &self.solution.values[field]);
            }
        }
        for (field, columns) in self.ensemble.iter().enumerate() {
            names.extend(["low", "high", "path"].map(|suffix| format!("{}_{suffix}", names[field])));
            run.to_mut().values.extend(columns.iter().cloned());
        }
        (names, run)
    }

    /// The solution as the bytes of a file that `epde` reads back.
    pub fn encode(&self, format: Format) -> std::io::Result<Vec<u8>> {
        let (names, run) = self.columns();
        match format {
            Format::Csv => epde_io::to_csv(&self.axes, &names, &run),
            Format::Npz => epde_io::to_npz(&self.axes, &names, &run),
        }
    }

    /// Writes the solution, in the format of the path's extension.
    pub fn write(&self, path: &Path, overwrite: bool) -> Result<(), Error> {
        let bytes = self
            .encode(Format::of(path)?)
            .map_err(|source| Error::Write { path: path.to_owned(), source })?;
        write_atomically(path, bytes, overwrite)
    }
}

/// A file format for a solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A row for each grid point.
    Csv,
    /// An array for each axis and each field.
    Npz,
}

impl Format {
    /// The format that a path's extension names.
    pub fn of(path: &Path) -> Result<Self, Error> {
        match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "csv" => Ok(Self::Csv),
            Some(extension) if extension == "npz" => Ok(Self::Npz),
            _ => Err(Error::setting("forecast.file", path.display(), "a name that ends in .csv or .npz")),
        }
    }
}
