//! The fields of a solution, and their comparison with data.

use epde_data::{Grid, GridRun};
use epde_linalg::symmetric_eigen;
use ndarray::{Array2, ArrayD, ArrayViewD, Axis, Zip};

use crate::{Halt, Solution, SolveError, System};

/// A grid resolves a field while the zigzag from one sample to the next is below this share of its size.
const ZIGZAG: f64 = 0.01;

/// The fields of a solution.
#[derive(Clone, Debug)]
pub struct Solved {
    /// Each field in turn; NaN after a halt.
    pub run: GridRun,
    /// For each space axis, the samples after which it repeats, if it does.
    pub periods: Vec<Option<usize>>,
    /// Where and why the solution ends early, if it does.
    pub halt: Option<Halt>,
    /// Whether it was solved on a finer grid than this.
    pub(super) refined: bool,
}

/// How far a field of a solution is from data.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Comparison {
    /// The samples that both have.
    pub count: usize,
    /// The root mean square of their difference.
    pub absolute: Option<f64>,
    /// The same over that of the data.
    pub relative: Option<f64>,
}

impl Solved {
    /// The fields among the states of a solution on a grid, and those that they are measured by.
    pub fn new(system: &System, grid: Grid, periods: Vec<Option<usize>>, solution: Solution) -> Self {
        let states = system.states().iter().zip(solution.states).filter(|(state, _)| !state.is_derivative());
        let mut fields: Vec<_> =
            states.map(|(state, values)| (state.variable, values)).chain(solution.measured).collect();
        fields.sort_by_key(|(field, _)| *field);
        let run = GridRun { grid, values: fields.into_iter().map(|(_, values)| values).collect() };
        Self { run, periods, halt: solution.halt, refined: false }
    }

    /// The fields of a series that was solved in some other way.
    pub fn of_series(run: GridRun, halt: Option<Halt>) -> Self {
        Self { run, periods: Vec::new(), halt, refined: false }
    }

    /// The standard error of each field, from a way to solve the system at other values of its parameters. The
    /// `others` are solutions that each lie one standard deviation off for some other cause.
    ///
    /// # Errors
    /// Those of `solve`.
    pub fn errors(
        &self,
        system: &System,
        covariance: &Array2<f64>,
        solve: impl Fn(&System) -> Result<Self, SolveError>,
        others: Vec<Self>,
    ) -> Result<Vec<ArrayD<f64>>, SolveError> {
        let mut squares: Vec<_> = self.run.values.iter().map(|field| ArrayD::zeros(field.shape())).collect();
        let mut add = |other: &Self| {
            let fields = self.run.values.iter().zip(&other.run.values);
            squares.iter_mut().zip(fields).for_each(|(sum, (own, other))| *sum += &(other - own).pow2());
        };
        others.iter().for_each(&mut add);
        let scales = covariance.diag().mapv(|variance| variance.sqrt().max(f64::MIN_POSITIVE.sqrt()));
        let correlation = covariance / &scales / scales.view().insert_axis(Axis(1));
        if let (false, Ok((variances, directions))) = (scales.is_empty(), symmetric_eigen(correlation.view()))
        {
            for (variance, direction) in variances.iter().zip(directions.columns()).filter(|(v, _)| **v > 0.0)
            {
                let moves = &direction * &scales * variance.sqrt();
                add(&solve(
                    &system.at(&Vec::from_iter(system.values.iter().zip(moves).map(|(a, b)| a + b))),
                )?);
            }
        }
        Ok(squares.iter().map(|sum| sum.sqrt()).collect())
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
        let fields = self.run.values.iter().filter(|_| !self.periods.is_empty() && !self.refined);
        fields.filter_map(first_of).min().map(|sample| self.run.grid.coordinates(0)[sample])
    }

    /// A field's error on the samples after the start, which is the sample `first` of the data.
    pub fn compare(&self, field: usize, data: &GridRun, first: usize) -> Comparison {
        let times = data.grid.coordinates(0)[first..].iter().zip(self.run.grid.coordinates(0));
        let shared = times.take_while(|(a, b)| a == b).count();
        let after = |all: &ArrayD<f64>, start: usize| {
            all.slice_axis(Axis(0), (start + 1..start + shared).into()).to_owned()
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
        let root = |over: f64| Some((gaps / over).sqrt()).filter(|error: &f64| error.is_finite());
        Comparison { count, absolute: root(count as f64), relative: root(squares) }
    }
}

/// The sum of the squares of a zigzag along an axis. Each halved difference keeps its amplitude, and shrinks
/// anything smoother.
fn zigzag(plane: ArrayViewD<f64>, axis: usize) -> f64 {
    let passes = 0..6.min(plane.shape()[axis] - 1);
    passes.fold(plane.to_owned(), |values, _| values.diff(1, Axis(axis)) / 2.0).pow2().sum()
}
