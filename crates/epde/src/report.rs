//! A result as one HTML page that needs no network and runs no script.

mod chart;
mod maps;
mod series;
mod shares;
mod solutions;
mod tables;

use epde_core::Symbols;
use epde_data::{Dataset, GridRun};
use epde_diff::Spline;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use self::series::Series;
use self::solutions::Solved;
use crate::grids::on_grids;
use crate::outcome::short;
use crate::outcome::{FittedEquation, Model};
use crate::{Error, Outcome, hidden};

/// The most points of a field that are drawn over all its runs, and the fewest times of each.
const FIELD_POINTS: usize = 2_000_000;
const FEWEST_TIMES: usize = 24;
/// The most runs of a field that are drawn, and about the most maps of solutions.
const FIELD_RUNS: usize = 24;
const MOST_MAPS: usize = 12;
/// The most times on which the terms' shares are measured.
const SHARE_TIMES: usize = 100_000;
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

/// The report on a result and the data that it came from.
pub fn html(outcome: &Outcome, dataset: &Dataset) -> Result<String, Error> {
    let names = outcome.front.first().map(|model| model.unmeasured(&outcome.data)).unwrap_or_default();
    let symbols = hidden::symbols(dataset, &names, "hidden")?;
    let (runs, omission) = drawn(&symbols, &on_grids(dataset, &Spline)?)?;
    let is_series = symbols.axes.len() == 1;
    let most = if is_series { usize::MAX } else { MOST_MAPS / (2 * runs.len() * symbols.fields) };
    let solved = solutions::solved(outcome, &symbols, &runs, most);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { "epde report" }
                style {
                    (PreEscaped(include_str!("report/style.css")))
                    @for Solved { number, .. } in &solved { "body:has(#m" (number) ":checked) .m" (number) "{display:block}" }
                }
            }
            body {
                h1 { "Verdict: " span class={ "verdict " (outcome.verdict) } { (outcome.verdict) } }
                p { (outcome.explanation()) }
                @if let Some(model) = &outcome.model { (recommendation(model, &symbols, &runs[0])?) }
                @let advice = outcome.advice();
                @if !advice.is_empty() {
                    h2 { "What to try next" }
                    ul { @for line in advice { li { (with_code(&line)) } } }
                }
                @if !outcome.front.is_empty() {
                    h2 { "The best model of each size" @if !outcome.rivals.is_empty() { ", and the rivals" } }
                    (tables::models(outcome, &solved)?)
                }
                h2 { "The data and the solution" }
                @if let Some(omission) = omission { p.note { (omission) } }
                @for own in &solved {
                    div class={ "model m" (own.number) } {
                        @for problem in own.problems() { p { (problem) } }
                        @if !outcome.recommends(own.model) { (functions(own.model)?) }
                    }
                }
                @if is_series { (Series { outcome, dataset, symbols: &symbols, runs: &runs, solved: &solved }.section()?) }
                @else { (maps::section(&symbols, &runs, &solved)?) }
                @if outcome.front.len() > 1 { h2 { "Misfit against size" } (tables::front(outcome, &solved)?) }
                @if let Some(sindy) = &outcome.sindy { (tables::regression(sindy)) }
                @if let Some(model) = &outcome.model { (to_copy(model)) }
                (tables::data(outcome))
                footer { "epde " (outcome.epde_version) ". " (outcome.search) }
            }
        }
    };
    Ok(page.into_string())
}

/// The runs with the hidden fields, and what is left out of them. A large field shows its first times, which is all
/// the detail that a map can hold.
fn drawn(symbols: &Symbols, all: &[GridRun]) -> Result<(Vec<GridRun>, Option<String>), Error> {
    if symbols.axes.len() == 1 {
        return Ok((all.iter().map(|run| hidden::on_grid(symbols, run)).collect(), None));
    }
    let shown = &all[..all.len().min(FIELD_RUNS)];
    let head = |run: &GridRun| {
        let times = run.grid.coordinates(0).len();
        let kept = (FIELD_POINTS * times / (shown.len() * run.grid.len())).max(FEWEST_TIMES).min(times);
        Ok(hidden::on_grid(symbols, &run.cropped(0, 0..kept)?))
    };
    let runs = shown.iter().map(head).collect::<Result<Vec<_>, Error>>()?;
    let end = runs[0].grid.coordinates(0).last().copied().unwrap_or_default();
    let omission = (runs.len() < all.len() || runs[0].grid.len() < all[0].grid.len()).then(|| {
        format!(
            "The data are large, so the maps show {} of {} runs, the first up to {} = {}.",
            runs.len(),
            all.len(),
            symbols.axes[0],
            short(end)
        )
    });
    Ok((runs, omission))
}

fn recommendation(model: &Model, symbols: &Symbols, run: &GridRun) -> Result<Markup, Error> {
    let head = run.cropped(0, 0..run.grid.coordinates(0).len().min(SHARE_TIMES))?;
    let shares = shares::shares(model, symbols, &head).unwrap_or_default();
    Ok(html! {
        div.equations { (tables::typeset(model)?) }
        @if let Some(prediction) = &model.prediction { p { (prediction) } }
        (tables::parameters(model))
        (functions(model)?)
        @for (i, equation) in model.equations.iter().enumerate() {
            (tables::terms(equation, shares.get(i).map_or(&[], Vec::as_slice)))
        }
    })
}

fn functions(model: &Model) -> Result<Markup, Error> {
    Ok(html! { div.figures { @for function in &model.functions { (maps::function(function)?) } } })
}

fn to_copy(model: &Model) -> Markup {
    let lines =
        |form: fn(&FittedEquation) -> &str| Vec::from_iter(model.equations.iter().map(form)).join("\n");
    html! {
        h2 { "To copy" }
        h3 { "LaTeX" }
        pre { (lines(|equation| &equation.latex)) }
        h3 { "SymPy, for " code { "sympify" } }
        pre { (lines(|equation| &equation.sympy)) }
    }
}

/// Text in which backticks mark code.
fn with_code(text: &str) -> Markup {
    html! { @for (i, part) in text.split('`').enumerate() { @if i % 2 == 1 { code { (part) } } @else { (part) } } }
}
