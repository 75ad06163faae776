//! Results and experiments that commit 649b330 wrote, which every later release must open whole.
//!
//! The files in `tests/released` are that program's output, less white space and with relative paths.

use std::path::{Path, PathBuf};

use epde::{Discovery, Experiment, Outcome, report, text};
use serde_json::Value;

const RESULTS: [&str; 4] = ["discover.json", "paper.json", "sindy.json", "fit.json"];

fn released(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(name)
}

/// Whether every value of `old` stands at the same place in `new`.
fn is_within(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Object(old), _) => old.iter().all(|(key, value)| is_within(value, &new[key])),
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(a, b)| is_within(a, b))
        }
        _ => old == new,
    }
}

fn terms(outcome: &Outcome) -> Vec<&str> {
    outcome.model.as_ref().unwrap().equations[0].terms.iter().map(|term| term.text.as_str()).collect()
}

#[test]
fn results_open_whole_and_can_be_shown_and_solved() {
    for name in RESULTS {
        let (outcome, mut experiment) =
            (Outcome::from_file(released(name)).unwrap(), Experiment::from_file(released(name)).unwrap());
        let old: Value = serde_json::from_slice(&std::fs::read(released(name)).unwrap()).unwrap();
        assert!(is_within(&old, &serde_json::to_value(&outcome).unwrap()), "{name}");

        let rounded = &outcome.model.as_ref().unwrap().equations[0].rounded;
        assert!(text::outcome(&outcome).contains(rounded), "{name}");
        assert!(
            report::html(&outcome, &experiment.load().unwrap().dataset).unwrap().contains("<math"),
            "{name}"
        );
        experiment.adopt_model(&outcome, false).unwrap();
        assert!(
            epde::simulate(&experiment).unwrap().summary.fields[0].relative_error.unwrap() < 0.05,
            "{name}"
        );
    }
}

#[test]
fn their_settings_and_an_experiment_give_the_same_terms_again() {
    let pairs = RESULTS.map(|name| (name, name)).into_iter().chain([("every-section.toml", "discover.json")]);
    for (settings, result) in pairs {
        let (experiment, old) = (
            Experiment::from_file(released(settings)).unwrap(),
            Outcome::from_file(released(result)).unwrap(),
        );
        let (loaded, sindy) =
            (experiment.load().unwrap(), old.sindy.as_ref().map(|_| experiment.sindy.clone()));
        let new = sindy
            .into_iter()
            .fold(Discovery::of_experiment(experiment, &loaded), Discovery::sindy)
            .run()
            .unwrap();
        assert_eq!(terms(&new), terms(&old), "{settings}");
    }
}
