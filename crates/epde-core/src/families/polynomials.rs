//! The polynomials that the default method lists: products of the states, and of those with derivatives.

use epde_diff::Orders;

use super::variables::{Derivatives, Inputs};
use crate::{Jet, Member, Reach, Scope, Symbols, Term, TokenFamily};

/// The degree of the narrow list; the wide one goes further where there is room.
const DEGREE: usize = 3;
/// A degree is left out if it would bring the number of products above this.
const MOST_PRODUCTS: usize = 130;
/// The same for the products of two variables, which is room for those of a hundred.
const MOST_PAIRS: usize = 5_200;

/// Products of the variables and their derivatives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Products {
    /// The highest derivative among its members, along each axis.
    pub orders: Orders,
}

impl TokenFamily for Products {
    fn name(&self) -> &str {
        "products"
    }

    fn members(&self, symbols: &Symbols) -> Vec<Member> {
        [Derivatives { orders: self.orders, mixed: false }.members(symbols), Inputs.members(symbols)].concat()
    }

    fn terms(&self, scope: &Scope) -> Vec<Term> {
        let (Scope { variables, lead, .. }, states, gradients) = (scope, scope.states(), scope.gradients());
        let (wide, line) = (scope.reach > Reach::Narrow, scope.symbols.axes.len() == 2);
        if scope.symbols.axes.len() == 1 {
            return products(&states, if wide { DEGREE + 2 } else { DEGREE });
        }
        let mut terms = products(variables, if wide && variables.len() == 1 { DEGREE + 2 } else { DEGREE });
        for &jet in gradients.iter().chain(&states[variables.len()..]) {
            let is_transport = jet.orders.total() <= if line { 2 } else { 1 };
            let degree = match (is_transport, wide, variables.len()) {
                (true, true, _) | (true, false, 1) => 2,
                (true, false, _) | (false, true, _) => 1,
                (false, false, _) => 0,
            };
            terms.extend(products(variables, degree).iter().map(|factor| factor.times(&jet.into())));
        }
        let highest = if wide && line { 2 } else { 1 };
        let low: Vec<Jet> = gradients.iter().copied().filter(|jet| jet.orders.total() <= highest).collect();
        terms.extend(products(&low, 2));
        let field = Term::from(Jet::of(lead.variable));
        for jet in scope.input_gradients() {
            let mut partners = vec![Term::ONE];
            if wide || line || jet.orders.total() == 1 {
                partners.push(field.clone());
            }
            if (wide || line) && jet.orders.total() == 1 {
                partners.push(Jet { variable: lead.variable, ..jet }.into());
            }
            terms.extend(partners.iter().map(|partner| partner.times(&jet.into())));
        }
        let own =
            gradients.iter().filter(|jet| wide && jet.variable == lead.variable && jet.orders.total() <= 2);
        let times = 1..=lead.orders[0].min(scope.orders[0]);
        terms.extend(own.flat_map(|jet| {
            times.clone().map(|n| Term::from(Jet { orders: jet.orders.with(0, n), ..*jet }))
        }));
        terms
    }

    fn reach(&self) -> Reach {
        Reach::Wide
    }
}

/// The constant and the products of up to `degree` of these factors.
fn products(factors: &[Jet], degree: usize) -> Vec<Term> {
    let (mut all, mut last) = (vec![Term::ONE], vec![Term::ONE]);
    for reached in 1..=degree {
        let room = match reached {
            1 => usize::MAX,
            2 if factors.iter().all(|jet| !jet.is_derivative()) => MOST_PAIRS,
            2 => 4 * MOST_PRODUCTS,
            DEGREE => MOST_PRODUCTS,
            _ => MOST_PRODUCTS / 6,
        };
        let count = last.len() * (factors.len() + reached - 1) / reached;
        if all.len() + count > room {
            break;
        }
        last = last.iter().flat_map(|term| factors.iter().map(|&jet| term.times(&jet.into()))).collect();
        last.sort();
        last.dedup();
        all.extend(last.iter().cloned());
    }
    all
}
