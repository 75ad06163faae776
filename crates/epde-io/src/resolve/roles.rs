//! Decides which columns of a table are the axes, the run's name and the variables.

use super::axes::AxisData;
use crate::error::{Problem, Result, list, quote};
use crate::names::{self, Draft};
use crate::selection::{AxisSource, Item, Request};
use crate::table::{Column, Data, Table, example};
use epde_data::distinct;
use epde_data::{Axis, Role, Variable};

/// Where a table's rows get a coordinate.
pub(super) enum Coordinate {
    Column(usize),
    /// A span or another file, with a value for each row of a run.
    Outside(AxisData),
}

pub(super) struct Roles {
    pub axes: Vec<(Axis, Coordinate)>,
    pub run: Option<usize>,
    pub variables: Vec<(usize, Draft)>,
}

struct Chooser<'a> {
    table: &'a Table,
    /// Whether each column has a role.
    taken: Vec<bool>,
}

pub(super) fn assign(table: &Table, request: &Request, notes: &mut Vec<String>) -> Result<Roles> {
    let mut chooser = Chooser { table, taken: vec![false; table.columns.len()] };
    let items = request.fields.iter().chain(&request.inputs);
    let mut variables: Vec<_> = items.map(|item| chooser.item(item)).collect::<Result<_>>()?;
    let stated_run = request.run_column.as_deref().map(|name| chooser.named(name)).transpose()?;
    let stated_axis =
        |(axis, source): &(Axis, AxisSource)| Ok((*axis, chooser.axis(*axis, source, request)?));
    let mut axes: Vec<_> = request.axes.iter().map(stated_axis).collect::<Result<_>>()?;
    let run = match stated_run {
        Some(column) => Some(column),
        None => chooser.run_column()?,
    };
    if axes.is_empty() {
        axes = chooser.infer_axes(run, !request.fields.is_empty())?;
    }
    if request.fields.is_empty() {
        let fields = chooser.remaining_fields(notes)?;
        variables.splice(0..0, fields);
    }
    Ok(Roles { axes, run, variables })
}

impl<'a> Chooser<'a> {
    fn free(&self) -> impl Iterator<Item = (usize, &'a Column)> {
        (self.table.columns.iter().enumerate()).filter(|(i, _)| !self.taken[*i])
    }

    fn take(&mut self, column: usize) -> usize {
        self.taken[column] = true;
        column
    }

    fn labels(&self) -> String {
        list(self.table.columns.iter().map(|column| quote(&column.label)))
    }

    fn find(&self, name: &str) -> Result<Option<usize>> {
        names::find(self.table.columns.iter().map(|column| &*column.label), name)
    }

    fn named(&mut self, name: &str) -> Result<usize> {
        match self.find(name)? {
            Some(column) if self.taken[column] => Err(Problem::selection(name, "it is selected twice")),
            Some(column) => Ok(self.take(column)),
            None => Err(Problem::selection(
                name,
                format!("there is nothing of that name; the file holds {}", self.labels()),
            )),
        }
    }

    fn item(&mut self, item: &Item) -> Result<(usize, Draft)> {
        let column = self.named(&item.source)?;
        let variable = Variable {
            name: item.name.as_ref().unwrap_or(&item.source).clone(),
            label: self.table.columns[column].label.clone(),
            role: item.role,
        };
        let chosen = item.name.is_some();
        Ok((column, Draft { variable, chosen }))
    }

    /// The free column with one of the axis's usual names. Dates are a time whatever their name.
    fn usual(&self, axis: Axis) -> Result<Option<usize>> {
        let ranked = self.table.columns.iter().zip(&self.taken).map(|(column, &taken)| {
            let is_time = axis == Axis::T && matches!(column.data, Data::Instants { .. });
            let rank = names::axis_rank(self.own_name(column), axis);
            let rank = if is_time { Some(rank.unwrap_or(usize::MAX).min(names::DATES_RANK)) } else { rank };
            (&*column.label, rank.filter(|_| !taken))
        });
        names::find_axis(ranked, axis)
    }

    /// An array's name without the structs around it, or a text column's whole label.
    fn own_name(&self, column: &'a Column) -> &'a str {
        match self.table.lines {
            Some(_) => &column.label,
            None => names::member(&column.label),
        }
    }

    fn no_axis(&self, axis: Axis) -> Problem {
        Problem::Ambiguous(format!(
            "nothing is named as the axis {axis}; the file holds {}. Pass --axes {axis}=NAME, or \
             {axis}=START:END for evenly spaced rows",
            self.labels()
        ))
    }

    fn axis(&mut self, axis: Axis, source: &AxisSource, request: &Request) -> Result<Coordinate> {
        let column = match source {
            AxisSource::Span(start, end) => {
                return Ok(Coordinate::Outside(AxisData::span(axis, *start, *end)));
            }
            AxisSource::Usual => self.usual(axis)?.ok_or_else(|| self.no_axis(axis))?,
            AxisSource::Named(name) => {
                if self.find(name)?.is_none()
                    && let Some(data) = AxisData::from_file(axis, name, request)?
                {
                    return Ok(Coordinate::Outside(data));
                }
                self.named(name)?
            }
        };
        Ok(Coordinate::Column(self.take(column)))
    }

    fn run_column(&mut self) -> Result<Option<usize>> {
        let ranked = self.table.columns.iter().zip(&self.taken).map(|(column, &taken)| {
            let names_run = !taken && names::names_run(&column.label) && repeats(column, 1);
            (&*column.label, names_run.then_some(0))
        });
        let column = names::best(ranked, "the run's name", "choose with --axes t,run=NAME")?;
        Ok(column.map(|column| self.take(column)))
    }

    /// The first axis by its name. `x`, `y` and `z` are more axes only in long form, where
    /// their values and the first axis's recur; in a series they are fields.
    fn infer_axes(&mut self, run: Option<usize>, fields_stated: bool) -> Result<Vec<(Axis, Coordinate)>> {
        let columns = &self.table.columns;
        let runs = run.map_or(1, |run| distinct_count(&columns[run]));
        let is_ordered = |column: usize| match &columns[column].data {
            Data::Numbers(numbers) => {
                numbers.is_sorted() || numbers.iter().rev().is_sorted() || repeats(&columns[column], 1)
            }
            _ => true,
        };
        let (first_axis, first) = match self.usual(Axis::T)? {
            Some(column) => (Axis::T, column),
            None => (
                Axis::X,
                self.usual(Axis::X)?.filter(|&c| is_ordered(c)).ok_or_else(|| self.no_axis(Axis::T))?,
            ),
        };
        let mut axes = vec![(first_axis, Coordinate::Column(self.take(first)))];
        for axis in Axis::ALL.into_iter().filter(|&axis| axis > first_axis) {
            let leaves_field = fields_stated || self.free().count() > 1;
            if repeats(&columns[first], runs)
                && leaves_field
                && let Some(column) = self.usual(axis)?.filter(|&c| repeats(&columns[c], runs))
            {
                axes.push((axis, Coordinate::Column(self.take(column))));
            }
        }
        Ok(axes)
    }

    fn remaining_fields(&self, notes: &mut Vec<String>) -> Result<Vec<(usize, Draft)>> {
        let (mut fields, mut left_out) = (Vec::new(), Vec::new());
        for (i, column) in self.free() {
            match unfit_as_field(column) {
                Some(reason) => left_out.push(format!("{} ({reason})", quote(&column.label))),
                None => {
                    let variable = Variable {
                        name: self.own_name(column).to_owned(),
                        label: column.label.clone(),
                        role: Role::Field,
                    };
                    fields.push((i, Draft { variable, chosen: false }));
                }
            }
        }
        if let ([(_, lone)], None) = (&mut fields[..], &self.table.lines) {
            lone.variable.name = names::lone_name(&lone.variable.name).to_owned();
        }
        let left_out = (!left_out.is_empty()).then(|| format!("columns are left out: {}", list(left_out)));
        if fields.is_empty() {
            let detail = left_out.unwrap_or_else(|| format!("the file holds only {}", self.labels()));
            return Err(Problem::Mismatch(format!(
                "no column is left to be a field; {detail}; add one of plain numbers"
            )));
        }
        notes.extend(left_out);
        Ok(fields)
    }
}

fn unfit_as_field(column: &Column) -> Option<String> {
    let counts_rows = |numbers: &[f64]| numbers.windows(2).all(|pair| pair[1] - pair[0] == 1.0);
    match &column.data {
        Data::Text(cells) => Some(format!("text such as {}", example(cells))),
        Data::Instants { .. } => Some("dates or times".to_owned()),
        Data::Numbers(numbers) if numbers.iter().all(|v| v.is_nan()) => Some("no values".to_owned()),
        Data::Numbers(numbers) if names::names_row(&column.label) && counts_rows(numbers) => {
            Some("row numbers".to_owned())
        }
        Data::Numbers(_) | Data::Faulty { .. } => None,
    }
}

fn distinct_count(column: &Column) -> usize {
    match &column.data {
        Data::Text(cells) => cells.iter().collect::<std::collections::HashSet<_>>().len(),
        _ => column.numbers().map_or(0, |(numbers, _)| distinct(numbers).len()),
    }
}

/// Whether a column's values recur, on average, at least twice in each of so many runs.
fn repeats(column: &Column, runs: usize) -> bool {
    let len = match &column.data {
        Data::Numbers(numbers) => numbers.len(),
        Data::Instants { instants, .. } => instants.len(),
        Data::Text(cells) => cells.len(),
        Data::Faulty { .. } => return false,
    };
    2 * runs * distinct_count(column) <= len
}
