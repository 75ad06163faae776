//! What the equations of a system have in common: a rate that leaves one field and enters another, or a factor with
//! constants inside.

use crate::{Equation, Expr, Term, Token};

/// A term with its coefficient, or one factor with its constants, where it stands in a system.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// The position of its equation.
    pub equation: usize,
    /// The term or the factor.
    pub term: Term,
    /// The position of a whole term in its right-hand side.
    pub summand: Option<usize>,
    /// Its numbers, as parameters of [`Model::free`](crate::Model::free).
    pub slots: Vec<usize>,
    /// What it has in common with parts that differ only in the sizes of their numbers.
    form: Term,
}

/// The sets of like parts that stand in several equations. `agree` says whether two parameters have one magnitude.
/// The sine and the cosine of one argument are alike, and a factor is not listed again if whole terms share it.
pub fn shared_parts(equations: &[Equation], agree: impl Fn(usize, usize) -> bool) -> Vec<Vec<Part>> {
    let mut sets: Vec<Vec<Part>> = Vec::new();
    for part in parts(equations) {
        let is_like = |first: &Part| {
            (first.summand.is_some(), &first.form) == (part.summand.is_some(), &part.form)
                && first.slots.iter().zip(&part.slots).all(|(&a, &b)| agree(a, b))
        };
        match sets.iter_mut().find(|set| is_like(&set[0])) {
            Some(set) => set.push(part),
            None => sets.push(vec![part]),
        }
    }
    sets.retain(|set| set.iter().any(|part| part.equation != set[0].equation));
    let (terms, mut factors): (Vec<_>, Vec<_>) = sets.into_iter().partition(|set| set[0].summand.is_some());
    let holds = |terms: &[Part], factor: &Part| terms.iter().any(|own| own.slots.contains(&factor.slots[0]));
    factors.retain(|set| !terms.iter().any(|terms| set.iter().all(|factor| holds(terms, factor))));
    [terms, factors].concat()
}

fn parts(equations: &[Equation]) -> Vec<Part> {
    let signs =
        |term: &Term| term.with_constants(&Vec::from_iter(term.constants().iter().map(|c| c.signum())));
    let (mut parts, mut next) = (Vec::new(), 0);
    for (equation, Equation { rhs, .. }) in equations.iter().enumerate() {
        let coefficients = next;
        next += rhs.len();
        for (summand, (_, term)) in rhs.iter().enumerate() {
            let slots = [coefficients + summand].into_iter().chain(next..next + term.constants().len());
            let (slots, form) = (slots.collect(), signs(term));
            parts.push(Part { equation, term: term.clone(), summand: Some(summand), slots, form });
            for token in term.factors().iter().map(|own| &own.token).filter(|own| !own.constants.is_empty()) {
                let inside = match &*token.expr {
                    Expr::Call(_, argument) => Token { expr: (**argument).clone().into(), ..token.clone() },
                    _ => token.clone(),
                };
                let (slots, form) =
                    (Vec::from_iter(next..next + token.constants.len()), signs(&inside.into()));
                next += slots.len();
                parts.push(Part { equation, term: token.clone().into(), summand: None, slots, form });
            }
        }
    }
    parts
}
