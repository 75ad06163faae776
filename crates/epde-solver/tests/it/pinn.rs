//! The PINN against closed-form solutions. The data give the right conditions and, mostly, a wrong interior.

use std::f64::consts::PI;

use epde_core::{Equation, Fitness, Fitted, Symbols};
use epde_data::{Axis, Dataset, Grid, GridRun};
use epde_diff::Ann;
use epde_solver::pinn::{Pinn, Unsolved};
use ndarray::{Array1, ArrayD};

struct Case {
    symbols: Symbols,
    grid: Grid,
    pinn: Pinn,
}

impl Case {
    /// Data of `u`, and of an input `f` if there are two, on axes that run from zero to a length.
    fn new(axes: &[(Axis, f64)], variables: &[fn(&[f64]) -> f64]) -> Self {
        let count = if axes.len() == 1 { 200 } else { 32 };
        let along = |&(_, length): &(Axis, f64)| Array1::linspace(0.0, length, count).to_vec();
        let grid = Grid::new(axes.iter().map(along).collect()).unwrap();
        let names = ["u", "f"][..variables.len()].iter().map(|&name| name.to_owned()).collect();
        let symbols =
            Symbols { axes: axes.iter().map(|&(axis, _)| axis).collect(), variables: names, fields: 1 };
        let values = variables.iter().map(|&variable| sample(&grid, variable)).collect();
        Self::of(symbols, GridRun { grid, values })
    }

    fn of(symbols: Symbols, run: GridRun) -> Self {
        Self { pinn: Pinn::new(&symbols, std::slice::from_ref(&run)).unwrap(), symbols, grid: run.grid }
    }

    fn parse(&self, texts: &[&str]) -> Vec<Equation> {
        texts.iter().map(|text| self.symbols.parse_equation(text).unwrap()).collect()
    }

    fn assert_solves(&self, texts: &[&str], exact: &[ArrayD<f64>]) {
        let solution = &self.pinn.solve(&self.parse(texts)).unwrap()[0];
        for (field, exact) in exact.iter().enumerate() {
            let error =
                ((solution.field(field, &self.grid) - exact).pow2().sum() / exact.pow2().sum()).sqrt();
            assert!(error < 0.01, "{texts:?}: error {error}");
        }
    }

    fn assert_gives(&self, text: &str, exact: fn(&[f64]) -> f64) {
        self.assert_solves(&[text], &[sample(&self.grid, exact)]);
    }

    fn score(&self, text: &str) -> f64 {
        self.pinn.score(&[Fitted { equation: self.parse(&[text]).remove(0), discrepancy: 0.0 }])[0]
    }
}

fn sample(grid: &Grid, field: fn(&[f64]) -> f64) -> ArrayD<f64> {
    let values = Ann::nodes(grid).map_axis(ndarray::Axis(1), |point| field(&point.to_vec()));
    values.into_shape_with_order(grid.shape()).unwrap()
}

const BOX: [(Axis, f64); 2] = [(Axis::T, 1.0), (Axis::X, 1.0)];

#[test]
fn the_papers_equations_are_solved() {
    for (name, times) in [("van-der-pol", 320), ("lotka-volterra", 150), ("burgers", 51)] {
        let problem = epde_catalogue::by_name(name).unwrap();
        let data: Dataset = problem.dataset().window(Axis::T, 0..times).unwrap();
        let run = data.runs()[0].as_grid().unwrap();
        Case::of(Symbols::of(&data), run.clone()).assert_solves(problem.truth, &run.values);
    }
}

#[test]
fn a_wave_takes_its_initial_velocity_from_the_data() {
    let case = Case::new(&BOX, &[|p| (PI * p[1]).sin() * (PI * p[0]).sin() / PI]);
    case.assert_gives("u_tt = 2.25*u_xx", |p| (PI * p[1]).sin() * (1.5 * PI * p[0]).sin() / (1.5 * PI));
}

#[test]
fn burgers_front_is_solved_and_backward_diffusion_is_refused() {
    fn front(p: &[f64]) -> f64 {
        0.5 - 0.5 * (2.5 * (p[1] - 0.5 * p[0] - 0.25)).tanh()
    }
    let case = Case::new(&BOX, &[|p| front(p) + p[0] * p[1] * (1.0 - p[1])]);
    case.assert_gives("u_t = 0.1*u_xx - u*u_x", front);
    let backward = case.pinn.solve(&case.parse(&["u_t = -0.1*u_xx - u*u_x"]));
    assert!(matches!(backward, Err(Unsolved::IllPosed(_))));
}

#[test]
fn poissons_equation_needs_no_time_and_reads_an_input() {
    fn mode(p: &[f64]) -> f64 {
        (PI * p[0]).sin() * (PI * p[1]).sin()
    }
    let case = Case::new(&[(Axis::X, 1.0), (Axis::Y, 1.0)], &[|p| p[0] * p[1] - mode(p), mode]);
    case.assert_gives("u_xx = -u_yy - 20*f", |p| p[0] * p[1] + 10.0 / (PI * PI) * mode(p));
}

#[test]
fn advection_takes_its_condition_on_the_inflow_side_alone() {
    let case = Case::new(&BOX, &[|p| (2.0 * (p[1] + p[0])).sin() + p[0] * (1.0 - p[1])]);
    case.assert_gives("u_t = u_x", |p| (2.0 * (p[1] + p[0])).sin());
}

#[test]
fn a_warm_start_does_not_flatter_wrong_equations() {
    let case = Case::new(&[(Axis::T, 12.0)], &[|p| p[0].cos()]);
    assert!(case.score("u_tt = -u") < 0.005);

    // A wrong frequency scores the distance of its own exact solution.
    let (data, wrong) = (sample(&case.grid, |p| p[0].cos()), sample(&case.grid, |p| (1.05 * p[0]).cos()));
    let distance = (&wrong - &data).pow2().mean().unwrap().sqrt() / data.std(0.0);
    let score = case.score("u_tt = -1.1025*u");
    assert!((score / distance - 1.0).abs() < 0.02, "{score} against {distance}");

    // The data satisfy the first as any function does, and the second to 5%, but it is unstable.
    for text in ["u_t = u_t*sin(t)^2 + u_t*cos(t)^2", "u_t = 3*u - 3*cos(t) - 1.05*sin(t)"] {
        assert!(case.score(text) > 0.1, "{text}: {}", case.score(text));
    }
    // This one blows up.
    assert_eq!(case.score("u_t = u^2"), f64::INFINITY);
}

#[test]
fn equations_of_other_data_are_refused() {
    let case = Case::new(&[(Axis::T, 1.0)], &[|p| p[0]]);
    let other = Symbols { axes: vec![Axis::T, Axis::X], ..case.symbols.clone() };
    for equations in [vec![], vec![other.parse_equation("u_t = u_xx").unwrap()]] {
        assert_eq!(case.pinn.solve(&equations).unwrap_err(), Unsolved::Mismatch);
    }
}

#[test]
fn a_stopped_pinn_trains_no_further() {
    let case = Case::new(&[(Axis::T, 12.0)], &[|p| p[0].cos()]);
    let run = GridRun { values: vec![sample(&case.grid, |p| p[0].cos())], grid: case.grid.clone() };
    let stopped = std::sync::atomic::AtomicBool::new(false);
    let pinn =
        Pinn::until(&case.symbols, &[run], || stopped.load(std::sync::atomic::Ordering::Relaxed)).unwrap();
    assert!(pinn.solve(&case.parse(&["u_tt = -u"])).is_ok());
    stopped.store(true, std::sync::atomic::Ordering::Relaxed);
    assert!(matches!(pinn.solve(&case.parse(&["u_tt = -u"])), Err(Unsolved::NotConverged(_))));
}
