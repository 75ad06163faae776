//! Finds the variables that have a column of times of their own.

use epde_data::Axis;

use crate::names::{CAPITAL_RANK, axis_rank, stem};
use crate::table::{Data, Table};

/// No wider table is searched, since each column is compared with every other.
const WIDEST: usize = 4096;

/// For each column, the column of its times. Those that hold times have none.
pub(super) type Clocks = Vec<Option<usize>>;

/// `None` if the table has one column of times at most.
pub(super) fn find(table: &Table) -> Option<Clocks> {
    let labels: Vec<_> = (0..table.columns.len()).map(|column| table.own_name(column)).collect();
    let clocks = by_name(&labels).or_else(|| by_place(&labels))?;
    // Columns such as `t1` and `t2` may as well hold temperatures.
    let agrees = |(i, column): (usize, &crate::table::Column)| match (&column.data, clocks.contains(&Some(i)))
    {
        (Data::Numbers(times), true) => {
            times.iter().filter(|time| !time.is_nan()).is_sorted() || column.recurs(1)
        }
        (Data::Instants { .. }, is_clock) => is_clock,
        _ => true,
    };
    table.columns.iter().enumerate().all(agrees).then_some(clocks)
}

fn names_time(name: &str) -> bool {
    axis_rank(name, Axis::T).is_some_and(|rank| rank < CAPITAL_RANK)
}

/// `t_u`, `time_u` or `u_time` holds the times of `u`, and a plain column of times holds those of the rest.
pub(super) fn by_name(labels: &[&str]) -> Option<Clocks> {
    if labels.len() > WIDEST {
        return None;
    }
    let stems: Vec<_> = labels.iter().map(|label| stem(label)).collect();
    let timed = |clock: &str| -> Option<usize> {
        let before = clock.split_once('_').filter(|(word, _)| names_time(word)).map(|(_, name)| name);
        let after =
            clock.rsplit_once('_').filter(|(_, word)| *word != "t" && names_time(word) && *word != "tt");
        let name = before.or(after.map(|(name, _)| name))?;
        stems.iter().position(|stem| stem == name)
    };
    let owners: Vec<_> = stems.iter().map(|stem| timed(stem)).collect();
    let plain = (0..labels.len())
        .find(|&i| owners[i].is_none() && axis_rank(labels[i], Axis::T).is_some_and(|rank| rank < 2));
    let clock = |i: usize| owners.iter().position(|&owner| owner == Some(i)).or(plain);
    let is_clock = |i: usize| owners[i].is_some() || plain == Some(i);
    let clocks: Clocks = (0..labels.len()).map(|i| clock(i).filter(|_| !is_clock(i))).collect();
    ((0..labels.len()).filter(|&i| is_clock(i) && clocks.contains(&Some(i))).count() > 1).then_some(clocks)
}

/// Columns of times with one name, which may be numbered, each hold those of the columns that follow.
fn by_place(labels: &[&str]) -> Option<Clocks> {
    let word =
        |label: &str| stem(label).trim_end_matches(|c: char| c.is_ascii_digit() || c == '_').to_owned();
    let places: Vec<_> = (0..labels.len()).filter(|&i| names_time(&word(labels[i]))).collect();
    let [first, .., last] = places[..] else { return None };
    let are_alike = labels.len() <= WIDEST && places.iter().all(|&i| word(labels[i]) == word(labels[first]));
    let have_values = places.windows(2).all(|pair| pair[1] > pair[0] + 1) && last + 1 < labels.len();
    // Beside `t`, a `t2` is something else. pandas calls a second `t` `t.1`.
    let is_numbered = |i: usize| stem(labels[i]) != word(labels[i]) && !labels[i].contains('.');
    let is_mixed = word(labels[first]) == "t" && places.iter().any(|&i| is_numbered(i) != is_numbered(first));
    let clock = |i: usize| places.iter().copied().rfind(|&place| place <= i).filter(|&place| place < i);
    (are_alike && have_values && !is_mixed).then(|| (0..labels.len()).map(clock).collect())
}
