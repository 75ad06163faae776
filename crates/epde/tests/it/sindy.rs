use epde::config::{OptimizerName, Preprocessor, Sindy};
use epde::data::NoiseKind;
use epde::diff::FiniteDifference;
use epde::{Dataset, Discovery, Outcome, Verdict};

use crate::{coefficient, oscillator};

const STEP: f64 = 0.01;
const CENTRAL: Preprocessor = Preprocessor::FiniteDifference(FiniteDifference { accuracy: 2 });

fn sampled(u: fn(f64) -> f64) -> Dataset {
    let t: Vec<f64> = (0..1000).map(|i| STEP * f64::from(i)).collect();
    Dataset::series(t.clone(), [("u", t.into_iter().map(u).collect())]).unwrap()
}

/// A solution of u_t = u - u^2.
fn logistic() -> Dataset {
    sampled(|t| 1.0 / (1.0 + 50.0 * (-t).exp()))
}

fn terms(outcome: &Outcome) -> Vec<&str> {
    let mut terms: Vec<_> =
        outcome.model.as_ref().unwrap().equations[0].terms.iter().map(|t| &*t.text).collect();
    terms.sort_unstable();
    terms
}

#[test]
fn every_sweep_finds_the_order_and_the_terms() {
    let data = oscillator(0.01);
    for optimizer in OptimizerName::ALL {
        let settings = Sindy { optimizer, degree: Some(2), bags: Some(20), ..Sindy::default() };
        let outcome = Discovery::new(&data).sindy(settings).run().unwrap();
        assert_eq!((terms(&outcome), outcome.verdict), (vec!["u", "u_t"], Verdict::Found), "{optimizer:?}");
        let stiffness = coefficient(&outcome, "u");
        assert!((stiffness.value + 4.04).abs() < 4.0 * stiffness.standard_error.unwrap());

        let library = &outcome.sindy.as_ref().unwrap().libraries[0];
        assert_eq!((library.lhs.as_str(), library.terms.len()), ("u_tt", 6));
        assert!(
            library.included()[..2].iter().all(|&(term, share)| share > 0.8 && term.len() <= 3),
            "{library:?}"
        );
    }
}

#[test]
fn a_sweep_keeps_to_the_most_terms() {
    let outcome = Discovery::new(&logistic()).sindy(Sindy::default()).max_terms(1).run().unwrap();
    assert_eq!(outcome.front.iter().map(|model| model.equations[0].terms.len()).max(), Some(1));
}

#[test]
fn a_threshold_gives_the_optimizers_own_coefficients() {
    // Every central difference of exp(-t) is -sinh(h)/h times it, and a ridge shrinks that by |u|²/(|u|² + α).
    let data = sampled(|t| (-t).exp());
    let settings = Sindy {
        degree: Some(1),
        threshold: Some(0.3),
        alpha: Some(10.0),
        unbias: Some(false),
        ..Sindy::default()
    };
    let outcome = Discovery::new(&data).sindy(settings).preprocessor(CENTRAL).run().unwrap();
    let squares = 1000.0 * data.rms(0).powi(2);
    let expected = -STEP.sinh() / STEP * squares / (squares + 10.0);
    let found = coefficient(&outcome, "u");
    assert!((found.value - expected).abs() < 1e-5, "{found} is not {expected}");
    assert!((found.standard_error.unwrap() - (1.0 + expected)).abs() < 1e-3, "the error must show the bias");
    assert!(outcome.front.iter().any(|model| outcome.recommends(model)));
}

#[test]
fn a_threshold_works_on_the_weak_form_and_may_leave_nothing() {
    let data = logistic().with_noise(NoiseKind::Rms, 0.01, 3);
    let run = |optimizer, threshold| {
        let settings = Sindy { optimizer, threshold: Some(threshold), ..Sindy::default() };
        Discovery::new(&data).sindy(settings).run().unwrap()
    };
    for optimizer in [OptimizerName::Stlsq, OptimizerName::Sr3] {
        assert_eq!(terms(&run(optimizer, 0.3)), ["u", "u^2"]);
        assert_eq!(run(optimizer, 50.0).verdict, Verdict::None);
    }
}

#[test]
fn the_evidence_takes_the_noise_through_the_differentiator() {
    let data = logistic().with_noise(NoiseKind::Absolute, 1e-4, 3);
    // A central difference has the variance σ²/(2h²), and the two one-sided ones 13 times that.
    let gain = (998.0 + 2.0 * 13.0) / 1000.0 / (2.0 * STEP * STEP);
    for (sigma, expected, tolerance) in [(Some(2e-4), 4e-8 * gain, 0.05), (None, 1e-8 * gain, 0.15)] {
        let settings =
            Sindy { optimizer: OptimizerName::EvidenceGreedy, sigma, sweep: Some(false), ..Sindy::default() };
        let outcome = Discovery::new(&data).sindy(settings).preprocessor(CENTRAL).run().unwrap();
        assert_eq!(terms(&outcome), ["u", "u^2"]);
        let library = &outcome.sindy.unwrap().libraries[0];
        assert!((library.sigma2.unwrap() / expected - 1.0).abs() < tolerance, "{library:?}");
        assert_eq!(library.evidence.len(), 3);
    }
}

#[test]
fn the_fourier_library_holds_a_sine() {
    // The angle whose half has the tangent exp(t) obeys u_t = sin(u).
    let data = sampled(|t| 2.0 * (t - 5.0).exp().atan());
    let outcome =
        Discovery::new(&data).sindy(Sindy { degree: Some(1), fourier: 2, ..Sindy::default() }).run().unwrap();
    assert_eq!(terms(&outcome), ["sin(u)"]);
}

#[test]
fn a_bad_setting_is_named() {
    let data = logistic();
    for (text, expected) in [
        ("threshold = nan", "`sindy.threshold` is NaN"),
        ("kappa = 0.1", "`sindy.kappa`"),
        ("optimizer = 'ssr'\nthreshold = 0.1", "ssr has no use for it"),
        ("optimizer = 'evidence-greedy'\nalpha = 0.0", "`alpha` is 0"),
        ("optimizer = 'evidence-greedy'\nsigma = 1.0\nsigma2 = 1.0", "`sindy.sigma`"),
        ("degree = 9", "sindy.degree"),
        ("bags = 0", "sindy.bags"),
        ("degree = 8\norder = 6", "lower --degree"),
        ("terms = ['u_t*u']", "sindy.terms"),
    ] {
        let settings = epde::Experiment::from_toml(&format!("[sindy]\n{text}")).unwrap().sindy;
        let message = Discovery::new(&data).sindy(settings).run().unwrap_err().to_string();
        assert!(message.contains(expected), "{text}: {message}");
    }
}

#[test]
fn without_a_refit_the_residual_gives_the_verdict() {
    // Of sin(t)'s slope a constant explains nothing, and of exp(-t)'s a multiple of it explains all.
    let run = |u, preprocessor: Option<Preprocessor>| {
        let data = sampled(u);
        let settings =
            Sindy { degree: Some(1), threshold: Some(0.3), refit: Some(false), ..Sindy::default() };
        preprocessor.into_iter().fold(Discovery::new(&data).sindy(settings), Discovery::preprocessor).run()
    };
    let outcome = run(|t| (-t).exp(), Some(CENTRAL)).unwrap();
    let found = coefficient(&outcome, "u");
    assert!((found.value + STEP.sinh() / STEP).abs() < 1e-5);
    assert_eq!((outcome.verdict, found.standard_error), (Verdict::Approximate, None));
    assert_eq!(run(f64::sin, Some(CENTRAL)).unwrap().verdict, Verdict::None);
    assert!(run(f64::sin, None).unwrap_err().to_string().contains("sindy.refit"));
}
