//! What the names in a text stand for.

use epde_data::Axis;
use epde_diff::Orders;

use crate::{Expr, Jet, Leaf, Symbols};

/// The highest order of a derivative along one axis.
const MAX_ORDER: u8 = 16;
/// The most parameters in one text.
const MAX_PARAMETERS: usize = 256;

/// The names of a problem, and those that a text adds to them.
pub(super) struct Names<'a> {
    pub symbols: &'a Symbols,
    /// The names that stand for slots, by position.
    pub parameters: Vec<String>,
    pub abbreviations: Vec<(String, Expr)>,
    /// The whole text, if an unknown name in it is a new parameter.
    pub open: Option<&'a str>,
}

impl<'a> Names<'a> {
    /// The problem's names and these parameters, and no others.
    pub fn closed(symbols: &'a Symbols, parameters: &[&str]) -> Self {
        let parameters = parameters.iter().map(ToString::to_string).collect();
        Self { symbols, parameters, abbreviations: Vec::new(), open: None }
    }

    /// What a name stands for, if it is known.
    pub fn get(&self, name: &str) -> Option<Expr> {
        let variable = |name: &str| self.symbols.variables.iter().position(|other| other == name);
        let derivative = || {
            let (base, letters) = name.rsplit_once('_').filter(|(_, letters)| !letters.is_empty())?;
            let orders = letters.chars().try_fold(Orders::NONE, |orders, letter| {
                self.axis(letter).filter(|&a| orders[a] < MAX_ORDER).map(|a| orders.with(a, orders[a] + 1))
            })?;
            Some(Jet { variable: variable(base)?, orders })
        };
        let leaf = (variable(name).map(Jet::of).or_else(derivative).map(Leaf::Jet))
            .or_else(|| name.parse().ok().and_then(|letter| self.axis(letter)).map(Leaf::Coordinate))
            .or_else(|| self.parameters.iter().position(|other| other == name).map(Leaf::Slot));
        let abbreviation =
            || self.abbreviations.iter().find(|(other, _)| other == name).map(|(_, expr)| expr.clone());
        leaf.map(Expr::from)
            .or_else(abbreviation)
            .or_else(|| (name == "pi").then(|| std::f64::consts::PI.into()))
    }

    /// The same, or else a new parameter if the name may be one.
    pub fn get_or_add(&mut self, name: &str) -> Option<Expr> {
        if self.get(name).is_none() && self.is_free(name) && self.parameters.len() < MAX_PARAMETERS {
            self.parameters.push(name.to_owned());
        }
        self.get(name)
    }

    /// Whether an unknown name may be a parameter or an abbreviation. It is a slip if it reads as a derivative,
    /// as a coordinate of a field, or as a variable in other capitals that the text never spells rightly.
    pub fn is_free(&self, name: &str) -> bool {
        let Some(text) = self.open else { return false };
        let Symbols { axes, variables, .. } = self.symbols;
        let is_derivative = name.rsplit_once('_').is_some_and(|(base, letters)| {
            let of_variable = variables.iter().any(|variable| variable == base);
            letters.chars().all(|c| self.axis(c).is_some() || (of_variable && Axis::from_letter(c).is_some()))
        });
        let is_misspelt = |variable: &String| {
            variable.eq_ignore_ascii_case(name)
                && !text.split(|c| !is_part_of_name(c)).any(|word| word == variable)
        };
        let is_coordinate = axes.len() > 1 && name.parse().ok().and_then(Axis::from_letter).is_some();
        !(is_derivative || is_coordinate || name == "t" || variables.iter().any(is_misspelt))
    }

    /// What the writer of an unknown name may have meant.
    pub fn like(&self, name: &str) -> Vec<String> {
        let Symbols { axes, variables, .. } = self.symbols;
        let order = name.rsplit_once('_').map_or(1, |(_, letters)| letters.len().clamp(1, MAX_ORDER.into()));
        let along =
            |v: &String| axes.iter().map(|a| format!("{v}_{}", a.to_string().repeat(order))).collect();
        let derivatives = variables.iter().flat_map::<Vec<_>, _>(along);
        let others = axes.iter().map(ToString::to_string).chain(self.parameters.iter().cloned());
        variables.iter().cloned().chain(derivatives).chain(others).collect()
    }

    fn axis(&self, letter: char) -> Option<usize> {
        self.symbols.axes.iter().position(|axis| axis.letter() == letter)
    }
}

pub(super) fn is_part_of_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
