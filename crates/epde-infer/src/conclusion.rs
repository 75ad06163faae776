//! From rankings to the one model, its rivals and the front.

use epde_core::Term;

use crate::ranking::{Candidate, Ranking};
use crate::structure::structure;
use crate::{Estimate, Model, Verdict};

/// The most rivals that are listed.
const MOST_RIVALS: usize = 10;

pub struct Conclusion {
    pub verdict: Verdict,
    pub model: Model,
    pub front: Vec<Model>,
    pub rivals: Vec<Model>,
}

impl Conclusion {
    /// From the weak form's ranking of each field, and the ranking of solutions if there is one.
    ///
    /// Solutions decide if the best fits the data. Where it does not, they have piled up a small error
    /// of the law over the whole run: the weak form then decides, and the law is only approximate.
    pub fn new(fields: &[Ranking], solved: Option<Ranking>) -> Self {
        match solved {
            Some(system) if system.fits(system.best(), 1.0) => Self::decided_by(&[system], fields),
            Some(_) => {
                let weak = Self::decided_by(fields, &[]);
                Self { verdict: weak.verdict.max(Verdict::Approximate), ..weak }
            }
            None => Self::decided_by(fields, &[]),
        }
    }

    /// The front also draws on `others`.
    fn decided_by(deciding: &[Ranking], others: &[Ranking]) -> Self {
        let model = Model {
            equations: deciding.iter().flat_map(|ranking| estimates(ranking, ranking.best())).collect(),
        };
        let variant = |ranking: &Ranking, candidate: &Candidate| {
            let mut variant = model.clone();
            for estimate in estimates(ranking, candidate) {
                let field = estimate.equation.field;
                variant.equations[field] = estimate;
            }
            variant
        };
        let mut rivals: Vec<(f64, Model)> = (deciding.iter())
            .flat_map(|r| r.rivals().map(|rival| (r.scale.score(rival) - r.best_score(), variant(r, rival))))
            .collect();
        rivals.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut front: Vec<Model> = Vec::new();
        for model in
            deciding.iter().chain(others).flat_map(|r| r.front().map(|candidate| variant(r, candidate)))
        {
            let says_something = model.equations.iter().any(|estimate| !estimate.equation.rhs.is_empty());
            if says_something && front.iter().all(|listed| shapes(listed) != shapes(&model)) {
                front.push(model);
            }
        }
        let all = front.clone();
        front.retain(|listed| *listed == model || !all.iter().any(|other| dominates(other, listed)));
        front.sort_by(|a, b| complexity(a).total_cmp(&complexity(b)));
        let rivals = rivals.into_iter().map(|(_, rival)| rival).take(MOST_RIVALS).collect();
        Self { verdict: verdict(deciding), model, front, rivals }
    }
}

/// The worst verdict of the parts; but a system is only `none` if all its parts are.
fn verdict(rankings: &[Ranking]) -> Verdict {
    let verdicts = rankings.iter().map(Ranking::verdict);
    if verdicts.clone().all(|verdict| verdict == Verdict::None) {
        return Verdict::None;
    }
    verdicts.fold(Verdict::Found, Verdict::max).min(Verdict::Approximate)
}

fn estimates<'a>(ranking: &Ranking, candidate: &'a Candidate) -> impl Iterator<Item = Estimate> + use<'a> {
    let widening = ranking.widening(candidate);
    candidate.estimates.iter().map(move |estimate| estimate.clone().widened(widening))
}

fn shapes(model: &Model) -> Vec<Vec<Term>> {
    model.equations.iter().map(|estimate| structure(&estimate.equation)).collect()
}

fn complexity(model: &Model) -> f64 {
    model.equations.iter().map(|estimate| estimate.equation.complexity()).sum()
}

/// Whether a model fits better than another, and is no more complex and no longer. Length counts apart,
/// because a constant term has no complexity.
fn dominates(a: &Model, b: &Model) -> bool {
    let length =
        |model: &Model| model.equations.iter().map(|estimate| estimate.equation.rhs.len()).sum::<usize>();
    let misfit = |model: &Model| model.equations.iter().map(|estimate| estimate.misfit).sum::<f64>();
    complexity(a) <= complexity(b) && length(a) <= length(b) && misfit(a) < misfit(b)
}
