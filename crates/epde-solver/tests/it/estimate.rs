//! Estimates by maximum likelihood, against closed forms and linear regression.

use epde_core::observations::Sigma;
use epde_core::{Jet, Model, Symbols};
use epde_data::{Axis, Grid, GridRun, Run};
use epde_solver::{Estimate, Problem, Setup, Solved, System};
use ndarray::{Array1, ArrayD, arr0};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

/// A series with one letter for each field.
fn parse(fields: &str, text: &str) -> (Symbols, Model) {
    let symbols = Symbols {
        axes: vec![Axis::T],
        variables: fields.chars().map(String::from).collect(),
        fields: fields.len(),
    };
    let model = symbols.parse_model(text).unwrap();
    (symbols, model)
}

fn times(end: f64, count: usize) -> Vec<f64> {
    Array1::linspace(0.0, end, count).to_vec()
}

/// The model's solution, with noise of `[floor, share]` on the first `seen` fields and nothing of the rest.
fn record(
    system: &System,
    start: &[f64],
    times: Vec<f64>,
    seen: usize,
    [floor, share]: [f64; 2],
    seed: u64,
) -> Run {
    let (grid, mut rng) = (Grid::new(vec![times]).unwrap(), StdRng::seed_from_u64(seed));
    let start: Vec<_> = start.iter().map(|&value| arr0(value).into_dyn()).collect();
    let setup = Setup {
        grid: &grid,
        start: &start,
        periods: &[],
        known: None,
        slack: 0.0,
        work: 1e9,
        cancelled: &|| false,
    };
    let mut run = Solved::new(system, grid.clone(), Vec::new(), system.solve(&setup).unwrap()).run;
    for (field, values) in run.values.iter_mut().enumerate() {
        let noisy = |u: f64| u + floor.hypot(share * u) * rng.sample::<f64, _>(StandardNormal);
        *values = if field < seen { values.mapv(noisy) } else { values.mapv(|_| f64::NAN) };
    }
    Run::Grid(run)
}

/// Fits a model to one noisy run of itself, and checks that the truth lies within four standard errors.
fn recovers(
    fields: &str,
    text: &str,
    truth: &[f64],
    start: &[f64],
    times: Vec<f64>,
    seen: usize,
    noise: f64,
) -> Estimate {
    let (symbols, model) = parse(fields, text);
    let runs =
        [record(&System::of(&symbols, &model).unwrap().at(truth), start, times, seen, [noise, 0.0], 1)];
    let estimate = Problem::new(&symbols, &model, &runs).estimate().unwrap();
    for (own, truth) in estimate.parameters.iter().zip(truth) {
        let error = own.standard_error.unwrap();
        assert!((own.value - truth).abs() < 4.0 * error && error < 0.1 * truth.abs(), "{text}: {own:?}");
    }
    assert_eq!(estimate.within_noise, Some(true), "{text}");
    estimate
}

#[test]
fn a_straight_line_gets_the_textbook_interval() {
    let (symbols, model) = parse("u", "u_t = b");
    let (t, y) = (Array1::from(times(5.0, 6)), Array1::from(vec![0.1, 2.3, 3.8, 6.4, 7.7, 10.2]));
    let runs = [Run::Grid(GridRun {
        grid: Grid::new(vec![t.to_vec()]).unwrap(),
        values: vec![y.clone().into_dyn()],
    })];
    let estimate = Problem::new(&symbols, &model, &runs).estimate().unwrap();
    let (dt, dy) = (&t - t.mean().unwrap(), &y - y.mean().unwrap());
    let slope = dt.dot(&dy) / dt.dot(&dt);
    let error = ((&dy - &dt * slope).pow2().sum() / 4.0 / dt.dot(&dt)).sqrt();
    let own = &estimate.parameters[0];
    assert!(
        (own.value - slope).abs() < 0.01 * error && (own.standard_error.unwrap() / error - 1.0).abs() < 1e-3
    );
    assert!(((own.interval[1] - slope) / error - 2.776).abs() < 0.02, "{own:?}");
    assert_eq!((estimate.dof, estimate.within_noise), (4.0, None));
}

#[test]
fn a_profile_interval_follows_a_change_of_parameter() {
    // With its noise stated, the interval of a slope is exact, and that of its reciprocal is the reciprocal.
    let fit = |text: &str| {
        let (symbols, model) = parse("u", text);
        let values = vec![Array1::from(vec![0.2, 0.7, 2.4, 2.9]).into_dyn()];
        let runs = [Run::Grid(GridRun { grid: Grid::new(vec![times(3.0, 4)]).unwrap(), values })];
        let sigmas = [Some(Sigma::Absolute(0.3f64.sqrt()))];
        Problem { sigmas: &sigmas, ..Problem::new(&symbols, &model, &runs) }.estimate().unwrap().parameters[0]
            .interval
    };
    let (slope, time) = (fit("u_t = b"), fit("u_t = 1/c"));
    assert!((slope[1] - slope[0] - 2.0 * 1.96 * (0.3f64 / 5.0).sqrt()).abs() < 1e-3);
    assert!(
        (time[0] * slope[1] - 1.0).abs() < 0.02 && (time[1] * slope[0] - 1.0).abs() < 0.04,
        "{slope:?} {time:?}"
    );
}

#[test]
fn starts_are_found_in_any_units_and_with_either_sign() {
    recovers("u", "u_tt = a*sin(u) + b*u_t", &[-4e6, -150.0], &[2.5, 0.0], times(0.03, 300), 1, 0.02);
    recovers("u", "u_t = -V*u/(K + u)", &[3e-12, 2e-9], &[1e-8], times(6e3, 30), 1, 1e-11);
    recovers("u", "u_t = -k*u^n", &[0.3, 1.7], &[5.0], times(8.0, 25), 1, 0.005);
    recovers("u", "u_t = -a*u + b*sin(w*t)", &[0.5, 2.0, 3.7], &[1.0], times(60.0, 600), 1, 0.02);
}

#[test]
fn friction_and_a_late_dose_have_exact_sensitivities() {
    recovers("u", "u_tt = -k*u - c*sign(u_t)", &[4.0, 0.5], &[2.1, 0.3], times(16.0, 200), 1, 0.01);
    recovers("u", "u_t = r*(1 + sign(t - d)) - k*u", &[1.5, 2.2, 0.8], &[1.0], times(8.0, 60), 1, 0.01);
}

#[test]
fn chaos_is_fitted_from_one_field_and_in_pieces() {
    let text = "u_t = s*(v - u); v_t = u*(r - w) - v; w_t = u*v - b*w";
    let estimate =
        recovers("uvw", text, &[10.0, 28.0, 8.0 / 3.0], &[-8.0, 8.0, 27.0], times(24.0, 1200), 1, 0.2);
    assert!(estimate.cuts >= 2, "{}", estimate.cuts);
}

#[test]
fn a_measurement_equation_sees_a_hidden_state() {
    let (symbols, model) = parse("yu", "y = g*u^2; u_t = -k*u");
    let runs = [record(
        &System::of(&symbols, &model).unwrap().at(&[3.0, 0.4]),
        &[2.0],
        times(5.0, 30),
        1,
        [0.0, 0.02],
        2,
    )];
    let problem = Problem::new(&symbols, &model, &runs);
    // Only the product of the gain and the squared first state shows in the data.
    let free = problem.estimate().unwrap();
    assert!(free.parameters[0].standard_error.is_none() && free.first_states[0].standard_error.is_none());
    assert!((free.parameters[1].value - 0.4).abs() < 4.0 * free.parameters[1].standard_error.unwrap());
    let known = Problem { initial: &[(Jet::of(1), 2.0)], ..problem }.estimate().unwrap();
    assert!((known.parameters[0].value - 3.0).abs() < 4.0 * known.parameters[0].standard_error.unwrap());
    assert!((known.noise[0].unwrap().proportional.sqrt() / 0.02 - 1.0).abs() < 0.4, "{:?}", known.noise);
}

#[test]
fn a_product_is_determined_where_its_factors_are_not() {
    let (symbols, model) = parse("u", "u_t = -a*b*u; k = a*b; q = a/b");
    let runs = [record(
        &System::of(&symbols, &model).unwrap().at(&[0.5, 1.0]),
        &[2.0],
        times(5.0, 30),
        1,
        [0.01, 0.0],
        3,
    )];
    let estimate = Problem::new(&symbols, &model, &runs).estimate().unwrap();
    let [product, ratio] = [0, 1].map(|i| estimate.derived(&model.derived()[i].1, 0));
    assert!(estimate.parameters.iter().all(|own| own.standard_error.is_none()) && ratio.1.is_none());
    assert!((product.0 - 0.5).abs() < 4.0 * product.1.unwrap() && estimate.other_optima.is_empty());
}

#[test]
fn swapped_rates_are_a_second_optimum_and_a_start_chooses() {
    let (symbols, model) = parse("CA", "A_t = -a*A; C_t = a*A/V - e*C");
    let runs = [record(
        &System::of(&symbols, &model).unwrap().at(&[1.5, 2.0, 0.2]),
        &[0.0, 9.0],
        times(12.0, 25),
        1,
        [0.02, 0.0],
        4,
    )];
    for (start, expected, other) in
        [([Some(2.0), None, Some(0.1)], 1.5, 0.2), ([Some(0.1), None, Some(2.0)], 0.2, 1.5)]
    {
        let initial = [(Jet::of(0), 0.0), (Jet::of(1), 9.0)];
        let estimate = Problem { starts: &start, initial: &initial, ..Problem::new(&symbols, &model, &runs) }
            .estimate()
            .unwrap();
        assert!((estimate.parameters[0].value / expected - 1.0).abs() < 0.05);
        assert!((estimate.other_optima[0][0] / other - 1.0).abs() < 0.05);
    }
}

#[test]
fn intervals_cover_on_sparse_runs_with_rates_of_their_own() {
    let (symbols, model) = parse("u", "u_t = -k*u");
    let (model, rates) = (model.with_table(|table| table[0].per_run = true), [0.2, 0.5, 0.35]);
    let system = System::of(&symbols, &model).unwrap();
    let covered = (0..100).map(|seed| {
        let run = |(i, &k): (usize, &f64)| {
            record(&system.at(&[k]), &[10.0], times(10.0, 6), 1, [0.0, 0.05], 3 * seed + i as u64)
        };
        let runs: Vec<Run> = rates.iter().enumerate().map(run).collect();
        let parameters = Problem::new(&symbols, &model, &runs).estimate().unwrap().parameters;
        parameters
            .iter()
            .zip(rates)
            .filter(|(own, k)| (own.interval[0]..=own.interval[1]).contains(k))
            .count()
    });
    let covered: usize = covered.sum();
    assert!((270..=296).contains(&covered), "{covered} of 300");
}

#[test]
fn a_bound_holds_and_the_evidence_prefers_the_true_law() {
    let (symbols, truth) = parse("u", "u_t = r*u - c*u^2");
    let runs = [record(
        &System::of(&symbols, &truth).unwrap().at(&[1.0, 0.2]),
        &[0.3],
        times(8.0, 40),
        1,
        [0.03, 0.0],
        5,
    )];
    let fit = |model: &Model| Problem::new(&symbols, model, &runs).estimate().unwrap();
    let [wrong, surplus] =
        ["u_t = r - c*u", "u_t = r*u - c*u^2 + d*u^3"].map(|text| fit(&parse("u", text).1));
    assert!(fit(&truth).evidence > surplus.evidence + 1.0 && surplus.evidence > wrong.evidence);
    assert_eq!(wrong.within_noise, Some(false));
    let bounded = fit(&truth.with_table(|table| table[0].bounds = 0.0..=0.9));
    assert_eq!([bounded.parameters[0].value, bounded.parameters[0].interval[1]], [0.9; 2]);
}

#[test]
fn five_sensors_give_a_diffusivity() {
    let symbols = Symbols { axes: vec![Axis::T, Axis::X], variables: vec!["u".into()], fields: 1 };
    let (grid, mut rng) =
        (Grid::new(vec![times(20.0, 60), times(1.0, 5)]).unwrap(), StdRng::seed_from_u64(6));
    // A wave of heat that enters from one side, at a diffusivity of 0.25.
    let wave = |index: ndarray::IxDyn| {
        let (t, x) = (grid.coordinates(0)[index[0]], grid.coordinates(1)[index[1]]);
        (-x).exp() * (0.5 * t - x).sin() + 0.002 * rng.sample::<f64, _>(StandardNormal)
    };
    let values = vec![ArrayD::from_shape_fn(grid.shape(), wave)];
    let (model, runs) = (symbols.parse_model("u_t = a*u_xx").unwrap(), [Run::Grid(GridRun { grid, values })]);
    let value = Problem::new(&symbols, &model, &runs).estimate().unwrap().parameters[0].value;
    assert!((value / 0.25 - 1.0).abs() < 0.02, "{value}");
}

#[test]
fn what_cannot_be_fitted_is_refused_with_the_reason() {
    let values = vec![Array1::from(vec![1.0, 2.0, 4.0]).into_dyn()];
    let runs = [Run::Grid(GridRun { grid: Grid::new(vec![times(20.0, 3)]).unwrap(), values })];
    for (text, reason) in [
        ("u_t = a*u + b*u^2 + c", "3 samples cannot determine 3 parameters"),
        ("u_t = a*u; r = 2*b", "`b` has no effect"),
        ("u_t = 5 + u^2", "blows up"),
    ] {
        let (symbols, model) = parse("u", text);
        let message = Problem::new(&symbols, &model, &runs).estimate().unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    }
}

#[test]
fn the_first_states_of_many_runs_are_no_misfit() {
    let (symbols, model) = parse("u", "u_t = -k*u");
    let system = System::of(&symbols, &model).unwrap().at(&[0.5]);
    let Run::Grid(clean) = record(&system, &[1.0], times(3.0, 4), 1, [0.0; 2], 0) else { unreachable!() };
    let mut rng = StdRng::seed_from_u64(7);
    let mut noisy = || clean.values[0].mapv(|u| u + 0.02 * rng.sample::<f64, _>(StandardNormal));
    let runs: Vec<Run> =
        (0..1500).map(|_| Run::Grid(GridRun { grid: clean.grid.clone(), values: vec![noisy()] })).collect();
    let estimate = Problem::new(&symbols, &model, &runs).estimate().unwrap();
    assert!((estimate.noise[0].unwrap().at(0.5).sqrt() / 0.02 - 1.0).abs() < 0.03, "{:?}", estimate.noise);
    assert_eq!((estimate.dof, estimate.within_noise), (4499.0, Some(true)));
}
