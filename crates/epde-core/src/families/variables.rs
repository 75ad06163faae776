//! Families made of fields and inputs.

use epde_data::Axis;
use epde_diff::Orders;

use crate::{Jet, Member, Symbols, Term, TokenFamily};

/// The fields and their derivatives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Derivatives {
    /// The highest order along each axis, by position.
    pub orders: Orders,
    /// Whether to offer mixed derivatives too, whose total order is at most the highest of `orders`.
    pub mixed: bool,
}

impl Derivatives {
    /// The orders of the paper's Table 8: two in time or in an ODE, and three in a PDE's space.
    pub fn paper(symbols: &Symbols) -> Self {
        let order = |axis: Axis| if axis == Axis::T || symbols.axes.len() == 1 { 2 } else { 3 };
        let axes = symbols.axes.iter().enumerate();
        Self {
            orders: axes.fold(Orders::NONE, |orders, (i, &axis)| orders.with(i, order(axis))),
            mixed: false,
        }
    }
}

impl TokenFamily for Derivatives {
    fn name(&self) -> &str {
        "derivatives"
    }

    fn members(&self, symbols: &Symbols) -> Vec<Member> {
        let highest = self.orders.0.into_iter().max().unwrap_or(0).into();
        let mut all = vec![Orders::NONE];
        for axis in 0..symbols.axes.len() {
            let bases = if self.mixed { &all[..] } else { &all[..1] };
            let raised =
                bases.iter().flat_map(|base| (1..=self.orders[axis]).map(move |n| base.with(axis, n)));
            all.extend(raised.filter(|orders| orders.total() <= highest).collect::<Vec<_>>());
        }
        let of = |variable| all.iter().map(move |&orders| Term::from(Jet { variable, orders }).into());
        (0..symbols.fields).flat_map(of).collect()
    }
}

/// Powers of each field, which count as one factor of a term.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldPolynomials {
    /// The highest power.
    pub degree: u8,
}

impl TokenFamily for FieldPolynomials {
    fn name(&self) -> &str {
        "field polynomials"
    }

    fn members(&self, symbols: &Symbols) -> Vec<Member> {
        let powers = |field| (1..=self.degree).map(move |n| Term::from(Jet::of(field)).pow(n.into()).into());
        (0..symbols.fields).flat_map(powers).collect()
    }
}

/// The measured fields that get no equation, such as a velocity or a force.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Inputs;

impl TokenFamily for Inputs {
    fn name(&self) -> &str {
        "inputs"
    }

    fn members(&self, symbols: &Symbols) -> Vec<Member> {
        (symbols.fields..symbols.variables.len()).map(|input| Term::from(Jet::of(input)).into()).collect()
    }
}
