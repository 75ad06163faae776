use std::sync::atomic::{AtomicUsize, Ordering};

use epde::config::Preprocessor;
use epde::data::{Run, ScatteredRun, Variable};
use epde::diff::FiniteDifference;
use epde::{Axis, Dataset, Discovery, Experiment, Observer, Outcome, Preset, Stop, Verdict};
use ndarray::{Array1, Array2};

use crate::{coefficient, oscillator};

#[test]
fn the_truth_lies_within_the_stated_errors() {
    let outcome = Discovery::new(&oscillator(0.02)).run().unwrap();
    for (term, truth) in [("u", -4.04), ("u_t", -0.4)] {
        let estimate = coefficient(&outcome, term);
        let error = estimate.standard_error.unwrap();
        assert!((estimate.value - truth).abs() < 4.0 * error && error < 0.02, "{term}: {estimate}");
    }
    let noise = outcome.data.variables[0].noise.as_ref().unwrap();
    assert!((noise.relative.unwrap() / 0.02 - 1.0).abs() < 0.2, "{noise}");
    assert!(outcome.front.contains(outcome.model.as_ref().unwrap()));
    assert!(outcome.front.is_sorted_by(|a, b| a.complexity <= b.complexity));
}

#[test]
fn results_survive_json() {
    for preset in Preset::ALL {
        let outcome = Discovery::new(&oscillator(0.0)).preset(preset).run().unwrap();
        let json = outcome.to_json().unwrap();
        assert_eq!(Outcome::from_json(&json).unwrap(), outcome);
        let future = json.replace("\"format_version\": 1", "\"format_version\": 2");
        assert!(Outcome::from_json(&future).unwrap_err().to_string().contains("version 2"));
    }
}

/// Central differences see exp(-t) fall at the rate sinh(h)/h, so the coefficient tells who differentiated.
#[test]
fn a_named_preprocessor_has_effect() {
    let step: f64 = 0.2;
    let t: Vec<f64> = (0..60).map(|i| step * f64::from(i)).collect();
    let u = t.iter().map(|t| (-t).exp()).collect();
    let data = Dataset::series(t, [("u", u)]).unwrap();
    let rate = |discovery: Discovery| -coefficient(&discovery.propose("u_t = a*u").run().unwrap(), "u").value;

    let coarse = Preprocessor::FiniteDifference(FiniteDifference { accuracy: 2 });
    let (own, named) = (rate(Discovery::new(&data)), rate(Discovery::new(&data).preprocessor(coarse)));
    assert!((own - 1.0).abs() < 1e-4, "{own}");
    assert!((named - step.sinh() / step).abs() < 2e-3, "{named}");
}

#[test]
fn a_token_from_the_toml_is_searched_and_its_constant_fitted() {
    // This solves u_t = 2*tanh(1.5*t). It solves u_tt = 3*exp(-1.5*u) too, which has the longer description.
    let t: Vec<f64> = (0..300).map(|i| -3.0 + 0.02 * f64::from(i)).collect();
    let u = t.iter().map(|t| (1.5 * t).cosh().ln() * 2.0 / 1.5).collect();
    let loaded = epde::data::files::Loaded {
        dataset: Dataset::series(t, [("u", u)]).unwrap().with_noise(epde::data::NoiseKind::Rms, 1e-4, 7),
        notes: vec![],
    };
    let text = "tokens.custom = [{ expression = 'tanh(k*t)', constants = { k = [0.5, 4] } }]";
    let outcome = Discovery::of_experiment(Experiment::from_toml(text).unwrap(), &loaded).run().unwrap();
    let model = outcome.model.unwrap();
    let [term] = &model.equations[0].terms[..] else { panic!("{model}") };
    assert!((term.constants[0].value - 1.5).abs() < 0.01 && (term.coefficient.value - 2.0).abs() < 0.01);
}

#[test]
fn scattered_points_are_resampled() {
    let t: Array1<f64> = (0..400).map(|i| (f64::from(i) * 0.618_033_988_75).fract() * 4.0).collect();
    let values = vec![t.mapv(|t| (-0.5 * t).exp())];
    let run = Run::Scattered(ScatteredRun { points: Array2::from_shape_fn((400, 1), |(i, _)| t[i]), values });
    let data = Dataset::new(vec![Axis::T], vec![Variable::field("u")], vec![run]).unwrap();
    let outcome = Discovery::new(&data).propose("u_t = a*u").run().unwrap();
    assert!((coefficient(&outcome, "u").value + 0.5).abs() < 1e-3);
}

#[test]
fn proposed_models_are_judged() {
    let data = oscillator(0.02);
    let outcome = Discovery::new(&data).propose("u_tt = a*u").propose("u_tt = a*u + b*u_t").run().unwrap();
    assert_eq!(outcome.verdict, Verdict::Found);
    assert!((coefficient(&outcome, "u_t").value + 0.4).abs() < 0.02);
    assert_eq!(Discovery::new(&data).propose("u_t = a*u^2").run().unwrap().verdict, Verdict::None);
}

#[test]
fn a_slip_in_a_proposal_is_not_taken_for_a_constant() {
    for (text, name) in [("u_t = a*u_x", "u_x"), ("u_t = a*U", "U"), ("u_t = a*sni(u)", "sni")] {
        let message = Discovery::new(&oscillator(0.0)).propose(text).run().unwrap_err().to_string();
        assert!(message.contains(&format!("unknown name `{name}`")), "{message}");
    }
}

struct CancelAfter(usize, AtomicUsize);

impl Observer for CancelAfter {
    fn cancelled(&self) -> bool {
        self.1.fetch_add(1, Ordering::Relaxed) >= self.0
    }
}

#[test]
fn a_cancelled_search_returns_its_best_so_far() {
    let t: Vec<f64> = (0..300).map(|i| 0.02 * f64::from(i)).collect();
    let u = t.iter().map(|t| 1.0 / (1.0 + (3.0 - t).exp())).collect();
    let data = Dataset::series(t, [("u", u)]).unwrap();
    for preset in Preset::ALL {
        let whole = Discovery::new(&data).preset(preset).run().unwrap();
        let observer = CancelAfter(0, AtomicUsize::new(0));
        let part = Discovery::new(&data).preset(preset).observer(&observer).run().unwrap();
        assert_eq!((whole.search.stop, part.search.stop), (Stop::Completed, Stop::Interrupted));
        assert!(part.search.candidates < whole.search.candidates && !part.front.is_empty());
    }
}

#[test]
fn rounding_errors_do_not_choose_among_exact_laws() {
    // This solves u_t = u - u^2, and u_t = u/(1 + exp(t)/50) too.
    let t: Vec<f64> = (0..300).map(|i| 0.03 * f64::from(i)).collect();
    let u = t.iter().map(|t| 1.0 / (1.0 + 50.0 * (-t).exp())).collect();
    let outcome = Discovery::new(&Dataset::series(t, [("u", u)]).unwrap()).run().unwrap();
    assert_eq!(outcome.verdict, Verdict::Found);
    assert!((coefficient(&outcome, "u^2").value + 1.0).abs() < 1e-6);
}

#[test]
fn noise_alone_has_no_model() {
    let t: Vec<f64> = (0..400).map(f64::from).collect();
    let u = t.iter().map(|t| (t * 0.01).sin()).collect();
    let data = Dataset::series(t, [("u", u)]).unwrap().with_noise(epde::data::NoiseKind::Rms, 1e4, 3);
    for preset in Preset::ALL {
        let outcome = Discovery::new(&data).preset(preset).run().unwrap();
        assert_eq!((outcome.verdict, &outcome.model), (Verdict::None, &None));
        assert!(!outcome.advice().is_empty());
    }
}

#[cfg(feature = "neural")]
#[test]
fn the_network_keeps_burgers_second_derivative_under_noise() {
    use epde::diff::{Ann, Differentiator, Orders, Spectral};

    let clean = epde_catalogue::by_name("burgers").unwrap().dataset().window(Axis::T, 0..51).unwrap();
    let u_xx = |method: &dyn Differentiator, data: &Dataset| {
        let run = data.runs()[0].as_grid().unwrap();
        method.fit(&run.grid, run.values[0].view()).unwrap().derivative(Orders::along(1, 2)).unwrap()
    };
    let exact = u_xx(&Spectral::default(), &clean);
    let found = u_xx(&Ann::default(), &clean.with_noise(epde::data::NoiseKind::Proportional, 0.01, 1));
    let error = ((found - &exact).pow2().sum() / exact.pow2().sum()).sqrt();
    assert!(error < 0.05, "{error}");
}
