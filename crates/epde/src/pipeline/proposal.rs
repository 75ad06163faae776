//! Reads the models that a user proposes.

use epde_core::{Equation, ParseError, ParseProblem, Symbols};
use epde_data::Axis;

use crate::Error;
use crate::config::Fit;

/// The most names in one equation that may stand for constants.
const MOST_CONSTANTS: usize = 64;

/// Each proposed model, as one equation for each field in the order of the fields.
pub(super) fn parse(symbols: &Symbols, fit: &Fit) -> Result<Vec<Vec<Equation>>, Error> {
    if let Some((name, value)) = fit.start.iter().find(|(_, value)| !value.is_finite()) {
        return Err(Error::setting(format!("fit.start.{name}"), value, "a finite number"));
    }
    let mut named = Vec::new();
    let mut models = Vec::new();
    for text in &fit.candidates {
        let mut equations = Vec::new();
        for text in equation_texts(text) {
            let (equation, constants) = parse_equation(symbols, text, fit)?;
            tracing::info!("the constants in `{text}` are {constants:?}");
            named.extend(constants);
            equations.push(equation);
        }
        models.push(one_for_each_field(symbols, text, equations)?);
    }
    match fit.start.keys().find(|name| !named.contains(name)) {
        Some(name) => {
            Err(Error::setting("fit.start", format!("`{name}`"), "a constant of a proposed equation"))
        }
        None => Ok(models),
    }
}

/// The equations of a model's text.
pub(crate) fn equation_texts(model: &str) -> impl Iterator<Item = &str> {
    model.split(';').map(str::trim).filter(|text| !text.is_empty())
}

/// The equations of this text in the order of the fields, if each field has one.
pub(crate) fn one_for_each_field(
    symbols: &Symbols,
    text: &str,
    mut equations: Vec<Equation>,
) -> Result<Vec<Equation>, Error> {
    equations.sort_by_key(|equation| equation.field);
    if equations.is_empty() || !equations.iter().map(|equation| equation.field).eq(0..symbols.fields) {
        let fields = symbols.variables[..symbols.fields].join(", ");
        return Err(Error::IncompleteModel { text: text.to_owned(), fields });
    }
    Ok(equations)
}

/// The equation, and the names in it that the data lack and that so stand for constants.
fn parse_equation(symbols: &Symbols, text: &str, fit: &Fit) -> Result<(Equation, Vec<String>), ParseError> {
    let mut names: Vec<String> = Vec::new();
    loop {
        // Distinct values keep `(a - b)*u` and `(a - 1)*u` from vanishing.
        let start =
            |i: usize, name: &String| fit.start.get(name).copied().unwrap_or(1.0 + (i + 1) as f64 / 256.0);
        let values: Vec<_> =
            names.iter().enumerate().map(|(i, name)| (name.as_str(), start(i, name))).collect();
        let error = match symbols.parse_equation_with(text, &values) {
            Ok(equation) => return Ok((equation, names)),
            Err(error) => error,
        };
        let is_call = text[error.span.end..].trim_start().starts_with('(');
        match &error.problem {
            ParseProblem::UnknownName { name, .. }
                if !is_call && names.len() < MOST_CONSTANTS && is_free(symbols, name) =>
            {
                names.push(name.clone());
            }
            _ => return Err(error),
        }
    }
}

/// A name that reads as an axis, a derivative or a variable in other capitals is a slip, not a constant.
fn is_free(symbols: &Symbols, name: &str) -> bool {
    let are_axes = |letters: &str| letters.chars().all(|letter| Axis::from_letter(letter).is_some());
    name.parse::<Axis>().is_err()
        && !name.rsplit_once('_').is_some_and(|(_, letters)| are_axes(letters))
        && !symbols.variables.iter().any(|variable| variable.eq_ignore_ascii_case(name))
}
