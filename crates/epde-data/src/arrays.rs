//! Passes over large arrays, shared among threads. The pieces never depend on the number of threads, so
//! neither does a result.

use std::ops::Range;

use ndarray::{Array, ArrayD, ArrayViewD, Axis, Dimension};
use rayon::prelude::*;

/// The fewest values that are worth handing to another thread.
pub const GRAIN: usize = 1 << 15;

/// The array in standard layout.
pub fn standard<D: Dimension>(array: Array<f64, D>) -> Array<f64, D> {
    if array.is_standard_layout() {
        return array;
    }
    copied(array.view().into_dyn()).into_dimensionality().expect("a copy has the same axes")
}

/// The values of an array.
///
/// # Panics
/// Unless it is in standard layout.
pub fn flat(array: &ndarray::ArrayRefD<f64>) -> &[f64] {
    array.as_slice().expect("the array is in standard layout")
}

/// As [`flat`], for writing.
pub fn flat_mut(array: &mut ArrayD<f64>) -> &mut [f64] {
    array.as_slice_mut().expect("the array is in standard layout")
}

/// An array of this shape, from the value at each flat position.
pub fn generate(shape: &[usize], value: impl Fn(usize) -> f64 + Sync + Send) -> ArrayD<f64> {
    let values = (0..shape.iter().product()).into_par_iter().with_min_len(GRAIN).map(value).collect();
    ArrayD::from_shape_vec(shape, values).expect("one value for each position")
}

/// A copy in standard layout.
pub fn copied(array: ArrayViewD<f64>) -> ArrayD<f64> {
    if let Some(values) = array.as_slice() {
        return generate(array.shape(), |i| values[i]);
    }
    let mut copy = ArrayD::zeros(array.raw_dim());
    // A cache line of a transposed array serves eight slices.
    let slices = (GRAIN * array.len_of(Axis(0))).div_ceil(array.len().max(1)).next_multiple_of(8);
    let pieces = copy.axis_chunks_iter_mut(Axis(0), slices).zip(array.axis_chunks_iter(Axis(0), slices));
    pieces.collect::<Vec<_>>().into_par_iter().for_each(|(mut to, from)| to.assign(&from));
    copy
}

/// The result of `work` on each piece of the positions up to `len`, in order.
pub fn in_pieces<T: Send>(len: usize, work: impl Fn(Range<usize>) -> T + Sync) -> Vec<T> {
    (0..len.div_ceil(GRAIN)).into_par_iter().map(|i| work(i * GRAIN..len.min((i + 1) * GRAIN))).collect()
}

/// The sums of `terms` over the positions up to `len`.
pub fn sums<const N: usize>(len: usize, terms: impl Fn(usize) -> [f64; N] + Sync) -> [f64; N] {
    let add = |a: [f64; N], b: [f64; N]| std::array::from_fn(|k| a[k] + b[k]);
    in_pieces(len, |piece| piece.map(&terms).fold([0.0; N], add)).into_iter().fold([0.0; N], add)
}

/// The size of some samples, of which NaN marks a missing one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tally {
    /// How many are present.
    pub present: usize,
    /// The least and the greatest, which are infinite and out of order if none is present.
    pub range: [f64; 2],
    /// The sum of their squares.
    pub squares: f64,
}

impl Tally {
    const EMPTY: Self = Self { present: 0, range: [f64::INFINITY, f64::NEG_INFINITY], squares: 0.0 };

    /// Of an array in any layout.
    pub fn of(array: ArrayViewD<f64>) -> Self {
        let Some(values) = array.as_slice_memory_order() else { return Self::of(copied(array).view()) };
        let piece =
            |piece: Range<usize>| values[piece].iter().fold(Self::EMPTY, |tally, &value| tally.with(value));
        in_pieces(values.len(), piece).into_iter().sum()
    }

    fn with(self, value: f64) -> Self {
        // A comparison with NaN is false, which passes over it.
        let [low, high] = self.range;
        Self {
            present: self.present + usize::from(!value.is_nan()),
            range: [if value < low { value } else { low }, if value > high { value } else { high }],
            squares: self.squares + if value.is_nan() { 0.0 } else { value * value },
        }
    }

    /// The root mean square of those that are present.
    pub fn rms(&self) -> f64 {
        (self.squares / self.present as f64).sqrt()
    }
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::EMPTY, |a, b| Self {
            present: a.present + b.present,
            range: [a.range[0].min(b.range[0]), a.range[1].max(b.range[1])],
            squares: a.squares + b.squares,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tallies_and_sums_span_the_pieces() {
        let n = 3 * GRAIN + 5;
        let values = generate(&[n], |i| if i == GRAIN { f64::NAN } else { i as f64 });
        let squares = ((n - 1) * n * (2 * n - 1) / 6 - GRAIN * GRAIN) as f64;
        assert_eq!(Tally::of(values.view()), Tally { present: n - 1, range: [0.0, (n - 1) as f64], squares });
        assert_eq!(sums(n, |i| [1.0, i as f64]), [n as f64, (n * (n - 1) / 2) as f64]);
    }
}
