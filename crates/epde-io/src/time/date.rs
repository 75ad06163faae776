//! Dates and clock times, as nanoseconds.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};

use super::unit::Unit;

pub(super) const SECOND: i128 = 1_000_000_000;
pub(crate) const DAY: i128 = 86_400 * SECOND;
const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

/// Nanoseconds from some origin, or nothing where one is missing.
pub(crate) type Instants = Vec<Option<i128>>;

/// A way to write dates. All the cells of a column share one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    /// ISO 8601, with or without a time and an offset.
    Iso,
    /// A time without a date: `h:mm`, `h:mm:ss.f` or `m:ss.f`.
    Clock,
    /// A `strptime` pattern for the date, which a clock time may follow.
    Pattern(&'static str),
}

pub(crate) const STYLES: [Style; 17] = [
    Style::Iso,
    Style::Clock,
    Style::Pattern("%Y/%m/%d"),
    Style::Pattern("%Y-%m-%d"),
    Style::Pattern("%Y.%m.%d"),
    Style::Pattern("%d/%m/%Y"),
    Style::Pattern("%m/%d/%Y"),
    Style::Pattern("%d/%m/%y"),
    Style::Pattern("%m/%d/%y"),
    Style::Pattern("%d-%m-%Y"),
    Style::Pattern("%m-%d-%Y"),
    Style::Pattern("%d.%m.%Y"),
    Style::Pattern("%d.%m.%y"),
    Style::Pattern("%d %b %Y"),
    Style::Pattern("%d %B %Y"),
    Style::Pattern("%d-%b-%Y"),
    Style::Pattern("%b %d, %Y"),
];

impl Style {
    pub fn parse(self, text: &str) -> Option<i128> {
        match self {
            Style::Clock => clock(text),
            Style::Iso => match text.parse::<Timestamp>() {
                Ok(instant) => Some(instant.as_nanosecond()),
                Err(_) if text.len() == "2024-01".len() => self.parse(&format!("{text}-01")),
                // The parser skips an annotation in brackets, which may be the time zone.
                Err(_) if text.contains('[') => None,
                Err(_) => text.parse().ok().map(since_epoch),
            },
            Style::Pattern(pattern) => {
                let (date, time) = match text.split_once(':') {
                    Some((before, _)) => text.split_at(before.rfind(' ')?),
                    None => (text, "0:00"),
                };
                let date = Date::strptime(pattern, date.trim()).ok();
                let date = date.filter(|date| date.year() >= 1000)?;
                Some(since_epoch(date.into()) + clock(time.trim())?)
            }
        }
    }
}

fn clock(text: &str) -> Option<i128> {
    for (suffix, hours) in [("AM", 0), ("PM", 12), ("am", 0), ("pm", 12)] {
        if let Some(time) = text.strip_suffix(suffix) {
            return Some(clock_24(time.trim())? % (DAY / 2) + hours * DAY / 24);
        }
    }
    clock_24(text)
}

fn clock_24(text: &str) -> Option<i128> {
    let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((text, ""));
    let parts = whole.split(':').map(|part| part.parse::<u32>().ok());
    let (hours, minutes, seconds) = match parts.collect::<Option<Vec<_>>>()?[..] {
        [hours, minutes] if fraction.is_empty() && minutes < 60 => (hours, minutes, 0),
        [minutes, seconds] if seconds < 60 => (0, minutes, seconds),
        [hours, minutes, seconds] if minutes < 60 && seconds < 60 => (hours, minutes, seconds),
        _ => return None,
    };
    if !fraction.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let nanoseconds: i128 = format!("{fraction:0<9.9}").parse().ok()?;
    let seconds = (i128::from(hours) * 60 + i128::from(minutes)) * 60 + i128::from(seconds);
    Some(seconds * SECOND + nanoseconds)
}

pub(crate) fn is_date(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit()) && STYLES.iter().any(|style| style.parse(text).is_some())
}

pub(super) fn since_epoch(instant: DateTime) -> i128 {
    instant.duration_since(EPOCH).as_nanos()
}

/// The start of the month that is so many after January 1970.
pub(crate) fn month_start(months: i64) -> Option<i128> {
    let year = i16::try_from(1970 + months.div_euclid(12)).ok()?;
    Some(since_epoch(Date::new(year, months.rem_euclid(12) as i8 + 1, 1).ok()?.into()))
}

/// The time since the earliest instant, and its unit: days if all are whole, or else seconds.
pub(crate) fn elapsed(instants: &[Option<i128>]) -> (Vec<f64>, Unit) {
    let present = || instants.iter().flatten();
    let first = present().min().copied().unwrap_or(0);
    let whole_days = present().all(|instant| (instant - first) % DAY == 0);
    let (unit, name) = if whole_days { (DAY, "days") } else { (SECOND, "seconds") };
    let time = |instant: &Option<i128>| instant.map_or(f64::NAN, |i| (i - first) as f64 / unit as f64);
    (instants.iter().map(time).collect(), Unit::counted(name))
}
