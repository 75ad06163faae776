//! One experiment or simulation: samples on a grid or at scattered points.

use std::borrow::Cow;
use std::ops::Range;

use ndarray::{Array1, Array2, ArrayD, ArrayViewD};

use crate::arrays::{copied, standard};
use crate::{Axis, DataError, Grid, Variable, grid::check_finite};

/// Samples on a rectangular grid.
#[derive(Clone, Debug, PartialEq)]
pub struct GridRun {
    /// Where the samples lie.
    pub grid: Grid,
    /// One array of the grid's shape for each variable. NaN marks a missing sample. In a
    /// [`Dataset`](crate::Dataset) the arrays are in standard layout.
    pub values: Vec<ArrayD<f64>>,
}

impl GridRun {
    /// The samples within these indices of the axis at a position.
    ///
    /// # Panics
    /// If the range reaches past the axis.
    pub fn cropped(&self, position: usize, range: Range<usize>) -> Result<Self, DataError> {
        let crop =
            |values: &ArrayD<f64>| copied(values.slice_axis(ndarray::Axis(position), range.clone().into()));
        let grid = self.grid.with_axis(position, &self.grid.coordinates(position)[range.clone()])?;
        Ok(Self { grid, values: self.values.iter().map(crop).collect() })
    }
}

/// Samples at arbitrary points. Rows at the same point are replicates.
#[derive(Clone, Debug, PartialEq)]
pub struct ScatteredRun {
    /// One row for each point, and one column for each axis.
    pub points: Array2<f64>,
    /// For each variable, its value at each point. NaN marks a missing sample.
    pub values: Vec<Array1<f64>>,
}

/// One experiment or simulation. No stencil crosses from one run to another.
#[derive(Clone, Debug, PartialEq)]
pub enum Run {
    /// Samples on a rectangular grid.
    Grid(GridRun),
    /// Samples at arbitrary points.
    Scattered(ScatteredRun),
}

impl Run {
    /// The number of sample points, missing ones included.
    pub fn len(&self) -> usize {
        match self {
            Run::Grid(run) => run.grid.len(),
            Run::Scattered(run) => run.points.nrows(),
        }
    }

    /// Whether the run has no points.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// This run, if it lies on a grid.
    pub fn as_grid(&self) -> Option<&GridRun> {
        match self {
            Run::Grid(run) => Some(run),
            Run::Scattered(_) => None,
        }
    }

    /// The samples of the variable at this position.
    pub fn values(&self, variable: usize) -> ArrayViewD<'_, f64> {
        match self {
            Run::Grid(run) => run.values[variable].view(),
            Run::Scattered(run) => run.values[variable].view().into_dyn(),
        }
    }

    pub(crate) fn values_mut(&mut self, variable: usize) -> ndarray::ArrayViewMutD<'_, f64> {
        match self {
            Run::Grid(run) => run.values[variable].view_mut(),
            Run::Scattered(run) => run.values[variable].view_mut().into_dyn(),
        }
    }

    /// Checks the run's shape against the dataset's axes and variables.
    pub fn check(&self, axes: &[Axis], variables: &[Variable]) -> Result<(), DataError> {
        let (ndim, count, shape) = match self {
            Run::Grid(run) => (run.grid.ndim(), run.values.len(), run.grid.shape()),
            Run::Scattered(run) => (run.points.ncols(), run.values.len(), vec![self.len()]),
        };
        check_count("axes", axes.len(), ndim)?;
        check_count("variables", variables.len(), count)?;
        for (i, variable) in variables.iter().enumerate() {
            if self.values(i).shape() != shape {
                return Err(DataError::ShapeMismatch {
                    name: variable.label.clone(),
                    found: self.values(i).shape().to_vec(),
                    expected: shape,
                });
            }
        }
        for (position, &axis) in axes.iter().enumerate() {
            if let Run::Scattered(run) = self {
                check_finite(run.points.column(position))?;
            }
            if self.levels(position).is_empty() {
                return Err(DataError::TooFewSamples { axis, found: 0 });
            }
        }
        Ok(())
    }

    /// The distinct coordinates on one axis, in increasing order.
    pub(crate) fn levels(&self, position: usize) -> Cow<'_, [f64]> {
        match self {
            Run::Grid(run) => run.grid.coordinates(position).into(),
            Run::Scattered(run) => distinct(run.points.column(position).to_vec()).into(),
        }
    }

    /// The same samples in standard layout, with axes and variables taken in these orders.
    pub fn reordered(self, axes: &[usize], variables: &[usize]) -> Run {
        match self {
            Run::Grid(run) => Run::Grid(GridRun {
                grid: run.grid.permuted(axes),
                values: permuted(run.values, variables).map(|v| standard(v.permuted_axes(axes))).collect(),
            }),
            Run::Scattered(run) => Run::Scattered(ScatteredRun {
                points: standard(run.points.select(ndarray::Axis(1), axes)),
                values: permuted(run.values, variables).map(standard).collect(),
            }),
        }
    }

    /// The samples whose coordinate on one axis has its index in `range`.
    pub(crate) fn window(&self, axis: Axis, position: usize, range: Range<usize>) -> Result<Run, DataError> {
        let levels = self.levels(position);
        let kept = levels.get(range.clone());
        let kept = kept.ok_or(DataError::WindowOutOfRange {
            axis,
            start: range.start,
            end: range.end,
            len: levels.len(),
        })?;
        Ok(match self {
            Run::Grid(run) => Run::Grid(run.cropped(position, range)?),
            Run::Scattered(run) => {
                let inside = |c: &f64| kept.first() <= Some(c) && Some(c) <= kept.last();
                let rows: Vec<_> =
                    (0..self.len()).filter(|&row| inside(&run.points[[row, position]])).collect();
                let down = ndarray::Axis(0);
                Run::Scattered(ScatteredRun {
                    points: run.points.select(down, &rows),
                    values: run.values.iter().map(|v| v.select(down, &rows)).collect(),
                })
            }
        })
    }
}

/// The distinct numbers among these, in increasing order.
pub fn distinct(mut numbers: Vec<f64>) -> Vec<f64> {
    numbers.sort_unstable_by(f64::total_cmp);
    numbers.dedup();
    numbers
}

/// The items in this order, which names each position once.
pub(crate) fn permuted<T>(items: Vec<T>, order: &[usize]) -> impl Iterator<Item = T> {
    let mut slots: Vec<_> = items.into_iter().map(Some).collect();
    order.iter().filter_map(move |&i| slots[i].take())
}

fn check_count(what: &'static str, expected: usize, found: usize) -> Result<(), DataError> {
    if expected == found {
        return Ok(());
    }
    Err(DataError::CountMismatch { what, expected, found })
}
