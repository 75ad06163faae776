//! From a gene's terms to an equation: the target, the LASSO, the weighted fit and its bias.

use std::cmp::Reverse;

use super::{
    gene::Gene,
    pool::{leading_derivative, seniority},
    regression::{BIAS, RESOLUTION, Regression, Solution},
};
use crate::{Columns, Equation, Factor, Fitted, Term, TermId, Weighted};

/// The bias stays if the squared residual is this many times larger without it ...
const BIAS_RATIO: f64 = 4.0;
/// ... or if it explains this share of the target.
const BIAS_SHARE: f64 = 0.01;

/// A term may take over the left-hand side if the discrepancy grows by less than this factor ...
const SWAP_RATIO: f64 = 10.0;
/// ... and stays below this.
const SWAP_LIMIT: f64 = 0.3;

/// An equation, and the numbers of its terms with the left-hand side last.
pub(super) struct Fit {
    pub fitted: Fitted,
    pub ids: Vec<TermId>,
}

pub(super) struct Fitter<'a> {
    pub columns: Columns<'a, Weighted>,
    time: Option<usize>,
    regression: Regression,
    /// The candidate in hand: its field, and its terms in the order of the Gram matrix.
    field: usize,
    ids: Vec<TermId>,
}

impl<'a> Fitter<'a> {
    pub fn new(columns: Columns<'a, Weighted>, time: Option<usize>) -> Self {
        Self { columns, time, regression: Regression::default(), field: 0, ids: Vec::new() }
    }

    /// The gene's equation, unless no term with the field's derivative has a usable column. The gene
    /// learns how much each of its terms was needed.
    pub fn fit(&mut self, gene: &mut Gene) -> Option<Fit> {
        self.field = gene.field;
        self.load(gene.products().iter().map(|product| &*product.term));
        let mut solution = self.best_target(Some(gene.log_sparsity.exp()))?;
        gene.note_uses(&self.uses(&solution));
        if let Some(reduced) = self.without_common_factor(&solution) {
            self.load(&reduced);
            solution = self.best_target(None)?;
        }
        let solution = self.with_natural_target(solution);
        Some(self.equation(&solution))
    }

    fn load<'t>(&mut self, terms: impl IntoIterator<Item = &'t Term>) {
        self.ids = vec![self.columns.intern(&Term::ONE)];
        self.ids.extend(terms.into_iter().map(|term| self.columns.intern(term)));
        self.regression.load(self.columns.gram(&self.ids));
    }

    fn term(&self, column: usize) -> &Term {
        self.columns.term(self.ids[column])
    }

    fn can_lead(&self, column: usize) -> bool {
        leading_derivative(self.term(column), self.field, self.time).is_some()
    }

    /// Tries each term with the field's derivative as the target, and keeps the lowest discrepancy.
    fn best_target(&mut self, sparsity: Option<f64>) -> Option<Solution> {
        let usable = self.regression.usable();
        let mut best: Option<(f64, Solution)> = None;
        for &target in &usable {
            if self.can_lead(target) {
                let kept =
                    sparsity.map_or_else(|| usable.clone(), |s| self.regression.select(target, &usable, s));
                let solution = self.solve(target, kept);
                let discrepancy = self.discrepancy(&solution);
                if best.as_ref().is_none_or(|(lowest, _)| discrepancy < *lowest) {
                    best = Some((discrepancy, solution));
                }
            }
        }
        best.map(|(_, solution)| solution)
    }

    /// The weighted fit, with a bias if that matters.
    fn solve(&mut self, target: usize, columns: Vec<usize>) -> Solution {
        let biased = self.regression.solve(target, [BIAS].into_iter().chain(columns));
        let plain = self.regression.without(&biased, BIAS);
        let allowed = (BIAS_RATIO * biased.unexplained).min(biased.unexplained + BIAS_SHARE);
        if plain.unexplained > allowed { biased } else { plain }
    }

    /// The residual relative to all the terms with the target's derivative, so that a fit gains nothing
    /// by letting those cancel each other.
    fn discrepancy(&self, solution: &Solution) -> f64 {
        let lead = leading_derivative(self.term(solution.target), self.field, self.time);
        let belongs = |column| self.term(column).factors().iter().any(|factor| factor.token.as_jet() == lead);
        (solution.unexplained / self.regression.left_side(solution, belongs).clamp(RESOLUTION, 1.0)).sqrt()
    }

    /// For each of the gene's terms, the factor by which the squared residual grows without it.
    fn uses(&mut self, solution: &Solution) -> Vec<f64> {
        let mut uses = vec![0.0; self.ids.len()];
        uses[solution.target] = f64::MAX;
        for column in solution.support() {
            uses[column] = self.regression.without(solution, column).unexplained / solution.unexplained;
        }
        uses.split_off(BIAS + 1)
    }

    /// The equation's terms divided by their common factor, if they have one and a derivative remains.
    fn without_common_factor(&self, solution: &Solution) -> Option<Vec<Term>> {
        let shared = |factor: &Factor| {
            let sign = factor.power.signum();
            let power_in = |column| {
                let same = self.term(column).factors().iter().find(|other| other.token == factor.token);
                same.map_or(0, |other| (sign * other.power).max(0))
            };
            let power = solution.columns().map(power_in).min().filter(|&power| power > 0)?;
            Some(Factor { token: factor.token.clone(), power: -sign * power })
        };
        let divisor = Term::new(self.term(solution.target).factors().iter().filter_map(shared));
        if divisor == Term::ONE {
            return None;
        }
        let divided = solution.columns().map(|column| self.term(column).times(&divisor));
        let reduced: Vec<Term> = divided.filter(|term| *term != Term::ONE).collect();
        reduced
            .iter()
            .any(|term| leading_derivative(term, self.field, self.time).is_some())
            .then_some(reduced)
    }

    /// The same terms solved for the one that a reader expects on the left, the highest time derivative
    /// with the fewest other factors, provided that the equation determines it well.
    fn with_natural_target(&mut self, solution: Solution) -> Solution {
        let claim = |column: usize| {
            let jet = leading_derivative(self.term(column), self.field, self.time)?;
            let factors: i32 = self.term(column).factors().iter().map(|factor| factor.power.abs()).sum();
            Some((seniority(jet, self.time), Reverse(factors), jet))
        };
        let mut rivals: Vec<usize> =
            solution.support().filter(|&c| claim(c) > claim(solution.target)).collect();
        rivals.sort_by_key(|&column| Reverse(claim(column)));
        let lowest = self.discrepancy(&solution);
        let allowed = (SWAP_RATIO * lowest).min(SWAP_LIMIT).max(lowest * (1.0 + 1e-6));
        for target in rivals {
            let swapped = self.regression.solve(target, solution.columns());
            if self.discrepancy(&swapped) <= allowed {
                return swapped;
            }
        }
        solution
    }

    fn equation(&self, solution: &Solution) -> Fit {
        let mut weights = solution.weights.clone();
        weights.sort_by_key(|&(column, _)| self.term(column));
        let scale = |column| self.regression.norm(solution.target) / self.regression.norm(column);
        let rhs = weights.iter().map(|&(column, weight)| (weight * scale(column), self.term(column).clone()));
        let equation =
            Equation { field: self.field, lhs: self.term(solution.target).clone(), rhs: rhs.collect() };
        let ids =
            weights.iter().map(|&(column, _)| column).chain([solution.target]).map(|c| self.ids[c]).collect();
        Fit { fitted: Fitted { equation, discrepancy: self.discrepancy(solution) }, ids }
    }
}
