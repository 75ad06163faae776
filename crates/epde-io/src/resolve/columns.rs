//! Runs from a table: a series, or points in long form.

use std::collections::HashMap;

use rayon::prelude::*;

use super::roles::{self, Coordinate};
use super::{Part, samples};
use crate::error::{Problem, Result, list, quote};
use crate::names;
use crate::selection::Request;
use crate::table::{Column, Data, Table, compact_dates, elapsed};
use epde_data::arrays::GRAIN;
use epde_data::{Axis, DataError, MAX_VARIABLES};

pub(super) fn resolve(table: &Table, request: &Request, notes: &mut Vec<String>) -> Result<Part> {
    let roles = roles::assign(table, request, notes)?;
    if roles.variables.len() > MAX_VARIABLES {
        return Err(DataError::TooManyVariables(roles.variables.len()).into());
    }
    let axes: Vec<_> = roles.axes.iter().map(|(axis, _)| *axis).collect();
    let mut groups = match roles.run {
        Some(column) => rows_by_run(&table.columns[column], notes)?,
        None => vec![(0..table.len).collect()],
    };
    let (mut points, mut time_unit) = (Vec::new(), None);
    for (axis, source) in &roles.axes {
        let (numbers, unit) = coordinates(table, *axis, source, &groups, notes)?;
        time_unit = time_unit.or(unit);
        points.push(numbers);
    }
    drop_unplaced_rows(table, &points, &mut groups, notes);

    let (columns, drafts): (Vec<_>, Vec<_>) = roles.variables.into_iter().unzip();
    let values = columns.iter().map(|&column| Ok(table.columns[column].numbers()?.0));
    let values: Vec<_> = values.collect::<Result<_>>()?;
    for (numbers, &column) in values.iter().zip(&columns) {
        if let Some(row) = numbers.iter().position(|value| value.is_nan()) {
            let count = numbers.iter().filter(|value| value.is_nan()).count();
            let (label, place) = (quote(&table.columns[column].label), table.place(row));
            notes.push(format!("{label} lacks {count} of its {} values, first at {place}", table.len));
        }
    }
    let variables = names::finish(drafts, &axes, notes)?;
    let run = |rows: &Vec<usize>| {
        let select = |columns: &[Vec<f64>]| -> Vec<Vec<f64>> {
            let pick =
                |column: &Vec<f64>| rows.par_iter().with_min_len(GRAIN).map(|&row| column[row]).collect();
            columns.iter().map(pick).collect()
        };
        samples::from_rows(&axes, &select(&points), select(&values), |i| table.place(rows[i]), notes)
    };
    let runs = groups.iter().map(run).collect::<Result<_>>()?;
    Ok(Part { axes, variables, runs, time_unit })
}

/// The rows of each run, in the order of first appearance. A row without a name continues the
/// run above it.
fn rows_by_run(column: &Column, notes: &mut Vec<String>) -> Result<Vec<Vec<usize>>> {
    let names = match &column.data {
        Data::Text(cells) => cells.clone(),
        _ => {
            let name = |number: &f64| if number.is_nan() { String::new() } else { number.to_string() };
            column.numbers()?.0.iter().map(name).collect()
        }
    };
    let (mut positions, mut current) = (HashMap::new(), 0);
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (row, name) in names.iter().enumerate() {
        if !name.is_empty() || row == 0 {
            current = *positions.entry(name).or_insert(groups.len());
        }
        if current == groups.len() {
            groups.push(Vec::new());
        }
        groups[current].push(row);
    }
    notes.push(format!("{} splits the rows into {} runs", quote(&column.label), groups.len()));
    Ok(groups)
}

/// Each row's coordinate on an axis, and the unit in which dates were counted.
fn coordinates(
    table: &Table,
    axis: Axis,
    source: &Coordinate,
    groups: &[Vec<usize>],
    notes: &mut Vec<String>,
) -> Result<(Vec<f64>, Option<&'static str>)> {
    match source {
        Coordinate::Column(column) => {
            let column = &table.columns[*column];
            let (mut numbers, mut unit) = column.numbers()?;
            if axis == Axis::T
                && unit.is_none()
                && let Some(dates) = compact_dates(&numbers)
            {
                let (days, name) = elapsed(&dates);
                (numbers, unit) = (days, Some(name));
            }
            if column.label != axis.to_string() || unit.is_some() {
                let unit = unit.map_or(String::new(), |unit| format!(", in {unit} from its earliest value"));
                notes.push(format!("the axis {axis} is {}{unit}", quote(&column.label)));
            }
            Ok((numbers, unit))
        }
        Coordinate::Outside(data) => {
            let mut numbers = vec![f64::NAN; table.len];
            for (run, rows) in groups.iter().enumerate() {
                let values = data.values(run, rows.len());
                if values.len() != rows.len() {
                    return Err(Problem::Mismatch(format!(
                        "the axis {axis} has {} values for {} rows; the lengths must match",
                        values.len(),
                        rows.len()
                    )));
                }
                rows.iter().zip(values).for_each(|(&row, value)| numbers[row] = value);
            }
            Ok((numbers, None))
        }
    }
}

fn drop_unplaced_rows(
    table: &Table,
    points: &[Vec<f64>],
    groups: &mut [Vec<usize>],
    notes: &mut Vec<String>,
) {
    let is_placed = |row: &usize| points.iter().all(|column| column[*row].is_finite());
    let dropped: Vec<_> = (0..table.len).filter(|row| !is_placed(row)).collect();
    if !dropped.is_empty() {
        let places = list(dropped.iter().map(|&row| table.place(row)));
        notes.push(format!("rows without a coordinate are dropped: {places}"));
        groups.iter_mut().for_each(|rows| rows.retain(is_placed));
    }
}
