//! Fourier derivatives, the noise cut-off and the test for periodicity.

use std::f64::consts::TAU;

use epde_diff::{Chebyshev, Orders, Spectral};

use crate::support::{derive, error, even, grid, noise, sample, wave, wave_error};

/// `count` even coordinates on a circle of length 1.
fn ring(count: usize) -> Vec<f64> {
    even(count + 1)[..count].to_vec()
}

#[test]
fn periodic_fields_are_exact_to_rounding() {
    for coordinates in [ring(64), ring(63), even(64), even(65)] {
        let grid = grid([coordinates]);
        let values = sample(&grid, |x| (TAU * x[0]).sin().exp());
        let exact = sample(&grid, |x| {
            let (sin, cos) = (TAU * x[0]).sin_cos();
            TAU.powi(3) * sin.exp() * cos * (cos * cos - 3.0 * sin - 1.0)
        });
        for denoise in [true, false] {
            let found =
                derive(&Spectral { denoise, ..Spectral::default() }, &grid, &values, Orders::along(0, 3));
            assert!(error(&found, &exact) < 1e-10);
        }
    }
}

#[test]
fn a_wave_of_three_samples_a_period_is_resolved() {
    assert!(wave_error(&Spectral::default(), &grid([ring(33)]), &[11.0 * TAU], Orders::along(0, 2)) < 1e-12);
}

#[test]
fn time_is_right_beside_a_periodic_axis() {
    let (grid, k) = (grid([even(50), ring(32)]), [4.0, 7.0 * TAU]);
    assert!(wave_error(&Spectral::default(), &grid, &k, Orders([0, 3, 0, 0])) < 1e-11);
    assert!(wave_error(&Spectral::default(), &grid, &k, Orders([1, 2, 0, 0])) < 1e-6);
}

#[test]
fn ends_that_meet_at_a_kink_are_not_periodic() {
    let (grid, orders) = (grid([even(400)]), Orders::along(0, 1));
    for level in [0.0, 0.01] {
        let values =
            sample(&grid, |x| (1.5 * TAU * x[0]).sin() + (0.5 * TAU * x[0]).sin()) + noise(&[400], 4) * level;
        assert_eq!(
            derive(&Spectral::default(), &grid, &values, orders),
            derive(&Chebyshev::default(), &grid, &values, orders)
        );
    }
}

#[test]
fn the_cut_off_keeps_noise_out_of_high_derivatives() {
    let (grid, k, orders) = (grid([even(40), ring(256)]), [3.0, 2.0 * TAU], Orders::along(1, 3));
    for seed in 0..10 {
        let values = wave(&grid, &k, Orders::NONE) + noise(&grid.shape(), seed) * 0.1;
        let error = |denoise| {
            error(
                &derive(&Spectral { denoise, ..Spectral::default() }, &grid, &values, orders),
                &wave(&grid, &k, orders),
            )
        };
        assert!(error(true) < 0.05, "seed {seed}: {}", error(true));
        assert!(error(false) > 1e3);
    }
}
