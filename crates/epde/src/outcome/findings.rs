//! What was found in the records themselves, and what was done about it.

use epde_core::observations::{self, Cause};
use serde::{Deserialize, Serialize};

use super::DataSummary;

/// The most times or runs that one sentence lists.
const MOST_LISTED: usize = 12;

/// A place where a run was cut, since something happened that the data do not record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cut {
    /// The run, counted from 1.
    pub run: usize,
    /// The time of the first sample after it, or for a halt of the last before it.
    pub time: f64,
    /// The variable that showed it.
    pub variable: String,
    /// What happened.
    pub cause: Cause,
}

impl Cut {
    pub(super) fn new(cut: &observations::Cut, variable: &str) -> Self {
        Self { run: cut.run + 1, time: cut.time, variable: variable.to_owned(), cause: cut.cause }
    }
}

fn listed(items: Vec<String>) -> String {
    match items.len().saturating_sub(MOST_LISTED) {
        0 => items.join(", "),
        more => format!("{} and {more} more", items[..MOST_LISTED].join(", ")),
    }
}

impl DataSummary {
    /// The samples between the cuts of a run, without those at rest.
    pub(crate) fn stretches(&self, position: usize, times: &[f64]) -> Vec<std::ops::Range<usize>> {
        let (mut all, mut first) = (Vec::new(), Some(0));
        for cut in self.cuts.iter().filter(|cut| cut.run == position + 1) {
            let sample = times.partition_point(|&time| time < cut.time);
            all.extend(first.filter(|_| cut.cause != Cause::Release).map(|first| first..sample));
            first = (cut.cause != Cause::Halt).then_some(sample);
        }
        all.extend(first.map(|first| first..times.len()));
        all.retain(|samples| samples.len() > 1);
        all
    }

    /// Sentences on the held inputs, the cuts, and the samples and runs that were left out.
    pub fn findings(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for variable in &self.variables {
            let name = &variable.name;
            let counts = [
                (variable.steps.unwrap_or(0), "is held from each sample to the next", "steps"),
                (variable.filled_in, "was filled in between its readings", "samples set aside"),
                (variable.clipped, "stays at a limit, as a saturated sensor does", "samples set aside"),
            ];
            let counts = counts.into_iter().filter(|&(count, ..)| count > 0);
            lines.extend(counts.map(|(count, finding, what)| format!("{name} {finding} ({what}: {count})")));
            if variable.noise.as_ref().is_some_and(|noise| noise.fixed_pattern) {
                lines.push(format!("each point of {name} keeps an offset of its own, which counts as noise"));
            }
        }
        let causes = [
            (Cause::Jump, "a value or a slope jumps, so the record is cut, at"),
            (Cause::Release, "nothing moves, so the record is left out, before"),
            (Cause::Halt, "everything stops dead, so the record is left out, after"),
        ];
        for (cause, finding) in causes {
            let place = |cut: &Cut| {
                let run = if self.runs.len() > 1 { format!(" in run {}", cut.run) } else { String::new() };
                format!("{}{run}", crate::outcome::short(cut.time))
            };
            let places: Vec<String> = self.cuts.iter().filter(|cut| cut.cause == cause).map(place).collect();
            lines.extend(
                (!places.is_empty()).then(|| format!("{finding} {} = {}", self.axes[0], listed(places))),
            );
        }
        let short: Vec<String> = self.short_runs.iter().map(|run| format!("run {run}")).collect();
        lines.extend(
            (!short.is_empty()).then(|| format!("too short to use, and left out: {}", listed(short))),
        );
        lines
    }
}
