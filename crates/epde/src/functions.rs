//! Unknown functions in a model's text, such as `D(x)` and `s(x, y)`. To the notation each is one more input.

use epde_core::{Function, Symbols};
use epde_data::Axis;

use crate::Error;

/// A model's text, taken apart.
pub(crate) struct Functions {
    /// Each function's name and the positions of its axes.
    pub declared: Vec<(String, Vec<usize>)>,
    /// The equations, with the bare name in place of each function.
    pub equations: String,
    /// The statements that give a function a formula, in the same way.
    pub formulas: Vec<String>,
}

impl Functions {
    /// Those of a text, after any that are `declared` already. A name with axes in brackets is a function, unless it is
    /// a variable or a function of the notation.
    pub fn of(symbols: &Symbols, text: &str, mut declared: Vec<(String, Vec<usize>)>) -> Result<Self, Error> {
        let (mut equations, mut formulas) = (Vec::new(), Vec::new());
        for statement in text.split(';') {
            let (mut bare, mut rest, mut defines) = (String::new(), statement, false);
            while let Some((before, after)) = rest.split_once('(') {
                let name =
                    before.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
                let (inside, beyond) = after.split_once(')').unwrap_or_default();
                bare += before;
                let Some(axes) = axes_of(symbols, inside).filter(|_| is_new(symbols, name)) else {
                    bare.push('(');
                    rest = after;
                    continue;
                };
                defines |= bare.trim() == name && beyond.trim_start().starts_with('=');
                let name = name
                    .rsplit_once('_')
                    .filter(|(_, end)| end.chars().all(is_axis))
                    .map_or(name, |own| own.0);
                match declared.iter().find(|(own, _)| own == name) {
                    Some((_, own)) if *own != axes => {
                        return Err(Error::setting(
                            name,
                            "a function of different axes in two places",
                            "one function",
                        ));
                    }
                    Some(_) => {}
                    None => declared.push((name.to_owned(), axes)),
                }
                rest = beyond;
            }
            if defines { &mut formulas } else { &mut equations }.push(bare + rest);
        }
        Ok(Self { declared, equations: equations.join(";"), formulas })
    }

    /// The names, with an input for each function.
    pub fn symbols(&self, symbols: &Symbols) -> Symbols {
        let mut symbols = symbols.clone();
        symbols.variables.extend(self.declared.iter().map(|(name, _)| name.clone()));
        symbols
    }
}

/// A function's name with its axes, as in `s(x, y)`.
pub(crate) fn label(name: &str, axes: impl IntoIterator<Item = Axis>) -> String {
    format!("{name}({})", Vec::from_iter(axes.into_iter().map(|axis| axis.to_string())).join(", "))
}

fn is_axis(letter: char) -> bool {
    Axis::from_letter(letter).is_some()
}

/// The positions of the axes that a list names, in order, if it is nothing else.
fn axes_of(symbols: &Symbols, list: &str) -> Option<Vec<usize>> {
    let position = |name: &str| symbols.axes.iter().position(|axis| axis.to_string() == name.trim());
    let axes: std::collections::BTreeSet<usize> = list.split(',').map(position).collect::<Option<_>>()?;
    Some(axes.into_iter().collect())
}

/// Anything longer than a symbol with an index, such as `D` or `k2`, is more likely a function that was mistyped.
fn is_new(symbols: &Symbols, name: &str) -> bool {
    let base = name.split('_').next().unwrap_or_default();
    let is_symbol =
        base.trim_end_matches(|c: char| c.is_ascii_digit()).chars().count() == 1 || GREEK.contains(&base);
    let is_known =
        Function::ALL.iter().any(|function| function.name() == name) || symbols.parse_term(name).is_ok();
    is_symbol && !is_known && name.starts_with(char::is_alphabetic)
}

const GREEK: [&str; 12] =
    ["alpha", "beta", "gamma", "delta", "epsilon", "eta", "kappa", "lambda", "mu", "nu", "rho", "sigma"];
