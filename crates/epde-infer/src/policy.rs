//! Which model, and which verdict: one likelihood, one prior, and the rules that read their posterior.
//!
//! A score is −2·ln of the posterior, up to a constant, so its unit is that of χ² and lower is better. Every constant
//! that weighs one model against another stands here. `docs/method.md` gives the reasons and the measurements.

use std::collections::BTreeMap;

use epde_core::{Baseline, Candidate, Equation, Expr, Factor, Jet, Leaf, Operator, Term};

use crate::outcome::Verdict;

/// The description length of a common symbol: a variable, a differentiation or a number.
const SYMBOL: f64 = 2.5;
/// That of a rare one: a function, a division, a coordinate or a mixed derivative. It is also what any gain
/// must exceed to count, three standard deviations, and half of what a flaw in the data costs.
const RARE: f64 = 9.0;
/// Occam's factor: a parameter costs this much for each factor of e in the data's precision.
const OCCAM: f64 = 0.5;
/// The terms of a law balance each other. One that is smaller than the largest by a factor of eˣ costs x³ over this.
const BALANCE: f64 = 5.0;
/// A flaw, such as the error of a sensor or of the solver that made the data, has this many degrees of freedom in
/// each equation.
const FLAW_DOF: f64 = 7.0;
/// Its size is unknown, up to this share of the signal's square.
const FLAW_SHARE: f64 = 1e-4;
/// A residual of unknown variance that is not white counts as this many values.
const ROUGH_DOF: f64 = 20.0;
/// Noise explains a χ² up to this many standard deviations above its expectation.
const PLAUSIBLE: f64 = 3.5;
/// A rival is ruled out once its score is this far behind. That is more than the prior of two rare symbols, so the
/// prior alone never rules one out.
pub const RIVAL: f64 = 20.0;
/// Two fits whose χ² differ by less than this are one function on these data. It is a few times the fits' tolerance.
const SAME: f64 = 0.1;
/// Each further parameter of a series in one variable cuts what it leaves of a smooth function by about this factor.
const CONVERGENCE: f64 = 30.0;
/// A model that leaves more than this share of what there was to explain is no model. The second difference of pure
/// noise shares two thirds of its square with that noise, so this must be well below one third.
pub const MOST_LEFT: f64 = 0.2;

/// The prior of a structure, in two parts. What a parameter costs depends on the precision of the data.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Price {
    pub parameters: f64,
    /// The description length.
    pub length: f64,
}

impl Price {
    /// A term of a right-hand side, with its coefficient. An operator is one symbol, and costs what one component does.
    pub fn of_term(term: &Term) -> Self {
        if let Some(principal) = term.principal() {
            return Self::of_term(&principal);
        }
        let length = |Factor { token, power }: &Factor| raised(length(&token.expr), f64::from(*power));
        Self {
            parameters: 1.0 + term.constants().len() as f64,
            length: if *term == Term::ONE { SYMBOL } else { term.factors().iter().map(length).sum() },
        }
    }

    /// A left-hand side. Differentiating a law gives another that fits as well, so each order past the first is dear.
    pub fn of_lead(lead: &Term) -> Self {
        let order = lead.expr().jets().iter().map(|jet| jet.orders.total()).max().unwrap_or(0);
        Self { parameters: 0.0, length: 2.0 * RARE * f64::from(order.saturating_sub(1)) }
    }

    /// A model, in which a parameter that stands in several places is paid for once, and a factor that an earlier
    /// equation holds is one symbol, unless it is a bare function of one variable.
    pub fn of(candidate: &Candidate) -> Self {
        let of_equation = |e: &Equation| {
            Self::of_lead(&e.lhs).length + e.terms().skip(1).map(|t| Self::of_term(t).length).sum::<f64>()
        };
        let (mut earlier, mut saved) = (Vec::new(), 0.0);
        for equation in candidate.equations() {
            let terms = equation.terms().skip(1).filter(|term| term.principal().is_none());
            let tokens = terms.flat_map(Term::factors).map(|factor| &factor.token);
            let tokens = Vec::from_iter(tokens.filter(|token| token.expr.size() > 2));
            let again = tokens.iter().filter(|token| earlier.contains(*token));
            saved += again.map(|token| (length(&token.expr) - SYMBOL).max(0.0)).sum::<f64>();
            earlier.extend(tokens);
        }
        Self {
            parameters: candidate.model.movable().len() as f64,
            length: candidate.equations().iter().map(of_equation).sum::<f64>() - saved,
        }
    }
}

/// The description length of a tree. Signs, and the origin of a clock, are free.
fn length(expr: &Expr) -> f64 {
    let below = || expr.parts().iter().map(length).sum::<f64>();
    match expr {
        Expr::Number(value) if value.0 == -1.0 => 0.0,
        Expr::Number(_) | Expr::Leaf(Leaf::Slot(_)) => SYMBOL,
        Expr::Leaf(Leaf::Coordinate(_)) => SYMBOL + RARE,
        Expr::Leaf(Leaf::Jet(jet)) => {
            let is_mixed = jet.orders.0.iter().filter(|&&order| order > 0).count() > 1;
            SYMBOL * f64::from(1 + jet.orders.total()) + if is_mixed { RARE } else { 0.0 }
        }
        Expr::Sum(parts) if let [Expr::Number(_), clock @ Expr::Leaf(Leaf::Coordinate(_))] = &parts[..] => {
            length(clock)
        }
        Expr::Sum(_) | Expr::Product(_) => below(),
        Expr::Power(_, exponent) => raised(below(), exponent.0),
        // A step of a map and a field's own noise are no choice among functions.
        Expr::Binary(Operator::Delay, pair) if matches!(pair[1], Expr::Number(_)) => below(),
        _ if expr.as_noise().is_some() => 0.0,
        Expr::Call(..) | Expr::Binary(..) => RARE + below(),
    }
}

/// The length of a power: its base repeated, or with the exponent written out, whichever is shorter.
/// A written exponent holds its sign; a whole negative one is a division.
fn raised(base: f64, exponent: f64) -> f64 {
    let repeated =
        if exponent.fract() == 0.0 { (exponent.abs() - 1.0) * base.min(2.0 * SYMBOL) } else { f64::INFINITY };
    base + repeated.min(RARE + SYMBOL) + if exponent < 0.0 && repeated.is_finite() { RARE } else { 0.0 }
}

/// The prior on the sizes of a candidate's terms. The flaws of data look like small terms, and the more so the longer such a term is.
/// Near a resonance a small term has a large effect, and counts as that much larger: by the `gain`.
fn imbalance(candidate: &Candidate, gain: f64) -> f64 {
    let mut shares = &candidate.shares[..];
    let of_equation = |equation: &Equation| {
        let sizes = shares.split_off(..equation.rhs.len()).unwrap_or_default();
        let largest = sizes.iter().copied().fold(1.0, f64::max);
        let terms = equation.terms().zip([&1.0].into_iter().chain(sizes));
        terms
            .map(|(term, size)| {
                (1.0 + Price::of_term(term).length / RARE)
                    * (largest / (gain * size).max(f64::EPSILON)).ln().max(0.0).powi(3)
            })
            .sum::<f64>()
    };
    candidate.equations().iter().map(of_equation).sum::<f64>() / BALANCE
}

/// The most parameters that an equation spends on functions of one variable, beside the same other factors.
/// A delay only says which variable that is.
fn flexibility(equation: &Equation) -> usize {
    let mut series = BTreeMap::new();
    for term in equation
        .terms()
        .skip(1)
        .filter(|term| term.factors().iter().all(|f| f.token.expr.as_noise().is_none()))
    {
        let term = &term.principal().unwrap_or_else(|| term.clone());
        let read = values_read(&term.expr());
        let is_delay = |constant: &f64| {
            read.iter().filter_map(Expr::as_delay).any(|(_, delay)| *delay == Expr::from(*constant))
        };
        let parameters = 1 + term.constants().into_iter().filter(|constant| !is_delay(constant)).count();
        for value in &read {
            let reads = |factor: &Factor| values_read(&Term::new([factor.clone()]).expr()).contains(value);
            let others = term.factors().iter().filter(|factor| !reads(factor));
            *series.entry((value.clone(), Term::new(others.cloned()).shape())).or_insert(0) += parameters;
        }
    }
    series.into_values().max().unwrap_or(1)
}

/// The variables and derivatives in an expression. An earlier value is a variable of its own.
fn values_read(expr: &Expr) -> std::collections::BTreeSet<Expr> {
    match matches!(expr, Expr::Leaf(Leaf::Jet(_))) || expr.as_delay().is_some() {
        true => [expr.clone()].into(),
        false => expr.parts().iter().flat_map(values_read).collect(),
    }
}

/// Whether an equation constrains the data, and has not passed by drowning its residual in the noise of its own terms.
pub(crate) fn constrains(chi2: f64, signal: f64, rows: f64) -> bool {
    signal - chi2 > RARE + (chi2 - rows).max(0.0) / 2.0
}

/// The same of a candidate. One with no model of the noise, or with nothing on the right, has nothing to drown in.
pub(crate) fn is_informative(candidate: &Candidate) -> bool {
    let rows = candidate.dof + candidate.model.parameters().len() as f64;
    candidate.dof == 0.0 || is_empty(candidate) || constrains(candidate.chi2, candidate.signal, rows)
}

/// The lowest order of a candidate's left-hand sides along the first axis.
pub(crate) fn order(candidate: &Candidate) -> u8 {
    candidate
        .equations()
        .iter()
        .map(|equation| Jet::highest(Term::jets_of([&equation.lhs]))[0])
        .min()
        .unwrap_or(0)
}

/// Whether every term of a candidate holds a rate, as in the derivative of a law. That hides the law's sources in a
/// constant of integration, for which it pays nothing.
pub(crate) fn is_derivative(candidate: &Candidate) -> bool {
    let mut terms = candidate.equations().iter().flat_map(Equation::terms);
    order(candidate) > 1
        && !is_empty(candidate)
        && terms.all(|term| Jet::highest(Term::jets_of([term]))[0] > 0)
}

fn is_empty(candidate: &Candidate) -> bool {
    candidate.equations().iter().all(|equation| equation.rhs.is_empty())
}

/// The verdict on a model that explains this share of its left-hand sides, with no model of the noise.
pub(crate) fn verdict_without_noise(explained: f64) -> Verdict {
    if explained >= 1.0 - MOST_LEFT { Verdict::Approximate } else { Verdict::None }
}

/// By how much a model's solution misses the data, in the field that it predicts worst.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Miss {
    /// The square of the error beyond the noise, as a share of the variance beyond the noise.
    left: f64,
    /// Whether noise or a flaw explains it.
    negligible: bool,
}

impl Miss {
    /// From each field's error, the deviation of its noise, and its variance.
    pub fn new(errors: &[f64], noise: &[f64], variances: &[f64]) -> Self {
        let fields = || errors.iter().zip(noise).zip(variances).map(|((e, s), v)| (e * e, s * s, *v));
        // A field that is mostly noise has nothing to predict, so nothing may pass for a prediction of it.
        let left = |(error, noise, variance): (f64, f64, f64)| {
            if noise < (1.0 - MOST_LEFT) * variance { (error - noise) / (variance - noise) } else { 1.0 }
        };
        Self {
            left: fields().map(left).fold(0.0, f64::max),
            negligible: fields()
                .all(|(error, noise, variance)| error <= RARE * noise + FLAW_SHARE * variance),
        }
    }

    /// Whether the model predicts most of the dynamics.
    pub fn predicts(self) -> bool {
        self.left <= MOST_LEFT
    }

    /// Whether it does, and yet strays by more than noise or a flaw explains.
    pub(crate) fn drifts(self) -> bool {
        self.predicts() && !self.negligible
    }

    /// Whether it takes away half of another model's error.
    pub(crate) fn mends(self, other: Self) -> bool {
        4.0 * self.left <= other.left
    }
}

/// The recommendation and the verdict, once the members of a front have been solved. A recommendation that does not
/// predict gives way to the first member that misses by at most twice the square of the best.
pub fn after_solving(
    verdict: Verdict,
    recommended: Option<usize>,
    misses: &[Option<Miss>],
) -> (Option<usize>, Verdict) {
    match recommended.map(|place| misses[place]) {
        Some(None) => (recommended, verdict),
        Some(Some(miss)) if miss.predicts() => {
            (recommended, if miss.negligible { verdict } else { verdict.max(Verdict::Approximate) })
        }
        _ => {
            let least = misses.iter().flatten().map(|miss| miss.left).fold(f64::INFINITY, f64::min);
            let chosen = misses
                .iter()
                .position(|miss| miss.is_some_and(|miss| miss.predicts() && miss.left <= 2.0 * least));
            (chosen, if chosen.is_some() { Verdict::Approximate } else { Verdict::None })
        }
    }
}

/// The likelihood of one set of candidates, and the price of a parameter among them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale {
    baseline: Option<Baseline>,
    flaw_dof: f64,
    /// The variance of the noise, as a share of its estimate. It is below one if a χ² is too small for that estimate.
    variance: f64,
    /// The χ² from which on a flaw in the data explains a misfit better than noise does.
    knee: f64,
    /// The χ² of the largest flaw, in units of that variance.
    flaw: f64,
    /// The χ² that neither noise nor any candidate explains.
    unexplained: f64,
    parameter: f64,
}

impl Scale {
    /// The scale of models with so many equations, before any is known. With no baseline there is no model of the noise.
    pub fn new(baseline: Option<Baseline>, equations: usize) -> Self {
        let flaw_dof = FLAW_DOF * equations as f64;
        Self { baseline, flaw_dof, variance: 1.0, knee: 0.0, flaw: 0.0, unexplained: 0.0, parameter: SYMBOL }
            .for_least(baseline.map_or(0.0, |b| b.null))
    }

    /// The scale for the same data, if the least χ² were this.
    pub fn for_least(self, least: f64) -> Self {
        let Some(Baseline { rows, null, noise_dof }) = self.baseline else { return self };
        // A fit holds three quarters of the digits of a number at best, and the rest is rounding.
        let least = if least > 0.0 { least.max(f64::EPSILON.powf(1.5) * null) } else { least };
        let (most, fewest) = (self.plausible(rows), rows * rows / self.plausible(rows));
        let variance = if least > 0.0 && noise_dof.is_finite() { (least / fewest).min(1.0) } else { 1.0 };
        let (least, null) = (least / variance, null / variance);
        let unexplained = (least - most).max(0.0);
        Self {
            variance,
            knee: least - unexplained + 2.0 * RARE,
            flaw: FLAW_SHARE * null,
            unexplained,
            parameter: OCCAM * (null / (1.0 + unexplained / self.flaw_dof)).max(1.0).ln(),
            ..self
        }
    }

    /// The same prior, for residuals that are not white.
    pub fn without_noise(self) -> Self {
        Self { baseline: None, ..self }
    }

    pub fn baseline(&self) -> Option<Baseline> {
        self.baseline
    }

    /// The largest χ² that noise alone would give, by the approximation of Wilson and Hilferty.
    pub fn plausible(&self, dof: f64) -> f64 {
        let Some(Baseline { noise_dof, .. }) = self.baseline else { return f64::NEG_INFINITY };
        dof.max(1.0) * (1.0 + PLAUSIBLE / 3.0 * (2.0 / dof.max(1.0) + 2.0 / noise_dof).sqrt()).powi(3)
    }

    /// Whether a flaw of the data could explain a candidate's χ².
    pub fn is_flaw(&self, candidate: &Candidate) -> bool {
        self.baseline.is_some_and(|baseline| candidate.chi2 < FLAW_SHARE * baseline.null)
    }

    /// Whether noise explains a candidate's χ².
    pub fn fits(&self, candidate: &Candidate) -> bool {
        candidate.chi2 <= self.variance * self.plausible(candidate.dof)
    }

    /// −2·ln of the likelihood. χ² counts in full up to the knee. A flaw of unknown size explains more at the cost of
    /// a logarithm, as in Student's t, so a term must cut such a misfit severalfold. Past the largest flaw, χ² counts
    /// in proportion again.
    pub fn deviance(&self, chi2: f64) -> f64 {
        if self.baseline.is_none() {
            return ROUGH_DOF * chi2.max(f64::MIN_POSITIVE).ln();
        }
        let chi2 = chi2 / self.variance;
        let excess = (chi2 - self.knee).max(0.0);
        let flaw = excess.min(self.flaw);
        chi2.min(self.knee)
            + self.flaw_dof * (flaw / self.flaw_dof).ln_1p()
            + (excess - flaw) / self.dispersion()
    }

    /// The χ² that a unit of score stands for past the largest flaw: the overdispersion.
    fn dispersion(&self) -> f64 {
        (self.flaw_dof + self.flaw).max(self.unexplained) / self.flaw_dof
    }

    /// How much the deviance falls when χ² falls by a factor of e from this value.
    pub fn weight(&self, chi2: f64) -> f64 {
        let Some(Baseline { rows, .. }) = self.baseline else { return ROUGH_DOF };
        let chi2 = chi2 / self.variance;
        if chi2 <= self.plausible(rows) {
            chi2.max(self.flaw_dof)
        } else {
            (chi2 / self.dispersion()).clamp(self.flaw_dof, rows.max(self.flaw_dof))
        }
    }

    /// −2·ln of the prior of a structure.
    pub fn cost(&self, price: Price) -> f64 {
        self.parameter * price.parameters + price.length
    }

    /// −2·ln of the posterior.
    pub fn score(&self, candidate: &Candidate) -> f64 {
        // The baseline is of first order. An equation of higher order sees more of the signal near a resonance, and
        // less elsewhere, and then as little of its flaws.
        let seen = self
            .baseline
            .filter(|baseline| order(candidate) > 1 && baseline.null > 0.0)
            .map_or(1.0, |baseline| candidate.signal.max(candidate.chi2) / baseline.null);
        let own = Self { flaw: self.flaw * seen.min(1.0), ..*self };
        // A solution also fits the first states, of which a higher order has more in every run.
        let mut price = Price::of(candidate);
        price.parameters =
            self.baseline.map_or(0.0, |baseline| baseline.rows - candidate.dof).max(price.parameters);
        own.deviance(candidate.chi2) + self.cost(price) + imbalance(candidate, seen.max(1.0).sqrt())
    }

    /// The score if the data had no flaws, and terms of any size were as likely.
    pub fn bold_score(&self, candidate: &Candidate) -> f64 {
        candidate.chi2 / self.variance + self.cost(Price::of(candidate))
    }

    /// What a candidate's variances must be multiplied by to cover its misfit.
    pub fn widening(&self, candidate: &Candidate) -> f64 {
        let excess = (candidate.chi2 - self.plausible(candidate.dof)).max(0.0);
        (candidate.chi2 / candidate.dof.max(1.0)).max(1.0) + excess / self.flaw_dof
    }

    /// Whether the data are precise enough to tell a law from an approximation with as many parameters.
    pub fn resolves(&self, candidate: &Candidate) -> bool {
        let parameters = candidate.equations().iter().map(flexibility).max().unwrap_or(1);
        candidate.signal >= self.parameter * CONVERGENCE.powi(1 + parameters as i32)
    }

    /// Whether a free form that does not fit either only follows the flaw that a listed law leaves, as any series
    /// with as many more parameters would.
    pub fn follows_a_flaw(&self, listed: &Candidate, free: &Candidate) -> bool {
        let (own, other) = (Price::of(listed), Price::of(free));
        // A small term inside a function may stand in the place of a constant that was fitted.
        let added = (other.parameters - own.parameters).max(f64::from(other.length > own.length));
        self.is_flaw(listed)
            && (self.variance < 1.0 || !self.fits(free))
            && added > 0.0
            && listed.chi2 < CONVERGENCE.powf(added) * free.chi2
    }

    /// Whether an equation of higher order only follows from a law of first order. The law's derivative does. So do its
    /// multiples by operators in space, whose balanced terms can take up a flaw without paying for a small term.
    pub fn follows_from(&self, law: &Candidate, other: &Candidate) -> bool {
        let is_multiple = || {
            let in_space = Jet::highest(Term::jets_of(law.equations().iter().flat_map(Equation::terms))).0
                [1..]
                .iter()
                .any(|&order| order > 0);
            in_space && self.is_flaw(law) && other.complexity() > law.complexity()
        };
        (self.fits(law) && is_derivative(other)) || is_multiple()
    }

    /// Whether another candidate says anything that the best does not. One that holds all its terms must gain more than
    /// chance would, and one with the same χ² is the same function on these data, in other words.
    pub fn differs(&self, best: f64, other: f64, holds_its_terms: bool) -> bool {
        if holds_its_terms {
            self.deviance(best) - self.deviance(other) > RARE
        } else {
            (best - other).abs() > SAME * self.variance
        }
    }

    /// The verdict on the best candidate.
    pub fn verdict(&self, best: &Candidate, has_rivals: bool) -> Verdict {
        let Some(Baseline { rows, null, .. }) = self.baseline else { return Verdict::None };
        let is_null =
            is_empty(best) && best.equations().iter().all(|equation| equation.lhs.as_jet().is_some());
        // Measured data may be far more precise than any law, so a small share of the amplitude is never most.
        let leaves_most = best.chi2 - best.dof > MOST_LEFT * best.signal.min(null)
            && best.unexplained.iter().all(|left| left.sqrt() > MOST_LEFT);
        match self.fits(best) {
            fits if is_null || null <= self.plausible(rows) || (!fits && leaves_most) => Verdict::None,
            false => Verdict::Approximate,
            true if has_rivals || !self.resolves(best) => Verdict::Ambiguous,
            true => Verdict::Found,
        }
    }
}
