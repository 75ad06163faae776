//! Ordinary and delay equations, solved by the Dormand-Prince 5(4) pair.

use epde_data::{Axis, Dataset, Grid, GridRun, Run, Variable};
use ndarray::{Array1, Array2};

/// The error allowed in a step, relative to the state where that is above 1.
const TOLERANCE: f64 = 1e-13;

/// The rows of the Butcher tableau. The last one is the fifth-order solution.
const STAGES: [&[f64]; 6] = [
    &[1.0 / 5.0],
    &[3.0 / 40.0, 9.0 / 40.0],
    &[44.0 / 45.0, -56.0 / 15.0, 32.0 / 9.0],
    &[19372.0 / 6561.0, -25360.0 / 2187.0, 64448.0 / 6561.0, -212.0 / 729.0],
    &[9017.0 / 3168.0, -355.0 / 33.0, 46732.0 / 5247.0, 49.0 / 176.0, -5103.0 / 18656.0],
    &[35.0 / 384.0, 0.0, 500.0 / 1113.0, 125.0 / 192.0, -2187.0 / 6784.0, 11.0 / 84.0],
];
/// The fifth-order weights less the fourth-order ones.
const ERROR: [f64; 7] =
    [71.0 / 57600.0, 0.0, -71.0 / 16695.0, 71.0 / 1920.0, -17253.0 / 339200.0, 22.0 / 525.0, -1.0 / 40.0];

/// `count` coordinates from 0, `step` apart.
pub(crate) fn steps(count: usize, step: f64) -> Vec<f64> {
    (0..count).map(|i| i as f64 * step).collect()
}

/// Solves `state' = rate(t, state)` from each of `starts`, to make one run each. The leading components
/// of the state are the fields, with one letter of `names` each, and the rest are not recorded.
pub(crate) fn ode<const N: usize>(
    names: &str,
    times: Vec<f64>,
    starts: &[[f64; N]],
    rate: impl Fn(f64, [f64; N]) -> [f64; N],
) -> Dataset {
    let rate = |t: f64, state: &[f64]| rate(t, std::array::from_fn(|i| state[i])).to_vec();
    let grid = Grid::new(vec![times]).expect("the times rise");
    let run = |start: &[f64; N]| {
        let states = solve(grid.coordinates(0), start, rate);
        let values = (0..names.len()).map(|field| states.column(field).to_owned().into_dyn()).collect();
        Run::Grid(GridRun { grid: grid.clone(), values })
    };
    let fields = names.chars().map(Variable::field).collect();
    Dataset::new(vec![Axis::T], fields, starts.iter().map(run).collect()).expect("the solution is finite")
}

/// Solves `u' = rate(u(t), u(t - delay))` after a constant `history`, for some number of `delays` with
/// `samples` in each.
///
/// This is the method of steps: the stretches of one delay, side by side, obey an ordinary system.
pub(crate) fn delayed(
    delay: f64,
    delays: usize,
    samples: usize,
    history: f64,
    rate: fn(f64, f64) -> f64,
) -> Dataset {
    let step = delay / samples as f64;
    let stretches = |_: f64, state: &[f64]| {
        let earlier = std::iter::once(&history).chain(state);
        state.iter().zip(earlier).map(|(&now, &then)| rate(now, then)).collect()
    };
    let (mut starts, mut u) = (vec![history], Vec::new());
    for newest in 0..delays {
        let mut stretch = solve(&steps(samples + 1, step), &starts, stretches).column(newest).to_vec();
        starts.extend(stretch.pop());
        u.extend(stretch);
    }
    Dataset::series(steps(u.len(), step), [("u", u)]).expect("the solution is finite")
}

/// The state at each time, a row each.
fn solve(times: &[f64], start: &[f64], rate: impl Fn(f64, &[f64]) -> Vec<f64>) -> Array2<f64> {
    let mut states = Array2::zeros((times.len(), start.len()));
    let (mut t, mut state, mut step) = (times[0], start.to_vec(), times[1] - times[0]);
    for (&target, mut row) in times.iter().zip(states.rows_mut()) {
        while t < target {
            let end = target.min(t + step);
            let (next, error) = attempt(t, end - t, &state, &rate);
            assert!(error.is_finite() && end > t, "the solution breaks down at t = {t}");
            if end < target || error > 1.0 {
                step = (end - t) * (0.9 * error.powf(-0.2)).clamp(0.2, 4.0);
            }
            if error <= 1.0 {
                (t, state) = (end, next);
            }
        }
        row.assign(&Array1::from(state.clone()));
    }
    states
}

/// The state after one step, and its error as a multiple of the tolerance.
fn attempt(t: f64, step: f64, state: &[f64], rate: impl Fn(f64, &[f64]) -> Vec<f64>) -> (Vec<f64>, f64) {
    let change = |weights: &[f64], slopes: &[Vec<f64>], i: usize| {
        step * weights.iter().zip(slopes).map(|(weight, slope)| weight * slope[i]).sum::<f64>()
    };
    let (mut slopes, mut next) = (vec![rate(t, state)], Vec::new());
    for weights in STAGES {
        next = (0..state.len()).map(|i| state[i] + change(weights, &slopes, i)).collect();
        slopes.push(rate(t + step * weights.iter().sum::<f64>(), &next));
    }
    let errors = (0..state.len()).map(|i| change(&ERROR, &slopes, i) / (TOLERANCE * state[i].abs().max(1.0)));
    (next, errors.fold(0.0, f64::hypot))
}
