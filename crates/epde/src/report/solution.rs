//! The data beside the model's solution.

use epde_core::{Equation, Symbols};
use epde_data::GridRun;
use epde_solver::{FromData, System};
use maud::{Markup, html};

use super::plots::{self, Layer};
use crate::Error;
use crate::config::Boundary;
use crate::forecast::boundaries;
use crate::outcome::significant;

/// The solver's work for a report, which is a second or two.
const WORK: f64 = 1e8;

/// A result stands without its solution, so a model that cannot be solved only loses this picture.
pub(super) fn section(equations: &[Equation], symbols: &Symbols, run: &GridRun) -> Result<Markup, Error> {
    let axes = &symbols.axes[..];
    let system = System::new(symbols, equations);
    let solved = match system.and_then(|system| FromData::whole(&system, run, WORK).solve()) {
        Ok(solved) => solved,
        Err(error) => return Ok(html! { p.note { "It is not drawn, since " (error) "." } }),
    };
    Ok(html! {
        p.note {
            "On the first run, solved from the state at its start, which is estimated from the data. "
            @for (axis, boundary) in boundaries(&solved, axes) {
                @match boundary {
                    Boundary::Periodic => { "The data are periodic in " (axis) ". " }
                    Boundary::Data => { "The ends in " (axis) " follow the smoothed data. " }
                }
            }
            "The solution of a chaotic system leaves the data in time, however right its law."
        }
        @if let Some(time) = solved.unresolved_at() {
            p { "From " (axes[0]) " = " (significant(time, 4)) " on, the grid is too coarse for the solution." }
        }
        @if let Some(halt) = solved.halt {
            p {
                "At " (axes[0]) " = " (significant(halt.time, 5)) " " (halt.reason) "."
                @if halt.reason == epde_solver::HaltReason::OutOfWork { " " code { "epde simulate" } " has a higher one." }
            }
        }
        @for (field, solution) in solved.run.values.iter().enumerate() {
            @let (name, measured) = (&symbols.variables[field], &run.values[field]);
            @let difference = measured - solution;
            @let layer = |name: &str, values| Layer { name: name.to_owned(), grid: &run.grid, values };
            @let error = solved.compare(field, run, 0).relative.map(|error| significant(100.0 * error, 2));
            @let caption = error.map_or("difference".to_owned(), |error| format!("difference: {error}% of the data's norm"));
            div.figures {
                @if measured.iter().all(|y| y.is_nan()) {
                    (plots::layers(name, axes, &[layer("solution; not measured", solution.view())])?)
                } @else {
                    (plots::beside(name, axes, [layer("data", measured.view()), layer("solution", solution.view())])?)
                    (plots::layers(name, axes, &[layer(&caption, difference.view())])?)
                }
            }
        }
    })
}
