//! The user's limits on the forms of terms: their functions, their size, and the holes of a template.

use crate::{Expr, Function, Leaf, Operator, Term};

/// What a right-hand side may hold besides its required and pinned terms. By default, anything.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Limits {
    /// The only functions that terms may hold, by their [names](Self::names).
    pub functions: Option<Vec<String>>,
    /// The most symbols in one factor.
    pub size: Option<usize>,
    /// If there are any, each term must fill one of them.
    pub holes: Vec<Hole>,
}

/// A term times an unknown function, like `u*g(v)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Hole {
    /// The known part.
    pub carrier: Term,
    /// What the function reads.
    pub arguments: Vec<Leaf>,
}

impl Limits {
    pub(super) const NONE: Self = Self { functions: None, size: None, holes: Vec::new() };

    /// The functions of the notation, `power` for an exponent that is no whole number, and `ratio` for a division.
    pub fn names() -> Vec<&'static str> {
        let operators = Operator::NAMED.map(|(_, name)| name);
        Function::ALL.map(Function::name).into_iter().chain(operators).chain(["power", "ratio"]).collect()
    }

    /// Whether a term keeps to all limits.
    pub fn allows(&self, term: &Term) -> bool {
        let is_small = |size| term.factors().iter().all(|factor| factor.token.expr.size() <= size);
        self.size.is_none_or(is_small) && self.lists_functions_of(term) && self.fills_a_hole(term)
    }

    /// Whether a term holds none but the chosen functions.
    pub fn lists_functions_of(&self, term: &Term) -> bool {
        let Some(functions) = &self.functions else { return true };
        let name = |expr: &Expr| match expr {
            Expr::Call(function, _) if Function::ALL.contains(function) => Some(function.name()),
            Expr::Binary(Operator::Pow, _) => Some("power"),
            Expr::Binary(operator, _) => {
                Operator::NAMED.iter().find(|(own, _)| own == operator).map(|own| own.1)
            }
            Expr::Power(_, n) if n.fract() != 0.0 => Some("power"),
            Expr::Power(_, n) if n.0 < 0.0 => Some("ratio"),
            _ => None,
        };
        let mut open = vec![term.expr_with(|slot| Leaf::Slot(slot).into())];
        while let Some(expr) = open.pop() {
            if name(&expr).is_some_and(|name| functions.iter().all(|own| own != name)) {
                return false;
            }
            // The modulus that keeps a power defined is part of that power.
            open.extend(expr.parts().iter().map(|part| match part {
                Expr::Call(Function::Abs, base) if name(&expr) == Some("power") => (**base).clone(),
                _ => part.clone(),
            }));
        }
        true
    }

    /// Whether a term is a hole's carrier times a function of its arguments, or there is no hole.
    pub fn fills_a_hole(&self, term: &Term) -> bool {
        let fills = |Hole { carrier, arguments }: &Hole| {
            term.times(&carrier.pow(-1)).expr().leaves().iter().all(|leaf| arguments.contains(leaf))
        };
        self.holes.is_empty() || self.holes.iter().any(fills)
    }

    /// Whether a function may read a coordinate, a variable or a derivative.
    pub fn may_read(&self, leaf: Leaf) -> bool {
        self.holes.is_empty() || self.holes.iter().any(|hole| hole.arguments.contains(&leaf))
    }
}
