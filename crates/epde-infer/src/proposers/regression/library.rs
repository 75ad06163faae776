//! Polynomial, Fourier and PDE libraries.

use epde_core::families::Derivatives;
use epde_core::{Expr, Function, Jet, Member, Scope, Symbols, Term, Token, TokenFamily, Value};
use epde_diff::Orders;

use crate::error::InferError;

const MOST_TERMS: usize = 1000;

/// A library as PySINDy builds it: functions of the state and the inputs, each alone and times each space derivative.
#[derive(Clone, Debug, PartialEq)]
pub struct Library {
    /// The highest degree of the polynomials.
    pub degree: u8,
    /// The sines and cosines of each variable go up to this multiple of it.
    pub harmonics: u8,
    /// The highest derivative along each space axis.
    pub space: Orders,
    /// More terms. One with free constants enters on a grid of them.
    pub extras: Vec<Member>,
}

impl Library {
    fn derivatives(&self, symbols: &Symbols) -> Vec<Member> {
        let mut members = Derivatives { orders: self.space, mixed: true }.members(symbols);
        members.retain(|member| member.term.as_jet().is_some_and(Jet::is_derivative));
        members
    }

    /// The number of terms opposite a left-hand side of this order.
    pub(super) fn size(&self, symbols: &Symbols, order: u8) -> usize {
        let states = (symbols.variables.len() + symbols.fields * usize::from(order - 1)) as f64;
        let monomials: f64 = (1..=self.degree).map(|n| (states + f64::from(n)) / f64::from(n)).product();
        let functions = monomials.round() + 2.0 * f64::from(self.harmonics) * states;
        let extras: usize = self.extras.iter().map(|member| member.on_grid().len()).sum();
        (functions * (1 + self.derivatives(symbols).len()) as f64 + extras as f64) as usize
    }

    /// Whether it can stand opposite a left-hand side of this order.
    pub(super) fn check(&self, symbols: &Symbols, order: u8) -> Result<(), InferError> {
        let is_lead = |jet: &Jet| jet.variable < symbols.fields && jet.orders == Orders::along(0, order);
        match self.extras.iter().find(|extra| extra.term.expr().jets().iter().any(is_lead)) {
            Some(extra) => Err(InferError::LibraryHoldsLead(symbols.term_text(&extra.term))),
            None if self.size(symbols, order) > MOST_TERMS => Err(InferError::LibraryTooLarge(MOST_TERMS)),
            None => Ok(()),
        }
    }
}

impl TokenFamily for Library {
    fn name(&self) -> &str {
        "library"
    }

    fn members(&self, symbols: &Symbols) -> Vec<Member> {
        let variables = (0..symbols.variables.len()).map(|variable| Term::from(Jet::of(variable)).into());
        variables.chain(self.derivatives(symbols)).chain(self.extras.clone()).collect()
    }

    fn terms(&self, scope: &Scope) -> Vec<Term> {
        let mut states = scope.states();
        states.sort_by_key(|jet| jet.variable >= scope.symbols.fields);
        let mut functions = monomials(&states, self.degree);
        for (k, &jet) in (1..=self.harmonics).flat_map(|k| states.iter().map(move |jet| (k, jet))) {
            let wave =
                |function| Token::new(Expr::from(jet).times(f64::from(k).into()).call(function), &[]).into();
            functions.extend([Function::Sin, Function::Cos].map(wave));
        }
        let slopes = self.derivatives(scope.symbols);
        let products =
            slopes.iter().flat_map(|slope| functions.iter().map(|function| function.times(&slope.term)));
        let mut terms: Vec<Term> = functions.iter().cloned().chain(products).collect();
        for extra in self.extras.iter().flat_map(Member::on_grid) {
            if terms.iter().all(|term| term.expr() != extra.expr()) {
                terms.push(extra);
            }
        }
        terms
    }
}

/// The products of up to `degree` variables, by rising degree.
fn monomials(variables: &[Jet], degree: u8) -> Vec<Term> {
    // Each product goes with the position of its last variable, so that none is built twice.
    let (mut all, mut highest) = (vec![Term::ONE], vec![(0, Term::ONE)]);
    for _ in 0..degree {
        let raise = |(last, term): (usize, Term)| {
            (last..variables.len()).map(move |i| (i, term.times(&variables[i].into())))
        };
        highest = highest.into_iter().flat_map(raise).collect();
        all.extend(highest.iter().map(|(_, term)| term.clone()));
    }
    all
}
