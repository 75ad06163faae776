//! Terms that are exact derivatives, and so need no derivative of the data.

use epde_core::{Jet, Term};
use epde_diff::Orders;

/// `scale · ∂ᵒʳᵈᵉʳˢ` of a product of powers of variables, as u·u_x = ½·(u²)_x.
#[derive(Clone, Debug, PartialEq)]
pub struct Exact {
    pub scale: f64,
    pub orders: Orders,
    /// Each variable of the product, with its power.
    pub powers: Vec<(usize, usize)>,
}

impl Exact {
    pub fn of(term: &Term) -> Option<Self> {
        let factors =
            term.factors().iter().map(|f| Some((f.token.as_jet()?, usize::try_from(f.power).ok()?)));
        let factors: Vec<(Jet, usize)> = factors.collect::<Option<_>>()?;
        let (derivatives, plain): (Vec<_>, Vec<_>) =
            factors.into_iter().partition(|(jet, _)| jet.is_derivative());
        let powers: Vec<(usize, usize)> = plain.iter().map(|(jet, power)| (jet.variable, *power)).collect();
        match (&derivatives[..], &powers[..]) {
            ([], _) => Some(Self { scale: 1.0, orders: Orders::NONE, powers }),
            (&[(jet, 1)], []) => {
                Some(Self { scale: 1.0, orders: jet.orders, powers: vec![(jet.variable, 1)] })
            }
            (&[(jet, 1)], &[(variable, power)]) if variable == jet.variable && jet.orders.total() == 1 => {
                Some(Self {
                    scale: 1.0 / (power + 1) as f64,
                    orders: jet.orders,
                    powers: vec![(variable, power + 1)],
                })
            }
            _ => None,
        }
    }
}
