//! What a structure costs, in units of χ²: twice the log of the prior odds against it.

use epde_core::{Equation, Expr, Factor, Leaf, Term};

use crate::pool::DEGREE;

/// Each factor of a product, and each order of a derivative in it.
const FACTOR: f64 = 2.5;
const ORDER: f64 = 1.5;
/// Tokens of the wide pool pay for the number of alternatives that they were picked from.
const COORDINATE: f64 = 11.0;
const MIXED: f64 = 6.0;
const HIGH_DEGREE: f64 = 4.0;
const DIVISION: f64 = 6.0;
const FUNCTION: f64 = 10.0;
/// An inner constant lets a function imitate several simpler terms, so it costs more than a coefficient.
const SHAPE: f64 = 5.0;
/// Differentiating a law gives another that fits as well, and loses its constant term. So each order
/// of the left-hand side past the first costs a parameter and this much more.
const HIGHER_LEAD: f64 = 6.0;

/// A price, in two parts. What a parameter costs depends on the precision of the data.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Price {
    pub parameters: f64,
    pub structure: f64,
}

impl std::iter::Sum for Price {
    fn sum<I: Iterator<Item = Self>>(prices: I) -> Self {
        prices.fold(Self::default(), |a, b| Self {
            parameters: a.parameters + b.parameters,
            structure: a.structure + b.structure,
        })
    }
}

impl Price {
    /// A term of a right-hand side.
    pub fn of_term(term: &Term) -> Self {
        let degree: i32 = term.factors().iter().map(|factor| factor.power.max(0)).sum();
        let high = if degree > DEGREE as i32 { HIGH_DEGREE } else { 0.0 };
        Self {
            parameters: 1.0 + term.constants().len() as f64,
            structure: high + term.factors().iter().map(of_factor).sum::<f64>(),
        }
    }

    /// A left-hand side.
    pub fn of_lead(lead: &Term) -> Self {
        let higher =
            lead.expr().jets().iter().map(|jet| jet.orders.total()).max().unwrap_or(0).saturating_sub(1);
        Self { parameters: higher.into(), structure: HIGHER_LEAD * f64::from(higher) }
    }

    pub fn of_equation(equation: &Equation) -> Self {
        equation.rhs.iter().map(|(_, term)| Self::of_term(term)).chain([Self::of_lead(&equation.lhs)]).sum()
    }
}

fn of_factor(Factor { token, power }: &Factor) -> f64 {
    let orders = f64::from(token.expr.jets().iter().map(|jet| jet.orders.total()).sum::<u32>());
    let kind = match *token.expr {
        Expr::Leaf(Leaf::Jet(_)) if *power < 0 => DIVISION,
        Expr::Leaf(Leaf::Jet(jet)) if jet.orders.0.iter().filter(|&&order| order > 0).count() > 1 => MIXED,
        Expr::Leaf(Leaf::Jet(_)) => 0.0,
        Expr::Leaf(_) => COORDINATE,
        _ => FUNCTION + SHAPE * token.constants.len() as f64,
    };
    kind + f64::from(power.unsigned_abs()) * (FACTOR + ORDER * orders)
}
