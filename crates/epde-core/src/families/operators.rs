//! Whole operators of vector calculus, which the default method lists beside their components.

use crate::calculus::Differential;
use crate::{Expr, Jet, Leaf, Member, Reach, Scope, Symbols, Term, Token, TokenFamily};

/// A velocity whose squared divergence is less than this share of the squares of its parts is nearly incompressible.
const COMPRESSION: f64 = 0.1;
/// A radius is at least this share of the greatest, so that dividing by it is safe.
const LEAST_RADIUS: f64 = 0.02;

/// Laplacians, squared gradients, advection and divergences of fluxes, each with one coefficient.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Operators;

impl TokenFamily for Operators {
    fn name(&self) -> &str {
        "operators"
    }

    fn members(&self, _: &Symbols) -> Vec<Member> {
        Vec::new()
    }

    fn terms(&self, scope: &Scope) -> Vec<Term> {
        let (space, field) = (scope.symbols.space(), scope.lead.variable);
        if space.is_empty() {
            return Vec::new();
        }
        let varies = |variable: &usize| space.iter().any(|&axis| scope.varies(*variable, axis));
        let all: Vec<usize> = scope.variables.iter().map(|jet| jet.variable).collect();
        let mut operators = Differential::common(field, &all, space.len());
        if scope.reach > Reach::Narrow {
            operators.extend(Differential::rare(field, &all));
        }
        // Without divergence, transport is advection by another name.
        operators.retain(|operator| match operator {
            Differential::Transport { velocity, .. } => compresses(scope, velocity, &space),
            _ => true,
        });
        // An input that is the same everywhere has no gradient, but it may multiply one.
        let even: Vec<usize> = all.into_iter().filter(|variable| !varies(variable)).collect();
        let is_sound = |term: &Term| {
            let jets = Term::jets_of([term]);
            jets.iter().all(|jet| !(jet.is_derivative() && even.contains(&jet.variable)))
                && scope.allows(term)
        };
        let sums = operators.iter().map(|operator| operator.expanded(&space));
        let sums = sums.filter(|sum| sum.monomials().len() > 1).map(|sum| sum.term());
        sums.chain(radial(scope, &space)).filter(is_sound).collect()
    }

    fn reach(&self) -> Reach {
        Reach::Wide
    }
}

/// Whether the divergence of a velocity is a fair share of its parts.
fn compresses(scope: &Scope, velocity: &[usize], space: &[usize]) -> bool {
    let parts: Vec<Jet> =
        velocity.iter().zip(space).map(|(&part, &axis)| Jet::along(part, axis, 1)).collect();
    let runs = scope.summary.samples(&parts);
    let total = |expr: Expr| runs.iter().map(|run| run.values(&expr).sum()).sum::<f64>();
    let parts = || parts.iter().copied().map(Expr::from);
    total(Expr::sum(parts()).pow(2.0)) > COMPRESSION * total(Expr::sum(parts().map(|part| part.pow(2.0))))
}

/// The Laplacians in a cylinder and in a sphere, if the only axis of space may be a radius.
fn radial(scope: &Scope, space: &[usize]) -> Vec<Term> {
    let &[axis] = space else { return Vec::new() };
    let (radius, derivative) =
        (Leaf::Coordinate(axis), |order| Term::from(Jet::along(scope.lead.variable, axis, order)));
    let (least, greatest) = scope.summary.range(radius);
    let spreading = derivative(1).times(&Term::from(Token::new(radius, &[])).pow(-1));
    let laplacian = |curved: f64| Term::operator(&[(1.0, derivative(2)), (curved, spreading.clone())]);
    [1.0, 2.0].into_iter().filter(|_| least > LEAST_RADIUS * greatest).map(laplacian).collect()
}
