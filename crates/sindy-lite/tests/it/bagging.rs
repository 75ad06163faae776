use ndarray::{Array1, Array2, Axis};
use sindy_lite::{Bagging, Ensemble, Error, Optimizer, Samples, Stlsq};

use crate::conformance::optimizers;
use crate::{TRUE_SUPPORT, assert_close, fit, sparse_problem};

fn bag(
    bagging: &Bagging,
    optimizer: &dyn Optimizer,
    (x, y): &(Array2<f64>, Array1<f64>),
) -> Result<Ensemble, Error> {
    bagging
        .fit(optimizer, Samples { library: x.view(), targets: y.view().insert_axis(Axis(1)), weights: None })
}

#[test]
fn true_terms_are_always_included_and_others_seldom() {
    let data = sparse_problem(400, 1);
    for optimizer in optimizers(true) {
        let ensemble = bag(&Bagging::default(), &*optimizer, &data).unwrap();
        for (j, &share) in ensemble.inclusion.row(0).indexed_iter() {
            assert!(if TRUE_SUPPORT.contains(&j) { share == 1.0 } else { share < 0.5 }, "{j}: {share}");
        }
        assert_close(&ensemble.coefficients.row(0), &fit(&*optimizer, &data.0, &data.1).coefficients, 0.01);
    }
}

#[test]
fn the_spread_of_a_resampled_mean_is_its_standard_error() {
    let data = (Array2::ones((100, 1)), Array1::range(0.0, 100.0, 1.0));
    let variance = data.1.var(0.0);
    for (replace, expected) in [(true, variance / 100.0), (false, variance / 60.0 * 40.0 / 99.0)] {
        let ensemble =
            bag(&Bagging { n_models: 2000, replace, ..Bagging::default() }, &Stlsq::default(), &data);
        assert!((ensemble.unwrap().members.var(1.0) / expected - 1.0).abs() < 0.1);
    }
}

#[test]
fn hidden_features_are_left_out_and_the_seed_fixes_the_draws() {
    let (data, keep_all) = (sparse_problem(50, 2), Stlsq { threshold: 0.0, ..Stlsq::default() });
    let run = |seed| {
        bag(&Bagging { n_candidates_to_drop: 2, seed, ..Bagging::default() }, &keep_all, &data).unwrap()
    };
    assert!(run(1).members.rows().into_iter().all(|row| row.iter().filter(|&&w| w == 0.0).count() == 2));
    assert_eq!(run(1), run(1));
    assert_ne!(run(1), run(2));
}

#[test]
fn impossible_draws_are_refused() {
    for bagging in [
        Bagging { n_models: 0, ..Bagging::default() },
        Bagging { n_subset: Some(0), ..Bagging::default() },
        Bagging { n_subset: Some(51), ..Bagging::default() },
        Bagging { n_candidates_to_drop: 9, ..Bagging::default() },
    ] {
        assert!(matches!(
            bag(&bagging, &Stlsq::default(), &sparse_problem(50, 3)),
            Err(Error::Parameter { .. })
        ));
    }
}
