//! A result as one HTML page that needs no network and runs no script.

mod balance;
mod frame;
mod kinds;
mod plots;
mod solution;

use epde_data::{Dataset, GridRun};
use epde_diff::Spline;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use self::balance::Balance;
use self::plots::Layer;
use crate::outcome::{FittedEquation, Model, Quantity, SindySummary, significant};
use crate::{Error, Outcome, pipeline};

/// The most runs drawn of a series, and of a field.
const SERIES_RUNS: usize = 6;
const FIELD_RUNS: usize = 2;
/// The most points of a series and of a field on which a model is drawn, and the fewest times.
const SERIES_POINTS: usize = 100_000;
const FIELD_POINTS: usize = 2_000_000;
const FEWEST_TIMES: usize = 24;
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

/// The report on a result and the data that it came from.
pub fn html(outcome: &Outcome, dataset: &Dataset) -> Result<String, Error> {
    let runs = pipeline::on_grids(dataset, &Spline)?;
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { "epde report" }
                style { (PreEscaped(include_str!("report/style.css"))) }
            }
            body {
                h1 { "Verdict: " span class={ "verdict " (outcome.verdict) } { (outcome.verdict) } }
                p { (outcome.explanation()) }
                @if let Some(model) = &outcome.model { (recommendation(model, &outcome.settings.fit.hidden, dataset, &runs[0])?) }
                @let advice = outcome.advice();
                @if !advice.is_empty() {
                    h2 { "What to try next" }
                    ul { @for line in advice { li { (with_code(line)) } } }
                }
                @if !outcome.rivals.is_empty() {
                    h2 { "Rivals that the data cannot rule out" }
                    (models(outcome, &outcome.rivals)?)
                }
                @if !outcome.front.is_empty() {
                    h2 { "Pareto front" }
                    (plots::front(outcome))
                    (models(outcome, &outcome.front)?)
                }
                @if let Some(sindy) = &outcome.sindy { (regression(sindy)) }
                (data(outcome, dataset, &runs)?)
                footer { "epde " (outcome.epde_version) ". " (outcome.search) }
            }
        }
    };
    Ok(page.into_string())
}

fn recommendation(
    model: &Model,
    hidden: &[String],
    dataset: &Dataset,
    run: &GridRun,
) -> Result<Markup, Error> {
    let symbols = crate::hidden::symbols(dataset, hidden, "fit.hidden")?;
    // The pictures of a large run show its first times, which is all the detail that they can hold.
    let times = run.grid.coordinates(0);
    let most = if run.grid.ndim() == 1 { SERIES_POINTS } else { FIELD_POINTS };
    let shown = (most / (run.grid.len() / times.len())).max(FEWEST_TIMES).min(times.len());
    let (run, cut) = (&crate::hidden::on_grid(&symbols, &run.cropped(0, 0..shown)?), shown < times.len());
    let lines =
        |form: fn(&FittedEquation) -> &str| model.equations.iter().map(form).collect::<Vec<_>>().join("\n");
    let summary = |balances: Option<&Vec<Balance>>| {
        Ok::<_, Error>(html! {
            div.equations { (typeset(model)?) }
            @for (i, equation) in model.equations.iter().enumerate() {
                (terms(equation, balances.map_or(&[], |balances| &balances[i].shares)))
            }
            h2 { "To copy" }
            h3 { "LaTeX" }
            pre { (lines(|equation| &equation.latex)) }
            h3 { "SymPy, for " code { "sympify" } }
            pre { (lines(|equation| &equation.sympy)) }
        })
    };
    // A result stands without the pictures, so a pressure that was not measured, or data that a spline cannot fit,
    // only lose them.
    let equations = match model.parse(&symbols) {
        Err(_) if model.parse(&symbols.with_pressure()).is_ok() => return summary(None),
        parsed => parsed?,
    };
    let kind = epde_kinds::Kind::of(&equations);
    let balances = kind.is_none().then(|| Balance::of_system(&equations, run));
    Ok(html! {
        (summary(balances.iter().flatten().next())?)
        h2 { "The data and the model's solution" }
        @if cut {
            p.note { "The run is large, so the shares and the pictures end at " (dataset.axes()[0]) " = " (significant(times[shown - 1], 4)) "." }
        }
        @if let Some(kind) = kind {
            (kinds::section(kind, &equations, &symbols, run)?)
        } @else {
            (solution::section(&equations, &symbols, run)?)
            h2 { "How the two sides agree" }
        }
        @match &balances {
            None => {}
            Some(Err(error)) => p.note { "They cannot be drawn: " (error) },
            Some(Ok(balances)) => {
                p.note {
                    "On the first run, with the derivatives of a smoothing spline. These are noisier than "
                    "what the fit itself uses."
                }
                @for (equation, balance) in model.equations.iter().zip(balances) {
                    @let residual = &balance.left - &balance.right;
                    @let layer = |name: &str, values| Layer { name: name.to_owned(), grid: &run.grid, values };
                    @let sides = [layer("from the data", balance.left.view()), layer("from the model", balance.right.view())];
                    div.figures {
                        (plots::layers(&equation.lhs, dataset.axes(), &sides)?)
                        (plots::layers(&equation.lhs, dataset.axes(), &[layer("residual", residual.view())])?)
                    }
                }
            }
        }
    })
}

fn terms(equation: &FittedEquation, shares: &[f64]) -> Markup {
    let cells = |quantity: &Quantity| html! { td { (quantity) } td { (quantity.interval_text().unwrap_or_default()) } };
    html! {
        div.scroll { table {
            tr { th { "Term of " code { (equation.lhs) } } th { "Coefficient" } th { "95% interval" } th { "Share" } }
            @for (i, term) in equation.terms.iter().enumerate() {
                tr {
                    td { code { (term.rounded) } }
                    (cells(&term.coefficient))
                    td { @if let Some(share) = shares.get(i).filter(|share| share.is_finite()) {
                        meter value=(share) {} (significant(100.0 * share, 2)) "%"
                    } }
                }
                @for constant in &term.constants { tr { td.note { "constant inside it" } (cells(constant)) td {} } }
            }
        } }
    }
}

fn models(outcome: &Outcome, models: &[Model]) -> Result<Markup, Error> {
    Ok(html! {
        div.scroll { table {
            tr { th { "Complexity" } th { (outcome.misfit_name()) } th { "Model" } th {} }
            @for model in models {
                tr.recommended[outcome.recommends(model)] {
                    td { (model.complexity) }
                    td { @if let Some(misfit) = model.misfit { (significant(misfit, 3)) } }
                    td { (typeset(model)?) }
                    td.note { @if outcome.recommends(model) { "recommended" } }
                }
            }
        } }
    })
}

fn regression(sindy: &SindySummary) -> Markup {
    html! {
        h2 { "Sparse regression" }
        p { (sindy) }
        @for library in sindy.libraries.iter().filter(|library| library.inclusion.is_some()) {
            div.scroll { table {
                tr { th { "Term of " code { (library.lhs) } } th { "Inclusion probability" } }
                @for (term, share) in library.included() {
                    tr { td { code { (term) } } td { meter value=(share) {} (significant(share, 2)) } }
                }
            } }
        }
    }
}

fn data(outcome: &Outcome, dataset: &Dataset, runs: &[GridRun]) -> Result<Markup, Error> {
    let drawn = runs.len().min(if dataset.axes().len() == 1 { SERIES_RUNS } else { FIELD_RUNS });
    let layers = |variable: usize| -> Vec<_> {
        let numbered = (1..=drawn).zip(runs);
        numbered
            .map(|(n, r)| Layer {
                name: format!("run {n}"),
                grid: &r.grid,
                values: r.values[variable].view(),
            })
            .collect()
    };
    Ok(html! {
        h2 { "Data" }
        @for file in &outcome.settings.data.files { div.note { code { (file.display()) } } }
        div.scroll { table {
            tr { @for heading in ["Variable", "In the file", "Used", "Missing", "Outliers", "Noise"] { th { (heading) } } }
            @for variable in &outcome.data.variables {
                tr {
                    td { code { (variable.name) } }
                    td { (variable.label) }
                    @for count in [variable.used, variable.missing, variable.outliers] { td { (count) } }
                    td { @if let Some(noise) = &variable.noise { (noise) } @else { "not estimated" } }
                }
            }
        } }
        @for note in outcome.data.notes.iter().chain(&outcome.data.findings()) { div.note { (note) } }
        @if drawn < runs.len() { p.note { "The first " (drawn) " of " (runs.len()) " runs:" } }
        div.figures {
            @for (i, variable) in dataset.variables().iter().enumerate() {
                (plots::layers(&variable.label, dataset.axes(), &layers(i))?)
            }
        }
    })
}

/// Text in which backticks mark code.
fn with_code(text: &str) -> Markup {
    html! { @for (i, part) in text.split('`').enumerate() { @if i % 2 == 1 { code { (part) } } @else { (part) } } }
}

/// The equations in MathML, which browsers draw by themselves.
fn typeset(model: &Model) -> Result<Markup, Error> {
    let mathml = |latex: &str| {
        let (storage, mut text) = (pulldown_latex::Storage::new(), String::new());
        let parser = pulldown_latex::Parser::new(latex, &storage);
        let written = pulldown_latex::push_mathml(&mut text, parser, Default::default());
        written.map(|()| PreEscaped(text)).map_err(|error| Error::Report(error.to_string()))
    };
    Ok(html! { @for equation in &model.equations { div.math { (mathml(&equation.latex)?) } } })
}
