//! Each method against a slow transcription of its definition, which refits from the samples at every step.

use std::f64::consts::TAU;

use epde_linalg::{SmallCholesky, least_squares, symmetric_eigen};
use ndarray::{Array1, Array2, Axis, concatenate};
use sindy_lite::*;

use crate::{NOISE_VARIANCE, assert_close, fit, random, sparse_problem};

type Data = (Array2<f64>, Array1<f64>);

/// A tall problem, a wide one, and one with a column that is a combination of others.
fn problems() -> [Data; 3] {
    let mut dependent = sparse_problem(40, 3);
    dependent.0.rows_mut().into_iter().for_each(|mut row| row[2] = 0.5 * row[1] - 0.8 * row[7]);
    [sparse_problem(40, 1), sparse_problem(6, 2), dependent]
}

fn ridge((x, y): &Data, support: &[usize], alpha: f64) -> Array1<f64> {
    let a = concatenate![Axis(0), x.select(Axis(1), support), Array2::eye(support.len()) * alpha.sqrt()];
    let b = concatenate![Axis(0), *y, Array1::zeros(support.len())];
    let mut w = Array1::zeros(x.ncols());
    support.iter().zip(least_squares(a.view(), b.view()).unwrap()).for_each(|(&j, value)| w[j] = value);
    w
}

fn error((x, y): &Data, w: &Array1<f64>) -> f64 {
    (y - x.dot(w)).pow2().sum()
}

fn without(support: &[usize], feature: usize) -> Vec<usize> {
    support.iter().copied().filter(|&j| j != feature).collect()
}

fn least(candidates: &[usize], cost: impl Fn(usize) -> f64) -> usize {
    *candidates.iter().min_by(|&&a, &&b| cost(a).total_cmp(&cost(b))).unwrap()
}

/// The log density of `y` under `N(0, σ²I + XXᵀ/alpha)`, from the covariance of the samples themselves.
fn log_evidence((x, y): &Data, support: &[usize], alpha: f64, sigma2: f64) -> f64 {
    let x = x.select(Axis(1), support);
    let covariance = x.dot(&x.t()) / alpha + Array2::<f64>::eye(y.len()) * sigma2;
    let mut factor = SmallCholesky::default();
    factor.factor(y.len(), |i, j| covariance[[i, j]]).unwrap();
    -0.5 * (y.len() as f64 * TAU.ln() + factor.log_det() + y.dot(&factor.inverse().dot(y)))
}

#[test]
fn stlsq_thresholds_ridge_solutions_until_none_is_small() {
    for data in problems() {
        for (threshold, alpha) in [(0.02, 0.05), (0.5, 3.0), (50.0, 0.1)] {
            let model = fit(&Stlsq { threshold, alpha, unbias: false, ..Stlsq::default() }, &data.0, &data.1);
            let mut support: Vec<usize> = (0..9).collect();
            for step in &model.history[1..] {
                let expected =
                    ridge(&data, &support, alpha).mapv(|w| if w.abs() < threshold { 0.0 } else { w });
                assert_close(step, &expected, 1e-10);
                support.retain(|&j| expected[j] != 0.0);
            }
            assert!(model.converged);
            assert_close(&model.coefficients, &ridge(&data, &support, alpha), 1e-10);
        }
    }
}

#[test]
fn sr3_stops_at_a_stationary_point_of_its_objective() {
    let (lambda, nu) = (0.3, 0.5);
    for (x, y) in problems() {
        for regularizer in [Regularizer::L0, Regularizer::L1, Regularizer::L2] {
            let base =
                Sr3 { reg_weight_lam: lambda, relax_coeff_nu: nu, regularizer, tol: 1e-12, ..Sr3::default() };
            assert!(!fit(&Sr3 { max_iter: 1, ..base.clone() }, &x, &y).converged);
            let model = fit(&Sr3 { max_iter: 100_000, ..base }, &x, &y);
            assert!(model.converged && !model.support().is_empty());
            let u = model.coefficients;
            let normal = x.t().dot(&x) + Array2::<f64>::eye(9) / nu;
            let w = least_squares(normal.view(), (x.t().dot(&y) + &u / nu).view()).unwrap();
            for (&u, pull) in u.iter().zip((w - &u) / nu) {
                let gap = match regularizer {
                    Regularizer::L0 if u == 0.0 => 0.5 * nu * pull * pull - lambda,
                    Regularizer::L0 => pull.abs().max(lambda - 0.5 * u * u / nu),
                    Regularizer::L1 if u == 0.0 => pull.abs() - lambda,
                    Regularizer::L1 => (pull - lambda * u.signum()).abs(),
                    Regularizer::L2 => (pull - 2.0 * lambda * u).abs(),
                };
                assert!(gap < 1e-9, "{regularizer:?}: {gap}");
            }
        }
    }
}

#[test]
fn ssr_removes_what_refitting_would() {
    for data in problems() {
        for criteria in [Criterion::CoefficientValue, Criterion::ModelResidual] {
            for alpha in [0.01, 5.0] {
                let model = fit(&Ssr { alpha, criteria, unbias: false, ..Ssr::default() }, &data.0, &data.1);
                assert_eq!(model.history.len(), 9);
                let mut support: Vec<usize> = (0..9).collect();
                for step in &model.history {
                    let w = ridge(&data, &support, alpha);
                    assert_close(step, &w, 1e-10);
                    let cost = |j: usize| match criteria {
                        Criterion::CoefficientValue => w[j].abs(),
                        Criterion::ModelResidual => error(&data, &ridge(&data, &without(&support, j), alpha)),
                    };
                    support = without(&support, least(&support, cost));
                }
                let jump = |i: usize| error(&data, &model.history[i + 1]) / error(&data, &model.history[i]);
                assert_eq!(model.coefficients, model.history[least(&Vec::from_iter(0..8), |i| -jump(i))]);
            }
        }
    }
}

#[test]
fn ssr_prices_each_term_at_kappa_times_the_condition_number() {
    let data = sparse_problem(40, 4);
    let squares = symmetric_eigen(data.0.t().dot(&data.0).view()).unwrap().0;
    for kappa in [0.0, 1e-4, 1e-3, 0.1, 10.0, 1e3] {
        let model = fit(&Ssr { kappa: Some(kappa), unbias: false, ..Ssr::default() }, &data.0, &data.1);
        let cost = |i: usize| {
            error(&data, &model.history[i]) + kappa * (squares[8] / squares[0]).sqrt() * (9 - i) as f64
        };
        assert_eq!(model.coefficients, model.history[least(&Vec::from_iter(0..9), cost)]);
    }
}

#[test]
fn ssr_sees_no_jump_in_rounding_errors() {
    let x = random(50, 8, 5);
    let model = fit(&Ssr { alpha: 0.0, ..Ssr::default() }, &x, &(&x.column(2) - &x.column(5)));
    assert_eq!(model.support(), [2, 5]);
}

#[test]
fn evidence_greedy_climbs_the_marginal_likelihood() {
    let (alpha, sigma2) = (0.3, NOISE_VARIANCE);
    let optimizer = EvidenceGreedy { alpha, sigma2, normalize_columns: false, ..EvidenceGreedy::default() };
    for data in problems() {
        let model = fit(&optimizer, &data.0, &data.1);
        assert!(model.converged && model.evidence.len() > 2);
        let mut support: Vec<usize> = (0..9).collect();
        for (i, step) in model.evidence.iter().enumerate() {
            let evidence = |support: &[usize]| log_evidence(&data, support, alpha, sigma2);
            assert!((step.log_evidence - evidence(&support)).abs() < 1e-7);
            assert_eq!(step.support_size, support.len());
            assert_close(&model.history[i], &ridge(&data, &support, alpha * sigma2), 1e-10);
            let best = least(&support, |j| -evidence(&without(&support, j)));
            support = without(&support, best);
            let expected = (evidence(&support) > step.log_evidence).then_some(best);
            assert_eq!(model.evidence.get(i + 1).and_then(|next| next.removed), expected);
        }
        let short = fit(&EvidenceGreedy { max_iter: Some(1), ..optimizer.clone() }, &data.0, &data.1);
        assert_eq!((short.converged, &short.evidence[..]), (false, &model.evidence[..2]));
    }
}

#[test]
fn evidence_greedy_normalises_the_target_and_the_noise_with_it() {
    let (x, y) = sparse_problem(40, 6);
    let model = fit(&EvidenceGreedy { sigma2: NOISE_VARIANCE, ..EvidenceGreedy::default() }, &x, &y);
    let (norms, length) = (x.pow2().sum_axis(Axis(0)).sqrt(), y.dot(&y).sqrt());
    let (unit, sigma2) = ((&x / &norms, &y / length), NOISE_VARIANCE / (length * length));
    let expected = log_evidence(&unit, &model.support(), 1.0, sigma2);
    assert!((model.evidence.last().unwrap().log_evidence - expected).abs() < 1e-7);
    assert_close(&model.coefficients, &(ridge(&unit, &model.support(), sigma2) * length / norms), 1e-10);
}

#[test]
fn elimination_stays_exact_after_a_nearly_dependent_column_leaves() {
    let mut data = sparse_problem(60, 7);
    data.0.rows_mut().into_iter().for_each(|mut row| row[0] = row[3] + 1e-11 * row[0]);
    let optimizer = Ssr { alpha: 0.0, criteria: Criterion::ModelResidual, ..Ssr::default() };
    let supports: Vec<_> =
        fit(&optimizer, &data.0, &data.1).history.into_iter().map(|w| Model::new(w).support()).collect();
    for pair in supports.windows(2) {
        let cost = |support: &[usize]| error(&data, &ridge(&data, support, 0.0));
        let best = without(&pair[0], least(&pair[0], |j| cost(&without(&pair[0], j))));
        assert!(cost(&pair[1]) < cost(&best) * (1.0 + 1e-4));
    }
}

#[test]
fn evidence_greedy_starts_from_the_support_of_its_guess() {
    let data = sparse_problem(40, 6);
    let plain =
        EvidenceGreedy { sigma2: NOISE_VARIANCE, normalize_columns: false, ..EvidenceGreedy::default() };
    let guessing = |row: &[f64]| EvidenceGreedy { initial_guess: Some(vec![row.to_vec()]), ..plain.clone() };
    assert_eq!(fit(&guessing(&[7.0; 9]), &data.0, &data.1), fit(&plain, &data.0, &data.1));

    let first = fit(&guessing(&[1.0, 1.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 0.0]), &data.0, &data.1).evidence[0];
    assert!((first.log_evidence - log_evidence(&data, &[0, 1, 4, 6], 1.0, NOISE_VARIANCE)).abs() < 1e-7);
    for bad in [&[1.0; 8][..], &[f64::NAN; 9]] {
        let refusal = guessing(bad).fit(&crate::problem(&data.0, &data.1)).unwrap_err();
        assert!(refusal.to_string().contains("initial_guess"), "{refusal}");
    }
}
