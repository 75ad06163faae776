//! The score of a fitted candidate: its lack of fit, and the price of its structure.

use crate::price::Price;
use crate::ranking::Candidate;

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

/// What the χ² of a set of candidates is measured against.
#[derive(Clone, Copy, Debug)]
pub struct Baseline {
    /// The number of residuals.
    pub rows: f64,
    /// The degrees of freedom of the noise estimate.
    pub noise_dof: f64,
    /// The χ² of doing nothing: of fields that stay constant.
    pub null: f64,
    /// The factor by which a minor term must cut χ², besides being needed to fit at all.
    pub minor_cut: f64,
    /// For `found`, any further term with this share of the signal must have been worth its price.
    pub resolution: f64,
}

/// Turns χ² and a price into a score; lower is better.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    pub baseline: Baseline,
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

impl Baseline {
    /// The largest χ² that noise alone would give, with this many degrees of freedom.
    pub fn plausible(self, dof: f64) -> f64 {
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
        let parameter = PARAMETER + OCCAM * precision.max(1.0).ln();
        let systematic = SYSTEMATIC_SHARE * null;
        let gross = (1.0 + systematic / SYSTEMATIC_DOF).max(unexplained / GROSS_DOF);
        let blur = if unexplained > 0.0 { MINOR_STRUCTURE } else { 0.0 };
        let scale = Scale {
            baseline: self,
            dispersion,
            systematic,
            gross,
            parameter,
            minor: 0.0,
            blur,
            vagueness: 0.0,
        };
        let vagueness = VAGUENESS * (2.0 * scale.weight(least)).sqrt();
        let least = least.clamp(self.rows / 2.0, self.rows + systematic);
        Scale {
            minor: scale.lack_of_fit((self.minor_cut * least).max(plausible * dispersion))
                - scale.lack_of_fit(least),
            vagueness,
            ..scale
        }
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
        let nu = SYSTEMATIC_DOF;
        chi2.min(plausible) + nu * (small / nu).ln_1p() + (excess - small) / self.gross
    }

    pub fn score(&self, candidate: &Candidate) -> f64 {
        let terms =
            candidate.estimates.iter().flat_map(|estimate| &estimate.equation.rhs).zip(&candidate.shares);
        let minor = terms.filter(|&(_, &share)| share < MINOR_SHARE);
        let surcharge: f64 =
            minor.map(|((_, term), _)| self.minor + self.blur * Price::of_term(term).structure).sum();
        self.lack_of_fit(candidate.chi2)
            + self.cost(candidate.price())
            + surcharge
            + self.vagueness * (self.baseline.null / candidate.signal).max(1.0).ln()
    }

    /// How much the score falls when χ² falls by a factor of e from this value.
    pub fn weight(&self, chi2: f64) -> f64 {
        ((self.lack_of_fit(1.05 * chi2) - self.lack_of_fit(chi2)) / 0.05)
            .clamp(SYSTEMATIC_DOF, self.baseline.rows.max(SYSTEMATIC_DOF))
    }
}
