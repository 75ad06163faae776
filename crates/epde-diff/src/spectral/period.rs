//! Tells whether samples are periodic along an axis.

use ndarray::{ArrayViewD, Axis};

use crate::AxisOperator;

const FEWEST_SAMPLES: usize = 16;
/// The sixth difference, which shows a jump in the field or in any of its first five derivatives.
const DIFFERENCE: [f64; 7] = [1.0, -6.0, 15.0, -20.0, 15.0, -6.0, 1.0];
/// The number of block means taken on each side of the join.
const BLOCKS: usize = 14;
/// How much rougher the field may be across the join than anywhere beside it.
const MARGIN: f64 = 2.0;
/// Roughness below this share of the field's largest value is rounding.
const ROUNDING: f64 = 1e-13;

/// The number of samples in the period of an even axis, if complete values repeat along it: all of them, or
/// all but a last one that repeats the first.
pub fn period(values: &ArrayViewD<f64>, axis: usize) -> Option<usize> {
    let count = values.len_of(Axis(axis));
    if count < FEWEST_SAMPLES {
        return None;
    }
    let floor = ROUNDING * values.fold(0.0, |largest: f64, value| largest.max(value.abs()));
    // Noise hides a small jump from single samples, but not from the means of wider blocks.
    let worst = |period: usize| {
        let widths = (0..).map(|level| 1 << level).take_while(|&w| w == 1 || 2 * BLOCKS * w <= period);
        widths.map(|width| excess_roughness(values, axis, period, width, floor)).fold(0.0, f64::max)
    };
    let (whole, closed) = (worst(count), worst(count - 1));
    // Noise can let both periods pass, and then the usual layout is the likelier.
    if whole <= MARGIN { Some(count) } else { (closed <= MARGIN).then_some(count - 1) }
}

/// The largest sixth difference of block means across the join, over the largest one beside it.
fn excess_roughness(values: &ArrayViewD<f64>, axis: usize, period: usize, width: usize, floor: f64) -> f64 {
    let before = (1..=BLOCKS).rev().map(|block| period - block * width);
    let starts = before.chain((0..BLOCKS).map(|block| block * width));
    let means =
        AxisOperator::averaging(values.len_of(Axis(axis)), starts.map(|start| start..start + width), 0);
    let windows = (0..=2 * BLOCKS - DIFFERENCE.len()).map(|start| (start, DIFFERENCE.to_vec()));
    let differences =
        AxisOperator::from_rows(2 * BLOCKS, windows).apply(means.apply(values.view(), axis).view(), axis);

    let (mut across, mut beside) = (0.0, floor.max(f64::MIN_POSITIVE));
    for (start, lines) in differences.axis_iter(Axis(axis)).enumerate() {
        let roughness = (lines.fold(0.0, |sum, d| sum + d * d) / lines.len() as f64).sqrt();
        let crosses = start < BLOCKS && start + DIFFERENCE.len() > BLOCKS;
        let largest = if crosses { &mut across } else { &mut beside };
        *largest = roughness.max(*largest);
    }
    across / beside
}
