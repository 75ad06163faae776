use ndarray::{Array1, Array2, Axis, array};
use sindy_lite::{Error, Lasso, LassoSolver};

use crate::{fit, random, sparse_problem};

fn solve(solver: &mut LassoSolver, x: &Array2<f64>, y: &Array1<f64>, alpha: f64) -> Array1<f64> {
    let (gram, moments) = (x.t().dot(x), x.t().dot(y));
    let weights = solver.solve(x.ncols(), |i, j| gram[[i, j]], |i| moments[i], x.nrows() as f64, alpha);
    weights.unwrap().iter().copied().collect()
}

/// The largest violation of the optimality conditions, which are sufficient since the problem is convex.
fn violation(x: &Array2<f64>, y: &Array1<f64>, w: &Array1<f64>, alpha: f64) -> f64 {
    let correlations = x.t().dot(&(y - x.dot(w))) / x.nrows() as f64;
    let each = correlations
        .iter()
        .zip(w)
        .map(|(c, &w)| if w == 0.0 { c.abs() - alpha } else { (c - alpha * w.signum()).abs() });
    each.fold(0.0, f64::max)
}

#[test]
fn solutions_are_optimal_at_every_penalty_and_collinearity() {
    let mut solver = LassoSolver::default();
    for seed in 0..300 {
        let (n, k) = ([40, 5][seed as usize % 2], 1 + seed as usize % 13);
        let shared = random(n, 3, seed).dot(&random(3, k, seed + 1000));
        // A Gram matrix cannot resolve a spread under 1e-7, which then bounds the violation.
        for (spread, tolerance) in
            [(1.0, 1e-13), (1e-3, 1e-13), (1e-5, 1e-13), (1e-7, 1e-7), (1e-9, 1e-8), (0.0, 1e-13)]
        {
            let x = &shared + spread * random(n, k, seed + 2000);
            let y = x.dot(&random(1, k, seed + 3000).row(0)) + 0.1 * &random(1, n, seed + 4000).row(0);
            for alpha in [0.0, 1e-12, 1e-9, 1e-6, 1e-3, 0.1, 1.0] {
                let w = solve(&mut solver, &x, &y, alpha);
                let allowed = tolerance + 2e-12 * w.abs().sum();
                let found = violation(&x, &y, &w, alpha);
                assert!(found <= allowed, "seed {seed}, spread {spread}, alpha {alpha}: {found:e} {w}");
            }
        }
    }
}

#[test]
fn copies_and_zero_columns_get_nothing() {
    let base = random(30, 2, 1);
    let x = base.select(Axis(1), &[0, 0, 1, 1, 0]) * array![1.0, 1.0, 1.0, 0.0, -1.0];
    let w = solve(&mut LassoSolver::default(), &x, &base.dot(&array![2.0, -3.0]), 1e-12);
    assert_eq!([w[1], w[3], w[4]], [0.0; 3]);
    assert!((w[0] - 2.0).abs() < 1e-10 && (w[2] + 3.0).abs() < 1e-10);
}

#[test]
fn the_solver_refuses_bad_input_and_accepts_no_columns() {
    let mut solver = LassoSolver::default();
    assert!(matches!(solver.solve(1, |_, _| f64::NAN, |_| 1.0, 1.0, 0.1), Err(Error::NotFinite { .. })));
    assert!(matches!(solver.solve(1, |_, _| 1.0, |_| 1.0, 1.0, -0.1), Err(Error::Parameter { .. })));
    assert_eq!(solver.solve(0, |_, _| 1.0, |_| 1.0, 1.0, 0.1), Ok(&[][..]));
}

#[test]
fn the_optimizer_is_optimal_on_the_samples() {
    for (x, y) in [sparse_problem(80, 1), sparse_problem(5, 2)] {
        for alpha in [1e-6, 0.01, 0.5] {
            let model = fit(&Lasso { alpha, ..Lasso::default() }, &x, &y);
            assert!(violation(&x, &y, &model.coefficients, alpha) < 1e-12);
        }
    }
}
