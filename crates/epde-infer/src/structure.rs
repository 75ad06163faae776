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

/// Whether several terms are functions, other than powers, of one and the same variable. Such a sum can
/// imitate any function of it.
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
    (1..arguments.len())
        .any(|i| matches!(arguments[i][..], [Leaf::Jet(_)]) && arguments[..i].contains(&arguments[i]))
}
