//! The band of the inverse, by Takahashi's recurrence.
//!
//! `Z = A⁻¹` satisfies `LᵀZ = L⁻¹`, whose right side is zero above the diagonal. So each block row of `Z`
//! follows from the `reach` block rows below it, and no entry outside the band of tiles is needed.

use pulp::{Arch, Simd, WithSimd};

use super::tile::{self, SIDE, Tile, ZERO, run};
use super::{Banded, BandedCholesky};

const IDENTITY: Tile =
    [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]];

impl BandedCholesky {
    /// The entries of `A⁻¹` that lie within the band of `A`, in `O(n · bandwidth²)`.
    pub fn inverse_band(&self) -> Banded {
        let stride = (2 * self.reach + 1).min(self.blocks());
        let starts = vec![0; self.reach + 1];
        let tiles = vec![ZERO; (self.reach + 1) * stride];
        Arch::new().dispatch(Window { factor: self, stride, starts, tiles })
    }
}

/// The latest `reach + 1` block rows of `Z`, on both sides of the diagonal, in a ring.
struct Window<'a> {
    factor: &'a BandedCholesky,
    stride: usize,
    /// With block row `b` in hand, tile `(b + d, b)` is at `starts[d]`.
    starts: Vec<usize>,
    tiles: Vec<Tile>,
}

impl Window<'_> {
    #[inline(always)]
    fn move_to(&mut self, b: usize) {
        let reach = self.factor.reach;
        self.starts.rotate_right(1);
        for start in &mut self.starts[1..self.factor.block_row(b).len()] {
            *start -= 1;
        }
        self.starts[0] = b % (reach + 1) * self.stride + b.min(reach);
    }

    /// Finds tiles `(b, b + d..b + d + N)` from their right sides, and stores them with their mirror images.
    #[inline(always)]
    fn find<S: Simd, const N: usize>(&mut self, simd: S, row: &[Tile], d: usize, mut sums: [Tile; N]) {
        for (right, start) in row[1..].iter().zip(&self.starts[1..]) {
            tile::subtract_product::<S, false, N>(simd, &mut sums, right, run(&self.tiles, start + d));
        }
        for (d, sum) in (d..).zip(sums) {
            let found = tile::backward(simd, &row[0], sum);
            self.tiles[self.starts[0] + d] = found;
            self.tiles[self.starts[d]] = tile::transpose(&found);
        }
    }

    /// Copies block column `b` into the lower band.
    #[inline(always)]
    fn emit(&self, b: usize, inverse: &mut Banded) {
        let (size, bandwidth, first) = (self.factor.size, self.factor.bandwidth, b * SIDE);
        for i in first..size.min(first + SIDE + bandwidth) {
            let values = &self.tiles[self.starts[i / SIDE - b]][i % SIDE];
            let (row, left) = (inverse.row_mut(i), i.saturating_sub(bandwidth));
            for (j, &value) in (first..).zip(values) {
                if let Some(entry) = row.get_mut(j.wrapping_sub(left)) {
                    *entry = value;
                }
            }
        }
    }
}

impl WithSimd for Window<'_> {
    type Output = Banded;

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) -> Banded {
        let factor = self.factor;
        let mut inverse = Banded::zeros(factor.size, factor.bandwidth);
        for b in (0..factor.blocks()).rev() {
            let row = factor.block_row(b);
            self.move_to(b);
            for pair in 0..(row.len() - 1) / 2 {
                self.find(simd, row, 2 * pair + 1, [ZERO; 2]);
            }
            if row.len().is_multiple_of(2) {
                self.find(simd, row, row.len() - 1, [ZERO]);
            }
            self.find(simd, row, 0, [tile::forward(simd, &row[0], IDENTITY)]);
            // Rounding leaves the diagonal tile slightly asymmetric, and the recurrence would amplify that.
            let diagonal = &mut self.tiles[self.starts[0]];
            let mirror = tile::transpose(diagonal);
            for (value, other) in diagonal.as_flattened_mut().iter_mut().zip(mirror.as_flattened()) {
                *value = 0.5 * (*value + other);
            }
            self.emit(b, &mut inverse);
        }
        inverse
    }
}
