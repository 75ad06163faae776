//! What the caller already knows about the equations.

use std::ops::RangeInclusive;

use super::limits::Limits;
use crate::{Equation, Expr, Jet, Leaf, Term, Token};

/// A bound on a coefficient.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// Above zero.
    Positive,
    /// Below zero.
    Negative,
}

/// What is known about one field's equation. Terms match whatever their inner constants.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Knowledge {
    /// The left-hand side.
    pub lhs: Option<Term>,
    /// Terms that the right-hand side holds.
    pub required: Vec<Term>,
    /// Terms that it does not hold.
    pub forbidden: Vec<Term>,
    /// Terms that it holds with exactly these coefficients.
    pub pinned: Vec<(Term, f64)>,
    /// The signs that these terms' coefficients have, if it holds them.
    pub signs: Vec<(Term, Sign)>,
    /// Equations that the search fits first. Their terms join the pool.
    pub starts: Vec<Equation>,
    /// The forms that its other terms may have.
    pub limits: Limits,
}

/// A derivative that was measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Measured {
    /// The derivative.
    pub derivative: Jet,
    /// The input that holds it, by position. It stands in for the derivative and for those above it,
    /// and is no token of its own.
    pub input: usize,
}

impl Knowledge {
    /// Nothing is known.
    pub(crate) const NONE: &Self = &Self {
        lhs: None,
        required: Vec::new(),
        forbidden: Vec::new(),
        pinned: Vec::new(),
        signs: Vec::new(),
        starts: Vec::new(),
        limits: Limits::NONE,
    };

    /// The terms that every equation holds.
    pub fn certain(&self) -> impl Iterator<Item = &Term> {
        self.required.iter().chain(self.pinned.iter().map(|(term, _)| term))
    }

    /// Every term that is named.
    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        self.certain().chain(&self.lhs).chain(self.starts.iter().flat_map(Equation::terms))
    }

    /// The left-hand sides to search, each with the derivative whose pool serves it.
    ///
    /// The pinned terms move to the left and form one token with it, so no fit needs to know of them.
    pub(super) fn leads(&self, field: usize, orders: RangeInclusive<u8>) -> Vec<(Term, Jet)> {
        self.plain_leads(field, orders).into_iter().map(|(lhs, lead)| (self.with_pins(&lhs), lead)).collect()
    }

    fn plain_leads(&self, field: usize, orders: RangeInclusive<u8>) -> Vec<(Term, Jet)> {
        let lead = |order: u8| Jet::along(field, 0, order);
        let Some(lhs) = &self.lhs else {
            return orders.map(|order| (lead(order).into(), lead(order))).collect();
        };
        // A left-hand side without the first axis's derivative may have any of them opposite.
        let order = lhs.expr().jets().iter().map(|jet| jet.orders[0]).max().filter(|&order| order > 0);
        vec![(lhs.clone(), lead(order.unwrap_or(orders.end() + 1)))]
    }

    fn with_pins(&self, lhs: &Term) -> Term {
        if self.pinned.is_empty() {
            return lhs.clone();
        }
        let moved = self.pinned.iter().map(|(term, value)| Expr::product([(-value).into(), term.expr()]));
        Token::new(Expr::sum(moved.chain([lhs.expr()])), &[]).into()
    }

    /// An equation of the caller's in the form that the search uses.
    pub fn folded(&self, equation: &Equation) -> Equation {
        let free =
            equation.rhs.iter().filter(|(_, term)| self.pinned.iter().all(|(pinned, _)| pinned != term));
        Equation { field: equation.field, lhs: self.with_pins(&equation.lhs), rhs: free.cloned().collect() }
    }

    /// The equation with its pinned terms back on the right, after the others.
    pub fn unfolded(&self, equation: &Equation, highest: u8) -> Equation {
        let mut leads = self.plain_leads(equation.field, 1..=highest).into_iter();
        let Some((lhs, _)) = leads.find(|(lhs, _)| self.with_pins(lhs) == equation.lhs) else {
            return equation.clone();
        };
        let pins = self.pinned.iter().map(|(term, value)| (*value, term.clone()));
        Equation { field: equation.field, lhs, rhs: equation.rhs.iter().cloned().chain(pins).collect() }
    }

    /// Whether it settles which terms may stand on the left.
    pub fn limits_lhs(&self) -> bool {
        self.lhs.is_some() || !self.pinned.is_empty()
    }

    /// The equation with the required terms alone.
    pub fn bare(&self, field: usize, lhs: &Term) -> Equation {
        Equation {
            field,
            lhs: lhs.clone(),
            rhs: self.required.iter().map(|term| (1.0, term.clone())).collect(),
        }
    }

    /// The required terms, with the constants that `current` gives them, then the open terms of
    /// the pool, and then any others of `current`.
    pub fn arrange(&self, pool: &[Term], current: &Equation) -> Vec<Term> {
        let own = || current.rhs.iter().map(|(_, term)| term);
        let required =
            self.required.iter().map(|term| own().find(|own| own.shape() == term.shape()).unwrap_or(term));
        let others = own().filter(|term| self.leaves_open(term) && !pool.contains(term));
        required.chain(pool).chain(others).cloned().collect()
    }

    /// Whether the search is free to add or drop this term.
    pub fn leaves_open(&self, term: &Term) -> bool {
        self.limits.allows(term)
            && !self
                .certain()
                .chain(&self.forbidden)
                .chain(&self.lhs)
                .any(|known| known.shape() == term.shape())
    }

    /// Whether a term is no operator, or one of whose components nothing is known.
    pub(super) fn leaves_whole(&self, term: &Term) -> bool {
        let is_open =
            |(_, part): &(f64, Term)| self.leaves_open(part) && self.signs.iter().all(|(own, _)| own != part);
        term.principal().is_none() || term.components().iter().all(is_open)
    }

    /// Whether an equation agrees with all that is known.
    pub fn admits(&self, equation: &Equation) -> bool {
        let pinned = |(term, value): &(Term, f64)| {
            equation.coefficient(term).is_some_and(|own| (own - value).abs() <= 1e-9 * value.abs())
        };
        let plain = self.pinned.iter().all(pinned);
        let lhs = |lhs: &Term| self.with_pins(lhs) == equation.lhs || (plain && *lhs == equation.lhs);
        self.lhs.as_ref().map_or(plain || equation.lhs.as_jet().is_none(), lhs)
            && self.required.iter().all(|term| equation.coefficient(term).is_some())
            && equation.rhs.iter().all(|(coefficient, term)| self.allows(term, *coefficient))
    }

    /// Whether a right-hand side may hold a term with this coefficient.
    pub fn allows(&self, term: &Term, coefficient: f64) -> bool {
        let is_it = |known: &Term| known.shape() == term.shape();
        !self.forbidden.iter().any(is_it)
            && self
                .signs
                .iter()
                .all(|(known, sign)| !is_it(known) || (coefficient > 0.0) == (*sign == Sign::Positive))
    }

    /// What makes this knowledge impossible to meet, if anything does.
    pub fn contradiction(&self) -> Option<&'static str> {
        let named: Vec<Term> = self.certain().chain(&self.lhs).map(Term::shape).collect();
        if (1..named.len()).any(|i| named[..i].contains(&named[i])) {
            Some("a term is named twice among an equation's left-hand side, required terms and pinned terms")
        } else if self.forbidden.iter().any(|term| named.contains(&term.shape())) {
            Some("a term is both forbidden and required")
        } else if self.pinned.iter().any(|(_, value)| !value.is_finite()) {
            Some("a pinned coefficient is not a finite number")
        } else {
            None
        }
    }
}

impl Measured {
    /// The expression with measured derivatives in place of computed ones.
    pub fn applied(all: &[Self], expr: &Expr) -> Expr {
        let lowest =
            |jet: Jet| all.iter().filter_map(|one| one.replace(jet)).min_by_key(|jet| jet.orders.total());
        expr.evaluate(&|leaf| {
            if let Leaf::Jet(jet) = leaf { lowest(jet).unwrap_or(jet).into() } else { leaf.into() }
        })
    }

    /// The jet as a derivative of the input, if it is this derivative or one above it.
    fn replace(self, jet: Jet) -> Option<Jet> {
        let mut orders = jet.orders;
        for (order, measured) in orders.0.iter_mut().zip(self.derivative.orders.0) {
            *order = order.checked_sub(measured)?;
        }
        (jet.variable == self.derivative.variable).then_some(Jet { variable: self.input, orders })
    }
}
