//! The whitened fit of one equation.
//!
//! The weak residual r(b) moves with the noise, with a covariance V(b) that depends on the coefficients.
//! Minimising χ² = rᵀV⁻¹r over both removes the bias that noisy columns give least squares.

use epde_core::{Leaf, Term};
use epde_data::arrays::GRAIN;
use epde_linalg::{BandedCholesky, SmallCholesky, axpy, dot};
use rayon::prelude::*;

use crate::library::{Id, Library};

/// The share added to the covariance's diagonal, which keeps it definite in rounding.
const JITTER: f64 = 1e-11;
const MOST_STEPS: usize = 12;
const MOST_HALVINGS: usize = 3;
/// A fit has converged when a step promises less than this, in units of the residual variance.
const CONVERGED: f64 = 0.02;

/// An equation by the ids of its terms, with coefficients.
#[derive(Clone, Debug)]
pub struct Guess {
    pub lead: Id,
    pub terms: Vec<Id>,
    pub coefficients: Vec<f64>,
}

/// A fitted equation.
#[derive(Clone, Debug)]
pub struct Fit {
    pub guess: Guess,
    pub chi2: f64,
    /// The χ² of the left-hand side alone under the same covariance: what there was to explain.
    pub signal: f64,
    /// The variance of each coefficient, and then of each inner constant.
    pub variances: Vec<f64>,
}

/// The metric in which an equation's residual is white.
pub struct Whitener(pub BandedCholesky);

impl Whitener {
    pub fn apply(&self, column: &[f64]) -> Vec<f64> {
        let mut column = column.to_vec();
        self.0.forward(&mut column);
        column
    }
}

impl Guess {
    /// The least-squares coefficients in a fixed metric.
    pub fn least_squares(library: &Library, metric: &Whitener, lead: Id, terms: Vec<Id>) -> Option<Self> {
        let columns: Vec<Vec<f64>> = terms.iter().map(|&id| metric.apply(library.column(id))).collect();
        let (coefficients, _) = regress(&columns, &metric.apply(library.column(lead)))?;
        Some(Self { lead, terms, coefficients })
    }

    /// The ids of all terms, the left-hand side first.
    pub fn ids(&self) -> Vec<Id> {
        [&[self.lead], &self.terms[..]].concat()
    }

    /// The terms with their weights in the residual.
    fn weighted(&self) -> Vec<(Id, f64)> {
        let right = self.terms.iter().zip(&self.coefficients).map(|(&id, b)| (id, -b));
        [(self.lead, 1.0)].into_iter().chain(right).collect()
    }

    pub fn residual(&self, library: &Library) -> Vec<f64> {
        let mut residual = vec![0.0; library.column(self.lead).len()];
        self.weighted().into_iter().for_each(|(id, weight)| axpy(weight, library.column(id), &mut residual));
        residual
    }

    /// The metric of this equation, whose covariances the library has prepared.
    pub fn whitener(&self, library: &Library) -> Option<Whitener> {
        let (weighted, mut sum) = (self.weighted(), library.weak.zero_covariance());
        for (i, &(a, first)) in weighted.iter().enumerate() {
            sum.add_scaled(first * first / 2.0, library.covariance(a, a));
            weighted[..i]
                .iter()
                .for_each(|&(b, second)| sum.add_scaled(first * second, library.covariance(a, b)));
        }
        (0..sum.size()).for_each(|i| sum.add(i, i, JITTER * sum.get(i, i)));
        sum.cholesky().ok().map(Whitener)
    }

    /// Minimises χ² by Gauss-Newton steps from this guess. It ends early once χ² cannot get below `bar`.
    pub fn fit(self, library: &Library, bar: f64) -> Option<Fit> {
        let mut at = Point::new(self, library)?;
        let mut columns = at.denoised_columns(library);
        for _ in 0..MOST_STEPS {
            let (step, gain) = regress(&columns, &at.residual)?;
            let settled = gain < CONVERGED * (at.chi2 / at.residual.len() as f64).max(1.0);
            if settled || (gain < 0.02 * at.chi2 && at.chi2 - 5.0 * gain > bar) {
                break;
            }
            let moved = |halvings: usize| {
                let mut guess = at.guess.clone();
                axpy(0.25f64.powi(halvings as i32), &step, &mut guess.coefficients);
                Point::new(guess, library).filter(|next| next.chi2 < at.chi2)
            };
            let Some(next) = (0..MOST_HALVINGS).find_map(moved) else { break };
            at = next;
            columns = at.denoised_columns(library);
        }
        at.into_fit(library, columns)
    }

    /// The χ² and the variances at this guess.
    pub fn assess(self, library: &Library) -> Option<Fit> {
        let at = Point::new(self, library)?;
        let columns = at.denoised_columns(library);
        at.into_fit(library, columns)
    }
}

/// A guess with its metric and its whitened residual.
struct Point {
    guess: Guess,
    metric: Whitener,
    residual: Vec<f64>,
    chi2: f64,
}

impl Point {
    fn new(guess: Guess, library: &Library) -> Option<Self> {
        let metric = guess.whitener(library)?;
        let residual = metric.apply(&guess.residual(library));
        let chi2 = dot(&residual, &residual);
        chi2.is_finite().then_some(Self { guess, metric, residual, chi2 })
    }

    fn into_fit(self, library: &Library, mut columns: Vec<Vec<f64>>) -> Option<Fit> {
        for (&id, &coefficient) in self.guess.terms.iter().zip(&self.guess.coefficients) {
            columns.extend(constant_columns(library, &self.metric, library.term(id), coefficient));
        }
        let lead = self.metric.apply(library.column(self.guess.lead));
        let variances = normal_equations(&columns)?.inverse().diag().to_vec();
        Some(Fit { chi2: self.chi2, signal: dot(&lead, &lead), variances, guess: self.guess })
    }

    /// The whitened columns, less the noise that they share with the residual. Their product with the
    /// residual is the exact gradient of χ², the change of the covariance included.
    fn denoised_columns(&self, library: &Library) -> Vec<Vec<f64>> {
        let mut multipliers = self.residual.clone();
        self.metric.0.backward(&mut multipliers);
        let weighted = self.guess.weighted();
        let mut columns: Vec<Vec<f64>> =
            weighted.iter().map(|&(id, _)| library.column(id).to_vec()).collect();
        let pairs: Vec<(usize, usize)> =
            (1..weighted.len()).flat_map(|i| (0..=i).map(move |j| (i, j))).collect();
        let shared =
            |&(i, j): &(usize, usize)| library.covariance(weighted[i].0, weighted[j].0).mul_vec(&multipliers);
        let together = (GRAIN / 8).div_ceil(multipliers.len());
        let shared: Vec<Vec<f64>> = pairs.par_iter().with_min_len(together).map(shared).collect();
        for (&(i, j), shared) in pairs.iter().zip(&shared) {
            axpy(-weighted[j].1 / 2.0, shared, &mut columns[i]);
            if j < i {
                axpy(-weighted[i].1 / 2.0, shared, &mut columns[j]);
            }
        }
        columns[1..].par_iter().with_min_len(together).map(|column| self.metric.apply(column)).collect()
    }
}

/// How the whitened `coefficient · term` changes with each of the term's inner constants.
pub fn constant_columns(
    library: &Library,
    metric: &Whitener,
    term: &Term,
    coefficient: f64,
) -> Vec<Vec<f64>> {
    let constants = term.constants();
    let column = |slot: usize| {
        let free = term.expr_with(|i| if i == slot { Leaf::Slot(0).into() } else { constants[i].into() });
        let slope = free.partial(Leaf::Slot(0)).evaluate(&|leaf| match leaf {
            Leaf::Slot(_) => constants[slot].into(),
            other => epde_core::Expr::from(other),
        });
        metric.apply(&library.weak.project(&slope)).into_iter().map(|x| x * coefficient).collect()
    };
    (0..constants.len()).map(column).collect()
}

fn normal_equations(columns: &[Vec<f64>]) -> Option<SmallCholesky> {
    let mut normal = SmallCholesky::default();
    normal.factor(columns.len(), |i, j| dot(&columns[i], &columns[j])).ok()?;
    Some(normal)
}

/// The least-squares coefficients, and how much of the target's energy they explain.
pub fn regress(columns: &[Vec<f64>], target: &[f64]) -> Option<(Vec<f64>, f64)> {
    let normal = normal_equations(columns)?;
    let mut solution: Vec<f64> = columns.iter().map(|column| dot(column, target)).collect();
    normal.forward(&mut solution);
    let explained = dot(&solution, &solution);
    normal.backward(&mut solution);
    explained.is_finite().then_some((solution, explained))
}
