//! Hill's functions of a delayed variable, the usual feedback in models of populations, cells and genes.

use epde_core::{
    Equation, Expr, Factor, Jet, Leaf, Member, Operator, Reach, Scope, Symbols, Term, Token, TokenFamily,
    Value,
};

/// Where the feedback is at half its height, as shares of the variable's range, and the exponents that start a fit.
const MIDDLES: [f64; 4] = [0.2, 0.4, 0.6, 0.8];
const EXPONENTS: [f64; 2] = [3.5, 8.5];

/// The feedbacks of the variables from this position on.
pub struct Feedback(pub usize);

/// `1 + (a*w)^n`, whose two constants a fit can move apart in any units.
fn below(jet: Jet) -> Expr {
    let scaled = Expr::from(Leaf::Slot(0)).times(jet.into());
    scaled.combine(Operator::Pow, Leaf::Slot(1).into()).plus(1.0.into())
}

/// The same equation with each feedback's denominator as it is usually written: `k + w^n`.
pub fn conventional(mut equation: Equation) -> Equation {
    for (coefficient, term) in &mut equation.rhs {
        let rewritten = |factor: &Factor| match (&factor.token.expr.jets()[..], &factor.token.constants[..]) {
            (&[jet], &[a, n]) if *factor.token.expr == below(jet) => {
                let (k, power) =
                    (a.0.powf(-n.0), Expr::from(jet).combine(Operator::Pow, Leaf::Slot(1).into()));
                *coefficient *= k.powi(-factor.power);
                Factor {
                    token: Token::new(Expr::from(Leaf::Slot(0)).plus(power), &[k, n.0]),
                    power: factor.power,
                }
            }
            _ => factor.clone(),
        };
        *term = Term::new(term.factors().iter().map(rewritten));
    }
    equation
}

impl TokenFamily for Feedback {
    fn name(&self) -> &str {
        "delayed feedback"
    }

    fn members(&self, _: &Symbols) -> Vec<Member> {
        Vec::new()
    }

    /// `1/(1 + (a*w)^n)`, alone and times `w`.
    fn terms(&self, scope: &Scope) -> Vec<Term> {
        let mut terms = Vec::new();
        for jet in
            (self.0..scope.symbols.variables.len()).map(Jet::of).filter(|_| scope.reach > Reach::Narrow)
        {
            let (low, high) = scope.summary.range(Leaf::Jet(jet));
            for middle in MIDDLES.into_iter().filter(|_| low > 0.0) {
                for exponent in EXPONENTS {
                    let constants = [(low + middle * (high - low)).recip(), exponent];
                    let falling = Term::from(Token::new(below(jet), &constants)).pow(-1);
                    terms.extend([falling.times(&jet.into()), falling]);
                }
            }
        }
        terms
    }

    fn reach(&self) -> Reach {
        Reach::Wide
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::expressions::right_side;

    #[test]
    fn the_conventional_form_has_the_same_values() {
        let term = Term::from(Token::new(below(Jet::of(0)), &[0.4, 3.5])).pow(-1);
        let equation = Equation { field: 0, lhs: Term::ONE, rhs: vec![(2.0, term)] };
        let value: f64 = right_side(&conventional(equation)).evaluate(&|_| 5.0);
        assert!((value - 2.0 / (1.0 + 2_f64.powf(3.5))).abs() < 1e-12);
    }
}
