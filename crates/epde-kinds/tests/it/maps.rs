use epde_infer::Verdict;
use epde_kinds::{Kind, KindError, Map, resemblance};

use crate::{assert_recovers, measured, search, solved, symbols, times, white};

const LOGISTIC: &str = "u(t + 1) = 3.9*u - 3.9*u^2";

#[test]
fn the_full_logistic_map_doubles_an_angle() {
    let path = &solved("u(t + 1) = 4*u - 4*u^2", 0.3_f64.sin().powi(2), &times(12, 1.0)).fields[0];
    assert!(path.iter().zip(0..).all(|(u, n)| (u - (0.3 * 2_f64.powi(n)).sin().powi(2)).abs() < 1e-9));
}

#[test]
fn finds_noisy_maps_and_their_noise() {
    for text in [LOGISTIC, "u(t + 1) = 1 - 1.4*u^2 + 0.3*u(t - 1)"] {
        let times = times(300, 1.0);
        let path = &solved(text, 0.2, &times).fields[0];
        let runs = measured(&times, path, 0.01);
        let inference =
            Map::new(&symbols(), &runs, [].iter()).unwrap().search(|map| search(map, &runs)).unwrap();
        assert_recovers(&inference, text);
        let sigma = 0.01 * (path.iter().map(|u| u * u).sum::<f64>() / 300.0).sqrt();
        assert!((inference.noise[0].sigma / sigma - 1.0).abs() < 0.2);
        assert_eq!(resemblance(&symbols(), &runs), Some(Kind::Map));
    }
}

#[test]
fn white_noise_is_no_map() {
    let runs = white(&times(300, 1.0));
    let inference = Map::new(&symbols(), &runs, [].iter()).unwrap().search(|map| search(map, &runs)).unwrap();
    assert_eq!((inference.verdict, resemblance(&symbols(), &runs)), (Verdict::None, None));
}

#[test]
fn uneven_steps_are_refused() {
    let times: Vec<f64> = times(60, 1.0).into_iter().filter(|&t| t != 17.0).collect();
    let refusal = Map::new(&symbols(), &measured(&times, &times, 0.1), [].iter()).err();
    assert!(matches!(refusal, Some(KindError::UnevenSteps { time: 16.0, .. })));
}
