//! Plugs in a proposer: forward selection, which adds the one term that helps most at each step.

use epde::core::Term;
use epde::data::NoiseKind;
use epde::engine::{InferError, Proposal, Round, conformance};
use epde::{Dataset, Discovery, Proposer};

struct Forward;

impl Proposer for Forward {
    fn name(&self) -> &str {
        "forward"
    }

    fn propose(&self, round: &Round) -> Result<Vec<Proposal>, InferError> {
        let mut path: Vec<Proposal> = Vec::new();
        while path.len() < round.most && (path.is_empty() || !round.task.monitor.should_stop()) {
            let kept = path.last().map_or(&[][..], |last| &last.terms);
            let with = |term: &Term| {
                let longer = round.proposal([kept, std::slice::from_ref(term)].concat())?;
                Some((round.weight * longer.residual.ln() + round.price(term), longer))
            };
            let Some((_, best)) = round.terms.iter().filter_map(with).min_by(|a, b| a.0.total_cmp(&b.0))
            else {
                break;
            };
            path.push(best);
        }
        Ok(path)
    }
}

fn main() -> Result<(), epde::Error> {
    conformance::check_proposer(&Forward);

    // This solves u_tt = -0.4*u_t - 4.04*u.
    let t: Vec<f64> = (0..400).map(|i| 0.03 * f64::from(i)).collect();
    let u = t.iter().map(|t| (-0.2 * t).exp() * (2.0 * t).cos()).collect();
    let data = Dataset::series(t, [("u", u)])?.with_noise(NoiseKind::Rms, 0.02, 1);

    let outcome = Discovery::new(&data).proposer(Forward).run()?;

    let model = outcome.model.expect("a linear law explains these data");
    println!("{}: {model}", outcome.verdict);
    assert!(model.equations[0].terms.iter().map(|term| &term.text).eq(["u", "u_t"]));
    Ok(())
}
