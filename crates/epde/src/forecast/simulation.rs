//! A solution, its comparison with data, and its files.

use std::path::Path;

use epde_core::{Equation, Symbols};
use epde_data::{Axis, Grid, GridRun};
use epde_solver::{Halt, Solution, System};
use ndarray::{ArrayD, ArrayViewD, Zip};
use serde::Serialize;

use crate::Error;
use crate::config::Boundary;
use crate::output::write_atomically;

/// A grid resolves a field while the zigzag from one sample to the next is below this share of its size.
const ZIGZAG: f64 = 0.01;

/// A solution, and what there is to say about it.
#[derive(Clone, Debug)]
pub struct Simulation {
    /// The axes of the grid.
    pub axes: Vec<Axis>,
    /// The fields on the grid; NaN after a halt.
    pub solution: GridRun,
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
    /// The norm of its difference from those samples, over their norm.
    pub relative_error: Option<f64>,
}

/// The fields of a solution.
pub(crate) struct Solved {
    pub run: GridRun,
    pub periods: Vec<Option<usize>>,
    pub halt: Option<Halt>,
}

impl Solved {
    pub(super) fn new(system: &System, grid: Grid, periods: Vec<Option<usize>>, solution: Solution) -> Self {
        let fields = system.states().iter().zip(solution.states).filter(|(state, _)| !state.is_derivative());
        Self {
            run: GridRun { grid, values: fields.map(|(_, values)| values).collect() },
            periods,
            halt: solution.halt,
        }
    }

    /// Each space axis, with what happens at its ends.
    pub fn boundaries(&self, axes: &[Axis]) -> Vec<(Axis, Boundary)> {
        let kind = |period: &Option<usize>| period.map_or(Boundary::Data, |_| Boundary::Periodic);
        axes[1..].iter().copied().zip(self.periods.iter().map(kind)).collect()
    }

    /// The first time at which a field zigzags along a space axis, as after a shock has formed.
    pub fn unresolved_at(&self) -> Option<f64> {
        let first_of = |values: &ArrayD<f64>| {
            let sizes: Vec<f64> = values.outer_iter().map(|plane| plane.pow2().sum()).collect();
            // A field may start from zero or decay to it, and then holds nothing but rounding.
            let mut size = sizes[1];
            values.outer_iter().zip(sizes).position(|(plane, own)| {
                size = size.max(own);
                (0..plane.ndim()).any(|axis| zigzag(plane.view(), axis) > ZIGZAG * ZIGZAG * size)
            })
        };
        let fields = self.run.values.iter().filter(|_| !self.periods.is_empty());
        fields.filter_map(first_of).min().map(|sample| self.run.grid.coordinates(0)[sample])
    }

    /// How many samples after the start a field can be compared with, and its relative error on them. The
    /// solution starts at the sample `first` of the data.
    pub fn compare(&self, field: usize, data: &GridRun, first: usize) -> (usize, Option<f64>) {
        let times = data.grid.coordinates(0)[first..].iter().zip(self.run.grid.coordinates(0));
        let shared = times.take_while(|(a, b)| a == b).count();
        let after = |all: &ArrayD<f64>, start: usize| {
            all.slice_axis(ndarray::Axis(0), (start + 1..start + shared).into()).to_owned()
        };
        let pairs = [after(&self.run.values[field], 0), after(&data.values[field], first)];
        let (count, gaps, squares) =
            Zip::from(&pairs[0]).and(&pairs[1]).fold((0, 0.0, 0.0), |(n, gaps, squares), u, y| {
                if (u - y).is_nan() {
                    (n, gaps, squares)
                } else {
                    (n + 1, gaps + (u - y).powi(2), squares + y * y)
                }
            });
        (count, Some((gaps / squares).sqrt()).filter(|error: &f64| error.is_finite()))
    }
}

/// The sum of the squares of a zigzag along an axis. Each halved difference keeps its amplitude, and shrinks
/// anything smoother.
fn zigzag(plane: ArrayViewD<f64>, axis: usize) -> f64 {
    let passes = 0..6.min(plane.shape()[axis] - 1);
    passes.fold(plane.to_owned(), |values, _| values.diff(1, ndarray::Axis(axis)) / 2.0).pow2().sum()
}

impl Simulation {
    pub(super) fn new(
        symbols: &Symbols,
        equations: &[Equation],
        solved: Solved,
        data: Option<(&GridRun, usize)>,
    ) -> Self {
        let field = |(field, values): (usize, &ArrayD<f64>)| {
            let (compared, relative_error) =
                data.map_or((0, None), |(data, first)| solved.compare(field, data, first));
            let range = crate::outcome::extent(values.iter().copied());
            FieldSummary { name: symbols.variables[field].clone(), range, compared, relative_error }
        };
        let summary = SimulationSummary {
            equations: equations.iter().map(|equation| symbols.equation_text(equation)).collect(),
            span: crate::outcome::extent(solved.run.grid.coordinates(0).iter().copied()),
            shape: solved.run.grid.shape(),
            boundaries: solved.boundaries(&symbols.axes),
            fields: solved.run.values.iter().enumerate().map(field).collect(),
            unresolved_at: solved.unresolved_at(),
            halted_at: solved.halt.map(|halt| halt.time),
            halt_reason: solved.halt.map(|halt| halt.reason.to_string()),
        };
        Self { axes: symbols.axes.clone(), solution: solved.run, summary }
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

    /// The solution as the bytes of a file that `epde` reads back.
    pub fn encode(&self, format: Format) -> std::io::Result<Vec<u8>> {
        let names: Vec<_> = self.summary.fields.iter().map(|field| field.name.clone()).collect();
        match format {
            Format::Csv => epde_io::to_csv(&self.axes, &names, &self.solution),
            Format::Npz => epde_io::to_npz(&self.axes, &names, &self.solution),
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
