//! Printing terms and equations.

use super::style::{Style, number_text};
use crate::{Equation, Expr, Leaf, Operator, Symbols, Term};

/// Which number of an equation is being printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// The coefficient at this position of [`Equation::rhs`].
    Coefficient(usize),
    /// A constant inside a term.
    Constant {
        /// The term's position in [`Equation::rhs`], or `None` for the left-hand side.
        term: Option<usize>,
        /// The position in [`Term::constants`].
        index: usize,
    },
}

impl Symbols {
    /// A term in the notation, at full precision: `u^2*u_t`, `u_x/x`, `sin(2.37*t)`.
    pub fn term_text(&self, term: &Term) -> String {
        side([self.print_term(Style::Text, None, term, &|_, value| number_text(value))])
    }

    /// An equation in the notation, at full precision, so that parsing gives it back.
    pub fn equation_text(&self, equation: &Equation) -> String {
        self.equation_text_with(equation, |_, value| number_text(value))
    }

    /// An equation in the notation, with each coefficient and inner constant written by `format`.
    /// That gets the number's magnitude; a factor that it writes as `1` is left out.
    pub fn equation_text_with(&self, equation: &Equation, format: impl Fn(Place, f64) -> String) -> String {
        self.print_equation(Style::Text, equation, &format)
    }

    /// An equation for LaTeX's math mode, at full precision.
    pub fn equation_latex(&self, equation: &Equation) -> String {
        self.equation_latex_with(equation, |_, value| number_text(value))
    }

    /// An equation for LaTeX, with numbers written as in [`equation_text_with`](Self::equation_text_with).
    pub fn equation_latex_with(&self, equation: &Equation, format: impl Fn(Place, f64) -> String) -> String {
        self.print_equation(Style::Latex, equation, &format)
    }

    /// An equation that `sympy.sympify` reads as an `Eq` of functions and their derivatives.
    pub fn equation_sympy(&self, equation: &Equation) -> String {
        self.print_equation(Style::Sympy, equation, &|_, value| number_text(value))
    }

    pub(super) fn print_equation(&self, style: Style, equation: &Equation, format: &Format) -> String {
        let rhs = equation.rhs.iter().enumerate();
        let rhs =
            rhs.map(|(i, (coefficient, term))| self.print_term(style, Some((i, *coefficient)), term, format));
        style.equation(&side([self.print_term(style, None, &equation.lhs, format)]), &side(rhs))
    }

    /// A term, after its coefficient if it has one at some position of the right-hand side.
    pub(super) fn print_term(
        &self,
        style: Style,
        scale: Option<(usize, f64)>,
        term: &Term,
        format: &Format,
    ) -> Signed {
        let position = scale.map(|(position, _)| position);
        let place = |index| Place::Constant { term: position, index };
        let mut slots: Vec<_> =
            term.constants().into_iter().enumerate().map(|(i, c)| (place(i), c)).collect();
        let mut expr = term.expr_with(|index| Leaf::Slot(index).into());
        if let Expr::Product(parts) = &mut expr {
            // An unknown function is a coefficient, and so comes first.
            let is_function =
                |part: &Expr| part.jets().iter().any(|jet| self.variables[jet.variable].ends_with(')'));
            parts.sort_by_key(|part| (part.as_noise().is_some(), !is_function(part)));
        }
        if let Some((position, coefficient)) = scale {
            expr = Expr::product([Leaf::Slot(slots.len()).into(), expr]);
            slots.push((Place::Coefficient(position), coefficient));
        }
        let slots =
            slots.into_iter().map(|(place, value)| (value < 0.0, format(place, value.abs()))).collect();
        Printer { symbols: self, style, slots }.product(&expr)
    }
}

pub(super) type Format<'a> = dyn Fn(Place, f64) -> String + 'a;

/// Whether something is negated, and its text without that sign.
type Signed = (bool, String);

/// Joins the parts of a sum by their signs.
pub(super) fn side(parts: impl IntoIterator<Item = Signed>) -> String {
    let mut text = String::new();
    for (negative, part) in parts {
        text += match (text.is_empty(), negative) {
            (true, false) => "",
            (true, true) => "-",
            (false, false) => " + ",
            (false, true) => " - ",
        };
        text += &part;
    }
    if text.is_empty() { "0".to_owned() } else { text }
}

struct Printer<'a> {
    symbols: &'a Symbols,
    style: Style,
    slots: Vec<Signed>,
}

impl Printer<'_> {
    fn sum(&self, expr: &Expr) -> String {
        match expr {
            Expr::Sum(parts) => side(parts.iter().map(|part| self.product(part))),
            _ => side([self.product(expr)]),
        }
    }

    fn product(&self, expr: &Expr) -> Signed {
        let parts = if let Expr::Product(parts) = expr { parts } else { std::slice::from_ref(expr) };
        let (mut negative, mut above, mut below) = (false, Vec::new(), Vec::new());
        for part in parts {
            match (self.number(part), part) {
                (Some((minus, digits)), _) => {
                    negative ^= minus;
                    above.extend((digits != "1").then(|| self.style.number(digits)));
                }
                (_, Expr::Power(base, n)) if n.0 < 0.0 => below.push(self.power(base, -n.0)),
                (_, Expr::Power(base, n)) => above.push(self.power(base, n.0)),
                (_, Expr::Binary(Operator::Pow, pair)) => {
                    let exponent = match self.number(&pair[1]) {
                        Some((false, digits)) => self.style.number(digits),
                        _ => self.atom(&pair[1]),
                    };
                    above.push(self.style.power(&self.atom(&pair[0]), &exponent));
                }
                _ => above.push(self.atom(part)),
            }
        }
        (negative, self.style.fraction(&above, &below))
    }

    fn number(&self, expr: &Expr) -> Option<Signed> {
        match expr {
            Expr::Number(value) => Some((value.0 < 0.0, number_text(value.0.abs()))),
            Expr::Leaf(Leaf::Slot(index)) => Some(self.slots[*index].clone()),
            _ => None,
        }
    }

    fn power(&self, base: &Expr, exponent: f64) -> String {
        let (base, digits) = (self.atom(base), self.style.number(number_text(exponent)));
        if exponent == 1.0 { base } else { self.style.power(&base, &digits) }
    }

    /// An expression that may stand under an exponent.
    fn atom(&self, expr: &Expr) -> String {
        if let Some(field) = expr.as_noise() {
            return self.style.noise(field + 1);
        }
        if let Some((jet, delay)) = expr.as_delay() {
            let (ahead, length) = self.number(delay).unwrap_or_else(|| (false, self.atom(delay)));
            let time = side([(false, "t".to_owned()), (!ahead, self.style.number(length))]);
            return self.style.delayed(self.symbols, jet, &time);
        }
        match expr {
            Expr::Leaf(Leaf::Coordinate(axis)) => self.symbols.axes[*axis].to_string(),
            Expr::Leaf(Leaf::Jet(jet)) => self.style.jet(self.symbols, *jet),
            Expr::Call(function, argument) => self.style.call(*function, &self.sum(argument)),
            Expr::Binary(operator @ (Operator::Min | Operator::Max), pair) => {
                self.style.extreme(*operator, &format!("{}, {}", self.sum(&pair[0]), self.sum(&pair[1])))
            }
            _ => self.style.group(&self.sum(expr)),
        }
    }
}
