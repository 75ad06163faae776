//! The trees that a search starts from. Their constants are scaled by the data, so they do not depend on units.

use std::f64::consts::{FRAC_PI_4, TAU};

use epde_core::Function::{Cos, Exp, Log, Sign, Sin, Tanh};
use epde_core::Term;

use super::genome::Gene;
use super::spread::Spread;
use super::table::Table;
use super::tree::Outer::{Call, Ceiling, Clamp, Hyperbolic, Logistic, Modulus, Power, Ramp, Saturation};
use super::tree::{Fixed, Free, Outer, Summand, Tree};

/// The most frequencies that are tried for a wave of a state, and of a coordinate.
const STATE_WAVES: usize = 24;
const COORDINATE_WAVES: usize = 120;
/// The angle by which the waves of two neighbouring frequencies part, over the data.
const TURN: f64 = 1.3;
/// The most states whose pairs are tried.
const MOST_PAIRED: usize = 4;

/// Functions of each state, and of each pair of them.
pub fn of_states(table: &Table) -> Vec<Gene> {
    let states: Vec<(&Term, Spread)> = table.states.iter().map(|x| (x, Spread::of(table, x))).collect();
    let states: Vec<_> = states.into_iter().filter(|(_, spread)| spread.span() > 0.0).collect();
    let mut genes = Vec::new();
    for (x, spread) in &states {
        let trees = [smooth(x, spread), kinks(x, spread), bells(x, spread, 2), waves(x, spread, STATE_WAVES)];
        genes.extend(trees.into_iter().flatten().map(|tree| Gene::new(tree, &Term::ONE)));
        genes.extend(saturations(x, spread));
        if let ([clock], true) = (&table.coordinates[..], spread.span() > TAU) {
            genes.extend(lags(table, x, clock).into_iter().map(|tree| Gene::new(tree, &Term::ONE)));
        }
    }
    let order = |term: &Term| term.as_jet().map(|jet| jet.orders.total());
    for (j, second) in states.iter().enumerate() {
        let alike =
            |first: &&(&Term, Spread)| states.len() < MOST_PAIRED || order(first.0) == order(second.0);
        for first in states[..j].iter().filter(alike) {
            genes.extend(of_pair(table, first, second).into_iter().map(|tree| Gene::new(tree, &Term::ONE)));
        }
    }
    genes
}

/// Sources and forcings: functions of each coordinate.
pub fn of_coordinates(table: &Table) -> Vec<Gene> {
    let mut trees = Vec::new();
    for x in &table.coordinates {
        let [epde_core::Leaf::Coordinate(axis)] = x.expr().leaves()[..] else { continue };
        let (spread, square) = (Spread::of(table, x), x.pow(2));
        let count = (table.round.task.summary.frequencies(axis).count() + 2).min(COORDINATE_WAVES);
        trees.extend([smooth(x, &spread), bells(x, &spread, 4), waves(x, &spread, count)].concat());
        trees.extend(waves(&square, &Spread::of(table, &square), count / 2));
    }
    trees.into_iter().map(|tree| Gene::new(tree, &Term::ONE)).collect()
}

fn scaled(outer: Outer, rate: f64, x: &Term) -> Tree {
    Tree::new(outer, [Summand::new(Free(rate), x)])
}

/// A function of `rate·(x − centre)`.
fn affine(outer: Outer, rate: f64, x: &Term, centre: f64) -> Tree {
    Tree::new(outer, [Summand::new(Free(rate), x), Summand::constant(-rate * centre)])
}

/// Powers, poles, exponentials and switches.
fn smooth(x: &Term, spread: &Spread) -> Vec<Tree> {
    let (span, reach) = (spread.span(), spread.reach());
    let exponents = [0.3, 0.7, 1.5, 2.5, 5.5]
        .into_iter()
        .chain([-0.5, -1.5, -5.5].into_iter().filter(|_| spread.is_positive()));
    let mut trees: Vec<Tree> = exponents.map(|p| Tree::of(spread.power(Free(p)), x)).collect();
    for distance in [0.02, 0.1, 0.5] {
        for outer in [-1.0, -2.0, 0.5].map(|exponent| Power(Fixed(exponent))) {
            trees.push(affine(outer, 1.0, x, spread.at(-distance)));
            trees.push(affine(outer, -1.0, x, spread.at(1.0 + distance)));
        }
        trees.push(affine(Call(Log), 1.0, x, spread.at(-distance)));
    }
    trees.extend([-20.0, -7.0, -2.5, 2.5, 7.0].map(|rise| scaled(Call(Exp), rise / span, x)));
    if spread.is_positive() {
        let change = spread.quantile(0.05).recip() - spread.high.recip();
        trees.extend([-12.0, -5.0, -2.0].map(|rise| scaled(Call(Exp), rise / change, &x.pow(-1))));
    } else {
        trees.extend([1.0, -1.0].map(|sign| scaled(Hyperbolic(sign), 3.0 / reach, x)));
    }
    trees.extend([1.5, 5.0, 20.0].map(|steepness| scaled(Call(Tanh), steepness / reach, x)));
    for (steepness, share) in
        [5.0, 20.0].into_iter().flat_map(|s| [0.2, 0.4, 0.6, 0.8].map(|share| (s, share)))
    {
        trees.extend([1.0, -1.0].map(|sign| affine(Logistic, sign * steepness / span, x, spread.at(share))));
    }
    trees
}

/// Michaelis and Menten's law, and Hill's: rising and falling.
fn saturations(x: &Term, spread: &Spread) -> Vec<Gene> {
    let middle = spread.quantile(0.3).abs().max(1e-3 * spread.reach());
    let mut genes = Vec::new();
    for half in [0.05, 0.2, 0.6].map(|share| share * spread.reach()).into_iter().chain([middle]) {
        let hill = |n: f64| (half.powf(n), Summand::nested(Fixed(1.0), Tree::of(spread.power(Free(n)), x)));
        let norm = [Summand::constant(half * half), Summand::new(Fixed(1.0), &x.pow(2))];
        genes.extend([-0.6, 0.6].map(|p| Gene::new(Tree::new(Power(Free(p)), norm.clone()), &Term::ONE)));
        let rising = [(1, Summand::new(Fixed(1.0), x)), (2, Summand::new(Fixed(1.0), &x.pow(2)))];
        let rising = rising.map(|(n, summand)| (half.powi(n), summand));
        for (constant, summand) in rising.into_iter().chain([3.2, 8.2].map(hill)) {
            genes.push(Gene::new(Tree::new(Saturation(Free(constant)), [summand.clone()]), &Term::ONE));
            genes.push(Gene::new(
                Tree::new(Power(Fixed(-1.0)), [Summand::constant(constant), summand]),
                &Term::ONE,
            ));
        }
    }
    genes
}

/// Dry friction, contacts, limits and dead zones.
fn kinks(x: &Term, spread: &Spread) -> Vec<Tree> {
    let mut trees = Vec::new();
    for at in [0.1, 0.3, 0.5, 0.7, 0.9].map(|share| spread.at(share).midpoint(spread.quantile(share))) {
        trees.extend([affine(Ramp, 1.0, x, at), affine(Ramp, -1.0, x, at), Tree::of(Ceiling(Free(at)), x)]);
        trees.push(affine(Modulus(Fixed(1.0)), 1.0, x, at));
    }
    if spread.low * spread.high < 0.0 {
        trees.extend([Call(Sign), Modulus(Fixed(1.0)), Ramp].map(|outer| Tree::of(outer, x)));
        trees.extend([0.1, 0.25, 0.45, 0.7].map(|share| Tree::of(Clamp(Free(share * spread.reach())), x)));
    }
    trees
}

/// Gaussians of so many widths, and the squared Lorentzians that are the slopes of S-shaped fluxes.
fn bells(x: &Term, spread: &Spread, widths: usize) -> Vec<Tree> {
    let mut trees = Vec::new();
    for count in (0..widths).map(|halvings| 4 << halvings) {
        let width = spread.span() / f64::from(count);
        for centre in (0..count).map(|i| spread.low + (f64::from(i) + 0.5) * width) {
            let square = affine(Power(Fixed(2.0)), 1.0, x, centre);
            trees.push(Tree::new(Call(Exp), [Summand::nested(Free(-width.powi(-2)), square)]));
            if count == 4 {
                let mut tree = affine(Power(Fixed(-2.0)), -2.0 * centre, x, 0.0);
                tree.sum[1] = Summand::constant(centre * centre + 4.0 * width * width);
                tree.sum.push(Summand::new(Free(1.0), &x.pow(2)));
                trees.push(tree);
            }
        }
        trees.push(scaled(Call(Exp), -width.powi(-2), &x.pow(2)));
    }
    trees
}

fn waves(x: &Term, spread: &Spread, count: usize) -> Vec<Tree> {
    let of_rate = |rate: f64| {
        let shifted = [FRAC_PI_4, -FRAC_PI_4].map(|phase| affine(Call(Sin), rate, x, phase / rate));
        [Sin, Cos].map(|function| scaled(Call(function), rate, x)).into_iter().chain(shifted)
    };
    (1..=count).map(|k| k as f64 * TURN / spread.span()).flat_map(of_rate).collect()
}

/// Waves of the lag of an angle behind one that turns steadily, at about its own mean rate.
fn lags(table: &Table, x: &Term, clock: &Term) -> Vec<Tree> {
    let duration = Spread::of(table, clock).span();
    let mean = Spread::of(table, x).span() / duration;
    let rates = (-8..=8).map(|k| mean + f64::from(k) * TURN / duration).flat_map(|rate| [rate, -rate]);
    let lag = |rate| [Summand::new(Fixed(1.0), x), Summand::new(Free(rate), clock)];
    rates.flat_map(|rate| [Sin, Cos].map(|function| Tree::new(Call(function), lag(rate)))).collect()
}

/// Functions of a difference, a linear form, a product and a radius.
fn of_pair(table: &Table, (x, a): &(&Term, Spread), (y, b): &(&Term, Spread)) -> Vec<Tree> {
    let both = |outer, [p, q]: [_; 2], constant: Option<f64>| {
        let sum = [Summand::new(p, x), Summand::new(q, y)].into_iter().chain(constant.map(Summand::constant));
        Tree::new(outer, Vec::from_iter(sum))
    };
    let mut trees = Vec::new();
    for outer in [Call(Sin), Call(Cos), Modulus(Free(0.5)), Modulus(Free(1.5)), Power(Free(0.6)), Call(Sign)]
    {
        trees.extend([[1.0, -1.0], [-1.0, 1.0]].map(|signs| both(outer, signs.map(Fixed), None)));
    }
    trees.extend([Sin, Cos].map(|function| both(Call(function), [Fixed(1.0); 2], None)));
    for direction in (0..8).map(|i| f64::from(i) * FRAC_PI_4 + FRAC_PI_4 / 2.0) {
        let (p, q) = (direction.cos() / a.span(), direction.sin() / b.span());
        let middle = p * a.quantile(0.5) + q * b.quantile(0.5);
        trees.extend([3.0, 10.0].map(|s| both(Logistic, [Free(s * p), Free(s * q)], Some(-s * middle))));
        trees.extend([Call(Exp), Call(Tanh)].map(|outer| both(outer, [Free(3.0 * p), Free(3.0 * q)], None)));
    }
    for ratio in [0.3, 1.0, 3.0].map(|ratio| ratio * a.reach() / b.reach()) {
        let constants = [None, Some(0.3 * a.reach())];
        trees.extend(constants.map(|constant| both(Power(Fixed(-1.0)), [Fixed(1.0), Free(ratio)], constant)));
    }
    let squares = [x, y].map(|x| Summand::new(Fixed(1.0), &x.pow(2)));
    trees.extend([-1.4, -0.6, 0.6].map(|exponent| Tree::new(Power(Free(exponent)), squares.clone())));
    let product = x.times(y);
    let reach = Spread::of(table, &product).reach();
    for outer in [Call(Exp), Call(Sin), Call(Tanh), Hyperbolic(1.0)] {
        trees.extend([-5.0, -2.0, 2.0, 5.0].map(|rise| scaled(outer, rise / reach, &product)));
    }
    trees
}
