//! The next experiment, where rivals explain a series as well as the recommendation.

use epde_solver::{System, most_telling_start};

use crate::{Outcome, Verdict};

/// The most rivals that are solved.
const MOST_RIVALS: usize = 3;

/// Each field's first value, with the inputs held in the middle of their ranges.
pub(super) fn next_start(outcome: &Outcome) -> Option<Vec<(String, f64)>> {
    let (symbols, variables) = (outcome.data.symbols(), &outcome.data.variables);
    if outcome.verdict != Verdict::Ambiguous || outcome.rivals.is_empty() || symbols.axes.len() > 1 {
        return None;
    }
    let system = |model: &crate::outcome::Model| {
        let mut system = System::new(&symbols, &model.parse(&symbols).ok()?).ok()?;
        for (input, variable) in variables.iter().enumerate().skip(symbols.fields) {
            system.set_input(input, &variable.range[0].midpoint(variable.range[1]).into());
        }
        Some(system)
    };
    let rivals = outcome.rivals.iter().take(MOST_RIVALS).filter_map(system);
    let systems = Vec::from_iter([system(outcome.model.as_ref()?)?].into_iter().chain(rivals));
    let ranges = Vec::from_iter(variables[..symbols.fields].iter().map(|variable| variable.range));
    let start = most_telling_start(&systems, &ranges, outcome.data.runs[0].extent[0])?;
    Some(symbols.variables.into_iter().zip(start).collect())
}
