//! Finds the law of a damped oscillator from noisy samples in memory.

use epde::data::NoiseKind;
use epde::{Dataset, Discovery};

fn main() -> Result<(), epde::Error> {
    // This solves u_tt = -0.4*u_t - 4.04*u.
    let t: Vec<f64> = (0..400).map(|i| 0.03 * f64::from(i)).collect();
    let u = t.iter().map(|t| (-0.2 * t).exp() * (2.0 * t).cos()).collect();
    let data = Dataset::series(t, [("u", u)])?.with_noise(NoiseKind::Rms, 0.02, 1);

    let outcome = Discovery::new(&data).run()?;

    println!("{}: {}", outcome.verdict, outcome.explanation());
    let model = outcome.model.expect("a linear law explains these data");
    println!("{model}");
    for term in &model.equations[0].terms {
        println!("  {}: {}", term.text, term.coefficient);
    }
    Ok(())
}
