//! Reads the models that a user proposes.

use std::ops::RangeInclusive;

use epde_core::{Jet, Model, Symbols};

use crate::Error;
use crate::config::Fit;
use crate::equations::parse_model;

/// A proposed model, with its bounds and its starts in place.
pub(super) struct Proposal {
    pub typed: String,
    pub model: Model,
    /// For each parameter, the start that the user gave.
    pub starts: Vec<Option<f64>>,
}

/// Each proposed model.
pub(super) fn parse(symbols: &Symbols, fit: &Fit) -> Result<Vec<Proposal>, Error> {
    if let Some((name, value)) = fit.start.iter().find(|(_, value)| !value.is_finite()) {
        return Err(Error::setting(format!("fit.start.{name}"), value, "a finite number"));
    }
    let models =
        fit.candidates.iter().map(|text| parse_model(symbols, text)).collect::<Result<Vec<_>, _>>()?;
    let bounds = fit.bounds.iter().map(|text| bounds(text)).collect::<Result<Vec<_>, _>>()?;
    let names =
        || models.iter().flat_map(Model::parameters).filter_map(|parameter| parameter.name.as_deref());
    let mentions = (fit.start.keys().map(|name| ("fit.start", name.as_str())))
        .chain(fit.per_run.iter().map(|name| ("fit.per_run", name.as_str())))
        .chain(bounds.iter().map(|(name, _)| ("fit.bounds", *name)));
    if let Some((key, name)) = mentions.into_iter().find(|(_, name)| !names().any(|own| own == *name)) {
        return Err(Fit::no_such_parameter(key, name, names()));
    }
    if let Some((name, range)) =
        bounds.iter().find(|(name, range)| fit.start.get(*name).is_some_and(|v| !range.contains(v)))
    {
        let expected = format!("within its bounds, from {} to {}", range.start(), range.end());
        return Err(Error::setting(format!("fit.start.{name}"), fit.start[*name], expected));
    }
    let proposal = |(model, typed): (Model, &String)| {
        let start = |name: &Option<String>| fit.start.get(name.as_ref()?).copied();
        let model = model.with_table(|table| {
            for parameter in table {
                let name = parameter.name.as_deref().unwrap_or_default();
                parameter.per_run = fit.per_run.iter().any(|own| own == name);
                parameter.value = start(&parameter.name).unwrap_or(parameter.value);
                if let Some((_, range)) = bounds.iter().rfind(|(own, _)| *own == name) {
                    parameter.bounds = range.clone();
                }
            }
        });
        let starts = model.parameters().iter().map(|parameter| start(&parameter.name)).collect();
        Proposal { typed: typed.clone(), model, starts }
    };
    Ok(models.into_iter().zip(&fit.candidates).map(proposal).collect())
}

/// The proposed models for the engine, which takes equations in the order of their fields.
pub(super) fn in_order(symbols: &Symbols, fit: &Fit) -> Result<Vec<Proposal>, Error> {
    let reordered = |Proposal { typed, model, .. }: Proposal| {
        let mut fields = model.equations().iter().map(|equation| equation.field);
        let abbreviates = |left: &str| {
            left.trim().chars().all(|c| c.is_alphanumeric() || c == '_') && symbols.parse_term(left).is_err()
        };
        let statements = typed.split(';').filter_map(|text| Some((text.split_once('=')?.0, text)));
        let mut statements: Vec<_> = statements
            .map(|(left, text)| (if abbreviates(left) { None } else { fields.next() }, text))
            .collect();
        statements.sort_by_key(|(field, _)| *field);
        statements.iter().map(|(_, text)| text.trim()).collect::<Vec<_>>().join("; ")
    };
    parse(
        symbols,
        &Fit { candidates: parse(symbols, fit)?.into_iter().map(reordered).collect(), ..fit.clone() },
    )
}

/// The states that `fit.initial` gives.
pub(super) fn initial(symbols: &Symbols, fit: &Fit) -> Result<Vec<(Jet, f64)>, Error> {
    let mut states: Vec<(Jet, f64)> = Vec::new();
    for text in &fit.initial {
        let equation = symbols.parse_equation(text)?;
        let is_number = equation.rhs.iter().all(|(_, term)| term.expr().is_constant());
        let value: f64 =
            equation.rhs.iter().map(|(value, term)| value * term.expr().evaluate(&|_| f64::NAN)).sum();
        let jet = equation
            .lhs
            .as_jet()
            .filter(|jet| is_number && value.is_finite() && states.iter().all(|(own, _)| own != jet));
        let expected = "the only number for a field or one of its time derivatives, as in u=1";
        states.push((
            jet.ok_or_else(|| Error::setting("fit.initial", format!("`{text}`"), expected))?,
            value + 0.0,
        ));
    }
    Ok(states)
}

/// Parses `K=0:10`, in which either end may be left out. A pair in brackets is the same.
fn bounds(text: &str) -> Result<(&str, RangeInclusive<f64>), Error> {
    let parse = || {
        let (name, range) = text.split_once('=')?;
        let (low, high) = range.trim().trim_matches(['[', ']']).split_once([':', ','])?;
        let end = |text: &str, open: f64| {
            if ["", "null"].contains(&text.trim()) { Some(open) } else { text.trim().parse().ok() }
        };
        let (low, high) = (end(low, f64::NEG_INFINITY)?, end(high, f64::INFINITY)?);
        (low < high).then_some((name.trim(), low..=high))
    };
    parse().ok_or_else(|| {
        Error::setting("fit.bounds", format!("`{text}`"), "like K=0:10 or k=0:, with the lower end first")
    })
}
