//! From an expression to a sum of terms, whose coefficients and constants are expressions of the parameters.

use std::sync::Arc;

use crate::model::{Law, Summand, Template};
use crate::{Expr, Leaf, Model, Operator, Parameter, Value};

/// The most terms that an expansion may have.
const MAX_TERMS: usize = 1000;
/// The highest whole power of a token.
const MAX_POWER: i32 = 64;
/// The most symbols in one coefficient or abbreviation.
pub(super) const MAX_SIZE: usize = 10_000;

impl Model {
    /// The model with these [`sides`](Self::sides) for each field in turn. Nothing if a left-hand side is no single
    /// term, or a right-hand side cannot be multiplied out.
    pub fn of_sides(sides: &[[Expr; 2]], parameters: Vec<Parameter>) -> Option<Self> {
        let law = |(field, [lhs, rhs]): (usize, &[Expr; 2])| {
            let [lhs] = expand(lhs).ok()?.try_into().ok()?;
            Some(Law { field, lhs, rhs: expand_sum(std::slice::from_ref(rhs)).ok()? })
        };
        Some(Self::new(sides.iter().enumerate().map(law).collect::<Option<_>>()?, parameters, Vec::new()))
    }
}

/// Multiplies out a sum, keeping the order of its parts.
pub(super) fn expand_sum(parts: &[Expr]) -> Result<Vec<Summand>, String> {
    let mut sum = Vec::new();
    for part in parts {
        expand(part)?.into_iter().try_for_each(|summand| add(&mut sum, summand))?;
    }
    sum.retain(|summand| !summand.coefficient.is_zero());
    Ok(sum)
}

/// A base and its whole exponent, which is one where the expression is no whole power.
pub(super) fn whole_power(expr: &Expr) -> Result<(&Expr, i32), String> {
    match expr {
        Expr::Power(base, n) if n.fract() == 0.0 => {
            let (base, inner) = whole_power(base)?;
            let power = n.0 * f64::from(inner);
            if power.abs() > MAX_POWER.into() { Err(too_high()) } else { Ok((base, power as i32)) }
        }
        _ => Ok((expr, 1)),
    }
}

fn too_high() -> String {
    format!("a power is above {MAX_POWER}")
}

fn expand(expr: &Expr) -> Result<Vec<Summand>, String> {
    let constant = |coefficient: Expr| vec![Summand { coefficient, factors: Vec::new() }];
    let token = |base, power| vec![Summand { coefficient: 1.0.into(), factors: vec![template(base, power)] }];
    if expr.is_constant() {
        return Ok(constant(expr.clone()));
    }
    match whole_power(expr)? {
        (Expr::Sum(parts), 1) => expand_sum(parts),
        (Expr::Product(parts), power) => parts.iter().try_fold(constant(1.0.into()), |product, part| {
            multiply(&product, &expand(&part.clone().pow(power.into()))?)
        }),
        (base, 1) => Ok(token(base, 1)),
        (base, power) => match &expand(base)?[..] {
            [Summand { coefficient, factors }] => {
                let raised = factors.iter().map(|f| Template { power: f.power * power, ..f.clone() });
                Ok(vec![Summand {
                    coefficient: coefficient.clone().pow(power.into()),
                    factors: raised.collect(),
                }])
            }
            sum if power > 0 => {
                (0..power).try_fold(constant(1.0.into()), |product, _| multiply(&product, sum))
            }
            [] => Err("this divides by zero".to_owned()),
            _ => Ok(token(base, power)),
        },
    }
}

fn multiply(left: &[Summand], right: &[Summand]) -> Result<Vec<Summand>, String> {
    let mut product = Vec::new();
    for (a, b) in left.iter().flat_map(|a| right.iter().map(move |b| (a, b))) {
        let mut factors = [&a.factors[..], &b.factors].concat();
        factors.sort();
        factors.dedup_by(|next, kept| {
            let same = next.shape == kept.shape && next.constants == kept.constants;
            kept.power += if same { next.power } else { 0 };
            same
        });
        factors.retain(|factor| factor.power != 0);
        add(
            &mut product,
            Summand { coefficient: a.coefficient.clone().times(b.coefficient.clone()), factors },
        )?;
    }
    Ok(product)
}

fn add(sum: &mut Vec<Summand>, Summand { coefficient, factors }: Summand) -> Result<(), String> {
    if factors.iter().any(|factor| factor.power.abs() > MAX_POWER) {
        return Err(too_high());
    }
    let position = sum.iter().position(|other| other.factors == factors).unwrap_or(sum.len());
    if position == sum.len() {
        sum.push(Summand { coefficient: 0.0.into(), factors });
    }
    let Summand { coefficient: total, factors } = &mut sum[position];
    *total = std::mem::replace(total, 0.0.into()).plus(coefficient);
    let is_undefined = |number: &Expr| matches!(number, Expr::Number(value) if !value.is_finite());
    if is_undefined(total) || factors.iter().flat_map(|factor| &factor.constants).any(is_undefined) {
        return Err("a number is infinite or undefined".to_owned());
    }
    if total.size() > MAX_SIZE || sum.len() > MAX_TERMS {
        return Err(format!("this expands to over {MAX_TERMS} terms"));
    }
    Ok(())
}

/// The expression as a factor whose constants are its numbers and parameters, save bare signs and typed exponents
/// and delays.
fn template(expr: &Expr, power: i32) -> Template {
    let mut constants = Vec::new();
    let shape = Arc::new(with_slots(expr, &mut constants));
    Template { shape, constants, power }
}

fn with_slots(expr: &Expr, constants: &mut Vec<Expr>) -> Expr {
    if expr.is_constant() {
        constants.push(expr.clone());
        return Leaf::Slot(constants.len() - 1).into();
    }
    // The constant parts of a sum or a product are one constant.
    let split = |parts: &[Expr]| parts.iter().cloned().partition::<Vec<_>, _>(Expr::is_constant);
    let mut inner = |part: &Expr| with_slots(part, constants);
    match expr {
        Expr::Number(_) | Expr::Leaf(_) => expr.clone(),
        Expr::Sum(parts) => {
            let (constant, rest) = split(parts);
            let constant = Some(Expr::sum(constant)).filter(|sum| !sum.is_zero());
            Expr::sum(constant.iter().chain(&rest).map(inner))
        }
        Expr::Product(parts) => {
            let (constant, rest) = split(parts);
            let scale = match Expr::product(constant) {
                Expr::Number(sign) if sign.abs() == 1.0 => sign.0.into(),
                other => inner(&other),
            };
            Expr::product([scale].into_iter().chain(rest.iter().map(inner)))
        }
        Expr::Power(base, exponent) => inner(base).pow(exponent.0),
        Expr::Call(function, argument) => inner(argument).call(*function),
        Expr::Binary(Operator::Delay, pair) if matches!(pair[1], Expr::Number(_)) => expr.clone(),
        Expr::Binary(operator, pair) => inner(&pair[0]).combine(*operator, inner(&pair[1])),
    }
}
