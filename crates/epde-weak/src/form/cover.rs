//! How many test functions each axis gets.

use epde_diff::Orders;

use super::axis::Cover;
use epde_core::observations::Observed;

/// The most test functions over all runs of a series, whose covariance has a narrow band.
const SERIES_BUDGET: f64 = 50_000.0;
/// The fewest that a series gets, if it has the samples: the misfit needs degrees of freedom to show in.
const SERIES_FEWEST: f64 = 24.0;
/// The fewest that any axis gets, if it has three samples for each.
const FEWEST: usize = 3;
/// The most test functions over all runs of a field.
const FIELD_BUDGET: f64 = 300.0;
/// An axis of a field gets this many test functions for each spline function that the signal needs.
const FIELD_SHARE: f64 = 0.9;
/// The most blocks of a field, beyond the two for each polynomial piece that it always gets.
const BLOCK_BUDGET: f64 = 12_000.0;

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
    let fewest: Vec<f64> =
        covers.iter().map(|cover| if series { 8.0 } else { 2.0 } * cover.pieces() as f64).collect();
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
