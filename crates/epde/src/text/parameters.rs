//! The parameters of a typed model, as plain text.

use super::{MOST_RUNS, more, row, table};
use crate::outcome::{FitSummary, Model, Parameter, significant};

/// The most parameters that are listed.
const MOST_PARAMETERS: usize = 60;

/// The named numbers, and how the model compares with the data and with its rivals.
pub(super) fn fitted(model: &Model, fit: &FitSummary) -> String {
    let mut parts = Vec::new();
    for (heading, numbers, most) in [
        ("parameter", &model.parameters, MOST_PARAMETERS),
        ("derived", &fit.derived, MOST_PARAMETERS),
        ("first state", &fit.first_states, MOST_RUNS),
    ] {
        let line = |own: &Parameter| row([&own.label(), &own.quantity().to_string(), &own.interval_text()]);
        let rows: Vec<_> = [row([heading, "value", "95% interval"])]
            .into_iter()
            .chain(numbers.iter().take(most).map(line))
            .collect();
        parts.extend((!numbers.is_empty()).then(|| table(&rows) + &more(numbers.len().saturating_sub(most))));
    }
    let misses: Vec<_> =
        fit.residuals.iter().map(|(field, rms)| format!("{field} by {}", significant(*rms, 3))).collect();
    let cuts = match fit.cuts {
        0 => String::new(),
        cuts => format!(" It is chaotic, so it starts afresh at {cuts} later times."),
    };
    parts.extend(
        (!misses.is_empty())
            .then(|| format!("The solution misses {} (root mean square).{cuts}\n", misses.join(", "))),
    );
    if !fit.probabilities.is_empty() {
        let line =
            |(typed, probability): &(String, f64)| row([&format!("{:.1}%", 100.0 * probability), typed]);
        parts.push(table(
            &[vec![row(["probability", "proposed model"])], fit.probabilities.iter().map(line).collect()]
                .concat(),
        ));
    }

    parts.join("\n")
}
