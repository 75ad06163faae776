//! The extension point for the building blocks of terms.

use std::ops::RangeInclusive;

use epde_diff::Orders;

use super::summary::Summary;
use crate::{Jet, Leaf, Symbols, Term};

/// The values on the grid of each constant of a token that has two.
const STARTS: usize = 7;
/// A variable that changes by less than this share of its size along a whole axis changes only by rounding.
const EVEN: f64 = 1e-6;

/// One building block that a family offers to the search.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    /// A token or a power of one. Its free constants hold any values inside `ranges`.
    pub term: Term,
    /// Where the search may put each of [`Term::constants`].
    pub ranges: Vec<RangeInclusive<f64>>,
}

impl From<Term> for Member {
    fn from(term: Term) -> Self {
        Self { term, ranges: Vec::new() }
    }
}

/// A class of tokens, such as the derivatives or the sines of a coordinate.
pub trait TokenFamily: Send + Sync {
    /// The name in logs and errors.
    fn name(&self) -> &str;

    /// The family's tokens for a problem with these axes and variables.
    fn members(&self, symbols: &Symbols) -> Vec<Member>;

    /// Whether its tokens may form a term on their own, and not only scale another token.
    fn autonomous(&self) -> bool {
        true
    }

    /// The whole terms that it offers to a proposer that chooses from a list. By default they are its members, on a
    /// grid of their constants, times each of the scope's carriers.
    fn terms(&self, scope: &Scope) -> Vec<Term> {
        let carriers = &scope.carriers()[usize::from(!self.autonomous())..];
        let tokens = self.members(scope.symbols).into_iter().flat_map(|member| member.on_grid());
        let tokens = tokens.filter(|token| scope.allows(token));
        tokens.flat_map(|token| carriers.iter().map(move |carrier| carrier.times(&token))).collect()
    }

    /// The widest reach at which it lists anything new.
    fn reach(&self) -> Reach {
        Reach::Narrow
    }
}

/// How far a list of terms reaches. A search goes further only if the data ask for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// Polynomials and derivatives.
    Narrow,
    /// Also coordinates, higher and mixed derivatives, and functions with fitted constants.
    Wide,
    /// Also waves of every frequency, and not only of those that stand out in the data.
    Widest,
}

impl Reach {
    /// Every reach, in order.
    pub const ALL: [Self; 3] = [Self::Narrow, Self::Wide, Self::Widest];
}

/// What a list of terms is for.
///
/// An equation is solved for a pure derivative of its field along the first axis, which is time if there is one.
/// Its other terms are of lower order along that axis, or mixed derivatives. Multiples of a law and sums of a
/// system's equations therefore lie outside every list.
pub struct Scope<'a> {
    /// The names.
    pub symbols: &'a Symbols,
    /// The fields, and the inputs that are tokens.
    pub variables: Vec<Jet>,
    /// The highest derivative along each axis.
    pub orders: Orders,
    /// The left-hand side.
    pub lead: Jet,
    /// How far the list should reach.
    pub reach: Reach,
    /// The sizes and rhythms of the data.
    pub summary: &'a Summary<'a>,
}

impl Scope<'_> {
    /// The variables, and then the fields' derivatives along the first axis below the left-hand side's order.
    pub fn states(&self) -> Vec<Jet> {
        let orders = 1..self.lead.orders[0].min(self.orders[0] + 1);
        let rates =
            orders.flat_map(|order| (0..self.symbols.fields).map(move |field| Jet::along(field, 0, order)));
        self.variables.iter().copied().chain(rates).collect()
    }

    /// The fields' derivatives along the other axes.
    pub fn gradients(&self) -> Vec<Jet> {
        let (axes, wide) = (1..self.symbols.axes.len(), self.reach > Reach::Narrow);
        let highest =
            |axis: usize| if wide || axes.len() == 1 { self.orders[axis] } else { self.orders[axis].min(2) };
        let mut orders: Vec<Orders> =
            axes.clone().flat_map(|axis| (1..=highest(axis)).map(move |n| Orders::along(axis, n))).collect();
        for (a, b) in axes.clone().flat_map(|a| (1..a).map(move |b| (a, b))).filter(|_| wide) {
            let both = 1..=highest(a).min(highest(b)).min(2);
            orders.extend(both.map(|n| Orders::along(a, n).with(b, n)));
        }
        (0..self.symbols.fields)
            .flat_map(|variable| orders.iter().map(move |&orders| Jet { variable, orders }))
            .collect()
    }

    /// Whether a variable may change along an axis. An input such as a forcing in time does not.
    pub fn varies(&self, variable: usize, axis: usize) -> bool {
        let size = |jet: Jet| {
            let (low, high) = self.summary.range(Leaf::Jet(jet));
            high.max(-low)
        };
        variable < self.symbols.fields || {
            let (first, last) = self.summary.range(Leaf::Coordinate(axis));
            size(Jet::along(variable, axis, 1)) * (last - first) > EVEN * size(Jet::of(variable))
        }
    }

    /// The inputs' first and second derivatives along the other axes, where they vary.
    pub fn input_gradients(&self) -> Vec<Jet> {
        let inputs = self.variables.iter().map(|jet| jet.variable).filter(|&v| v >= self.symbols.fields);
        let pairs = inputs.flat_map(|input| (1..self.symbols.axes.len()).map(move |axis| (input, axis)));
        let jets = |(input, axis): (usize, usize)| {
            (1..=self.orders[axis].min(2)).map(move |n| Jet::along(input, axis, n))
        };
        pairs.filter(|&(input, axis)| self.varies(input, axis)).flat_map(jets).collect()
    }

    /// What a token may multiply: the constant one, and then the states and the gradients up to the second.
    pub fn carriers(&self) -> Vec<Term> {
        let gradients = self.gradients().into_iter().filter(|jet| jet.orders.total() <= 2);
        [Term::ONE].into_iter().chain(self.states().into_iter().chain(gradients).map(Term::from)).collect()
    }

    /// Whether a term is of low enough order on every axis.
    pub fn allows(&self, term: &Term) -> bool {
        let within = |jet: &Jet| (0..Orders::AXES).all(|axis| jet.orders[axis] <= self.orders[axis]);
        term.expr().jets().iter().all(|jet| jet.orders[0] < self.lead.orders[0] && within(jet))
    }
}

impl Member {
    /// The token on an even grid of its constants.
    pub fn on_grid(&self) -> Vec<Term> {
        let count = if self.ranges.len() > 2 { 2 } else { STARTS * (3 - self.ranges.len()) };
        let grid = self.ranges.iter().take(6).fold(vec![Vec::new()], |grid: Vec<Vec<f64>>, range| {
            let value =
                |i: usize| range.start() + (i as f64 + 0.5) / count as f64 * (range.end() - range.start());
            grid.iter().flat_map(|head| (0..count).map(move |i| [&head[..], &[value(i)]].concat())).collect()
        });
        let mut terms: Vec<Term> = grid.iter().map(|constants| self.term.with_constants(constants)).collect();
        terms.dedup();
        terms
    }

    /// What is wrong with it, if anything.
    pub(super) fn fault(&self, symbols: &Symbols) -> Option<&'static str> {
        let is_bad =
            |range: &RangeInclusive<f64>| range.is_empty() || !(range.end() - range.start()).is_finite();
        let miscounted = self.ranges.len() != self.term.constants().len();
        (self.term.fault(symbols))
            .or(miscounted.then_some("does not have one range for each of its constants"))
            .or(self
                .ranges
                .iter()
                .any(is_bad)
                .then_some("has a range whose ends are not finite and in order"))
    }
}

impl Term {
    /// What is wrong with it, if anything.
    pub(super) fn fault(&self, symbols: &Symbols) -> Option<&'static str> {
        let is_known = |leaf: Leaf, constants: usize| match leaf {
            Leaf::Coordinate(axis) => axis < symbols.axes.len(),
            Leaf::Jet(Jet { variable, orders }) => {
                variable < symbols.variables.len()
                    && orders.0.iter().skip(symbols.axes.len()).all(|&n| n == 0)
            }
            Leaf::Slot(slot) => slot < constants,
        };
        let mut tokens = self.factors().iter().map(|factor| &factor.token);
        let known = tokens
            .all(|token| token.expr.leaves().into_iter().all(|leaf| is_known(leaf, token.constants.len())));
        (!known).then_some("reads an axis, a variable or a constant that does not exist")
    }
}
