//! Reads a sheet's columns, each with its label, its unit and its decimal mark.

use rayon::prelude::*;

use super::cells::Cells;
use super::column::{Column, Data, Table};
use super::layout;
use super::number::Mark;
use super::sheet::{Cell, Row, Sheet};
use crate::error::{Result, quote};
use crate::time::{DAY, Unit};

/// The table in a sheet, and whether it has a header.
pub(crate) fn read(sheet: &Sheet, notes: &mut Vec<String>) -> Result<(Table, bool)> {
    let layout = layout::find(sheet, notes)?;
    let rows = &layout.body;
    let cells = |column| Cells { rows, column };
    let marks: Vec<_> = (0..layout.width).map(|i| cells(i).mark()).collect();
    let shown = |mark| marks.contains(&Some(mark));
    let shared_mark = match (shown(Mark::Point), shown(Mark::Comma)) {
        (true, false) => Some(Mark::Point),
        (false, true) => Some(Mark::Comma),
        _ => None,
    };
    if shown(Mark::Comma) {
        notes.push("commas in numbers are read as decimal marks".to_owned());
    }
    let mut columns: Vec<Column> = Vec::new();
    let data: Vec<_> =
        (0..layout.width).into_par_iter().map(|i| cells(i).read(marks[i].or(shared_mark))).collect();
    for (i, data) in data.into_iter().enumerate() {
        let label = layout.header.as_ref().map_or("", |header| header[i]);
        if label.is_empty() && rows.iter().all(|row| row.cell(i).is_empty()) {
            continue;
        }
        let label = if label.is_empty() { format!("column {}", i + 1) } else { label.to_owned() };
        let unit = layout.units.and_then(|units| Unit::of_time(units.cell(i)));
        let column = Column { unit, ..Column::new(label, data) };
        if !columns.last_mut().is_some_and(|last| add_clock(last, &column, notes)) {
            columns.push(column);
        }
    }
    if let (None, [first, _, _, ..]) = (&layout.header, &mut columns[..]) {
        skip_corner(first, rows, marks[0].or(shared_mark), notes);
    }
    let lines = Some(rows.iter().map(|row| row.line).collect());
    Ok((Table { columns, lines, len: rows.len() }, layout.header.is_some()))
}

/// Reads cells that stand alone. A message counts their lines from one.
pub(crate) fn text_column(cells: &[String]) -> Result<Data> {
    let mut sheet = Sheet::default();
    // The first cell keeps a row from counting as blank.
    (1..).zip(cells).try_for_each(|(line, cell)| sheet.push(line, ["-", cell]))?;
    let cells = Cells { rows: &sheet.rows().collect::<Vec<_>>(), column: 1 };
    Ok(cells.read(cells.mark()))
}

/// Joins a column of clock times to the column of dates before it, if they are such.
fn add_clock(dates: &mut Column, clock: &Column, notes: &mut Vec<String>) -> bool {
    let (Data::Instants { instants: days, dated: true }, Data::Instants { instants: times, dated: false }) =
        (&mut dates.data, &clock.data)
    else {
        return false;
    };
    if days.iter().flatten().any(|day| day % DAY != 0) {
        return false;
    }
    for (day, time) in days.iter_mut().zip(times) {
        *day = day.zip(*time).map(|(day, time)| day + time);
    }
    let (times, dates) = (quote(&clock.label), quote(&dates.label));
    notes.push(format!("the times in {times} are added to the dates in {dates}"));
    true
}

/// A matrix with coordinates along its top and its side may have a label such as `t/x` where
/// they meet.
fn skip_corner(first: &mut Column, rows: &[Row], mark: Option<Mark>, notes: &mut Vec<String>) {
    let (corner, rows) = (rows[0].cell(0), &rows[1..]);
    if Cell::of(corner) == Cell::Text
        && let Data::Numbers(mut numbers) = (Cells { rows, column: 0 }).read(mark)
    {
        numbers.insert(0, f64::NAN);
        first.data = Data::Numbers(numbers);
        notes.push(format!("the corner {} is read as missing", quote(corner)));
    }
}
