//! The terms and factors whose numbers several equations share.

use std::fmt;

use epde_core::{Model, Part, Symbols, number_text, shared_parts};
use epde_infer::Estimate;
use serde::{Deserialize, Serialize};

use super::Quantity;

/// A term or a factor that stands in several equations, and whose numbers were fitted once for all of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shared {
    /// The factor, or the term with the magnitude of its coefficient. Its numbers are rounded.
    pub rounded: String,
    /// The fields of those equations.
    pub fields: Vec<String>,
}

impl Shared {
    /// The parts of a discovered model whose fitted numbers are the very same.
    pub(super) fn all(symbols: &Symbols, estimates: &[Estimate]) -> Vec<Self> {
        let model = Model::free(estimates.iter().map(|own| own.equation.clone()).collect());
        let errors =
            estimates.iter().flat_map(|own| own.errors.iter().chain(own.constant_errors.iter().flatten()));
        let (values, errors) = (model.values(), Vec::from_iter(errors.copied()));
        if errors.len() != values.len() || estimates.iter().any(|own| own.named.is_some()) {
            return Vec::new();
        }
        let is_one = |a: usize, b: usize| values[a].abs() == values[b].abs() && errors[a] > 0.0;
        let shared = |parts: Vec<Part>| {
            let rounded = |&slot: &usize| Quantity::new(values[slot], Some(errors[slot])).rounded();
            let numbers = Vec::from_iter(parts[0].slots.iter().map(rounded));
            let (coefficient, constants) = numbers.split_at(parts[0].summand.iter().count());
            let mut factors = Vec::from_iter(coefficient.iter().map(|value| number_text(value.abs())));
            let term = parts[0].term.with_constants(constants);
            factors.extend((!term.factors().is_empty()).then(|| symbols.term_text(&term)));
            let field = |part: &Part| symbols.variables[estimates[part.equation].equation.field].clone();
            let mut fields = Vec::from_iter(parts.iter().map(field));
            fields.dedup();
            Self { rounded: factors.join("*").replace("*1/", "/"), fields }
        };
        shared_parts(model.equations(), is_one).into_iter().map(shared).collect()
    }
}

impl fmt::Display for Shared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (others, last) = self.fields.split_at(self.fields.len().saturating_sub(1));
        let (others, last) = (others.join(", "), last.concat());
        write!(
            f,
            "The equations of {others} and {last} share {}, whose numbers were fitted once.",
            self.rounded
        )
    }
}
