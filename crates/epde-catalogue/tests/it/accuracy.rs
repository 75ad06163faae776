//! The integrators against closed forms and conserved quantities.

use epde_catalogue::by_name;
use epde_data::GridRun;
use ndarray::{Array1, Axis};

fn first_run(name: &str) -> GridRun {
    by_name(name).unwrap().dataset().runs()[0].as_grid().unwrap().clone()
}

fn assert_near(pairs: impl IntoIterator<Item = (f64, f64)>, tolerance: f64) {
    for (found, exact) in pairs {
        assert!((found - exact).abs() < tolerance, "{found} is not {exact}");
    }
}

fn assert_series(name: &str, exact: impl Fn(f64) -> f64) {
    let run = first_run(name);
    assert_near(run.values[0].iter().zip(run.grid.coordinates(0)).map(|(&u, &t)| (u, exact(t))), 1e-11);
}

/// Checks that the mean of `u^power` over space stays as it starts.
fn assert_conserves(name: &str, power: i32, tolerance: f64) {
    let means = first_run(name).values[0].powi(power).mean_axis(Axis(1)).unwrap();
    assert_near(means.iter().map(|&mean| (mean, means[0])), tolerance);
}

#[test]
fn ordinary_equations_match_their_closed_forms() {
    assert_series("logistic", |t| 6.0 / (1.0 + 29.0 * (-0.9 * t).exp()));
    let (decay, frequency) = (0.175, (4.5 - 0.175 * 0.175_f64).sqrt());
    assert_series("damped-oscillator", |t| {
        2.0 * (-decay * t).exp() * ((frequency * t).cos() + decay / frequency * (frequency * t).sin())
    });
}

#[test]
fn lotka_volterra_keeps_its_first_integral() {
    let run = first_run("lotka-volterra");
    let integral = &run.values[0] + &run.values[1] - (&run.values[0] * &run.values[1]).ln();
    assert_near(integral.iter().map(|&value| (value, 6.0 - 8.0_f64.ln())), 1e-10);
}

/// The Cole-Hopf solution is a weighted mean of (x − y)/t over the whole line.
#[test]
fn burgers_matches_the_cole_hopf_solution() {
    let (viscosity, step) = (0.1, 0.01);
    let start = |y: f64| (-((y + 10.0).rem_euclid(16.0) - 8.0).powi(2)).exp();
    let ys = Array1::range(-24.0, 24.0, step);
    let mut mass = ys.mapv(|y| step / 6.0 * (start(y - step) + 4.0 * start(y - step / 2.0) + start(y)));
    mass.accumulate_axis_inplace(Axis(0), |before, here| *here += before);

    let run = first_run("burgers");
    for snapshot in [5, 30, 100] {
        let t = run.grid.coordinates(0)[snapshot];
        let exact = |&x: &f64| {
            let slopes = (x - &ys) / t;
            let weights = (-(slopes.pow2() * (t / 2.0) + &mass) / (2.0 * viscosity)).exp();
            weights.dot(&slopes) / weights.sum()
        };
        let found = run.values[0].index_axis(Axis(0), snapshot);
        assert_near(found.iter().copied().zip(run.grid.coordinates(1).iter().map(exact)), 1e-8);
    }
}

#[test]
fn conservation_laws_hold() {
    assert_conserves("kdv", 1, 1e-12);
    assert_conserves("kdv", 2, 1e-9);
    assert_conserves("modified-kdv", 2, 1e-8);
    assert_conserves("porous-medium", 1, 1e-10);
    assert_conserves("dispersive-sivashinsky", 1, 1e-10);
    assert_conserves("fractional-burgers", 1, 1e-10);
}
