//! The equations and the tables of a report.

use maud::{Markup, PreEscaped, html};

use super::chart::{Chart, DATA, MODEL, Mark, Scale, key};
use super::solutions::{Solved, listed};
use crate::outcome::{FittedEquation, Model, Parameter, Quantity, SindySummary, significant};
use crate::{Error, Outcome};

/// The equations in MathML, which browsers draw by themselves. Each term is an element of its own, so that lines wrap.
pub fn typeset(model: &Model) -> Result<Markup, Error> {
    let mathml = |latex: &str| {
        let (storage, mut text, latex) =
            (pulldown_latex::Storage::new(), String::new(), format!("{{}}{latex}"));
        let written = pulldown_latex::push_mathml(
            &mut text,
            pulldown_latex::Parser::new(&latex, &storage),
            Default::default(),
        );
        written.map(|()| PreEscaped(text)).map_err(|error| Error::Report(error.to_string()))
    };
    Ok(
        html! { @for equation in &model.equations { div.math { @for term in summands(&equation.latex) { (mathml(term)?) " " } } } },
    )
}

/// LaTeX, cut before each sign that stands outside all brackets.
fn summands(latex: &str) -> Vec<&str> {
    let (mut depth, mut cuts) = (0, vec![0]);
    for (place, character) in latex.char_indices() {
        let rest = &latex[place..];
        depth += i32::from(character == '{' || rest.starts_with(r"\left"))
            - i32::from(character == '}' || rest.starts_with(r"\right"));
        cuts.extend((depth == 0 && (rest.starts_with(" + ") || rest.starts_with(" - "))).then_some(place));
    }
    cuts.push(latex.len());
    cuts.windows(2).map(|ends| &latex[ends[0]..ends[1]]).collect()
}

pub fn terms(equation: &FittedEquation, shares: &[f64]) -> Markup {
    let cells = |quantity: &Quantity| html! { td { (quantity) } td { (quantity.interval_text().unwrap_or_default()) } };
    html! {
        div.scroll { table {
            tr { th { "Term of " code { (equation.lhs) } } th { "Coefficient" } th { "95% interval" } th { @if shares.iter().any(|share| share.is_finite()) { "Share" } } }
            @for (i, term) in equation.terms.iter().enumerate() {
                tr {
                    td { code { (term.rounded) } }
                    (cells(&term.coefficient))
                    td {
                        @if let Some(share) = shares.get(i).filter(|share| share.is_finite()) {
                            meter value=(share) {} (significant(100.0 * share, 2)) "%"
                        }
                    }
                }
                @for constant in &term.constants { tr { td.note { "constant inside it" } (cells(constant)) td {} } }
            }
        } }
    }
}

/// The numbers that the user named, and what a reader has to know of them.
pub fn parameters(model: &Model) -> Markup {
    let derived = model.fit.iter().flat_map(|fit| &fit.derived);
    let all: Vec<&Parameter> = model.parameters.iter().chain(derived).collect();
    html! {
        @if !all.is_empty() {
            div.scroll { table {
                tr { th { "Parameter" } th { "Value" } th { "95% interval" } }
                @for own in all { tr { td { code { (own.label()) } } td { (own.quantity()) } td { (own.interval_text()) } } }
            } }
        }
        @for sentence in model.remarks() { p { (sentence) } }
    }
}

/// The front and the rivals, with a button for each model that was solved. The first of those is chosen.
pub fn models(outcome: &Outcome, solved: &[Solved]) -> Result<Markup, Error> {
    Ok(html! {
        p.note { (outcome.legend()) @if solved.len() > 1 { " Choose a model to see its solution below." } }
        div.scroll { table {
            tr { th {} th { "Size" } th { "Misfit" } th { "Model" } th {} }
            @for (number, model) in listed(outcome).into_iter().enumerate() {
                tr.recommended[outcome.recommends(model)] {
                    td {
                        @if let Some(place) = solved.iter().position(|own| own.number == number) {
                            input type="radio" name="model" id={ "m" (number) } checked[place == 0] aria-label=(model);
                        }
                    }
                    td { (model.complexity) }
                    td { @if let Some(misfit) = model.misfit { (significant(misfit, 3)) } }
                    td { label for={ "m" (number) } { (typeset(model)?) } }
                    td.note { @if outcome.recommends(model) { "recommended" } @else if outcome.rivals.contains(model) { "rival" } }
                }
            }
        } }
    })
}

/// Misfit against size.
pub fn front(outcome: &Outcome, solved: &[Solved]) -> Result<Markup, Error> {
    let point = |model: &Model| [model.complexity, model.misfit.map_or(f64::NAN, f64::log10)];
    let points = Vec::from_iter(listed(outcome).into_iter().map(point));
    let side = |side: usize| points.iter().map(move |point| point[side]);
    let (x, y) = (Scale::around("size", side(0)), Scale::decades("misfit", side(1)));
    let models =
        solved.iter().map(|own| (own.number, vec![Mark::Dots(vec![point(own.model)], MODEL)])).collect();
    let caption = html! { "Lower is better, and left is simpler. " (key(MODEL, "the chosen model")) };
    Chart { x, y, marks: vec![Mark::Dots(points.clone(), DATA)], models }.figure(caption, None)
}

pub fn regression(sindy: &SindySummary) -> Markup {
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

pub fn data(outcome: &Outcome) -> Markup {
    html! {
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
    }
}
