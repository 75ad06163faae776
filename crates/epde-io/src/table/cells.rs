//! Reads one column of cells as numbers, dates or text.

use super::column::Data;
use super::number::{Mark, is_number};
use super::sheet::{Cell, Row, is_missing};
use crate::error::quote;
use crate::time::{DAY, STYLES, Style, is_date};

/// How many of a column's cells decide its kind.
const SAMPLE_CELLS: usize = 100;

/// The cells of one column.
#[derive(Clone, Copy)]
pub(super) struct Cells<'a> {
    pub rows: &'a [Row<'a>],
    pub column: usize,
}

impl<'a> Cells<'a> {
    /// Each cell's line, and its text unless it is missing.
    fn all(self) -> impl Iterator<Item = (usize, Option<&'a str>)> {
        self.rows.iter().map(move |row| {
            let text = row.cell(self.column);
            (row.line, (!is_missing(text)).then_some(text))
        })
    }

    fn present(self) -> impl Iterator<Item = (usize, &'a str)> {
        self.all().filter_map(|(line, text)| Some((line, text?)))
    }

    /// The decimal mark of the first cell that shows which it is.
    pub fn mark(self) -> Option<Mark> {
        self.present().find_map(|(_, text)| Mark::shown_by(text))
    }

    /// Reads the column. `mark` is its decimal mark, if the table shows that.
    pub fn read(self, mark: Option<Mark>) -> Data {
        let sample = || self.present().take(SAMPLE_CELLS).map(|(_, text)| text);
        let dates = sample().filter(|text| is_only_date(text)).count();
        // A cell such as `(2.5)` is a number that cannot be read, and is no text to leave out.
        let is_figures = |text: &str| text.contains(char::is_numeric) && !text.contains(char::is_alphabetic);
        let values = sample().filter(|text| is_figures(text) || Cell::of(text) == Cell::Value).count();
        let data = if 2 * values < sample().count() {
            let texts = self.rows.iter().map(|row| row.cell(self.column).to_owned());
            Ok(Data::Text(texts.collect()))
        } else if 2 * dates > values {
            self.instants()
        } else {
            let number = |(line, text): (usize, Option<&str>)| {
                text.map_or(Ok(f64::NAN), |text| number(text, mark).map_err(|why| (line, why)))
            };
            self.all().map(number).collect::<Result<_, _>>().map(Data::Numbers)
        };
        data.unwrap_or_else(|(line, reason)| Data::Faulty { line, reason })
    }

    fn instants(self) -> Result<Data, (usize, String)> {
        let mut readings: Vec<(Style, Vec<Option<i128>>)> = Vec::new();
        let mut furthest = (0, "");
        for style in STYLES {
            let parse = |(line, text): (usize, Option<&'a str>)| {
                text.map(|text| style.parse(text).ok_or((line, text))).transpose()
            };
            match self.all().map(parse).collect() {
                Ok(instants) => readings.push((style, instants)),
                Err(failure) => furthest = furthest.max(failure),
            }
            if let [(Style::Iso, _)] = readings[..] {
                break;
            }
        }
        let Some((style, instants)) = readings.pop() else {
            let (line, text) = (furthest.0, quote(furthest.1));
            let reason = format!("{text} is no date or time like the others; correct or remove it");
            return Err((line, reason));
        };
        let differs = |&i: &usize| readings.iter().any(|(_, other)| other[i] != instants[i]);
        let runs_back = |&i: &usize| (instants[i - 1].zip(instants[i])).is_some_and(|(a, b)| a - b > DAY / 2);
        let fault = |row: usize, reason: &str| {
            let text = quote(self.rows[row].cell(self.column));
            Err((self.rows[row].line, format!("{text} {reason}")))
        };
        let dated = style != Style::Clock;
        if let Some(row) = (0..instants.len()).find(differs) {
            fault(row, "may have the day or the month first; write dates as 2024-01-31")
        } else if !dated
            && !self.follows_dates()
            && let Some(row) = (1..instants.len()).find(runs_back)
        {
            fault(row, "seems to be past midnight; add the date to the times")
        } else {
            Ok(Data::Instants { instants, dated })
        }
    }

    fn follows_dates(self) -> bool {
        let before = self.column.checked_sub(1).map(|column| self.rows[0].cell(column));
        before.is_some_and(is_only_date)
    }
}

fn is_only_date(text: &str) -> bool {
    !is_number(text) && is_date(text)
}

fn number(text: &str, mark: Option<Mark>) -> Result<f64, String> {
    let fault = match mark.unwrap_or(Mark::Point).parse(text) {
        Some(_) if mark.is_none() && text.contains(',') => {
            "may have a decimal comma or a thousands comma; write the numbers with a decimal point"
        }
        Some(number) if number.is_infinite() => "is infinite; leave the cell empty instead",
        Some(number) => return Ok(number),
        None if is_number(text) => "has another decimal mark than the cells above; use one mark",
        None => "is not a number; correct it, leave the cell empty or remove the line",
    };
    Err(format!("{} {fault}", quote(text)))
}
