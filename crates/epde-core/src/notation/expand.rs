//! From an expression to a sum of terms.

use crate::{Expr, Factor, Leaf, Term, Token};

/// The most terms that an expansion may have.
const MAX_TERMS: usize = 1000;

/// The highest whole power of a token.
const MAX_POWER: i32 = 64;

/// Terms with their coefficients.
pub(super) type Polynomial = Vec<(f64, Term)>;

/// Multiplies out a sum, keeping the order of its parts. Slot `i` has the value `values[i]`.
pub(super) fn expand_sum(parts: &[Expr], values: &[f64]) -> Result<Polynomial, String> {
    let mut sum = Vec::new();
    for part in parts {
        expand(part, values)?.into_iter().try_for_each(|term| add(&mut sum, term))?;
    }
    sum.retain(|(coefficient, _)| *coefficient != 0.0);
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

fn expand(expr: &Expr, values: &[f64]) -> Result<Polynomial, String> {
    let one = || vec![(1.0, Term::ONE)];
    match whole_power(expr)? {
        (Expr::Number(value), 1) => Ok(vec![(value.0, Term::ONE)]),
        (Expr::Leaf(Leaf::Slot(index)), 1) => Ok(vec![(values[*index], Term::ONE)]),
        (Expr::Sum(parts), 1) => expand_sum(parts, values),
        (Expr::Product(parts), power) => parts.iter().try_fold(one(), |product, part| {
            multiply(&product, &expand(&part.clone().pow(power.into()), values)?)
        }),
        (base, 1) => Ok(vec![(1.0, token(base, values).into())]),
        (base, power) => match &expand(base, values)?[..] {
            [(coefficient, term)] => multiply(&one(), &[(coefficient.powi(power), term.pow(power))]),
            sum if power > 0 => (0..power).try_fold(one(), |product, _| multiply(&product, sum)),
            [] => Err("this divides by zero".to_owned()),
            _ => Ok(vec![(1.0, Term::new([Factor { token: token(base, values), power }]))]),
        },
    }
}

fn multiply(left: &[(f64, Term)], right: &[(f64, Term)]) -> Result<Polynomial, String> {
    let mut product = Vec::new();
    for (a, first) in left {
        right.iter().try_for_each(|(b, second)| add(&mut product, (a * b, first.times(second))))?;
    }
    Ok(product)
}

fn add(sum: &mut Polynomial, (coefficient, term): (f64, Term)) -> Result<(), String> {
    if term.factors().iter().any(|factor| factor.power.abs() > MAX_POWER) {
        return Err(too_high());
    }
    let position = sum.iter().position(|(_, other)| *other == term).unwrap_or(sum.len());
    if position == sum.len() {
        sum.push((0.0, term));
    }
    sum[position].0 += coefficient;
    if !sum[position].0.is_finite() || !sum[position].1.constants().iter().all(|c| c.is_finite()) {
        return Err("a number is infinite or undefined".to_owned());
    }
    if sum.len() > MAX_TERMS { Err(format!("this expands to over {MAX_TERMS} terms")) } else { Ok(()) }
}

/// The expression as a token whose constants are its numbers, save exponents and bare signs.
fn token(expr: &Expr, values: &[f64]) -> Token {
    let mut constants = Vec::new();
    let shape = with_slots(expr, values, &mut constants);
    Token::new(shape, &constants)
}

fn with_slots(expr: &Expr, values: &[f64], constants: &mut Vec<f64>) -> Expr {
    let mut inner = |part: &Expr| with_slots(part, values, constants);
    let value = match expr {
        Expr::Number(value) => value.0,
        Expr::Leaf(Leaf::Slot(index)) => values[*index],
        Expr::Leaf(_) => return expr.clone(),
        Expr::Sum(parts) => return Expr::sum(parts.iter().map(inner)),
        Expr::Product(parts) => {
            return Expr::product(
                parts.iter().map(|p| if *p == (-1.0).into() { p.clone() } else { inner(p) }),
            );
        }
        Expr::Power(base, exponent) => return inner(base).pow(exponent.0),
        Expr::Call(function, argument) => return inner(argument).call(*function),
    };
    constants.push(value);
    Leaf::Slot(constants.len() - 1).into()
}
