//! The automatic spline on noisy data whose signal and noise are known.

use epde_diff::{Orders, Smoothed, Spline};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use crate::support::{derive, even, grid, wave};

fn normals(seed: u64) -> impl FnMut() -> f64 {
    let mut rng = StdRng::seed_from_u64(seed);
    move || rng.sample(StandardNormal)
}

#[test]
fn differentiates_a_noisy_field() {
    let (grid, k, orders) = (grid([even(120), even(150)]), [5.0, 9.0], Orders([0, 2, 0, 0]));
    let mut normal = normals(0);
    let noisy = wave(&grid, &k, Orders::NONE).mapv(|u| u + 0.05 * normal());
    let exact = wave(&grid, &k, orders);
    let errors = (derive(&Spline, &grid, &noisy, orders) - &exact).pow2();
    let inside = errors.slice_each_axis(|axis| (axis.len / 10..axis.len * 9 / 10).into());
    let error = (inside.mean().unwrap() / exact.pow2().mean().unwrap()).sqrt();
    assert!(error < 0.05, "{error}");
}

#[test]
fn separates_additive_from_proportional_noise() {
    for (grid, k) in [(grid([even(4000)]), vec![20.0]), (grid([even(90), even(80)]), vec![4.0, 7.0])] {
        for (additive, proportional) in [(0.05f64, 0.0), (0.02, 0.1)] {
            let mut normal = normals(1);
            let noisy =
                wave(&grid, &k, Orders::NONE).mapv(|u| u + additive.hypot(proportional * u) * normal());
            let noise = Smoothed::new(&grid, noisy.view()).unwrap().noise;
            assert!((noise.additive.sqrt() / additive - 1.0).abs() < 0.15, "{noise:?}");
            assert!((noise.proportional.sqrt() - proportional).abs() < 0.01, "{noise:?}");
            assert_eq!(noise.inflation(), 1.0);
        }
    }
}

#[test]
fn measures_the_correlation_of_noise() {
    let (grid, mut normal, mut state) = (grid([even(3000)]), normals(2), 0.0);
    let noisy = wave(&grid, &[20.0], Orders::NONE).mapv(|u| {
        state = 0.8 * state + 0.6 * normal();
        u + 0.05 * state
    });
    let noise = Smoothed::new(&grid, noisy.view()).unwrap().noise;
    assert!(
        (noise.correlation[0] - 0.8).abs() < 0.07 && (noise.mean.sqrt() / 0.05 - 1.0).abs() < 0.2,
        "{noise:?}"
    );
}

/// Behind a filter whose weights have the sum s and the norm one, a long average varies s² times as much.
#[test]
fn measures_what_a_filter_does_to_averages() {
    let bell = (-12..=12).map(|k: i32| (-f64::from(k * k) / 18.0).exp()).collect();
    for filter in [vec![1.0; 3], vec![1.0; 8], bell] {
        let (grid, mut normal) = (grid([even(4000)]), normals(4));
        let white: Vec<f64> = (0..4000 + filter.len()).map(|_| normal()).collect();
        let (sum, norm) = (filter.iter().sum::<f64>(), epde_linalg::dot(&filter, &filter).sqrt());
        let mut values = wave(&grid, &[6.0], Orders::NONE);
        let filtered = white.windows(filter.len()).map(|part| epde_linalg::dot(part, &filter) / norm);
        values.iter_mut().zip(filtered).for_each(|(u, noise)| *u += 0.05 * noise);
        let noise = Smoothed::new(&grid, values.view()).unwrap().noise;
        let ratio = noise.mean * noise.inflation() / (0.05 * sum / norm).powi(2);
        assert!((0.6..1.6).contains(&ratio), "{ratio}: {noise:?}");
    }
}

#[test]
fn knows_shot_noise() {
    let (grid, mut normal) = (grid([even(3000)]), normals(5));
    let counts =
        wave(&grid, &[12.0], Orders::NONE).mapv(|u| 500.0 + 480.0 * u).mapv(|u| u + u.sqrt() * normal());
    let noise = Smoothed::new(&grid, counts.view()).unwrap().noise;
    assert!((noise.shot - 1.0).abs() < 0.1 && noise.proportional == 0.0, "{noise:?}");
}

#[test]
fn sets_spikes_aside_and_keeps_a_step() {
    let (grid, mut normal) = (grid([even(500)]), normals(3));
    let mut values = wave(&grid, &[6.0], Orders::NONE).mapv(|u| u + 0.01 * normal());
    values.iter_mut().skip(350).for_each(|u| *u += 1.0);
    [40, 170, 260].into_iter().for_each(|i| values[[i]] += 3.0);
    let smoothed = Smoothed::new(&grid, values.view()).unwrap();
    assert_eq!((0..500).filter(|&i| smoothed.samples[[i]].is_nan()).collect::<Vec<_>>(), [40, 170, 260]);
}

#[test]
fn refuses_values_whose_powers_overflow() {
    let grid = grid([even(50)]);
    for size in [1e160, 1e-160] {
        let values = wave(&grid, &[6.0], Orders::NONE) * size;
        assert!(Smoothed::new(&grid, values.view()).unwrap_err().to_string().contains("units"));
    }
}
