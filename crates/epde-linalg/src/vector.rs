//! Vector kernels, with SIMD chosen at run time.

use ndarray::ArrayView1;
use ndarray_linalg::Norm;
use pulp::{Arch, Simd, WithSimd};

/// Below this length a plain loop beats the dispatch.
const SHORT: usize = 12;

/// The inner product of two slices.
///
/// # Panics
/// If the lengths differ.
#[inline]
pub fn dot(x: &[f64], y: &[f64]) -> f64 {
    assert_eq!(x.len(), y.len(), "dot needs slices of one length");
    if x.len() < SHORT { scalar_dot(x, y) } else { Arch::new().dispatch(Dot(x, y)) }
}

/// `y += alpha * x`.
///
/// # Panics
/// If the lengths differ.
#[inline]
pub fn axpy(alpha: f64, x: &[f64], y: &mut [f64]) {
    assert_eq!(x.len(), y.len(), "axpy needs slices of one length");
    if x.len() < SHORT { scalar_axpy(alpha, x, y) } else { Arch::new().dispatch(Axpy(alpha, x, y)) }
}

/// The Euclidean norm, without overflow or underflow in the squares.
pub fn norm(x: ArrayView1<f64>) -> f64 {
    let plain = x.norm_l2();
    if plain.is_nan() || (1e-140..1e140).contains(&plain) {
        return plain;
    }
    let largest = x.norm_max();
    if largest == 0.0 || largest.is_infinite() { largest } else { largest * (&x / largest).norm_l2() }
}

#[inline(always)]
fn scalar_dot(x: &[f64], y: &[f64]) -> f64 {
    x.iter().zip(y).fold(0.0, |sum, (x, y)| sum + x * y)
}

#[inline(always)]
fn scalar_axpy(alpha: f64, x: &[f64], y: &mut [f64]) {
    for (y, x) in y.iter_mut().zip(x) {
        *y += alpha * x;
    }
}

/// [`axpy`] inside a dispatch.
#[inline(always)]
pub(crate) fn simd_axpy<S: Simd>(simd: S, alpha: f64, x: &[f64], y: &mut [f64]) {
    let ((x, x_tail), (y, y_tail)) = (S::as_simd_f64s(x), S::as_mut_simd_f64s(y));
    let factor = simd.splat_f64s(alpha);
    for (y, x) in y.iter_mut().zip(x) {
        *y = simd.mul_add_e_f64s(factor, *x, *y);
    }
    scalar_axpy(alpha, x_tail, y_tail);
}

struct Dot<'a>(&'a [f64], &'a [f64]);

impl WithSimd for Dot<'_> {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        let ((x, x_tail), (y, y_tail)) = (S::as_simd_f64s(self.0), S::as_simd_f64s(self.1));
        let ((x_groups, x_rest), (y_groups, y_rest)) = (x.as_chunks::<4>(), y.as_chunks::<4>());
        let mut sums = [simd.splat_f64s(0.0); 4];
        for (x, y) in x_groups.iter().zip(y_groups) {
            for i in 0..4 {
                sums[i] = simd.mul_add_e_f64s(x[i], y[i], sums[i]);
            }
        }
        let mut sum = simd.add_f64s(simd.add_f64s(sums[0], sums[1]), simd.add_f64s(sums[2], sums[3]));
        for (x, y) in x_rest.iter().zip(y_rest) {
            sum = simd.mul_add_e_f64s(*x, *y, sum);
        }
        simd.reduce_sum_f64s(sum) + scalar_dot(x_tail, y_tail)
    }
}

struct Axpy<'a>(f64, &'a [f64], &'a mut [f64]);

impl WithSimd for Axpy<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        simd_axpy(simd, self.0, self.1, self.2);
    }
}
