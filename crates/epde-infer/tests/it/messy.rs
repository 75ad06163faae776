//! Data as they are really measured.

use epde_data::Grid;
use ndarray::Axis;

use crate::support::{assert_model, changed, discover, noisy, normals, truth};

#[test]
fn gaps_and_outliers_are_counted_and_do_no_harm() {
    for name in ["double-well", "fisher-kpp"] {
        let (mut missing, mut spikes, mut normal) = (0, 0, normals(100));
        let data = changed(&noisy(name, 0.02, 0), |run| {
            let spread = run.values[0].std(0.0);
            for value in &mut run.values[0] {
                let draw = normal();
                if draw < -1.0 {
                    (*value, missing) = (f64::NAN, missing + 1);
                } else if draw > 2.1 {
                    (*value, spikes) = (*value + 4.0 * spread, spikes + 1);
                }
            }
        });
        let inference = discover(&data);
        assert_model(&data, &inference, truth(name), 0.03);
        assert_eq!(inference.noise[0].missing, missing);
        assert!(
            inference.noise[0].outliers.abs_diff(spikes) <= spikes / 10,
            "{name}: {:?} of {spikes}",
            inference.noise
        );
    }
}

#[test]
fn random_sampling_times_are_enough() {
    let mut normal = normals(100);
    let data = changed(&noisy("double-well", 0.02, 1), |run| {
        let kept: Vec<usize> = (0..run.grid.len()).filter(|_| normal() > 0.0).collect();
        run.grid = Grid::new(vec![kept.iter().map(|&i| run.grid.coordinates(0)[i]).collect()]).unwrap();
        run.values[0] = run.values[0].select(Axis(0), &kept);
    });
    assert_model(&data, &discover(&data), truth("double-well"), 0.03);
}

#[test]
fn a_long_pause_in_the_record_is_bridged() {
    let data = changed(&noisy("double-well", 0.02, 3), |run| {
        let n = run.grid.len();
        let kept: Vec<usize> = (0..2 * n / 5).chain(3 * n / 5..n).collect();
        run.grid = Grid::new(vec![kept.iter().map(|&i| run.grid.coordinates(0)[i]).collect()]).unwrap();
        run.values[0] = run.values[0].select(Axis(0), &kept);
    });
    assert_model(&data, &discover(&data), truth("double-well"), 0.03);
    let data = changed(&noisy("double-well", 0.02, 3), |run| {
        let n = run.grid.len();
        run.values[0].iter_mut().take(3 * n / 5).skip(2 * n / 5).for_each(|value| *value = f64::NAN);
    });
    assert_model(&data, &discover(&data), truth("double-well"), 0.03);
}

#[test]
fn correlated_noise_is_recognised() {
    let (mut normal, mut state) = (normals(2), 0.0);
    let data = changed(&noisy("double-well", 0.0, 0), |run| {
        for value in &mut run.values[0] {
            state = 0.6 * state + 0.8 * normal();
            *value += 0.03 * state;
        }
    });
    let inference = discover(&data);
    assert_model(&data, &inference, truth("double-well"), 0.03);
    assert!((inference.noise[0].correlation[0] - 0.6).abs() < 0.15, "{:?}", inference.noise);
}

#[test]
fn a_hole_in_a_field_is_left_out() {
    let data = changed(&noisy("advection-diffusion", 0.02, 4), |run| {
        let (n, m) = (run.values[0].shape()[0] as f64, run.values[0].shape()[1] as f64);
        for (index, value) in run.values[0].indexed_iter_mut() {
            if (index[0] as f64 / n - 0.4).hypot(index[1] as f64 / m - 0.5) < 0.12 {
                *value = f64::NAN;
            }
        }
    });
    assert_model(&data, &discover(&data), truth("advection-diffusion"), 0.02);
}
