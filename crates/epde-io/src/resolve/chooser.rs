//! Finds the columns that place a table's rows: the axes, and the labels of runs and replicates.

use epde_data::Axis;

use super::axes::AxisData;
use crate::error::{Problem, Result, quote};
use crate::names::{self, CAPITAL_RANK, DATES_RANK};
use crate::selection::{AxisSource, Request};
use crate::syntax::Spacing;
use crate::table::{Column, Data, Table, example};

/// Where a table's rows get a coordinate.
pub(super) enum Coordinate {
    Column(usize),
    /// Even steps or another file, with a value for each row of a run.
    Outside(AxisData),
}

pub(super) struct Chooser<'a> {
    table: &'a Table,
    request: &'a Request,
    /// Whether each column has a role.
    taken: Vec<bool>,
}

impl<'a> Chooser<'a> {
    pub fn new(table: &'a Table, request: &'a Request) -> Self {
        Chooser { table, request, taken: vec![false; table.columns.len()] }
    }

    pub fn free(&self) -> impl Iterator<Item = usize> {
        (0..self.taken.len()).filter(|&column| !self.taken[column])
    }

    pub fn take(&mut self, column: usize) -> usize {
        self.taken[column] = true;
        column
    }

    pub fn named(&mut self, name: &str) -> Result<usize> {
        match self.table.named(name)? {
            column if self.taken[column] => Err(Problem::selection(name, "it is selected twice")),
            column => Ok(self.take(column)),
        }
    }

    /// How well a column suits an axis. Dates are a time whatever their name.
    fn rank(&self, column: usize, axis: Axis) -> Option<usize> {
        let own = &self.table.columns[column];
        let rank = if own.axis == Some(axis) {
            Some(0)
        } else {
            names::axis_rank(self.table.own_name(column), axis)
        };
        let is_time = axis == Axis::T
            && (matches!(own.data, Data::Instants { .. })
                || own.unit.as_ref().is_some_and(|unit| unit.is_counted));
        if is_time { Some(rank.unwrap_or(usize::MAX).min(DATES_RANK)) } else { rank }
    }

    /// The free column with one of the axis's usual names.
    fn usual(&self, axis: Axis) -> Result<Option<usize>> {
        let rank = |column: usize| self.rank(column, axis).filter(|_| !self.taken[column]);
        names::find_axis(
            self.table.columns.iter().enumerate().map(|(i, column)| (&*column.label, rank(i))),
            axis,
        )
    }

    fn no_axis(&self, axis: Axis) -> Problem {
        let even = if axis == Axis::T { "--rate or --step".to_owned() } else { format!("{axis}=START:END") };
        Problem::Ambiguous(format!(
            "nothing is named as the axis {axis}; the file holds {}. Pass --axes {axis}=NAME, or {even} for evenly spaced rows",
            self.table.labels()
        ))
    }

    pub fn axis(&mut self, axis: Axis, source: &AxisSource, notes: &mut Vec<String>) -> Result<Coordinate> {
        let column = match (source, self.request.step) {
            (AxisSource::Usual, Some(step)) if axis == Axis::T => {
                if let Some(column) =
                    self.usual(axis)?.filter(|&column| self.rank(column, axis) < Some(CAPITAL_RANK))
                {
                    self.take(column);
                    notes.push(format!(
                        "the step replaces the times in {}",
                        quote(&self.table.columns[column].label)
                    ));
                }
                return Ok(Coordinate::Outside(AxisData::even(axis, Spacing::Steps(0.0, step))));
            }
            (AxisSource::Even(spacing), _) => return Ok(Coordinate::Outside(AxisData::even(axis, *spacing))),
            (AxisSource::Usual, _) => self.usual(axis)?.ok_or_else(|| self.no_axis(axis))?,
            (AxisSource::Named(name), _) => {
                if self.table.find(name)?.is_none()
                    && let Some(data) = AxisData::from_file(axis, name, self.request)?
                {
                    return Ok(Coordinate::Outside(data));
                }
                self.named(name)?
            }
        };
        Ok(Coordinate::Column(self.take(column)))
    }

    /// The stated column, or else the free one with the best name whose values recur.
    pub fn label_column(
        &mut self,
        stated: Option<usize>,
        word: &str,
        rank: impl Fn(&str) -> Option<usize>,
    ) -> Result<Option<usize>> {
        if stated.is_some() {
            return Ok(stated);
        }
        let columns = self.table.columns.iter().zip(&self.taken);
        let ranked = columns.map(|(column, &taken)| {
            (&*column.label, rank(&column.label).filter(|_| !taken && column.recurs(1)))
        });
        let column =
            names::best(ranked, &format!("the {word}'s name"), &format!("choose with --axes t,{word}=NAME"))?;
        Ok(column.map(|column| self.take(column)))
    }

    /// The first axis by its name. `x`, `y` and `z` are more axes only in long form, where their values and the
    /// first axis's recur; in a series they are fields.
    pub fn infer_axes(
        &mut self,
        run: Option<usize>,
        notes: &mut Vec<String>,
    ) -> Result<Vec<(Axis, Coordinate)>> {
        if self.request.step.is_some() {
            return Ok(vec![(Axis::T, self.axis(Axis::T, &AxisSource::Usual, notes)?)]);
        }
        let columns = &self.table.columns;
        let levels = |column: usize| columns[column].groups().map_or(1, |groups| groups.count);
        let is_ordered = |&column: &usize| match &columns[column].data {
            Data::Numbers(numbers) => {
                numbers.is_sorted() || numbers.iter().rev().is_sorted() || columns[column].recurs(1)
            }
            _ => true,
        };
        let (first_axis, first) = match self.usual(Axis::T)? {
            Some(column) => (Axis::T, column),
            None => (Axis::X, self.usual(Axis::X)?.filter(is_ordered).ok_or_else(|| self.no_axis(Axis::T))?),
        };
        let mut axes = vec![(first_axis, Coordinate::Column(self.take(first)))];
        let (runs, fields_stated) = (run.map_or(1, levels), !self.request.fields.is_empty());
        for axis in Axis::ALL.into_iter().filter(|&axis| axis > first_axis && columns[first].recurs(runs)) {
            let Some(column) = self.usual(axis)?.filter(|_| fields_stated || self.free().count() > 1) else {
                continue;
            };
            // Times also recur in a series with replicates, whose fields may be named as axes are.
            let is_field = |other: usize| {
                names::axis_named(self.table.own_name(other)).is_none()
                    && unfit_as_field(&columns[other]).is_none()
            };
            let seems_axis =
                self.rank(column, axis) < Some(CAPITAL_RANK) && (fields_stated || self.free().any(is_field));
            if columns[column].recurs(runs)
                && (seems_axis || levels(first) * levels(column) * runs <= 2 * self.table.len)
            {
                axes.push((axis, Coordinate::Column(self.take(column))));
            } else if seems_axis && !fields_stated && axes.len() == 1 {
                return Err(Problem::Ambiguous(format!(
                    "{first_axis} is repeated, so {} may be the place of each reading or a field with replicates; pass --axes {first_axis},{axis} or --axes {first_axis}",
                    quote(&columns[column].label)
                )));
            }
        }
        Ok(axes)
    }
}

pub(super) fn unfit_as_field(column: &Column) -> Option<String> {
    let counts_rows = |numbers: &[f64]| numbers.windows(2).all(|pair| pair[1] - pair[0] == 1.0);
    match &column.data {
        _ if column.is_auxiliary => Some("it describes or repeats another".to_owned()),
        Data::Text(cells) => Some(format!("text such as {}", example(cells))),
        Data::Instants { .. } => Some("dates or times".to_owned()),
        Data::Numbers(numbers) if numbers.iter().all(|v| v.is_nan()) => Some("no values".to_owned()),
        Data::Numbers(numbers) if names::names_row(&column.label) && counts_rows(numbers) => {
            Some("row numbers".to_owned())
        }
        Data::Numbers(_) | Data::Faulty { .. } => None,
    }
}
