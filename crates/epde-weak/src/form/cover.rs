//! How many test functions each axis gets.

use epde_data::arrays::flat;
use epde_diff::Orders;

use super::axis::Cover;
use epde_core::observations::Observed;

/// The most test functions over all runs of a series, whose covariance has a narrow band.
const SERIES_BUDGET: f64 = 36_000.0;
/// A polynomial piece has eight blocks, or down to four if all runs would have more than this.
const SERIES_BLOCKS: f64 = 144_000.0;
/// The angle through which a series may turn from one test function to the next. Wider ones would average it away.
const TURN: f64 = 2.0;
/// The fewest test functions that a series gets, if it has the samples: the misfit needs degrees of freedom to show in.
const SERIES_FEWEST: f64 = 24.0;
/// The fewest that any axis gets, if it has three samples for each.
const FEWEST: usize = 3;
/// The most test functions over all runs of a field.
const FIELD_BUDGET: f64 = 300.0;
/// An axis of a field gets this many test functions for each spline function that the signal needs.
const FIELD_SHARE: f64 = 0.9;
/// The most blocks of a field, beyond the two for each polynomial piece that it always gets.
const BLOCK_BUDGET: f64 = 12_000.0;

/// The runs to cover with a multiple of the usual budget: all, unless they are series that would then get too few test
/// functions to follow them.
pub fn affordable(runs: &[Observed], budget: f64) -> Vec<&Observed> {
    let (budget, series) = (budget * SERIES_BUDGET, runs.iter().filter(|run| run.grid().ndim() == 1));
    let is_long = series.clone().map(|run| run.resolution()[0]).sum::<usize>() as f64 > budget;
    let needed = if is_long { series.map(angle).sum::<f64>() / TURN } else { 0.0 };
    runs.iter().step_by((needed / budget).round().max(1.0) as usize).collect()
}

/// The angle through which the fastest smooth variable of a series turns, at its root mean square frequency.
fn angle(run: &Observed) -> f64 {
    let of = |fit: &[f64]| {
        let mean = fit.iter().sum::<f64>() / fit.len() as f64;
        let changes: f64 = fit.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum();
        fit.len() as f64 * (changes / fit.iter().map(|u| (u - mean).powi(2)).sum::<f64>()).sqrt()
    };
    run.variables.iter().filter(|own| !own.is_held()).map(|own| of(flat(&own.fit))).fold(0.0, f64::max)
}

/// The cover of each axis of a run that may use this share of the budget.
pub fn choose(run: &Observed, orders: Orders, share: f64) -> Vec<Cover> {
    let (shape, resolution) = (run.grid().shape(), run.resolution());
    let series = shape.len() == 1;
    let wanted = shape.iter().zip(&resolution).map(|(&n, &needed)| {
        let (n, needed) = (n as f64, needed as f64);
        if series {
            needed.min(n / 3.0).max(SERIES_FEWEST.min(0.6 * n))
        } else {
            (FIELD_SHARE * needed).min(n / 3.0)
        }
    });
    let budget = share * if series { SERIES_BUDGET } else { FIELD_BUDGET };
    // High derivatives show only at short wavelengths, so their axes keep more of their functions.
    let give: Vec<f64> = (0..shape.len()).map(|axis| f64::from(orders[axis].max(1)).recip()).collect();
    let least: Vec<f64> = shape.iter().map(|&n| (n / 3).clamp(1, FEWEST) as f64).collect();
    let functions = within(wanted.collect(), budget, &least, &give);
    let mut covers: Vec<Cover> = (functions.iter().enumerate())
        .map(|(axis, &functions)| Cover {
            functions: functions.round() as usize,
            order: orders[axis].into(),
            blocks: 0,
        })
        .collect();
    let per_piece = |pieces: f64| if series { (share * SERIES_BLOCKS / pieces).clamp(4.0, 8.0) } else { 2.0 };
    let fewest: Vec<f64> =
        covers.iter().map(|cover| cover.pieces() as f64).map(|pieces| per_piece(pieces) * pieces).collect();
    let wanted =
        fewest.iter().zip(&resolution).map(|(fewest, &needed)| (1.5 * fewest).max(2.0 * needed as f64));
    let wanted = wanted.zip(&shape).map(|(wanted, &n)| wanted.min(n as f64));
    for (cover, blocks) in
        covers.iter_mut().zip(within(wanted.collect(), BLOCK_BUDGET, &fewest, &vec![1.0; shape.len()]))
    {
        cover.blocks = blocks.round() as usize;
    }
    covers
}

/// Shrinks the counts until their product fits the budget, but none below its least. An axis shrinks
/// in proportion to its `give`, on a logarithmic scale.
fn within(mut counts: Vec<f64>, budget: f64, least: &[f64], give: &[f64]) -> Vec<f64> {
    for _ in 0..=counts.len() {
        let free: f64 =
            (0..counts.len()).filter(|&axis| counts[axis] > least[axis]).map(|axis| give[axis]).sum();
        let factor = (budget / counts.iter().product::<f64>()).min(1.0);
        for ((count, &least), give) in counts.iter_mut().zip(least).zip(give) {
            *count = (*count * factor.powf(give / free.max(*give))).max(least);
        }
    }
    counts
}

#[cfg(test)]
mod tests {
    use epde_core::observations::observe;
    use epde_data::{Grid, GridRun};
    use ndarray::Array1;

    use super::*;

    #[test]
    fn a_small_budget_covers_all_of_a_slow_wave_and_part_of_a_fast_one() {
        let covered = |frequency: f64| {
            let times = Array1::range(0.0, 400.0, 1.0);
            let values = vec![times.mapv(|t| (frequency * t).sin()).into_dyn()];
            let run = GridRun { grid: Grid::new(vec![times.to_vec()]).unwrap(), values };
            let (runs, _) = observe(&vec![run; 12], 1, &[], false).unwrap();
            affordable(&runs, 300.0 / SERIES_BUDGET).len()
        };
        // Twelve runs turn through 480 and 2,400 radians, and 300 functions follow 600.
        assert_eq!([covered(0.1), covered(0.5)], [12, 3]);
    }
}
