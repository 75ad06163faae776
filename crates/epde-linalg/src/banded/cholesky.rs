//! The banded Cholesky factorisation, left-looking over tiles.

use pulp::{Arch, Simd, WithSimd};

use super::Banded;
use super::tile::{self, SIDE, Tile, ZERO, run};
use crate::LinalgError;

/// The factor `L` of a positive definite [`Banded`] matrix `A = LLᵀ`.
#[derive(Debug, Clone)]
pub struct BandedCholesky {
    pub(super) size: usize,
    pub(super) bandwidth: usize,
    /// Tiles right of the diagonal one in each block row.
    pub(super) reach: usize,
    /// The block rows of `Lᵀ`, each starting at its diagonal tile. Rows past `size` are the identity's.
    pub(super) tiles: Vec<Tile>,
}

impl BandedCholesky {
    /// As [`Banded::cholesky`], for a matrix that is needed again.
    ///
    /// # Errors
    /// If it is not numerically positive definite.
    pub fn new(matrix: &Banded) -> Result<Self, LinalgError> {
        let (size, bandwidth) = (matrix.size(), matrix.bandwidth());
        let reach = bandwidth.div_ceil(SIDE);
        let tiles = vec![ZERO; size.div_ceil(SIDE) * (reach + 1)];
        let mut factor = Self { size, bandwidth, reach, tiles };
        factor.load(matrix);
        Arch::new().dispatch(Factor(&mut factor))?;
        Ok(factor)
    }

    /// The number of rows.
    pub fn size(&self) -> usize {
        self.size
    }

    /// `ln det A`.
    pub fn log_det(&self) -> f64 {
        let diagonal = self.tiles.iter().step_by(self.reach + 1);
        -2.0 * diagonal.map(|d| (d[0][0] * d[1][1]).ln() + (d[2][2] * d[3][3]).ln()).sum::<f64>()
    }

    #[inline(always)]
    pub(super) fn blocks(&self) -> usize {
        self.size.div_ceil(SIDE)
    }

    /// Block row `b` of `Lᵀ`, from the diagonal to the end of the band or of the matrix.
    #[inline(always)]
    pub(super) fn block_row(&self, b: usize) -> &[Tile] {
        &self.tiles[b * (self.reach + 1)..][..(self.reach + 1).min(self.blocks() - b)]
    }

    fn load(&mut self, matrix: &Banded) {
        for i in 0..self.blocks() * SIDE {
            let row = if i < self.size { matrix.row(i) } else { &[1.0] };
            for (j, &value) in (i + 1 - row.len()..).zip(row) {
                self.tiles[j / SIDE * self.reach + i / SIDE][j % SIDE][i % SIDE] = value;
            }
        }
    }

    /// Subtracts the block rows above from tiles `d..d + N` of block row `b`.
    #[inline(always)]
    fn update<S: Simd, const N: usize>(&mut self, simd: S, b: usize, d: usize) {
        let (reach, start) = (self.reach, b * (self.reach + 1));
        let tiles = self.tiles.as_mut_slice();
        let mut sums = *run::<N>(tiles, start + d);
        let shared = b.min(reach + 1 - d - N);
        // The tile `p` block rows above the diagonal one is `p * reach` places before it.
        if N == 2 && shared < b {
            let above = start - (shared + 1) * reach;
            let mut first = [sums[0]];
            tile::subtract_product::<S, true, 1>(simd, &mut first, &tiles[above], run(tiles, above + d));
            sums[0] = first[0];
        }
        for p in (1..shared + 1).rev() {
            let above = start - p * reach;
            tile::subtract_product::<S, true, N>(simd, &mut sums, &tiles[above], run(tiles, above + d));
        }
        tiles[start + d..start + d + N].copy_from_slice(&sums);
    }
}

struct Factor<'a>(&'a mut BandedCholesky);

impl WithSimd for Factor<'_> {
    type Output = Result<(), LinalgError>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let factor = self.0;
        for b in 0..factor.blocks() {
            let (start, length) = (b * (factor.reach + 1), factor.block_row(b).len());
            let original = factor.tiles[start];
            for pair in 0..length / 2 {
                factor.update::<S, 2>(simd, b, 2 * pair);
            }
            if length % 2 == 1 {
                factor.update::<S, 1>(simd, b, length - 1);
            }
            let mut diagonal = factor.tiles[start];
            tile::factor(&mut diagonal, &original, factor.bandwidth, b * SIDE)?;
            factor.tiles[start] = diagonal;
            for right in &mut factor.tiles[start + 1..start + length] {
                *right = tile::forward(simd, &diagonal, *right);
            }
        }
        Ok(())
    }
}
