//! Vector calculus: whole operators, such as a Laplacian or the divergence of a flux, as single terms.
//!
//! An operator is one token that holds its expansion, so whatever evaluates or differentiates a term needs to know
//! nothing of it. It has one coefficient, and results list its [components](crate::Term::components).

mod differential;
mod polynomial;

pub use differential::Differential;
pub use polynomial::{Polynomial, Primitive};

use crate::{Expr, Factor, Leaf, Symbols, Term, Token};

impl Symbols {
    /// The positions of the axes of space, in the order x, y, z. There are none unless time comes first.
    pub fn space(&self) -> Vec<usize> {
        let mut axes: Vec<usize> = (1..self.axes.len()).filter(|_| self.time() == Some(0)).collect();
        axes.sort_by_key(|&axis| self.axes[axis].letter());
        axes
    }
}

impl Term {
    /// The operator that is the sum of these multiples of products. Each product must hold a derivative.
    pub fn operator(components: &[(f64, Self)]) -> Self {
        let parts = components.iter().map(|(scale, term)| Expr::product([(*scale).into(), term.expr()]));
        Token::new(Expr::sum(parts), &[]).into()
    }

    /// The components, if the term is an operator.
    fn as_operator(&self) -> Option<Vec<(f64, Self)>> {
        let [Factor { token, power: 1 }] = self.factors() else { return None };
        let Expr::Sum(parts) = &*token.expr else { return None };
        parts.iter().map(component).collect()
    }

    /// The products that an operator is the sum of, with their multipliers. Any other term is its own component.
    pub fn components(&self) -> Vec<(f64, Self)> {
        self.as_operator().unwrap_or_else(|| vec![(1.0, self.clone())])
    }

    /// The component of an operator that takes as many symbols to write: the plainest, such as `u_xx` of a Laplacian,
    /// unless another holds a coordinate.
    pub fn principal(&self) -> Option<Self> {
        let rank = |term: &Self| {
            let jets = term.factors().iter().map(|factor| (factor.token.as_jet(), factor.power));
            let axes = jets.clone().flat_map(|(jet, power)| {
                jet.into_iter().flat_map(|jet| jet.orders.0).map(move |n| (n, power))
            });
            (
                jets.clone().all(|(jet, _)| jet.is_some()),
                axes.map(|(order, power)| i32::from(order > 0) * power).sum::<i32>(),
            )
        };
        self.as_operator()?.into_iter().map(|(_, term)| term).min_by_key(rank)
    }

    /// Whether an operator among these terms has a component that another of them has too. Such a sum is another
    /// way to write one without that operator.
    pub fn overlap(terms: &[Self]) -> bool {
        let parts: Vec<Self> =
            terms.iter().filter_map(Self::as_operator).flatten().map(|(_, part)| part).collect();
        (0..parts.len()).any(|i| parts[..i].contains(&parts[i]) || terms.contains(&parts[i]))
    }
}

/// An expression as a number times whole powers of variables and coordinates, if it is one and holds a derivative.
fn component(expr: &Expr) -> Option<(f64, Term)> {
    let (mut scale, mut factors) = (1.0, Vec::new());
    for part in if let Expr::Product(parts) = expr { parts } else { std::slice::from_ref(expr) } {
        let (base, power) =
            if let Expr::Power(base, power) = part { (&**base, power.0) } else { (part, 1.0) };
        match base {
            Expr::Number(value) => scale *= value.0,
            Expr::Leaf(leaf @ (Leaf::Jet(_) | Leaf::Coordinate(_))) if power.fract() == 0.0 => {
                factors.push(Factor { token: Token::new(*leaf, &[]), power: power as i32 });
            }
            _ => return None,
        }
    }
    let differentiates =
        factors.iter().filter_map(|factor| factor.token.as_jet()).any(|jet| jet.is_derivative());
    differentiates.then(|| (scale, Term::new(factors)))
}
