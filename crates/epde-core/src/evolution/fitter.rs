//! From a gene's terms to an equation: the target, the LASSO, the weighted fit and its bias.

use std::{cmp::Reverse, rc::Rc};

use super::{
    gene::Gene,
    regression::{BIAS, RESOLUTION, Regression, Solution},
};
use crate::{Columns, Equation, Factor, Fitted, Jet, Pool, Projection, Term, TermId};

/// The bias stays if the squared residual is this many times larger without it ...
const BIAS_RATIO: f64 = 4.0;
/// ... or if it explains this share of the target.
const BIAS_SHARE: f64 = 0.01;

/// A term may take over the left-hand side if the discrepancy grows by less than this factor ...
const SWAP_RATIO: f64 = 10.0;
/// ... and stays below this.
const SWAP_LIMIT: f64 = 0.3;

/// An equation, and the numbers of its terms.
pub(super) struct Fit {
    pub fitted: Fitted,
    pub ids: Vec<TermId>,
}

/// One gene's task.
#[derive(Clone, Debug)]
pub struct Target {
    /// The field.
    pub field: usize,
    /// The terms that may stand on the left. With none, any term that holds a derivative of the field may.
    pub leads: Vec<Term>,
}

impl Target {
    /// Every field, with its left-hand side as open as the knowledge leaves it.
    pub fn all(pool: &Pool) -> Vec<Self> {
        let leads = |field| pool.leads(field).into_iter().filter(move |_| pool.knowledge(field).limits_lhs());
        (0..pool.symbols.fields)
            .map(|field| Self { field, leads: leads(field).map(|(lhs, _)| lhs).collect() })
            .collect()
    }

    /// Whether a term may stand opposite any of the leads.
    pub(super) fn allows(&self, term: &Term) -> bool {
        self.leads.is_empty() || self.leads.iter().any(|lhs| is_below(term, lhs))
    }
}

/// Whether a term is of lower order along the first axis than a left-hand side, or has mixed derivatives only.
fn is_below(term: &Term, lhs: &Term) -> bool {
    let order = Jet::highest(Term::jets_of([lhs]))[0];
    let is_below =
        |jet: &Jet| order == 0 || jet.orders[0] < order || jet.orders.total() > jet.orders[0].into();
    Term::jets_of([term]).iter().all(is_below)
}

pub(super) struct Fitter<'a> {
    columns: &'a Columns<&'a dyn Projection>,
    pool: &'a Pool<'a>,
    targets: &'a [Target],
    time: Option<usize>,
    regression: Regression,
    /// The candidate in hand. Its terms are in the order of the Gram matrix: the bias, the required terms, the
    /// leads and the gene's own.
    target: &'a Target,
    terms: Vec<Rc<Term>>,
}

impl<'a> Fitter<'a> {
    pub fn new(columns: &'a Columns<&'a dyn Projection>, pool: &'a Pool, targets: &'a [Target]) -> Self {
        let (time, regression) = (pool.symbols.time(), Regression::default());
        Self { columns, pool, targets, time, regression, target: &targets[0], terms: Vec::new() }
    }

    /// The gene's equation, unless no left-hand side has a usable column or the equation contradicts what is
    /// known. The gene learns how much each of its terms was needed.
    pub fn fit(&mut self, gene: &mut Gene) -> Option<Fit> {
        self.target = self.targets.iter().find(|target| target.field == gene.field)?;
        self.load(gene.products().iter().map(|product| product.term.clone()));
        let mut solution = self.best_target(Some(gene.log_sparsity.exp()))?;
        gene.note_uses(&self.uses(&solution)[self.first_own()..]);
        if self.target.leads.is_empty() && self.required().is_empty() {
            if let Some(reduced) = self.without_common_factor(&solution) {
                self.load(reduced.into_iter().map(Rc::new));
                solution = self.best_target(None)?;
            }
            solution = self.with_natural_target(solution);
        }
        Some(self.equation(&solution))
            .filter(|fit| self.pool.admits(std::slice::from_ref(&fit.fitted.equation)))
    }

    fn load(&mut self, own: impl Iterator<Item = Rc<Term>>) {
        let given = self.required().iter().chain(&self.target.leads).cloned();
        self.terms = [Term::ONE].into_iter().chain(given).map(Rc::new).chain(own).collect();
        self.regression.load(self.columns.gram(&self.terms.iter().map(Rc::as_ref).collect::<Vec<_>>()));
    }

    fn required(&self) -> &'a [Term] {
        &self.pool.knowledge(self.target.field).required
    }

    fn first_own(&self) -> usize {
        BIAS + 1 + self.required().len() + self.target.leads.len()
    }

    fn term(&self, column: usize) -> &Term {
        &self.terms[column]
    }

    fn is_open(&self, column: usize) -> bool {
        self.pool.knowledge(self.target.field).leaves_open(self.term(column))
    }

    fn lead(&self, column: usize) -> Option<Jet> {
        self.term(column).leading_derivative(self.target.field, self.time)
    }

    /// Tries each term with the field's derivative as the target, and keeps the lowest discrepancy.
    fn best_target(&mut self, sparsity: Option<f64>) -> Option<Solution> {
        let (usable, first) = (self.regression.usable(), self.first_own());
        let own: Vec<usize> =
            usable.iter().copied().filter(|&column| column >= first && self.is_open(column)).collect();
        let (leads, required) = (first - self.target.leads.len()..first, BIAS + 1..=self.required().len());
        let can_lead = |column: &usize| {
            if leads.is_empty() {
                own.contains(column) && self.lead(*column).is_some()
            } else {
                leads.contains(column)
            }
        };
        let mut best: Option<(f64, Solution)> = None;
        for target in usable.into_iter().filter(can_lead).collect::<Vec<_>>() {
            let mut kept = own.clone();
            kept.retain(|&column| leads.is_empty() || is_below(self.term(column), self.term(target)));
            if let Some(sparsity) = sparsity {
                kept = self.regression.select(target, &kept, sparsity);
            }
            let solution = self.solve(target, required.clone().chain(kept));
            let discrepancy = self.discrepancy(&solution);
            if best.as_ref().is_none_or(|(lowest, _)| discrepancy < *lowest) {
                best = Some((discrepancy, solution));
            }
        }
        best.map(|(_, solution)| solution)
    }

    /// The weighted fit, with a bias if that matters.
    fn solve(&mut self, target: usize, columns: impl Iterator<Item = usize>) -> Solution {
        if !self.is_open(BIAS) {
            return self.regression.solve(target, columns);
        }
        let biased = self.regression.solve(target, [BIAS].into_iter().chain(columns));
        let plain = self.regression.without(&biased, BIAS);
        let allowed = (BIAS_RATIO * biased.unexplained).min(biased.unexplained + BIAS_SHARE);
        if plain.unexplained > allowed { biased } else { plain }
    }

    /// The residual relative to all the terms with the target's derivative, so that a fit gains nothing
    /// by letting those cancel each other.
    fn discrepancy(&self, solution: &Solution) -> f64 {
        let lead = self.lead(solution.target);
        let belongs = |column| lead.is_some_and(|lead| self.term(column).holds(lead));
        (solution.unexplained / self.regression.left_side(solution, belongs).clamp(RESOLUTION, 1.0)).sqrt()
    }

    /// For each column, the factor by which the squared residual grows without it.
    fn uses(&mut self, solution: &Solution) -> Vec<f64> {
        let mut uses = vec![0.0; self.terms.len()];
        uses[solution.target] = f64::MAX;
        for column in solution.support() {
            uses[column] = self.regression.without(solution, column).unexplained / solution.unexplained;
        }
        uses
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
            .any(|term| term.leading_derivative(self.target.field, self.time).is_some())
            .then_some(reduced)
    }

    /// The same terms solved for the one that a reader expects on the left, the highest time derivative
    /// with the fewest other factors, provided that the equation determines it well.
    fn with_natural_target(&mut self, solution: Solution) -> Solution {
        let claim = |column: usize| {
            let jet = self.lead(column)?;
            let factors: i32 = self.term(column).factors().iter().map(|factor| factor.power.abs()).sum();
            Some((jet.seniority(self.time), Reverse(factors), jet))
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
        let equation = Equation {
            field: self.target.field,
            lhs: self.term(solution.target).clone(),
            rhs: rhs.collect(),
        };
        let ids = self.columns.ids(&equation.terms().collect::<Vec<_>>());
        Fit { fitted: Fitted { equation, discrepancy: self.discrepancy(solution) }, ids }
    }
}
