//! Rows of text cells, from a text file or a spreadsheet.

use super::number;
use crate::error::Result;
use crate::limits::within;
use crate::time::is_date;

/// The most cells in a table.
pub(crate) const MAX_CELLS: usize = 1 << 26;

const COMMENT_MARKS: [&str; 3] = ["#", "%", "//"];
const MISSING: [&str; 21] = [
    "", "nan", "-nan", "na", "n/a", "n.a.", "<na>", "nat", "null", "none", "missing", "-", "--", "–", "—",
    "?", ".", "#n/a", "#div/0!", "#value!", "#num!",
];

/// What a cell's text spells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cell {
    Missing,
    /// A number or a date.
    Value,
    Text,
}

impl Cell {
    pub fn of(text: &str) -> Cell {
        if is_missing(text) {
            Cell::Missing
        } else if number::is_number(text) || is_date(text) {
            Cell::Value
        } else {
            Cell::Text
        }
    }
}

pub(super) fn is_missing(text: &str) -> bool {
    !text.ends_with(|c: char| c.is_ascii_digit())
        && MISSING.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// The rows that are not blank. All cells share one buffer.
#[derive(Default)]
pub(crate) struct Sheet {
    text: String,
    /// Where each cell ends in `text`.
    ends: Vec<usize>,
    /// Each row's line in the file, and the positions of its cells in `ends`.
    rows: Vec<(usize, std::ops::Range<usize>)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    pub line: usize,
    text: &'a str,
    start: usize,
    ends: &'a [usize],
}

impl Sheet {
    pub fn push<'a>(&mut self, line: usize, cells: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let (first, start) = (self.ends.len(), self.text.len());
        for cell in cells {
            self.text.push_str(cell.trim());
            self.ends.push(self.text.len());
        }
        if self.text.len() == start {
            self.ends.truncate(first);
        } else {
            self.rows.push((line, first..self.ends.len()));
        }
        within(self.ends.len(), MAX_CELLS, "cells")
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.rows.iter().map(|(line, cells)| Row {
            line: *line,
            text: &self.text,
            start: cells.start.checked_sub(1).map_or(0, |i| self.ends[i]),
            ends: &self.ends[cells.clone()],
        })
    }
}

impl<'a> Row<'a> {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The number of cells up to the last one that holds anything.
    pub fn filled_len(&self) -> usize {
        let last = (0..self.len()).rfind(|&column| !self.cell(column).is_empty());
        last.map_or(0, |column| column + 1)
    }

    /// The text of a cell, which is empty past the row's end.
    pub fn cell(&self, column: usize) -> &'a str {
        self.ends.get(column).map_or("", |&end| {
            let start = column.checked_sub(1).map_or(self.start, |i| self.ends[i]);
            &self.text[start..end]
        })
    }

    pub fn cells(self) -> impl Iterator<Item = &'a str> {
        (0..self.len()).map(move |column| self.cell(column))
    }

    pub fn is_comment(&self) -> bool {
        let first = self.cell(0);
        COMMENT_MARKS.iter().any(|mark| first.starts_with(mark)) && !is_missing(first)
    }
}
