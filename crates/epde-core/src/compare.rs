//! Comparing terms and equations, whatever their numbers.

use std::sync::Arc;

use crate::{Equation, Expr, Factor, Leaf, Term, Token, Value};

impl Token {
    /// The token with its constants blanked, and its sums and products in one order.
    pub fn shape(&self) -> Self {
        let expr =
            if self.expr.parts().is_empty() { self.expr.clone() } else { Arc::new(ordered(&self.expr)) };
        Self { expr, constants: vec![0.0.into(); self.constants.len()] }
    }
}

fn ordered(expr: &Expr) -> Expr {
    let mut parts: Vec<Expr> = expr.parts().iter().map(ordered).collect();
    if matches!(expr, Expr::Sum(_) | Expr::Product(_)) {
        parts.sort();
    }
    match expr {
        Expr::Leaf(Leaf::Slot(_)) => Leaf::Slot(0).into(),
        Expr::Number(_) | Expr::Leaf(_) => expr.clone(),
        Expr::Sum(_) => Expr::Sum(parts),
        Expr::Product(_) => Expr::Product(parts),
        Expr::Power(_, exponent) => parts.remove(0).pow(exponent.0),
        Expr::Call(function, _) => parts.remove(0).call(*function),
        Expr::Binary(operator, _) => parts.remove(0).combine(*operator, parts.remove(0)),
    }
}

impl Term {
    /// What terms share if they differ only in their constants, or in the order that they were written in.
    pub fn shape(&self) -> Self {
        Self::new(
            self.factors()
                .iter()
                .map(|Factor { token, power }| Factor { token: token.shape(), power: *power }),
        )
    }

    /// Whether two terms read the same leaves, and differ by less than this share at a few points between zero and
    /// one. That holds for `sin(u)` and `sin(1.002*u)`, whose shapes differ.
    pub fn resembles(&self, other: &Self, tolerance: f64) -> bool {
        let (a, b) = (self.expr(), other.expr());
        let leaves = a.leaves();
        let agree = |probe: f64| {
            let at = |leaf: Leaf| probe + 0.1 * leaves.partition_point(|&own| own < leaf) as f64;
            (a.evaluate::<f64>(&at) / b.evaluate::<f64>(&at) - 1.0).abs() < tolerance
        };
        leaves == b.leaves() && [0.2, 0.6, 1.0].into_iter().all(agree)
    }
}

impl Equation {
    /// The shapes of the terms, the left-hand side first and the others sorted.
    pub fn structure(&self) -> Vec<Term> {
        let mut shapes: Vec<Term> = self.terms().map(Term::shape).collect();
        shapes[1..].sort();
        shapes
    }

    /// The coefficient of the term with this one's shape, if the right-hand side has one.
    pub fn coefficient(&self, term: &Term) -> Option<f64> {
        let shape = term.shape();
        self.rhs.iter().find(|(_, own)| own.shape() == shape).map(|(coefficient, _)| *coefficient)
    }
}
