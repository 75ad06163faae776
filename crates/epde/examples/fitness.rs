//! Plugs in a fitness that holds prior knowledge: the law does not depend on the time itself.

use epde::core::{Fitted, Leaf};
use epde::{Dataset, Discovery, Fitness, Preset};

struct TimeInvariant;

impl Fitness for TimeInvariant {
    fn name(&self) -> &str {
        "time-invariant"
    }

    fn score(&self, system: &[Fitted]) -> Vec<f64> {
        let score = |fitted: &Fitted| {
            let reads_time =
                fitted.equation.terms().any(|term| term.expr().leaves().contains(&Leaf::Coordinate(0)));
            // An infinite error rejects the candidate.
            if reads_time { f64::INFINITY } else { fitted.discrepancy }
        };
        system.iter().map(score).collect()
    }

    fn separable(&self) -> bool {
        true
    }
}

fn main() -> Result<(), epde::Error> {
    // This solves u_t = -u^2, and also t*u_t = -u, which the fitness rules out.
    let t: Vec<f64> = (0..300).map(|i| 1.0 + 0.02 * f64::from(i)).collect();
    let u = t.iter().map(|t| 1.0 / t).collect();
    let data = Dataset::series(t, [("u", u)])?;

    let outcome = Discovery::new(&data).preset(Preset::Paper).fitness(TimeInvariant).run()?;

    println!("{}", outcome.search);
    let model = outcome.model.expect("a time-invariant law explains these data");
    println!("{model}");
    assert_eq!(model.equations[0].terms[0].text, "u^2");
    Ok(())
}
