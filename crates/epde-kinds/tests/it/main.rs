//! The three kinds, on data that their own forecasts make once those agree with closed forms.

mod delays;
mod maps;
mod stochastic;

use epde_core::{Equation, Expr, Jet, Scorer, Symbols, TokenFamily};
use epde_data::{Axis, Dataset, GridRun, NoiseKind};
use epde_infer::proposers::Beam;
use epde_infer::{InferError, Inference, Method, Options, Scoring, infer};
use epde_kinds::Kind;
use epde_kinds::forecast::{Forecast, Paths};

const METHOD: Method = Method {
    proposer: &Beam,
    forms: None,
    scoring: Scoring::Whitened,
    listed: true,
    order: None,
    revises: true,
};

fn symbols() -> Symbols {
    Symbols { axes: vec![Axis::T], variables: vec!["u".into()], fields: 1 }
}

fn times(count: u32, step: f64) -> Vec<f64> {
    (0..count).map(|i| step * f64::from(i)).collect()
}

fn law(text: &str) -> Equation {
    symbols().parse_equation(text).unwrap()
}

/// The forecast from a constant history.
fn solved(text: &str, start: f64, times: &[f64]) -> Paths {
    let (symbols, equations, formulas) = (&symbols(), &[law(text)], &[(Jet::of(0), Expr::from(start))]);
    let kind = Kind::of(equations).unwrap();
    Forecast { symbols, equations, kind, times, data: None, formulas, seed: 1, cancelled: &|| false }
        .solve()
        .unwrap()
}

/// A run with noise of this share of its root mean square.
fn measured(times: &[f64], values: &[f64], noise: f64) -> Vec<GridRun> {
    let data = Dataset::series(times.to_vec(), [("u", values.to_vec())]).unwrap().with_noise(
        NoiseKind::Rms,
        noise,
        2,
    );
    data.runs().iter().filter_map(|run| run.as_grid().cloned()).collect()
}

/// White noise around a level, which rises too little to show.
fn white(times: &[f64]) -> Vec<GridRun> {
    measured(times, &Vec::from_iter(times.iter().map(|t| 1.0 + 1e-6 * t)), 0.5)
}

fn search(kind: &(impl Scorer + TokenFamily), runs: &[GridRun]) -> Result<Inference, InferError> {
    let options =
        Options { max_order: [Some(1), None, None, None], families: vec![kind], ..Options::default() };
    infer(&symbols(), runs, Method { scoring: Scoring::Own(kind), ..METHOD }, &options, &())
}

/// The model has the terms of a law, with each coefficient within four standard errors.
fn assert_recovers(inference: &Inference, text: &str) {
    let (found, law) = (&inference.model.as_ref().expect("there is a model").equations[0], law(text));
    assert_eq!(found.equation.structure(), law.structure(), "{}", symbols().equation_text(&found.equation));
    for ((value, term), error) in found.equation.rhs.iter().zip(&found.errors) {
        assert!((value - law.coefficient(term).unwrap()).abs() < 4.0 * error, "{value} ± {error}");
    }
}
