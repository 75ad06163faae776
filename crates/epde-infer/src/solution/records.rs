//! The final fit of a law with measured inputs, by its solution over whole records.
//!
//! The weak form weighs all time scales alike. A prediction hangs on the slow ones, which only the solution
//! sees in full.

use epde_core::observations::Observed;
use epde_core::{Equation, Expr, Leaf, Pool};
use epde_data::{GridRun, Run};
use epde_solver::Problem;
use rayon::prelude::*;

use super::check::Check;
use super::proposed::{left, readings};
use super::{MOST_MISFIT, MOST_STATES};
use crate::outcome::{Estimate, Finding, Inference, Verdict};
use crate::policy::{MOST_LEFT, Miss};
use crate::proposer::Monitor;

/// The other members of the front that are solved beside the recommended model: at least, and at most on a short record.
const OTHERS: (usize, usize) = (2, 10);
/// About the most samples that are solved. A law that fits more than these keeps its estimate from all of them.
const MOST_SAMPLES: usize = 150_000;

/// Refits the recommendation and other members of the front, where the search could not afford to or had
/// no model down to the noise. The one with the most evidence is then recommended.
pub fn refit_driven(
    inference: &mut Inference,
    pool: &Pool,
    given: &[GridRun],
    runs: &[Observed],
    monitor: &dyn Monitor,
) {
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
    let misses = inference.front[first].equations.iter().any(|own| own.misfit > MOST_MISFIT);
    let misfit =
        |member: &usize| inference.front[*member].equations.iter().map(|own| own.misfit).sum::<f64>();
    // The closer members after the recommendation come first, and then the simpler ones.
    let closer = (first..inference.front.len()).filter(|member| misfit(member) < misfit(&first));
    let others = closer.chain((0..first).rev().filter(|_| misses && count < MOST_STATES / OTHERS.1));
    let members = Vec::from_iter(
        [first].into_iter().chain(others.take((MOST_STATES / count).clamp(OTHERS.0, OTHERS.1))),
    );
    let fits_on = |grids: &[GridRun], weighed: bool| -> Vec<_> {
        let samples = Vec::from_iter(grids.iter().cloned().map(Run::Grid));
        let check = Check::new(symbols, grids, &runs[0], monitor);
        let fit = |&member: &usize| {
            let (estimate, miss) = refit(pool, &inference.front[member], misses, weighed, &samples, &check)?;
            tracing::debug!(member, ?miss, estimate.evidence, "solved over the record");
            let stands = left(&estimate) < MOST_LEFT && pool.admits(estimate.model.equations());
            stands.then_some((member, estimate, miss))
        };
        members.par_iter().filter_map(fit).collect()
    };
    // What looked like a kick may be the error of an approximate law, which then has to predict across it.
    let across = misses
        && runs.len() > given.len()
        && given.iter().map(|run| run.grid.len()).sum::<usize>() <= MOST_STATES;
    let mut fits = if across { fits_on(given, false) } else { Vec::new() };
    if fits.is_empty() {
        fits =
            fits_on(&Vec::from_iter(runs.iter().step_by(count.div_ceil(MOST_SAMPLES)).map(readings)), true);
    }
    if monitor.should_stop() || fits.is_empty() {
        return;
    }
    // The evidence of a model that misses by far says little, since its residuals are no noise.
    let is_mended =
        |own: &Option<Miss>| fits.iter().any(|other| other.2.zip(*own).is_some_and(|(a, b)| a.mends(b)));
    let contenders = fits.iter().filter(|own| !is_mended(&own.2));
    let best = contenders.max_by(|a, b| a.1.evidence.total_cmp(&b.1.evidence)).map_or(first, |own| own.0);
    for (member, estimate, _) in fits.iter().filter(|own| [first, best].contains(&own.0)) {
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

/// The fit of a finding by its solution. Where the laws miss by more than the noise, the parameters that a solution hardly
/// feels would take up that error. So the finding's own estimate is `weighed` in if it comes from the same
/// stretches, unless that spoils the solution.
fn refit(
    pool: &Pool,
    finding: &Finding,
    misses: bool,
    weighed: bool,
    runs: &[Run],
    check: &Check,
) -> Option<(epde_solver::Estimate, Option<Miss>)> {
    let model = pool.model(equations(finding));
    let problem =
        Problem { stopped: &|| check.monitor.should_stop(), ..Problem::new(pool.symbols, &model, runs) };
    if !misses {
        return Some((problem.refit().ok()?, None));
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
    let alone = problem.refit_approximate().ok()?;
    let both = alone.clone().combined(&model.values(), &errors);
    let [own, together] = [&alone, &both].map(|estimate| check.miss(estimate.model.equations()));
    let spoils = !weighed || own.is_some_and(|own| together.is_none_or(|together| own.mends(together)));
    Some(if spoils { (alone, own) } else { (both, together) })
}
