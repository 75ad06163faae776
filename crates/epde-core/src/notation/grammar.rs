//! From text to expressions.

use winnow::{
    Parser,
    ascii::{float, multispace0},
    combinator::{peek, preceded},
    error::EmptyError,
    token::{one_of, take_while},
};

use super::names::{Names, is_part_of_name};
use super::{ParseError, Problem};
use crate::{Expr, Function, Jet, Leaf, Operator, Value};

/// The deepest nesting of brackets, signs and exponents.
const MAX_DEPTH: usize = 48;

/// A reader of one text. It takes `^` or `**` for a power, and SymPy's precedence.
pub(super) struct Reader<'a, 'n> {
    names: &'a mut Names<'n>,
    text: &'a str,
    rest: &'a str,
    depth: usize,
}

impl<'a, 'n> Reader<'a, 'n> {
    pub fn new(names: &'a mut Names<'n>, text: &'a str) -> Self {
        Self { names, text, rest: text, depth: 0 }
    }

    /// The signed parts of a sum, in the order written.
    pub fn summands(&mut self) -> Result<Vec<Expr>, ParseError> {
        let mut parts = vec![self.product()?];
        while self.take(peek(one_of(['+', '-']))).is_some() {
            parts.push(self.product()?);
        }
        Ok(parts)
    }

    /// Reads one expression, up to the end.
    pub fn whole(&mut self) -> Result<Expr, ParseError> {
        let expr = Expr::sum(self.summands()?);
        self.end().map(|()| expr)
    }

    /// Passes over everything up to the first of this symbol, and that too.
    pub fn skip_past(&mut self, symbol: char) {
        self.rest = self.rest.split_once(symbol).map_or("", |(_, rest)| rest);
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
            Expr::Number(exponent) if !exponent.is_finite() => {
                Err(self.error(start, Problem::Expected("a finite exponent")))
            }
            exponent => Ok(base.combine(Operator::Pow, exponent)),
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
        let name = self.take(take_while(1.., is_part_of_name));
        let name = name.ok_or_else(|| self.expected("a number, a name or `(`"))?;
        if let Some(function) = Function::ALL.into_iter().find(|function| function.name() == name) {
            self.expect('(', "`(` after the function's name")?;
            return Ok(self.bracketed()?.call(function));
        }
        if !self.rest.trim_start().starts_with('(') {
            let found = self.names.get_or_add(name);
            return found.ok_or_else(|| self.error(start, Problem::unknown(name, &self.names.like(name))));
        }
        match self.names.get(name) {
            Some(Expr::Leaf(Leaf::Jet(jet))) if self.names.symbols.time() == Some(0) => {
                return self.delayed(jet, start);
            }
            None if name == Function::Noise.name() => return self.noise(start),
            _ => {}
        }
        let Some((operator, _)) = Operator::NAMED.into_iter().find(|(_, other)| *other == name) else {
            let functions =
                Function::ALL.map(Function::name).into_iter().chain(Operator::NAMED.map(|(_, name)| name));
            let unknown = Problem::unknown(name, &functions.map(str::to_owned).collect::<Vec<_>>());
            return self.names.get(name).ok_or_else(|| self.error(start, unknown));
        };
        self.expect('(', "`(`")?;
        let first = Expr::sum(self.summands()?);
        self.expect(',', "`,` and a second argument")?;
        Ok(first.combine(operator, self.bracketed()?))
    }

    /// The brackets of `u(t - 2)`.
    fn delayed(&mut self, jet: Jet, start: usize) -> Result<Expr, ParseError> {
        self.expect('(', "`(`")?;
        let (time, argument) = (Leaf::Coordinate(0), self.bracketed()?);
        let shift: Expr = argument.evaluate(&|leaf| if leaf == time { 0.0.into() } else { leaf.into() });
        let is_finite = !shift.any(&|part| matches!(part, Expr::Number(value) if !value.is_finite()));
        if argument.partial(time) != 1.0.into() || !shift.is_constant() || !is_finite {
            let expected = "`t` less a constant delay in these brackets, or `*` before them";
            return Err(self.error(start, Problem::Expected(expected)));
        }
        Ok(Expr::from(jet).combine(Operator::Delay, shift.times((-1.0).into())))
    }

    /// The brackets of `noise(1)`.
    fn noise(&mut self, start: usize) -> Result<Expr, ParseError> {
        self.expect('(', "`(`")?;
        let number = self.bracketed()?;
        let field = (0..self.names.symbols.fields).find(|&field| number == (field as f64 + 1.0).into());
        let expected = Problem::Expected("the number of a field in these brackets, counted from 1");
        Ok(Expr::from(Jet::of(field.ok_or_else(|| self.error(start, expected))?)).call(Function::Noise))
    }

    fn bracketed(&mut self) -> Result<Expr, ParseError> {
        let inner = Expr::sum(self.summands()?);
        self.expect(')', "`)` or an operator")?;
        Ok(inner)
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
