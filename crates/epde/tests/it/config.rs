use std::path::Path;

use epde::config::{Preprocessor, json_schema, reference_page};
use epde::{Discovery, Experiment};

use crate::oscillator;

#[test]
fn generated_docs_are_fresh() {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs");
    for (name, text) in [("configuration.md", reference_page()), ("experiment.schema.json", json_schema())] {
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(docs.join(name), &text).unwrap();
        }
        let fresh = std::fs::read_to_string(docs.join(name)).unwrap() == text;
        assert!(fresh, "docs/{name} is stale; run this test with UPDATE_DOCS=1");
    }
}

#[test]
fn the_template_is_the_default_and_every_example_in_it_parses() {
    let template = Experiment::default().to_commented_toml().unwrap();
    assert_eq!(Experiment::from_toml(&template).unwrap(), Experiment::default());

    let full = Experiment::from_toml(&template.replace("\n# ", "\n")).unwrap();
    assert_eq!(full.tokens.custom[0].constants["k"], [0.1, 2.0]);
    assert_eq!(Experiment::from_toml(&full.to_commented_toml().unwrap()).unwrap(), full);
}

#[test]
fn every_preprocessor_has_one_name() {
    for preprocessor in Preprocessor::all() {
        let text = format!("[preprocessor]\nname = '{}'", preprocessor.name());
        assert_eq!(Experiment::from_toml(&text).unwrap().preprocessor, Some(preprocessor));
    }
}

#[test]
fn slips_get_a_suggestion() {
    for (text, expected) in [
        ("[serach]", "did you mean `search`?"),
        ("[search]\ntime-limit = 3", "did you mean `time_limit`?"),
        ("seed = 3", "`seed` belongs under [search]"),
        ("[search]\npreset = 'papre'", "did you mean `paper`?"),
        ("[preprocessor]\nname = 'chebyshev'\nwindwo = 5", "did you mean `window`?"),
        ("[preprocessor]\nname = 'spline'\naccuracy = 5", "unknown field `accuracy`"),
        ("[preprocessor]\nname = 'wavelet'", "`finite-difference`, `chebyshev`, `spectral`, `spline`"),
        ("[[tokens.custom]]\nexpresion = 'u'", "did you mean `expression`?"),
    ] {
        let message = Experiment::from_toml(text).unwrap_err().to_string();
        assert!(message.contains(expected), "{text}: {message}");
    }
}

#[test]
fn a_setting_out_of_range_is_named() {
    let loaded = epde::data::files::Loaded { dataset: oscillator(0.0), notes: Vec::new() };
    for (text, expected) in [
        ("search.time_limit = nan", "search.time_limit"),
        ("search.time_limit = -1", "search.time_limit"),
        ("search.time_limit = inf", "search.time_limit"),
        ("search.threads = 0", "search.threads"),
        ("search.max_terms = 0", "search.max_terms"),
        ("tokens.max_order = { t = 99 }", "tokens.max_order.t"),
        ("tokens.max_order = { x = 1 }", "no axis x"),
        ("tokens.frequencies = [nan, 1]", "tokens.frequencies"),
        ("tokens.frequencies = [2, 1]", "tokens.frequencies"),
        ("tokens.custom = [{ expression = 'exp(k*u)', constants = { k = [0, nan] } }]", "range of `k`"),
        ("preprocessor = { name = 'chebyshev', smoothing = nan }", "`smoothing` is NaN"),
        ("search.preset = 'paper'\nevolution.sparsity = [nan, 1]", "sparsity"),
        ("search.preset = 'paper'\nevolution.population = 0", "population"),
        ("fit = { candidates = ['u_t = sin(a*u)'], start = { a = nan } }", "fit.start.a"),
        ("fit = { candidates = ['u_t = sin(a*u)'], start = { b = 1 } }", "`b`"),
    ] {
        let experiment = Experiment::from_toml(text).unwrap();
        let message = Discovery::of_experiment(experiment, &loaded).run().unwrap_err().to_string();
        assert!(message.contains(expected), "{text}: {message}");
    }
    let noisy = Experiment::from_toml("data.files = ['a.csv']\nnoise.level = nan").unwrap();
    assert!(noisy.load().unwrap_err().to_string().contains("`noise.level` is NaN"));
}
