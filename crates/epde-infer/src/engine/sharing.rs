//! Fitting once the numbers that a system's equations share.

use epde_core::{Candidate, Equation, Model, Part, Term, Token, shared_parts};

use crate::error::InferError;
use crate::policy::{Price, RIVAL, Scale};
use crate::proposer::Task;
use crate::ranking::Ranking;

/// The most systems that are fitted again.
const MOST_SYSTEMS: usize = 6;

/// The ranking of `systems` in which each contender has its like parts tied, if that makes it more probable.
/// `rankings` are those of the single equations.
pub fn share(task: Task, mut systems: Ranking, rankings: &[Ranking]) -> Result<Ranking, InferError> {
    let Some(best) = systems.best().filter(|_| rankings.len() > 1 && !task.monitor.should_stop()) else {
        return Ok(systems);
    };
    let borrowing = borrowers(best.equations(), rankings);
    let borrowing = Vec::from_iter(borrowing.map(|own| task.pool.replaced(best.equations(), &own.model)));
    let fitted = task.score(&borrowing, systems.hopeless())?;
    systems.extend(fitted.into_iter().filter(|own| task.pool.admits(own.equations())));

    let (scale, mut room) = (systems.scale, MOST_SYSTEMS);
    let mut shared = Ranking::new(scale.baseline(), rankings.len());
    for candidate in systems.candidates() {
        let could_contend =
            |model: &Model| systems.behind(&Candidate { model: model.clone(), ..candidate.clone() }) < RIVAL;
        let mut best = candidate.clone();
        for model in tied(candidate, scale).into_iter().filter(could_contend) {
            if room == 0 || task.monitor.should_stop() {
                break;
            }
            room -= 1;
            let is_better = |own: &Candidate| {
                scale.score(own) < scale.score(candidate) && task.pool.admits(own.equations())
            };
            if let Some(better) = task.score(&[model], systems.hopeless())?.pop().filter(is_better) {
                best = better;
                break;
            }
        }
        shared.extend([best]);
    }
    Ok(shared)
}

/// For each field, its best equation that has a factor in common with the others, if it now has none. On its own, such
/// an equation has paid for that factor in full.
fn borrowers<'r>(system: &'r [Equation], rankings: &'r [Ranking]) -> impl Iterator<Item = &'r Candidate> {
    let factors = |equation: &Equation| {
        let tokens = equation.terms().flat_map(Term::factors).map(|factor| &factor.token);
        Vec::from_iter(tokens.filter(|token| !token.constants.is_empty()).map(Token::shape))
    };
    rankings.iter().zip(system).filter_map(move |(ranking, own)| {
        let lent = Vec::from_iter(system.iter().filter(|other| other.field != own.field).flat_map(factors));
        let borrows = |equation: &Equation| factors(equation).iter().any(|shape| lent.contains(shape));
        let mut others = ranking.candidates().filter(|other| ranking.scale.fits(other));
        others.find(|other| !borrows(own) && borrows(&other.equations()[0]))
    })
}

/// The model with all parts tied whose numbers agree, and then the one with only its factors tied. Two numbers agree
/// if making them one would cost less fit than it saves price.
fn tied(candidate: &Candidate, scale: Scale) -> Vec<Model> {
    let Candidate { model, covariance: Some(covariance), .. } = candidate else { return Vec::new() };
    let (values, saved) = (model.values(), scale.cost(Price { parameters: 1.0, length: 0.0 }));
    let agree = |a: usize, b: usize| {
        (values[a].abs() - values[b].abs()).powi(2) < saved * (covariance[[a, a]] + covariance[[b, b]])
    };
    let inner = model.inner_parameters();
    let mut ties = Vec::new();
    for set in shared_parts(model.equations(), agree) {
        let slots = |part: &Part| part.slots.clone().into_iter().zip(set[0].slots.clone());
        ties.extend(set[1..].iter().flat_map(slots));
    }
    ties.sort_unstable();
    ties.dedup_by_key(|(own, _)| *own);
    let inside = Vec::from_iter(ties.iter().copied().filter(|&(slot, _)| inner[slot]));
    let mut choices = vec![ties, inside];
    choices.dedup();
    choices.iter().filter(|ties| !ties.is_empty()).map(|ties| model.tied(ties)).collect()
}
