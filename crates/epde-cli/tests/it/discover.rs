use epde::{Axis, Stop, Verdict};

use crate::{BURGERS, Folder, LOGISTIC, Law, assert_recommends, repository, series, states};

const KDV: Law = &[("u_t", -1.0), ("u_xxx", -1.0), ("u*u_x", -6.0)];
const VAN_DER_POL: Law = &[("u_tt", -1.0), ("u", -1.0), ("u_t", 0.2), ("u^2*u_t", -0.2)];
const PREY: Law = &[("u_t", -1.0), ("u", 20.0), ("u*v", -20.0)];
const PREDATOR: Law = &[("v_t", -1.0), ("v", -20.0), ("u*v", 20.0)];
const CASES: [(&str, &str, &[Law]); 4] = [
    ("burgers", "npz", &[BURGERS]),
    ("kdv", "npz", &[KDV]),
    ("van-der-pol", "csv", &[VAN_DER_POL]),
    ("lotka-volterra", "csv", &[PREY, PREDATOR]),
];

#[test]
fn the_default_recommends_each_true_equation() {
    for (name, extension, laws) in CASES {
        let file = repository(&format!("datasets/{name}.{extension}"));
        assert_recommends(&Folder::new().outcome(&["discover", &file]), laws);
    }
}

#[test]
fn the_papers_experiments_have_the_truth_on_their_front() {
    for (name, _, laws) in CASES {
        let outcome = Folder::new().outcome(&["discover", &repository(&format!("configs/{name}.toml"))]);
        assert!(outcome.front.iter().any(|model| states(model, laws)), "{name}");
        assert_eq!(outcome.verdict, Verdict::Approximate);
        assert_eq!(outcome.search.preprocessor.as_deref(), Some("chebyshev"));
        assert_eq!(outcome.search.fitness, "discrepancy");
    }
}

#[test]
fn the_integrator_finds_each_true_equation_and_counts_its_solves() {
    for (name, _, laws) in [CASES[0], CASES[2], CASES[3]] {
        let config = repository(&format!("configs/{name}.toml"));
        let outcome = Folder::new().outcome(&["discover", &config, "--fitness", "integrator"]);
        assert_recommends(&outcome, laws);
        let solves = outcome.search.solves.unwrap();
        assert!(solves.tried - solves.failed >= outcome.front.len(), "{name}");
    }
}

#[cfg(feature = "neural")]
#[test]
fn the_network_finds_the_ordinary_equations_under_noise() {
    for (name, _, laws) in [CASES[2], CASES[3]] {
        let folder = Folder::new();
        let config = std::fs::read_to_string(repository(&format!("configs/{name}-ann.toml"))).unwrap();
        let config = config.replace("../datasets", &repository("datasets"));
        folder.write("noisy.toml", config + "[noise]\nlevel = 0.002\n");
        let outcome = folder.outcome(&["discover", "noisy.toml"]);
        assert_eq!(outcome.search.preprocessor.as_deref(), Some("ann"));
        assert!(outcome.front.iter().any(|model| states(model, laws)), "{name}");
    }
}

#[cfg(feature = "neural")]
#[test]
fn the_pinn_finds_a_law_on_any_number_of_threads() {
    let folder = Folder::with_logistic();
    let run =
        |threads| folder.outcome(&["discover", "logistic.csv", "--fitness", "pinn", "--threads", threads]);
    let outcome = run("1");
    assert_recommends(&outcome, &[LOGISTIC]);
    assert!(outcome.search.solves.unwrap().tried >= outcome.front.len());
    assert_eq!(outcome, run("3"));
}

#[test]
fn threads_do_not_change_a_byte() {
    let folder = Folder::new();
    folder.write("noise.toml", "noise.level = 0.01");
    for file in ["datasets/burgers.npz", "datasets/lotka-volterra.csv"].map(repository) {
        for flags in [["--config", "noise.toml"], ["--preset", "paper"]] {
            let json = |threads| {
                folder
                    .run(
                        0,
                        &[&["discover", &file, "--json", "--seed", "5", "--threads", threads], &flags[..]]
                            .concat(),
                    )
                    .0
            };
            let one = json("1");
            assert!(one == json("2") && one == json("8"), "{file} {flags:?}");
        }
    }
}

#[test]
fn the_table_shows_the_model_its_errors_and_the_verdict() {
    let (stdout, _) = Folder::with_logistic().run(0, &["discover", "logistic.csv"]);
    for part in ["Pareto front", "\n  *  ", "Recommended model:\n\n    u_t = ", " ± ", "Verdict: found."] {
        assert!(stdout.contains(part), "no {part:?} in\n{stdout}");
    }
}

#[test]
fn no_model_is_status_one_with_advice() {
    let folder = Folder::new();
    folder.write("noise.csv", series(400, |t| (t * t * 12_989.8).sin()));
    let (stdout, _) = folder.run(1, &["discover", "noise.csv"]);
    assert!(stdout.contains("Verdict: none.") && stdout.contains("What to try next"), "{stdout}");
    let json: serde_json::Value =
        serde_json::from_str(&folder.run(1, &["discover", "noise.csv", "--json"]).0).unwrap();
    assert!(json["verdict"] == "none" && json["model"].is_null() && json["front"].is_array());
}

#[test]
fn paths_are_relative_to_the_toml_and_flags_win() {
    let folder = Folder::with_logistic();
    folder.write(
        "configs/a.toml",
        "data = { files = ['../logistic.csv'], fields = ['w=u'], window = { t = [10, 160] } }
         preprocessor = { name = 'chebyshev', window = 11 }
         tokens.max_order = { t = 2 }
         search = { seed = 3, max_terms = 4 }
         output.dir = 'results'",
    );
    let flags = ["--fields", "u", "--seed", "9", "--max-order", "t=1", "--preprocessor", "chebyshev"];
    let outcome = folder.outcome(&[&["discover", "configs/a.toml"], &flags[..]].concat());
    assert_recommends(&outcome, &[LOGISTIC]);
    let settings = &outcome.settings;
    assert_eq!((settings.search.seed, settings.search.max_terms), (9, Some(4)));
    assert_eq!(settings.tokens.max_order[&Axis::T], 1);
    assert!(
        matches!(settings.preprocessor, Some(epde::config::Preprocessor::Chebyshev(c)) if c.window == 11)
    );
    assert_eq!((outcome.data.runs[0].points, outcome.search.stop), (150, Stop::Completed));
    assert!(folder.path("configs/results/report.html").exists());
}

#[test]
fn a_result_repeats_its_run_and_is_not_replaced_unasked() {
    let folder = Folder::with_logistic();
    folder.write("noise.toml", "noise = { level = 0.01, kind = 'rms' }");
    let args = ["discover", "logistic.csv", "noise.toml", "--axes", "t=t", "--seed", "4", "--out", "out"];
    folder.run(0, &args);
    let first = folder.read("out/result.json");
    assert_eq!(folder.run(0, &["discover", "out/result.json", "--json"]).0, first);

    let again = ["discover", "logistic.csv", "--out", "out"];
    folder.refuses(&again, &["result.json", "--overwrite"]);
    assert_eq!(folder.read("out/result.json"), first);
    folder.run(0, &[&again[..], &["--overwrite"]].concat());
    assert_ne!(folder.read("out/result.json"), first);
}

#[test]
fn the_papers_baselines_recommend_each_true_equation() {
    for (name, _, laws) in CASES {
        assert_recommends(
            &Folder::new().outcome(&["sindy", &repository(&format!("configs/{name}.toml"))]),
            laws,
        );
    }
}

#[test]
fn the_evidence_gives_the_seven_terms_of_lorenz_and_repeats() {
    let folder = Folder::new();
    let outcome = folder.outcome(&["sindy", &repository("configs/lorenz-evidence.toml"), "--out", "."]);
    let equations = &outcome.model.as_ref().unwrap().equations;
    let terms: Vec<Vec<_>> =
        equations.iter().map(|e| e.terms.iter().map(|term| &term.text).collect()).collect();
    assert_eq!(terms, [&["x", "y"][..], &["x", "y", "x*z"], &["z", "x*y"]]);
    assert!((equations[1].terms[0].coefficient.value - 28.0).abs() < 0.3);
    assert_eq!(
        folder.run(0, &["sindy", "result.json", "--json", "--threads", "1"]).0,
        folder.read("result.json")
    );
}
