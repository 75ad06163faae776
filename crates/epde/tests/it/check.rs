//! Checking by solving, and validation on other records.

use epde::data::NoiseKind;
use epde::{Dataset, Discovery, Verdict};

use crate::oscillator;

/// A solution of u_tt = -0.4*u_t - (0.04 + rate²)*u, from another state than that of `oscillator`.
fn other(rate: f64) -> Dataset {
    let t: Vec<f64> = (0..300).map(|i| 0.04 * f64::from(i)).collect();
    let u = t.iter().map(|t| (-0.2 * t).exp() * (rate * t + 1.0).sin()).collect();
    Dataset::series(t, [("u", u)]).unwrap().with_noise(NoiseKind::Rms, 0.01, 3)
}

#[test]
fn a_record_of_the_same_system_is_predicted_to_its_noise() {
    let (data, record) = (oscillator(0.01), other(2.0));
    let outcome = Discovery::new(&data).validate(&record).run().unwrap();
    let prediction = outcome.model.as_ref().unwrap().prediction.as_ref().unwrap();
    assert!(outcome.verdict == Verdict::Found && prediction.unseen && prediction.horizon.is_none());
    assert!((0.008..0.015).contains(&prediction.fields[0].share.unwrap()), "{prediction}");
    assert!(outcome.front.iter().all(|model| model.prediction.is_some()));
    assert!(outcome.front.contains(outcome.model.as_ref().unwrap()));
}

#[test]
fn a_record_of_a_slightly_other_system_lowers_the_verdict_and_one_of_another_removes_it() {
    let data = oscillator(0.01);
    let verdict = |rate: f64| Discovery::new(&data).validate(&other(rate)).run().unwrap().verdict;
    assert_eq!([verdict(2.05), verdict(5.0)], [Verdict::Approximate, Verdict::None]);
}

#[test]
fn records_with_other_variables_are_refused() {
    let record = Dataset::series(vec![0.0, 1.0, 2.0], [("v", vec![1.0, 2.0, 3.0])]).unwrap();
    let error = Discovery::new(&oscillator(0.01)).validate(&record).run().unwrap_err();
    assert!(error.to_string().contains("data.validate"), "{error}");
}
