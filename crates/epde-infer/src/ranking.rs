//! Fitted candidates in the order of their posterior.

#[cfg(test)]
mod tests;

use epde_core::{Baseline, Candidate, Equation, Symbols, Term};

use crate::outcome::Verdict;
use crate::policy::{self, Price, RIVAL, Scale};

/// How many runners-up are listed where the data cannot settle the law, and how many a sharper scorer tries.
const RUNNERS_UP: usize = 5;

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

impl Ranking {
    /// An empty ranking of models with so many equations.
    pub fn new(baseline: Option<Baseline>, equations: usize) -> Self {
        Self { scale: Scale::new(baseline, equations), entries: Vec::new() }
    }

    /// Of candidates with the same terms and as many parameters, the one that fits best stays.
    pub fn extend(&mut self, candidates: impl IntoIterator<Item = Candidate>) {
        for candidate in candidates {
            let structure: Vec<_> = candidate.equations().iter().map(Equation::structure).collect();
            let size = candidate.model.parameters().len();
            let is_twin = |entry: &&mut Entry| {
                entry.candidate.model.parameters().len() == size && entry.structure == structure
            };
            match self.entries.iter_mut().find(is_twin) {
                Some(twin) if twin.candidate.chi2 <= candidate.chi2 => {}
                Some(twin) => twin.candidate = candidate,
                None => self.entries.push(Entry { candidate, structure, score: 0.0 }),
            }
        }
        if let Some(least) = self.candidates().map(|candidate| candidate.chi2).reduce(f64::min) {
            self.scale = self.scale.for_least(least);
            self.drop_consequences();
            self.entries.iter_mut().for_each(|entry| entry.score = self.scale.score(&entry.candidate));
            self.entries
                .sort_by(|a, b| a.score.total_cmp(&b.score).then_with(|| a.structure.cmp(&b.structure)));
        }
    }

    /// Takes out the equations of higher order that only follow from a law of first order.
    fn drop_consequences(&mut self) {
        let (scale, is_first) = (self.scale, |own: &Candidate| policy::order(own) <= 1);
        if self.candidates().all(is_first) {
            return;
        }
        let simplest = |holds: &dyn Fn(&Candidate) -> bool| {
            let laws = self.candidates().filter(|own| policy::order(own) == 1 && holds(own));
            laws.min_by(|a, b| a.complexity().total_cmp(&b.complexity())).cloned()
        };
        for law in [simplest(&|own| scale.fits(own)), simplest(&|own| scale.is_flaw(own))].iter().flatten() {
            self.entries
                .retain(|entry| is_first(&entry.candidate) || !scale.follows_from(law, &entry.candidate));
        }
    }

    pub fn candidates(&self) -> impl Iterator<Item = &Candidate> {
        self.entries.iter().map(|entry| &entry.candidate)
    }

    pub fn best(&self) -> Option<&Candidate> {
        self.candidates().next()
    }

    pub fn models_noise(&self) -> bool {
        self.scale.baseline().is_some()
    }

    /// Whether noise explains the best candidate's χ².
    pub fn is_fitted(&self) -> bool {
        self.best().is_some_and(|best| self.scale.fits(best))
    }

    /// Whether noise and a small flaw of the data explain it.
    pub fn nearly_fits(&self) -> bool {
        self.best().is_some_and(|best| self.scale.fits(best) || self.scale.is_flaw(best))
    }

    /// How far a candidate's score is behind the best.
    pub fn behind(&self, candidate: &Candidate) -> f64 {
        self.scale.score(candidate) - self.entries[0].score
    }

    /// A χ² past which a candidate is no contender, and needs no precise fit.
    pub fn hopeless(&self) -> f64 {
        self.best()
            .filter(|_| self.models_noise())
            .map_or(f64::INFINITY, |best| 2.0 * best.chi2.abs() + 4.0 * RIVAL)
    }

    /// The best equation with this left-hand side and any term opposite.
    pub fn leader(&self, lhs: &Term) -> Option<&Equation> {
        self.candidates()
            .flat_map(Candidate::equations)
            .find(|equation| equation.lhs == *lhs && !equation.rhs.is_empty())
    }

    /// The candidate that would win if the data had no flaws. A sharper scorer may bear its small terms out.
    pub fn boldest(&self) -> Option<&Candidate> {
        self.candidates().min_by(|a, b| self.scale.bold_score(a).total_cmp(&self.scale.bold_score(b)))
    }

    /// The candidates that fit and that no cheaper one beats, from the cheapest to the best.
    pub fn ladder(&self) -> Vec<&Candidate> {
        let price = |candidate: &Candidate| self.scale.cost(Price::of(candidate));
        let mut ladder = Vec::from_iter(self.best());
        for candidate in self.candidates().filter(|candidate| self.scale.fits(candidate)) {
            if price(candidate) < price(ladder[0]) {
                ladder.insert(0, candidate);
            }
        }
        ladder
    }

    /// The few candidates that a sharper scorer should try besides the best, with its longer versions or without.
    pub fn runners_up(&self, longer_too: bool) -> impl Iterator<Item = &Candidate> {
        let close =
            self.entries.iter().skip(1).take_while(|entry| entry.score < self.entries[0].score + RIVAL);
        close
            .filter(move |entry| longer_too || !self.extends_best(entry))
            .take(RUNNERS_UP)
            .map(|entry| &entry.candidate)
    }

    /// Whether an entry holds every term of the best, in operators or one by one.
    fn extends_best(&self, entry: &Entry) -> bool {
        let parts =
            |terms: &[Term]| Vec::from_iter(terms.iter().flat_map(Term::components).map(|part| part.1));
        entry
            .structure
            .iter()
            .zip(&self.entries[0].structure)
            .map(|(own, best)| (parts(own), parts(best)))
            .all(|(own, best)| best.iter().all(|term| own.contains(term)))
    }

    /// The candidates that the data cannot rule out. Where they are too coarse to settle the law, nothing rules out the
    /// runners-up that fit.
    pub fn rivals(&self) -> impl Iterator<Item = &Candidate> {
        let (scale, resolved) = (self.scale, self.best().is_some_and(|best| self.scale.resolves(best)));
        let is_rival = move |&(place, entry): &(usize, &Entry)| {
            let (best, rival) = (&self.entries[0], &entry.candidate);
            let close = entry.score < best.score + RIVAL
                && scale.differs(best.candidate.chi2, rival.chi2, self.extends_best(entry));
            close || (!resolved && place <= RUNNERS_UP && scale.fits(rival))
        };
        self.entries.iter().enumerate().skip(1).filter(is_rival).map(|(_, entry)| &entry.candidate)
    }

    /// The best candidate, and those that no other beats in χ² with no more complexity and no more terms.
    pub fn front(&self) -> impl Iterator<Item = &Candidate> {
        let terms =
            |own: &Candidate| own.equations().iter().map(|equation| equation.rhs.len()).sum::<usize>();
        let points = Vec::from_iter(self.candidates().map(|own| (own.complexity(), terms(own), own.chi2)));
        let beaten = move |place: usize| {
            let (complexity, terms, chi2) = points[place];
            points.iter().any(|other| other.0 <= complexity && other.1 <= terms && other.2 < chi2)
        };
        self.candidates().enumerate().filter(move |&(place, _)| place == 0 || !beaten(place)).map(|(_, c)| c)
    }

    pub fn verdict(&self) -> Verdict {
        self.best().map_or(Verdict::None, |best| self.scale.verdict(best, self.rivals().next().is_some()))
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
