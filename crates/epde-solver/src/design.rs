//! The experiment that would tell rival models apart.

use epde_data::Grid;
use ndarray::{ArrayD, arr0};
use rayon::prelude::*;

use crate::{Setup, Solved, System};

/// The starts reach this share of a field's range past each of its ends.
const BEYOND: f64 = 0.5;
/// The most starts that are tried, the times at which the solutions are compared, and the work of one.
const MOST_STARTS: usize = 27;
const TIMES: usize = 32;
const WORK: f64 = 3e4;

/// The fields' first values, from rest, at which the solutions of the first series differ most from those of the
/// others over a span of time. They lie in or a little past each field's range, and keep its sign if it has one.
pub fn most_telling_start(systems: &[System], ranges: &[[f64; 2]], span: [f64; 2]) -> Option<Vec<f64>> {
    let times = (0..TIMES).map(|i| span[0] + (span[1] - span[0]) * i as f64 / (TIMES - 1) as f64);
    let grid = Grid::new(vec![times.collect()]).ok()?;
    let levels = |&[low, high]: &[f64; 2]| {
        let reach = BEYOND * (high - low);
        let lowest = if low >= 0.0 { (low - reach).max(BEYOND * low) } else { low - reach };
        let highest = if high <= 0.0 { (high + reach).min(BEYOND * high) } else { high + reach };
        [highest, lowest, low.midpoint(high)]
    };
    // Each start is a number in base three. Fields past its digits take the sum of those.
    let start = |number: usize| {
        let digit = |field: usize| (number / 3usize.pow(field as u32 % 3) + number * (field / 3)) % 3;
        Vec::from_iter(ranges.iter().enumerate().map(|(field, range)| levels(range)[digit(field)]))
    };
    let solve = |system: &System, fields: &[f64]| {
        let value = |state: &epde_core::Jet| if state.is_derivative() { 0.0 } else { fields[state.variable] };
        let start: Vec<ArrayD<f64>> =
            system.states().iter().map(|state| arr0(value(state)).into_dyn()).collect();
        let setup = Setup {
            grid: &grid,
            start: &start,
            periods: &[],
            known: None,
            slack: 1e-4,
            work: WORK,
            cancelled: &|| false,
        };
        Some(Solved::new(system, grid.clone(), Vec::new(), system.solve(&setup).ok()?))
    };
    let difference = |number: usize| {
        let fields = start(number);
        let own = solve(systems.first()?, &fields).filter(|own| own.halt.is_none())?;
        let apart = |other: Solved| {
            let pairs = own.run.values.iter().zip(&other.run.values).zip(ranges);
            // A solution that has left the range, or has blown up, is as different as one can be.
            let gaps = pairs
                .map(|((a, b), [low, high])| (a - b).mapv(|gap| (gap / (high - low)).abs().min(1.0)).sum());
            gaps.sum::<f64>()
        };
        Some((systems[1..].iter().filter_map(|other| solve(other, &fields)).map(apart).sum::<f64>(), fields))
    };
    let count = 3usize.saturating_pow(ranges.len() as u32).min(MOST_STARTS);
    let differences: Vec<_> = (0..count).into_par_iter().filter_map(difference).collect();
    differences
        .into_iter()
        .filter(|(apart, _)| *apart > 0.0)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, fields)| fields)
}
