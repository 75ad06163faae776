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
