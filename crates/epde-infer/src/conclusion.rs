//! From rankings to the one model, its rivals and the front.

use epde_core::evolution::{self, SearchError};
use epde_core::{Candidate, Pool, Term};

use crate::error::InferError;
use crate::outcome::{Estimate, Finding, Inference, Verdict};
use crate::policy;
use crate::ranking::Ranking;

/// The most rivals that are listed.
const MOST_RIVALS: usize = 10;

/// From rankings that cover all fields between them, and a ranking of solutions if there is one, which then decides.
pub fn conclude(pool: &Pool, rankings: &[Ranking], solved: Option<Ranking>) -> Result<Inference, InferError> {
    if rankings.iter().any(|ranking| ranking.best().is_none()) {
        return Err(SearchError::NothingFeasible.into());
    }
    let mut inference = match solved {
        _ if !rankings.iter().all(|ranking| ranking.models_noise()) => at_the_knee(rankings)?,
        Some(systems) => by_posterior(&[systems], rankings),
        None => by_posterior(rankings, &[]),
    };
    inference.nearly_fits = rankings.iter().all(Ranking::nearly_fits);
    let Inference { model, front, rivals, models_noise, .. } = &mut inference;
    for estimate in front.iter_mut().chain(rivals).chain(model).flat_map(|finding| &mut finding.equations) {
        let equation = pool.knowledge(estimate.equation.field).unfolded(&estimate.equation, pool.orders[0]);
        for (_, pinned) in equation.rhs[estimate.equation.rhs.len()..].iter().filter(|_| *models_noise) {
            estimate.errors.push(0.0);
            estimate.constant_errors.push(vec![0.0; pinned.constants().len()]);
        }
        estimate.equation = equation;
    }
    Ok(inference)
}

/// With no model of the noise there is no posterior, and no standard error that could be trusted.
fn at_the_knee(rankings: &[Ranking]) -> Result<Inference, InferError> {
    // The paper's complexity does not count a constant, so the score decides whether one stays.
    let size = |candidate: &Candidate| {
        let equations = || candidate.equations().iter();
        (
            equations().map(|own| own.complexity()).sum::<f64>(),
            equations().map(|own| own.rhs.len()).sum::<usize>(),
        )
    };
    let worthwhile = |ranking: &Ranking| {
        let mut kept: Vec<Candidate> = Vec::new();
        for candidate in ranking.candidates() {
            let (complexity, terms) = size(candidate);
            if !kept.iter().map(size).any(|better| better.0 == complexity && better.1 < terms) {
                kept.push(candidate.clone());
            }
        }
        kept
    };
    let groups: Vec<Vec<Candidate>> = rankings.iter().map(worthwhile).collect();
    let (systems, knee) = evolution::front(&groups.iter().map(Vec::as_slice).collect::<Vec<_>>());
    let verdict =
        policy::verdict_without_noise(systems.get(knee).ok_or(SearchError::NothingFeasible)?.explained());
    let finding = |system: evolution::System| Finding {
        equations: system
            .equations
            .into_iter()
            .map(|rated| Estimate::bare(rated.equation, rated.quality))
            .collect(),
    };
    let front: Vec<Finding> = systems.into_iter().map(finding).collect();
    Ok(Inference::new(verdict, front[knee].clone(), front, false))
}

/// The front also draws on `others`.
fn by_posterior(deciding: &[Ranking], others: &[Ranking]) -> Inference {
    let estimates = |ranking: &Ranking, candidate: &Candidate| {
        Vec::from_iter(
            Estimate::of(candidate, ranking.scale.widening(candidate)).into_iter().map(Estimate::expanded),
        )
    };
    let leaders = deciding.iter().flat_map(|ranking| ranking.best().map(|best| estimates(ranking, best)));
    let model = Finding { equations: leaders.flatten().collect() };
    let variant = |ranking: &Ranking, candidate: &Candidate| {
        let mut variant = model.clone();
        for estimate in estimates(ranking, candidate) {
            let field = estimate.equation.field;
            variant.equations[field] = estimate;
        }
        variant
    };
    let mut rivals: Vec<(f64, &Ranking, &Candidate)> =
        deciding.iter().flat_map(|r| r.rivals().map(move |rival| (r.behind(rival), r, rival))).collect();
    rivals.sort_by(|a, b| a.0.total_cmp(&b.0));

    let mut seen = std::collections::HashSet::new();
    let mut front: Vec<Finding> =
        deciding.iter().chain(others).flat_map(|r| r.front().map(|c| variant(r, c))).collect();
    front.retain(|listed| {
        listed.equations.iter().any(|e| !e.equation.rhs.is_empty()) && seen.insert(shapes(listed))
    });
    let front = pareto(front, Some(&model));
    let verdict = verdict(deciding);
    let rivals = rivals.into_iter().take(if verdict == Verdict::None { 0 } else { MOST_RIVALS });
    Inference {
        rivals: rivals.map(|(_, r, rival)| variant(r, rival)).collect(),
        ..Inference::new(verdict, model.clone(), front, true)
    }
}

/// The recommendation and the models that no other dominates, simplest first.
pub fn pareto(all: Vec<Finding>, model: Option<&Finding>) -> Vec<Finding> {
    let stays =
        |listed: &&Finding| Some(*listed) == model || !all.iter().any(|other| dominates(other, listed));
    let mut front: Vec<Finding> = all.iter().filter(stays).cloned().collect();
    front.sort_by(|a, b| complexity(a).total_cmp(&complexity(b)));
    front
}

/// The worst verdict of the parts; but a system is only `none` if all its parts are.
fn verdict(rankings: &[Ranking]) -> Verdict {
    let verdicts = rankings.iter().map(Ranking::verdict);
    if verdicts.clone().all(|verdict| verdict == Verdict::None) {
        return Verdict::None;
    }
    verdicts.fold(Verdict::Found, Verdict::max).min(Verdict::Approximate)
}

/// The terms of each equation, whatever their numbers.
pub fn shapes(model: &Finding) -> Vec<Vec<Term>> {
    model.equations.iter().map(|estimate| estimate.equation.structure()).collect()
}

fn complexity(model: &Finding) -> f64 {
    model.equations.iter().map(|estimate| estimate.equation.complexity()).sum()
}

/// Whether a model fits better than another, and is no more complex and no longer. Length counts apart,
/// because a constant term has no complexity.
fn dominates(a: &Finding, b: &Finding) -> bool {
    let length =
        |model: &Finding| model.equations.iter().map(|estimate| estimate.equation.rhs.len()).sum::<usize>();
    let misfit = |model: &Finding| model.equations.iter().map(|estimate| estimate.misfit).sum::<f64>();
    complexity(a) <= complexity(b) && length(a) <= length(b) && misfit(a) < misfit(b)
}
