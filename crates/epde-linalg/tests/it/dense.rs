use epde_linalg::*;
use ndarray::{Array1, Array2, Axis, Slice, array};

use crate::{assert_close, random};

const SHAPES: [(usize, usize); 9] =
    [(0, 0), (0, 3), (3, 0), (1, 1), (1, 4), (4, 1), (5, 9), (40, 7), (300, 70)];

#[test]
fn vector_kernels_match_ndarray_at_every_length() {
    for n in 0..70 {
        let values = random(2, n, 1);
        let (x, y) = (values.row(0), values.row(1));
        assert!((dot(&x.to_vec(), &y.to_vec()) - x.dot(&y)).abs() < 1e-13);
        let mut sum = y.to_vec();
        axpy(0.3, &x.to_vec(), &mut sum);
        assert_close(&Array1::from(sum), &(0.3 * &x + y), 1e-15);
    }
}

#[test]
fn the_norm_survives_extreme_scales() {
    for scale in [1e-300, 1.0, 1e300] {
        assert!((norm((array![3.0, -4.0] * scale).view()) / scale - 5.0).abs() < 1e-14);
    }
}

#[test]
fn products_hold_in_every_layout() {
    for (m, n) in SHAPES {
        let a = random(m, n, 2);
        for view in [
            a.view(),
            a.t(),
            a.slice_axis(Axis(0), Slice::new(0, None, 2)),
            a.slice_each_axis(|_| Slice::new(0, None, -1)),
        ] {
            let expected = view.t().dot(&view);
            assert_close(&gram(view), &expected, 1e-11);
            assert_close(&matmul(view.t(), view), &expected, 1e-11);
        }
    }
}

#[test]
fn a_reused_small_cholesky_inverts_each_matrix() {
    let mut scratch = SmallCholesky::default();
    for k in [6, 0, 20, 1, 3] {
        let a = gram(random(k + 10, k, 3).view());
        scratch.factor(k, |i, j| a[[i, j]]).unwrap();
        assert_close(&a.dot(&scratch.inverse()), &Array2::eye(k), 1e-12);
        assert_close(&scratch.lower().dot(&scratch.lower().t()), &a, 1e-12);
        let eigenvalues = symmetric_eigen(a.view()).unwrap().0;
        assert!((scratch.log_det() - eigenvalues.mapv(f64::ln).sum()).abs() < 1e-11);
    }
}

#[test]
fn the_triangular_factor_keeps_the_gram_matrix_with_dependent_columns() {
    for (m, n) in SHAPES {
        let a = random(m, n, 4);
        let mut repeated = a.select(Axis(1), &(0..n).map(|j| j - j % 3 % 2).collect::<Vec<_>>());
        repeated.slice_axis_mut(Axis(1), Slice::new(0, None, 5)).fill(0.0);
        for a in [a, repeated] {
            let r = triangular_factor(a.view()).unwrap();
            assert!(r.indexed_iter().all(|((i, j), &v)| i <= j || v == 0.0));
            assert_close(&r.t().dot(&r), &a.t().dot(&a), 1e-11);
        }
    }
}

#[test]
fn least_squares_leaves_a_residual_orthogonal_to_the_columns() {
    for (m, n) in SHAPES {
        let (a, b) = (random(m, n, 5), random(1, m, 6));
        let x = least_squares(a.view(), b.row(0)).unwrap();
        assert_close(&a.t().dot(&(a.dot(&x) - b.row(0))), &Array1::zeros(n), 1e-11);
    }
}

#[test]
fn least_squares_does_not_square_the_condition_number() {
    // Twelve monomials on [0, 1] have a condition number near 1e8.
    let a = Array2::from_shape_fn((200, 12), |(i, j)| (i as f64 / 199.0).powi(j as i32));
    let ones = Array1::ones(12);
    assert_close(&least_squares(a.view(), a.dot(&ones).view()).unwrap(), &ones, 1e-6);
}

#[test]
fn least_squares_resolves_a_small_difference_between_long_columns() {
    let mut a = random(200_000, 2, 10);
    a.rows_mut().into_iter().for_each(|mut row| row[1] = row[0] + 1e-10 * row[1]);
    let x = array![3.0, -1.0];
    assert_close(&least_squares(a.view(), a.dot(&x).view()).unwrap(), &x, 1e-3);
}

#[test]
fn least_squares_shares_between_copies_and_ignores_units() {
    let base = random(500, 2, 7);
    let units = array![1.0, 0.0, 1.0, 1e-200];
    let a = base.select(Axis(1), &[0, 0, 0, 1]) * &units;
    let x = least_squares(a.view(), base.dot(&array![2.0, 3.0]).view()).unwrap();
    assert_eq!(x[1], 0.0);
    assert_close(&(x * units), &array![1.0, 0.0, 1.0, 3.0], 1e-12);
}

#[test]
fn the_svd_rebuilds_the_matrix() {
    for (m, n) in SHAPES {
        let a = random(m, n, 8);
        let Svd { u, s, v } = svd(a.view()).unwrap();
        assert!(s.iter().is_sorted_by(|a, b| a >= b));
        assert_close(&(&u * &s).dot(&v.t()), &a, 1e-12);
        assert_close(&u.t().dot(&u), &v.t().dot(&v), 1e-12);
        assert_close(&v.t().dot(&v), &Array2::eye(m.min(n)), 1e-12);
        assert_close(&singular_values(a.view()).unwrap(), &s, 1e-12);
    }
}

#[test]
fn eigenvectors_are_orthonormal_and_rebuild_the_matrix() {
    for n in [0, 1, 2, 9, 150] {
        let a = random(n, n, 9) + random(n, n, 9).t();
        let (values, vectors) = symmetric_eigen(a.view()).unwrap();
        assert!(values.iter().is_sorted());
        assert_close(&(&vectors * &values).dot(&vectors.t()), &a, 1e-11);
        assert_close(&vectors.t().dot(&vectors), &Array2::eye(n), 1e-12);
    }
}

#[test]
fn bad_input_is_a_typed_error() {
    let (good, bad) = (Array2::eye(2), array![[1.0, 0.0], [f64::NAN, 1.0]]);
    assert_eq!(least_squares(bad.view(), good.row(0)), Err(LinalgError::NotFinite));
    assert_eq!(least_squares(good.view(), bad.row(1)), Err(LinalgError::NotFinite));
    assert_eq!(symmetric_eigen(bad.view()), Err(LinalgError::NotFinite));
    assert_eq!(singular_values(bad.view()), Err(LinalgError::NotFinite));
    assert!(matches!(least_squares(good.view(), array![1.0].view()), Err(LinalgError::Shape { .. })));
    assert!(matches!(symmetric_eigen(random(2, 3, 0).view()), Err(LinalgError::Shape { .. })));
}

#[test]
fn the_streamed_factor_keeps_the_weighted_gram_matrix() {
    for (m, n) in SHAPES.into_iter().chain([(1001, 6), (1056, 13)]) {
        let (left, right) = (random(m, n, 11), random(3, m, 12));
        let weights = random(1, m, 13).row(0).mapv(|w| w.max(0.0));
        let zero = Array2::zeros((m, 1));
        let parts = [left.view(), zero.view(), right.t(), left.view()];
        let joined = ndarray::concatenate(Axis(1), &parts).unwrap();
        let r = streamed_factor(&parts, Some(weights.view()));
        assert!(r.indexed_iter().all(|((i, j), &v)| i <= j || v == 0.0));
        assert_close(&r.t().dot(&r), &(&joined.t() * &weights).dot(&joined), 1e-11);
    }
}

#[test]
fn the_streamed_factor_keeps_small_singular_values() {
    let a = Array2::from_shape_fn((2000, 14), |(i, j)| (i as f64 / 1999.0).powi(j as i32));
    let ratios = singular_values(streamed_factor(&[a.view()], None).view()).unwrap()
        / singular_values(a.view()).unwrap();
    assert_close(&ratios, &Array1::ones(14), 1e-6);
}
