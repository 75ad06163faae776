//! Laws that no list holds.

use epde_core::{Leaf, Symbols};
use epde_data::{Dataset, NoiseKind};
use epde_infer::{Inference, Knowledge, Options};

use crate::support::{assert_model, discover, discover_with, noisy};

/// The solution of `u_t = rate(t, u)` by the classical Runge-Kutta method, with slight noise.
fn series<const N: usize>(
    rate: impl Fn(f64, [f64; N]) -> [f64; N],
    mut state: [f64; N],
    end: f64,
) -> Dataset {
    let (samples, steps) = (400, 10);
    let h = end / f64::from(samples * steps);
    let moved = |state: [f64; N], slope: [f64; N], h: f64| std::array::from_fn(|i| state[i] + h * slope[i]);
    let (mut times, mut path) = (Vec::new(), Vec::new());
    for step in 0..samples * steps {
        let t = f64::from(step) * h;
        if step % steps == 0 {
            times.push(t);
            path.push(state);
        }
        let a = rate(t, state);
        let b = rate(t + h / 2.0, moved(state, a, h / 2.0));
        let c = rate(t + h / 2.0, moved(state, b, h / 2.0));
        let d = rate(t + h, moved(state, c, h));
        state = moved(state, std::array::from_fn(|i| a[i] + 2.0 * (b[i] + c[i]) + d[i]), h / 6.0);
    }
    let fields = (0..N).map(|i| (["u", "v"][i], path.iter().map(|state| state[i]).collect()));
    Dataset::series(times, fields).unwrap().with_noise(NoiseKind::Rms, 2e-4, 1)
}

/// Asserts that a field's right-hand side has so many fitted numbers, and these values at points `[t, u, v]`.
#[track_caller]
fn assert_law(inference: &Inference, field: usize, numbers: usize, values: [([f64; 3], f64); 2]) {
    let equation = &inference.model.as_ref().expect("a model").equations[field].equation;
    let count: usize = equation.rhs.iter().map(|(_, term)| 1 + term.constants().len()).sum();
    assert_eq!(count, numbers, "{equation:?}");
    for (point, expected) in values {
        let at = |leaf| if let Leaf::Jet(jet) = leaf { point[1 + jet.variable] } else { point[0] };
        let value: f64 = equation.rhs.iter().map(|(b, term)| b * term.expr().evaluate::<f64>(&at)).sum();
        assert!((value / expected - 1.0).abs() < 0.03, "{value} at {point:?} of {equation:?}");
    }
}

fn richards(u: f64) -> f64 {
    0.9 * u - 0.2 * u.powf(1.7)
}

#[test]
fn a_fitted_exponent_holds_far_beyond_the_data() {
    let inference = discover(&series(|_, [u]| [richards(u)], [0.1], 14.0));
    assert!(inference.forms);
    assert_law(&inference, 0, 3, [1.0, 100.0].map(|u| ([0.0, u, 0.0], richards(u))));
}

#[test]
fn a_pulse_is_a_gaussian_in_time() {
    let rate = |t: f64, u: f64| 2.0 * (-0.7 * (t - 6.0).powi(2)).exp() - 0.5 * u;
    let inference = discover(&series(|t, [u]| [rate(t, u)], [2.0], 14.0));
    assert_law(&inference, 0, 4, [[6.5, 0.0, 0.0], [40.0, 9.0, 0.0]].map(|p| (p, rate(p[0], p[1]))));
}

#[test]
fn a_rate_that_two_equations_hold_is_fitted_once() {
    let inference = discover(&noisy("power-incidence", 1e-3, 0));
    let incidence = |field: usize| {
        let rhs = &inference.model.as_ref().expect("a model").equations[field].equation.rhs;
        rhs.iter().find(|(_, term)| !term.constants().is_empty()).expect("a fitted exponent").clone()
    };
    let [(lost, source), (gained, sink)] = [0, 1].map(incidence);
    assert_eq!((-lost, &source), (gained, &sink));
    assert!((gained - 0.5).abs() < 0.005 && (sink.constants()[0] - 1.3).abs() < 0.01, "{gained} {sink:?}");
}

#[test]
fn rates_that_differ_stay_apart() {
    let data = series(|_, [u, v]| [u - 0.5 * u * v, 0.49 * u * v - v], [3.0, 1.0], 14.0);
    assert_model(&data, &discover(&data), &["u_t = u - 0.5*u*v", "v_t = 0.49*u*v - v"], 2e-3);
}

#[test]
fn a_listed_law_needs_no_free_form_search() {
    assert!(!discover(&series(|_, [u]| [0.9 * u - 0.2 * u * u], [0.1], 14.0)).forms);
}

#[test]
fn a_template_confines_the_search_to_its_hole() {
    let rate = |u: f64, v: f64| 3.0 / (2.0 + v.powf(2.7)) - 0.8 * u;
    let data = series(|_, [u, v]| [rate(u, v), 0.7 * v - 0.15 * v * v], [3.0, 0.1], 14.0);
    let with = |template: &str| {
        let mut knowledge = vec![Knowledge::default(); 2];
        Knowledge::add_template(&mut knowledge, &Symbols::of(&data), template).unwrap();
        discover_with(&data, &Options { knowledge, ..Options::default() })
    };
    let points = [[0.0, 0.0, 1.0], [0.0, 0.0, 9.0]];
    assert_law(&with("u_t = -k*u + g(v)"), 0, 4, points.map(|p| (p, rate(p[1], p[2]))));
    let astray = with("u_t = -k*u + g(t)");
    let mut equations = astray.front.iter().map(|model| &model.equations[0].equation);
    assert!(
        equations.all(|own| own.terms().flat_map(|term| term.expr().jets()).all(|jet| jet.variable == 0))
    );
}

#[test]
fn only_the_chosen_functions_appear() {
    let mut known = Knowledge::default();
    known.limits.functions = Some(vec!["exp".into()]);
    let (data, options) = (
        series(|_, [u]| [richards(u)], [0.1], 14.0),
        Options { knowledge: vec![known], ..Options::default() },
    );
    let equation = &discover_with(&data, &options).model.unwrap().equations[0].equation;
    let text = Symbols::of(&data).equation_text(equation);
    assert!(
        ["/", "^(", "^0.", "^1.", "log", "sqrt", "sin", "cos", "tanh"]
            .iter()
            .all(|word| !text.contains(word)),
        "{text}"
    );
}

#[test]
fn a_template_needs_a_hole_that_is_a_factor() {
    let symbols = Symbols::of(&series(|_, [u]| [-u], [1.0], 1.0));
    for text in [
        "u_t = -k*u",
        "u_t = sin(g(u))",
        "u_t = g(u)^2",
        "u_t = g(2*u)",
        "u_t = g(u) + g(t)",
        "g(u) = u",
        "u_t = g(w)",
    ] {
        assert!(Knowledge::add_template(&mut [Knowledge::default()], &symbols, text).is_err(), "{text}");
    }
}
