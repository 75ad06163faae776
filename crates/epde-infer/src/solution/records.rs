//! The final fit of a law with measured inputs, by its solution over whole records.
//!
//! The weak form weighs all time scales alike. A prediction hangs on the slow ones, which only the solution
//! sees in full.

use epde_core::observations::Observed;
use epde_core::{Equation, Expr, Leaf, Pool};
use epde_data::Run;
use epde_solver::Problem;
use rayon::prelude::*;

use super::proposed::{left, samples};
use super::{MOST_MISFIT, MOST_STATES};
use crate::outcome::{Estimate, Finding, Inference, Verdict};
use crate::policy::MOST_LEFT;
use crate::proposer::Monitor;

/// The longer members of the front that are solved beside the recommended model.
const LONGER: usize = 3;
/// About the most samples that are solved. A law that fits more than these keeps its estimate from all of them.
const MOST_SAMPLES: usize = 150_000;

/// Refits the recommendation and the closer members of the front after it, where the search could not afford to or had
/// no model down to the noise. The one with the most evidence is then recommended.
pub fn refit_driven(inference: &mut Inference, pool: &Pool, runs: &[Observed], monitor: &dyn Monitor) {
    let (symbols, count) = (pool.symbols, runs.iter().map(|run| run.grid().len()).sum::<usize>());
    let Some(first) = inference.front.iter().position(|own| Some(own) == inference.model.as_ref()) else {
        return;
    };
    let jets =
        epde_core::Term::jets_of(equations(&inference.front[first]).iter().flat_map(|own| own.terms()));
    let is_driven = symbols.axes.len() == 1 && jets.iter().any(|jet| jet.variable >= symbols.fields);
    let unsolved = inference.verdict == Verdict::Approximate
        || (count * symbols.fields > MOST_STATES && count <= MOST_SAMPLES);
    if !is_driven || !unsolved || monitor.should_stop() {
        return;
    }
    monitor.stage("solving");
    let runs: Vec<Run> = runs.iter().step_by(count.div_ceil(MOST_SAMPLES)).map(samples).collect();
    let misses = inference.front[first].equations.iter().any(|own| own.misfit > MOST_MISFIT);
    let fit = |member: usize| {
        let estimate = refit(pool, &inference.front[member], misses, &runs, monitor)?;
        (left(&estimate) < MOST_LEFT && pool.admits(estimate.model.equations())).then_some((member, estimate))
    };
    let misfit = |member: usize| inference.front[member].equations.iter().map(|own| own.misfit).sum::<f64>();
    let closer = (first..inference.front.len()).filter(|&member| misfit(member) < misfit(first));
    let members: Vec<usize> = [first].into_iter().chain(closer.take(LONGER)).collect();
    let fits: Vec<_> = members.into_par_iter().filter_map(fit).collect();
    if monitor.should_stop() || fits.first().is_none_or(|(member, _)| *member != first) {
        return;
    }
    let best =
        fits.iter().max_by(|a, b| a.1.evidence.total_cmp(&b.1.evidence)).map_or(first, |(member, _)| *member);
    for (member, estimate) in fits.iter().filter(|(member, _)| [first, best].contains(member)) {
        for (index, own) in inference.front[*member].equations.iter_mut().enumerate() {
            *own = Estimate { misfit: own.misfit, ..Estimate::solved(estimate, index) };
        }
    }
    inference.model = Some(inference.front[best].clone());
    if best != first {
        (inference.verdict, inference.rivals) = (Verdict::Approximate, Vec::new());
    }
}

fn equations(finding: &Finding) -> Vec<Equation> {
    finding.equations.iter().map(|own| own.equation.clone()).collect()
}

/// The fit of a finding by its solution. Where the laws miss by more than the noise, its own estimate still counts.
fn refit(
    pool: &Pool,
    finding: &Finding,
    misses: bool,
    runs: &[Run],
    monitor: &dyn Monitor,
) -> Option<epde_solver::Estimate> {
    let model = pool.model(equations(finding));
    let problem = Problem { stopped: &|| monitor.should_stop(), ..Problem::new(pool.symbols, &model, runs) };
    if !misses {
        return problem.refit().ok();
    }
    let mut errors = vec![f64::INFINITY; model.parameters().len()];
    for (index, own) in finding.equations.iter().enumerate() {
        for (number, &error) in model
            .numbers(index)
            .into_iter()
            .zip(own.errors.iter().chain(own.constant_errors.iter().flatten()))
        {
            if let &Expr::Leaf(Leaf::Slot(slot)) = number {
                errors[slot] = error;
            }
        }
    }
    problem.refit_approximate(&errors).ok()
}
