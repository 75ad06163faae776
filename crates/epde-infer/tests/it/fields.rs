//! Fields as they are measured: operators, inputs, flows and few sensors.

use epde_core::Symbols;
use epde_data::{Axis, Dataset, NoiseKind};
use epde_infer::{Inference, Verdict};
use ndarray::{Array1, Array2};

use crate::support::{assert_model, discover, noisy, runs, truth};

type Formula<'a> = &'a dyn Fn(f64, f64) -> f64;

/// Variables on a grid of time and one axis, from their formulas.
fn on_a_line(t: Array1<f64>, x: Array1<f64>, variables: &[(&'static str, Formula)]) -> Dataset {
    let sample =
        |u: &dyn Fn(f64, f64) -> f64| Array2::from_shape_fn((t.len(), x.len()), |(i, j)| u(t[i], x[j]));
    let values = variables.iter().map(|(name, u)| (*name, sample(u).into_dyn())).collect();
    Dataset::on_grid(vec![(Axis::T, t.to_vec()), (Axis::X, x.to_vec())], values).unwrap()
}

/// The first equation as it is shown, with two digits.
fn shown(symbols: &Symbols, inference: &Inference) -> String {
    let equation = &inference.model.as_ref().unwrap().equations[0].equation;
    symbols.equation_compact_with(equation, |_, value| format!("{value:.2}"))
}

#[test]
fn a_laplacian_is_one_term_only_where_the_medium_is_isotropic() {
    for (name, whole) in [("advection-diffusion-2d", true), ("membrane-2d", false)] {
        let data = noisy(name, 0.02, 1);
        let inference = discover(&data);
        assert_model(&data, &inference, truth(name), 0.03);
        assert_eq!(shown(&Symbols::of(&data), &inference).contains("0.50*∇²u"), whole, "{name}");
        assert_eq!(inference.verdict, Verdict::Found, "{name}");
    }
}

#[test]
fn a_noisy_squared_slope_leaves_no_constant() {
    let data = noisy("kpz", 0.3, 4);
    assert_model(&data, &discover(&data), truth("kpz"), 0.1);
}

#[test]
fn the_velocity_alone_gives_the_equations_of_a_flow() {
    let data = noisy("navier-stokes", 0.02, 2).window(Axis::T, 0..24).unwrap();
    let mut symbols = Symbols::of(&data);
    let mut runs = runs(&data);
    symbols.variables.pop();
    runs[0].values.pop();
    let inference = epde_infer::discover(&symbols, &runs, &Default::default(), &()).unwrap();
    assert_model(&data, &inference, truth("navier-stokes"), 0.03);
    assert_eq!(inference.verdict, Verdict::Found);
    assert!(inference.front.contains(inference.model.as_ref().unwrap()));
}

#[test]
fn a_few_sensors_or_a_few_snapshots_are_enough() {
    let wave = |rhythm: f64, t: f64, x: f64| {
        let k = (rhythm / 1.6).sqrt();
        (-k * x).exp() * (rhythm * t - k * x).cos()
    };
    let rod = on_a_line(
        Array1::linspace(0.0, 40.0, 400),
        Array1::linspace(0.0, 2.0, 5),
        &[("u", &|t, x| wave(0.5, t, x) + wave(1.3, t, x))],
    );
    let plate = on_a_line(
        Array1::linspace(0.0, 0.5, 4),
        Array1::linspace(0.0, 12.0, 300),
        &[("u", &|t, x| {
            [0.6_f64, 1.1, 1.7].iter().map(|k| (-0.8 * k * k * t).exp() * (k * x + k * k).sin()).sum()
        })],
    );
    for data in [rod, plate].map(|data| data.with_noise(NoiseKind::Rms, 0.01, 5)) {
        assert_model(&data, &discover(&data), &["u_t = 0.8*u_xx"], 0.03);
    }
}

/// It prints each problem's verdict and the largest error of a coefficient.
#[test]
#[ignore = "it takes half a minute"]
fn mdbench_is_right_at_ten_percent_of_noise() {
    let mut wrong = Vec::new();
    for problem in epde_catalogue::mdbench() {
        let clean = problem.dataset();
        for seed in 0..3 {
            let data = clean.clone().with_noise(NoiseKind::Rms, 0.1, seed);
            let (symbols, inference) = (Symbols::of(&data), discover(&data));
            let found = inference.model.iter().flat_map(|model| &model.equations).map(|e| &e.equation);
            let error = |(found, text): (&epde_core::Equation, &&str)| {
                let truth = symbols.parse_equation(text).unwrap();
                let errors =
                    truth.rhs.iter().map(|(b, term)| (found.coefficient(term).unwrap() / b - 1.0).abs());
                if found.structure() == truth.structure() {
                    errors.fold(0.0, f64::max)
                } else {
                    f64::INFINITY
                }
            };
            let error = found.clone().zip(problem.truth).map(error).reduce(f64::max).unwrap_or(f64::INFINITY);
            println!("{:24} seed {seed}: {:?}, {:.1}%", problem.name, inference.verdict, 100.0 * error);
            wrong.extend(found.filter(|_| error > 0.05).map(|e| symbols.with_pressure().equation_text(e)));
            wrong.extend(inference.model.is_none().then(|| problem.name.to_owned()));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
