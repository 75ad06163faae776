//! `epde simulate`.

use serde_json::Value;

use crate::{Folder, repository, series};

fn summary(folder: &Folder, status: i32, args: &[&str]) -> Value {
    serde_json::from_str(&folder.run(status, &[&["simulate", "--json"], args].concat()).0).unwrap()
}

fn errors(summary: &Value) -> Vec<f64> {
    summary["fields"]
        .as_array()
        .unwrap()
        .iter()
        .map(|field| field["relative_error"].as_f64().unwrap())
        .collect()
}

/// The numbers in the last row of a CSV.
fn last_row(csv: &str) -> Vec<f64> {
    csv.lines().last().unwrap().split(',').map(|cell| cell.parse().unwrap()).collect()
}

#[test]
fn half_of_each_noisy_case_forecasts_the_rest() {
    let folder = Folder::new();
    for (file, half, held_out) in [
        ("burgers.npz", 51, 50 * 256),
        ("kdv.npz", 101, 100 * 512),
        ("van-der-pol.csv", 160, 160),
        ("lotka-volterra.csv", 150, 151),
    ] {
        let file = repository(&format!("datasets/{file}"));
        folder.write(
            "half.toml",
            format!("data = {{ files = ['{file}'], window.t = [0, {half}] }}\nnoise.level = 0.025"),
        );
        let summary = summary(&folder, 0, &["half.toml"]);
        assert!(errors(&summary).iter().all(|&error| error < 0.1), "{summary}");
        assert_eq!(summary["fields"][0]["compared"], held_out);
    }
}

#[test]
fn a_forecast_does_not_see_what_it_forecasts() {
    let folder = Folder::new();
    folder.write("a.csv", series(200, f64::sin));
    folder.write("b.csv", series(200, |t| if t > 5.01 { 2.0 * t.sin() } else { t.sin() }));
    let [same, doubled] =
        ["a.csv", "b.csv"].map(|file| errors(&summary(&folder, 0, &["u_tt = -u", file, "--from", "5"]))[0]);
    assert!(same < 1e-6 && (doubled - 0.5).abs() < 1e-6, "{same} {doubled}");

    folder.write("late.toml", "data = { files = ['b.csv'], window.t = [101, 200] }");
    assert!(errors(&summary(&folder, 0, &["u_tt = -u", "late.toml"]))[0] < 1e-6);
}

#[test]
fn a_result_goes_past_its_data_and_on_to_other_data() {
    let (folder, exact) =
        (Folder::with_logistic(), |t: f64, start: f64| 1.0 / (1.0 + (1.0 / start - 1.0) * (-t).exp()));
    folder.run(0, &["discover", "logistic.csv", "--out", "."]);
    let last = last_row(&folder.run(0, &["simulate", "result.json", "--until", "12", "--out", "-"]).0);
    assert!(last[0] == 12.0 && (last[1] - exact(12.0, 1.0 / 51.0)).abs() < 1e-6, "{last:?}");

    folder.write("other.csv", series(100, |t| exact(t, 3.0)));
    assert!(errors(&summary(&folder, 0, &["result.json", "other.csv"]))[0] < 1e-5);

    std::fs::remove_file(folder.path("logistic.csv")).unwrap();
    let args = ["simulate", "result.json", "--initial", "u=0.5", "--until", "1", "--out", "u.csv"];
    folder.run(0, &args);
    assert!((last_row(&folder.read("u.csv"))[1] - exact(1.0, 0.5)).abs() < 1e-6);
    folder.refuses(&args, &["u.csv", "--overwrite"]);
}

#[test]
fn inputs_come_from_a_formula_or_from_data() {
    let folder = Folder::new();
    let args = [
        "simulate",
        "u_t = f - u",
        "--initial",
        "u=0",
        "--forcing",
        "f=sin(t) + cos(t)",
        "--until",
        "2",
        "--out",
        "-",
    ];
    assert!((last_row(&folder.run(0, &args).0)[1] - 2f64.sin()).abs() < 1e-8);

    let rows =
        (0..200).map(|i| 0.05 * f64::from(i)).map(|t| format!("{t},{},{}\n", t.sin(), t.sin() + t.cos()));
    folder.write("driven.csv", "t,u,f\n".to_owned() + &rows.collect::<String>());
    assert!(errors(&summary(&folder, 0, &["u_t = f - u", "driven.csv", "--inputs", "f"]))[0] < 1e-6);
    folder.refuses(
        &["simulate", "u_t = f - u", "driven.csv", "--inputs", "f", "--until", "20"],
        &["--forcing"],
    );
}

#[test]
fn a_typed_field_is_written_and_read_back() {
    let (folder, burgers) = (Folder::new(), "u_t = 0.1*u_xx - u*u_x");
    let typed =
        ["--grid", "x=-8:8:256", "--initial", "u=exp(-(x + 2)^2)", "--until", "10", "--samples", "101"];
    let load =
        |file: std::path::PathBuf| epde::data::files::load(&[file], &Default::default()).unwrap().dataset;
    let reference = load(repository("datasets/burgers.npz").into());
    for file in ["u.npz", "u.csv"] {
        folder.run(0, &[&["simulate", burgers, "--out", file], &typed[..]].concat());
        let gaps = &load(folder.path(file)).runs()[0].values(0) - &reference.runs()[0].values(0);
        assert!(gaps.iter().all(|gap| gap.abs() < 1e-5), "{file}");
    }
    folder.write("part.toml", "data = { files = ['u.npz'], window.x = [100, 150] }");
    let part = summary(&folder, 0, &[burgers, "--config", "part.toml"]);
    assert!(part["boundaries"][0][1] == "data" && errors(&part)[0] < 1e-3, "{part}");
    assert_eq!(summary(&folder, 0, &[burgers, "u.npz"])["boundaries"][0][1], "periodic");
}

#[test]
fn a_blow_up_says_when_and_keeps_what_came_before() {
    let (folder, args) = (Folder::new(), ["u_t = u^2", "--initial", "u=1", "--until", "3", "--out", "u.csv"]);
    assert!((summary(&folder, 2, &args)["halted_at"].as_f64().unwrap() - 1.0).abs() < 1e-6);
    assert!(folder.read("u.csv").contains("\n0.75,"));
    let (_, message) = folder.run(2, &[&["simulate"], &args[..5]].concat());
    assert!(message.contains("blows up at t = 1.00000"), "{message}");
}

#[test]
fn a_shock_is_flagged_when_it_forms() {
    // The steepest slope of sin(x) is -1, so it breaks at t = 1.
    let args =
        ["u_t = -u*u_x", "--grid", "x=0:6.283185307179586:128", "--initial", "u=sin(x)", "--until", "1.5"];
    assert!((summary(&Folder::new(), 0, &args)["unresolved_at"].as_f64().unwrap() - 1.0).abs() < 0.15);

    let decay =
        ["u_t = u_xx", "--grid", "x=0:6.283185307179586:32", "--initial", "u=sin(x)", "--until", "99"];
    assert!(summary(&Folder::new(), 0, &decay)["unresolved_at"].is_null());
}

#[test]
fn what_is_missing_is_named() {
    let folder = Folder::with_logistic();
    for (args, words) in [
        (&["logistic.csv"][..], "no equation"),
        (&["u_t = -u", "--initial", "u=1"], "--until"),
        (&["u_tt = -u", "--initial", "u=1", "--until", "1"], "u_t needs a first value"),
        (&["u_t = u_xx", "--initial", "u=1", "--until", "1"], "--grid"),
        (&["u_t = u_xx", "--grid", "x=0:1", "--until", "1"], "x=0:1:64"),
        (&["u_t = a*u", "logistic.csv"], "unknown name `a`"),
        (&["u_t = u", "logistic.csv", "--initial", "u_t=1"], "forecast.initial"),
        (&["u_t = u", "logistic.csv", "--from", "50"], "within the data"),
        (&["u_t = u", "logistic.csv", "--until", "nan"], "finite"),
        (&["u_t = u", "logistic.csv", "--until", "1e30"], "--samples"),
        (&["u_t = u", "logistic.csv", "--out", "u.txt"], ".csv or .npz"),
    ] {
        folder.refuses(&[&["simulate"], args].concat(), &[words]);
    }
}
