//! The coordinates of a rectangular grid.

use std::ops::Range;

use crate::DataError;

/// How far from its place on an even grid a coordinate may lie, in steps.
const EVEN_TOLERANCE: f64 = 1e-9;
/// The most that rounding may add to that, in steps.
const MAX_ROUNDING: f64 = 0.01;
/// How far outside a bound a coordinate may lie and count as on it, in mean steps.
const BOUND_TOLERANCE: f64 = 1e-4;

/// A rectangular grid: strictly increasing coordinates on each axis, at steps that may be uneven.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    coordinates: Vec<Vec<f64>>,
    steps: Vec<Option<f64>>,
}

impl Grid {
    /// Makes a grid from each axis's coordinates, which must be finite and strictly increasing.
    pub fn new(coordinates: Vec<Vec<f64>>) -> Result<Grid, DataError> {
        if coordinates.is_empty() {
            return Err(DataError::Nothing("axis"));
        }
        coordinates.iter().try_for_each(|c| check_increasing(c))?;
        let len = (coordinates.iter()).try_fold(1usize, |n, c| n.checked_mul(c.len()));
        len.ok_or(DataError::TooManyValues)?;
        let steps = coordinates.iter().map(|c| even_step(c, f64::EPSILON)).collect();
        Ok(Grid { coordinates, steps })
    }

    /// The number of axes.
    pub fn ndim(&self) -> usize {
        self.coordinates.len()
    }

    /// The number of samples on each axis.
    pub fn shape(&self) -> Vec<usize> {
        self.coordinates.iter().map(Vec::len).collect()
    }

    /// The number of grid points.
    pub fn len(&self) -> usize {
        self.coordinates.iter().map(Vec::len).product()
    }

    /// Whether the grid has no points.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The coordinates on the axis at this position.
    pub fn coordinates(&self, axis_position: usize) -> &[f64] {
        &self.coordinates[axis_position]
    }

    /// The step on the axis at this position, if it is even up to rounding.
    pub fn step(&self, axis_position: usize) -> Option<f64> {
        self.steps[axis_position]
    }

    /// The grid with other coordinates on the axis at this position.
    pub fn with_axis(&self, axis_position: usize, coordinates: &[f64]) -> Result<Grid, DataError> {
        let along = |axis| if axis == axis_position { coordinates } else { self.coordinates(axis) }.to_vec();
        Grid::new((0..self.ndim()).map(along).collect())
    }

    /// The same grid with its axes taken in this order.
    pub(crate) fn permuted(&self, order: &[usize]) -> Grid {
        Grid {
            coordinates: order.iter().map(|&i| self.coordinates[i].clone()).collect(),
            steps: order.iter().map(|&i| self.steps[i]).collect(),
        }
    }
}

/// Checks that every coordinate is a finite number.
pub fn check_finite<'a>(coordinates: impl IntoIterator<Item = &'a f64>) -> Result<(), DataError> {
    match (coordinates.into_iter().enumerate()).find(|(_, c)| !c.is_finite()) {
        Some((index, &value)) => Err(DataError::NonFiniteCoordinate { index, value }),
        None => Ok(()),
    }
}

fn check_increasing(coordinates: &[f64]) -> Result<(), DataError> {
    check_finite(coordinates)?;
    for (index, pair) in (1..).zip(coordinates.windows(2)) {
        let value = pair[1];
        if value == pair[0] {
            return Err(DataError::RepeatedCoordinate { index, value });
        }
        if value < pair[0] {
            return Err(DataError::UnsortedCoordinate { index, value });
        }
    }
    Ok(())
}

/// The step of coordinates that are even but for rounding to this relative precision.
pub fn even_step(coordinates: &[f64], precision: f64) -> Option<f64> {
    let [first, .., last] = *coordinates else {
        return None;
    };
    let step = (last - first) / (coordinates.len() - 1) as f64;
    let rounding = 4.0 * precision * first.abs().max(last.abs());
    let tolerance = EVEN_TOLERANCE * step + rounding.min(MAX_ROUNDING * step);
    let on_grid = |(i, c): (usize, &f64)| (c - first - i as f64 * step).abs() <= tolerance;
    coordinates.iter().enumerate().all(on_grid).then_some(step)
}

/// The indices of the increasing coordinates that lie within two bounds, or on them up to rounding.
pub fn indices_between(coordinates: &[f64], [low, high]: [f64; 2]) -> Range<usize> {
    let span = coordinates.last().map_or(0.0, |last| last - coordinates[0]);
    let slack = BOUND_TOLERANCE * span / coordinates.len() as f64;
    coordinates.partition_point(|&c| c < low - slack)..coordinates.partition_point(|&c| c <= high + slack)
}
