//! Bad data and bad parameters.

use ndarray::{Array1, Array2, Axis, array};
use serde_json::{from_value, json};
use sindy_lite::*;

use crate::{problem, random, sparse_problem};

fn refusal(x: &Array2<f64>, y: &Array2<f64>, weights: Option<&Array1<f64>>) -> Error {
    let samples = Samples { library: x.view(), targets: y.view(), weights: weights.map(|w| w.view()) };
    Problem::from_samples(samples).unwrap_err()
}

#[test]
fn an_entry_that_is_not_finite_is_located() {
    let good = random(700, 6, 1);
    for value in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        for (row, column) in [(0, 0), (300, 4), (699, 5)] {
            let mut bad = good.clone();
            bad[[row, column]] = value;
            assert_eq!(refusal(&bad, &good, None), Error::NotFinite { what: "library", row, column });
            assert_eq!(refusal(&good, &bad, None), Error::NotFinite { what: "targets", row, column });
        }
    }
}

#[test]
fn a_column_whose_squares_leave_the_range_is_named() {
    for scale in [1e-300, 1e-120, 1e120, 1e300] {
        let x = random(20, 3, 2) * array![1.0, scale, 1.0];
        assert_eq!(refusal(&x, &random(20, 1, 3), None), Error::Scale { what: "library", column: 1 });
    }
}

#[test]
fn shapes_and_weights_are_checked() {
    let (x, y) = (random(5, 2, 4), random(5, 1, 5));
    assert!(matches!(refusal(&x, &random(4, 1, 5), None), Error::Shape { expected: 5, found: 4, .. }));
    assert!(matches!(refusal(&x, &y, Some(&Array1::ones(3))), Error::Shape { expected: 5, found: 3, .. }));
    assert!(matches!(
        refusal(&x, &y, Some(&-Array1::ones(5))),
        Error::Parameter { name: "sample_weight", .. }
    ));
    assert!(matches!(refusal(&x, &y, Some(&Array1::zeros(5))), Error::Empty(_)));
    assert_eq!(refusal(&random(0, 2, 0), &random(0, 1, 0), None), Error::Empty("samples"));
    assert_eq!(refusal(&random(5, 0, 0), &y, None), Error::Empty("features"));
    assert_eq!(refusal(&x, &random(5, 0, 0), None), Error::Empty("targets"));
    assert_eq!(refusal(&random(5, MAX_COLUMNS, 0), &y, None), Error::TooManyColumns(MAX_COLUMNS + 1));
}

#[test]
fn a_matrix_that_is_no_gram_matrix_is_refused() {
    for gram in
        [array![[1.0, 2.0], [2.0, 1.0]], array![[1.0, 0.5], [0.1, 1.0]], array![[-1e-20, 0.0], [0.0, 1.0]]]
    {
        assert_eq!(Problem::from_gram(gram.view(), 1, 10).unwrap_err(), Error::NotGram);
    }
}

#[test]
fn an_invalid_parameter_is_named() {
    let (x, y) = sparse_problem(20, 6);
    let cases: [(&str, &dyn Optimizer); 12] = [
        ("threshold", &Stlsq { threshold: f64::NAN, ..Stlsq::default() }),
        ("alpha", &Stlsq { alpha: -1.0, ..Stlsq::default() }),
        ("max_iter", &Stlsq { max_iter: 0, ..Stlsq::default() }),
        ("reg_weight_lam", &Sr3 { reg_weight_lam: -1.0, ..Sr3::default() }),
        ("relax_coeff_nu", &Sr3 { relax_coeff_nu: 0.0, ..Sr3::default() }),
        ("tol", &Sr3 { tol: 0.0, ..Sr3::default() }),
        ("max_iter", &Sr3 { max_iter: usize::MAX, ..Sr3::default() }),
        ("kappa", &Ssr { kappa: Some(-1.0), ..Ssr::default() }),
        ("alpha", &EvidenceGreedy { alpha: 0.0, ..EvidenceGreedy::default() }),
        ("_sigma2", &EvidenceGreedy { sigma2: f64::INFINITY, ..EvidenceGreedy::default() }),
        ("max_iter", &EvidenceGreedy { max_iter: Some(0), ..EvidenceGreedy::default() }),
        ("alpha", &Lasso { alpha: -1.0, ..Lasso::default() }),
    ];
    let problem = problem(&x, &y);
    for (expected, optimizer) in cases {
        for error in [optimizer.fit(&problem).unwrap_err(), optimizer.sweep(&problem, 0).unwrap_err()] {
            assert!(matches!(error, Error::Parameter { name, .. } if name == expected), "{error}");
        }
    }
    assert!(matches!(Stlsq::default().fit_target(&problem, 1), Err(Error::Parameter { name: "target", .. })));
}

#[test]
fn parameters_that_overflow_the_fit_are_an_error() {
    let (x, y) = sparse_problem(20, 7);
    let extreme: [&dyn Optimizer; 3] = [
        &Sr3 { relax_coeff_nu: 1e-320, ..Sr3::default() },
        &EvidenceGreedy { alpha: 1e300, sigma2: 1e300, ..EvidenceGreedy::default() },
        &EvidenceGreedy { alpha: 1e-300, sigma2: 1e-300, ..EvidenceGreedy::default() },
    ];
    for optimizer in extreme {
        assert_eq!(optimizer.fit(&problem(&x, &y)), Err(Error::Overflow));
    }
}

#[test]
fn kappa_needs_a_library_of_full_rank() {
    let (x, y) = sparse_problem(20, 8);
    let singular = problem(&x.select(Axis(1), &[1, 4, 4]), &y);
    assert_eq!(Ssr { kappa: Some(1.0), ..Ssr::default() }.fit(&singular), Err(Error::SingularLibrary));
}

#[test]
fn parameters_are_read_by_pysindys_names_and_typos_are_refused() {
    let read: EvidenceGreedy = from_value(json!({"_sigma2": 0.5})).unwrap();
    assert_eq!(read, EvidenceGreedy { sigma2: 0.5, ..EvidenceGreedy::default() });
    assert_eq!(from_value::<Sr3>(json!({"regularizer": "l1"})).unwrap().regularizer, Regularizer::L1);
    assert_eq!(
        from_value::<Ssr>(json!({"criteria": "model_residual"})).unwrap().criteria,
        Criterion::ModelResidual
    );
    assert!(from_value::<Stlsq>(json!({"treshold": 1.0})).unwrap_err().to_string().contains("treshold"));
}
