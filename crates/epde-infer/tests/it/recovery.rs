//! The true equation, and the right verdict.

use epde_core::Symbols;
use epde_data::{Axis, Dataset};
use epde_infer::{Options, Verdict};
use ndarray::Array2;

use crate::support::{assert_model, discover, noisy, normals, runs, truth};

#[test]
fn clean_data_give_their_equations_to_five_digits() {
    for name in ["burgers", "kdv", "van-der-pol", "lotka-volterra", "rossler", "swift-hohenberg", "helmholtz"]
    {
        let data = noisy(name, 0.0, 0);
        let inference = discover(&data);
        assert_model(&data, &inference, truth(name), 1e-4);
        assert_eq!(inference.verdict, Verdict::Found, "{name}");
    }
}

#[test]
fn five_percent_of_noise_leaves_no_doubt() {
    for name in ["burgers", "kdv", "lotka-volterra"] {
        let data = noisy(name, 0.05, 1);
        let inference = discover(&data);
        assert_model(&data, &inference, truth(name), 0.03);
        assert_eq!(inference.verdict, Verdict::Found, "{name}");
        assert!(inference.front.contains(inference.model.as_ref().unwrap()));
    }
}

#[test]
fn fields_survive_noise_as_strong_as_the_signal() {
    for name in ["kdv", "telegraph", "dispersive-sivashinsky"] {
        let data = noisy(name, 1.0, 2);
        assert_model(&data, &discover(&data), truth(name), 0.15);
    }
}

#[test]
fn the_wide_pool_finds_functions_and_coordinates() {
    let pendulum = noisy("damped-pendulum", 0.01, 3);
    assert_model(&pendulum, &discover(&pendulum), &["u_tt = -3.2*sin(0.999*u) - 0.25*u_t"], 0.01);
    for name in ["forced-oscillator", "bessel", "saturating-harvest", "fokker-planck"] {
        let data = noisy(name, 0.01, 3);
        assert_model(&data, &discover(&data), truth(name), 0.05);
    }
}

/// The exact solution of the inviscid equation: a fan of slope 1/(1 + t) that ends in a shock.
#[test]
fn a_shock_gets_no_viscosity() {
    let (t, x): (Vec<f64>, Vec<f64>) =
        (0..200).map(|i| (f64::from(i) * 0.015, f64::from(i) * 0.0125 - 0.2)).unzip();
    let mut noise = normals(4);
    let u = Array2::from_shape_fn((200, 200), |(i, j)| {
        let inside = (0.0..(1.0 + t[i]).sqrt()).contains(&x[j]);
        f64::from(u8::from(inside)) * x[j] / (1.0 + t[i]) + 0.05 * noise()
    });
    let data = Dataset::on_grid(vec![(Axis::T, t), (Axis::X, x)], vec![("u", u.into_dyn())]).unwrap();
    assert_model(&data, &discover(&data), &["u_t = -u*u_x"], 0.02);
}

#[test]
fn laws_outside_the_pool_are_not_called_found() {
    for name in ["mackey-glass", "switched-oscillator", "fractional-burgers"] {
        assert_ne!(discover(&noisy(name, 0.01, 5)).verdict, Verdict::Found, "{name}");
    }
}

#[test]
fn noise_alone_has_no_law() {
    let t: Vec<f64> = (0..600).map(f64::from).collect();
    for seed in 0..5 {
        let white: Vec<f64> = std::iter::repeat_with(normals(seed)).take(600).collect();
        let walk =
            white.iter().scan(0.0, |sum, step| Some(*sum + step).inspect(|next| *sum = *next)).collect();
        for values in [white, walk] {
            let inference = discover(&Dataset::series(t.clone(), [("u", values)]).unwrap());
            assert_eq!((inference.verdict, inference.model), (Verdict::None, None), "seed {seed}");
        }
    }
}

/// Sampled so finely that neighbours are merged, and so long that the wide search reads an excerpt.
#[test]
fn a_long_dense_series_uses_all_its_samples() {
    let (t, mut noise): (Vec<f64>, _) = ((0..200_000).map(|i| f64::from(i) * 0.01).collect(), normals(6));
    let u = t.iter().map(|t| (-0.001 * t).exp() * (2.0 * t).cos() + 0.05 * noise()).collect();
    let data = Dataset::series(t, [("u", u)]).unwrap();
    let inference = discover(&data);
    assert_model(&data, &inference, &["u_tt = -4.000001*u - 0.002*u_t"], 0.01);
    assert_eq!(inference.noise[0].used + inference.noise[0].outliers, 200_000);
    assert!((inference.noise[0].sigma / 0.05 - 1.0).abs() < 0.02);
}

#[test]
fn judging_prefers_the_truth_to_a_shorter_and_a_longer_equation() {
    let data = noisy("double-well", 0.02, 7);
    let symbols = Symbols::of(&data);
    let texts = ["u_tt = u + u^3", "u_tt = u + u^3 + u_t", "u_tt = u + u^2 + u^3 + u_t"];
    let systems = texts.map(|text| epde_infer::conformance::model(&symbols, text));
    let inference = epde_infer::judge(
        &symbols,
        &runs(&data),
        &systems,
        epde_infer::Scoring::Whitened,
        &Options::default(),
        &(),
    )
    .unwrap();
    assert_model(&data, &inference, truth("double-well"), 0.02);
}
