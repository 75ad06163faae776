//! Runs from a table: a series, or points in long form.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use epde_data::arrays::GRAIN;
use epde_data::{Axis, DataError, MAX_VARIABLES, distinct};
use rayon::prelude::*;

use super::chooser::Coordinate;
use super::part::Part;
use super::replicates::{Origin, Replicates};
use super::roles::{self, Roles};
use super::samples::Rows;
use super::tidy;
use crate::error::{Problem, Result, list, quote};
use crate::names;
use crate::selection::Request;
use crate::table::{Data, Table};
use crate::time::{Times, Unit, on_one_clock};

/// Times of two variables are one if they differ by less than this share of the run's length.
const SAME_TIME: f64 = 1e-10;

/// Columns that are read together, row by row. A table has several if variables have times of their own, or
/// replicates side by side.
struct Layer {
    /// The column of its times, unless they are those of the axis.
    clock: Option<usize>,
    /// The readings of each variable that it has.
    values: Vec<Option<Vec<f64>>>,
}

/// Each row's coordinates.
struct Points {
    /// On each axis.
    axes: Vec<Vec<f64>>,
    units: Vec<Option<Unit>>,
    /// In each column of times.
    clocks: BTreeMap<usize, Vec<f64>>,
}

pub(super) fn resolve(table: Table, request: &Request, notes: &mut Vec<String>) -> Result<Part> {
    let table = &tidy::spread(table, request, notes)?;
    let roles = roles::assign(table, request, notes)?;
    if roles.variables.len() > MAX_VARIABLES {
        return Err(DataError::TooManyVariables(roles.variables.len()).into());
    }
    let axes: Vec<_> = roles.axes.iter().map(|(axis, _)| *axis).collect();
    let mut groups = vec![(0..table.len).collect()];
    if let Some(column) = roles.run.map(|column| &table.columns[column]) {
        groups = column.groups()?.split(0..table.len);
        let names = list(groups.iter().map(|rows: &Vec<usize>| quote(&column.text(rows[0]))));
        notes.push(format!("{} splits the rows into {} runs: {names}", quote(&column.label), groups.len()));
    }
    let points = Points::of(table, &roles, &groups, notes)?;
    let layers = layers(table, &roles, notes)?;
    let numbers = roles.replicate.map(|column| table.columns[column].groups()).transpose()?;
    let replicates =
        Replicates { table, axes: &axes, numbers, suspects: &roles.suspects, labels: OnceCell::new() };
    let (mut runs, mut unplaced) = (Vec::new(), Vec::new());
    for group in &groups[request.kept_runs(groups.len())?] {
        let (rows, origins) = points.rows(&axes, &layers, group, &mut unplaced);
        if origins.is_empty() {
            continue;
        }
        runs.push(rows.into_run(&axes, |rows, repeats| replicates.check(rows, &origins, repeats), notes)?);
    }
    if !unplaced.is_empty() {
        let places = list(unplaced.iter().map(|&row| table.place(row)));
        notes.push(format!("rows without a coordinate are dropped: {places}"));
    }
    let unit = |variable: &roles::Variable| table.columns[variable.sources[0].column].unit.clone();
    let units = points.units.into_iter().chain(roles.variables.iter().map(unit)).collect();
    let drafts = roles.variables.into_iter().map(|variable| variable.draft).collect();
    let variables = names::finish(drafts, &axes, notes)?;
    Ok(Part::new(axes, variables, runs, units))
}

fn layers(table: &Table, roles: &Roles, notes: &mut Vec<String>) -> Result<Vec<Layer>> {
    let mut layers: Vec<Layer> = Vec::new();
    for (position, variable) in roles.variables.iter().enumerate() {
        for source in &variable.sources {
            let (label, numbers) =
                (quote(&table.columns[source.column].label), table.columns[source.column].numbers()?);
            if let Some(clock) = source.clock {
                notes.push(format!(
                    "{label} is sampled at the times in {}",
                    quote(&table.columns[clock].label)
                ));
            } else if let Some(row) = numbers.iter().position(|value| value.is_nan()) {
                let count = numbers.iter().filter(|value| value.is_nan()).count();
                notes.push(format!(
                    "{label} lacks {count} of its {} values, first at {}",
                    table.len,
                    table.place(row)
                ));
            }
            let has_room = |layer: &Layer| layer.clock == source.clock && layer.values[position].is_none();
            let layer = layers.iter().position(has_room).unwrap_or_else(|| {
                layers.push(Layer { clock: source.clock, values: vec![None; roles.variables.len()] });
                layers.len() - 1
            });
            layers[layer].values[position] = Some(numbers);
        }
    }
    Ok(layers)
}

impl Points {
    fn of(table: &Table, roles: &Roles, groups: &[Vec<usize>], notes: &mut Vec<String>) -> Result<Points> {
        let mut points = Points { axes: Vec::new(), units: Vec::new(), clocks: BTreeMap::new() };
        for (axis, source) in &roles.axes {
            let (numbers, unit) = match *source {
                Coordinate::Column(column) => {
                    let own = &table.columns[column];
                    let (numbers, unit) = match axis {
                        Axis::T => points.read_clocks(table, column, roles)?,
                        _ => (own.numbers()?, own.unit.clone()),
                    };
                    notes.extend(names::axis_note(*axis, &own.label, unit.as_ref()));
                    (numbers, unit)
                }
                Coordinate::Outside(ref data) => {
                    let mut numbers = vec![f64::NAN; table.len];
                    for (run, rows) in groups.iter().enumerate() {
                        let values = data.values(run, rows.len());
                        if values.len() != rows.len() {
                            let (found, rows) = (values.len(), rows.len());
                            let message = format!(
                                "the axis {axis} has {found} values for {rows} rows; the lengths must match"
                            );
                            return Err(Problem::Mismatch(message));
                        }
                        rows.iter().zip(values).for_each(|(&row, value)| numbers[row] = value);
                    }
                    (numbers, data.unit.clone())
                }
            };
            points.axes.push(numbers);
            points.units.push(unit);
        }
        Ok(points)
    }

    /// The times of the axis, and their unit, into which those of every other column of times are converted.
    fn read_clocks(&mut self, table: &Table, axis: usize, roles: &Roles) -> Result<(Vec<f64>, Option<Unit>)> {
        let own =
            roles.variables.iter().flat_map(|variable| &variable.sources).filter_map(|source| source.clock);
        let columns: Vec<_> = std::iter::once(axis).chain(own).collect();
        let times = |&position: &usize| {
            let column = &table.columns[position];
            Ok(match &column.data {
                Data::Instants { instants, .. } => Times::Instants(instants.clone()),
                _ => Times::of(column.numbers()?, column.unit.clone(), &column.label),
            })
        };
        let (mut times, unit) = on_one_clock(columns.iter().map(times).collect::<Result<_>>()?)?;
        self.clocks = columns[1..].iter().copied().zip(times.drain(1..)).collect();
        Ok((times.remove(0), unit))
    }

    /// The rows of one run, layer after layer. Those without a coordinate join `unplaced`.
    fn rows(
        &self,
        axes: &[Axis],
        layers: &[Layer],
        group: &[usize],
        unplaced: &mut Vec<usize>,
    ) -> (Rows, Vec<Origin>) {
        let along = |layer: &Layer, position: usize| match layer.clock {
            Some(clock) if axes[position] == Axis::T => &self.clocks[&clock],
            _ => &self.axes[position],
        };
        let mut rows =
            Rows { points: vec![Vec::new(); axes.len()], values: vec![Vec::new(); layers[0].values.len()] };
        let mut origins = Vec::new();
        for (number, layer) in layers.iter().enumerate() {
            let points: Vec<_> = (0..axes.len()).map(|position| along(layer, position)).collect();
            let (own, rest): (Vec<usize>, Vec<_>) =
                group.iter().partition(|&&row| points.iter().all(|along| along[row].is_finite()));
            unplaced.extend(
                rest.iter().filter(|&&row| layer.values.iter().flatten().any(|values| !values[row].is_nan())),
            );
            let columns = points.into_iter().map(Some).chain(layer.values.iter().map(Option::as_ref));
            for (to, from) in rows.points.iter_mut().chain(&mut rows.values).zip(columns) {
                to.par_extend(
                    own.par_iter().with_min_len(GRAIN).map(|&row| from.map_or(f64::NAN, |from| from[row])),
                );
            }
            origins.extend(own.into_iter().map(|row| Origin { layer: number, row }));
        }
        if let Some(time) = axes.iter().position(|&axis| axis == Axis::T).filter(|_| !self.clocks.is_empty())
        {
            join_rounded_times(&mut rows.points[time]);
        }
        (rows, origins)
    }
}

/// Makes one of times that differ only by rounding, as 0.3 and 3 times 0.1 do.
fn join_rounded_times(times: &mut [f64]) {
    let mut levels = distinct(times.to_vec());
    let tolerance = levels.last().map_or(0.0, |last| SAME_TIME * (last - levels[0]));
    levels.dedup_by(|next, kept| *next - *kept <= tolerance);
    times.iter_mut().for_each(|time| *time = levels[levels.partition_point(|level| level <= time) - 1]);
}
