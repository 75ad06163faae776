//! Scoring fitted candidates against each other, and the verdict on the best.

use epde_core::{Baseline, Candidate, Equation, Symbols, Term};

use crate::outcome::Verdict;
use crate::policy::{HINT, Price, Scale, follows_by_differentiation, is_expansion};

/// How far behind the best an equation's score may be, or be predicted to be, and still get a fit.
pub const MARGIN: f64 = 20.0;
/// An equation whose χ² is within this factor of the least holds nearly as well as any.
const NEARLY: f64 = 10.0;
/// A rival's score is within this of the best: odds of about fifty to one.
const RIVAL: f64 = 8.0;
/// Within this of the best score, the simplest candidate is recommended.
const AS_WELL: f64 = 4.0;
/// How many candidates count as rivals, whatever their score, where the noise is too strong to tell.
const RUNNERS_UP: usize = 3;
/// A model that leaves more than this share of what there was to explain is no model, unless it
/// leaves no more than this share of the amplitude of its left-hand side.
const MOST_LEFT: f64 = 0.2;

#[derive(Clone, Debug)]
struct Entry {
    candidate: Candidate,
    structure: Vec<Vec<Term>>,
    score: f64,
}

/// Candidates of distinct structure, best first.
#[derive(Clone, Debug)]
pub struct Ranking {
    pub scale: Scale,
    entries: Vec<Entry>,
}

fn order(candidate: &Candidate) -> f64 {
    candidate.equations().iter().map(|equation| Price::of_lead(&equation.lhs).parameters).sum()
}

impl Ranking {
    pub fn new(baseline: Option<Baseline>) -> Self {
        Self { scale: Scale::new(baseline, false), entries: Vec::new() }
    }

    pub fn of_solutions(baseline: Option<Baseline>) -> Self {
        Self { scale: Scale::new(baseline, true), entries: Vec::new() }
    }

    pub fn extend(&mut self, candidates: impl IntoIterator<Item = Candidate>) {
        let entry = |candidate: Candidate| Entry {
            structure: candidate.equations().iter().map(Equation::structure).collect(),
            candidate,
            score: 0.0,
        };
        let all = &mut self.entries;
        all.extend(candidates.into_iter().map(entry));
        if all.is_empty() {
            return;
        }
        all.sort_by(|a, b| a.structure.cmp(&b.structure).then(a.candidate.chi2.total_cmp(&b.candidate.chi2)));
        all.dedup_by(|next, kept| next.structure == kept.structure);
        let least = all.iter().map(|entry| entry.candidate.chi2).fold(f64::INFINITY, f64::min);
        self.scale = self.scale.for_least(least);
        all.iter_mut().for_each(|entry| entry.score = self.scale.score(&entry.candidate));
        all.sort_by(|a, b| a.score.total_cmp(&b.score));
        if self.scale.models_noise() {
            self.prefer_first_order(least);
            self.prefer_simplest();
        }
    }

    /// Of the candidates that score about as well as the best, the simplest goes first.
    fn prefer_simplest(&mut self) {
        let costs =
            self.candidates().take(1 + self.within(AS_WELL).count()).map(|c| self.scale.cost(Price::of(c)));
        let simplest = costs.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(place, _)| place);
        self.entries[..=simplest].rotate_right(1);
    }

    /// Differentiating a law, and substituting others into it, gives equations that fit as well, or by
    /// chance a little better. Such an equation neither stands in for the law nor rivals it.
    fn prefer_first_order(&mut self, least: f64) {
        let holds_nearly = |c: &&Candidate| order(c) == 0.0 && c.chi2 < NEARLY * least.max(self.scale.rows());
        let Some(law) = self.candidates().find(holds_nearly).cloned() else { return };
        let (scale, fits) = (self.scale, self.scale.fits(&law));
        let costs_more =
            |c: &Candidate| order(c) > 0.0 && scale.cost(Price::of(c)) > scale.cost(Price::of(&law));
        let follows = |c: &Candidate| matches!((c.equations(), law.equations()), ([own], [law]) if follows_by_differentiation(own, law));
        self.entries.retain(|Entry { candidate, .. }| !(follows(candidate) || fits && costs_more(candidate)));
    }

    pub fn best(&self) -> Option<&Candidate> {
        self.candidates().next()
    }

    /// Whether noise explains the best candidate's χ².
    pub fn is_fitted(&self) -> bool {
        self.best().is_some_and(|best| self.scale.fits(best))
    }

    /// How far a candidate's score is behind the best.
    pub fn behind(&self, candidate: &Candidate) -> f64 {
        self.scale.score(candidate) - self.entries[0].score
    }

    /// A χ² past which a candidate is no contender, and needs no precise fit.
    pub fn hopeless(&self) -> f64 {
        self.best()
            .filter(|_| self.scale.models_noise())
            .map_or(f64::INFINITY, |best| 2.0 * best.chi2.abs() + 10.0 * RIVAL)
    }

    /// The best equation with this left-hand side and any term opposite.
    pub fn leader(&self, lhs: &Term) -> Option<&Equation> {
        self.candidates()
            .flat_map(Candidate::equations)
            .find(|equation| equation.lhs == *lhs && !equation.rhs.is_empty())
    }

    pub fn candidates(&self) -> impl Iterator<Item = &Candidate> {
        self.entries.iter().map(|entry| &entry.candidate)
    }

    /// The other candidates whose score is within `margin` of the best.
    fn within(&self, margin: f64) -> impl Iterator<Item = &Entry> {
        self.entries.iter().skip(1).take_while(move |entry| entry.score < self.entries[0].score + margin)
    }

    /// The few candidates that a sharper scorer should try besides the best, with its longer versions or without.
    pub fn runners_up(&self, longer_too: bool) -> impl Iterator<Item = &Candidate> {
        self.within(MARGIN)
            .filter(move |entry| longer_too || !self.extends_best(entry))
            .take(5)
            .map(|entry| &entry.candidate)
    }

    /// Whether an entry holds every term of the best.
    fn extends_best(&self, entry: &Entry) -> bool {
        entry
            .structure
            .iter()
            .zip(&self.entries[0].structure)
            .all(|(own, best)| best.iter().all(|term| own.contains(term)))
    }

    /// The candidates that the data cannot rule out. A simpler one would have been recommended, and
    /// the derivative of a law is no rival to it.
    ///
    /// Where the noise could hide a sizeable term, nothing rules out the runners-up that fit.
    pub fn rivals(&self) -> impl Iterator<Item = &Candidate> {
        let (scale, resolved) = (self.scale, self.is_resolved());
        let is_rival = move |&(place, rival): &(usize, &Entry)| {
            let gain =
                scale.lack_of_fit(self.entries[0].candidate.chi2) - scale.lack_of_fit(rival.candidate.chi2);
            let close =
                rival.score < self.entries[0].score + RIVAL && (gain > HINT || !self.extends_best(rival));
            close || (!resolved && place < RUNNERS_UP && scale.fits(&rival.candidate))
        };
        let others = self.entries.iter().skip(1).filter(move |Entry { candidate: rival, .. }| {
            let best = &self.entries[0].candidate;
            order(rival) <= order(best) && scale.cost(Price::of(rival)) >= scale.cost(Price::of(best))
        });
        others.enumerate().filter(is_rival).map(|(_, rival)| &rival.candidate)
    }

    /// Whether any missing term that matters would have shown above the noise, and the best equations
    /// are more than a flexible fit.
    pub fn is_resolved(&self) -> bool {
        self.best()
            .is_some_and(|best| self.scale.resolves(best) && !best.equations().iter().any(is_expansion))
    }

    /// The best candidate, and those that no other beats in both complexity and χ².
    pub fn front(&self) -> impl Iterator<Item = &Candidate> {
        let points: Vec<(f64, f64)> = self.candidates().map(|c| (c.complexity(), c.chi2)).collect();
        let beaten = move |place: usize| {
            points.iter().any(|other| other.0 <= points[place].0 && other.1 < points[place].1)
        };
        self.candidates().enumerate().filter(move |&(place, _)| place == 0 || !beaten(place)).map(|(_, c)| c)
    }

    pub fn verdict(&self) -> Verdict {
        let (Some(best), baseline) = (self.best(), self.scale.baseline) else { return Verdict::None };
        let is_null = |equation: &Equation| equation.rhs.is_empty() && equation.lhs.as_jet().is_some();
        let no_signal =
            best.equations().iter().all(is_null) || baseline.null < 2.0 * self.scale.plausible(baseline.rows);
        let leaves_most = best.chi2 - best.dof > MOST_LEFT * best.signal.min(baseline.null)
            && best.unexplained.iter().all(|&left| left > MOST_LEFT.powi(2));
        match self.scale.fits(best) {
            fits if no_signal || (!fits && leaves_most) => Verdict::None,
            false => Verdict::Approximate,
            true if self.is_resolved() && self.rivals().next().is_none() => Verdict::Found,
            true => Verdict::Ambiguous,
        }
    }

    pub fn log(&self, symbols: &Symbols, candidates: &[Candidate]) {
        for candidate in candidates.iter().filter(|_| tracing::enabled!(tracing::Level::TRACE)) {
            let texts = candidate
                .equations()
                .iter()
                .map(|e| symbols.equation_text_with(e, |_, x| format!("{x:.3e}")));
            let (chi2, signal, price) =
                (candidate.chi2, candidate.signal, self.scale.cost(Price::of(candidate)));
            tracing::trace!(
                "chi2 {chi2:.1} of {signal:.2e}, price {price:.1}: {}",
                texts.collect::<Vec<_>>().join("; ")
            );
        }
    }
}
