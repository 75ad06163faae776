//! The unit that a file states, and how units of time convert.

use std::fmt;

/// The spellings of each unit of time, without a plural `s`, and its length in seconds.
const IN_SECONDS: [(&[&str], f64); 8] = [
    (&["ns", "nsec", "nanosecond"], 1e-9),
    (&["us", "µs", "μs", "usec", "microsecond"], 1e-6),
    (&["ms", "msec", "millisecond"], 1e-3),
    (&["s", "sec", "second"], 1.0),
    (&["min", "minute"], 60.0),
    (&["h", "hr", "hour"], 3600.0),
    (&["d", "day"], 86_400.0),
    (&["wk", "week"], 604_800.0),
];
/// The same for the units whose length in days depends on the calendar, in months.
const IN_MONTHS: [(&[&str], f64); 2] = [(&["mo", "month"], 1.0), (&["y", "yr", "year"], 12.0)];

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Unit {
    name: String,
    /// The file holds dates or clock times, and they were counted in this unit.
    pub is_counted: bool,
}

impl Unit {
    pub fn counted(name: &str) -> Unit {
        Unit { name: name.to_owned(), is_counted: true }
    }

    /// From text such as `m` or `hours since 2024-01-01`.
    pub fn stated(text: &str) -> Option<Unit> {
        let name = text.split(" since ").next()?.trim();
        (!name.is_empty()).then(|| Unit { name: name.to_owned(), is_counted: false })
    }

    /// The unit of time at the end of a label such as `Time (min)`, `t/s`, `time_ms` or `Days`.
    pub fn in_label(label: &str) -> Option<Unit> {
        let word = label.split(|c: char| !c.is_alphabetic()).rfind(|word| !word.is_empty())?;
        Unit::of_time(word)
    }

    /// From text such as `min` or `[s]`, and from no other unit.
    pub fn of_time(text: &str) -> Option<Unit> {
        Unit::stated(text.trim_matches(['(', ')', '[', ']'])).filter(|unit| unit.ratio_in(unit).is_some())
    }

    /// How many of another unit make one of this, if that is known.
    pub fn ratio(&self, other: &Unit) -> Option<f64> {
        if self.name == other.name { Some(1.0) } else { self.ratio_in(other) }
    }

    fn ratio_in(&self, other: &Unit) -> Option<f64> {
        [&IN_SECONDS[..], &IN_MONTHS]
            .iter()
            .find_map(|units| Some(self.length(units)? / other.length(units)?))
    }

    fn length(&self, units: &[(&[&str], f64)]) -> Option<f64> {
        let name = self.name.to_lowercase();
        let spellings = [&*name, name.strip_suffix('s').unwrap_or(&name)];
        let is_spelt = |names: &[&str]| spellings.iter().any(|spelling| names.contains(spelling));
        units.iter().find(|(names, _)| is_spelt(names)).map(|(_, length)| *length)
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(f)
    }
}
