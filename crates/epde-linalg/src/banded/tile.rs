//! Kernels on 4 × 4 tiles, sized so that two tiles of sums stay in registers.
//!
//! Everything is inlined into the caller's SIMD dispatch.

use pulp::Simd;

use crate::error::{LinalgError, check_pivot};
use crate::vector::simd_axpy;

/// Rows and columns in a tile.
pub(super) const SIDE: usize = 4;
pub(super) type Row = [f64; SIDE];
pub(super) type Tile = [Row; SIDE];
pub(super) const ZERO: Tile = [[0.0; SIDE]; SIDE];

/// `N` neighbouring tiles, starting at `start`.
#[inline(always)]
pub(super) fn run<const N: usize>(tiles: &[Tile], start: usize) -> &[Tile; N] {
    tiles[start..start + N].try_into().expect("the slice has N tiles")
}

#[inline(always)]
pub(super) fn transpose(tile: &Tile) -> Tile {
    let mut flipped = ZERO;
    for r in 0..SIDE {
        for c in 0..SIDE {
            flipped[c][r] = tile[r][c];
        }
    }
    flipped
}

/// `sum − factor * row`.
#[inline(always)]
pub(super) fn subtract_row<S: Simd>(simd: S, mut sum: Row, factor: f64, row: Row) -> Row {
    simd_axpy(simd, -factor, &row, &mut sum);
    sum
}

/// `sums[n] −= a · b[n]`, or `aᵀ · b[n]` if `TRANSPOSED`.
#[inline(always)]
pub(super) fn subtract_product<S: Simd, const TRANSPOSED: bool, const N: usize>(
    simd: S,
    sums: &mut [Tile; N],
    a: &Tile,
    b: &[Tile; N],
) {
    for k in 0..SIDE {
        for r in 0..SIDE {
            let factor = if TRANSPOSED { a[k][r] } else { a[r][k] };
            for n in 0..N {
                sums[n][r] = subtract_row(simd, sums[n][r], factor, b[n][k]);
            }
        }
    }
}

/// Replaces the upper triangle by `D` with `DᵀD` equal to it, storing reciprocals on the diagonal.
///
/// `original` is the tile before its `terms` updates, and `first_row` its place in the matrix.
#[inline(always)]
pub(super) fn factor(
    tile: &mut Tile,
    original: &Tile,
    terms: usize,
    first_row: usize,
) -> Result<(), LinalgError> {
    for r in 0..SIDE {
        let pivot = tile[r][r];
        check_pivot(pivot, original[r][r], terms, first_row + r)?;
        // The next pivot waits for this division alone, not for the square root.
        let reciprocal = pivot.recip();
        let row = tile[r];
        for i in r + 1..SIDE {
            for j in i..SIDE {
                tile[i][j] -= row[i] * reciprocal * row[j];
            }
        }
        let scale = pivot.sqrt() * reciprocal;
        tile[r] = scaled(row, scale);
        tile[r][r] = scale;
    }
    Ok(())
}

/// `D⁻ᵀ · tile`, for a `D` from [`factor`].
#[inline(always)]
pub(super) fn forward<S: Simd>(simd: S, d: &Tile, mut tile: Tile) -> Tile {
    for r in 0..SIDE {
        for k in 0..r {
            tile[r] = subtract_row(simd, tile[r], d[k][r], tile[k]);
        }
        tile[r] = scaled(tile[r], d[r][r]);
    }
    tile
}

/// `D⁻¹ · tile`, for a `D` from [`factor`].
#[inline(always)]
pub(super) fn backward<S: Simd>(simd: S, d: &Tile, mut tile: Tile) -> Tile {
    for r in (0..SIDE).rev() {
        for k in r + 1..SIDE {
            tile[r] = subtract_row(simd, tile[r], d[r][k], tile[k]);
        }
        tile[r] = scaled(tile[r], d[r][r]);
    }
    tile
}

#[inline(always)]
fn scaled(row: Row, factor: f64) -> Row {
    [row[0] * factor, row[1] * factor, row[2] * factor, row[3] * factor]
}
