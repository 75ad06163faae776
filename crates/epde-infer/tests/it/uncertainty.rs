//! χ² and standard errors mean what they claim. Both follow from the covariance, so these tests check
//! it against the scatter of real noise draws.

use epde_core::Symbols;
use epde_infer::Options;

use crate::support::{noisy, runs, truth};

const DRAWS: u64 = 60;

/// The mean misfit of the true equations, and the root mean square of their standardised errors.
fn scatter(name: &str, level: f64) -> (f64, f64) {
    let (mut misfits, mut squares) = (Vec::new(), Vec::new());
    let clean = noisy(name, 0.0, 0);
    let symbols = Symbols::of(&clean);
    let system: Vec<_> = truth(name).iter().map(|text| symbols.parse_equation(text).unwrap()).collect();
    for seed in 0..DRAWS {
        let data = clean.clone().with_noise(epde_data::NoiseKind::Rms, level, seed);
        let inference = epde_infer::judge(
            &symbols,
            &runs(&data),
            &[epde_core::Model::free(system.clone())],
            epde_infer::Scoring::Whitened,
            &Options::default(),
            &(),
        );
        for (estimate, truth) in inference.unwrap().model.unwrap().equations.iter().zip(&system) {
            misfits.push(estimate.misfit);
            let errors = estimate.equation.rhs.iter().zip(&truth.rhs).zip(&estimate.errors);
            squares.extend(errors.map(|((found, truth), error)| ((found.0 - truth.0) / error).powi(2)));
        }
    }
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    (mean(&misfits), mean(&squares).sqrt())
}

#[test]
fn true_equations_fit_to_the_noise_and_their_errors_have_unit_scatter() {
    // Exact derivatives under strong noise, a term that is not exact, and a fit of the solution.
    for (name, level) in [("fisher-kpp", 0.5), ("kpz", 0.05), ("brusselator", 0.05)] {
        let (misfit, spread) = scatter(name, level);
        assert!((0.85..1.15).contains(&misfit), "{name}: misfit {misfit}");
        assert!((0.75..1.25).contains(&spread), "{name}: spread {spread}");
    }
}
