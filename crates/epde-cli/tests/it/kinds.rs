//! Delays, maps and stochastic laws.

use epde::config::Kind;
use epde::{Outcome, Verdict};

use crate::{Folder, assert_recommends};

/// Unit normal values, by Box and Muller's rule from a linear congruential generator.
fn normal(count: usize) -> Vec<f64> {
    let mut state = 7_u64;
    let mut uniform = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        ((state >> 11) + 1) as f64 / 2_f64.powi(53)
    };
    (0..count).map(|_| (-2.0 * uniform().ln()).sqrt() * (std::f64::consts::TAU * uniform()).cos()).collect()
}

/// A folder whose `data.csv` holds these values of `u` at even steps, with noise of this deviation.
fn folder(step: f64, values: &[f64], noise: f64) -> Folder {
    let row = |((u, z), i): ((&f64, f64), u32)| format!("{},{}\n", step * f64::from(i), u + noise * z);
    let rows: String = values.iter().zip(normal(values.len())).zip(0..).map(row).collect();
    let folder = Folder::new();
    folder.write("data.csv", format!("t,u\n{rows}"));
    folder
}

/// u_t = u - u*u(t - 1.73) up to t = 32, by the trapezoidal rule for the logarithm.
fn delayed() -> Folder {
    let mut u = vec![0.2_f64; 1731];
    for i in 0..32_000 {
        u.push(u[i + 1730] * (1e-3 * (1.0 - u[i].midpoint(u[i + 1]))).exp());
    }
    folder(0.08, &Vec::from_iter(u.into_iter().skip(1730).step_by(80)), 0.01)
}

/// u(t + 1) = 3.8*u - 3.8*u^2.
fn map() -> Folder {
    let orbit = std::iter::successors(Some(0.3), |u| Some(3.8 * u * (1.0 - u)));
    folder(1.0, &Vec::from_iter(orbit.take(300)), 0.002)
}

/// u_t = 3 - 1.5*u + 0.4*noise(1), by its exact transitions.
fn trap() -> Folder {
    let (decay, mut u) = ((-1.5 * 0.05_f64).exp(), 2.0);
    let step = |z: f64| {
        u = 2.0 + decay * (u - 2.0) + 0.4 * ((1.0 - decay * decay) / 3.0).sqrt() * z;
        u
    };
    folder(0.05, &Vec::from_iter(normal(6000).into_iter().map(step)), 0.0)
}

/// Fits an equation into `fit/`, and checks that each parameter is within four standard errors of its truth.
#[track_caller]
fn assert_fits(folder: &Folder, equation: &str, truths: &[(&str, f64)]) -> Outcome {
    let outcome = folder.outcome(&["fit", equation, "data.csv", "--out", "fit"]);
    for (name, truth) in truths {
        let own =
            outcome.model.iter().flat_map(|model| &model.parameters).find(|own| own.name == *name).unwrap();
        let (value, error) = (own.value, own.standard_error.unwrap());
        assert!((value - truth).abs() < 4.0 * error && error < 0.1 * truth, "{name} = {value} ± {error}");
    }
    outcome
}

/// The summary of the first field, in a forecast from the last fit.
fn forecast(folder: &Folder, flags: &[&str]) -> serde_json::Value {
    let (summary, _) = folder.run(0, &[&["simulate", "fit/result.json", "--json"], flags].concat());
    serde_json::from_str::<serde_json::Value>(&summary).unwrap()["fields"][0].take()
}

#[test]
fn the_default_finds_a_delay() {
    let model = delayed().outcome(&["discover", "data.csv"]).model.unwrap();
    let [growth, crowding] = &model.equations[0].terms[..] else { panic!("{model}") };
    assert!(growth.text == "u" && crowding.text.starts_with("u*u(t - "), "{model}");
    assert!((crowding.constants[0].value - 1.73).abs() < 0.01, "{model}");
}

#[test]
fn a_delay_is_fitted_and_solved_from_its_history() {
    let folder = delayed();
    let outcome = assert_fits(&folder, "u_t = r*u*(1 - u(t - d)/K)", &[("r", 1.0), ("d", 1.73), ("K", 1.0)]);
    let sigma = outcome.data.variables[0].noise.as_ref().unwrap().sigma.unwrap();
    assert!((sigma / 0.01 - 1.0).abs() < 0.2, "{sigma}");
    assert!(forecast(&folder, &[])["rms_error"].as_f64().unwrap() < 0.03);
    folder.refuses(&["simulate", "fit/result.json", "--from", "1"], &["lack that history", "--from"]);
}

#[test]
fn a_delay_must_fit_in_the_record() {
    delayed().refuses(&["fit", "u_t = a*u(t - 50)", "data.csv"], &["delay of 50", "lasts 32"]);
}

#[test]
fn a_map_is_found_by_both_searches() {
    for command in ["discover", "sindy"] {
        let outcome = map().outcome(&[command, "data.csv", "--kind", "map"]);
        assert_recommends(&outcome, &[&[("u(t + 1)", -1.0), ("u", 3.8), ("u^2", -3.8)]]);
    }
}

#[test]
fn a_map_is_fitted_and_iterated() {
    let folder = map();
    assert_fits(&folder, "u(t + 1) = r*u*(1 - u)", &[("r", 3.8)]);
    let summary = forecast(&folder, &["--until", "3"]);
    assert!(summary["compared"] == 3 && summary["rms_error"].as_f64().unwrap() < 0.03, "{summary}");
}

#[test]
fn a_map_needs_even_steps() {
    let folder = map();
    let kept =
        folder.read("data.csv").lines().filter(|row| !row.starts_with("17,")).collect::<Vec<_>>().join("\n");
    folder.write("data.csv", kept);
    folder.refuses(&["discover", "data.csv", "--kind", "map"], &["even steps", "t = 16"]);
}

#[test]
fn a_stochastic_law_is_found() {
    let model = trap().outcome(&["discover", "data.csv", "--kind", "stochastic"]).model.unwrap();
    assert_eq!(
        Vec::from_iter(model.equations[0].terms.iter().map(|term| &term.text)),
        ["1", "u", "noise(1)"]
    );
}

#[test]
fn a_stochastic_law_is_fitted_and_gives_a_seeded_ensemble() {
    let folder = trap();
    assert_fits(&folder, "u_t = -k*(u - m) + sqrt(2*D)*noise(1)", &[("k", 1.5), ("m", 2.0), ("D", 0.08)]);
    let ensemble = &forecast(&folder, &[])["ensemble"];
    let number = |key: &str| ensemble[key].as_f64().unwrap();
    assert!((number("in_band") - 0.95).abs() < 0.03 && number("distribution_distance") < 0.05, "{ensemble}");
    assert!((1.5 * number("model_correlation_time") - 1.0).abs() < 0.3, "{ensemble}");

    let paths = |seed| {
        folder.run(0, &["simulate", "fit/result.json", "--until", "2", "--seed", seed, "--out", "-"]).0
    };
    assert!(paths("1").starts_with("t,u,u_low,u_high,u_path\n"));
    assert!(paths("1") == paths("1") && paths("1") != paths("2"));
}

/// The default's result, whatever its verdict.
fn default(folder: &Folder) -> Outcome {
    let output = folder.command(&["discover", "data.csv", "--json"]).output().unwrap();
    Outcome::from_json(std::str::from_utf8(&output.stdout).unwrap()).unwrap()
}

#[test]
fn the_default_names_the_kind_that_the_data_resemble() {
    let cubic = std::iter::successors(Some(0.3_f64), |u| Some(2.7 * u - u.powi(3)));
    for folder in [map(), folder(1.0, &Vec::from_iter(cubic.take(400)), 0.03)] {
        assert_eq!(default(&folder).search.resembles, Some(Kind::Map));
    }
    assert!(trap().run(1, &["discover", "data.csv"]).0.contains("try --kind stochastic"));
}

#[test]
fn white_noise_and_a_smoothed_random_series_have_no_law_of_any_kind() {
    let bell =
        |window: &[f64]| window.iter().zip(-20..).map(|(z, k)| z * (-f64::from(k * k) / 60.0).exp()).sum();
    let smoothed: Vec<f64> = normal(840).windows(41).map(bell).collect();
    let (white, smoothed) = (folder(0.1, &[0.0; 800], 1.0), folder(0.1, &smoothed, 0.0));
    for folder in [&white, &smoothed] {
        let outcome = default(folder);
        assert_eq!((outcome.verdict, outcome.search.resembles), (Verdict::None, None));
        folder.run(1, &["discover", "data.csv", "--kind", "stochastic"]);
    }
    white.run(1, &["discover", "data.csv", "--kind", "map"]);
}
