//! Puts rows in order, and decides whether they make a grid.

use epde_data::{Axis, Grid, GridRun, Run, ScatteredRun, distinct, even_step};
use ndarray::{Array1, Array2, ArrayD};

use crate::error::Result;
use crate::limits::count;

/// Rows make a grid if they fill at least one in this many of its points.
const SPARSEST_GRID: usize = 2;

/// Points, whose coordinates must be finite, and the variables' values there.
pub(super) struct Rows {
    /// For each axis, each row's coordinate.
    pub points: Vec<Vec<f64>>,
    /// For each variable, each row's value.
    pub values: Vec<Vec<f64>>,
}

impl Rows {
    /// `check` sees the positions of the rows at each point that has several.
    pub fn into_run(
        self,
        axes: &[Axis],
        check: impl FnOnce(&Rows, &[&[usize]]) -> Result<()>,
        notes: &mut Vec<String>,
    ) -> Result<Run> {
        if matches!(&self.points[..], [times] if times.is_sorted_by(|a, b| a < b)) {
            let arrays = self.values.into_iter().map(|column| Array1::from(column).into_dyn()).collect();
            return grid_run(axes, self.points, arrays, notes);
        }
        let point = |row: usize| self.points.iter().map(move |along| along[row]);
        let mut order: Vec<_> = (0..self.points[0].len()).collect();
        order.sort_by(|&a, &b| point(a).partial_cmp(point(b)).unwrap_or(std::cmp::Ordering::Equal));
        let sets: Vec<_> = order.chunk_by(|&a, &b| point(a).eq(point(b))).collect();
        check(&self, &sets.iter().copied().filter(|set| set.len() > 1).collect::<Vec<_>>())?;
        let rows = self.merged(&sets);
        let len = rows.points[0].len();
        let levels: Vec<_> = rows.points.iter().cloned().map(distinct).collect();
        let size = count(levels.iter().map(Vec::len));
        if len > sets.len() {
            notes.push("readings at the same point are kept as replicates".to_owned());
        } else if size > SPARSEST_GRID * len {
            notes.push("the rows lie on no grid, and are read as scattered points".to_owned());
        } else {
            if size > len {
                notes
                    .push(format!("{} of the grid's {size} points have no row, and are missing", size - len));
            } else if axes.len() == 1 && !order.is_sorted() {
                notes.push(format!("the rows are sorted by {}", axes[0]));
            }
            let arrays = rows.on_grid(&levels);
            return grid_run(axes, levels, arrays, notes);
        }
        Ok(Run::Scattered(ScatteredRun {
            points: Array2::from_shape_fn((len, axes.len()), |(row, axis)| rows.points[axis][row]),
            values: rows.values.into_iter().map(Array1::from).collect(),
        }))
    }

    /// Each set of rows at one point becomes as few rows as hold every variable's readings there.
    fn merged(&self, sets: &[&[usize]]) -> Rows {
        let mut rows =
            Rows { points: vec![Vec::new(); self.points.len()], values: vec![Vec::new(); self.values.len()] };
        for set in sets {
            let mut len = rows.points[0].len() + 1;
            for (to, from) in rows.values.iter_mut().zip(&self.values) {
                to.extend(set.iter().map(|&row| from[row]).filter(|value| !value.is_nan()));
                len = len.max(to.len());
            }
            rows.values.iter_mut().for_each(|values| values.resize(len, f64::NAN));
            rows.points.iter_mut().zip(&self.points).for_each(|(to, from)| to.resize(len, from[set[0]]));
        }
        rows
    }

    fn on_grid(&self, levels: &[Vec<f64>]) -> Vec<ArrayD<f64>> {
        let shape: Vec<_> = levels.iter().map(Vec::len).collect();
        let mut arrays = vec![ArrayD::from_elem(shape, f64::NAN); self.values.len()];
        let mut index = vec![0; levels.len()];
        for row in 0..self.points[0].len() {
            for (axis, position) in index.iter_mut().enumerate() {
                *position = levels[axis].partition_point(|&level| level < self.points[axis][row]);
            }
            for (array, column) in arrays.iter_mut().zip(&self.values) {
                array[&index[..]] = column[row];
            }
        }
        arrays
    }
}

fn grid_run(
    axes: &[Axis],
    mut coordinates: Vec<Vec<f64>>,
    values: Vec<ArrayD<f64>>,
    notes: &mut Vec<String>,
) -> Result<Run> {
    axes.iter().zip(&mut coordinates).for_each(|(&axis, along)| restore_even_steps(axis, along, notes));
    Ok(Run::Grid(GridRun { grid: Grid::new(coordinates)?, values }))
}

/// Undoes the rounding of an even axis to `f32`, which derivatives would take for noise.
pub(super) fn restore_even_steps(axis: Axis, coordinates: &mut [f64], notes: &mut Vec<String>) {
    let is_single = coordinates.iter().all(|&c| f64::from(c as f32) == c);
    if is_single
        && even_step(coordinates, f64::EPSILON).is_none()
        && let Some(step) = even_step(coordinates, f32::EPSILON.into())
    {
        let first = coordinates[0];
        coordinates.iter_mut().enumerate().for_each(|(i, coordinate)| *coordinate = first + step * i as f64);
        notes.push(format!("the steps of {axis} are even to single precision, and are made exactly so"));
    }
}
