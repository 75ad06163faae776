//! From text to expressions.

use epde_diff::Orders;
use winnow::{
    Parser,
    ascii::{float, multispace0},
    combinator::{peek, preceded},
    error::EmptyError,
    token::{one_of, take_while},
};

use super::{ParseError, Problem};
use crate::{Expr, Function, Jet, Leaf, Symbols, Value};

/// The deepest nesting of brackets, signs and exponents.
const MAX_DEPTH: usize = 48;

/// The highest order of a derivative along one axis.
const MAX_ORDER: u8 = 16;

/// A reader of one text. It takes `^` or `**` for a power, and SymPy's precedence.
pub(super) struct Reader<'a> {
    symbols: &'a Symbols,
    /// The names that stand for slots, by position.
    constants: &'a [&'a str],
    text: &'a str,
    rest: &'a str,
    depth: usize,
}

impl<'a> Reader<'a> {
    pub fn new(symbols: &'a Symbols, constants: &'a [&'a str], text: &'a str) -> Self {
        Self { symbols, constants, text, rest: text, depth: 0 }
    }

    /// The signed parts of a sum, in the order written.
    pub fn summands(&mut self) -> Result<Vec<Expr>, ParseError> {
        let mut parts = vec![self.product()?];
        while self.take(peek(one_of(['+', '-']))).is_some() {
            parts.push(self.product()?);
        }
        Ok(parts)
    }

    /// Reads a symbol that has to come next.
    pub fn expect(&mut self, symbol: char, what: &'static str) -> Result<(), ParseError> {
        self.take(symbol).map(drop).ok_or_else(|| self.expected(what))
    }

    /// Checks that nothing is left.
    pub fn end(&self) -> Result<(), ParseError> {
        if self.rest.trim().is_empty() {
            Ok(())
        } else {
            Err(self.expected("`+`, `-`, `*`, `/`, `^` or the end"))
        }
    }

    fn product(&mut self) -> Result<Expr, ParseError> {
        let mut parts = vec![self.signed()?];
        while let Some(operator) = self.take(one_of(['*', '/'])) {
            parts.push(self.signed()?.pow(if operator == '/' { -1.0 } else { 1.0 }));
        }
        Ok(Expr::product(parts))
    }

    fn signed(&mut self) -> Result<Expr, ParseError> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(
                self.error(self.position(), Problem::Unusable(format!("nested over {MAX_DEPTH} deep")))
            );
        }
        let expr = match self.take(one_of(['+', '-'])) {
            Some('-') => self.signed()?.times((-1.0).into()),
            Some(_) => self.signed()?,
            None => self.power()?,
        };
        self.depth -= 1;
        Ok(expr)
    }

    fn power(&mut self) -> Result<Expr, ParseError> {
        let base = self.atom()?;
        if self.take("^").or_else(|| self.take("**")).is_none() {
            return Ok(base);
        }
        let start = self.position();
        match self.signed()? {
            Expr::Number(exponent) if exponent.is_finite() => Ok(base.pow(exponent.0)),
            _ => Err(self.error(start, Problem::Expected("a number as the exponent"))),
        }
    }

    fn atom(&mut self) -> Result<Expr, ParseError> {
        let start = self.position();
        let number = preceded(peek(one_of(('0'..='9', '.'))), float::<_, f64, _>);
        if let Some(value) = self.take(number) {
            return Ok(value.into());
        }
        if self.take('(').is_some() {
            return self.bracketed();
        }
        let name = self.take(take_while(1.., |c: char| c.is_alphanumeric() || c == '_'));
        let name = name.ok_or_else(|| self.expected("a number, a name or `(`"))?;
        if let Some(function) = Function::ALL.into_iter().find(|function| function.name() == name) {
            self.expect('(', "`(` after the function's name")?;
            return Ok(self.bracketed()?.call(function));
        }
        self.resolve(name).ok_or_else(|| self.error(start, Problem::unknown(name, &self.known_names(name))))
    }

    fn bracketed(&mut self) -> Result<Expr, ParseError> {
        let inner = Expr::sum(self.summands()?);
        self.expect(')', "`)` or an operator")?;
        Ok(inner)
    }

    fn resolve(&self, name: &str) -> Option<Expr> {
        let variable = |name: &str| self.symbols.variables.iter().position(|other| other == name);
        let axis = |letter: char| self.symbols.axes.iter().position(|axis| axis.letter() == letter);
        let derivative = || {
            let (base, letters) = name.rsplit_once('_').filter(|(_, letters)| !letters.is_empty())?;
            let orders = letters.chars().try_fold(Orders::NONE, |orders, letter| {
                axis(letter).filter(|&a| orders[a] < MAX_ORDER).map(|a| orders.with(a, orders[a] + 1))
            })?;
            Some(Jet { variable: variable(base)?, orders })
        };
        let leaf = (variable(name).map(Jet::of).or_else(derivative).map(Leaf::Jet))
            .or_else(|| name.parse().ok().and_then(axis).map(Leaf::Coordinate))
            .or_else(|| self.constants.iter().position(|&other| other == name).map(Leaf::Slot));
        leaf.map(Expr::from).or_else(|| (name == "pi").then(|| std::f64::consts::PI.into()))
    }

    /// What the writer of an unknown name may have meant.
    fn known_names(&self, name: &str) -> Vec<String> {
        if self.rest.trim_start().starts_with('(') {
            return Function::ALL.map(|function| function.name().to_owned()).into();
        }
        let Symbols { axes, variables, .. } = self.symbols;
        let order = name.rsplit_once('_').map_or(1, |(_, letters)| letters.len().clamp(1, MAX_ORDER.into()));
        let along =
            |v: &String| axes.iter().map(|a| format!("{v}_{}", a.to_string().repeat(order))).collect();
        let derivatives = variables.iter().flat_map::<Vec<_>, _>(along);
        let others =
            axes.iter().map(ToString::to_string).chain(self.constants.iter().map(ToString::to_string));
        variables.iter().cloned().chain(derivatives).chain(others).collect()
    }

    /// Reads what the parser accepts after any spaces, or nothing at all.
    fn take<T>(&mut self, parser: impl Parser<&'a str, T, EmptyError>) -> Option<T> {
        let (rest, found) = preceded(multispace0, parser).parse_peek(self.rest).ok()?;
        self.rest = rest;
        Some(found)
    }

    fn position(&self) -> usize {
        self.text.len() - self.rest.trim_start().len()
    }

    fn expected(&self, what: &'static str) -> ParseError {
        self.error(self.position(), Problem::Expected(what))
    }

    fn error(&self, start: usize, problem: Problem) -> ParseError {
        let end = (self.text.len() - self.rest.len()).max(start);
        ParseError { problem, text: self.text.to_owned(), span: start..end }
    }
}
