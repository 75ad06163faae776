//! What every optimizer must do.

use epde_linalg::least_squares;
use ndarray::{Array1, Array2, Axis, array, concatenate, stack};
use sindy_lite::*;

use crate::{NOISE_VARIANCE, TRUE_SUPPORT, assert_close, fit, problem, random, sparse_problem};

/// Every method, set up for `sparse_problem`.
pub fn optimizers(unbias: bool) -> Vec<Box<dyn Optimizer>> {
    let sr3 = Sr3 { reg_weight_lam: 0.1, unbias, ..Sr3::default() };
    vec![
        Box::new(Stlsq { unbias, ..Stlsq::default() }),
        Box::new(Sr3 { regularizer: Regularizer::L1, ..sr3.clone() }),
        Box::new(sr3),
        Box::new(Ssr { unbias, ..Ssr::default() }),
        Box::new(Ssr { criteria: Criterion::ModelResidual, kappa: Some(0.1), unbias, ..Ssr::default() }),
        Box::new(EvidenceGreedy { sigma2: 4.0 * NOISE_VARIANCE, unbias, ..EvidenceGreedy::default() }),
        Box::new(Lasso { alpha: 0.05, unbias, ..Lasso::default() }),
    ]
}

/// Every method, with as little penalty as it takes.
fn unpenalised() -> Vec<Box<dyn Optimizer>> {
    vec![
        Box::new(Stlsq { threshold: 0.0, alpha: 0.0, unbias: false, ..Stlsq::default() }),
        Box::new(Sr3 { reg_weight_lam: 0.0, ..Sr3::default() }),
        Box::new(Ssr { alpha: 0.0, kappa: Some(0.0), unbias: false, ..Ssr::default() }),
        Box::new(Ssr { alpha: 0.0, kappa: Some(0.0), criteria: Criterion::ModelResidual, ..Ssr::default() }),
        Box::new(EvidenceGreedy::default()),
    ]
}

#[test]
fn the_true_terms_are_found_and_unbiased_to_least_squares() {
    let (x, y) = sparse_problem(500, 1);
    let expected = least_squares(x.select(Axis(1), &TRUE_SUPPORT).view(), y.view()).unwrap();
    for optimizer in optimizers(true) {
        let model = fit(&*optimizer, &x, &y);
        assert_eq!(model.support(), TRUE_SUPPORT);
        assert_close(&model.coefficients.select(Axis(0), &TRUE_SUPPORT), &expected, 1e-12);
    }
}

#[test]
fn a_sweep_runs_from_too_few_terms_to_all_through_the_truth() {
    let (x, y) = sparse_problem(500, 2);
    for optimizer in optimizers(false) {
        let supports = optimizer.sweep(&problem(&x, &y), 0).unwrap();
        assert!(supports.contains(&TRUE_SUPPORT.to_vec()));
        assert!(supports.is_sorted_by(|a, b| a != b && a.len() <= b.len()));
        assert!(supports[0].len() < 3 && supports.last().unwrap().len() == 9);
    }
}

#[test]
fn targets_are_fitted_independently_and_a_zero_one_gets_nothing() {
    let (x, y) = sparse_problem(200, 3);
    let other = 5.0 * &x.column(0) - x.column(8) + 0.1 * &random(1, 200, 4).row(0);
    let joint = Problem::new(x.view(), stack![Axis(1), other, Array1::zeros(200), y].view()).unwrap();
    for optimizer in optimizers(false) {
        let together = optimizer.fit(&joint).unwrap();
        let alone = [&other, &y].map(|target| fit(&*optimizer, &x, target).coefficients);
        let expected = stack![Axis(0), alone[0], Array1::zeros(9), alone[1]];
        assert_close(&together.coefficients(), &expected, 1e-10);
        assert_eq!(together.mask(), expected.mapv(|value| value != 0.0));
        assert!(optimizer.sweep(&joint, 1).unwrap().is_empty());
    }
}

#[test]
fn whole_weights_equal_repeated_rows() {
    let (x, y) = sparse_problem(300, 5);
    let weights = Array1::from_shape_fn(300, |i| (i % 3) as f64);
    let rows: Vec<usize> = (0..300).flat_map(|i| vec![i; i % 3]).collect();
    let samples =
        Samples { library: x.view(), targets: y.view().insert_axis(Axis(1)), weights: Some(weights.view()) };
    let weighted = Problem::from_samples(samples).unwrap();
    for optimizer in optimizers(false) {
        let repeated = fit(&*optimizer, &x.select(Axis(0), &rows), &y.select(Axis(0), &rows));
        assert_close(
            &optimizer.fit_target(&weighted, 0).unwrap().coefficients,
            &repeated.coefficients,
            1e-10,
        );
    }
}

#[test]
fn the_gram_matrix_gives_the_fit_of_the_samples() {
    let (x, y) = sparse_problem(200, 6);
    let joined = concatenate![Axis(1), x, y.view().insert_axis(Axis(1))];
    let from_gram = Problem::from_gram(joined.t().dot(&joined).view(), 9, 200).unwrap();
    for optimizer in optimizers(false) {
        let found = optimizer.fit_target(&from_gram, 0).unwrap();
        assert_close(&found.coefficients, &fit(&*optimizer, &x, &y).coefficients, 1e-9);
    }
}

#[test]
fn zero_columns_change_nothing() {
    let (x, y) = sparse_problem(200, 7);
    let padded = concatenate![Axis(1), Array2::zeros((200, 1)), x];
    for optimizer in optimizers(false) {
        let expected = concatenate![Axis(0), array![0.0], fit(&*optimizer, &x, &y).coefficients];
        let model = fit(&*optimizer, &padded, &y);
        assert_close(&model.coefficients, &expected, 1e-10);
        assert_eq!(model.coefficients[0], 0.0);
        assert!(fit(&*optimizer, &Array2::zeros((200, 2)), &y).support().is_empty());
    }
}

#[test]
fn normalised_fits_ignore_the_units_of_the_columns() {
    let (x, y) = sparse_problem(200, 8);
    let units = Array1::from_shape_fn(9, |j| 1e20_f64.powi(j as i32 - 4));
    let normalised: [&dyn Optimizer; 5] = [
        &Stlsq { normalize_columns: true, ..Stlsq::default() },
        &Sr3 { normalize_columns: true, ..Sr3::default() },
        &Ssr { normalize_columns: true, ..Ssr::default() },
        &EvidenceGreedy { sigma2: NOISE_VARIANCE, ..EvidenceGreedy::default() },
        &Lasso { alpha: 1e-3, normalize_columns: true, ..Lasso::default() },
    ];
    for optimizer in normalised {
        let (plain, scaled) = (fit(optimizer, &x, &y), fit(optimizer, &(&x * &units), &y));
        assert_close(&(scaled.coefficients * &units), &plain.coefficients, 1e-10);
        assert_close(&(&scaled.history[0] * &units), &plain.history[0], 1e-10);
    }
}

#[test]
fn an_ill_conditioned_library_keeps_its_digits() {
    // The condition number is near 1e9, so the normal equations would leave no digit.
    let x = Array2::from_shape_fn((3000, 13), |(i, j)| (i as f64 / 2999.0).powi(j as i32));
    let truth = Array1::from_shape_fn(13, |j| 1.0 + j as f64);
    for optimizer in unpenalised() {
        assert_close(&fit(&*optimizer, &x, &x.dot(&truth)).coefficients, &truth, 1e-4);
    }
}

#[test]
fn dependent_columns_give_the_best_fit_with_modest_coefficients() {
    let (base, y) = sparse_problem(2000, 9);
    let best = base.dot(&least_squares(base.view(), y.view()).unwrap());
    let extra = stack![Axis(1), base.column(1), &base.column(4) - &base.column(0), 0.3 * &base.column(2)];
    let x = concatenate![Axis(1), extra, base];
    for optimizer in unpenalised() {
        let w = fit(&*optimizer, &x, &y).coefficients;
        assert_close(&x.dot(&w), &best, 1e-9);
        assert!(w.iter().all(|value| value.abs() < 4.0), "{w}");
    }
    let shared = problem(&x, &y).regression(0).unwrap().ridge(&[0, 4, 7, 9], 0.0).unwrap();
    assert!((shared[0] - shared[4]).abs() < 1e-5 && (shared[0] - 1.0).abs() < 0.01, "{shared}");
}

#[test]
fn more_columns_than_rows_are_interpolated() {
    let (x, y) = (random(6, 20, 10), random(1, 6, 11).row(0).to_owned());
    for optimizer in unpenalised() {
        let w = fit(&*optimizer, &x, &y).coefficients;
        assert_close(&x.dot(&w), &y, 1e-9);
        assert!(w.iter().all(|value| value.abs() < 10.0), "{w}");
    }
}

#[test]
fn one_sample_of_one_feature_is_enough() {
    for optimizer in optimizers(true) {
        assert_close(&fit(&*optimizer, &array![[2.0]], &array![6.0]).coefficients, &array![3.0], 1e-14);
    }
}
