//! The library, through its public interface.

mod check;
mod config;
mod experiments;
mod known;
mod pipeline;
mod released;
mod report;
mod sindy;
mod unmeasured;

use epde::data::NoiseKind;
use epde::{Dataset, Outcome};

/// A solution of u_tt = -0.4*u_t - 4.04*u, with noise as a fraction of its rms.
fn oscillator(noise: f64) -> Dataset {
    let t: Vec<f64> = (0..400).map(|i| 0.03 * f64::from(i)).collect();
    let u = t.iter().map(|t| (-0.2 * t).exp() * (2.0 * t).cos()).collect();
    Dataset::series(t, [("u", u)]).unwrap().with_noise(NoiseKind::Rms, noise, 7)
}

/// The recommended coefficient of a term in the first equation.
fn coefficient(outcome: &Outcome, term: &str) -> epde::outcome::Quantity {
    let equation = &outcome.model.as_ref().expect("a model").equations[0];
    let found = equation.terms.iter().find(|other| other.text == term);
    found.unwrap_or_else(|| panic!("no {term} in {}", equation.text)).coefficient
}
