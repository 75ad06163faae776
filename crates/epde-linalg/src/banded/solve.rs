//! Triangular solves with a banded Cholesky factor.

use pulp::{Arch, Simd, WithSimd};

use super::BandedCholesky;
use super::tile::{self, Row, SIDE, Tile, ZERO};

/// Which triangular solves to apply.
#[derive(Clone, Copy, PartialEq)]
enum Sweeps {
    Forward,
    Backward,
    Both,
}

impl BandedCholesky {
    /// Replaces `x`, of length [`size`](Self::size), by `L⁻¹x`.
    pub fn forward(&self, x: &mut [f64]) {
        self.apply(x, 1, Sweeps::Forward);
    }

    /// Replaces `x`, of length [`size`](Self::size), by `L⁻ᵀx`.
    pub fn backward(&self, x: &mut [f64]) {
        self.apply(x, 1, Sweeps::Backward);
    }

    /// Replaces `x`, of length [`size`](Self::size), by `A⁻¹x`.
    pub fn solve(&self, x: &mut [f64]) {
        self.apply(x, 1, Sweeps::Both);
    }

    /// Replaces the row-major `size × width` block `X` by `L⁻¹X`.
    pub fn forward_rows(&self, x: &mut [f64], width: usize) {
        self.apply(x, width, Sweeps::Forward);
    }

    /// Replaces the row-major `size × width` block `X` by `L⁻ᵀX`.
    pub fn backward_rows(&self, x: &mut [f64], width: usize) {
        self.apply(x, width, Sweeps::Backward);
    }

    /// Replaces the row-major `size × width` block `X` by `A⁻¹X`.
    pub fn solve_rows(&self, x: &mut [f64], width: usize) {
        self.apply(x, width, Sweeps::Both);
    }

    fn apply(&self, x: &mut [f64], width: usize, sweeps: Sweeps) {
        assert_eq!(x.len(), self.size * width, "the right-hand side must match the factor");
        Arch::new().dispatch(Solve { factor: self, x, width, sweeps });
    }

    #[inline(always)]
    fn forward_vector<S: Simd>(&self, simd: S, x: &mut [Row]) {
        for b in 0..x.len() {
            let (row, mut v) = (self.block_row(b), x[b]);
            for r in 0..SIDE {
                for k in 0..r {
                    v[r] -= row[0][k][r] * v[k];
                }
                v[r] *= row[0][r][r];
            }
            x[b] = v;
            for (later, right) in x[b + 1..].iter_mut().zip(&row[1..]) {
                for r in 0..SIDE {
                    *later = tile::subtract_row(simd, *later, v[r], right[r]);
                }
            }
        }
    }

    #[inline(always)]
    fn backward_vector(&self, x: &mut [Row]) {
        for b in (0..x.len()).rev() {
            let (row, mut v, mut sums) = (self.block_row(b), x[b], ZERO);
            for (later, right) in x[b + 1..].iter().zip(&row[1..]).rev() {
                for r in 0..SIDE {
                    for c in 0..SIDE {
                        sums[r][c] += right[r][c] * later[c];
                    }
                }
            }
            for r in (0..SIDE).rev() {
                v[r] -= (sums[r][0] + sums[r][1]) + (sums[r][2] + sums[r][3]);
                for k in (r + 1..SIDE).rev() {
                    v[r] -= row[0][r][k] * v[k];
                }
                v[r] *= row[0][r][r];
            }
            x[b] = v;
        }
    }

    #[inline(always)]
    fn forward_strip<S: Simd, const N: usize>(&self, simd: S, x: &mut [[Tile; N]]) {
        for b in 0..x.len() {
            let mut sums = x[b];
            let first = b.saturating_sub(self.reach);
            for (above, earlier) in (first..).zip(&x[first..b]) {
                let left = &self.tiles[above * self.reach + b];
                tile::subtract_product::<S, true, N>(simd, &mut sums, left, earlier);
            }
            for (solved, sum) in x[b].iter_mut().zip(sums) {
                *solved = tile::forward(simd, &self.block_row(b)[0], sum);
            }
        }
    }

    #[inline(always)]
    fn backward_strip<S: Simd, const N: usize>(&self, simd: S, x: &mut [[Tile; N]]) {
        for b in (0..x.len()).rev() {
            let (row, mut sums) = (self.block_row(b), x[b]);
            for (later, right) in x[b + 1..].iter().zip(&row[1..]).rev() {
                tile::subtract_product::<S, false, N>(simd, &mut sums, right, later);
            }
            for (solved, sum) in x[b].iter_mut().zip(sums) {
                *solved = tile::backward(simd, &row[0], sum);
            }
        }
    }
}

struct Solve<'a> {
    factor: &'a BandedCholesky,
    x: &'a mut [f64],
    width: usize,
    sweeps: Sweeps,
}

impl Solve<'_> {
    #[inline(always)]
    fn vector<S: Simd>(&mut self, simd: S) {
        let mut padded = vec![[0.0; SIDE]; self.factor.blocks()];
        padded.as_flattened_mut()[..self.x.len()].copy_from_slice(self.x);
        if self.sweeps != Sweeps::Backward {
            self.factor.forward_vector(simd, &mut padded);
        }
        if self.sweeps != Sweeps::Forward {
            self.factor.backward_vector(&mut padded);
        }
        self.x.copy_from_slice(&padded.as_flattened()[..self.x.len()]);
    }

    /// Solves for up to `N` tiles of columns, starting at column `first`.
    #[inline(always)]
    fn strip<S: Simd, const N: usize>(&mut self, simd: S, first: usize) {
        let mut strip = vec![[ZERO; N]; self.factor.blocks()];
        self.exchange(&mut strip, first);
        if self.sweeps != Sweeps::Backward {
            self.factor.forward_strip(simd, &mut strip);
        }
        if self.sweeps != Sweeps::Forward {
            self.factor.backward_strip(simd, &mut strip);
        }
        self.exchange(&mut strip, first);
    }

    /// Swaps the strip with the columns that it stands for.
    #[inline(always)]
    fn exchange<const N: usize>(&mut self, strip: &mut [[Tile; N]], first: usize) {
        for (i, row) in self.x.chunks_exact_mut(self.width).enumerate() {
            for (n, tile) in strip[i / SIDE].iter_mut().enumerate() {
                let (columns, packed) = (&mut row[first + n * SIDE..], &mut tile[i % SIDE]);
                match columns.first_chunk_mut() {
                    Some(whole) => std::mem::swap(whole, packed),
                    None => columns.iter_mut().zip(packed).for_each(|(a, b)| std::mem::swap(a, b)),
                }
            }
        }
    }
}

impl WithSimd for Solve<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        if self.width == 1 {
            return self.vector(simd);
        }
        for first in (0..self.width).step_by(2 * SIDE) {
            if self.width - first > SIDE {
                self.strip::<S, 2>(simd, first);
            } else {
                self.strip::<S, 1>(simd, first);
            }
        }
    }
}
