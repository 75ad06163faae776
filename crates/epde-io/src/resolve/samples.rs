//! Puts samples in order, and decides whether rows make a grid.

use ndarray::{Array1, Array2, ArrayD};

use crate::error::{Problem, Result, list};
use epde_data::distinct;
use epde_data::even_step;
use epde_data::{Axis, DataError, Grid, GridRun, Run, ScatteredRun, Variable};

/// Rows make a grid if they fill at least one in this many of its points.
const SPARSEST_GRID: usize = 2;

/// A run from arrays whose coordinates may be in any order.
pub(super) fn on_grid(
    axes: &[Axis],
    mut coordinates: Vec<Vec<f64>>,
    mut values: Vec<ArrayD<f64>>,
    variables: &[Variable],
    notes: &mut Vec<String>,
) -> Result<Run> {
    let expected: Vec<_> = coordinates.iter().map(Vec::len).collect();
    if let Some(i) = values.iter().position(|array| array.shape() != expected) {
        let (name, found) = (variables[i].label.clone(), values[i].shape().to_vec());
        return Err(DataError::ShapeMismatch { name, expected, found }.into());
    }
    for (position, (axis, along)) in axes.iter().zip(&mut coordinates).enumerate() {
        epde_data::check_finite(&*along)
            .map_err(|error| Problem::Mismatch(format!("on the axis {axis}, {error}")))?;
        let order = sorted_rows(
            &[*axis],
            std::slice::from_ref(along),
            |i| format!("index {i}"),
            "keep one sample for each",
        )?;
        if !order.is_sorted() {
            notes.push(format!("the samples are sorted by {axis}"));
            *along = order.iter().map(|&i| along[i]).collect();
            for array in &mut values {
                *array = array.select(ndarray::Axis(position), &order);
            }
        }
    }
    grid_run(axes, coordinates, values, notes)
}

/// A run from rows, each a point and the variables' values there. Coordinates must be finite.
pub(super) fn from_rows(
    axes: &[Axis],
    points: &[Vec<f64>],
    values: Vec<Vec<f64>>,
    place: impl Fn(usize) -> String,
    notes: &mut Vec<String>,
) -> Result<Run> {
    let fix = "keep one row for each, or name the column that tells them apart, as in \
               --axes t,x or --axes t,run=COLUMN";
    if let [times] = points
        && times.is_sorted_by(|a, b| a < b)
    {
        let arrays = values.into_iter().map(|column| Array1::from(column).into_dyn()).collect();
        return grid_run(axes, points.to_vec(), arrays, notes);
    }
    let order = sorted_rows(axes, points, place, fix)?;
    let levels: Vec<_> = points.iter().cloned().map(distinct).collect();
    let shape: Vec<_> = levels.iter().map(Vec::len).collect();
    let size = shape.iter().fold(1, |n: usize, &len| n.saturating_mul(len));
    let rows = order.len();
    if size > SPARSEST_GRID * rows {
        notes.push("the rows lie on no grid, and are read as scattered points".to_owned());
        let in_order = |column: Vec<f64>| order.iter().map(|&row| column[row]).collect::<Array1<_>>();
        return Ok(Run::Scattered(ScatteredRun {
            points: Array2::from_shape_fn((rows, axes.len()), |(i, axis)| points[axis][order[i]]),
            values: values.into_iter().map(in_order).collect(),
        }));
    }
    if size > rows {
        notes.push(format!("{} of the grid's {size} points have no row, and are missing", size - rows));
    } else if axes.len() == 1 && !order.is_sorted() {
        notes.push(format!("the rows are sorted by {}", axes[0]));
    }
    let mut arrays = vec![ArrayD::from_elem(shape, f64::NAN); values.len()];
    let mut index = vec![0; axes.len()];
    for row in 0..rows {
        for (axis, position) in index.iter_mut().enumerate() {
            *position = levels[axis].partition_point(|&level| level < points[axis][row]);
        }
        for (array, column) in arrays.iter_mut().zip(&values) {
            array[&index[..]] = column[row];
        }
    }
    grid_run(axes, levels, arrays, notes)
}

/// The rows in the order of their points, which must all differ.
fn sorted_rows(
    axes: &[Axis],
    points: &[Vec<f64>],
    place: impl Fn(usize) -> String,
    fix: &'static str,
) -> Result<Vec<usize>> {
    let point = |row: usize| points.iter().map(move |column| column[row]);
    let mut order: Vec<_> = (0..points[0].len()).collect();
    order.sort_by(|&a, &b| point(a).partial_cmp(point(b)).unwrap_or(std::cmp::Ordering::Equal));
    match order.windows(2).find(|pair| point(pair[0]).eq(point(pair[1]))) {
        None => Ok(order),
        Some(pair) => Err(Problem::Repeated {
            point: list(axes.iter().zip(point(pair[0])).map(|(axis, value)| format!("{axis} = {value}"))),
            places: format!("{} and {}", place(pair[0]), place(pair[1])),
            fix,
        }),
    }
}

fn grid_run(
    axes: &[Axis],
    mut coordinates: Vec<Vec<f64>>,
    values: Vec<ArrayD<f64>>,
    notes: &mut Vec<String>,
) -> Result<Run> {
    for (axis, along) in axes.iter().zip(&mut coordinates) {
        if restore_even_steps(along) {
            notes.push(format!("the steps of {axis} are even to single precision, and are made exactly so"));
        }
    }
    let grid = Grid::new(coordinates)?;
    Ok(Run::Grid(GridRun { grid, values }))
}

/// Undoes the rounding of an even axis to `f32`, which derivatives would take for noise.
fn restore_even_steps(coordinates: &mut [f64]) -> bool {
    let is_single = coordinates.iter().all(|&c| f64::from(c as f32) == c);
    if !is_single || even_step(coordinates, f64::EPSILON).is_some() {
        return false;
    }
    let Some(step) = even_step(coordinates, f32::EPSILON.into()) else {
        return false;
    };
    let first = coordinates[0];
    for (i, coordinate) in coordinates.iter_mut().enumerate() {
        *coordinate = first + step * i as f64;
    }
    true
}
