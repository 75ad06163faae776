//! Compares found equations with the true ones.

use std::cmp::Reverse;

use anyhow::Result;
use epde_core::{Equation, Symbols, Term};
use epde_data::Dataset;

/// Two terms are the same if their values differ by less than this share at every probe.
const SAME: f64 = 0.05;

/// The true equations of a dataset.
pub struct Truth {
    pub symbols: Symbols,
    pub equations: Vec<Equation>,
}

impl Truth {
    pub fn new(dataset: &Dataset, texts: &[&str]) -> Result<Self> {
        Self::of(Symbols::of(dataset), texts)
    }

    pub fn of(symbols: Symbols, texts: &[&str]) -> Result<Self> {
        let equations = texts.iter().map(|text| symbols.parse_equation(text)).collect::<Result<_, _>>()?;
        Ok(Self { symbols, equations })
    }

    /// The mean relative error of the coefficients in per cent, if the system has exactly the true terms.
    pub fn error(&self, system: &[Equation]) -> Option<f64> {
        let pairs = || self.equations.iter().zip(system);
        if system.len() != self.equations.len() || !pairs().all(|(truth, found)| is_exact(truth, found)) {
            return None;
        }
        let errors = pairs().flat_map(|(truth, found)| {
            let error =
                |(value, term): &(f64, Term)| Some((coefficient(truth, found, term)? / value - 1.0).abs());
            truth.rhs.iter().map(error)
        });
        mean(errors.flatten().map(|error| 100.0 * error))
    }
}

/// Compares by value, since `sin(u)` and `sin(1.002*u)` are one term for this purpose.
fn same(a: &Term, b: &Term) -> bool {
    a.resembles(b, SAME)
}

/// Whether a term stands on either side.
pub fn holds(equation: &Equation, term: &Term) -> bool {
    equation.terms().any(|own| same(own, term))
}

/// Whether the terms are the true ones and no others, whichever of them is on the left.
pub fn is_exact(truth: &Equation, found: &Equation) -> bool {
    truth.rhs.len() == found.rhs.len() && truth.terms().all(|term| holds(found, term))
}

/// The equation with the most true terms, and among those the fewest others.
pub fn nearest<'a>(truth: &Equation, found: impl Iterator<Item = &'a Equation>) -> Option<&'a Equation> {
    found.min_by_key(|found| {
        (Reverse(truth.terms().filter(|term| holds(found, term)).count()), found.rhs.len())
    })
}

/// A term's coefficient once the equation is solved for the true left-hand side, if it holds both.
pub fn coefficient(truth: &Equation, found: &Equation, term: &Term) -> Option<f64> {
    let on_the_right = |term: &Term| match same(&found.lhs, term) {
        true => Some(-1.0),
        false => found.rhs.iter().find(|(_, own)| same(own, term)).map(|(value, _)| *value),
    };
    let ratio = on_the_right(term)? / on_the_right(&truth.lhs)?;
    Some(if *term == truth.lhs { ratio } else { -ratio })
}

/// The mean, unless there are no values.
pub fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn truth() -> Truth {
        let data = epde_catalogue::by_name("van-der-pol").unwrap().dataset();
        Truth::new(&data, &["u_tt = -4*u + 2*u_t"]).unwrap()
    }

    #[test]
    fn a_rearranged_equation_is_exact_and_a_longer_or_shorter_one_is_not() {
        let truth = truth();
        let error = |text| truth.error(&[truth.symbols.parse_equation(text).unwrap()]);
        assert_eq!(error("u_t = 2*u + 0.5*u_tt"), Some(0.0));
        assert_eq!(error("u_tt = -5*u + 2*u_t"), Some(12.5));
        assert_eq!(error("u_tt = -4*u"), None);
        assert_eq!(error("u_tt = -4*u + 2*u^2"), None);
        assert_eq!(error("u_tt = -4*u + 2*u_t + 0.01"), None);
        assert_eq!(truth.error(&[]), None);
    }

    #[test]
    fn the_nearest_equation_has_the_most_true_terms_and_the_fewest_others() {
        let truth = truth();
        let front = ["u_tt = u", "u_tt = u + u_t + t + 1", "u_tt = u + u_t + t"]
            .map(|text| truth.symbols.parse_equation(text).unwrap());
        assert_eq!(nearest(&truth.equations[0], front.iter()), Some(&front[2]));
    }
}
