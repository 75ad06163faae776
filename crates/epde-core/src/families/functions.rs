//! Terms with coordinates and elementary functions. Their constants start on grids that are scaled
//! by the data, so the pool does not depend on units.

use std::f64::consts::FRAC_PI_4;

use crate::{Expr, Function, Jet, Leaf, Member, Reach, Scope, Symbols, Term, Token, TokenFamily, Value};

/// With more states than this, functions of them stand alone, without a second factor.
const MOST_STATES: usize = 4;
/// The most frequencies that are tried along an axis, besides those that stand out in the data.
const MOST_FREQUENCIES: usize = 80;

/// Each function of a coordinate or of a state, alone and times the carriers that suit it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Functions;

impl TokenFamily for Functions {
    fn name(&self) -> &str {
        "functions"
    }

    fn members(&self, _: &Symbols) -> Vec<Member> {
        Vec::new()
    }

    fn terms(&self, scope: &Scope) -> Vec<Term> {
        if scope.reach == Reach::Narrow {
            Vec::new()
        } else {
            terms(scope, &scope.states(), &scope.carriers())
        }
    }

    fn reach(&self) -> Reach {
        Reach::Widest
    }
}

fn terms(
    Scope { symbols, lead, reach, summary, .. }: &Scope,
    states: &[Jet],
    carriers: &[Term],
) -> Vec<Term> {
    let mut terms = Vec::new();
    let mut add = |tokens: Vec<Term>, carriers: &[Term]| {
        terms.extend(tokens.iter().flat_map(|token| carriers.iter().map(|carrier| carrier.times(token))));
    };
    let own = |term: &&Term| term.as_jet().is_none_or(|jet| jet.variable == lead.variable);
    let few: Vec<Term> =
        carriers.iter().filter(|term| states.len() <= MOST_STATES || own(term)).cloned().collect();
    let axes = symbols.axes.len();
    let plain = [Term::ONE, Jet::of(lead.variable).into()];
    for axis in 0..axes {
        let (clock, range) = (summary.clock(symbols, axis), summary.range(Leaf::Coordinate(axis)));
        let x = clock.expr();
        add(powers(&clock, x.parts().is_empty() && avoids_zero(range)), &few);
        let mut frequencies = summary.peaks(*lead, axis);
        if *reach == Reach::Widest {
            frequencies.extend(summary.frequencies(axis).take(MOST_FREQUENCIES));
        }
        add(frequencies.into_iter().flat_map(|frequency| waves(&x, frequency)).collect(), &plain);
    }
    let partners = if axes == 1 && states.len() <= MOST_STATES { carriers } else { &plain[..1] };
    for &state in states.iter().filter(|state| axes == 1 || !state.is_derivative()) {
        let (u, range) = (Leaf::Jet(state), summary.range(Leaf::Jet(state)));
        let others: Vec<Term> =
            partners.iter().filter(|term| term.as_jet() != Some(state)).cloned().collect();
        add(shaped(u, range, state.is_derivative()), &others);
        add(fixed(u, range), partners);
    }
    terms
}

fn slot(index: usize) -> Expr {
    Leaf::Slot(index).into()
}

/// `function(a·x)`.
fn scaled(function: Function, x: impl Into<Expr>, a: f64) -> Term {
    Token::new(slot(0).times(x.into()).call(function), &[a]).into()
}

/// Whether a range keeps clear of zero, so that dividing by its values is safe.
fn avoids_zero((low, high): (f64, f64)) -> bool {
    low * high > 0.0 && low.abs().min(high.abs()) > 0.02 * (high - low)
}

fn powers(x: &Term, inverses: bool) -> Vec<Term> {
    let exponents: &[i32] = if inverses { &[1, 2, -1, -2] } else { &[1, 2] };
    exponents.iter().map(|&n| x.pow(n)).collect()
}

fn waves(x: &Expr, frequency: f64) -> [Term; 4] {
    let shifted = |phase: f64| {
        Token::new(slot(0).times(x.clone()).plus(slot(1)).call(Function::Sin), &[frequency, phase])
    };
    let [sine, cosine] =
        [Function::Sin, Function::Cos].map(|function| scaled(function, x.clone(), frequency));
    [sine, cosine, shifted(FRAC_PI_4).into(), shifted(-FRAC_PI_4).into()]
}

fn of(function: Function, u: Leaf) -> Term {
    Token::new(Expr::from(u).call(function), &[]).into()
}

/// Functions of a state that need no grid of constants.
fn fixed(u: Leaf, range @ (low, high): (f64, f64)) -> Vec<Term> {
    let mut terms = Vec::new();
    // Angles usually come in radians, so one is a good start for the constant. It is fitted like any other.
    if (0.3..300.0).contains(&(high - low)) {
        terms.extend([Function::Sin, Function::Cos].map(|function| scaled(function, u, 1.0)));
    }
    if avoids_zero(range) {
        terms.extend([-1, -2].map(|power| Term::from(Token::new(u, &[])).pow(power)));
    }
    if low > 0.0 {
        terms.extend([of(Function::Log, u), of(Function::Sqrt, u)]);
    }
    if low.abs().min(high.abs()) > 0.1 * (high - low) && low * high < 0.0 {
        terms.push(of(Function::Abs, u));
    }
    terms
}

/// Functions of a state whose shape a constant sets.
fn shaped(u: Leaf, (low, high): (f64, f64), is_rate: bool) -> Vec<Term> {
    let (span, reach) = (high - low, low.abs().max(high.abs()));
    let mut terms: Vec<Term> =
        [2.0, 8.0].map(|steepness| scaled(Function::Tanh, u, steepness / reach)).into();
    if is_rate {
        terms.push(of(Function::Sign, u));
        return terms;
    }
    // The largest angle that the argument reaches, up to a turn and a half.
    let angles = [1.0, 1.7, 2.4, 3.2, 4.3, 5.4, 6.5, 7.6, 8.7].into_iter();
    terms
        .extend(angles.flat_map(|angle| [Function::Sin, Function::Cos].map(|f| scaled(f, u, angle / reach))));
    terms.extend(
        [-7.0, -4.0, -2.5, -1.2, 1.2, 2.5, 4.0, 7.0].map(|rise| scaled(Function::Exp, u, rise / span)),
    );
    // Saturation: u/(a + u) with its pole at several distances below the data, and u²/(a + u²).
    let saturating = |power: i32, a: f64| {
        let rising = Term::from(Token::new(u, &[])).pow(power);
        rising.times(&Term::from(Token::new(slot(0).plus(rising.expr()), &[a])).pow(-1))
    };
    terms.extend(
        [0.01, 0.025, 0.06, 0.11, 0.19, 0.3, 0.5, 0.9, 2.0]
            .map(|distance| saturating(1, distance * span - low.min(0.0))),
    );
    terms.extend([0.03, 0.08, 0.15, 0.25, 0.4, 0.7].map(|half| saturating(2, (half * reach).powi(2))));
    terms
}
