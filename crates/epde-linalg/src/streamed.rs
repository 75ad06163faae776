//! Householder QR of a tall matrix in one pass, a block of rows at a time.
//!
//! Each block is folded into the triangle so far. A reflector touches one row of the triangle and the whole
//! block, so the work is all inner products and updates of short columns that stay in cache.

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use pulp::{Arch, Simd, WithSimd};

use crate::{axpy, dot};

/// Rows in a block. The extra 16 keep its columns from falling on the same cache sets.
const BLOCK_ROWS: usize = 512 + 16;
/// Blocks are padded with zeros to a multiple of any SIMD width.
const LANES: usize = 8;
/// Reflectors applied together.
const PANEL: usize = 4;
/// A sum of squares too near underflow to build a reflector from.
const NEGLIGIBLE: f64 = f64::MIN_POSITIVE / f64::EPSILON;

/// An upper triangular `R` with `RᵀR = AᵀWA`, where `A` is `parts` side by side and `W` holds the `weights`.
///
/// It is as accurate as [`triangular_factor`](crate::triangular_factor) for column norms from 1e-100 to 1e100,
/// and faster on tall matrices. Entries are not checked: NaN, an infinity or a negative weight leaves `R` not finite.
///
/// # Panics
/// If the parts and the weights differ in their number of rows.
pub fn streamed_factor(parts: &[ArrayView2<f64>], weights: Option<ArrayView1<f64>>) -> Array2<f64> {
    let columns = parts.iter().map(ArrayView2::ncols).sum();
    let mut triangle = Array2::zeros((columns, columns));
    absorb_rows(&mut triangle, parts, weights);
    triangle
}

/// Adds more rows to a [`streamed_factor`], or to any square upper triangular matrix.
///
/// # Panics
/// If the parts and the weights differ in their number of rows, or the triangle's size is not the parts' width.
pub fn absorb_rows(triangle: &mut Array2<f64>, parts: &[ArrayView2<f64>], weights: Option<ArrayView1<f64>>) {
    let rows = parts.first().map_or(0, ArrayView2::nrows);
    let mut heights = parts.iter().map(ArrayView2::nrows).chain(weights.map(|w| w.len()));
    assert!(heights.all(|height| height == rows), "the parts and the weights must have the same rows");
    let columns = parts.iter().map(ArrayView2::ncols).sum();
    assert_eq!(triangle.dim(), (columns, columns), "the triangle must match the parts");
    let height = rows.min(BLOCK_ROWS).next_multiple_of(LANES);
    // Vectors that straddle cache lines would slow every kernel.
    let mut storage = vec![0.0; height * columns + LANES];
    let skip = storage.as_ptr().align_offset(size_of::<[f64; LANES]>()).min(LANES);
    let block = &mut storage[skip..][..height * columns];
    for start in (0..rows).step_by(BLOCK_ROWS) {
        let range = (start..rows.min(start + BLOCK_ROWS)).into();
        let mut free = &mut *block;
        for part in parts {
            let (taken, rest) = free.split_at_mut(height * part.ncols());
            load(part.slice_axis(Axis(0), range), taken, height);
            free = rest;
        }
        if let Some(weights) = weights {
            let roots: Vec<f64> = weights.slice_axis(Axis(0), range).iter().map(|w| w.sqrt()).collect();
            for column in block.chunks_exact_mut(height) {
                column.iter_mut().zip(&roots).for_each(|(value, root)| *value *= root);
            }
        }
        fold(triangle, block, height);
    }
}

/// Copies `rows` into columns of `height` entries, padded with zeros.
fn load(rows: ArrayView2<f64>, block: &mut [f64], height: usize) {
    let (length, width) = rows.dim();
    let mut done = 0;
    if let Some(values) = rows.as_slice().filter(|_| width > 1) {
        // Transposing a few rows at a time reads memory in order and writes whole cache lines.
        for group in values.chunks_exact(LANES * width) {
            let lines: [&[f64]; LANES] = std::array::from_fn(|i| &group[i * width..][..width]);
            for (j, column) in (0..width).zip(block.chunks_exact_mut(height)) {
                column[done..done + LANES].copy_from_slice(&lines.map(|line| line[j]));
            }
            done += LANES;
        }
    }
    let rest = rows.slice_axis(Axis(0), (done..).into());
    for (source, column) in rest.columns().into_iter().zip(block.chunks_exact_mut(height)) {
        ndarray::aview_mut1(&mut column[done..length]).assign(&source);
        column[length..].fill(0.0);
    }
}

/// Reflects the block into the triangle.
fn fold(triangle: &mut Array2<f64>, block: &mut [f64], height: usize) {
    let columns = triangle.ncols();
    for first in (0..columns).step_by(PANEL) {
        let width = PANEL.min(columns - first);
        let (own, trailing) = block[first * height..].split_at_mut(width * height);
        let panel = Panel::factor(triangle, own, first, height);
        if !trailing.is_empty() {
            Arch::new().dispatch(Update { panel, own, trailing, triangle });
        }
    }
}

/// Reflectors `I − scale · uuᵀ`, where `u` is `head` in one row of the triangle and a column of the block below.
#[derive(Default)]
struct Panel {
    first: usize,
    heads: [f64; PANEL],
    scales: [f64; PANEL],
    /// Each reflector's inner products with the earlier ones.
    overlaps: [[f64; PANEL]; PANEL],
}

impl Panel {
    fn factor(triangle: &mut Array2<f64>, own: &mut [f64], first: usize, height: usize) -> Self {
        let mut panel = Self { first, ..Self::default() };
        for p in 0..own.len() / height {
            let (earlier, rest) = own.split_at_mut(p * height);
            let (tail, later) = rest.split_at_mut(height);
            let (j, squares) = (first + p, dot(tail, tail));
            if squares < NEGLIGIBLE {
                continue;
            }
            let diagonal = triangle[[j, j]];
            let length = (diagonal * diagonal + squares).sqrt().copysign(diagonal);
            let (head, scale) = (diagonal + length, (length * (diagonal + length)).recip());
            triangle[[j, j]] = -length;
            for (c, column) in (j + 1..).zip(later.chunks_exact_mut(height)) {
                let amount = scale * (head * triangle[[j, c]] + dot(tail, column));
                triangle[[j, c]] -= amount * head;
                axpy(-amount, tail, column);
            }
            for (overlap, other) in panel.overlaps[p].iter_mut().zip(earlier.chunks_exact(height)) {
                *overlap = dot(tail, other);
            }
            (panel.heads[p], panel.scales[p]) = (head, scale);
        }
        panel
    }

    /// Reflects column `c` of the triangle. Turns the tails' inner products with that column of the block into
    /// the multiples of them to subtract from it.
    #[inline(always)]
    fn amounts(&self, triangle: &mut Array2<f64>, c: usize, mut products: [f64; PANEL]) -> [f64; PANEL] {
        for p in 0..PANEL {
            let top = &mut triangle[[self.first + p, c]];
            let mut product = products[p] + self.heads[p] * *top;
            for (overlap, amount) in self.overlaps[p].iter().zip(&products[..p]) {
                product -= overlap * amount;
            }
            products[p] = self.scales[p] * product;
            *top -= products[p] * self.heads[p];
        }
        products
    }
}

/// Applies a full panel to the columns after it.
struct Update<'a> {
    panel: Panel,
    own: &'a [f64],
    trailing: &'a mut [f64],
    triangle: &'a mut Array2<f64>,
}

impl WithSimd for Update<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (own, trailing) = (S::as_simd_f64s(self.own).0, S::as_mut_simd_f64s(self.trailing).0);
        let height = own.len() / PANEL;
        let tails = std::array::from_fn(|p| &own[p * height..][..height]);
        for (c, pair) in (self.panel.first + PANEL..).step_by(2).zip(trailing.chunks_mut(2 * height)) {
            match pair.split_at_mut(height) {
                (left, []) => reflect(simd, &self.panel, tails, self.triangle, c, [left]),
                (left, right) => reflect(simd, &self.panel, tails, self.triangle, c, [left, right]),
            }
        }
    }
}

#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "constant ranges unroll into registers")]
fn reflect<S: Simd, const N: usize>(
    simd: S,
    panel: &Panel,
    tails: [&[S::f64s]; PANEL],
    triangle: &mut Array2<f64>,
    c: usize,
    columns: [&mut [S::f64s]; N],
) {
    let height = tails[0].len();
    assert!(tails.iter().all(|t| t.len() == height) && columns.iter().all(|c| c.len() == height));
    let mut registers = [[simd.splat_f64s(0.0); PANEL]; N];
    for i in 0..height {
        for p in 0..PANEL {
            for n in 0..N {
                registers[n][p] = simd.mul_add_e_f64s(tails[p][i], columns[n][i], registers[n][p]);
            }
        }
    }
    for n in 0..N {
        let mut products = [0.0; PANEL];
        for p in 0..PANEL {
            products[p] = simd.reduce_sum_f64s(registers[n][p]);
        }
        let amounts = panel.amounts(triangle, c + n, products);
        for p in 0..PANEL {
            registers[n][p] = simd.splat_f64s(-amounts[p]);
        }
    }
    for i in 0..height {
        let values = [tails[0][i], tails[1][i], tails[2][i], tails[3][i]];
        for n in 0..N {
            let mut value = columns[n][i];
            for p in 0..PANEL {
                value = simd.mul_add_e_f64s(registers[n][p], values[p], value);
            }
            columns[n][i] = value;
        }
    }
}
