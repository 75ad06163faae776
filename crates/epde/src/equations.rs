//! Reads a model that a user typed.

use epde_core::{Model, ParseProblem, Symbols};

use crate::Error;

/// A model that has one equation for each field.
pub(crate) fn parse_model(symbols: &Symbols, text: &str) -> Result<Model, Error> {
    let model = symbols.parse_model(text).map_err(|mut error| {
        if let ParseProblem::UnknownName { name, hint } = &mut error.problem
            && let Some((field, _)) =
                name.rsplit_once('_').filter(|(field, _)| !symbols.variables.iter().any(|own| own == field))
            && error.text.trim_start().starts_with(name.as_str())
        {
            *hint = format!(
                "{} If nobody measured {field}, pass --hidden {field}",
                hint.trim_end_matches('.').to_owned() + if hint.ends_with('?') { "" } else { "." }
            );
        }
        error
    })?;
    let mut fields: Vec<usize> = model.equations().iter().map(|equation| equation.field).collect();
    fields.sort_unstable();
    if fields.is_empty() || !fields.into_iter().eq(0..symbols.fields) {
        let fields = symbols.variables[..symbols.fields].join(", ");
        return Err(Error::IncompleteModel { text: text.to_owned(), fields });
    }
    Ok(model)
}
