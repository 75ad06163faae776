//! What the caller knows constrains the answer.

use epde_core::{Jet, Symbols};
use epde_data::{Axis, Dataset, Grid, GridRun, Run, Variable};
use epde_infer::{InferError, Inference, Knowledge, Measured, Options, Sign};
use ndarray::Array1;

use crate::support::{assert_model, discover, discover_with, noisy, normals, runs, truth};

fn knowing(data: &Dataset, know: impl Fn(&Symbols) -> Knowledge) -> Inference {
    discover_with(data, &Options { knowledge: vec![know(&Symbols::of(data))], ..Options::default() })
}

/// The coefficient of a term in each equation that the result lists and that is not empty.
fn coefficients(data: &Dataset, inference: &Inference, term: &str) -> Vec<Option<f64>> {
    let term = Symbols::of(data).parse_term(term).unwrap();
    let equations = inference.front.iter().chain(&inference.rivals).map(|model| &model.equations[0].equation);
    let found: Vec<_> =
        equations.map(|e| e.rhs.iter().find(|(_, own)| *own == term).map(|(b, _)| *b)).collect();
    assert!(!found.is_empty());
    found
}

#[test]
fn required_terms_stay_and_forbidden_ones_go() {
    let data = noisy("double-well", 0.02, 0);
    let with = knowing(&data, |s| Knowledge {
        required: vec![s.parse_term("u^2").unwrap()],
        ..Knowledge::default()
    });
    assert!(coefficients(&data, &with, "u^2").iter().all(Option::is_some));
    assert_eq!(with.model.unwrap().equations[0].equation.rhs.len(), 4);
    let without = knowing(&data, |s| Knowledge {
        forbidden: vec![s.parse_term("u^3").unwrap()],
        ..Knowledge::default()
    });
    assert!(coefficients(&data, &without, "u^3").iter().all(Option::is_none));
}

#[test]
fn a_pinned_coefficient_keeps_its_value_and_the_rest_is_found() {
    for (name, term, value) in [("double-well", "u", 1.3), ("burgers", "u*u_x", -1.0)] {
        let data = noisy(name, 0.02, 1);
        let inference = knowing(&data, |s| Knowledge {
            pinned: vec![(s.parse_term(term).unwrap(), value)],
            ..Knowledge::default()
        });
        assert_model(&data, &inference, truth(name), 0.02);
        assert!(coefficients(&data, &inference, term).iter().all(|b| *b == Some(value)));
    }
}

#[test]
fn a_sign_bound_holds_even_against_the_data() {
    let data = noisy("double-well", 0.02, 2);
    let bounded = |sign| {
        knowing(&data, |s| Knowledge {
            signs: vec![(s.parse_term("u_t").unwrap(), sign)],
            ..Knowledge::default()
        })
    };
    assert_model(&data, &bounded(Sign::Negative), truth("double-well"), 0.02);
    assert!(coefficients(&data, &bounded(Sign::Positive), "u_t").iter().flatten().all(|&b| b > 0.0));
}

#[test]
fn a_fixed_left_hand_side_rearranges_the_law() {
    let data = noisy("burgers", 0.02, 3);
    let inference =
        knowing(&data, |s| Knowledge { lhs: Some(s.parse_term("u_xx").unwrap()), ..Knowledge::default() });
    assert_model(&data, &inference, &["u_xx = 10*u_t + 10*u*u_x"], 0.02);
}

#[test]
fn a_starting_equation_brings_a_term_that_no_pool_holds() {
    let t: Vec<f64> = (0..300).map(|i| f64::from(i) * 0.02).collect();
    let data =
        Dataset::series(t.clone(), [("u", t.iter().map(|t| (1.0 + 6.0 * t).powf(-1.0 / 6.0)).collect())])
            .unwrap();
    let inference = knowing(&data, |s| Knowledge {
        starts: vec![s.parse_equation("u_t = u^7 + u").unwrap()],
        ..Knowledge::default()
    });
    assert_model(&data, &inference, &["u_t = -u^7"], 1e-3);
}

/// Runs of u = exp(−γt)·cos(2t), each with a second variable.
fn oscillators(input: &str, second: impl Fn(f64, f64) -> f64, noise: [f64; 2]) -> Dataset {
    let (t, mut normal) = (Array1::<f64>::linspace(0.0, 10.0, 300), normals(4));
    let run = |gamma: f64| {
        let u = t.mapv(|t| (-gamma * t).exp() * (2.0 * t).cos() + noise[0] * normal());
        let values = vec![u.into_dyn(), t.mapv(|t| second(gamma, t) + noise[1] * normal()).into_dyn()];
        Run::Grid(GridRun { grid: Grid::new(vec![t.to_vec()]).unwrap(), values })
    };
    let gammas = if input == "g" { vec![0.1, 0.4, 0.7, 1.0] } else { vec![0.2] };
    Dataset::new(
        vec![Axis::T],
        vec![Variable::field("u"), Variable::input(input)],
        gammas.into_iter().map(run).collect(),
    )
    .unwrap()
}

#[test]
fn an_input_that_is_constant_in_each_run_is_a_parameter() {
    let data = oscillators("g", |gamma, _| gamma, [0.002, 0.0]);
    assert_model(&data, &discover(&data), &["u_tt = -4*u - u*g^2 - 2*g*u_t"], 0.03);
}

#[test]
fn a_measured_derivative_stands_in_for_the_computed_one() {
    let rate = |gamma: f64, t: f64| -(-gamma * t).exp() * (gamma * (2.0 * t).cos() + 2.0 * (2.0 * t).sin());
    let data = oscillators("w", rate, [0.02, 0.001]);
    let measured = vec![Measured { derivative: Jet::along(0, 0, 1), input: 1 }];
    let inference = discover_with(&data, &Options { measured, ..Options::default() });
    assert_model(&data, &inference, &["u_tt = -4.04*u - 0.4*u_t"], 0.03);
}

#[test]
fn contradictions_are_errors() {
    let data = noisy("logistic", 0.0, 0);
    let symbols = Symbols::of(&data);
    let terms = vec![symbols.parse_term("u").unwrap()];
    let knowledge = vec![Knowledge { required: terms.clone(), forbidden: terms, ..Knowledge::default() }];
    let result =
        epde_infer::discover(&symbols, &runs(&data), &Options { knowledge, ..Options::default() }, &());
    assert!(matches!(result, Err(InferError::Pool(cause)) if cause.to_string().contains("forbidden")));
}
