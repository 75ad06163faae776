use epde_core::Symbols;
use epde_data::{Dataset, GridRun, NoiseKind, Run};
use epde_infer::{Inference, Options};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

/// A catalogue problem with noise of this share of each field's root mean square.
pub fn noisy(name: &str, level: f64, seed: u64) -> Dataset {
    epde_catalogue::by_name(name).unwrap().dataset().with_noise(NoiseKind::Rms, level, seed)
}

pub fn truth(name: &str) -> &'static [&'static str] {
    epde_catalogue::by_name(name).unwrap().truth
}

pub fn runs(data: &Dataset) -> Vec<GridRun> {
    data.runs().iter().map(|run| run.as_grid().unwrap().clone()).collect()
}

pub fn discover(data: &Dataset) -> Inference {
    discover_with(data, &Options::default())
}

pub fn discover_with(data: &Dataset, options: &Options) -> Inference {
    epde_infer::discover(&Symbols::of(data), &runs(data), options, &()).unwrap()
}

/// The dataset with each run changed.
pub fn changed(data: &Dataset, mut change: impl FnMut(&mut GridRun)) -> Dataset {
    let mut runs = runs(data);
    runs.iter_mut().for_each(&mut change);
    Dataset::new(data.axes().to_vec(), data.variables().to_vec(), runs.into_iter().map(Run::Grid).collect())
        .unwrap()
}

pub fn normals(seed: u64) -> impl FnMut() -> f64 {
    let mut rng = StdRng::seed_from_u64(seed);
    move || rng.sample(StandardNormal)
}

/// Asserts that the model has exactly these terms, with coefficients within a relative tolerance.
#[track_caller]
pub fn assert_model(data: &Dataset, inference: &Inference, truth: &[&str], tolerance: f64) {
    let (symbols, model) = (Symbols::of(data), inference.model.as_ref().expect("a model"));
    assert_eq!(model.equations.len(), truth.len());
    for (estimate, text) in model.equations.iter().zip(truth) {
        let (found, truth) = (&estimate.equation, symbols.parse_equation(text).unwrap());
        let close = |a: f64, b: f64| (a / b - 1.0).abs() <= tolerance;
        let holds = |(b, term): &(f64, epde_core::Term)| {
            found.rhs.iter().any(|(own, other)| {
                let constants = other.constants().into_iter().zip(term.constants()).all(|(a, b)| close(a, b));
                other.with_constants(&term.constants()) == *term && constants && close(*own, *b)
            })
        };
        let same =
            found.lhs == truth.lhs && found.rhs.len() == truth.rhs.len() && truth.rhs.iter().all(holds);
        assert!(same, "found {}, and the truth is {text}", symbols.equation_text(found));
    }
}
