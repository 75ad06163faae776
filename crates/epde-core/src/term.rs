//! Tokens, and their products.

use std::sync::Arc;

use crate::{Expr, Jet, Leaf, Real, Value};

/// A small expression with values for its free constants: `u_xx`, `x`, `sin(a*u)`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Token {
    /// The expression. Its slots index `constants`.
    pub expr: Arc<Expr>,
    /// The values of the slots.
    pub constants: Vec<Real>,
}

impl Token {
    /// A token with one value for each slot of its expression.
    pub fn new(expr: impl Into<Expr>, constants: &[f64]) -> Self {
        Self { expr: Arc::new(expr.into()), constants: constants.iter().map(|&c| c.into()).collect() }
    }

    /// The variable or derivative, if the token is nothing else.
    pub fn as_jet(&self) -> Option<Jet> {
        if let Expr::Leaf(Leaf::Jet(jet)) = *self.expr { Some(jet) } else { None }
    }
}

/// A token to a whole power other than zero.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Factor {
    /// The base.
    pub token: Token,
    /// The exponent: `1/x` is `x` to the power -1.
    pub power: i32,
}

/// A product of tokens, in a canonical order, so that equal products compare equal. The empty
/// product is the constant 1.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term {
    factors: Vec<Factor>,
}

impl From<Token> for Term {
    fn from(token: Token) -> Self {
        Self { factors: vec![Factor { token, power: 1 }] }
    }
}

impl From<Jet> for Term {
    fn from(jet: Jet) -> Self {
        Token::new(jet, &[]).into()
    }
}

impl Term {
    /// The constant term.
    pub const ONE: Self = Self { factors: Vec::new() };

    /// The product of the factors. Powers of one token merge, and may cancel.
    pub fn new(factors: impl IntoIterator<Item = Factor>) -> Self {
        let mut factors: Vec<Factor> = factors.into_iter().collect();
        factors.sort();
        factors.dedup_by(|next, kept| {
            let same = next.token == kept.token;
            if same {
                kept.power += next.power;
            }
            same
        });
        factors.retain(|factor| factor.power != 0);
        Self { factors }
    }

    /// The factors, each with a different token.
    pub fn factors(&self) -> &[Factor] {
        &self.factors
    }

    /// The product of two terms.
    pub fn times(&self, other: &Self) -> Self {
        Self::new(self.factors.iter().chain(&other.factors).cloned())
    }

    /// The term to a whole power.
    pub fn pow(&self, power: i32) -> Self {
        Self::new(self.factors.iter().map(|f| Factor { token: f.token.clone(), power: f.power * power }))
    }

    /// The variable or derivative, if the term is nothing else.
    pub fn as_jet(&self) -> Option<Jet> {
        if let [Factor { token, power: 1 }] = &self.factors[..] { token.as_jet() } else { None }
    }

    /// Whether one of its factors is this variable or derivative.
    pub fn holds(&self, jet: Jet) -> bool {
        self.factors.iter().any(|factor| factor.token.as_jet() == Some(jet))
    }

    /// The most senior derivative of the field among its factors.
    pub fn leading_derivative(&self, field: usize, time: Option<usize>) -> Option<Jet> {
        let jets =
            self.factors.iter().filter(|factor| factor.power > 0).filter_map(|factor| factor.token.as_jet());
        jets.filter(|jet| jet.variable == field && jet.is_derivative()).max_by_key(|jet| jet.seniority(time))
    }

    /// The variables and derivatives that some terms read, sorted.
    pub fn jets_of<'t>(terms: impl IntoIterator<Item = &'t Self>) -> Vec<Jet> {
        let jets =
            terms.into_iter().flat_map(|term| &term.factors).flat_map(|factor| factor.token.expr.jets());
        Vec::from_iter(jets.collect::<std::collections::BTreeSet<Jet>>())
    }

    /// The complexity of the paper's Eq. 3: the order for each derivative in the product, and one
    /// half for any other token. A power counts as that many tokens.
    pub fn complexity(&self) -> f64 {
        let of = |token: &Token| match token.expr.jets().iter().map(|jet| jet.orders.total()).max() {
            Some(order) if order > 0 => f64::from(order),
            _ => 0.5,
        };
        self.factors.iter().map(|f| of(&f.token) * f64::from(f.power.unsigned_abs())).sum()
    }

    /// The free constants of all factors, in order.
    pub fn constants(&self) -> Vec<f64> {
        self.factors.iter().flat_map(|factor| &factor.token.constants).map(|c| c.0).collect()
    }

    /// The term with other values for [`constants`](Self::constants).
    pub fn with_constants(&self, constants: &[f64]) -> Self {
        let mut factors = self.factors.clone();
        for (slot, &value) in factors.iter_mut().flat_map(|f| &mut f.token.constants).zip(constants) {
            *slot = value.into();
        }
        Self::new(factors)
    }

    /// The term as an expression, with the values of its constants in place.
    pub fn expr(&self) -> Expr {
        let constants = self.constants();
        self.expr_with(|index| constants[index].into())
    }

    /// The term as an expression, with `constant(i)` for the i-th of [`constants`](Self::constants).
    pub fn expr_with(&self, constant: impl Fn(usize) -> Expr) -> Expr {
        let mut first = 0;
        Expr::product(self.factors.iter().map(|Factor { token, power }| {
            let base = token.expr.with_slots(|index| constant(first + index));
            first += token.constants.len();
            base.power(f64::from(*power))
        }))
    }
}
