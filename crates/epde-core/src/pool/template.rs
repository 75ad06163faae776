//! Equations with holes, such as `u_t = -k*u + g(v)`.

use super::knowledge::Knowledge;
use super::limits::{Hole, Limits};
use crate::{Expr, Jet, Leaf, Symbols, Term};

impl Knowledge {
    /// Adds a template to the knowledge of its field. A term with a name in its coefficient is required, and one
    /// with a number is pinned. A new name with arguments is a hole, which stands for any function of those.
    ///
    /// # Errors
    /// With what the text should have been.
    pub fn add_template(all: &mut [Self], symbols: &Symbols, text: &str) -> Result<(), String> {
        let (mut wider, mut plain, mut arguments) = (symbols.clone(), String::new(), Vec::new());
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('(') {
            let stem = before.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
            let name = &before[stem.len()..];
            let is_hole = name.starts_with(char::is_alphabetic)
                && !Limits::names().contains(&name)
                && !symbols.variables.iter().any(|variable| variable == name);
            let Some((inside, after)) = after.split_once(')').filter(|_| is_hole) else {
                (plain, rest) = (plain + before + "(", after);
                continue;
            };
            if wider.variables.iter().any(|own| own == name) {
                return Err(format!("an equation that names the hole `{name}` once"));
            }
            arguments.push(inside.split(',').map(|text| leaf(symbols, text)).collect::<Result<Vec<_>, _>>()?);
            wider.variables.push(name.to_owned());
            (plain, rest) = (plain + before, after);
        }
        let model = wider.parse_model(&(plain + rest)).map_err(|error| format!("an equation; {error}"))?;
        let (true, [equation]) = (!arguments.is_empty(), model.equations()) else {
            return Err("one equation with a hole, such as `u_t = -k*u + g(v)`".into());
        };
        let hole = |jet: &Jet| jet.variable.checked_sub(symbols.variables.len());
        let holes = |term: &Term| Vec::from_iter(term.expr().jets().iter().filter_map(hole));
        let misplaced =
            || "an equation whose holes are summands of the right-hand side, or factors of those".into();
        let known =
            all.get_mut(equation.field).filter(|_| holes(&equation.lhs).is_empty()).ok_or_else(misplaced)?;
        if known.lhs.replace(equation.lhs.clone()).is_some() {
            return Err("the only template or known left-hand side of its field".into());
        }
        for ((value, term), number) in equation.rhs.iter().zip(model.numbers(0)) {
            match holes(term)[..] {
                [] if matches!(number, Expr::Number(_)) && term.constants().is_empty() => {
                    known.pinned.push((term.clone(), *value));
                }
                [] => known.required.push(term.clone()),
                [index, ..] => {
                    let carrier = term.times(&Term::from(Jet::of(symbols.variables.len() + index)).pow(-1));
                    if !holes(&carrier).is_empty() || !carrier.constants().is_empty() {
                        return Err(misplaced());
                    }
                    known.limits.holes.push(Hole { carrier, arguments: arguments[index].clone() });
                }
            }
        }
        Ok(())
    }
}

fn leaf(symbols: &Symbols, text: &str) -> Result<Leaf, String> {
    match symbols.parse_term(text).map(|term| term.expr()) {
        Ok(Expr::Leaf(leaf)) => Ok(leaf),
        _ => Err(format!(
            "an equation whose holes read variables, derivatives or coordinates, not `{}`",
            text.trim()
        )),
    }
}
