//! Scoring fitted candidates against each other, and the verdict on the best.

use epde_core::{Equation, Term};

use crate::price::Price;
use crate::structure::{follows_by_differentiation, structure};
use crate::{Estimate, Verdict, tune};

/// χ² is plausible up to this many standard deviations above its expectation.
const PLAUSIBLE: f64 = 3.5;
/// Misfit up to this factor is taken for an error in the noise estimate, and rescales χ².
const MOST_DISPERSION: f64 = 3.0;
/// Misfit beyond that is systematic: it has only about this many degrees of freedom.
const SYSTEMATIC_DOF: f64 = 7.0;
/// Misfit is systematic up to this share of the signal.
const SYSTEMATIC_SHARE: f64 = 1e-4;
/// Where even the best candidate leaves more, its misfit counts as this many degrees of freedom.
const GROSS_DOF: f64 = 20.0;
/// Small flaws of the data, such as the error of the integrator that made them, look like terms below
/// this share of the left-hand side. Such a term must cut χ² by this factor, besides paying its price.
const MINOR_SHARE: f64 = 0.01;
const MINOR_CUT: f64 = 4.0;
/// Those flaws also blur which small term is the right one, so it pays its structure's price this often again.
const MINOR_STRUCTURE: f64 = 2.0;
/// An equation whose χ² is within this factor of the least holds nearly as well as any.
const NEARLY: f64 = 10.0;
/// A longer equation that holds the best one is a rival only if it gains this much χ²: two deviations.
const HINT: f64 = 4.0;
/// A rival's score is within this of the best: odds of about fifty to one.
const RIVAL: f64 = 8.0;
/// For `found`, any further term with this share of the signal's energy must have been worth its price.
const RESOLUTION: f64 = 3e-4;
/// A model that leaves more than this share of what there was to explain is no model.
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
}

impl Candidate {
    pub fn price(&self) -> Price {
        self.estimates.iter().map(|estimate| Price::of_equation(&estimate.equation)).sum()
    }

    pub fn complexity(&self) -> f64 {
        self.estimates.iter().map(|estimate| estimate.equation.complexity()).sum()
    }

    pub fn structure(&self) -> Vec<Vec<Term>> {
        self.estimates.iter().map(|estimate| structure(&estimate.equation)).collect()
    }

    /// Whether every term of `other` is in this candidate too.
    fn holds(&self, other: &Self) -> bool {
        self.structure().iter().zip(other.structure()).all(|(own, other)| other.iter().all(|term| own.contains(term)))
    }

    fn is_derivative_of(&self, law: &Self) -> bool {
        matches!((&self.estimates[..], &law.estimates[..]), ([own], [law]) if follows_by_differentiation(&own.equation, &law.equation))
    }

    fn order(&self) -> f64 {
        self.estimates.iter().map(|estimate| Price::of_lead(&estimate.equation.lhs).parameters).sum()
    }
}

/// What the χ² of a set of candidates is measured against.
#[derive(Clone, Copy, Debug)]
pub struct Baseline {
    /// The number of residuals.
    pub rows: f64,
    /// The degrees of freedom of the noise estimate.
    pub noise_dof: f64,
    /// The χ² of doing nothing: of fields that stay constant.
    pub null: f64,
}

/// Turns χ² and a price into a score; lower is better.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    pub baseline: Baseline,
    dispersion: f64,
    systematic: f64,
    gross: f64,
    parameter: f64,
    minor: f64,
    vagueness: f64,
}

impl Baseline {
    /// The largest χ² that noise alone would give, with this many degrees of freedom.
    fn plausible(self, dof: f64) -> f64 {
        let dof = dof.max(1.0);
        dof * (1.0 + PLAUSIBLE / 3.0 * (2.0 / dof + 2.0 / self.noise_dof).sqrt()).powi(3)
    }

    /// The scale for candidates whose least χ² is this.
    pub fn scale(self, least: f64) -> Scale {
        let plausible = self.plausible(self.rows);
        let dispersion = (least / plausible).clamp(1.0, MOST_DISPERSION);
        let unexplained = (least / dispersion - plausible).max(0.0);
        let null = self.null / dispersion;
        // Occam's factor: the more precise the data, the more of its prior range a parameter wastes.
        let precision = null / (1.0 + unexplained / SYSTEMATIC_DOF);
        let parameter = tune("PARAM", 5.0) + tune("OCCAM", 0.4) * precision.max(1.0).ln();
        let systematic = tune("SHARE", SYSTEMATIC_SHARE) * null;
        let gross = (1.0 + systematic / tune("NU", SYSTEMATIC_DOF)).max(unexplained / tune("GROSS", GROSS_DOF));
        let scale = Scale { baseline: self, dispersion, systematic, gross, parameter, minor: 0.0, vagueness: 0.0 };
        let vagueness = tune("VAGUE", 1.5) * (2.0 * scale.weight(least)).sqrt();
        let least = least.clamp(self.rows / 2.0, self.rows + systematic);
        Scale { minor: scale.lack_of_fit(MINOR_CUT * least) - scale.lack_of_fit(least), vagueness, ..scale }
    }
}

impl Scale {
    /// The scale for the same data, if the least χ² were this.
    pub fn for_least(&self, least: f64) -> Self {
        self.baseline.scale(least)
    }

    pub fn cost(&self, price: Price) -> f64 {
        self.parameter * price.parameters + price.structure
    }

    /// χ² counts in full while noise can explain it. Systematic misfit counts by its logarithm, so a
    /// term must cut it severalfold; past that range, it counts in proportion again.
    pub fn lack_of_fit(&self, chi2: f64) -> f64 {
        let (chi2, plausible) = (chi2 / self.dispersion, self.baseline.plausible(self.baseline.rows));
        let excess = (chi2 - plausible).max(0.0);
        let small = excess.min(self.systematic);
        let nu = tune("NU", SYSTEMATIC_DOF);
        chi2.min(plausible) + nu * (small / nu).ln_1p() + (excess - small) / self.gross
    }

    pub fn score(&self, candidate: &Candidate) -> f64 {
        let terms = candidate.estimates.iter().flat_map(|estimate| &estimate.equation.rhs).zip(&candidate.shares);
        let minor = terms.filter(|&(_, &share)| share < tune("MINOR", MINOR_SHARE));
        let surcharge: f64 = minor.map(|((_, term), _)| self.minor + MINOR_STRUCTURE * Price::of_term(term).structure).sum();
        self.lack_of_fit(candidate.chi2) + self.cost(candidate.price()) + surcharge + self.vagueness * (self.baseline.null / candidate.signal).max(1.0).ln()
    }

    /// How much the score falls when χ² falls by a factor of e from this value.
    pub fn weight(&self, chi2: f64) -> f64 {
        ((self.lack_of_fit(1.05 * chi2) - self.lack_of_fit(chi2)) / 0.05).clamp(SYSTEMATIC_DOF, self.baseline.rows.max(SYSTEMATIC_DOF))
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
        let mut all: Vec<_> = self.candidates.drain(..).chain(candidates).map(|c| (c.structure(), c)).collect();
        all.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.chi2.total_cmp(&b.1.chi2)));
        all.dedup_by(|next, kept| next.0 == kept.0);
        let least = all.iter().map(|(_, candidate)| candidate.chi2).fold(f64::INFINITY, f64::min);
        self.scale = self.scale.baseline.scale(least);
        let mut scored: Vec<_> = all.into_iter().map(|(_, c)| (self.scale.score(&c), c)).collect();
        scored.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.candidates = scored.into_iter().map(|(_, candidate)| candidate).collect();
        // The derivative of a law never stands in for it, nor rivals it.
        let lowest = self.candidates.iter().find(|c| c.order() == 0.0 && c.chi2 < NEARLY * least.max(self.scale.baseline.rows));
        if let Some(law) = lowest.cloned() {
            self.candidates.retain(|candidate| !candidate.is_derivative_of(&law));
        }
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
        let mut equations = self.candidates.iter().flat_map(|c| &c.estimates).map(|estimate| &estimate.equation);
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

    /// The candidates that the data cannot rule out. The derivative of a law is no rival to it.
    pub fn rivals(&self) -> impl Iterator<Item = &Candidate> {
        self.within(tune("RIVAL", RIVAL)).filter(|rival| {
            let gain = self.scale.lack_of_fit(self.best().chi2) - self.scale.lack_of_fit(rival.chi2);
            rival.order() <= self.best().order() && (gain > HINT || !rival.holds(self.best()))
        })
    }

    /// The best candidate, and those that no other beats in both complexity and χ².
    pub fn front(&self) -> impl Iterator<Item = &Candidate> {
        let beaten = |c: &Candidate| self.candidates.iter().any(|o| o.complexity() <= c.complexity() && o.chi2 < c.chi2);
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
        let left = (best.chi2 - best.dof).max(0.0);
        if best.estimates.iter().all(|estimate| estimate.equation.rhs.is_empty())
            || baseline.null < 2.0 * baseline.plausible(baseline.rows)
            || (!self.fits(best, 1.0) && left > MOST_LEFT * best.signal.min(baseline.null))
        {
            Verdict::None
        } else if !self.fits(best, 1.0) {
            Verdict::Approximate
        } else if self.rivals().next().is_some() || tune("RESOLUTION", RESOLUTION) * best.signal < self.scale.parameter {
            Verdict::Ambiguous
        } else {
            Verdict::Found
        }
    }
}
