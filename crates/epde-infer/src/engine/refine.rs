//! The loop of a search under a scorer of whole systems, which goes on from the rankings of a cheaper one.
//!
//! It is coordinate descent: each step replaces one equation of the best system.

use std::collections::HashSet;

use epde_core::evolution::Solves;
use epde_core::{Candidate, Equation, Model, Projection, Reach, Term};
use rayon::prelude::*;

use super::screening::{Entry, entries};
use crate::error::InferError;
use crate::policy::RIVAL;
use crate::proposer::{Proposer, Round, Task};
use crate::ranking::Ranking;

const ROUNDS: usize = 8;
/// The proposals for each field that are fitted in a round.
const PROPOSALS: usize = 4;

/// Ranks whole systems, from `first` or else from the rankings' best.
pub fn refine(
    task: Task,
    proposer: Option<&dyn Proposer>,
    rankings: &[Ranking],
    first: Option<Candidate>,
) -> Result<Ranking, InferError> {
    task.monitor.stage("solving");
    let fields = Vec::from_iter(0..task.pool.symbols.fields);
    let mut ranking = Ranking::new(task.scorer.baseline(&fields)?, fields.len());
    let structure = |model: &Model| model.equations().iter().map(Equation::structure).collect::<Vec<_>>();
    let mut tried: HashSet<_> = first.iter().map(|first| structure(&first.model)).collect();
    ranking.extend(first);
    let leaders: Vec<&Candidate> = rankings.iter().filter_map(Ranking::best).collect();
    let mut system: Vec<Equation> = leaders.iter().flat_map(|leader| leader.equations()).cloned().collect();
    // A scorer with no model of the noise weighs fit and length in its own way, so it also gets the fronts.
    let fronts = rankings.iter().filter(|_| !ranking.models_noise()).flat_map(Ranking::front);
    let rivals: Vec<&Candidate> = leaders
        .into_iter()
        .chain(rankings.iter().flat_map(|ranking| ranking.runners_up(proposer.is_none())))
        .chain(rankings.iter().filter_map(Ranking::boldest))
        .chain(fronts)
        .collect();
    let bold = rankings.iter().filter_map(Ranking::boldest).flat_map(Candidate::equations);
    let boldest = (rankings.len() > 1).then(|| task.pool.model(bold.cloned().collect()));
    let (budget, mut solves) = (task.scorer.budget().unwrap_or(usize::MAX), Solves { tried: 0, failed: 0 });
    for index in 0..ROUNDS {
        let mut changes: Vec<Model> = rivals.iter().map(|rival| rival.model.clone()).collect();
        changes.extend(boldest.clone());
        if let Some(best) = ranking.best() {
            system = best.equations().to_vec();
            let projections = task.scorer.linearise(&best.model)?;
            if let Some(proposer) = proposer.filter(|_| !task.monitor.should_stop()) {
                let revise = |(projection, current): (&dyn Projection, _)| {
                    revisions(task, proposer, &ranking, current, projection, index)
                };
                for revisions in
                    projections.par_iter().map(Box::as_ref).zip(&system).map(revise).collect::<Vec<_>>()
                {
                    changes.extend(revisions?);
                }
            }
        }
        let systems = changes.iter().map(|change| task.pool.replaced(&system, change));
        let systems: Vec<Model> =
            systems.filter(|model| tried.insert(structure(model))).take(budget - solves.tried).collect();
        let (before, bar) = (ranking.best().map(|best| structure(&best.model)), ranking.hopeless());
        for batch in systems.chunks(rayon::current_num_threads()) {
            if ranking.best().is_some() && task.monitor.should_stop() {
                break;
            }
            let mut candidates = task.score(batch, bar)?;
            solves = Solves {
                tried: solves.tried + batch.len(),
                failed: solves.failed + batch.len() - candidates.len(),
            };
            candidates.retain(|candidate| task.pool.admits(candidate.equations()));
            ranking.log(task.pool.symbols, &candidates);
            ranking.extend(candidates);
        }
        if task.monitor.should_stop() || ranking.best().map(|best| structure(&best.model)) == before {
            break;
        }
    }
    task.count(0, task.scorer.budget().map(|_| solves));
    Ok(ranking)
}

/// The most promising other equations in place of one of the best system's.
fn revisions(
    task: Task,
    proposer: &dyn Proposer,
    ranking: &Ranking,
    current: &Equation,
    projection: &dyn Projection,
    index: usize,
) -> Result<Vec<Model>, InferError> {
    let (Some(lead), Some(best)) = (current.lhs.as_jet(), ranking.best()) else { return Ok(Vec::new()) };
    if task.monitor.should_stop() {
        return Ok(Vec::new());
    }
    let (knowledge, scale) = (task.pool.knowledge(current.field), ranking.scale);
    let terms = &knowledge.arrange(&task.pool.terms(lead, Reach::Narrow, task.summary)?, current);
    let (required, most) = (knowledge.required.len(), task.most_terms.min(current.rhs.len() + 2));
    let weight =
        if ranking.models_noise() { best.chi2 + projection.offset() } else { scale.weight(best.chi2) };
    let round = Round {
        task,
        current,
        others: &[],
        terms,
        required,
        most,
        projection,
        index,
        weight,
        thorough: false,
        scale,
    };
    let mut entries = entries(&round, proposer.propose(&round)?);

    let own: Vec<Term> = current.terms().skip(1).cloned().collect();
    let Some((_, chi2)) = round.least_squares(&own) else { return Ok(Vec::new()) };
    let chi2 = chi2 - projection.offset();
    let score = |entry: &Entry| scale.deviance(entry.chi2) + entry.price;
    let bar = scale.deviance(chi2) + own.iter().map(|term| round.price(term)).sum::<f64>() + RIVAL;
    let adds_nothing = |entry: &Entry| {
        let idle = entry.terms.len() == own.len()
            || (!scale.differs(chi2, entry.chi2, true) && scale.resolves(best));
        idle && own.iter().all(|term| entry.terms.contains(term))
    };
    entries.retain(|entry| score(entry) < bar && !adds_nothing(entry));
    entries.sort_by(|a, b| score(a).total_cmp(&score(b)));
    let equations = entries.iter().take(PROPOSALS).filter_map(|entry| round.least_squares(&entry.terms));
    Ok(equations.map(|(equation, _)| task.pool.model(vec![equation])).collect())
}
