//! Solutions forward in time, against closed forms.

use std::f64::consts::TAU;

use epde_core::{Jet, Samples, Symbols};
use epde_data::{Axis, Grid};
use epde_solver::{HaltReason, Setup, Solution, SolveError, System};
use ndarray::{Array1, ArrayD, Dimension, arr0};

fn system(axes: usize, fields: &str, text: &str) -> Result<System, SolveError> {
    let variables = fields.chars().chain(['f']).map(String::from).collect();
    let symbols = Symbols { axes: Axis::ALL[..axes].to_vec(), variables, fields: fields.len() };
    let equations: Vec<_> = text.split(';').map(|text| symbols.parse_equation(text).unwrap()).collect();
    System::new(&symbols, &equations)
}

fn even(from: f64, to: f64, count: usize) -> Vec<f64> {
    Array1::linspace(from, to, count).to_vec()
}

fn sample(grid: &Grid, formula: impl Fn(&[f64]) -> f64) -> ArrayD<f64> {
    ArrayD::from_shape_fn(grid.shape(), |index| {
        formula(
            &index.slice().iter().enumerate().map(|(axis, &i)| grid.coordinates(axis)[i]).collect::<Vec<_>>(),
        )
    })
}

fn series(fields: &str, text: &str, start: &[f64], times: Vec<f64>, work: f64) -> Solution {
    let start: Vec<_> = start.iter().map(|&value| arr0(value).into_dyn()).collect();
    let setup = Setup {
        grid: &Grid::new(vec![times]).unwrap(),
        start: &start,
        periods: &[],
        known: None,
        slack: 0.0,
        work,
        cancelled: &|| false,
    };
    system(1, fields, text).unwrap().solve(&setup).unwrap()
}

/// Solves for `u` from the start and the boundaries of `states`, and gives the solution and its largest error.
fn field(
    text: &str,
    axes: Vec<Vec<f64>>,
    periods: &[Option<usize>],
    states: &[fn(&[f64]) -> f64],
) -> (Solution, f64) {
    let (system, grid) = (system(axes.len(), "u", text).unwrap(), Grid::new(axes).unwrap());
    let exact: Vec<_> = states.iter().map(|state| sample(&grid, state)).collect();
    let start: Vec<_> = exact.iter().map(|all| all.index_axis(ndarray::Axis(0), 0).to_owned()).collect();
    let mut known = Samples::new(grid.clone());
    system.states().iter().zip(&exact).for_each(|(&jet, values)| known.insert(jet, values.clone()));
    let solution = system
        .solve(&Setup {
            grid: &grid,
            start: &start,
            periods,
            known: Some(&known),
            slack: 0.0,
            work: 3e8,
            cancelled: &|| false,
        })
        .unwrap();
    let error = largest_gap(&solution.states[0], &exact[0]);
    (solution, error)
}

/// Infinite if either has a gap.
fn largest_gap(a: &ArrayD<f64>, b: &ArrayD<f64>) -> f64 {
    (a - b).fold(0.0, |most, gap| if gap.is_nan() { f64::INFINITY } else { gap.abs().max(most) })
}

#[test]
fn a_third_order_equation_may_have_its_lead_on_either_side() {
    let grid = Grid::new(vec![even(1e9, 1e9 + 10.0, 41)]).unwrap();
    for text in ["u_ttt = -u_t", "u_t = -u_ttt", "(2 + u^2)*u_t = -2*u_ttt - u^2*u_ttt"] {
        let solution = series("u", text, &[0.0, 1.0, 0.0], grid.coordinates(0).to_vec(), 1e7);
        assert!(largest_gap(&solution.states[0], &sample(&grid, |p| (p[0] - 1e9).sin())) < 1e-8, "{text}");
    }
}

#[test]
fn stiff_systems_take_little_work() {
    // Robertson's reactions at t = 40, as Hairer and Wanner tabulate them.
    let text = "u_t = -0.04*u + 1e4*v*w; v_t = 0.04*u - 1e4*v*w - 3e7*v^2; w_t = 3e7*v^2";
    let solution = series("uvw", text, &[1.0, 0.0, 0.0], vec![0.0, 40.0, 1e8], 1e6);
    assert_eq!(solution.halt, None);
    for (state, expected) in solution.states.iter().zip([0.715_827_068_7, 9.185_534_764e-6, 0.284_163_745_7])
    {
        assert!((state[[1]] / expected - 1.0).abs() < 1e-6, "{state}");
    }
    let times = even(0.0, 10.0, 21);
    let solution = series("u", "u_t = -1e8*(u - cos(t)) - sin(t)", &[1.0], times.clone(), 1e6);
    assert!(largest_gap(&solution.states[0], &Array1::from(times).cos().into_dyn()) < 1e-7);
}

#[test]
fn a_halt_says_when_and_why() {
    for (text, reason, time) in
        [("u_t = u^2", HaltReason::BlowUp, 1.0), ("u_t = -1/u", HaltReason::Singular, 0.5)]
    {
        let solution = series("u", text, &[1.0], even(0.0, 3.0, 11), 1e6);
        let halt = solution.halt.unwrap();
        assert!(halt.reason == reason && (halt.time - time).abs() < 1e-6, "{text}: {halt:?}");
        assert!(solution.states[0][[1]].is_finite() && solution.states[0][[4]].is_nan());
    }
    let endless = series("u", "u_tt = -u", &[1.0, 0.0], vec![0.0, 1e9], 1e5);
    assert_eq!(endless.halt.unwrap().reason, HaltReason::OutOfWork);

    let axes = vec![even(0.0, 3.0, 11), even(0.0, 1.0, 16)];
    let halt = field("u_t = u_xx + u^2", axes, &[Some(16)], &[|_| 1.0]).0.halt.unwrap();
    assert!(halt.reason == HaltReason::BlowUp && (halt.time - 1.0).abs() < 1e-3, "{halt:?}");
}

#[test]
fn an_input_comes_from_samples_or_from_a_formula() {
    let grid = Grid::new(vec![even(0.0, 6.0, 121)]).unwrap();
    let (mut system, exact) = (system(1, "u", "u_t = f - u").unwrap(), sample(&grid, |p| p[0].sin()));
    let mut known = Samples::new(grid.clone());
    known.insert(Jet::of(1), sample(&grid, |p| p[0].sin() + p[0].cos()));
    let setup = Setup {
        grid: &grid,
        start: &[arr0(0.0).into_dyn()],
        periods: &[],
        known: None,
        slack: 0.0,
        work: 1e7,
        cancelled: &|| false,
    };
    assert!(matches!(system.solve(&setup), Err(SolveError::Setup(_))));
    assert!(
        largest_gap(&system.solve(&Setup { known: Some(&known), ..setup }).unwrap().states[0], &exact) < 1e-7
    );

    let symbols = Symbols { axes: vec![Axis::T], variables: vec!["f".into()], fields: 1 };
    system.set_input(1, &symbols.parse_member("sin(t) + cos(t)", &[]).unwrap().term.expr());
    assert!(largest_gap(&system.solve(&setup).unwrap().states[0], &exact) < 1e-8);
}

#[test]
fn a_soliton_keeps_its_shape_on_either_domain() {
    let soliton: fn(&[f64]) -> f64 = |p| 0.5 / (0.5 * (p[1] - p[0])).cosh().powi(2);
    let text = "u_t = -u_xxx - 6*u*u_x";
    let periodic = vec![even(0.0, 5.0, 11), even(-30.0, 30.0, 257)];
    assert!(field(text, periodic, &[Some(256)], &[soliton]).1 < 1e-5);
    assert!(field(text, vec![even(0.0, 5.0, 51), even(-4.0, 6.0, 51)], &[None], &[soliton]).1 < 1e-3);
}

#[test]
fn differences_converge_at_fourth_order() {
    let wave: [fn(&[f64]) -> f64; 2] =
        [|p| (3.0 * (p[1] - p[0])).sin(), |p| -3.0 * (3.0 * (p[1] - p[0])).cos()];
    let error =
        |count| field("u_tt = u_xx", vec![even(0.0, 2.0, 81), even(0.0, 3.0, count)], &[None], &wave).1;
    let order = (error(16) / error(31)).log2();
    assert!((3.5..4.5).contains(&order), "{order}");
}

#[test]
fn a_plane_drifts_and_diffuses_with_any_mix_of_boundaries() {
    let exact: fn(&[f64]) -> f64 = |p| (-0.9 * p[0]).exp() * (p[1] - p[0]).sin() * (2.0 * p[2]).cos();
    let axes = vec![even(0.0, 1.0, 21), even(0.0, TAU, 33), even(0.0, TAU, 49)[..48].to_vec()];
    for (periods, bound) in [([Some(32), Some(48)], 1e-9), ([Some(32), None], 2e-4), ([None, Some(48)], 2e-4)]
    {
        let error = field("u_t = 0.1*u_xx + 0.2*u_yy - u_x", axes.clone(), &periods, &[exact]).1;
        assert!(error < bound, "{periods:?}: {error}");
    }
}

#[test]
fn a_stiff_field_with_ends_is_solved_implicitly() {
    let exact: fn(&[f64]) -> f64 = |p| (-p[0]).exp() * p[1].sin();
    let (solution, error) =
        field("u_t = -u_xxxx", vec![even(0.0, 2.0, 41), even(0.0, 3.0, 81)], &[None], &[exact]);
    assert!(error < 1e-4 && solution.work < 1e7, "{error} {}", solution.work);
}

#[test]
fn other_forms_are_refused_with_the_reason() {
    for (text, reason) in
        [("u_xx = u", "no time derivative"), ("u_t^2 = u", "not linear in u_t"), ("u_t = u_txx + u", "u_txx")]
    {
        let message = system(2, "u", text).unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    }
}

#[test]
fn no_pulse_of_forcing_is_stepped_over() {
    let root_pi = std::f64::consts::PI.sqrt();
    for (pulse, area) in [
        ("exp(-(t - 50)^2)", root_pi),
        ("exp(-1e8*(t - 71.3)^2)", 1e-4 * root_pi),
        ("0.5*(sign(t - 40) - sign(t - 40.001))", 0.001),
        ("max(0, 1 - 500*abs(t - 17))", 0.002),
        ("0.5 + 0.5*sign(sin(t) - 0.999999)", 16.0 * 2.0 * 0.999_999f64.acos()),
    ] {
        let end = series("u", &format!("u_t = {pulse}"), &[0.0], vec![0.0, 100.0], 1e7).states[0][[1]];
        assert!((end / area - 1.0).abs() < 1e-6, "{pulse}: {end}");
    }
    // A clock may be a state too, and a field has the same stops.
    let end =
        series("uv", "u_t = 1; v_t = exp(-(u - 50)^2)", &[0.0, 0.0], vec![0.0, 100.0], 1e7).states[1][[1]];
    assert!((end - root_pi).abs() < 1e-6, "{end}");
    let axes = vec![vec![0.0, 100.0], even(0.0, 1.0, 8)];
    let (solution, _) = field("u_t = u_xx + exp(-100*(t - 37)^2)", axes, &[Some(8)], &[|_| 0.0]);
    assert!((solution.states[0][[1, 3]] - 0.1 * root_pi).abs() < 1e-5);
}

#[test]
fn states_come_back_from_tiny_values() {
    // The dips are to 1e-20 and to 1e-196, beside a state that stays large.
    for rate in [10, 100] {
        let solution =
            series("uv", &format!("u_t = {rate}*(t - 3)*u*v; v_t = 0"), &[1.0, 1.0], vec![0.0, 6.0], 1e8);
        assert!((solution.states[0][[1]] - 1.0).abs() < 1e-5, "{}", solution.states[0]);
    }
    let text = "u_t = 20*(t - 3)*u - 7*v; v_t = 20*(t - 3)*v + 7*u";
    let solution = series("uv", text, &[1.0, 0.0], vec![0.0, 6.0], 1e8);
    assert!((solution.states[1][[1]] - 42f64.sin()).abs() < 1e-5);
    // Robertson's first species falls as 1/(4.8e-4·t) in the end.
    let text = "u_t = -0.04*u + 1e4*v*w; v_t = 0.04*u - 1e4*v*w - 3e7*v^2; w_t = 3e7*v^2";
    let end = series("uvw", text, &[1.0, 0.0, 0.0], even(0.0, 1e11, 11), 1e7).states[0][[10]];
    assert!((end * 4.8e7 - 1.0).abs() < 1e-3, "{end}");
}

#[test]
fn a_block_sticks_and_breaks_free() {
    // Each half swing loses 0.4 of amplitude.
    let solution =
        series("u", "u_tt = -u - 0.2*sign(u_t)", &[1.1, 0.0], vec![0.0, TAU / 2.0, TAU, 30.0], 1e6);
    assert!(largest_gap(&solution.states[0], &Array1::from(vec![1.1, -0.7, 0.3, 0.1]).into_dyn()) < 1e-8);
    // A growing force moves the first block from t = 2 on, and the second from t = 5.
    let text = "u_tt = t - 2*sign(u_t); v_tt = t - 5*sign(v_t)";
    let solution = series("uv", text, &[0.0; 4], vec![0.0, 4.0, 8.0], 1e7);
    for (state, expected) in [(0, [0.0, 8.0 / 6.0, 36.0]), (2, [0.0, 0.0, 4.5])] {
        assert!(largest_gap(&solution.states[state], &Array1::from(expected.to_vec()).into_dyn()) < 1e-7);
    }
    // A relay holds its set point, and a tank stays empty.
    let relay = series("u", "u_t = 0.3 - sign(u - sin(0.5*t))", &[2.0], vec![0.0, 20.0], 1e7);
    assert!((relay.states[0][[1]] - 10f64.sin()).abs() < 1e-7);
    let tank = series("u", "u_t = -sqrt(u)", &[1.0], vec![0.0, 1.0, 5.0], 1e7);
    assert!(largest_gap(&tank.states[0], &Array1::from(vec![1.0, 0.25, 0.0]).into_dyn()) < 1e-8);
    assert_eq!(
        series("u", "u_t = -1 - sqrt(u)", &[1.0], vec![0.0, 5.0], 1e7).halt.unwrap().reason,
        HaltReason::Singular
    );
}

#[test]
fn a_double_pendulum_keeps_its_energy() {
    let text = "u_tt = -0.5*v_tt*cos(u - v) - 0.5*v_t^2*sin(u - v) - sin(u); v_tt = -u_tt*cos(u - v) + u_t^2*sin(u - v) - sin(v)";
    let states = series("uv", text, &[2.0, 0.0, -1.0, 0.0], even(0.0, 20.0, 5), 1e8).states;
    let energy = |i: usize| {
        let [u, a, v, b] = [0, 1, 2, 3].map(|state| states[state][[i]]);
        a * a + 0.5 * b * b + a * b * (u - v).cos() - 2.0 * u.cos() - v.cos()
    };
    assert!((1..5).all(|i| (energy(i) - energy(0)).abs() < 1e-7 && states[1][[i]] != 0.0));
    let message = system(1, "uv", "u_t = v_t; v_t = u_t").unwrap_err().to_string();
    assert!(message.contains("do not determine"), "{message}");
}

#[test]
fn a_held_input_is_exact() {
    let grid = Grid::new(vec![even(1.7e9, 1.7e9 + 30.0, 121)]).unwrap();
    let steps = Array1::from_iter((0..121).map(|i: i32| f64::from((i / 3).pow(2) % 7 > 2 || i == 100)));
    let exact =
        steps.iter().scan(0.0, |u: &mut f64, f| Some(std::mem::replace(u, f + (*u - f) * (-0.25f64).exp())));
    let exact = Array1::from_iter(exact).into_dyn();
    let mut known = Samples::new(grid.clone());
    known.insert(Jet::of(1), steps.into_dyn());
    let start = [arr0(0.0).into_dyn()];
    let setup = Setup {
        grid: &grid,
        start: &start,
        periods: &[],
        known: Some(&known),
        slack: 0.0,
        work: 1e7,
        cancelled: &|| false,
    };
    let system = system(1, "u", "u_t = f - u").unwrap();
    assert!(largest_gap(&system.solve(&setup).unwrap().states[0], &exact) < 1e-9);
    assert!(system.solve(&Setup { cancelled: &|| true, ..setup }).unwrap().halt.unwrap().time < 1.7e9 + 0.25);
}
