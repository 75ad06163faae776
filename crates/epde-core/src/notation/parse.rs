//! Parsing models, equations, terms and a user's own tokens.

use std::ops::RangeInclusive;

use super::{
    ParseError,
    expand::{MAX_SIZE, expand_sum, whole_power},
    grammar::Reader,
    names::{Names, is_part_of_name},
};
use crate::model::{Law, Summand};
use crate::{Equation, Expr, Factor, Leaf, Member, Model, Parameter, Symbols, Term, Token, Value};

impl Symbols {
    /// Parses statements separated by `;`. A name that the data lack is one parameter wherever it stands, and a
    /// number is that number. A statement with a new name on its left is an abbreviation, which the equations
    /// and the abbreviations after it may use. The equations keep their order, and the parameters start near one.
    pub fn parse_model(&self, text: &str) -> Result<Model, ParseError> {
        let mut names = Names { open: Some(text), ..Names::closed(self, &[]) };
        let mut equations = Vec::new();
        for statement in text.split(';').map(str::trim).filter(|statement| !statement.is_empty()) {
            let is_new = |name: &str| {
                name.starts_with(char::is_alphabetic)
                    && name.chars().all(is_part_of_name)
                    && names.is_free(name)
            };
            let Some(name) = statement
                .split_once('=')
                .map(|(name, _)| name.trim())
                .filter(|name| is_new(name))
                .filter(|name| !self.variables.iter().any(|variable| variable == name))
            else {
                equations.push(statement);
                continue;
            };
            let mut reader = Reader::new(&mut names, statement);
            reader.skip_past('=');
            let expr = reader.whole()?;
            if names.get(name).is_some() {
                return Err(ParseError::unusable(
                    statement,
                    format!("`{name}` is in use before it is defined"),
                ));
            }
            if expr.size() > MAX_SIZE {
                return Err(ParseError::unusable(statement, format!("this has over {MAX_SIZE} symbols")));
            }
            names.abbreviations.push((name.to_owned(), expr));
        }
        let laws =
            equations.into_iter().map(|text| self.parse_law(&mut names, text)).collect::<Result<_, _>>()?;
        // Distinct values keep `(a - b)*u` and `(a - 1)*u` from vanishing.
        let parameter = |(name, i): (String, u32)| Parameter::new(Some(name), 1.0 + f64::from(i) / 256.0);
        names.abbreviations.retain(|(_, expr)| expr.is_constant());
        Ok(Model::new(
            laws,
            names.parameters.into_iter().zip(1..).map(parameter).collect(),
            names.abbreviations,
        ))
    }

    /// Parses an equation. Products of sums are multiplied out, and the numbers inside functions and
    /// denominators become constants of their tokens.
    ///
    /// The left-hand side may be a sum. Its first term with the highest time derivative of a field
    /// (or else the highest derivative) stays there, and names the equation's field.
    pub fn parse_equation(&self, text: &str) -> Result<Equation, ParseError> {
        self.parse_equation_with(text, &[])
    }

    /// Parses an equation in which these names stand for these values: `u_tt = a*sin(b*u)`. Inside a
    /// function, such a name becomes a constant of the token whatever its value.
    pub fn parse_equation_with(&self, text: &str, constants: &[(&str, f64)]) -> Result<Equation, ParseError> {
        let names: Vec<&str> = constants.iter().map(|(name, _)| *name).collect();
        let law = self.parse_law(&mut Names::closed(self, &names), text)?;
        let parameters = constants.iter().map(|&(_, value)| Parameter::new(None, value)).collect();
        Ok(Model::new(vec![law], parameters, Vec::new()).equations()[0].clone())
    }

    fn parse_law(&self, names: &mut Names, text: &str) -> Result<Law, ParseError> {
        let unusable = |reason| ParseError::unusable(text, reason);
        let mut reader = Reader::new(names, text);
        let left = reader.summands()?;
        reader.expect('=', "`=` or an operator")?;
        let mut parts = reader.summands()?;
        reader.end()?;

        let leads = expand_sum(&left).map_err(unusable)?.into_iter().rev();
        let lead = leads
            .filter_map(|term| Some((self.lead(&term)?, term.factors)))
            .max_by_key(|((rank, _), _)| *rank);
        let ((_, field), factors) =
            lead.ok_or_else(|| unusable("the left-hand side has to hold a field".into()))?;

        parts.extend(left.into_iter().map(|part| Expr::product([(-1.0).into(), part])));
        let mut rhs = expand_sum(&parts).map_err(unusable)?;
        let position = rhs.iter().position(|summand| summand.factors == factors);
        let scale =
            rhs.remove(position.ok_or_else(|| unusable("the left-hand side cancels".into()))?).coefficient;
        for Summand { coefficient, .. } in &mut rhs {
            *coefficient = match (&*coefficient, &scale) {
                (Expr::Number(a), Expr::Number(b)) => (a.0 / -b.0).into(),
                _ => coefficient.clone().times(scale.clone().times((-1.0).into()).pow(-1.0)),
            };
        }
        Ok(Law { field, lhs: Summand { coefficient: 1.0.into(), factors }, rhs })
    }

    /// Parses one product of tokens with no coefficient, such as `u^2*u_x` or `1`.
    pub fn parse_term(&self, text: &str) -> Result<Term, ParseError> {
        let terms = expand_sum(&[Reader::new(&mut Names::closed(self, &[]), text).whole()?]);
        match &terms.map_err(|reason| ParseError::unusable(text, reason))?[..] {
            [lhs] if lhs.coefficient == 1.0.into() => {
                let law = Law { field: 0, lhs: lhs.clone(), rhs: Vec::new() };
                Ok(Model::new(vec![law], Vec::new(), Vec::new()).equations()[0].lhs.clone())
            }
            _ => {
                Err(ParseError::unusable(text, "a term is one product with no coefficient, such as `u*u_t`"))
            }
        }
    }

    /// Parses a user's own token, such as `u/(k + u)`, with a name and a range for each constant that
    /// the search may change. Its numbers stay fixed, and its sums are not multiplied out.
    pub fn parse_member(
        &self,
        text: &str,
        constants: &[(&str, RangeInclusive<f64>)],
    ) -> Result<Member, ParseError> {
        let unusable = |reason| ParseError::unusable(text, reason);
        let (names, ranges): (Vec<_>, Vec<_>) = constants.iter().cloned().unzip();
        let expr = Reader::new(&mut Names::closed(self, &names), text).whole()?;
        let leaves = expr.leaves();
        for (slot, (name, range)) in constants.iter().enumerate() {
            if !leaves.contains(&Leaf::Slot(slot)) {
                return Err(unusable(format!("the constant `{name}` is unused, or its name is taken")));
            }
            if range.is_empty() || !(range.end() - range.start()).is_finite() {
                return Err(unusable(format!(
                    "the range of `{name}` needs finite ends, the lower one first"
                )));
            }
        }
        if leaves.len() == names.len() {
            return Err(unusable("a token has to depend on an axis or a variable".into()));
        }

        let has_slots = |part: &&Expr| matches!(part.leaves().last(), Some(Leaf::Slot(_)));
        let parts = match &expr {
            Expr::Product(parts) if parts.iter().filter(has_slots).count() < 2 => &parts[..],
            _ => std::slice::from_ref(&expr),
        };
        let middles: Vec<f64> = ranges.iter().map(|range| range.start().midpoint(*range.end())).collect();
        let factors = parts.iter().filter(|part| !matches!(part, Expr::Number(_))).map(|part| {
            let (base, power) = whole_power(part).map_err(unusable)?;
            Ok(Factor {
                token: Token::new(base.clone(), if has_slots(&part) { &middles } else { &[] }),
                power,
            })
        });
        Ok(Member { term: Term::new(factors.collect::<Result<Vec<_>, _>>()?), ranges })
    }

    /// The field that a term would describe as a left-hand side, after the orders that rank its claim.
    fn lead(&self, term: &Summand) -> Option<((u8, u32), usize)> {
        let jets = term
            .factors
            .iter()
            .flat_map(|factor| factor.shape.jets())
            .rev()
            .filter(|jet| jet.variable < self.fields);
        let claims = jets.map(|j| (j.seniority(self.time()), j.variable));
        claims.max_by_key(|(rank, _)| *rank)
    }
}
