//! Dates and clock times that are written as numbers, such as 20240131 or 202401.

use epde_data::distinct;
use jiff::civil::Date;

use super::date::{DAY, Instants, SECOND, since_epoch};

/// When a reading is believed, given that every number has its form.
enum Evidence {
    /// Always: no count of seconds looks like this.
    Form,
    /// If it takes away jumps, as that from 202412 to 202501.
    Smoother,
    /// If it makes uneven steps even.
    Even,
}

/// Reads the digits of one number.
type Reading = fn(i64) -> Option<i128>;

/// Each reading, the factor that makes its numbers whole, and the evidence that it needs.
const CODES: [(Reading, f64, Evidence); 8] = [
    (day, 1.0, Evidence::Form),
    (|n| Some(day(n / 10_000)? + clock(n % 10_000 * 100)?), 1.0, Evidence::Form),
    (|n| Some(day(n / 1_000_000)? + clock(n % 1_000_000)?), 1.0, Evidence::Form),
    (|n| Some(day(n / 100)? + clock(n % 100 * 10_000)?), 1.0, Evidence::Smoother),
    (month, 1.0, Evidence::Smoother),
    (month, 100.0, Evidence::Smoother),
    (day_of_year, 1.0, Evidence::Smoother),
    (|n| clock(n).filter(|_| n >= 10_000), 1.0, Evidence::Even),
];

/// The numbers as dates or clock times, if that is what they spell.
pub(super) fn coded_instants(numbers: &[f64]) -> Option<Instants> {
    CODES.iter().find_map(|(reading, factor, evidence)| {
        let read = |number: &f64| match (number * factor, (number * factor).round()) {
            _ if number.is_nan() => Some(None),
            (exact, whole) if (exact - whole).abs() < 1e-6 => reading(whole as i64).map(Some),
            _ => None,
        };
        let instants: Instants = numbers.iter().map(read).collect::<Option<_>>()?;
        let first = instants.iter().flatten().next()?;
        let as_read = unevenness(instants.iter().flatten().map(|instant| (instant - first) as f64))?;
        let as_written = unevenness(numbers.iter().copied().filter(|number| !number.is_nan()))?;
        let believed = match evidence {
            Evidence::Form => true,
            Evidence::Smoother => 1.2 * as_read < as_written,
            Evidence::Even => as_read == 1.0 && as_written > 1.0 && numbers.len() > 4,
        };
        believed.then_some(instants)
    })
}

/// The longest step between distinct times, in shortest steps.
fn unevenness(times: impl Iterator<Item = f64>) -> Option<f64> {
    let times = distinct(times.collect());
    let steps = || times.windows(2).map(|pair| pair[1] - pair[0]);
    Some(steps().reduce(f64::max)? / steps().reduce(f64::min)?)
}

fn date(digits: i64) -> Option<Date> {
    let year = i16::try_from(digits / 10_000).ok().filter(|year| (1800..2200).contains(year))?;
    Date::new(year, (digits / 100 % 100) as i8, (digits % 100) as i8).ok()
}

fn day(digits: i64) -> Option<i128> {
    Some(since_epoch(date(digits)?.into()))
}

fn month(digits: i64) -> Option<i128> {
    day(digits.checked_mul(100)?.checked_add(1)?)
}

fn day_of_year(digits: i64) -> Option<i128> {
    let (first, number) = (date((digits / 1000).checked_mul(10_000)? + 101)?, digits % 1000);
    let is_day = (1..=i64::from(first.days_in_year())).contains(&number);
    is_day.then(|| since_epoch(first.into()) + i128::from(number - 1) * DAY)
}

fn clock(digits: i64) -> Option<i128> {
    let (hours, minutes, seconds) = (digits / 10_000, digits / 100 % 100, digits % 100);
    let is_time = digits >= 0 && hours < 24 && minutes < 60 && seconds < 60;
    is_time.then(|| i128::from((hours * 60 + minutes) * 60 + seconds) * SECOND)
}
