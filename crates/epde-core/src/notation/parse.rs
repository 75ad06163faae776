//! Parsing equations, terms and a user's own tokens.

use std::ops::RangeInclusive;

use super::{
    ParseError,
    expand::{expand_sum, whole_power},
    grammar::Reader,
};
use crate::{Equation, Expr, Factor, Leaf, Member, Symbols, Term, Token};

impl Symbols {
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
        let (names, values): (Vec<_>, Vec<_>) = constants.iter().copied().unzip();
        let unusable = |reason| ParseError::unusable(text, reason);
        let mut reader = Reader::new(self, &names, text);
        let left = reader.summands()?;
        reader.expect('=', "`=` or an operator")?;
        let mut parts = reader.summands()?;
        reader.end()?;

        let leads = expand_sum(&left, &values).map_err(unusable)?.into_iter().rev();
        let lead =
            leads.filter_map(|(_, term)| Some((self.lead(&term)?, term))).max_by_key(|((rank, _), _)| *rank);
        let ((_, field), lhs) =
            lead.ok_or_else(|| unusable("the left-hand side has to hold a field".into()))?;
        parts.extend(left.into_iter().map(|part| Expr::product([(-1.0).into(), part])));
        let mut rhs = expand_sum(&parts, &values).map_err(unusable)?;
        let position = rhs.iter().position(|(_, term)| *term == lhs);
        let (scale, _) = rhs.remove(position.ok_or_else(|| unusable("the left-hand side cancels".into()))?);
        rhs.iter_mut().for_each(|(coefficient, _)| *coefficient /= -scale);
        Ok(Equation { field, lhs, rhs })
    }

    /// Parses one product of tokens with no coefficient, such as `u^2*u_x` or `1`.
    pub fn parse_term(&self, text: &str) -> Result<Term, ParseError> {
        let terms = expand_sum(&[self.parse_expr(text, &[])?], &[]);
        match &terms.map_err(|reason| ParseError::unusable(text, reason))?[..] {
            [(1.0, term)] => Ok(term.clone()),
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
        let expr = self.parse_expr(text, &names)?;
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

    fn parse_expr(&self, text: &str, constants: &[&str]) -> Result<Expr, ParseError> {
        let mut reader = Reader::new(self, constants, text);
        let expr = Expr::sum(reader.summands()?);
        reader.end().map(|()| expr)
    }

    /// The field that a term would describe as a left-hand side, after the orders that rank its claim.
    fn lead(&self, term: &Term) -> Option<((u8, u32), usize)> {
        let jets = term.expr().jets().into_iter().rev().filter(|jet| jet.variable < self.fields);
        let claims = jets.map(|j| ((self.time().map_or(0, |t| j.orders[t]), j.orders.total()), j.variable));
        claims.max_by_key(|(rank, _)| *rank)
    }
}
