//! The final fit of a law with measured inputs, by its solution over whole records.
//!
//! The weak form weighs all time scales alike. A prediction hangs on the slow ones, which only the solution
//! sees in full.

use epde_core::Pool;
use epde_core::observations::Observed;
use epde_data::Run;
use rayon::prelude::*;

use super::MOST_STATES;
use super::proposed::{left, samples};
use super::sparse::refit;
use crate::outcome::{Estimate, Finding, Inference, Verdict};
use crate::policy::MOST_LEFT;
use crate::proposer::Monitor;

/// The longer members of the front that are solved beside the recommended model.
const LONGER: usize = 3;

/// Refits the recommendation and the members of the front after it, where the search could not afford to or had
/// no model down to the noise. The one with the most evidence is then recommended.
pub fn refit_driven(inference: &mut Inference, pool: &Pool, runs: &[Observed], monitor: &dyn Monitor) {
    let (symbols, count) = (pool.symbols, runs.iter().map(|run| run.grid().len()).sum::<usize>());
    let Some(first) = inference.front.iter().position(|own| Some(own) == inference.model.as_ref()) else {
        return;
    };
    let equations =
        |finding: &Finding| finding.equations.iter().map(|own| own.equation.clone()).collect::<Vec<_>>();
    let jets =
        epde_core::Term::jets_of(equations(&inference.front[first]).iter().flat_map(|own| own.terms()));
    let is_driven = symbols.axes.len() == 1 && jets.iter().any(|jet| jet.variable >= symbols.fields);
    let unsolved = inference.verdict == Verdict::Approximate || count * symbols.fields > MOST_STATES;
    if !is_driven || !unsolved || monitor.should_stop() {
        return;
    }
    monitor.stage("solving");
    let runs: Vec<Run> = runs.iter().map(samples).collect();
    let fit = |member: usize| {
        let estimate = refit(pool, equations(&inference.front[member]), &runs, monitor)?;

        (left(&estimate) < MOST_LEFT && pool.admits(estimate.model.equations())).then_some((member, estimate))
    };
    let fits: Vec<_> =
        (first..inference.front.len().min(first + 1 + LONGER)).into_par_iter().filter_map(fit).collect();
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
