//! The score of a fitted candidate: its lack of fit, and the price of its structure.

use epde_core::{Baseline, Candidate, Equation, Expr, Factor, Jet, Leaf, Term};

use crate::outcome::Verdict;

/// A parameter costs this much χ², and this much more for each factor of e in the data's precision.
const PARAMETER: f64 = 5.0;
const OCCAM: f64 = 0.4;
/// An equation whose terms are noisier has a χ² that is another random draw, and that hides more
/// misfit. For each factor of e by which noise shrinks its signal, it pays this many deviations of χ².
const VAGUENESS: f64 = 1.5;
/// χ² is plausible up to this many standard deviations above its expectation.
const PLAUSIBLE: f64 = 3.5;
/// Misfit up to this factor is taken for an error in the noise estimate, and rescales χ².
const MOST_DISPERSION: f64 = 3.0;
/// Misfit beyond that is systematic: it has only about this many degrees of freedom.
pub const SYSTEMATIC_DOF: f64 = 7.0;
/// Misfit is systematic up to this share of the signal.
const SYSTEMATIC_SHARE: f64 = 1e-4;
/// Where even the best candidate leaves more, its misfit counts as this many degrees of freedom.
const GROSS_DOF: f64 = 20.0;
/// Small flaws of the data, such as the error of the integrator that made them, look like terms below
/// this share of the left-hand side. Such a minor term enters only if nothing fits without it.
const MINOR_SHARE: f64 = 0.01;
/// Where nothing fits, the flaws also blur which minor term is right, so it pays its structure's
/// price this often again.
const MINOR_STRUCTURE: f64 = 2.0;

/// A longer equation that holds the best one is a rival only if it gains this much χ²: two deviations.
pub const HINT: f64 = 4.0;
/// Where the residual is not white, it counts as this many values.
const ROUGH_DOF: f64 = 20.0;
/// An equation must explain this much χ² of its left-hand side, and half of its own misfit again.
const LEAST_EXPLAINED: f64 = 10.0;
/// The least share of each left-hand side that a model must explain. The second difference of pure
/// noise shares two thirds of its square with that noise, so this must be well above two thirds.
const LEAST_SHARE: f64 = 0.8;

/// The verdict on a model that explains this share of its left-hand sides, with no model of the noise.
pub fn verdict_without_noise(explained: f64) -> Verdict {
    if explained >= LEAST_SHARE { Verdict::Approximate } else { Verdict::None }
}

/// Whether an equation constrains the data, and has not passed by drowning its residual in the noise of its own terms.
pub fn constrains(chi2: f64, signal: f64, rows: f64) -> bool {
    signal - chi2 > LEAST_EXPLAINED + (chi2 - rows).max(0.0) / 2.0
}

pub fn is_informative(candidate: &Candidate) -> bool {
    let rows = candidate.dof + candidate.model.parameters().len() as f64;
    candidate.dof == 0.0
        || candidate.equations().iter().all(|e| e.rhs.is_empty())
        || constrains(candidate.chi2, candidate.signal, rows)
}

/// Turns χ² and a price into a score; lower is better.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    pub baseline: Baseline,
    noise: bool,
    solved: bool,
    /// What χ² is divided by, where the noise seems to have been underestimated.
    dispersion: f64,
    /// The χ² up to which misfit counts as a small flaw.
    pub systematic: f64,
    /// The χ² that a unit of score stands for beyond that.
    gross: f64,
    /// The price of a parameter.
    pub parameter: f64,
    /// The surcharge on a minor term, and the multiple of its structure's price that is added to it.
    minor: f64,
    blur: f64,
    /// The surcharge for each factor of e by which noisy terms shrink the signal.
    vagueness: f64,
}

impl Scale {
    /// The largest χ² that noise alone would give, with this many degrees of freedom.
    pub fn plausible(&self, dof: f64) -> f64 {
        let dof = dof.max(1.0);
        dof * (1.0 + PLAUSIBLE / 3.0 * (2.0 / dof + 2.0 / self.baseline.noise_dof).sqrt()).powi(3)
    }

    pub fn new(baseline: Option<Baseline>, solved: bool) -> Self {
        let (noise, baseline) =
            (baseline.is_some(), baseline.unwrap_or(Baseline { rows: 0.0, noise_dof: 1.0, null: 1.0 }));
        let (dispersion, systematic, gross, parameter, minor, blur, vagueness) =
            (1.0, 0.0, 1.0, PARAMETER, 0.0, 0.0, 0.0);
        Self { baseline, noise, solved, dispersion, systematic, gross, parameter, minor, blur, vagueness }
            .for_least(baseline.null)
    }

    /// The same prices, for residuals that are not white.
    pub fn without_noise(self) -> Self {
        Self { noise: false, ..self }
    }

    pub fn models_noise(&self) -> bool {
        self.noise
    }

    pub fn rows(&self) -> f64 {
        self.baseline.rows
    }

    /// Whether a misfit is small enough to be a flaw of the data.
    pub fn is_small(&self, chi2: f64) -> bool {
        chi2 < self.systematic
    }

    /// Whether noise explains a candidate's χ².
    pub fn fits(&self, candidate: &Candidate) -> bool {
        self.noise && candidate.chi2 <= self.plausible(candidate.dof)
    }

    /// Whether any missing term that matters would have shown above the noise.
    pub fn resolves(&self, candidate: &Candidate) -> bool {
        (if self.solved { 1e-4 } else { 3e-4 }) * candidate.signal >= self.parameter
    }

    /// What a candidate's variances must be multiplied by to cover its misfit.
    pub fn widening(&self, candidate: &Candidate) -> f64 {
        let excess = (candidate.chi2 - self.plausible(candidate.dof)).max(0.0);
        (candidate.chi2 / candidate.dof.max(1.0)).max(1.0) + excess / SYSTEMATIC_DOF
    }

    /// The scale for the same data, if the least χ² were this.
    pub fn for_least(self, least: f64) -> Scale {
        if !self.noise {
            return self;
        }
        let plausible = self.plausible(self.rows());
        let dispersion = (least / plausible).clamp(1.0, MOST_DISPERSION);
        let unexplained = (least / dispersion - plausible).max(0.0);
        let null = self.baseline.null / dispersion;
        // Occam's factor: the more precise the data, the more of its prior range a parameter wastes.
        let precision = null / (1.0 + unexplained / SYSTEMATIC_DOF);
        let parameter = PARAMETER + OCCAM * precision.max(1.0).ln();
        let systematic = SYSTEMATIC_SHARE * null;
        let gross = (1.0 + systematic / SYSTEMATIC_DOF).max(unexplained / GROSS_DOF);
        let blur = if unexplained > 0.0 { MINOR_STRUCTURE } else { 0.0 };
        let scale =
            Scale { dispersion, systematic, gross, parameter, minor: 0.0, blur, vagueness: 0.0, ..self };
        let vagueness = VAGUENESS * (2.0 * scale.weight(least)).sqrt();
        let least = least.clamp(self.rows() / 2.0, self.rows() + systematic);
        Scale {
            minor: scale
                .lack_of_fit((if self.solved { 4.0 * least } else { least }).max(plausible * dispersion))
                - scale.lack_of_fit(least),
            vagueness,
            ..scale
        }
    }

    pub fn cost(&self, price: Price) -> f64 {
        self.parameter * price.parameters + price.structure
    }

    /// χ² counts in full while noise can explain it. Systematic misfit counts by its logarithm, so a
    /// term must cut it severalfold; past that range, it counts in proportion again.
    pub fn lack_of_fit(&self, chi2: f64) -> f64 {
        if !self.noise {
            return ROUGH_DOF * chi2.max(f64::MIN_POSITIVE).ln();
        }
        let (chi2, plausible) = (chi2 / self.dispersion, self.plausible(self.baseline.rows));
        let excess = (chi2 - plausible).max(0.0);
        let small = excess.min(self.systematic);
        let nu = SYSTEMATIC_DOF;
        chi2.min(plausible) + nu * (small / nu).ln_1p() + (excess - small) / self.gross
    }

    pub fn score(&self, candidate: &Candidate) -> f64 {
        let terms = candidate.equations().iter().flat_map(|equation| &equation.rhs).zip(&candidate.shares);
        let minor = terms.filter(|&(_, &share)| share < MINOR_SHARE);
        let surcharge: f64 =
            minor.map(|((_, term), _)| self.minor + self.blur * Price::of_term(term).structure).sum();
        self.lack_of_fit(candidate.chi2)
            + self.cost(Price::of(candidate))
            + surcharge
            + self.vagueness * (self.baseline.null / candidate.signal).max(1.0).ln()
    }

    /// How much the score falls when χ² falls by a factor of e from this value.
    pub fn weight(&self, chi2: f64) -> f64 {
        if !self.noise {
            return ROUGH_DOF;
        }
        ((self.lack_of_fit(1.05 * chi2) - self.lack_of_fit(chi2)) / 0.05)
            .clamp(SYSTEMATIC_DOF, self.baseline.rows.max(SYSTEMATIC_DOF))
    }
}

/// Each factor of a product, and each order of a derivative in it.
const FACTOR: f64 = 2.5;
const ORDER: f64 = 1.5;
/// Tokens of the wide pool pay for the number of alternatives that they were picked from.
const COORDINATE: f64 = 11.0;
const MIXED: f64 = 6.0;
const HIGH_DEGREE: f64 = 4.0;
const DIVISION: f64 = 6.0;
const FUNCTION: f64 = 10.0;
/// An inner constant lets a function imitate several simpler terms, so it costs more than a coefficient.
const SHAPE: f64 = 5.0;
/// Differentiating a law gives another that fits as well, and loses its constant term. So each order
/// of the left-hand side past the first costs a parameter and this much more.
const HIGHER_LEAD: f64 = 6.0;

/// A price, in two parts. What a parameter costs depends on the precision of the data.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Price {
    pub parameters: f64,
    pub structure: f64,
}

impl std::iter::Sum for Price {
    fn sum<I: Iterator<Item = Self>>(prices: I) -> Self {
        prices.fold(Self::default(), |a, b| Self {
            parameters: a.parameters + b.parameters,
            structure: a.structure + b.structure,
        })
    }
}

impl Price {
    /// A term of a right-hand side.
    pub fn of_term(term: &Term) -> Self {
        let degree: i32 = term.factors().iter().map(|factor| factor.power.max(0)).sum();
        let high = if degree > 3 { HIGH_DEGREE } else { 0.0 };
        Self {
            parameters: 1.0 + term.constants().len() as f64,
            structure: high + term.factors().iter().map(of_factor).sum::<f64>(),
        }
    }

    /// A left-hand side.
    pub fn of_lead(lead: &Term) -> Self {
        let higher =
            lead.expr().jets().iter().map(|jet| jet.orders.total()).max().unwrap_or(0).saturating_sub(1);
        Self { parameters: higher.into(), structure: HIGHER_LEAD * f64::from(higher) }
    }

    pub fn of(candidate: &Candidate) -> Self {
        candidate.equations().iter().map(Self::of_equation).sum()
    }

    pub fn of_equation(equation: &Equation) -> Self {
        equation.rhs.iter().map(|(_, term)| Self::of_term(term)).chain([Self::of_lead(&equation.lhs)]).sum()
    }
}

fn of_factor(Factor { token, power }: &Factor) -> f64 {
    let orders = f64::from(token.expr.jets().iter().map(|jet| jet.orders.total()).sum::<u32>());
    let kind = match *token.expr {
        Expr::Leaf(Leaf::Jet(_)) if *power < 0 => DIVISION,
        Expr::Leaf(Leaf::Jet(jet)) if jet.orders.0.iter().filter(|&&order| order > 0).count() > 1 => MIXED,
        Expr::Leaf(Leaf::Jet(_)) => 0.0,
        Expr::Leaf(_) => COORDINATE,
        _ => FUNCTION + SHAPE * token.constants.len() as f64,
    };
    kind + f64::from(power.unsigned_abs()) * (FACTOR + ORDER * orders)
}

/// Whether `equation` holds only terms that differentiating `law` along the first axis produces.
pub fn follows_by_differentiation(equation: &Equation, law: &Equation) -> bool {
    let mut produced = Vec::new();
    for term in law.terms() {
        for jet in term.factors().iter().filter_map(|factor| factor.token.as_jet()) {
            let next = Jet { orders: jet.orders.with(0, jet.orders[0] + 1), ..jet };
            produced.push(term.times(&Term::from(jet).pow(-1)).times(&next.into()).shape());
        }
    }
    equation.lhs != law.lhs && equation.terms().all(|term| produced.contains(&term.shape()))
}

/// With more terms than this, an equation that also holds a function can imitate most laws.
const LONGEST_WITH_FUNCTIONS: usize = 6;

/// Whether an equation is a flexible fit and no law: it is long and holds functions other than powers, or
/// several of its terms are such functions of one and the same variable.
pub fn is_expansion(equation: &Equation) -> bool {
    let has_function =
        |term: &&Term| term.factors().iter().any(|factor| !matches!(*factor.token.expr, Expr::Leaf(_)));
    let arguments: Vec<_> = equation
        .rhs
        .iter()
        .map(|(_, term)| term)
        .filter(has_function)
        .map(|term| term.expr().leaves())
        .collect();
    let repeats =
        |i: usize| matches!(arguments[i][..], [Leaf::Jet(_)]) && arguments[..i].contains(&arguments[i]);
    (1..arguments.len()).any(repeats)
        || (!arguments.is_empty() && equation.rhs.len() > LONGEST_WITH_FUNCTIONS)
}
