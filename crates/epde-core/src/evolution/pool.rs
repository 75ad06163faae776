//! The tokens of all families, from which terms are drawn.

use std::{collections::BTreeSet, ops::RangeInclusive};

use epde_moea::Stream;
use rand::RngExt;

use super::{SearchError, Settings};
use crate::{Jet, Leaf, Member, Symbols, Term, TokenFamily};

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

pub(super) struct Pool {
    members: Vec<Member>,
    /// How often each member is drawn.
    weights: Vec<usize>,
    /// The members that may form a term on their own.
    autonomous: Vec<usize>,
    /// For each field, the autonomous members that hold one of its derivatives.
    derivatives: Vec<Vec<usize>>,
    max_factors: usize,
}

/// The highest derivative of the field among a term's factors, by its order along `time` first.
pub(super) fn leading_derivative(term: &Term, field: usize, time: Option<usize>) -> Option<Jet> {
    let jets =
        term.factors().iter().filter(|factor| factor.power > 0).filter_map(|factor| factor.token.as_jet());
    jets.filter(|jet| jet.variable == field && jet.is_derivative()).max_by_key(|&jet| seniority(jet, time))
}

/// How strong a derivative's claim to the left-hand side is.
pub(super) fn seniority(jet: Jet, time: Option<usize>) -> (u8, u32) {
    (time.map_or(0, |axis| jet.orders[axis]), jet.orders.total())
}

impl Pool {
    pub fn new(
        symbols: &Symbols,
        families: &[&dyn TokenFamily],
        settings: &Settings,
    ) -> Result<Self, SearchError> {
        let (mut members, mut autonomous) = (Vec::<Member>::new(), BTreeSet::<usize>::new());
        for family in families {
            for member in family.members(symbols) {
                if let Some(problem) = fault(&member, symbols) {
                    return Err(SearchError::BadToken { family: family.name().to_owned(), problem });
                }
                let index = members.iter().position(|other| *other == member).unwrap_or(members.len());
                members.extend((index == members.len()).then_some(member));
                autonomous.extend(family.autonomous().then_some(index));
            }
        }
        let derivatives = (0..symbols.fields).map(|field| {
            let holds = |&i: &usize| leading_derivative(&members[i].term, field, None).is_some();
            let found: Vec<usize> = autonomous.iter().copied().filter(holds).collect();
            if found.is_empty() {
                Err(SearchError::NoDerivative(symbols.variables[field].clone()))
            } else {
                Ok(found)
            }
        });
        let derivatives = derivatives.collect::<Result<_, _>>()?;
        let weight = |member: &Member| if jets(member).is_empty() { 1 } else { VARIABLE_WEIGHT };
        let weights = members.iter().map(weight).collect();
        let pool = Self {
            members,
            weights,
            autonomous: Vec::from_iter(autonomous),
            derivatives,
            max_factors: settings.max_factors,
        };
        match pool.count_terms(settings.max_terms) {
            held if held < settings.max_terms => {
                Err(SearchError::PoolTooSmall { wanted: settings.max_terms, held })
            }
            _ => Ok(pool),
        }
    }

    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// The variables and derivatives that any token reads, sorted.
    pub fn jets(&self) -> Vec<Jet> {
        Vec::from_iter(self.members.iter().flat_map(jets).collect::<BTreeSet<_>>())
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

    /// A derivative of the field.
    pub fn derivative(&self, field: usize, stream: &mut Stream) -> Pick {
        self.choose(self.derivatives[field].iter().copied(), stream)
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

fn jets(member: &Member) -> Vec<Jet> {
    member.term.expr_with(|slot| Leaf::Slot(slot).into()).jets()
}

/// What is wrong with a family's member, if anything.
fn fault(member: &Member, symbols: &Symbols) -> Option<&'static str> {
    let is_known = |leaf: Leaf, constants: usize| match leaf {
        Leaf::Coordinate(axis) => axis < symbols.axes.len(),
        Leaf::Jet(Jet { variable, orders }) => {
            variable < symbols.variables.len() && orders.0.iter().skip(symbols.axes.len()).all(|&n| n == 0)
        }
        Leaf::Slot(slot) => slot < constants,
    };
    let mut tokens = member.term.factors().iter().map(|factor| &factor.token);
    if !tokens.all(|token| token.expr.leaves().into_iter().all(|leaf| is_known(leaf, token.constants.len())))
    {
        Some("reads an axis, a variable or a constant that does not exist")
    } else if member.ranges.len() != member.term.constants().len() {
        Some("does not have one range for each of its constants")
    } else if member.ranges.iter().any(|range| range.is_empty() || !(range.end() - range.start()).is_finite())
    {
        Some("has a range whose ends are not finite and in order")
    } else {
        None
    }
}
