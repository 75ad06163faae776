//! Finds the header and the data among titles, comments, units and footers.

use std::cmp::Reverse;

use super::sheet::{Cell, Row, Sheet};
use crate::error::{Problem, Result};
use crate::names::{axis_named, axis_rank};
use epde_data::Axis;

/// How many rows, spread over the sheet, decide which columns hold values.
const SAMPLE_ROWS: usize = 200;
/// How the rows that sum up a table begin.
const SUMMARIES: [&str; 14] = [
    "total", "totals", "sum", "mean", "average", "avg", "median", "min", "max", "sd", "std", "stdev", "sem",
    "count",
];

pub(super) struct Layout<'a> {
    /// The columns' labels, unless the sheet has no header.
    pub header: Option<Vec<&'a str>>,
    /// The row of text between the header and the data.
    pub units: Option<Row<'a>>,
    pub body: Vec<Row<'a>>,
    pub width: usize,
}

/// The columns that hold mostly numbers or dates.
struct ValueColumns(Vec<usize>);

impl ValueColumns {
    /// Only rows with values vote, so that a long preamble cannot outvote a short table.
    fn of(rows: &[Row]) -> ValueColumns {
        let mut votes = Vec::new();
        for row in rows.iter().rev().step_by(rows.len() / SAMPLE_ROWS + 1) {
            let kinds: Vec<_> = row.cells().map(Cell::of).collect();
            if kinds.contains(&Cell::Value) {
                votes.resize(votes.len().max(kinds.len()), 0);
                for (vote, kind) in votes.iter_mut().zip(kinds) {
                    *vote += i32::from(kind == Cell::Value) - i32::from(kind == Cell::Text);
                }
            }
        }
        ValueColumns((0..votes.len()).filter(|&i| votes[i] > 0).collect())
    }

    fn count(&self, row: &Row, kind: Cell) -> usize {
        let is_kind = |&&column: &&usize| Cell::of(row.cell(column)) == kind;
        self.0.iter().filter(is_kind).count()
    }

    fn any(&self, row: &Row, kind: Cell) -> bool {
        self.count(row, kind) > 0
    }

    fn mostly(&self, row: &Row, kind: Cell) -> bool {
        2 * self.count(row, kind) > self.0.len()
    }

    /// A label may look like a missing value, as `Na` does.
    fn may_be_labelled_by(&self, row: &Row) -> bool {
        let labels = self.0.iter().filter(|&&column| !row.cell(column).is_empty());
        2 * labels.count() > self.0.len() && self.any(row, Cell::Text) && !self.any(row, Cell::Value)
    }
}

pub(super) fn find<'a>(sheet: &'a Sheet, notes: &mut Vec<String>) -> Result<Layout<'a>> {
    let mut rows: Vec<_> = sheet.rows().filter(|row| !row.is_comment()).collect();
    let columns = ValueColumns::of(&rows);
    let has_values = |row: &Row| columns.any(row, Cell::Value);
    let last = (0..rows.len()).rfind(|&i| has_values(&rows[i]) && !is_summary(&rows, i));
    let last = last.ok_or(Problem::Empty("the file has no rows of numbers"))?;
    let is_data = |row: &Row| columns.mostly(row, Cell::Value) && !columns.any(row, Cell::Text);
    let above = &rows[..rows.iter().position(is_data).unwrap_or(last)];
    let header_row = (0..above.len()).filter(|&i| columns.may_be_labelled_by(&above[i]));
    let header_row = header_row.max_by_key(|&i| header_merit(above[i]));
    let first = (header_row.map_or(0, |i| i + 1)..last).find(|&i| has_values(&rows[i]));
    let first = first.unwrap_or(last);

    let skipped = (0..first).chain(last + 1..rows.len());
    let skipped: Vec<_> = skipped.filter(|&i| Some(i) != header_row).collect();
    if !skipped.is_empty() {
        let lines = crate::error::list(skipped.iter().map(|&i| rows[i].line));
        notes.push(format!("lines outside the table are skipped: {lines}"));
    }
    let header = header_row.map(|i| rows[i].cells().collect());
    let units = header_row.filter(|i| i + 1 < first).map(|i| rows[i + 1]);
    rows.truncate(last + 1);
    rows.drain(..first);
    let header: Option<Vec<_>> = header.or_else(|| commented_header(sheet, rows[0]));
    let width = header.as_ref().map_or(rows[0].len(), Vec::len);
    let needed = columns.0.iter().rfind(|&&column| column < width);
    check_widths(&rows, needed.map_or(0, |column| column + 1), width)?;
    Ok(Layout { header, units, body: rows, width })
}

/// Whether a row sums up those above it. A run of the same name would have several rows.
fn is_summary(rows: &[Row], i: usize) -> bool {
    let word =
        |i: usize| rows[i].cells().find(|cell| !cell.is_empty()).unwrap_or_default().trim_end_matches(':');
    i > 0 && word(i) != word(i - 1) && SUMMARIES.iter().any(|summary| summary.eq_ignore_ascii_case(word(i)))
}

/// Ranks rows of text: names beat the units below them and the titles above them. The last of
/// equals wins.
fn header_merit(row: Row) -> impl Ord {
    let ranks = row.cells().flat_map(|cell| Axis::ALL.map(|axis| axis_rank(cell, axis)));
    let best_axis = ranks.flatten().min().unwrap_or(usize::MAX);
    let is_name = |cell: &&str| !cell.is_empty() && !cell.starts_with(['(', '[']);
    let mut names: Vec<_> = row.cells().filter(is_name).collect();
    names.sort_unstable();
    names.dedup();
    (!names.is_empty(), Reverse(best_axis), names.len())
}

/// The comment just above the data, if it has a word for each column and one names an axis.
fn commented_header<'a>(sheet: &'a Sheet, first: Row) -> Option<Vec<&'a str>> {
    let row = sheet.rows().take_while(|row| row.line < first.line).last()?;
    let mut labels: Vec<_> = row.cells().collect();
    labels[0] = labels[0].trim_start_matches(['#', '%', '/', ' ']);
    if labels.len() == 1 {
        labels = labels[0].split_whitespace().collect();
    } else if labels[0].is_empty() && labels.len() > first.len() {
        labels.remove(0);
    }
    let is_axis = |label: &&str| axis_named(label).is_some();
    let fits = row.is_comment() && labels.len() == first.len() && labels.iter().any(is_axis);
    fits.then_some(labels)
}

fn check_widths(rows: &[Row], needed: usize, width: usize) -> Result<()> {
    for row in rows {
        let (found, fix) = if row.len() < needed {
            (row.len(), "the file may be truncated; complete the line or remove it")
        } else if row.filled_len() > width {
            (row.filled_len(), "name every column, and quote cells that hold the separator")
        } else {
            continue;
        };
        return Err(Problem::Line {
            line: row.line,
            reason: format!("the table has {width} columns, and this line has {found}; {fix}"),
        });
    }
    Ok(())
}
