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
    ends: Vec<u32>,
    /// Each row's line in the file, and where its cells end in `ends`.
    rows: Vec<[u32; 2]>,
}

#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    pub line: usize,
    sheet: &'a Sheet,
    /// The positions of its first cell and of the next row's, in the sheet.
    cells: [u32; 2],
}

impl Sheet {
    pub fn push<'a>(&mut self, line: usize, cells: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let (first, start) = (self.ends.len(), self.text.len());
        for cell in cells {
            self.text.push_str(cell.trim());
            within(self.text.len(), u32::MAX as usize, "bytes")?;
            self.ends.push(self.text.len() as u32);
        }
        if self.text.len() == start {
            self.ends.truncate(first);
        } else {
            self.rows.push([line.min(u32::MAX as usize) as u32, self.ends.len() as u32]);
        }
        within(self.ends.len(), MAX_CELLS, "cells")
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let first = |row: usize| row.checked_sub(1).map_or(0, |above| self.rows[above][1]);
        self.rows.iter().enumerate().map(move |(row, &[line, end])| Row {
            line: line as usize,
            sheet: self,
            cells: [first(row), end],
        })
    }
}

impl<'a> Row<'a> {
    pub fn len(&self) -> usize {
        (self.cells[1] - self.cells[0]) as usize
    }

    /// The number of cells up to the last one that holds anything.
    pub fn filled_len(&self) -> usize {
        let last = (0..self.len()).rfind(|&column| !self.cell(column).is_empty());
        last.map_or(0, |column| column + 1)
    }

    /// The text of a cell, which is empty past the row's end.
    pub fn cell(&self, column: usize) -> &'a str {
        if column >= self.len() {
            return "";
        }
        let (Sheet { text, ends, .. }, cell) = (self.sheet, self.cells[0] as usize + column);
        &text[cell.checked_sub(1).map_or(0, |before| ends[before] as usize)..ends[cell] as usize]
    }

    pub fn cells(self) -> impl Iterator<Item = &'a str> {
        (0..self.len()).map(move |column| self.cell(column))
    }

    pub fn is_comment(&self) -> bool {
        let first = self.cell(0);
        COMMENT_MARKS.iter().any(|mark| first.starts_with(mark)) && !is_missing(first)
    }
}
