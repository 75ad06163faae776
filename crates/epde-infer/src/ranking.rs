//! Scoring fitted candidates against each other, and the verdict on the best.

use epde_core::{Equation, Term};

use crate::price::Price;
use crate::scale::{Baseline, SYSTEMATIC_DOF, Scale};
use crate::structure::{follows_by_differentiation, is_expansion, structure};
use crate::{Estimate, Verdict};

/// An equation whose χ² is within this factor of the least holds nearly as well as any.
const NEARLY: f64 = 10.0;
/// A longer equation that holds the best one is a rival only if it gains this much χ²: two deviations.
pub const HINT: f64 = 4.0;
/// A rival's score is within this of the best: odds of about fifty to one.
const RIVAL: f64 = 8.0;
/// Within this of the best score, the simplest candidate is recommended.
const AS_WELL: f64 = 4.0;
/// How many candidates count as rivals, whatever their score, where the noise is too strong to tell.
const RUNNERS_UP: usize = 3;
/// A model that leaves more than this share of what there was to explain is no model, unless it
/// leaves no more than this share of the amplitude of its left-hand side.
const MOST_LEFT: f64 = 0.2;

/// The fitted equations of one field, or of all fields where they are fitted together.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// The equations, with the standard errors that the estimated noise alone would give.
    pub estimates: Vec<Estimate>,
    pub chi2: f64,
    /// The χ² that the left-hand sides would leave on their own, in this candidate's metric.
    pub signal: f64,
    /// The expectation of χ² if the equations hold.
    pub dof: f64,
    /// The size of each term of the right-hand sides, as a share of its left-hand side.
    pub shares: Vec<f64>,
    /// The share of the energy of the left-hand sides that is left, with no regard to noise.
    pub left: f64,
}

impl Candidate {
    pub fn price(&self) -> Price {
        self.estimates.iter().map(|estimate| Price::of_equation(&estimate.equation)).sum()
    }

    pub fn equations(&self) -> Vec<Equation> {
        self.estimates.iter().map(|estimate| estimate.equation.clone()).collect()
    }

    pub fn complexity(&self) -> f64 {
        self.estimates.iter().map(|estimate| estimate.equation.complexity()).sum()
    }

    pub fn structure(&self) -> Vec<Vec<Term>> {
        self.estimates.iter().map(|estimate| structure(&estimate.equation)).collect()
    }

    /// Whether every term of `other` is in this candidate too.
    pub fn holds(&self, other: &Self) -> bool {
        self.structure()
            .iter()
            .zip(other.structure())
            .all(|(own, other)| other.iter().all(|term| own.contains(term)))
    }

    fn is_derivative_of(&self, law: &Self) -> bool {
        matches!((&self.estimates[..], &law.estimates[..]), ([own], [law]) if follows_by_differentiation(&own.equation, &law.equation))
    }

    fn order(&self) -> f64 {
        self.estimates.iter().map(|estimate| Price::of_lead(&estimate.equation.lhs).parameters).sum()
    }
}

/// Candidates of distinct structure, best first.
#[derive(Clone, Debug)]
pub struct Ranking {
    pub scale: Scale,
    candidates: Vec<Candidate>,
}

impl Ranking {
    pub fn new(baseline: Baseline, first: Candidate) -> Self {
        Self { scale: baseline.scale(first.chi2), candidates: vec![first] }
    }

    pub fn extend(&mut self, candidates: impl IntoIterator<Item = Candidate>) {
        let mut all: Vec<_> =
            self.candidates.drain(..).chain(candidates).map(|c| (c.structure(), c)).collect();
        all.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.chi2.total_cmp(&b.1.chi2)));
        all.dedup_by(|next, kept| next.0 == kept.0);
        let least = all.iter().map(|(_, candidate)| candidate.chi2).fold(f64::INFINITY, f64::min);
        self.scale = self.scale.baseline.scale(least);
        let mut scored: Vec<_> = all.into_iter().map(|(_, c)| (self.scale.score(&c), c)).collect();
        scored.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.candidates = scored.into_iter().map(|(_, candidate)| candidate).collect();
        self.prefer_first_order(least);
        self.prefer_simplest();
    }

    /// Of the candidates that score about as well as the best, the simplest goes first.
    fn prefer_simplest(&mut self) {
        let costs =
            self.candidates[..=self.within(AS_WELL).count()].iter().map(|c| self.scale.cost(c.price()));
        let simplest = costs.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(place, _)| place);
        self.candidates[..=simplest].rotate_right(1);
    }

    /// Differentiating a law, and substituting others into it, gives equations that fit as well, or by
    /// chance a little better. Such an equation neither stands in for the law nor rivals it.
    fn prefer_first_order(&mut self, least: f64) {
        let holds_nearly =
            |c: &&Candidate| c.order() == 0.0 && c.chi2 < NEARLY * least.max(self.scale.baseline.rows);
        let Some(law) = self.candidates.iter().find(holds_nearly).cloned() else { return };
        let (scale, fits) = (self.scale, self.fits(&law, 1.0));
        let costs_more = |c: &Candidate| c.order() > 0.0 && scale.cost(c.price()) > scale.cost(law.price());
        self.candidates
            .retain(|candidate| !(candidate.is_derivative_of(&law) || fits && costs_more(candidate)));
    }

    pub fn best(&self) -> &Candidate {
        &self.candidates[0]
    }

    pub fn best_score(&self) -> f64 {
        self.scale.score(self.best())
    }

    /// A χ² past which a candidate is no contender, and needs no precise fit.
    pub fn hopeless(&self) -> f64 {
        2.0 * self.best().chi2.abs() + 10.0 * RIVAL
    }

    /// A field's best equation with this left-hand side, or `lhs = 0` if there is none yet.
    pub fn leader(&self, field: usize, lhs: &Term) -> Equation {
        let mut equations =
            self.candidates.iter().flat_map(|c| &c.estimates).map(|estimate| &estimate.equation);
        let found = equations.find(|equation| equation.lhs == *lhs && !equation.rhs.is_empty());
        found.cloned().unwrap_or(Equation { field, lhs: lhs.clone(), rhs: Vec::new() })
    }

    pub fn candidates(&self) -> &[Candidate] {
        &self.candidates
    }

    /// The other candidates whose score is within `margin` of the best.
    pub fn within(&self, margin: f64) -> impl Iterator<Item = &Candidate> {
        let bar = self.best_score() + margin;
        self.candidates[1..].iter().take_while(move |candidate| self.scale.score(candidate) < bar)
    }

    /// The candidates that the data cannot rule out. A simpler one would have been recommended, and
    /// the derivative of a law is no rival to it.
    ///
    /// Where the noise could hide a sizeable term, nothing rules out the runners-up that fit.
    pub fn rivals(&self) -> impl Iterator<Item = &Candidate> {
        let (best, bar, resolved) = (self.best(), self.best_score() + RIVAL, self.is_resolved());
        let is_rival = move |&(place, rival): &(usize, &Candidate)| {
            let gain = self.scale.lack_of_fit(best.chi2) - self.scale.lack_of_fit(rival.chi2);
            let close = self.scale.score(rival) < bar && (gain > HINT || !rival.holds(best));
            close || (!resolved && place < RUNNERS_UP && self.fits(rival, 1.0))
        };
        let others = self.candidates[1..].iter().filter(move |rival| {
            rival.order() <= best.order() && self.scale.cost(rival.price()) >= self.scale.cost(best.price())
        });
        others.enumerate().filter(is_rival).map(|(_, rival)| rival)
    }

    /// Whether any missing term that matters would have shown above the noise, and the best equations
    /// are more than a flexible fit.
    pub fn is_resolved(&self) -> bool {
        self.scale.baseline.resolution * self.best().signal >= self.scale.parameter
            && !self.best().estimates.iter().any(|estimate| is_expansion(&estimate.equation))
    }

    /// The best candidate, and those that no other beats in both complexity and χ².
    pub fn front(&self) -> impl Iterator<Item = &Candidate> {
        let beaten = |c: &Candidate| {
            self.candidates.iter().any(|o| o.complexity() <= c.complexity() && o.chi2 < c.chi2)
        };
        self.candidates[..1].iter().chain(self.candidates[1..].iter().filter(move |c| !beaten(c)))
    }

    /// Whether a candidate's χ² is at most `factor` times what noise explains.
    pub fn fits(&self, candidate: &Candidate, factor: f64) -> bool {
        candidate.chi2 <= factor * self.scale.baseline.plausible(candidate.dof)
    }

    /// What a candidate's variances must be multiplied by to cover its misfit.
    pub fn widening(&self, candidate: &Candidate) -> f64 {
        let excess = (candidate.chi2 - self.scale.baseline.plausible(candidate.dof)).max(0.0);
        (candidate.chi2 / candidate.dof.max(1.0)).max(1.0) + excess / SYSTEMATIC_DOF
    }

    pub fn verdict(&self) -> Verdict {
        let (best, baseline) = (self.best(), self.scale.baseline);
        let is_null =
            |Estimate { equation, .. }: &Estimate| equation.rhs.is_empty() && equation.lhs.as_jet().is_some();
        let no_signal =
            best.estimates.iter().all(is_null) || baseline.null < 2.0 * baseline.plausible(baseline.rows);
        let leaves_most = best.chi2 - best.dof > MOST_LEFT * best.signal.min(baseline.null)
            && best.left > MOST_LEFT.powi(2);
        match self.fits(best, 1.0) {
            fits if no_signal || (!fits && leaves_most) => Verdict::None,
            false => Verdict::Approximate,
            true if self.is_resolved() && self.rivals().next().is_none() => Verdict::Found,
            true => Verdict::Ambiguous,
        }
    }
}
