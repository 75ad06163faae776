//! Equations that are linear in some derivatives, solved for them by Cramer's rule.
//!
//! Unlike elimination, it divides by the determinant alone, so it is singular only where the equations are.

use epde_core::{Expr, Jet, Leaf, Value};

use super::replaced;

/// The most equations that may share their highest derivatives. The formulas grow with its factorial.
const MOST_COUPLED: usize = 5;

/// Each lead, given that every balance is zero at these values of the slots; or else the equation at fault, and the reason.
pub(super) fn solve(
    balances: &[Expr],
    leads: &[Jet],
    values: &[f64],
    name: impl Fn(Jet) -> String,
) -> Result<Vec<Expr>, (usize, String)> {
    let held = |balance: &Expr| {
        let jets = balance.jets();
        (0..leads.len()).filter(|&lead| jets.contains(&leads[lead])).collect::<Vec<_>>()
    };
    let held: Vec<Vec<usize>> = balances.iter().map(held).collect();
    let rate = |own: usize| {
        // The equations that this one needs, directly or through others, itself first.
        let (mut block, mut next) = (vec![own], 0);
        while let Some(&equation) = block.get(next) {
            block.extend(held[equation].iter().filter(|lead| !block.contains(lead)).collect::<Vec<_>>());
            next += 1;
        }
        if block.len() > MOST_COUPLED {
            return Err((own, format!("over {MOST_COUPLED} equations share their highest derivatives")));
        }
        let entry = |equation: usize, lead: Jet| {
            let factor = balances[equation].partial(Leaf::Jet(lead));
            let linear =
                factor.jets().iter().all(|jet| !leads.contains(jet)) && !inside(&balances[equation], lead);
            linear.then_some(factor).ok_or_else(|| (equation, format!("it is not linear in {}", name(lead))))
        };
        let row = |&equation: &usize| block.iter().map(|&lead| entry(equation, leads[lead])).collect();
        let mut matrix = block.iter().map(row).collect::<Result<Vec<Vec<Expr>>, _>>()?;
        let columns = Vec::from_iter(0..block.len());
        let whole = determinant(&matrix, &columns);
        if whole.with_slots(|slot| values[slot].into()).is_zero() {
            return Err((own, format!("the equations do not determine {}", name(leads[own]))));
        }
        for (row, &equation) in matrix.iter_mut().zip(&block) {
            row[0] = replaced(&balances[equation], leads, |_| 0.0.into());
        }
        Ok(negated(determinant(&matrix, &columns)).times(whole.pow(-1.0)))
    };
    (0..leads.len()).map(rate).collect()
}

/// Whether a jet stands inside a function, where even a slope of zero does not make it linear.
fn inside(expr: &Expr, jet: Jet) -> bool {
    match expr {
        Expr::Call(..) | Expr::Binary(..) => expr.jets().contains(&jet),
        _ => expr.parts().iter().any(|part| inside(part, jet)),
    }
}

/// The negative, with the sign taken into each term.
fn negated(expr: Expr) -> Expr {
    match expr {
        Expr::Sum(parts) => Expr::sum(parts.into_iter().map(negated)),
        Expr::Product(parts) if matches!(parts[..], [Expr::Number(n), Expr::Sum(_)] if n.0 == -1.0) => {
            parts[1].clone()
        }
        other => other.times((-1.0).into()),
    }
}

/// Laplace's expansion of some columns of the rows.
fn determinant(rows: &[Vec<Expr>], columns: &[usize]) -> Expr {
    let Some((first, rest)) = rows.split_first() else { return 1.0.into() };
    Expr::sum((0..columns.len()).filter(|&i| !first[columns[i]].is_zero()).map(|i| {
        let minor = determinant(rest, &[&columns[..i], &columns[i + 1..]].concat());
        Expr::product([if i % 2 == 0 { 1.0 } else { -1.0 }.into(), first[columns[i]].clone(), minor])
    }))
}
