//! Puts several lists of times on one clock.

use super::coded::coded_instants;
use super::date::{Instants, elapsed};
use super::unit::Unit;
use crate::error::{Problem, Result};

pub(crate) enum Times {
    Numbers(Vec<f64>, Option<Unit>),
    Instants(Instants),
}

impl Times {
    /// Numbers for which the file states no unit may spell dates, or have their unit in their label.
    pub fn of(numbers: Vec<f64>, unit: Option<Unit>, label: &str) -> Times {
        match unit.is_none().then(|| coded_instants(&numbers)).flatten() {
            Some(instants) => Times::Instants(instants),
            None => Times::Numbers(numbers, unit.or_else(|| Unit::in_label(label))),
        }
    }
}

/// The times in the unit of the first. Dates count from the earliest of all.
pub(crate) fn on_one_clock(all: Vec<Times>) -> Result<(Vec<Vec<f64>>, Option<Unit>)> {
    let (mut lists, mut dates) = (Vec::new(), Vec::new());
    for times in all {
        match times {
            Times::Numbers(numbers, unit) => lists.push((numbers, unit)),
            Times::Instants(instants) => dates.push(instants),
        }
    }
    if !dates.is_empty() && !lists.is_empty() {
        return Err(Problem::Mismatch(
            "some times are dates and others are numbers; write all alike".to_owned(),
        ));
    } else if !dates.is_empty() {
        let (times, unit) = elapsed(&dates.concat());
        let mut times = times.into_iter();
        return Ok((dates.iter().map(|own| times.by_ref().take(own.len()).collect()).collect(), Some(unit)));
    }
    let first = lists.first().and_then(|(_, unit)| unit.clone());
    let convert = |(mut numbers, unit): (Vec<f64>, Option<Unit>)| {
        let factor = conversion("t", unit.as_ref(), first.as_ref())?;
        numbers.iter_mut().for_each(|number| *number *= factor);
        Ok(numbers)
    };
    Ok((lists.into_iter().map(convert).collect::<Result<_>>()?, first))
}

/// The factor from the unit of the quantity `name` to the unit that it had first. Numbers without a unit are
/// taken to share the other one, unless that was chosen here to count dates.
pub(crate) fn conversion(name: &str, own: Option<&Unit>, first: Option<&Unit>) -> Result<f64> {
    let factor = match (own, first) {
        (Some(own), Some(first)) => own.ratio(first),
        _ => own.or(first).is_none_or(|unit| !unit.is_counted).then_some(1.0),
    };
    let words = |unit: Option<&Unit>| unit.map_or("has no unit".to_owned(), |unit| format!("is in {unit}"));
    factor.ok_or_else(|| {
        let (own, first) = (words(own), words(first));
        Problem::Mismatch(format!(
            "{name} {own} here and {first} at first; save all in one unit, spelt alike"
        ))
    })
}
