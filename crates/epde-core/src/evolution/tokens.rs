//! Drawing terms from the members of a pool.

use std::{collections::BTreeSet, ops::RangeInclusive};

use epde_moea::Stream;
use rand::RngExt;

use super::{error::SearchError, fitter::Target, settings::Settings};
use crate::{Member, Pool, Term};

/// Two picks are one token if their constants differ by less than this share of their ranges.
const SAME_CONSTANT: f64 = 0.05;

/// How many times as often a token that reads a variable is drawn as one of the coordinates alone.
const VARIABLE_WEIGHT: usize = 3;

/// A member of the pool, with values for its constants.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Pick {
    pub member: usize,
    pub constants: Vec<f64>,
}

pub(super) struct Tokens {
    members: Vec<Member>,
    /// How often each member is drawn.
    weights: Vec<usize>,
    /// The members that may form a term on their own.
    autonomous: Vec<usize>,
    /// For each field, the autonomous members that hold one of its derivatives.
    derivatives: Vec<Vec<usize>>,
    max_factors: usize,
}

impl Tokens {
    /// The members that can stand in any of the targets' equations.
    pub fn new(pool: &Pool, targets: &[Target], settings: &Settings) -> Result<Self, SearchError> {
        let is_of_use =
            |term: &Term| targets.iter().any(|target| target.leads.contains(term) || target.allows(term));
        let (members, alone): (Vec<Member>, Vec<bool>) =
            pool.members().iter().filter(|(member, _)| is_of_use(&member.term)).cloned().unzip();
        let autonomous: Vec<usize> = (0..members.len()).filter(|&i| alone[i]).collect();
        let mut derivatives = vec![Vec::new(); pool.symbols.fields];
        for &Target { field, ref leads } in targets {
            let holds = |&i: &usize| members[i].term.leading_derivative(field, None).is_some();
            derivatives[field] = autonomous.iter().copied().filter(holds).collect();
            if derivatives[field].is_empty() && leads.is_empty() {
                return Err(SearchError::NoDerivative(pool.symbols.variables[field].clone()));
            }
        }
        let weight =
            |member: &Member| if Term::jets_of([&member.term]).is_empty() { 1 } else { VARIABLE_WEIGHT };
        let weights = members.iter().map(weight).collect();
        let tokens = Self { members, weights, autonomous, derivatives, max_factors: settings.max_factors };
        match tokens.count_terms(settings.max_terms) {
            held if held == 0
                || (held < settings.max_terms && targets.iter().any(|target| target.leads.is_empty())) =>
            {
                Err(SearchError::PoolTooSmall { wanted: settings.max_terms, held })
            }
            _ => Ok(tokens),
        }
    }

    /// The term that the picks form, unless they are too many, cancel, or have no autonomous token.
    pub fn term(&self, picks: &[Pick]) -> Option<Term> {
        let stands = picks.iter().any(|pick| self.autonomous.binary_search(&pick.member).is_ok());
        let factors = picks.iter().map(|pick| self.members[pick.member].term.with_constants(&pick.constants));
        let product = factors.reduce(|product, factor| product.times(&factor));
        product.filter(|term| stands && picks.len() <= self.max_factors && *term != Term::ONE)
    }

    /// Any token.
    pub fn pick(&self, stream: &mut Stream) -> Pick {
        self.choose(0..self.members.len(), stream)
    }

    /// A derivative of the field, or any token that can stand alone if none is of use.
    pub fn derivative(&self, field: usize, stream: &mut Stream) -> Pick {
        let members =
            if self.derivatives[field].is_empty() { &self.autonomous } else { &self.derivatives[field] };
        self.choose(members.iter().copied(), stream)
    }

    /// The factors of a random term: an autonomous token and any others. Each number of them is as
    /// likely as any other, so a given short term is drawn more often than a given long one.
    pub fn product(&self, stream: &mut Stream) -> Vec<Pick> {
        let mut picks = vec![self.choose(self.autonomous.iter().copied(), stream)];
        picks.extend((0..stream.random_range(0..self.max_factors)).map(|_| self.pick(stream)));
        picks
    }

    pub fn ranges(&self, pick: &Pick) -> &[RangeInclusive<f64>] {
        &self.members[pick.member].ranges
    }

    /// Whether two picks count as one token.
    pub fn alike(&self, a: &Pick, b: &Pick) -> bool {
        let mut constants = a.constants.iter().zip(&b.constants).zip(self.ranges(a));
        a.member == b.member
            && constants.all(|((a, b), r)| (a - b).abs() <= SAME_CONSTANT * (r.end() - r.start()))
    }

    /// One of these members by weight, with random constants.
    fn choose(&self, members: impl Iterator<Item = usize> + Clone, stream: &mut Stream) -> Pick {
        let mut tickets = members.flat_map(|member| std::iter::repeat_n(member, self.weights[member]));
        let drawn = stream.random_range(0..tickets.clone().count());
        let member = tickets.nth(drawn).expect("the draw is below the count");
        let ranges = self.members[member].ranges.iter();
        Pick { member, constants: ranges.map(|range| stream.random_range(range.clone())).collect() }
    }

    /// The number of distinct terms, counted no further than is needed to reach `enough`.
    fn count_terms(&self, enough: usize) -> usize {
        let variants = |member: &Member| {
            let steps = if member.ranges.is_empty() { 0 } else { SAME_CONSTANT.recip() as u32 - 1 };
            let at = |step: u32| {
                let share = f64::from(step) * SAME_CONSTANT;
                member.term.with_constants(&Vec::from_iter(
                    member.ranges.iter().map(|r| r.start() + share * (r.end() - r.start())),
                ))
            };
            (0..=steps).map(at).collect::<Vec<_>>()
        };
        let tokens: Vec<Term> = self.members.iter().flat_map(variants).collect();
        let mut terms: BTreeSet<Term> =
            self.autonomous.iter().flat_map(|&i| variants(&self.members[i])).collect();
        for _ in 1..self.max_factors {
            if terms.len() <= enough {
                terms.extend(Vec::from_iter(
                    terms.iter().flat_map(|term| tokens.iter().map(|token| term.times(token))),
                ));
            }
        }
        terms.remove(&Term::ONE);
        terms.len()
    }
}
