//! How the dialects spell numbers, names and operations.

use epde_diff::Orders;

use crate::{Function, Jet, Operator, Symbols};

/// The shortest text that reads back as the same number.
pub fn number_text(value: f64) -> String {
    if value == 0.0 || (1e-4..1e15).contains(&value.abs()) {
        format!("{value}")
    } else {
        format!("{value:e}")
    }
}

/// A dialect in which expressions are printed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    Text,
    Latex,
    Sympy,
}

impl Style {
    pub fn number(self, text: String) -> String {
        match (self, text.split_once('e')) {
            (Self::Latex, Some((digits, exponent))) => format!(r"{digits} \times 10^{{{exponent}}}"),
            _ => text,
        }
    }

    pub fn jet(self, symbols: &Symbols, jet: Jet) -> String {
        let name = &symbols.variables[jet.variable];
        let listed = |letters: Vec<String>| letters.join(", ");
        let letters = letters(symbols, jet.orders);
        let base = match self {
            // An unknown function is named with its axes, as in `D(x)`.
            Self::Sympy if let Some((name, axes)) = name.split_once('(') => {
                format!("Function('{name}')({axes}")
            }
            _ if name.ends_with(')') => name.clone(),
            Self::Latex if name.len() > 1 => format!(r"\mathrm{{{}}}", name.replace('_', r"\_")),
            // SymPy gives names such as `S`, `I` and `gamma` a meaning, unless they are declared.
            Self::Sympy => {
                format!(
                    "Function('{name}')({})",
                    listed(symbols.axes.iter().map(|a| a.to_string()).collect())
                )
            }
            _ => name.clone(),
        };
        match self {
            _ if letters.is_empty() => base,
            Self::Text => format!("{base}_{}", letters.concat()),
            Self::Latex => format!("{base}_{{{}}}", letters.concat()),
            Self::Sympy => format!("Derivative({base}, {})", listed(letters)),
        }
    }

    /// A variable or derivative at another time.
    pub fn delayed(self, symbols: &Symbols, jet: Jet, time: &str) -> String {
        let now = self.jet(symbols, jet);
        if self == Self::Sympy { format!("{now}.subs(t, {time})") } else { format!("{now}({time})") }
    }

    pub fn noise(self, number: usize) -> String {
        match self {
            Self::Text => format!("noise({number})"),
            Self::Latex => format!(r"\xi_{{{number}}}"),
            Self::Sympy => format!("Function('noise{number}')(t)"),
        }
    }

    pub fn group(self, inner: &str) -> String {
        if self == Self::Latex { format!(r"\left({inner}\right)") } else { format!("({inner})") }
    }

    pub fn power(self, base: &str, exponent: &str) -> String {
        match self {
            Self::Text => format!("{base}^{exponent}"),
            Self::Latex => format!("{base}^{{{exponent}}}"),
            Self::Sympy => format!("{base}**{exponent}"),
        }
    }

    pub fn call(self, function: Function, argument: &str) -> String {
        match (self, function) {
            (Self::Latex, Function::Sqrt) => format!(r"\sqrt{{{argument}}}"),
            (Self::Latex, Function::Abs) => format!(r"\left|{argument}\right|"),
            (Self::Latex, Function::Sign) => format!(r"\operatorname{{sign}}{}", self.group(argument)),
            (Self::Latex, _) => format!(r"\{}{}", function.name(), self.group(argument)),
            (Self::Sympy, Function::Abs) => format!("Abs({argument})"),
            _ => format!("{}({argument})", function.name()),
        }
    }

    /// The lesser or the greater of two arguments.
    pub fn extreme(self, operator: Operator, arguments: &str) -> String {
        let (name, capital) = if operator == Operator::Min { ("min", "Min") } else { ("max", "Max") };
        match self {
            Self::Text => format!("{name}({arguments})"),
            Self::Latex => format!(r"\{name}{}", self.group(arguments)),
            Self::Sympy => format!("{capital}({arguments})"),
        }
    }

    /// The product of the factors above the line, over that of those below it.
    pub fn fraction(self, above: &[String], below: &[String]) -> String {
        let times = if self == Self::Latex { r" \, " } else { "*" };
        let above = if above.is_empty() { "1".to_owned() } else { above.join(times) };
        match (self, below) {
            (_, []) => above,
            (Self::Latex, _) => format!(r"\frac{{{above}}}{{{}}}", below.join(times)),
            (_, [one]) => format!("{above}/{one}"),
            _ => format!("{above}/({})", below.join(times)),
        }
    }

    pub fn equation(self, lhs: &str, rhs: &str) -> String {
        if self == Self::Sympy { format!("Eq({lhs}, {rhs})") } else { format!("{lhs} = {rhs}") }
    }
}

/// One axis letter for each differentiation, in the order t, x, y, z.
fn letters(symbols: &Symbols, orders: Orders) -> Vec<String> {
    let each = symbols.axes.iter().zip(orders.0);
    let mut letters: Vec<_> = each.flat_map(|(axis, order)| vec![axis.to_string(); order.into()]).collect();
    letters.sort();
    letters
}
