//! Hill's functions of a delayed variable, the usual feedback in models of populations, cells and genes.

use epde_core::{Expr, Jet, Leaf, Member, Operator, Reach, Scope, Symbols, Term, Token, TokenFamily, Value};

/// Where the feedback is at half its height, as shares of the variable's range, and the exponents that start a fit.
const MIDDLES: [f64; 4] = [0.2, 0.4, 0.6, 0.8];
const EXPONENTS: [f64; 2] = [3.5, 8.5];

/// The feedbacks of the variables from this position on.
pub struct Feedback(pub usize);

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
            let scaled = Expr::from(Leaf::Slot(0)).times(jet.into());
            let below = scaled.combine(Operator::Pow, Leaf::Slot(1).into()).plus(1.0.into());
            for middle in MIDDLES.into_iter().filter(|_| low > 0.0) {
                for exponent in EXPONENTS {
                    let constants = [(low + middle * (high - low)).recip(), exponent];
                    let falling = Term::from(Token::new(below.clone(), &constants)).pow(-1);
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
