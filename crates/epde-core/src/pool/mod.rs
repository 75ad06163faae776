//! What a structure may hold: the families' tokens and terms, with what the user knows applied once.

mod family;
mod knowledge;
mod limits;
mod spectrum;
mod summary;
mod template;

use std::ops::RangeInclusive;

use epde_diff::Orders;

pub use self::family::{Member, Reach, Scope, TokenFamily};
pub use self::knowledge::{Knowledge, Measured, Sign};
pub use self::limits::{Hole, Limits};
pub use self::summary::Summary;
use crate::{Equation, Jet, Leaf, Model, Symbols, Term, Token, UNBOUNDED};

/// Why families and knowledge make no pool.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum PoolError {
    #[error("the family `{family}` has a token that {problem}")]
    BadToken { family: String, problem: &'static str },
    #[error("{0}")]
    Contradiction(&'static str),
}

/// The checked tokens of some families, and what is known about each field's equation.
#[derive(Clone)]
pub struct Pool<'a> {
    /// The names.
    pub symbols: &'a Symbols,
    /// The highest derivative along each axis. At first, the highest that a token or the knowledge names.
    pub orders: Orders,
    /// The orders along the first axis that a left-hand side may have, as far as `orders` allows.
    pub lowest_lead: u8,
    /// The derivatives that were measured.
    pub measured: &'a [Measured],
    families: Vec<&'a dyn TokenFamily>,
    /// Each distinct member, and whether it may form a term on its own.
    members: Vec<(Member, bool)>,
    knowledge: &'a [Knowledge],
}

impl<'a> Pool<'a> {
    /// Checks every member and the knowledge, which is by field. Fields past its end are unconstrained.
    pub fn new(
        symbols: &'a Symbols,
        families: &[&'a dyn TokenFamily],
        knowledge: &'a [Knowledge],
        measured: &'a [Measured],
    ) -> Result<Self, PoolError> {
        if let Some(cause) = knowledge.iter().find_map(Knowledge::contradiction) {
            return Err(PoolError::Contradiction(cause));
        }
        let mut members = Vec::<(Member, bool)>::new();
        for &family in families {
            for member in family.members(symbols) {
                check(family, member.fault(symbols))?;
                match members.iter_mut().find(|(other, _)| *other == member) {
                    Some((_, autonomous)) => *autonomous |= family.autonomous(),
                    None => members.push((member, family.autonomous())),
                }
            }
        }
        let starts = knowledge.iter().flat_map(|known| &known.starts).flat_map(|start| &start.rhs);
        members.extend(
            starts
                .filter(|(_, term)| term.constants().is_empty())
                .map(|(_, term)| (term.clone().into(), true)),
        );
        members.retain(|(member, _)| member.term != Term::ONE && !reads_any(&member.term, measured));
        let families = families.to_vec();
        let mut pool =
            Self { symbols, orders: Orders::NONE, lowest_lead: 1, measured, families, members, knowledge };
        pool.orders = Jet::highest(pool.jets());
        Ok(pool)
    }

    /// Each distinct member, and whether it may form a term on its own.
    pub fn members(&self) -> &[(Member, bool)] {
        &self.members
    }

    /// The variables and derivatives that the members and the knowledge read, sorted.
    pub fn jets(&self) -> Vec<Jet> {
        let members = self.members.iter().map(|(member, _)| &member.term);
        Term::jets_of(members.chain(self.knowledge.iter().flat_map(Knowledge::terms)))
    }

    /// What is known about a field's equation.
    pub fn knowledge(&self, field: usize) -> &'a Knowledge {
        self.knowledge.get(field).unwrap_or(Knowledge::NONE)
    }

    /// The left-hand sides to search, each with the derivative whose terms serve it.
    pub fn leads(&self, field: usize) -> Vec<(Term, Jet)> {
        self.knowledge(field).leads(field, self.lowest_lead..=self.orders[0])
    }

    /// The reaches at which the families list anything new, in order.
    pub fn reaches(&self) -> impl Iterator<Item = Reach> + use<> {
        let widest = self.families.iter().map(|family| family.reach()).max();
        Reach::ALL.into_iter().filter(move |&reach| reach <= widest.unwrap_or(Reach::Narrow))
    }

    /// The terms that a search is free to put opposite a derivative along the first axis, in the families' order.
    pub fn terms(&self, lead: Jet, reach: Reach, summary: &Summary) -> Result<Vec<Term>, PoolError> {
        let is_token = |variable: &usize| self.measured.iter().all(|measured| measured.input != *variable);
        let variables = (0..self.symbols.variables.len()).filter(is_token).map(Jet::of).collect();
        let scope = Scope { symbols: self.symbols, variables, orders: self.orders, lead, reach, summary };
        let (known, mut terms) = (self.knowledge(lead.variable), Vec::new());
        for &family in &self.families {
            let listed = family.terms(&scope);
            check(family, listed.iter().find_map(|term| term.fault(self.symbols)))?;
            terms.extend(listed);
        }
        terms.extend(known.starts.iter().flat_map(|start| &start.rhs).map(|(_, term)| term.clone()));
        let mut seen = std::collections::HashSet::new();
        terms.retain(|term| {
            known.leaves_whole(term)
                && known.leaves_open(term)
                && !reads_any(term, self.measured)
                && seen.insert(term.clone())
        });
        Ok(terms)
    }

    /// The model in which each number of the equations is free, within the range of its token.
    pub fn model(&self, equations: Vec<Equation>) -> Model {
        let of_equation = |equation: &Equation| {
            let tokens = equation.rhs.iter().flat_map(|(_, term)| term.factors()).map(|factor| &factor.token);
            [vec![UNBOUNDED; equation.rhs.len()], tokens.flat_map(|token| self.ranges(token)).collect()]
                .concat()
        };
        let bounds: Vec<_> = equations.iter().flat_map(of_equation).collect();
        let model = Model::free(equations);
        if bounds.iter().all(|bounds| *bounds == UNBOUNDED) {
            return model;
        }
        model.with_table(|table| table.iter_mut().zip(bounds).for_each(|(parameter, b)| parameter.bounds = b))
    }

    /// The caller's own model, with each parameter held that alone sets a pinned coefficient.
    pub fn constrained(&self, model: &Model) -> Model {
        let mut pins = Vec::new();
        for (index, equation) in model.equations().iter().enumerate() {
            for ((now, term), number) in equation.rhs.iter().zip(model.numbers(index)) {
                let pin = self
                    .knowledge(equation.field)
                    .pinned
                    .iter()
                    .find(|(pinned, _)| pinned.shape() == term.shape());
                if let (Some((_, wanted)), &[leaf @ Leaf::Slot(slot)]) = (pin, &number.leaves()[..]) {
                    pins.push((
                        slot,
                        model.parameters()[slot].value + (wanted - now) / model.value(&number.partial(leaf)),
                    ));
                }
            }
        }
        model
            .clone()
            .with_table(|table| pins.into_iter().for_each(|(slot, value)| table[slot].bounds = value..=value))
    }

    /// The model of a system with some of its equations replaced. One that is replaced whole keeps its parameters.
    pub fn replaced(&self, system: &[Equation], change: &Model) -> Model {
        if change.equations().len() == system.len() {
            return change.clone();
        }
        let new = |old: &Equation| {
            change.equations().iter().find(|new| new.field == old.field).unwrap_or(old).clone()
        };
        self.model(system.iter().map(new).collect())
    }

    /// Where a token's constants may lie: in the ranges of the nearest member that holds a token of its shape.
    fn ranges(&self, token: &Token) -> Vec<RangeInclusive<f64>> {
        let mut fitting = Vec::new();
        for (member, _) in
            self.members.iter().filter(|(m, _)| !m.ranges.is_empty() && !token.constants.is_empty())
        {
            let mut ranges = &member.ranges[..];
            for own in member.term.factors().iter().map(|factor| &factor.token) {
                let ranges = ranges.split_off(..own.constants.len());
                // With several constants, only the same spelling says which is which.
                let same =
                    own.expr == token.expr || (own.constants.len() == 1 && own.shape() == token.shape());
                fitting.extend(ranges.filter(|_| same));
            }
        }
        let distance = |ranges: &[RangeInclusive<f64>]| -> f64 {
            ranges
                .iter()
                .zip(&token.constants)
                .map(|(r, c)| (r.start() - c.0).max(c.0 - r.end()).max(0.0))
                .sum()
        };
        let nearest = fitting.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest.map_or_else(|| vec![UNBOUNDED; token.constants.len()], <[_]>::to_vec)
    }

    /// Whether equations agree with all that is known.
    pub fn admits(&self, equations: &[Equation]) -> bool {
        equations.iter().all(|equation| self.knowledge(equation.field).admits(equation))
    }
}

/// Whether a term reads an input that stands in for a derivative, and so is no token of its own.
fn reads_any(term: &Term, measured: &[Measured]) -> bool {
    let reads = |input: usize| {
        term.factors().iter().any(|f| f.token.expr.leaves().contains(&Leaf::Jet(Jet::of(input))))
    };
    measured.iter().any(|measured| reads(measured.input))
}

fn check(family: &dyn TokenFamily, fault: Option<&'static str>) -> Result<(), PoolError> {
    fault.map_or(Ok(()), |problem| Err(PoolError::BadToken { family: family.name().to_owned(), problem }))
}
