//! What the three kinds do with expressions.

use epde_core::{Equation, Expr, Function, Jet, Leaf, Operator, Symbols, Tensor, Term, Token, Value};

use crate::KindError;

/// What sets equations apart from differential equations of the present.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A rate depends on earlier values.
    Delay,
    /// The left-hand sides are values one step ahead.
    Map,
    /// White noise drives the fields.
    Stochastic,
}

impl Kind {
    /// The kind that the notation of some equations shows, if any.
    pub fn of(equations: &[Equation]) -> Option<Self> {
        let holds = |test: fn(&Expr) -> bool| {
            equations.iter().flat_map(Equation::terms).any(|term| term.expr().any(&test))
        };
        let steps =
            |equation: &Equation| equation.lhs.expr().as_delay().is_some_and(|(jet, _)| !jet.is_derivative());
        if equations.iter().any(steps) {
            Some(Self::Map)
        } else if holds(|part| part.as_noise().is_some()) {
            Some(Self::Stochastic)
        } else {
            holds(|part| part.as_delay().is_some()).then_some(Self::Delay)
        }
    }

    /// Checks that an equation is of this kind.
    pub fn check(self, symbols: &Symbols, equation: &Equation) -> Result<(), KindError> {
        let (lhs, rhs) = (equation.lhs.expr(), Expr::sum(equation.rhs.iter().map(|(_, term)| term.expr())));
        let (noisy, rates) =
            (rhs.any(&|part| part.as_noise().is_some()), rhs.jets().iter().any(|jet| jet.is_derivative()));
        let delays = delays(&rhs);
        let reason = match self {
            Self::Map if lhs != earlier(equation.field, -1.0) => {
                "a map has a field one step ahead on its left, such as `u(t + 1)`"
            }
            Self::Map if noisy || rates => {
                "a map holds neither derivatives nor `noise`; its noise is estimated"
            }
            Self::Map if delays.iter().any(|(_, steps)| steps.fract() != 0.0 || *steps < 0.0) => {
                "the right-hand side of a map looks back by whole steps"
            }
            Self::Stochastic
                if lhs != Jet::along(equation.field, 0, 1).into() || rates || !delays.is_empty() =>
            {
                "a stochastic law gives `u_t` from the present values, with no other derivative and no delay"
            }
            Self::Stochastic if rhs.leaves().contains(&Leaf::Coordinate(0)) => {
                "a stochastic law has no explicit `t`; give what varies in time as an input"
            }
            Self::Stochastic if !Ito::of(&rhs).is_linear() => {
                "`noise` must stand as a plain factor of its term"
            }
            Self::Delay if lhs.jets().iter().all(|jet| !jet.is_derivative()) => {
                "a law with a delay has a derivative on its left"
            }
            Self::Delay if delays.iter().any(|(_, delay)| *delay < 0.0) => "a delay cannot look ahead",
            _ => return Ok(()),
        };
        Err(KindError::Unsuitable { text: symbols.equation_text(equation), reason })
    }
}

/// A right-hand side as its drift, and the amplitude of each field's noise that it holds.
pub(crate) struct Ito {
    pub drift: Expr,
    pub amplitudes: Vec<(usize, Expr)>,
}

impl Ito {
    /// The expression holds no slots, so these can stand for its noises.
    pub fn of(expr: &Expr) -> Self {
        let marked = rewritten(expr, &mut |part| Some(Leaf::Slot(part.as_noise()?).into()));
        let amplitude =
            |leaf| if let Leaf::Slot(field) = leaf { Some((field, marked.partial(leaf))) } else { None };
        Self {
            drift: marked.with_slots(|_| 0.0.into()),
            amplitudes: marked.leaves().into_iter().filter_map(amplitude).collect(),
        }
    }

    fn is_linear(&self) -> bool {
        self.amplitudes
            .iter()
            .all(|(_, amplitude)| !amplitude.any(&|part| matches!(part, Expr::Leaf(Leaf::Slot(_)))))
    }
}

/// A variable, so much earlier.
pub(crate) fn earlier(variable: usize, delay: f64) -> Expr {
    Expr::from(Jet::of(variable)).combine(Operator::Delay, delay.into())
}

pub(crate) fn noise(field: usize) -> Term {
    term(Expr::from(Jet::of(field)).call(Function::Noise))
}

pub(crate) fn term(expr: impl Into<Expr>) -> Term {
    Token::new(expr, &[]).into()
}

pub(crate) fn right_side(equation: &Equation) -> Expr {
    Expr::sum(equation.rhs.iter().map(|(coefficient, term)| term.expr().times((*coefficient).into())))
}

/// The left-hand side less the right.
pub(crate) fn residual(equation: &Equation) -> Expr {
    equation.lhs.expr().plus(right_side(equation).times((-1.0).into()))
}

/// A variable or a derivative and its delay, if the expression is one with a known delay or none.
pub(crate) fn as_reading(expr: &Expr) -> Option<(Jet, f64)> {
    match (expr, expr.as_delay()) {
        (Expr::Leaf(Leaf::Jet(jet)), _) => Some((*jet, 0.0)),
        (_, Some((jet, Expr::Number(delay)))) => Some((jet, delay.0)),
        _ => None,
    }
}

/// The expression with the i-th variable in place of the i-th of the distinct values that it reads, and those.
pub(crate) fn with_readings(expr: &Expr) -> (Expr, Vec<(Jet, f64)>) {
    let mut readings = Vec::new();
    let plain = rewritten(expr, &mut |part| {
        let reading = as_reading(part)?;
        let position = readings.iter().position(|other| *other == reading).unwrap_or(readings.len());
        if position == readings.len() {
            readings.push(reading);
        }
        Some(Jet::of(position).into())
    });
    (plain, readings)
}

/// The delayed values that an expression reads.
pub(crate) fn delays(expr: &Expr) -> Vec<(Jet, f64)> {
    with_readings(expr).1.into_iter().filter(|(_, delay)| *delay != 0.0).collect()
}

/// The longest delay in some terms, or zero.
pub(crate) fn longest_delay<'t>(terms: impl Iterator<Item = &'t Term>) -> f64 {
    terms.flat_map(|term| delays(&term.expr())).map(|(_, delay)| delay).fold(0.0, f64::max)
}

/// The expression with the outermost parts replaced for which `change` has something.
fn rewritten(expr: &Expr, change: &mut impl FnMut(&Expr) -> Option<Expr>) -> Expr {
    if let Some(new) = change(expr) {
        return new;
    }
    let mut parts: Vec<Expr> = expr.parts().iter().map(|part| rewritten(part, change)).collect();
    match expr {
        Expr::Number(_) | Expr::Leaf(_) => expr.clone(),
        Expr::Sum(_) => Expr::sum(parts),
        Expr::Product(_) => Expr::product(parts),
        Expr::Power(_, exponent) => parts.remove(0).pow(exponent.0),
        Expr::Call(function, _) => parts.remove(0).call(*function),
        Expr::Binary(operator, _) => parts.remove(0).combine(*operator, parts.remove(0)),
    }
}

/// The values of an expression at some points. A leaf that has none is NaN.
pub(crate) fn values<'v>(expr: &Expr, count: usize, leaf: impl Fn(Leaf) -> Option<&'v [f64]>) -> Vec<f64> {
    let tensor =
        |which| leaf(which).map_or(Tensor::number(f64::NAN), |own| ndarray::aview1(own).into_dyn().into());
    let values: Tensor = expr.evaluate(&tensor);
    if values.ndim() == 0 {
        vec![values.sum(); count]
    } else {
        values.into_owned().into_raw_vec_and_offset().0
    }
}

/// The monomials of some variables up to a degree, lowest first. Each but the first, which is one, is the product of
/// an earlier monomial and a variable, and is listed as their positions.
pub(crate) fn monomials(variables: usize, degree: usize) -> Vec<(usize, usize)> {
    let (mut all, mut last) = (vec![(0, 0)], 0..1);
    for _ in 0..degree {
        let higher =
            last.clone().flat_map(|lower| (all[lower].1..variables).map(move |variable| (lower, variable)));
        all.extend(higher.collect::<Vec<_>>());
        last = last.end..all.len();
    }
    all
}

/// The highest degree, from one up to `highest`, at which there are at most so many monomials.
pub(crate) fn degree_within(variables: usize, highest: usize, most: usize) -> usize {
    (2..=highest).take_while(|&degree| monomials(variables, degree).len() <= most).last().unwrap_or(1)
}

/// The monomials of some factors, in the order of [`monomials`].
pub(crate) fn products(factors: &[Term], degree: usize) -> Vec<Term> {
    let mut all = vec![Term::ONE];
    for &(lower, factor) in &monomials(factors.len(), degree)[1..] {
        all.push(all[lower].times(&factors[factor]));
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn monomials_are_counted_by_binomials() {
        assert_eq!([(1, 5), (2, 3), (3, 4)].map(|(n, degree)| monomials(n, degree).len()), [6, 10, 35]);
    }
}
