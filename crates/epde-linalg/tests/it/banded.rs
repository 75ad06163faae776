use epde_linalg::{Banded, LinalgError, SmallCholesky};
use ndarray::{Array1, Array2};

use crate::{assert_close, random};

/// A banded `LLᵀ` with its `L`, for every way that a size and a bandwidth can sit among the tiles.
fn cases() -> impl Iterator<Item = (Banded, Array2<f64>)> {
    let shapes = (0..19).chain([61]).flat_map(|n| (0..14).chain([30, 99]).map(move |width| (n, width)));
    shapes.map(|(n, bandwidth): (usize, usize)| {
        let noise = random(n, n, n as u64);
        let lower = Array2::from_shape_fn((n, n), |(i, j)| match i.checked_sub(j) {
            Some(0) => 4.0 + noise[[i, j]],
            Some(distance) if distance <= bandwidth => noise[[i, j]],
            _ => 0.0,
        });
        let mut matrix = Banded::zeros(n, bandwidth);
        for ((i, j), &value) in lower.dot(&lower.t()).indexed_iter() {
            if j <= i && i - j <= bandwidth {
                matrix.add(i, j, value);
            }
        }
        (matrix, lower)
    })
}

fn applied(x: &Array2<f64>, operation: impl Fn(&mut [f64])) -> Array2<f64> {
    let mut copy = x.clone();
    operation(copy.as_slice_mut().unwrap());
    copy
}

#[test]
fn products_and_sums_match_the_dense_matrix() {
    for (matrix, lower) in cases() {
        let (n, dense) = (matrix.size(), lower.dot(&lower.t()));
        let x = random(1, n, 1).row(0).to_owned();
        assert_close(&Array1::from(matrix.mul_vec(&x.to_vec())), &dense.dot(&x), 1e-12);
        let mut tripled = matrix.clone();
        tripled.add_scaled(2.0, &matrix);
        assert_close(&Array2::from_shape_fn((n, n), |(i, j)| tripled.get(i, j)), &(3.0 * dense), 1e-12);
    }
}

#[test]
fn solves_undo_the_known_factor() {
    for (matrix, lower) in cases() {
        let factor = matrix.cholesky().unwrap();
        assert!((factor.log_det() - 2.0 * lower.diag().mapv(f64::ln).sum()).abs() < 1e-11);
        for width in [0, 1, 2, 4, 5, 8, 11, 17] {
            let x = random(factor.size(), width, 2);
            let undoes = |b: &Array2<f64>, solve: &dyn Fn(&mut [f64])| {
                assert_close(&applied(&b.as_standard_layout().into_owned(), solve), &x, 1e-11);
            };
            let (lx, ltx, ax) = (lower.dot(&x), lower.t().dot(&x), lower.dot(&lower.t()).dot(&x));
            undoes(&lx, &|b| factor.forward_rows(b, width));
            undoes(&ltx, &|b| factor.backward_rows(b, width));
            undoes(&ax, &|b| factor.solve_rows(b, width));
            if width == 1 {
                undoes(&lx, &|b| factor.forward(b));
                undoes(&ltx, &|b| factor.backward(b));
                undoes(&ax, &|b| factor.solve(b));
            }
        }
    }
}

#[test]
fn the_inverse_band_is_the_band_of_the_dense_inverse() {
    let mut dense = SmallCholesky::default();
    for (matrix, _) in cases() {
        dense.factor(matrix.size(), |i, j| matrix.get(i, j)).unwrap();
        let band = matrix.cholesky().unwrap().inverse_band();
        for ((i, j), &value) in dense.inverse().indexed_iter() {
            let expected = if i.abs_diff(j) <= band.bandwidth() { value } else { 0.0 };
            assert!((band.get(i, j) - expected).abs() < 1e-12, "({i}, {j}) of {}", band.size());
        }
    }
}

#[test]
fn a_long_second_difference_matrix_has_its_textbook_inverse() {
    let n = 5001;
    let mut matrix = Banded::zeros(n, 8);
    matrix.add(0, 0, 2.0);
    for i in 1..n {
        *matrix.row_mut(i).last_chunk_mut().unwrap() = [-1.0, 2.0];
    }
    let factor = matrix.cholesky().unwrap();
    assert!((factor.log_det() - (n as f64 + 1.0).ln()).abs() < 1e-8);
    let band = factor.inverse_band();
    for i in 8..n {
        let exact = ((i - 7) * (n - i)) as f64 / (n + 1) as f64;
        assert!((band.get(i, i - 8) / exact - 1.0).abs() < 1e-8);
    }
}

#[test]
fn a_bad_pivot_is_refused_with_its_row() {
    for bad in [1.0, 0.5, -1.0, f64::NAN, f64::INFINITY] {
        let mut matrix = Banded::zeros(9, 2);
        (0..9).for_each(|i| matrix.add(i, i, if i == 6 { bad } else { 1.0 }));
        matrix.add(6, 5, 1.0);
        let refusal = Some(LinalgError::NotPositiveDefinite { row: 6 });
        assert_eq!(SmallCholesky::default().factor(9, |i, j| matrix.get(i, j)).err(), refusal);
        assert_eq!(matrix.cholesky().err(), refusal);
    }
}
