//! The data beside the solution of a delay equation, a map or a stochastic law.

use epde_core::{Equation, Symbols};
use epde_data::GridRun;
use epde_kinds::Kind;
use maud::{Markup, html};

use super::plots::{self, Layer};
use crate::Error;
use crate::forecast::Law;

/// The most steps of a map that are drawn, since more would be a blur.
const STEPS: usize = 100;

/// A result stands without its solution, so a model that cannot be solved only loses this picture.
pub(super) fn section(
    kind: Kind,
    equations: &[Equation],
    symbols: &Symbols,
    run: &GridRun,
) -> Result<Markup, Error> {
    let law = Law { symbols, kind, equations: equations.to_vec(), formulas: Vec::new(), seed: 0 };
    let (first, times) = (law.earliest(run), run.grid.coordinates(0));
    let shown = first..if kind == Kind::Map { times.len().min(first + STEPS) } else { times.len() };
    let solved = match law.solve(times[shown.clone()].to_vec(), Some((run, run, first)), &|| false) {
        Ok(solved) => solved,
        Err(error) => return Ok(html! { p.note { "It is not drawn, since " (error) "." } }),
    };
    let run = run.cropped(0, shown)?;
    Ok(html! {
        p.note {
            @if kind == Kind::Stochastic {
                "On the first run, from its first sample. A path has its own noise, so it can only look like the data."
            } @else {
                "On the first run, solved from the first sample that has enough history. "
                "The solution of a chaotic system leaves the data in time, however right its law."
            }
        }
        @if let Some(failure) = solved.failure() { p { "It ends early: " (failure) "." } }
        @for (field, summary) in solved.summary.fields.iter().enumerate() {
            @let layer = |name: &str, values| Layer { name: name.to_owned(), grid: &run.grid, values };
            @let own = solved.ensemble.get(field).map_or(("solution", &solved.solution.values[field]), |[.., path]| ("one path", path));
            div.figures {
                (plots::beside(&summary.name, &symbols.axes, [layer("data", run.values[field].view()), layer(own.0, own.1.view())])?)
            }
            @if let Some(check) = summary.ensemble { p { (check.to_string()) } }
        }
    })
}
