//! Delimited text, as rows of cells.

use encoding_rs::Encoding;

use crate::error::{Problem, Result};
use crate::table::{Cell, Sheet};

/// The separators in order of preference. A space stands for any run of blanks.
const SEPARATORS: [u8; 5] = [b'\t', b';', b',', b'|', b' '];
/// No text holds this byte, so it leaves each line whole.
const NO_SEPARATOR: u8 = 0;
/// How many lines at the end of the text decide the separator.
const SAMPLE_LINES: usize = 200;

/// A byte-order mark wins over `encoding`.
pub(super) fn read(bytes: &[u8], encoding: &'static Encoding) -> Result<Sheet> {
    let (text, encoding, is_malformed) = encoding.decode(bytes);
    if text.contains('\0') {
        let message = "the file is neither text nor NPY, NPZ, MAT, HDF5, NetCDF or xlsx; \
                       save it as one of these, or as CSV in UTF-8";
        return Err(Problem::Unsupported(message.to_owned()));
    } else if is_malformed {
        let line =
            text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default().matches('\n').count() + 1;
        let reason = format!(
            "the text is not in {}; save it in UTF-8, or name its encoding, as in --encoding windows-1252",
            encoding.name()
        );
        return Err(Problem::Line { line, reason });
    }
    split(&text, separator(&text)?)
}

/// The first separator that suits over half as much of the text as the best one does. Titles and headers
/// hold blanks and commas of their own, so being the best says little.
fn separator(text: &str) -> Result<u8> {
    let mut line_ends = text.trim_end().rmatch_indices(['\n', '\r']);
    let sample = &text[line_ends.nth(SAMPLE_LINES).map_or(0, |(i, _)| i)..];
    let mut scores = Vec::new();
    for separator in SEPARATORS.into_iter().chain([NO_SEPARATOR]) {
        let sheet = split(sample, separator)?;
        let rows =
            sheet.rows().filter(|row| !row.is_comment() && (row.len() > 1 || separator == NO_SEPARATOR));
        scores.push((separator, rows.map(|row| merit(row.cells())).sum::<usize>()));
    }
    let best = scores.iter().map(|(_, score)| *score).max().unwrap_or(0);
    Ok(scores.iter().find(|(_, score)| 2 * score > best).map_or(SEPARATORS[0], |(separator, _)| *separator))
}

/// How much some cells look like a row of data. One value among words, as in a title, counts little, and
/// values that another separator would part show that this is the wrong one.
fn merit<'a>(cells: impl Iterator<Item = &'a str>) -> usize {
    let (mut values, mut missing, mut words) = (0, 0, 0);
    for cell in cells {
        match Cell::of(cell) {
            Cell::Value => values += 1,
            Cell::Missing => missing += 1,
            Cell::Text if cell.split(SEPARATORS.map(char::from)).all(|part| Cell::of(part) != Cell::Text) => {
                return 0;
            }
            Cell::Text => words += 1,
        }
    }
    match values {
        0 => 0,
        1 if words > 0 && missing == 0 => 1,
        _ => 10,
    }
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
