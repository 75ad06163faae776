//! The SIMD loops behind [`AxisOperator::apply`].
//!
//! An array is seen as `(outer, inputs, inner)`, and a *line* is one of its `outer × inner` sequences
//! along the axis. A *tile* is two SIMD vectors that hold the same position of neighbouring lines.
//! Every function is inlined, so that it is compiled for the instruction set that pulp chose.

use std::ops::Range;

use pulp::{Arch, Simd, WithSimd};

use super::AxisOperator;

/// Rows that share each load of a tile. Their eight sums fill both FMA ports and stay in registers.
const BLOCK: usize = 4;

/// About as many streams of loads as a processor's prefetcher follows.
const STREAMS: usize = 12;
/// The width of the strips into which a wide matrix is cut. No power of two, so that the rows of a
/// strip do not compete for the same sets of the cache.
const STRIP: usize = 80;
/// The number of tiles of lines that are gathered at once.
const GATHERED: usize = 3;

type Tile<S> = [<S as Simd>::f64s; 2];

/// Writes the image of `input` to `output`. Neither is empty.
pub(super) fn apply(operator: &AxisOperator, input: &[f64], output: &mut [f64], inner: usize) {
    Arch::new().dispatch(Job { operator, input, output, inner });
}

struct Job<'a> {
    operator: &'a AxisOperator,
    input: &'a [f64],
    output: &'a mut [f64],
    inner: usize,
}

impl WithSimd for Job<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Job { operator, input, output, inner } = self;
        let lines = input.len() / operator.inputs;
        let mostly_sliding = operator.sliding.len() >= (operator.rows() / 2).max(BLOCK * width::<S>());
        let by_line = inner == 1 && (mostly_sliding || lines < S::F64_LANES);
        if !by_line && inner < width::<S>() {
            return gathered(simd, operator, input, output, inner);
        }
        let far_apart = inner >= 2 * STRIP && operator.row(operator.rows() / 2).1.len() > STREAMS;
        let slabs = input.chunks_exact(operator.inputs * inner);
        for (input, output) in slabs.zip(output.chunks_exact_mut(operator.rows() * inner)) {
            if by_line {
                line(simd, operator, input, output);
            } else if far_apart {
                in_strips(simd, operator, input, output, inner);
            } else {
                slab(simd, operator, input, inner, output, inner);
            }
        }
    }
}

/// The number of values in a tile.
const fn width<S: Simd>() -> usize {
    2 * S::F64_LANES
}

#[inline(always)]
fn load<S: Simd>(values: &[f64], at: usize) -> Tile<S> {
    let vectors = S::as_simd_f64s(&values[at..at + width::<S>()]).0;
    [vectors[0], vectors[1]]
}

#[inline(always)]
fn store<S: Simd>(values: &mut [f64], at: usize, tile: Tile<S>) {
    S::as_mut_simd_f64s(&mut values[at..at + width::<S>()]).0.copy_from_slice(&tile);
}

#[inline(always)]
fn add<S: Simd>(simd: S, sum: &mut Tile<S>, weight: f64, tile: Tile<S>) {
    let weight = simd.splat_f64s(weight);
    *sum = [simd.mul_add_e_f64s(weight, tile[0], sum[0]), simd.mul_add_e_f64s(weight, tile[1], sum[1])];
}

/// Adds to `sum` the weighted tiles at `at`, `at + stride` and so on.
#[inline(always)]
fn add_all<S: Simd>(simd: S, sum: &mut Tile<S>, weights: &[f64], input: &[f64], at: usize, stride: usize) {
    for (k, &weight) in weights.iter().enumerate() {
        add(simd, sum, weight, load::<S>(input, at + k * stride));
    }
}

/// Maps an `inputs × inner` matrix, at least a tile wide, a block of rows at a time. The rows of the
/// output are `stride` apart.
///
/// Each row's span is cut into the part that the whole block reads, and what lies before and after it.
/// Padding the rows with zeros instead would spread NaNs.
#[inline(always)]
fn slab<S: Simd>(
    simd: S,
    operator: &AxisOperator,
    input: &[f64],
    inner: usize,
    output: &mut [f64],
    stride: usize,
) {
    for first in (0..operator.rows()).step_by(BLOCK) {
        // The last block repeats a row, and the last tile overlaps the one before it.
        let indices: [usize; BLOCK] = std::array::from_fn(|r| (first + r).min(operator.rows() - 1));
        let rows = indices.map(|i| operator.row(i));
        let from = rows.iter().fold(0, |from, (start, _)| from.max(*start));
        let to = rows.iter().fold(usize::MAX, |to, (start, weights)| to.min(start + weights.len()));
        let shared = to.saturating_sub(from);
        let heads = rows.map(|(start, weights)| weights.split_at((from - start).min(weights.len())));
        let tails = heads.map(|(_, rest)| rest.split_at(shared));
        for column in (0..inner).step_by(width::<S>()) {
            let column = column.min(inner - width::<S>());
            let mut sums = [[simd.splat_f64s(0.0); 2]; BLOCK];
            for r in 0..BLOCK {
                add_all(simd, &mut sums[r], heads[r].0, input, rows[r].0 * inner + column, inner);
            }
            for k in 0..shared {
                let tile = load::<S>(input, (from + k) * inner + column);
                for r in 0..BLOCK {
                    add(simd, &mut sums[r], tails[r].0[k], tile);
                }
            }
            for r in 0..BLOCK {
                add_all(simd, &mut sums[r], tails[r].1, input, (from + shared) * inner + column, inner);
                store::<S>(output, indices[r] * stride + column, sums[r]);
            }
        }
    }
}

/// Maps a wide matrix by long rows, copying it a strip at a time to where it stays in the cache.
#[inline(always)]
fn in_strips<S: Simd>(simd: S, operator: &AxisOperator, input: &[f64], output: &mut [f64], inner: usize) {
    let mut strip = vec![0.0; operator.inputs * STRIP];
    for column in (0..inner).step_by(STRIP) {
        let column = column.min(inner - width::<S>());
        let columns = STRIP.min(inner - column);
        for (to, from) in strip.chunks_exact_mut(columns).zip(input.chunks_exact(inner)) {
            to.copy_from_slice(&from[column..column + columns]);
        }
        slab(simd, operator, &strip, columns, &mut output[column..], inner);
    }
}

/// Maps lines that are not side by side in memory, by copying a few tiles of them to where they are.
#[inline(always)]
fn gathered<S: Simd>(simd: S, operator: &AxisOperator, input: &[f64], output: &mut [f64], inner: usize) {
    let (inputs, rows) = (operator.inputs, operator.rows());
    let lines = input.len() / inputs;
    let width = (GATHERED * width::<S>()).min(lines).next_multiple_of(width::<S>().max(BLOCK));
    let (mut panel, mut image) = (vec![0.0; inputs * width], vec![0.0; rows * width]);
    for first in (0..lines).step_by(width) {
        // Lanes past the last line repeat it.
        let origins = |lane: usize, len: usize| -> [usize; BLOCK] {
            let lines = std::array::from_fn(|k| (first + lane + k).min(lines - 1));
            lines.map(|line| if inner == 1 { line * len } else { line / inner * len * inner + line % inner })
        };
        for lane in (0..width).step_by(BLOCK) {
            let origins = origins(lane, inputs);
            for (j, row) in panel.chunks_exact_mut(width).enumerate() {
                for (entry, origin) in row[lane..lane + BLOCK].iter_mut().zip(origins) {
                    *entry = input[origin + j * inner];
                }
            }
        }
        slab(simd, operator, &panel, width, &mut image, width);
        for lane in (0..width).step_by(BLOCK) {
            let origins = origins(lane, rows);
            for (i, row) in image.chunks_exact(width).enumerate() {
                for (entry, origin) in row[lane..lane + BLOCK].iter().zip(origins) {
                    output[origin + i * inner] = *entry;
                }
            }
        }
    }
}

/// Maps one contiguous line: the sliding rows as a convolution, and the others as dot products.
#[inline(always)]
fn line<S: Simd>(simd: S, operator: &AxisOperator, input: &[f64], output: &mut [f64]) {
    let long_enough = operator.sliding.len() >= BLOCK * width::<S>();
    let Range { start: from, end: to } = if long_enough { operator.sliding.clone() } else { 0..0 };
    if long_enough {
        let (start, weights) = operator.row(from);
        convolve(simd, weights, &input[start..], &mut output[from..to]);
    }
    for i in (0..from).chain(to..operator.rows()) {
        let (start, weights) = operator.row(i);
        output[i] = dot(simd, weights, &input[start..start + weights.len()]);
    }
}

/// Slides `weights` along `input`. The output is at least a block of tiles long.
#[inline(always)]
fn convolve<S: Simd>(simd: S, weights: &[f64], input: &[f64], output: &mut [f64]) {
    let stretch = BLOCK * width::<S>();
    for at in (0..output.len()).step_by(stretch) {
        let at = at.min(output.len() - stretch);
        let mut sums = [[simd.splat_f64s(0.0); 2]; BLOCK];
        for (&weight, window) in weights.iter().zip(input[at..].windows(stretch)) {
            for (r, sum) in sums.iter_mut().enumerate() {
                add(simd, sum, weight, load::<S>(window, r * width::<S>()));
            }
        }
        for (r, sum) in sums.into_iter().enumerate() {
            store::<S>(output, at + r * width::<S>(), sum);
        }
    }
}

#[inline(always)]
fn dot<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (S::as_simd_f64s(a), S::as_simd_f64s(b));
    let (mut even, mut odd) = (simd.splat_f64s(0.0), simd.splat_f64s(0.0));
    for (&a, &b) in a.iter().zip(b) {
        (even, odd) = (odd, simd.mul_add_e_f64s(a, b, even));
    }
    let sum = simd.reduce_sum_f64s(simd.add_f64s(even, odd));
    a_rest.iter().zip(b_rest).fold(sum, |sum, (a, b)| sum + a * b)
}
