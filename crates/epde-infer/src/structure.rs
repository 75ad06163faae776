//! Comparing equations by their terms, whatever their numbers.

use epde_core::{Equation, Expr, Jet, Leaf, Term};

/// The term with its constants blanked: equal for terms that differ only in them.
pub fn shape(term: &Term) -> Term {
    let blanked = term.factors().iter().cloned().map(|mut factor| {
        factor.token.constants.fill(0.0.into());
        factor
    });
    Term::new(blanked)
}

/// The shapes of an equation's terms, the left-hand side first and the others sorted.
pub fn structure(equation: &Equation) -> Vec<Term> {
    let mut shapes: Vec<Term> = equation.terms().map(shape).collect();
    shapes[1..].sort();
    shapes
}

/// Whether `equation` holds only terms that differentiating `law` along the first axis produces.
pub fn follows_by_differentiation(equation: &Equation, law: &Equation) -> bool {
    let mut produced = Vec::new();
    for term in law.terms() {
        for jet in term.factors().iter().filter_map(|factor| factor.token.as_jet()) {
            let next = Jet { orders: jet.orders.with(0, jet.orders[0] + 1), ..jet };
            produced.push(shape(&term.times(&Term::from(jet).pow(-1)).times(&next.into())));
        }
    }
    equation.lhs != law.lhs && equation.terms().all(|term| produced.contains(&shape(term)))
}

/// With more terms than this, an equation that also holds a function can imitate most laws.
const LONGEST_WITH_FUNCTIONS: usize = 6;

/// Whether an equation is a flexible fit and no law: it is long and holds functions other than powers, or
/// several of its terms are such functions of one and the same variable.
pub fn is_expansion(equation: &Equation) -> bool {
    let has_function =
        |term: &&Term| term.factors().iter().any(|factor| !matches!(*factor.token.expr, Expr::Leaf(_)));
    let arguments: Vec<_> = equation
        .rhs
        .iter()
        .map(|(_, term)| term)
        .filter(has_function)
        .map(|term| term.expr().leaves())
        .collect();
    let repeats =
        |i: usize| matches!(arguments[i][..], [Leaf::Jet(_)]) && arguments[..i].contains(&arguments[i]);
    (1..arguments.len()).any(repeats)
        || (!arguments.is_empty() && equation.rhs.len() > LONGEST_WITH_FUNCTIONS)
}
