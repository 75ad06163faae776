use epde_infer::Verdict;
use epde_kinds::forecast::Statistics;
use epde_kinds::{Kind, Stochastic, resemblance};

use crate::{assert_recovers, measured, search, solved, symbols, times};

const TRAP: &str = "u_t = -u + 0.6*noise(1)";

#[test]
fn an_ensemble_has_the_variance_and_the_correlation_time_of_a_trap() {
    let times = times(2000, 0.1);
    let spread = &solved(TRAP, 0.0, &times).spreads[0];
    let edge = spread.band[1][100..].iter().sum::<f64>() / 1900.0;
    assert!((edge / (1.96 * 0.18_f64.sqrt()) - 1.0).abs() < 0.05, "{edge}");
    let statistics = Statistics::of(spread, &spread.paths[3], &times).unwrap();
    assert!((statistics.correlation_times[1].unwrap() - 1.0).abs() < 0.15);
    assert!(statistics.distance < 0.1 && statistics.in_band > 0.9);
}

#[test]
fn finds_drift_and_noise_through_noisy_measurements() {
    for (text, blur) in [(TRAP, 0.3), ("u_t = u - u^2 + 0.5*u*noise(1)", 0.0)] {
        let times = times(6000, 0.04);
        let runs = measured(&times, &solved(text, 1.0, &times).spreads[0].paths[0], blur);
        assert_recovers(&search(&Stochastic::new(&symbols(), &runs).unwrap(), &runs).unwrap(), text);
        assert_eq!(resemblance(&symbols(), &runs), Some(Kind::Stochastic));
    }
}

#[test]
fn white_and_smoothed_noise_are_no_stochastic_law() {
    let times = times(3000, 0.1);
    let white = crate::white(&times);
    let values: Vec<f64> = white[0].values[0].iter().copied().collect();
    let bell =
        |window: &[f64]| window.iter().zip(-15..).map(|(y, k)| y * (-f64::from(k * k) / 50.0).exp()).sum();
    let smoothed: Vec<f64> = values.windows(31).map(bell).collect();
    for runs in [measured(&times[..smoothed.len()], &smoothed, 0.0), white] {
        let verdict = search(&Stochastic::new(&symbols(), &runs).unwrap(), &runs).unwrap().verdict;
        assert_eq!((verdict, resemblance(&symbols(), &runs)), (Verdict::None, None));
    }
}
