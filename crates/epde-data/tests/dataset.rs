//! Tests of the dataset.

use epde_data::{Axis, DataError, Dataset, Grid, NoiseKind, Run, ScatteredRun, Variable};
use ndarray::{Array1, Array2, ArrayD, array};

fn ramp(len: usize) -> Vec<f64> {
    (0..len).map(|i| i as f64).collect()
}

fn scattered(variables: Vec<Variable>) -> Result<Dataset, DataError> {
    let points = Array2::from_shape_fn((8, 2), |(i, axis)| [(3 * i % 8) as f64, i as f64][axis]);
    let values = vec![Array1::from(ramp(8)), -Array1::from(ramp(8))];
    let run = Run::Scattered(ScatteredRun { points, values });
    Dataset::new(vec![Axis::X, Axis::T], variables, vec![run])
}

#[test]
fn axes_are_put_in_canonical_order() {
    let u = ArrayD::from_shape_fn(vec![7, 5, 6], |i| (100 * i[1] + 10 * i[2] + i[0]) as f64);
    let axes = vec![(Axis::Y, ramp(7)), (Axis::T, ramp(5)), (Axis::X, ramp(6))];
    let data = Dataset::on_grid(axes, vec![("u", u)]).unwrap();
    let run = data.runs()[0].as_grid().unwrap();
    assert_eq!(data.axes(), [Axis::T, Axis::X, Axis::Y]);
    assert_eq!(run.grid.shape(), [5, 6, 7]);
    assert_eq!(run.values[0][[4, 2, 6]], 426.0);
    assert!(run.values[0].is_standard_layout());
}

#[test]
fn fields_come_before_inputs_with_their_values() {
    let data = scattered(vec![Variable::input("f"), Variable::field("u")]).unwrap();
    assert_eq!(data.variables(), [Variable::field("u"), Variable::input("f")]);
    assert_eq!(data.field_count(), 1);
    assert_eq!(data.runs()[0].values(0)[[3]], -3.0);
}

#[test]
fn a_window_keeps_the_samples_at_its_indices() {
    let data = Dataset::series(ramp(9), [("u", ramp(9))]).unwrap();
    let inner = ramp(9)[2..8].to_vec();
    assert_eq!(data.window(Axis::T, 2..8), Dataset::series(inner.clone(), [("u", inner)]));
    assert!(matches!(data.window(Axis::T, 2..10), Err(DataError::WindowOutOfRange { .. })));
    assert_eq!(data.window(Axis::X, 0..5), Err(DataError::AbsentAxis(Axis::X)));

    // x = 3t mod 8 is below 5 at these times.
    let cloud = scattered(vec![Variable::field("u"), Variable::input("f")]).unwrap();
    let cropped = cloud.window(Axis::X, 0..5).unwrap();
    assert_eq!(cropped.runs()[0].values(0), array![0.0, 1.0, 3.0, 4.0, 6.0].into_dyn());
}

#[test]
fn bounds_keep_the_samples_that_only_rounding_puts_outside() {
    let tenths: Vec<_> = ramp(9).iter().map(|i| 0.1 * i).collect();
    let data = Dataset::series(tenths, [("u", ramp(9))]).unwrap();
    assert_eq!(data.between(Axis::T, [0.15, 0.3]), data.window(Axis::T, 2..4));
    assert_eq!(data.between(Axis::T, [1.0, 2.0]), Err(DataError::TooFewSamples { axis: Axis::T, found: 0 }));
}

#[test]
fn a_step_is_even_only_up_to_rounding() {
    let tenths: Vec<_> = ramp(1000).iter().map(|i| 1e3 + 0.1 * i).collect();
    let mut nudged = tenths.clone();
    nudged[500] += 1e-6;
    let grid = Grid::new(vec![tenths, nudged]).unwrap();
    assert!((grid.step(0).unwrap() - 0.1).abs() < 1e-14);
    assert_eq!(grid.step(1), None);
}

#[test]
fn bad_samples_are_refused() {
    let cases = [
        (ramp(1), ramp(1), "too few samples on the axis t: 1"),
        (ramp(6), ramp(5), "`u` has the shape [5]"),
        (vec![0.0, 1.0, 1.0, 2.0, 3.0], ramp(5), "1 is repeated"),
        (vec![0.0, 2.0, 1.0, 3.0, 4.0], ramp(5), "sort the samples"),
        (vec![0.0, 1.0, f64::NAN, 3.0, 4.0], ramp(5), "finite"),
        (ramp(5), vec![0.0; 5], "zero everywhere"),
        (ramp(5), vec![2.0, f64::NAN, 2.0, 2.0, 2.0], "constant (2)"),
        (ramp(5), vec![f64::NAN; 5], "missing"),
        (ramp(5), vec![0.0, 1.0, f64::INFINITY, 3.0, 4.0], "infinite"),
    ];
    for (t, u, cause) in cases {
        let message = Dataset::series(t, [("u", u)]).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn names_must_be_unambiguous_in_equations() {
    let named = |name| Dataset::series(ramp(5), [("u", ramp(5)), (name, ramp(5))]);
    for name in ["u", "t", "sin", "u_tt", "2u", "a b", ""] {
        assert!(named(name).is_err(), "{name}");
    }
    for name in ["x", "S", "hare", "u_1"] {
        assert!(named(name).is_ok(), "{name}");
    }
}

#[test]
fn noise_has_the_stated_deviation() {
    // Values of 1 and 7 in turn have a root mean square of 5.
    let u: Vec<_> = (0..20_000).map(|i| [1.0, 7.0][i % 2]).collect();
    let clean = Dataset::series(ramp(u.len()), [("u", u)]).unwrap();
    for (kind, expected) in [(NoiseKind::Rms, [0.5, 0.5]), (NoiseKind::Proportional, [0.1, 0.7])] {
        let noisy = clean.with_noise(kind, 0.1, 1);
        assert_eq!(noisy, clean.with_noise(kind, 0.1, 1));
        assert_ne!(noisy, clean.with_noise(kind, 0.1, 2));
        let noise = &noisy.runs()[0].values(0) - &clean.runs()[0].values(0);
        for (parity, sigma) in expected.into_iter().enumerate() {
            let squares: f64 = noise.iter().skip(parity).step_by(2).map(|e| e * e).sum();
            assert!(((squares / 1e4).sqrt() / sigma - 1.0).abs() < 0.03);
        }
    }
}

#[test]
fn inputs_get_no_noise() {
    let clean = scattered(vec![Variable::field("u"), Variable::input("f")]).unwrap();
    let noisy = clean.with_noise(NoiseKind::Rms, 0.1, 1);
    assert_ne!(noisy.runs()[0].values(0), clean.runs()[0].values(0));
    assert_eq!(noisy.runs()[0].values(1), clean.runs()[0].values(1));
}
