//! `epde fit` as an estimator, and the forecasts of its results.

use serde_json::Value;

use crate::{Folder, series};

fn model(folder: &Folder, args: &[&str]) -> Value {
    let result: Value = serde_json::from_str(&folder.run(0, &[&["fit", "--json"], args].concat()).0).unwrap();
    result["model"].clone()
}

/// A ripple that stands in for noise.
fn ripple(t: f64) -> f64 {
    0.002 * (1e4 * t * t).sin()
}

fn rows(csv: &str) -> Vec<Vec<f64>> {
    csv.lines().skip(1).map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect()).collect()
}

#[test]
fn a_hidden_dose_is_fitted_reported_and_forecast_with_a_band() {
    let (folder, level) = (Folder::new(), |t: f64| 2.0 * ((-0.5 * t).exp() - (-t).exp()));
    folder.write("dose.csv", series(80, |t| level(t) + ripple(t)));
    let law = "A_t = -a*A; u_t = a*A - k*u; half = log(2)/k";
    let args = [law, "dose.csv", "--hidden", "A", "--initial", "A=1,u=0", "--out", "."];
    let fitted = model(&folder, &args);
    for (own, name, truth) in [
        (&fitted["parameters"][1], "a", 1.0),
        (&fitted["parameters"][0], "k", 0.5),
        (&fitted["fit"]["derived"][0], "half", 2.0 * 2f64.ln()),
    ] {
        let gap = (own["value"].as_f64().unwrap() - truth).abs();
        assert!(
            own["name"] == name
                && own["run"].is_null()
                && gap < 4.0 * own["standard_error"].as_f64().unwrap(),
            "{own}"
        );
    }
    assert!(folder.read("report.html").contains("not measured"));

    let csv = folder.run(0, &["simulate", "result.json", "--until", "9", "--band", "--out", "-"]).0;
    assert!(csv.starts_with("t,u,A,u_low,u_high,A_low,A_high"), "{}", &csv[..60]);
    let last = rows(&csv).pop().unwrap();
    assert!(
        (last[1] - level(9.0)).abs() < last[4] - last[3] && last[4] - last[3] < 0.05 * last[1],
        "{last:?}"
    );
    // From a later start, the hidden field comes from the samples before it.
    let first = &rows(&folder.run(0, &["simulate", "result.json", "--from", "2", "--out", "-"]).0)[0];
    assert!((first[2] / (-first[0]).exp() - 1.0).abs() < 0.02, "{first:?}");
}

#[test]
fn each_run_is_solved_with_its_own_parameter() {
    let folder = Folder::new();
    folder.write("a.csv", series(30, |t| (-0.4 * t).exp() + ripple(t)));
    folder.write("b.csv", series(30, |t| (-0.9 * t).exp() + ripple(t + 1.0)));
    let second =
        &model(&folder, &["u_t = -k*u", "a.csv", "b.csv", "--per-run", "k", "--out", "."])["parameters"][1];
    assert!(second["run"] == 2 && (second["value"].as_f64().unwrap() - 0.9).abs() < 0.01, "{second}");
    let summary: Value =
        serde_json::from_str(&folder.run(0, &["simulate", "result.json", "--run", "2", "--json"]).0).unwrap();
    assert!(summary["fields"][0]["rms_error"].as_f64().unwrap() < 0.002, "{summary}");
    folder.refuses(&["simulate", "result.json", "b.csv"], &["differs from run to run"]);
    folder.run(
        0,
        &["simulate", "result.json", "b.csv", "--parameters", "k=0.9", "--member", "1", "--threads", "1"],
    );
}

#[test]
fn a_field_keeps_its_names_in_the_weak_form() {
    let fitted =
        model(&Folder::new(), &["u_t = nu*u_xx - u*u_x", &crate::repository("datasets/burgers.npz")]);
    assert!((fitted["parameters"][0]["value"].as_f64().unwrap() - 0.1).abs() < 1e-3, "{fitted}");
    assert!(fitted["equations"][0]["text"].as_str().unwrap().contains("- u*u_x"));
}

#[test]
fn typed_numbers_are_judged_and_slips_are_named() {
    let folder = Folder::new();
    folder.write("a.csv", series(200, |t| (-0.1 * t).exp() * (2.0 * t).cos() + ripple(t)));
    assert!(folder.run(1, &["fit", "u_tt = -9*u - 5*u_t", "a.csv"]).0.contains("Verdict: none"));
    assert!(folder.run(0, &["fit", "u_tt = -a*b*u - c*u_t", "a.csv"]).0.contains("do not determine a, b"));
    assert!(folder.run(1, &["fit", "u_t = -k*uu", "a.csv"]).0.contains("do not determine k, uu"));
    for (args, words) in [
        (&["u_t = -rate*u", "--start", "rat=1"][..], "did you mean `rate`"),
        (&["u_t = -k*u", "--per-run", "q"], "fit.per_run"),
        (&["u_t = -k*u", "--bounds", "k=2:1"], "lower end first"),
        (&["u_t = -k*u", "--bounds", "k=2:", "--start", "k=1"], "within its bounds"),
        (&["u_t = -k*u", "--initial", "u_t=1"], "no first value"),
        (&["u_t = -k*u", "--hidden", "u"], "a new name"),
        (&["u_t = v; v_t = -k*u"], "--hidden v"),
    ] {
        folder.refuses(&[&["fit", args[0], "a.csv"], &args[1..]].concat(), &[words]);
    }
}

#[test]
fn a_stated_noise_sets_the_interval_and_can_refute_a_law() {
    let folder = Folder::new();
    folder.write("line.csv", series(4, |t| 1.0 + 2.0 * t + if t > 0.12 { 0.01 } else { 0.0 }));
    // The slope of a line has the error σ/√Σ(t − mean)².
    let error =
        model(&folder, &["u_t = b", "line.csv", "--sigma", "0.01"])["parameters"][0]["standard_error"]
            .as_f64();
    assert!((error.unwrap() * 0.0125f64.sqrt() / 0.01 - 1.0).abs() < 1e-4, "{error:?}");
    assert!(folder.run(0, &["fit", "u_t = b", "line.csv", "--sigma", "0.01"]).0.contains("Verdict: found"));
    assert!(
        folder
            .run(0, &["fit", "u_t = b", "line.csv", "--sigma", "0.0001"])
            .0
            .contains("Verdict: approximate")
    );
}

#[test]
fn a_dose_that_nobody_recorded_cuts_the_run() {
    let (folder, level) =
        (Folder::new(), |t: f64| (-0.5 * t).exp() + if t > 5.02 { (2.5 - 0.5 * t).exp() } else { 0.0 });
    folder.write("dosed.csv", series(200, |t| level(t) + ripple(t)));
    let rate = model(&folder, &["u_t = -k*u", "dosed.csv"])["parameters"][0]["value"].as_f64().unwrap();
    assert!((rate - 0.5).abs() < 0.005, "{rate}");
}

#[test]
fn runs_of_five_samples_give_their_law() {
    let (folder, names) = (Folder::new(), Vec::from_iter((1..=12).map(|run| format!("{run}.csv"))));
    for (run, name) in (1..).map(f64::from).zip(&names) {
        let logistic = |t: f64| 1.0 / (1.0 + (1.0 / (0.015 * run * run) - 1.0) * (-12.0 * t).exp());
        folder.write(name, series(5, |t| logistic(t) + ripple(t + run)));
    }
    let args: Vec<&str> = ["discover"].into_iter().chain(names.iter().map(String::as_str)).collect();
    let terms = folder.outcome(&args).model.unwrap().equations.remove(0).terms;
    assert_eq!(terms.iter().map(|term| term.text.as_str()).collect::<Vec<_>>(), ["u", "u^2"]);
    assert!(terms.iter().all(|term| (term.coefficient.value.abs() - 12.0).abs() < 0.3), "{terms:?}");
}
