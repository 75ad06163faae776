//! The commands besides `discover`.

use epde::outcome::DataSummary;

use crate::{BURGERS, Folder, LOGISTIC, assert_recommends, series};

#[test]
fn fit_chooses_among_proposals_from_flags_or_a_toml() {
    let folder = Folder::with_logistic();
    let outcome = folder.outcome(&["fit", "u_t = a*u", "logistic.csv", "--rival", "u_t = r*u*(1 - u/k)"]);
    assert_recommends(&outcome, &[LOGISTIC]);
    folder.write("fit.toml", "data.files = ['logistic.csv']\nfit.candidates = ['u_t = (a - 1)*u + b*u^2']");
    assert_recommends(&folder.outcome(&["fit", "fit.toml"]), &[LOGISTIC]);
}

#[test]
fn fit_refines_a_starting_value() {
    let folder = Folder::new();
    folder.write("wave.csv", series(400, |t| (2.37 * t).sin()));
    let model = folder.outcome(&["fit", "u_t = a*cos(w*t)", "wave.csv", "--start", "w=2.35"]).model.unwrap();
    assert!((model.equations[0].terms[0].constants[0].value - 2.37).abs() < 1e-4, "{model}");
}

#[test]
fn inspect_shows_names_gaps_and_noise() {
    let folder = Folder::new();
    let csv = series(1000, |t| if t == 5.0 { f64::NAN } else { t.sin() });
    folder.write("angle.csv", csv.replace("t,u", "t,Angle (rad)"));
    folder.write("noise.toml", "noise = { level = 0.05, kind = 'rms' }");
    let (json, _) = folder.run(0, &["inspect", "angle.csv", "noise.toml", "--json"]);
    let variable = &serde_json::from_str::<DataSummary>(&json).unwrap().variables[0];
    assert_eq!((variable.label.as_str(), variable.missing), ("Angle (rad)", 1));
    assert!((variable.noise.as_ref().unwrap().relative.unwrap() - 0.05).abs() < 0.005);
    assert!(folder.run(0, &["inspect", "angle.csv"]).0.contains("Angle (rad)"));
}

#[test]
fn init_writes_an_experiment_that_runs() {
    let folder = Folder::with_logistic();
    folder.run(0, &["init", "logistic.csv"]);
    assert!(folder.read("experiment.toml").contains("\nfiles = [\"logistic.csv\"]"));
    folder.refuses(&["init", "logistic.csv"], &["experiment.toml", "--overwrite"]);
    std::fs::create_dir(folder.path("deeper")).unwrap();
    folder.run(0, &["init", "logistic.csv", "--axes", "t=t", "--out", "deeper/a.toml"]);
    for experiment in ["experiment.toml", "deeper/a.toml"] {
        assert_recommends(&folder.outcome(&["discover", experiment]), &[LOGISTIC]);
    }
}

#[test]
fn the_built_in_example_runs_in_an_empty_folder() {
    let folder = Folder::new();
    folder.run(0, &["example", "burgers"]);
    assert_recommends(&folder.outcome(&["discover", "burgers.npz"]), &[BURGERS]);
    folder.refuses(&["example", "burgers"], &["exists"]);
}

#[test]
fn help_completions_and_schema_know_the_settings() {
    let folder = Folder::new();
    assert!(folder.run(0, &["discover", "--help"]).0.contains("Examples:"));
    assert!(folder.run(0, &["completions", "zsh"]).0.contains("chebyshev"));
    let schema: serde_json::Value = serde_json::from_str(&folder.run(0, &["schema"]).0).unwrap();
    assert_eq!(schema["properties"]["search"]["additionalProperties"], false);
}
