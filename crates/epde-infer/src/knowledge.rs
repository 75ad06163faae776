//! What the caller already knows about the equations.

use epde_core::{Equation, Expr, Jet, Term, Token};

use crate::Estimate;
use crate::structure::shape;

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
    };

    /// The terms that every equation holds.
    pub(crate) fn certain(&self) -> impl Iterator<Item = &Term> {
        self.required.iter().chain(self.pinned.iter().map(|(term, _)| term))
    }

    /// Every term that is named.
    pub(crate) fn terms(&self) -> impl Iterator<Item = &Term> {
        self.certain().chain(&self.lhs).chain(self.starts.iter().flat_map(Equation::terms))
    }

    /// The left-hand sides to search, each with the derivative whose pool serves it.
    ///
    /// The pinned terms move to the left and form one token with it, so no fit needs to know of them.
    pub(crate) fn leads(&self, field: usize, highest: u8) -> Vec<(Term, Jet)> {
        self.plain_leads(field, highest).into_iter().map(|(lhs, lead)| (self.with_pins(&lhs), lead)).collect()
    }

    fn plain_leads(&self, field: usize, highest: u8) -> Vec<(Term, Jet)> {
        let lead = |order: u8| Jet::along(field, 0, order);
        let Some(lhs) = &self.lhs else {
            return (1..=highest).map(|order| (lead(order).into(), lead(order))).collect();
        };
        // A left-hand side without the first axis's derivative may have any of them opposite.
        let order = lhs.expr().jets().iter().map(|jet| jet.orders[0]).max().filter(|&order| order > 0);
        vec![(lhs.clone(), lead(order.unwrap_or(highest + 1)))]
    }

    fn with_pins(&self, lhs: &Term) -> Term {
        if self.pinned.is_empty() {
            return lhs.clone();
        }
        let moved = self.pinned.iter().map(|(term, value)| Expr::product([(-value).into(), term.expr()]));
        Token::new(Expr::sum(moved.chain([lhs.expr()])), &[]).into()
    }

    /// An equation of the caller's in the form that the search uses.
    pub(crate) fn folded(&self, equation: &Equation) -> Equation {
        let free =
            equation.rhs.iter().filter(|(_, term)| self.pinned.iter().all(|(pinned, _)| pinned != term));
        Equation { field: equation.field, lhs: self.with_pins(&equation.lhs), rhs: free.cloned().collect() }
    }

    /// Moves the pinned terms back to the right-hand side.
    pub(crate) fn unfold(&self, estimate: &mut Estimate, highest: u8) {
        let mut leads = self.plain_leads(estimate.equation.field, highest).into_iter();
        let Some((lhs, _)) = leads.find(|(lhs, _)| self.with_pins(lhs) == estimate.equation.lhs) else {
            return;
        };
        estimate.equation.lhs = lhs;
        for (term, value) in &self.pinned {
            estimate.equation.rhs.push((*value, term.clone()));
            estimate.errors.push(0.0);
            estimate.constant_errors.push(vec![0.0; term.constants().len()]);
        }
    }

    /// The equation with the required terms alone.
    pub(crate) fn bare(&self, field: usize, lhs: &Term) -> Equation {
        Equation {
            field,
            lhs: lhs.clone(),
            rhs: self.required.iter().map(|term| (1.0, term.clone())).collect(),
        }
    }

    /// The required terms, with the constants that `current` gives them, and then the open terms of
    /// the pool and of `current`.
    pub(crate) fn arrange(&self, pool: &[Term], current: &Equation) -> Vec<Term> {
        let own = || current.rhs.iter().map(|(_, term)| term);
        let required =
            self.required.iter().map(|term| own().find(|own| shape(own) == shape(term)).unwrap_or(term));
        let mut open: Vec<&Term> = pool.iter().chain(own()).filter(|term| self.leaves_open(term)).collect();
        open.sort();
        open.dedup();
        required.chain(open).cloned().collect()
    }

    /// Whether the search is free to add or drop this term.
    pub(crate) fn leaves_open(&self, term: &Term) -> bool {
        !self.certain().chain(&self.forbidden).chain(&self.lhs).any(|known| shape(known) == shape(term))
    }

    /// Whether an equation agrees with all that is known.
    pub(crate) fn admits(&self, equation: &Equation) -> bool {
        let coefficient =
            |term: &Term| equation.rhs.iter().find(|(_, own)| shape(own) == shape(term)).map(|(b, _)| *b);
        self.lhs.as_ref().is_none_or(|lhs| self.with_pins(lhs) == equation.lhs)
            && self.required.iter().all(|term| coefficient(term).is_some())
            && self.forbidden.iter().all(|term| coefficient(term).is_none())
            && self
                .signs
                .iter()
                .all(|(term, sign)| coefficient(term).is_none_or(|b| (b > 0.0) == (*sign == Sign::Positive)))
    }

    /// What makes this knowledge impossible to meet, if anything does.
    pub(crate) fn contradiction(&self) -> Option<&'static str> {
        let named: Vec<Term> = self.certain().chain(&self.lhs).map(shape).collect();
        if (1..named.len()).any(|i| named[..i].contains(&named[i])) {
            Some("a term is named twice among an equation's left-hand side, required terms and pinned terms")
        } else if self.forbidden.iter().any(|term| named.contains(&shape(term))) {
            Some("a term is both forbidden and required")
        } else if self.pinned.iter().any(|(_, value)| !value.is_finite()) {
            Some("a pinned coefficient is not a finite number")
        } else {
            None
        }
    }
}

impl Measured {
    /// The jet as a derivative of the input, if it is this derivative or one above it.
    pub(crate) fn replace(self, jet: Jet) -> Option<Jet> {
        let mut orders = jet.orders;
        for (order, measured) in orders.0.iter_mut().zip(self.derivative.orders.0) {
            *order = order.checked_sub(measured)?;
        }
        (jet.variable == self.derivative.variable).then_some(Jet { variable: self.input, orders })
    }
}
