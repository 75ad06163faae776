//! Weights against published tables, smoothing, and settings.

use epde_diff::{
    Chebyshev, DiffError, Differentiator, FiniteDifference, Orders, Spectral, finite_difference_operator,
};
use ndarray::ArrayD;

use crate::support::{derive, error, even, grid, noise, sample, uneven, wave};

fn integers() -> Vec<f64> {
    (0..21).map(f64::from).collect()
}

fn assert_weights(found: &[f64], numerators: &[f64], denominator: f64) {
    assert_eq!(found.len(), numerators.len());
    assert!(found.iter().zip(numerators).all(|(w, n)| (w * denominator - n).abs() < 1e-10), "{found:?}");
}

#[test]
fn finite_differences_have_the_textbook_weights() {
    let row = |order, accuracy, i| {
        finite_difference_operator(&integers(), order, accuracy).unwrap().row(i).1.to_vec()
    };
    assert_weights(&row(0, 4, 0), &[1.0], 1.0);
    assert_weights(&row(1, 4, 10), &[1.0, -8.0, 0.0, 8.0, -1.0], 12.0);
    assert_weights(&row(2, 2, 10), &[1.0, -2.0, 1.0], 1.0);
    assert_weights(&row(2, 2, 0), &[2.0, -5.0, 4.0, -1.0], 1.0);
    assert_weights(&row(1, 2, 20), &[1.0, -4.0, 3.0], 2.0);
    assert_weights(&row(4, 4, 10), &[-1.0, 12.0, -39.0, 56.0, -39.0, 12.0, -1.0], 6.0);
}

#[test]
fn chebyshev_fits_have_the_savitzky_golay_weights() {
    let grid = grid([integers()]);
    let impulse = sample(&grid, |x| f64::from(x[0] == 10.0));
    let response = derive(
        &Chebyshev { window: 7, degree: 3, ..Chebyshev::default() },
        &grid,
        &impulse,
        Orders::along(0, 1),
    );
    assert_weights(
        &response.as_slice().unwrap()[7..14],
        &[-22.0, 67.0, 58.0, 0.0, -58.0, -67.0, 22.0],
        252.0,
    );
}

#[test]
fn smoothing_damps_a_wave_as_a_gaussian_does() {
    let (grid, k, sigma) = (grid([even(101)]), 40.0, 2.0);
    let values = sample(&grid, |x| (k * x[0]).sin());
    let smooth =
        derive(&Chebyshev { smoothing: Some(sigma), ..Chebyshev::default() }, &grid, &values, Orders::NONE);
    let gain = (-0.5 * (k * sigma * 0.01_f64).powi(2)).exp();
    assert!((10..90).all(|i| (smooth[i] - gain * values[i]).abs() < 1e-4));
}

#[test]
fn smoothing_keeps_a_plane_at_the_ends_and_on_uneven_steps() {
    let grid = grid([uneven(30), even(10)]);
    let plane = sample(&grid, |x| 1.0 + 2.0 * x[0] - 3.0 * x[1]);
    for sigma in [0.1, 1.5, 100.0] {
        let method = Chebyshev { smoothing: Some(sigma), ..Chebyshev::default() };
        assert!(error(&derive(&method, &grid, &plane, Orders::NONE), &plane) < 1e-12);
    }
}

#[test]
fn bad_settings_are_named() {
    let (grid, values, default) = (grid([even(30)]), ArrayD::ones(vec![30]), Chebyshev::default());
    let cases: [(&dyn Differentiator, &str); 5] = [
        (&FiniteDifference { accuracy: 0 }, "accuracy"),
        (&Chebyshev { window: 0, ..default }, "window"),
        (&Chebyshev { window: 5, ..default }, "degree"),
        (&Chebyshev { smoothing: Some(f64::NAN), ..default }, "smoothing"),
        (&Spectral { denoise: true, fallback: Chebyshev { degree: 0, ..default } }, "degree"),
    ];
    for (method, key) in cases {
        assert!(
            matches!(method.fit(&grid, values.view()), Err(DiffError::InvalidSetting { name, .. }) if name == key)
        );
    }
    let too_high = default.fit(&grid, values.view()).unwrap().derivative(Orders::along(0, 7));
    assert!(matches!(too_high, Err(DiffError::OrderTooHigh { order: 7, highest: 6, .. })));
}

#[test]
fn repeated_coordinates_are_refused() {
    let result = finite_difference_operator(&[0.0, 1.0, 1.0, 2.0], 1, 2);
    assert!(matches!(result, Err(DiffError::Coordinates(_))));
}

#[test]
fn settings_have_defaults_and_refuse_unknown_keys() {
    let parsed: Spectral = serde_json::from_str(r#"{"fallback": {"window": 11}}"#).unwrap();
    assert_eq!(
        parsed,
        Spectral { fallback: Chebyshev { window: 11, ..Chebyshev::default() }, ..Spectral::default() }
    );
    assert!(serde_json::from_str::<Spectral>(r#"{"noise": true}"#).is_err());
    assert!(serde_json::from_str::<Chebyshev>(r#"{"windows": 11}"#).is_err());
    assert!(serde_json::from_str::<FiniteDifference>(r#"{"order": 2}"#).is_err());
}

#[test]
fn denoising_mends_noisy_derivatives_and_leaves_clean_data_and_gaps_alone() {
    let (grid, k, orders) = (grid([even(80), even(200)]), [3.0, 9.0], Orders::along(1, 2));
    let (clean, exact) = (wave(&grid, &k, Orders::NONE), wave(&grid, &k, orders));
    let [plain, denoising] = [false, true].map(|denoise| Chebyshev { denoise, ..Chebyshev::default() });
    assert_eq!(derive(&denoising, &grid, &clean, orders), derive(&plain, &grid, &clean, orders));

    let mut noisy = &clean + 0.01 * noise(clean.shape(), 0);
    let relative = |method: &Chebyshev| {
        let gaps = derive(method, &grid, &noisy, orders) - &exact;
        (gaps.slice(ndarray::s![.., 20..180]).pow2().sum() / exact.pow2().sum()).sqrt()
    };
    assert!(relative(&plain) > 1.0 && relative(&denoising) < 0.1, "{}", relative(&denoising));

    noisy[[40, 100]] = f64::NAN;
    assert_eq!(derive(&denoising, &grid, &noisy, Orders::NONE).iter().filter(|v| v.is_nan()).count(), 1);
}
