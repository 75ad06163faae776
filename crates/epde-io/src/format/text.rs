//! Delimited text, as rows of cells.

use crate::error::{Problem, Result};
use crate::table::{Cell, Sheet};

/// The separators in order of preference. A space stands for any run of blanks.
const SEPARATORS: [u8; 5] = [b'\t', b';', b',', b'|', b' '];
/// How many lines at the end of the text decide the separator.
const SAMPLE_LINES: usize = 200;

pub(super) fn read(bytes: &[u8]) -> Result<Sheet> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\0') {
        let message = "the file is neither text nor NPY, NPZ, MAT, HDF5, NetCDF or xlsx; \
                       save it as one of these, or as CSV in UTF-8";
        return Err(Problem::Unsupported(message.to_owned()));
    }
    let mut line_ends = text.trim_end().rmatch_indices(['\n', '\r']);
    let sample = &text[line_ends.nth(SAMPLE_LINES).map_or(0, |(i, _)| i)..];
    let mut best = (SEPARATORS[0], 0.0);
    for separator in SEPARATORS {
        let share = share_of_values(&split(sample, separator)?);
        if share > best.1 {
            best = (separator, share);
        }
        if share == 1.0 {
            break;
        }
    }
    split(&text, best.0)
}

/// The share of a sheet's text that is numbers or dates, in rows that the separator splits.
fn share_of_values(sheet: &Sheet) -> f64 {
    let (mut values, mut all) = (0, 1);
    for row in sheet.rows().filter(|row| !row.is_comment()) {
        for cell in row.cells() {
            let kind = Cell::of(cell);
            let is_value = kind == Cell::Value && row.len() > 1;
            values += if is_value { cell.len() + 1 } else { 0 };
            all += if kind == Cell::Missing { 0 } else { cell.len() + 1 };
        }
    }
    values as f64 / (all - 1).max(1) as f64
}

fn split(text: &str, separator: u8) -> Result<Sheet> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let (mut sheet, mut record) = (Sheet::default(), csv::StringRecord::new());
    let mut lines = Lines { text: text.as_bytes(), offset: 0, line: 1 };
    let damaged = |error| Problem::damaged("text", error);
    while reader.read_record(&mut record).map_err(damaged)? {
        let line = lines.of_record(record.position().map_or(0, |p| p.byte() as usize));
        let cells = record.iter().map(|cell| cell.trim().trim_matches('"'));
        if separator == b' ' {
            let cells = cells.flat_map(|cell| cell.split('\t'));
            sheet.push(line, cells.filter(|cell| !cell.is_empty()))?;
        } else {
            sheet.push(line, cells)?;
        }
    }
    Ok(sheet)
}

/// Counts lines as editors do. The `csv` crate's count misses blank lines and lone returns.
struct Lines<'a> {
    text: &'a [u8],
    offset: usize,
    line: usize,
}

impl Lines<'_> {
    /// The line of the first character from `start` on that is no line end.
    fn of_record(&mut self, start: usize) -> usize {
        while let Some(&byte) = self.text.get(self.offset)
            && (self.offset < start || byte == b'\n' || byte == b'\r')
        {
            self.offset += 1;
            let lone_return = byte == b'\r' && self.text.get(self.offset) != Some(&b'\n');
            self.line += usize::from(byte == b'\n' || lone_return);
        }
        self.line
    }
}
