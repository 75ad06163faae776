//! Initial and boundary conditions, from the orders of the equations and the values of the data.
//!
//! Order n in time takes the derivatives below n at the first time. Order n in space takes those below n/2
//! on both sides. If n is odd, the next one goes to the side where the equation carries its signals in.

use std::ops::Range;

use epde_core::{Jet, Leaf};
use epde_nn::Block;
use ndarray::{Array1, Array2, ArrayView2, Axis};

use super::Unsolved;
use super::balance::{Balance, on_data};
use super::domain::Domain;

/// The interior points at which sizes and signs are read from the data.
const SURVEY: Range<usize> = 0..256;

/// The conditions, on the faces' share of these [`Domain::points`]. The loss of each is `weight` squared
/// times its mean squared error, relative to that derivative's size in the data.
pub(super) fn blocks(
    domain: &Domain,
    balances: &[Balance],
    points: Range<usize>,
    weight: f64,
) -> Vec<Block<'static>> {
    let count = if domain.ends.len() == 1 { 1 } else { points.len() };
    let face = |axis: usize, side: usize| {
        let mut face = domain.points(points.start..points.start + count);
        face.column_mut(axis).fill(domain.ends[axis][side]);
        face
    };
    let survey = domain.points(SURVEY);
    let mut blocks = Vec::new();
    let mut pin = |jet: Jet, points: Array2<f64>| {
        // A derivative that vanishes in the data is measured against the field's spread over the box.
        let lengths =
            domain.ends.iter().zip(jet.orders.0).map(|([low, high], n)| (high - low).powi(n.into()));
        let least = domain.data[jet.variable].spread() / lengths.product::<f64>();
        let size = domain.measured(jet, survey.view()).std(0.0).max(least);
        let values = domain.measured(jet, points.view());
        blocks.push(Block::matching(
            jet.variable,
            jet.orders.0,
            points,
            values,
            weight / (size * (count as f64).sqrt()),
        ));
    };
    for (field, own) in balances.iter().enumerate() {
        for axis in 0..domain.ends.len() {
            let jet = |order: u8| Jet::along(field, axis, order);
            if Some(axis) == domain.time {
                (0..own.order(field, axis)).for_each(|order| pin(jet(order), face(axis, 0)));
                continue;
            }
            let order = balances.iter().map(|balance| balance.order(field, axis)).max().unwrap_or(0);
            for side in 0..2 {
                let face = face(axis, side);
                (0..order / 2).for_each(|order| pin(jet(order), face.clone()));
                if order % 2 == 1 {
                    let speeds = leading_ratio(domain, own, jet(order), face.view());
                    let enters = |&row: &usize| usize::from(speeds[row] < 0.0) == side;
                    pin(jet(order / 2), face.select(Axis(0), &(0..count).filter(enters).collect::<Vec<_>>()));
                }
            }
        }
    }
    blocks
}

/// Refuses an equation whose highest space derivative makes the shortest waves grow the fastest.
pub(super) fn check_posed(domain: &Domain, balances: &[Balance]) -> Result<(), Unsolved> {
    let survey = domain.points(SURVEY);
    for (field, own) in balances.iter().enumerate() {
        for axis in (0..domain.ends.len()).filter(|&axis| Some(axis) != domain.time) {
            let order = own.order(field, axis);
            let ratios = leading_ratio(domain, own, Jet::along(field, axis, order), survey.view());
            if order > 0
                && order % 2 == 0
                && 2 * ratios.iter().filter(|&&ratio| ratio < 0.0).count() > ratios.len()
            {
                return Err(Unsolved::IllPosed(
                    "short waves grow without bound, as when diffusion runs backwards",
                ));
            }
        }
    }
    Ok(())
}

/// A number with the sign of `c·(-1)^⌊n/2⌋`, where the equation reads `∂ₜᵐu + c·∂ₓⁿu = …` near each point
/// and `highest` is `∂ₓⁿu`. If n is odd, it is positive where signals enter on the low side. If n is even,
/// it is positive where short waves stay bounded. It is zero if the equation has no time derivative.
fn leading_ratio(domain: &Domain, own: &Balance, highest: Jet, points: ArrayView2<f64>) -> Array1<f64> {
    let field = highest.variable;
    let lead = domain.time.map(|time| Jet::along(field, time, own.order(field, time)));
    let Some(lead) = lead.filter(|lead| lead.is_derivative()) else { return Array1::zeros(points.nrows()) };
    let slope = |jet| on_data(&own.expr.partial(Leaf::Jet(jet)), domain, points);
    slope(highest) * slope(lead) * if highest.orders.total() % 4 < 2 { 1.0 } else { -1.0 }
}
