//! The terms that an equation may hold.
//!
//! An equation is solved for a pure derivative of its field along the first axis, which is time if
//! there is one. Its other terms are of lower order along that axis, or mixed derivatives. Multiples of
//! a law and sums of a system's equations therefore lie outside the pool.

mod functions;
mod spectrum;

use epde_core::{Jet, Member, Symbols, Term};
use epde_diff::Orders;

use crate::Options;
use crate::weak::WeakForm;

/// The degree of the polynomials in the narrow pool; the wide one goes further where there is room.
pub const DEGREE: usize = 3;
/// A degree is left out if it would bring the number of products above this.
const MOST_PRODUCTS: usize = 130;
/// The values that the search starts from, for each constant of a caller's token.
const STARTS: usize = 7;

/// How far a pool reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Polynomials and derivatives.
    Narrow,
    /// Also coordinates, higher and mixed derivatives, and functions with fitted constants.
    Wide,
    /// Also waves of every frequency, and not only of those that stand out in the data.
    Widest,
}

impl Reach {
    pub const ALL: [Self; 3] = [Self::Narrow, Self::Wide, Self::Widest];
}

/// What all pools of one problem share.
pub struct Pools<'a> {
    pub symbols: &'a Symbols,
    /// The highest derivative along each axis.
    pub orders: Orders,
    pub options: &'a Options<'a>,
}

impl Pools<'_> {
    /// The terms that may stand opposite a derivative along the first axis.
    pub fn terms(&self, weak: &mut WeakForm, lead: Jet, reach: Reach) -> Vec<Term> {
        let wide = reach != Reach::Narrow;
        let is_token =
            |variable: &usize| self.options.measured.iter().all(|measured| measured.input != *variable);
        let variables: Vec<Jet> = (0..self.symbols.variables.len()).filter(is_token).map(Jet::of).collect();
        let fields = 0..self.symbols.fields;
        let rates = (1..lead.orders[0])
            .flat_map(|order| fields.clone().map(move |field| Jet::along(field, 0, order)));
        let states: Vec<Jet> = variables.iter().copied().chain(rates).collect();
        let gradients = self.gradients(wide);

        let mut terms;
        if self.symbols.axes.len() == 1 {
            terms = products(&states, if wide { DEGREE + 2 } else { DEGREE });
        } else {
            terms = products(&variables, if wide && variables.len() == 1 { DEGREE + 2 } else { DEGREE });
            let is_transport =
                |jet: &Jet| jet.orders.total() <= if self.symbols.axes.len() == 2 { 2 } else { 1 };
            for &jet in gradients.iter().chain(&states[variables.len()..]) {
                let degree = match (is_transport(&jet), wide, variables.len()) {
                    (true, true, _) | (true, false, 1) => 2,
                    (true, false, _) | (false, true, _) => 1,
                    (false, false, _) => 0,
                };
                terms.extend(products(&variables, degree).iter().map(|factor| factor.times(&jet.into())));
            }
            let highest = if wide && self.symbols.axes.len() == 2 { 2 } else { 1 };
            let low: Vec<Jet> =
                gradients.iter().copied().filter(|jet| jet.orders.total() <= highest).collect();
            terms.extend(products(&low, 2));
            let mixed = gradients
                .iter()
                .filter(|jet| wide && jet.variable == lead.variable && jet.orders.total() <= 2);
            let mixed = mixed
                .flat_map(|jet| (1..=lead.orders[0]).map(|n| Jet { orders: jet.orders.with(0, n), ..*jet }));
            terms.extend(mixed.map(Term::from));
        }

        let linear = states.iter().chain(gradients.iter().filter(|jet| jet.orders.total() <= 2));
        let carriers: Vec<Term> = [Term::ONE].into_iter().chain(linear.map(|&jet| jet.into())).collect();
        let own = self.options.tokens.iter().flat_map(starts).filter(|term| self.allows(term, lead));
        terms.extend(own.flat_map(|token| carriers.iter().map(move |carrier| carrier.times(&token))));
        if wide {
            terms.extend(functions::terms(weak, lead, &states, &carriers, reach));
        }
        terms.retain(|term| term.expr().jets().iter().all(|jet| jet.orders[0] <= self.orders[0]));
        terms.sort();
        terms.dedup();
        terms
    }

    /// The fields' derivatives along the other axes.
    fn gradients(&self, wide: bool) -> Vec<Jet> {
        let axes = 1..self.symbols.axes.len();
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

    fn allows(&self, term: &Term, lead: Jet) -> bool {
        let within = |jet: &Jet| (1..Orders::AXES).all(|axis| jet.orders[axis] <= self.orders[axis]);
        term.expr().jets().iter().all(|jet| jet.orders[0] < lead.orders[0] && within(jet))
    }
}

/// The constant and the products of up to `degree` of these factors.
fn products(factors: &[Jet], degree: usize) -> Vec<Term> {
    let (mut all, mut last) = (vec![Term::ONE], vec![Term::ONE]);
    for reached in 1..=degree {
        last = last.iter().flat_map(|term| factors.iter().map(|&jet| term.times(&jet.into()))).collect();
        last.sort();
        last.dedup();
        let room = match reached {
            1 => usize::MAX,
            2 => 4 * MOST_PRODUCTS,
            DEGREE => MOST_PRODUCTS,
            _ => MOST_PRODUCTS / 6,
        };
        if all.len() + last.len() > room {
            break;
        }
        all.extend(last.iter().cloned());
    }
    all
}

/// A caller's token on an even grid of its constants.
fn starts(member: &Member) -> Vec<Term> {
    let count = if member.ranges.len() > 2 { 2 } else { STARTS * (3 - member.ranges.len()) };
    let grid = member.ranges.iter().take(6).fold(vec![Vec::new()], |grid: Vec<Vec<f64>>, range| {
        let value =
            |i: usize| range.start() + (i as f64 + 0.5) / count as f64 * (range.end() - range.start());
        grid.iter().flat_map(|head| (0..count).map(move |i| [&head[..], &[value(i)]].concat())).collect()
    });
    grid.iter().map(|constants| member.term.with_constants(constants)).collect()
}
