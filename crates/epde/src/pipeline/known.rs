//! Reads what the user knows about the equations.

use std::collections::BTreeMap;

use epde_core::{Symbols, Term};
use epde_infer::{Knowledge, Measured, Sign};

use crate::Error;
use crate::config::Known;

/// What is known about each field's equation, in the order of the fields.
pub(super) fn knowledge(symbols: &Symbols, known: &Known) -> Result<Vec<Knowledge>, Error> {
    let mut all = vec![Knowledge::default(); symbols.fields];
    let terms = |texts: &[String]| {
        texts.iter().map(|text| symbols.parse_term(text)).collect::<Result<Vec<Term>, _>>()
    };
    for (field, text) in by_field(symbols, "lhs", &known.lhs)? {
        let lhs = symbols.parse_term(text)?;
        if !lhs.expr().jets().iter().any(|jet| jet.variable == field) {
            return Err(Error::setting("known.lhs", format!("`{text}`"), "a term that holds its field"));
        }
        all[field].lhs = Some(lhs);
    }
    for (field, texts) in by_field(symbols, "required", &known.required)? {
        all[field].required = terms(texts)?;
    }
    for (field, texts) in by_field(symbols, "forbidden", &known.forbidden)? {
        all[field].forbidden = terms(texts)?;
    }
    for (field, pins) in by_field(symbols, "pinned", &known.pinned)? {
        for (text, &value) in pins {
            all[field].pinned.push((symbols.parse_term(text)?, value));
        }
    }
    for (key, table, sign) in
        [("positive", &known.positive, Sign::Positive), ("negative", &known.negative, Sign::Negative)]
    {
        for (field, texts) in by_field(symbols, key, table)? {
            all[field].signs.extend(terms(texts)?.into_iter().map(|term| (term, sign)));
        }
    }
    for text in &known.starts {
        let equation = symbols.parse_equation(text)?;
        all[equation.field].starts.push(equation);
    }
    Ok(all)
}

/// The entries of a table, each with the position of the field that it names.
fn by_field<'a, T>(
    symbols: &Symbols,
    key: &str,
    table: &'a BTreeMap<String, T>,
) -> Result<Vec<(usize, &'a T)>, Error> {
    let fields = &symbols.variables[..symbols.fields];
    let entry = |(name, value): (&String, &'a T)| {
        let unknown = || {
            Error::setting(
                format!("known.{key}"),
                format!("set for `{name}`"),
                format!("for a field: {}", fields.join(", ")),
            )
        };
        Ok((fields.iter().position(|field| field == name).ok_or_else(unknown)?, value))
    };
    table.iter().map(entry).collect()
}

pub(super) fn measured(symbols: &Symbols, known: &Known) -> Result<Vec<Measured>, Error> {
    let one = |(text, name): (&String, &String)| {
        let derivative = symbols
            .parse_term(text)?
            .as_jet()
            .filter(|jet| jet.is_derivative() && jet.variable < symbols.fields);
        let input = symbols
            .variables
            .iter()
            .position(|variable| variable == name)
            .filter(|&input| input >= symbols.fields);
        let expected = "a field's derivative with the name of an input; declare the input with --inputs";
        let (derivative, input) = derivative
            .zip(input)
            .ok_or_else(|| Error::setting("known.measured", format!("`{text} = {name}`"), expected))?;
        Ok(Measured { derivative, input })
    };
    known.measured.iter().map(one).collect()
}
