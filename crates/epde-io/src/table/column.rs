//! Labelled columns of numbers, dates or text.

use std::collections::HashMap;
use std::hash::Hash;

use epde_data::Axis;

use super::sheet::is_missing;
use crate::error::{Problem, Result, list, quote};
use crate::names;
use crate::time::{Instants, Unit, elapsed};

/// Columns of one length.
pub(crate) struct Table {
    pub columns: Vec<Column>,
    /// Each row's line in the file, unless the columns are arrays.
    pub lines: Option<Vec<usize>>,
    pub len: usize,
}

pub(crate) struct Column {
    pub label: String,
    pub data: Data,
    /// What the file states apart from the label.
    pub unit: Option<Unit>,
    /// The axis whose coordinates the file says that it holds.
    pub axis: Option<Axis>,
    /// It describes or repeats another column, and is a variable only on request.
    pub is_auxiliary: bool,
}

pub(crate) enum Data {
    /// NaN marks a missing value.
    Numbers(Vec<f64>),
    /// From 1970, or from midnight if the cells have no date.
    Instants {
        instants: Instants,
        dated: bool,
    },
    Text(Vec<String>),
    /// A cell cannot be read, which matters only if the column is used.
    Faulty {
        line: usize,
        reason: String,
    },
}

/// A column's values as categories.
pub(crate) struct Groups {
    /// Each row's category, numbered in the order of first appearance.
    pub of_row: Vec<usize>,
    pub count: usize,
}

impl Table {
    /// Where a row is in the file.
    pub fn place(&self, row: usize) -> String {
        match &self.lines {
            Some(lines) => format!("line {}", lines[row]),
            None => format!("index {row}"),
        }
    }

    /// An array's name without the structs around it, or a text column's whole label.
    pub fn own_name(&self, column: usize) -> &str {
        let label = &self.columns[column].label;
        if self.lines.is_some() { label } else { names::member(label) }
    }

    /// The labels, for a message.
    pub fn labels(&self) -> String {
        list(self.columns.iter().map(|column| quote(&column.label)))
    }

    /// The position of the column that the user means, if there is one.
    pub fn find(&self, name: &str) -> Result<Option<usize>> {
        names::find(self.columns.iter().map(|column| &*column.label), name)
    }

    /// The same, where there must be one.
    pub fn named(&self, name: &str) -> Result<usize> {
        let reason = || format!("there is nothing of that name; the file holds {}", self.labels());
        self.find(name)?.ok_or_else(|| Problem::selection(name, reason()))
    }
}

impl Column {
    pub fn new(label: String, data: Data) -> Column {
        Column { label, data, unit: None, axis: None, is_auxiliary: false }
    }

    /// The column as numbers. Dates and clock times count from the earliest.
    pub fn numbers(&self) -> Result<Vec<f64>> {
        match &self.data {
            Data::Numbers(numbers) => Ok(numbers.clone()),
            Data::Instants { instants, .. } => Ok(elapsed(instants).0),
            Data::Text(cells) => {
                let reason = format!("it holds text such as {}, not numbers", example(cells));
                Err(Problem::selection(&self.label, reason))
            }
            Data::Faulty { line, reason } => Err(Problem::Line {
                line: *line,
                reason: format!("in the column {}, {reason}", quote(&self.label)),
            }),
        }
    }

    /// A row's label, if the column holds labels.
    pub fn text(&self, row: usize) -> String {
        match &self.data {
            Data::Text(cells) => cells[row].clone(),
            Data::Numbers(numbers) => numbers[row].to_string(),
            Data::Instants { .. } | Data::Faulty { .. } => format!("row {}", row + 1),
        }
    }

    /// The rows by their values. A row without one belongs with the row above it.
    pub fn groups(&self) -> Result<Groups> {
        let key = |number: f64| (!number.is_nan()).then(|| (number + 0.0).to_bits());
        Ok(match &self.data {
            Data::Text(cells) => Groups::of(cells.iter().map(|cell| (!cell.is_empty()).then_some(cell))),
            _ => Groups::of(self.numbers()?.into_iter().map(key)),
        })
    }

    /// Whether its values recur, on average, at least twice in each of so many runs.
    pub fn recurs(&self, runs: usize) -> bool {
        let rises = matches!(&self.data, Data::Numbers(numbers) if numbers.is_sorted_by(|a, b| a < b));
        !rises && self.groups().is_ok_and(|groups| 2 * runs * groups.count <= groups.of_row.len())
    }
}

impl Groups {
    fn of<K: Hash + Eq>(keys: impl Iterator<Item = Option<K>>) -> Groups {
        let (mut numbers, mut of_row) = (HashMap::new(), Vec::new());
        for key in keys {
            let next = numbers.len();
            of_row.push(match (&key, of_row.last()) {
                (None, Some(&above)) => above,
                _ => *numbers.entry(key).or_insert(next),
            });
        }
        Groups { of_row, count: numbers.len() }
    }

    /// These rows, sorted into the groups that have any.
    pub fn split(&self, rows: impl IntoIterator<Item = usize>) -> Vec<Vec<usize>> {
        let mut rows: Vec<_> = rows.into_iter().collect();
        rows.sort_by_key(|&row| self.of_row[row]);
        rows.chunk_by(|&a, &b| self.of_row[a] == self.of_row[b]).map(<[usize]>::to_vec).collect()
    }
}

/// The first cell that holds anything, for a message.
pub(crate) fn example(cells: &[String]) -> String {
    quote(cells.iter().find(|cell| !is_missing(cell)).map_or("", |cell| cell))
}
