//! A hidden state, coefficients that vary, and noise that is not what it seems.

use epde::config::Forecast;
use epde::data::NoiseKind;
use epde::{Axis, Dataset, Discovery, Experiment, Verdict};
use ndarray::{Array1, ArrayD};

use crate::coefficient;

/// The first so many fields of a solution, with noise as a fraction of their rms.
fn solved(forecast: Forecast, measured: usize, noise: f64) -> Dataset {
    let solved = epde::simulate(&Experiment { forecast, ..Experiment::default() }).unwrap();
    let (grid, values) = (solved.solution.grid, solved.solution.values);
    let axes = solved.axes.iter().enumerate().map(|(i, &axis)| (axis, grid.coordinates(i).to_vec()));
    let fields = ["u", "v"].into_iter().zip(values).take(measured);
    Dataset::on_grid(axes.collect(), fields.collect()).unwrap().with_noise(NoiseKind::Rms, noise, 3)
}

fn forecast(model: &str, initial: &[&str], until: f64, samples: usize) -> Forecast {
    let initial = initial.iter().map(|&text| text.to_owned()).collect();
    Forecast {
        model: Some(model.into()),
        initial,
        until: Some(until),
        samples: Some(samples),
        ..Forecast::default()
    }
}

#[test]
fn lorenzs_third_field_is_found_from_the_other_two() {
    let lorenz = "u_t = 10*(v - u); v_t = u*(28 - w) - v; w_t = u*v - 8/3*w";
    let data = solved(forecast(lorenz, &["u=-5", "v=3", "w=30"], 8.0, 800), 2, 0.02);
    let mut experiment = Experiment::default();
    experiment.search.hidden = vec!["w".into()];
    let loaded = epde::data::files::Loaded { dataset: data, notes: Vec::new() };
    let model = Discovery::of_experiment(experiment, &loaded).run().unwrap().model.unwrap();
    let truth: [&[_]; 3] = [
        &[("u", -10.0), ("v", 10.0)],
        &[("u", 28.0), ("v", -1.0), ("u*w", -1.0)],
        &[("w", -8.0 / 3.0), ("u*v", 1.0)],
    ];
    for (equation, truth) in model.equations.iter().zip(truth) {
        let is_near = |&(text, value): &(&str, f64)| {
            equation
                .terms
                .iter()
                .any(|term| term.text == text && (term.coefficient.value / value - 1.0).abs() < 0.05)
        };
        assert!(equation.terms.len() == truth.len() && truth.iter().all(is_near), "{model}");
    }
}

#[test]
fn noise_that_a_spline_overstates_is_taken_from_the_solution() {
    let law = "u_t = 1.2*u - 0.6*u*v; v_t = 0.4*u*v - 0.9*v";
    let outcome = Discovery::new(&solved(forecast(law, &["u=5", "v=1"], 66.0, 60), 2, 0.01)).run().unwrap();
    assert!((coefficient(&outcome, "u*v").value + 0.6).abs() < 0.01);
    assert!(outcome.data.variables[0].noise.as_ref().unwrap().relative.unwrap() < 0.02);
}

#[test]
fn a_hidden_source_is_mapped_and_not_differentiated_away() {
    let model = "u_t = 0.2*u_xx + exp(-2*(x - 1)^2) + 0.6*exp(-(x + 3)^4)";
    let grid = vec!["x=-6:6:128".into()];
    let data =
        solved(Forecast { grid, ..forecast(model, &["u=sin(pi*x/2) + cos(pi*x/3)"], 4.0, 100) }, 1, 0.02);
    let outcome = Discovery::new(&data).run().unwrap();
    assert!((coefficient(&outcome, "u_xx").value - 0.2).abs() < 0.005);
    let model = outcome.model.unwrap();
    let ([source], 2) = (&model.functions[..], model.equations[0].terms.len()) else { panic!("{model}") };
    for (x, value) in source.coordinates[0].iter().zip(&source.values).filter(|(x, _)| x.abs() < 5.0) {
        let truth = (-2.0 * (x - 1.0).powi(2)).exp() + 0.6 * (-(x + 3.0).powi(4)).exp();
        assert!((value - truth).abs() < 0.06, "s({x}) = {value}");
    }
}

#[test]
fn a_fixed_pattern_is_noise_and_no_source() {
    let (t, x) = (Array1::linspace(0.0, 2.0, 80), Array1::linspace(0.0, 6.0, 200));
    let mode = |k: f64, t: f64, x: f64| (-0.3 * k * k * t).exp() * (k * x + k).sin();
    let clean = ArrayD::from_shape_fn(vec![80, 200], |i| {
        [1.0, 2.0, 3.0].map(|k| mode(k, t[i[0]], x[i[1]])).iter().sum::<f64>()
    });
    let data =
        |u| Dataset::on_grid(vec![(Axis::T, t.to_vec()), (Axis::X, x.to_vec())], vec![("u", u)]).unwrap();
    let noise =
        |seed| &data(clean.clone()).with_noise(NoiseKind::Absolute, 0.01, seed).runs()[0].values(0) - &clean;
    for pattern in [0.0, 1.0] {
        let offsets = pattern * &noise(2).index_axis(ndarray::Axis(0), 0);
        let outcome = Discovery::new(&data(&clean + noise(1) + offsets)).run().unwrap();
        assert_eq!(outcome.data.variables[0].noise.as_ref().unwrap().fixed_pattern, pattern > 0.0);
        assert!((coefficient(&outcome, "u_xx").value - 0.3).abs() < 0.01);
        assert_eq!((outcome.verdict, outcome.model.unwrap().equations[0].terms.len()), (Verdict::Found, 1));
    }
}
