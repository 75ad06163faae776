//! Dates, clock times and units of time.

mod clock;
mod coded;
mod date;
mod unit;

pub(crate) use clock::{Times, conversion, on_one_clock};
pub(crate) use date::{DAY, Instants, STYLES, Style, elapsed, is_date, month_start};
pub(crate) use unit::Unit;
