//! Spreadsheets in the xlsx format, as rows of cells.

use std::collections::HashSet;
use std::io::Cursor;

use calamine::{DataRef, ExcelDateTime, Reader, Xlsx, XlsxError};

use crate::error::{Problem, Result, quote};
use crate::limits::within;
use crate::table::{Cell, MAX_CELLS, Sheet};

/// Among times without dates, a cell past so many days is a date all the same, as in a title. It is in 1927.
const EARLIEST_DATE: f64 = 10_000.0;

/// Reads the worksheet with the most numbers. Dates count, and so do numbers that are stored as text.
pub(super) fn read(bytes: &[u8], notes: &mut Vec<String>) -> Result<Sheet> {
    let mut book = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let names = book.sheet_names();
    let mut best: Option<(usize, &str, Sheet)> = None;
    for name in &names {
        let (sheet, numbers) = read_sheet(&mut book, name)?;
        if best.as_ref().is_none_or(|(most, ..)| numbers > *most) {
            best = Some((numbers, name, sheet));
        }
    }
    let (_, name, sheet) = best.ok_or(Problem::Empty("the file has no array and no sheet"))?;
    if names.len() > 1 {
        let (name, count) = (quote(name), names.len());
        notes.push(format!("of {count} sheets, only {name} is read: it has the most numbers"));
    }
    Ok(sheet)
}

fn damaged(error: XlsxError) -> Problem {
    Problem::damaged("xlsx", error)
}

/// The cells come one by one, since a sheet's stated size may be far more than it holds.
fn read_sheet(book: &mut Xlsx<Cursor<&[u8]>>, name: &str) -> Result<(Sheet, usize)> {
    let mut reader = match book.worksheet_cells_reader(name) {
        Err(XlsxError::NotAWorksheet(_)) => return Ok((Sheet::default(), 0)),
        reader => reader.map_err(damaged)?,
    };
    let (mut values, mut durations) = (Vec::new(), HashSet::new());
    while let Some(cell) = reader.next_cell().map_err(damaged)? {
        let ((row, column), value) = (cell.get_position(), cell.get_value());
        // A column that starts within the first day holds times without dates, also where it passes 24:00.
        if matches!(value, DataRef::DateTime(instant) if instant.is_duration() || instant.as_f64() < 1.0) {
            durations.insert(column);
        }
        if *value != DataRef::Empty {
            values.push((row, column, value.clone()));
        }
        within(values.len(), MAX_CELLS, "cells")?;
    }
    let spell =
        |(row, column, value)| (row as usize, column as usize, text(&value, durations.contains(&column)));
    let mut cells: Vec<_> = values.into_iter().map(spell).collect();
    let numbers = cells.iter().filter(|(_, _, text)| Cell::of(text.trim()) == Cell::Value).count();
    cells.sort_by_key(|&(row, column, _)| (row, column));
    let width = cells.iter().map(|cell| cell.1 + 1).max().unwrap_or(0);
    let rows = cells.chunk_by(|a, b| a.0 == b.0);
    within(rows.clone().count() * width, MAX_CELLS, "cells")?;
    let mut sheet = Sheet::default();
    for row in rows {
        let mut texts = vec![""; width];
        for (_, column, text) in row {
            texts[*column] = text;
        }
        sheet.push(row[0].0 + 1, texts)?;
    }
    Ok((sheet, numbers))
}

/// A cell as a text file would spell it. Exponent notation cannot be taken for grouped thousands.
fn text(value: &DataRef, among_durations: bool) -> String {
    match value {
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) if number.fract() == 0.0 => number.to_string(),
        DataRef::Float(number) => format!("{number:e}"),
        DataRef::Bool(flag) => flag.to_string(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::DateTime(instant) => date_text(instant, among_durations),
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}

fn date_text(instant: &ExcelDateTime, among_durations: bool) -> String {
    let days = instant.as_f64();
    if instant.is_duration() || among_durations && days < EARLIEST_DATE {
        let milliseconds = (days * 86_400_000.0).round() as i64;
        let (minutes, seconds) = (milliseconds / 60_000, (milliseconds % 60_000) as f64 / 1e3);
        return format!("{}:{:02}:{seconds:06.3}", minutes / 60, minutes % 60);
    }
    let (year, month, day, hour, minute, second, milli) = instant.to_ymd_hms_milli();
    format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{milli:03}")
}
