//! The solution of a system that passes closest to noisy observations.
//!
//! The unknowns are the parameters and the states at every node, and each step of the integration rule
//! is a constraint. Every iteration linearises the constraints and solves the constrained least-squares
//! problem exactly, through a banded matrix, so its cost is linear in the number of nodes.

use epde_core::{Equation, Expr, Leaf, Samples, Term};
use epde_data::arrays::GRAIN;
use epde_linalg::{Banded, BandedCholesky, SmallCholesky, axpy, dot};
use ndarray::Array2;
use rayon::prelude::*;

use crate::collocation::{Collocation, interleaved};
use crate::ode::{Ode, bound, with_parameters};

const MOST_ITERATIONS: usize = 20;
/// The fit has converged when χ² changes by less than this, plus a small share of itself.
const CONVERGED: f64 = 0.02;
/// A state without an observation is tied to its last value, with this many times the variance of the
/// observations. That damps the iteration and leaves its end point alone.
const LOOSE: f64 = 1e3;
/// The share added to the covariance's diagonal, which keeps it definite in rounding.
const JITTER: f64 = 1e-14;

/// A measurement of a field at a node.
#[derive(Clone, Copy, Debug)]
pub struct Observation {
    /// The measured value.
    pub value: f64,
    /// The variance of its noise.
    pub variance: f64,
}

/// One run of a series.
#[derive(Clone, Debug)]
pub struct Track {
    /// The ends of the integration steps, with the inputs and a guess of each field and of the
    /// derivatives below its equation's order.
    pub nodes: Samples,
    /// The middle of each step, with the inputs.
    pub midpoints: Samples,
    /// For each field, its observation at each node.
    pub observations: Vec<Vec<Option<Observation>>>,
}

/// Equations fitted through their solution.
pub struct Trajectory {
    /// The equations, with the fitted coefficients and constants.
    pub equations: Vec<Equation>,
    /// For each equation, the variances of its coefficients and then of its inner constants.
    pub variances: Vec<Vec<f64>>,
    /// The sum of the squared, standardised distances from the solution to the observations.
    pub chi2: f64,
    /// The number of fitted parameters and initial values.
    pub unknowns: usize,
    ode: Ode,
    last: Iteration,
}

/// One linearisation and its solution.
struct Iteration {
    rules: Vec<Collocation>,
    metric: BandedCholesky,
    columns: Vec<Vec<f64>>,
    normal: SmallCholesky,
    residual: Vec<f64>,
}

impl Trajectory {
    /// Fits one equation for each field, each solved for its field's highest derivative in time.
    ///
    /// Returns nothing if the equations have another form, if the fit does not converge, or once it is
    /// clear that χ² will end above `bar`.
    pub fn fit(equations: &[Equation], tracks: &[Track], bar: f64) -> Option<Self> {
        let (ode, mut parameters) = Ode::new(equations)?;
        let exprs: Vec<Expr> = ode.states.iter().map(|&state| state.into()).collect();
        let mut states: Vec<Vec<f64>> =
            tracks.iter().map(|track| interleaved(&track.nodes, &exprs)).collect();
        let mut before = f64::INFINITY;
        for _ in 0..MOST_ITERATIONS {
            let last = Iteration::advance(&ode, tracks, &mut parameters, &mut states)?;
            let chi2 = dot(&last.residual, &last.residual);
            let change = (chi2 - before).abs();
            if !chi2.is_finite() || chi2 - 3.0 * change > bar {
                return None;
            }
            if change < CONVERGED + 1e-6 * chi2 {
                let all = last.normal.inverse();
                let owned = |index| {
                    all.diag().into_iter().zip(&ode.owners).filter(move |(_, owner)| **owner == index)
                };
                return Some(Self {
                    equations: with_parameters(equations, &parameters),
                    variances: (0..equations.len())
                        .map(|index| owned(index).map(|(v, _)| *v).collect())
                        .collect(),
                    chi2,
                    unknowns: parameters.len() + tracks.len() * ode.states.len(),
                    ode,
                    last,
                });
            }
            before = chi2;
        }
        None
    }

    /// The solution at the nodes of each track.
    pub fn solutions(&self) -> impl Iterator<Item = &Samples> {
        self.last.rules.iter().map(|rule| &rule.nodes)
    }

    /// The size of each term along the solution, as a share of its equation's left-hand side.
    pub fn shares(&self) -> Vec<f64> {
        let size =
            |expr: &Expr| self.solutions().map(|nodes| nodes.values(expr).pow2().sum()).sum::<f64>().sqrt();
        let of_equation = |equation: &Equation| {
            let terms = equation.rhs.iter().map(|(b, term)| Expr::product([(*b).into(), term.expr()]));
            let whole = size(&Expr::sum(terms.clone()));
            terms.map(|term| size(&term) / whole).collect::<Vec<f64>>()
        };
        self.equations.iter().flat_map(of_equation).collect()
    }

    /// The χ² that the weakest equation's whole right-hand side is worth, to first order.
    pub fn signal(&self) -> f64 {
        let sides = (0..self.equations.len()).map(|equation| self.right_side(equation));
        sides.map(|side| dot(&side, &side)).fold(f64::INFINITY, f64::min)
    }

    /// The whitened columns of the parameters of some equations.
    fn columns(&self, owned: impl Fn(usize) -> bool) -> impl Iterator<Item = &Vec<f64>> {
        self.last
            .columns
            .iter()
            .zip(&self.ode.owners)
            .filter(move |(_, owner)| owned(**owner))
            .map(|(column, _)| column)
    }

    fn right_side(&self, equation: usize) -> Vec<f64> {
        let mut sum = vec![0.0; self.last.residual.len()];
        let terms = self.columns(|owner| owner == equation).zip(&self.equations[equation].rhs);
        terms.for_each(|(column, (b, _))| axpy(*b, column, &mut sum));
        sum
    }

    /// A linear regression that stands for refitting with another right-hand side in one equation: the
    /// residual of any subset of its columns, one for each term, predicts that fit's χ².
    pub fn regression(&self, equation: usize, terms: &[Term]) -> (Array2<f64>, Vec<f64>) {
        let last = &self.last;
        let mut design = Array2::zeros((last.residual.len(), terms.len()));
        for (mut column, term) in design.columns_mut().into_iter().zip(terms) {
            let values = forcing(&last.rules, self.ode.driven[equation], &term.expr());
            column.iter_mut().zip(values).for_each(|(to, from)| *to = from);
        }
        last.metric.forward_rows(design.as_slice_mut().expect("a new array is row-major"), terms.len());
        let mut target = self.right_side(equation);
        axpy(1.0, &last.residual, &mut target);
        // The other equations' parameters stay free, so their directions leave both sides.
        let mut basis: Vec<Vec<f64>> = Vec::new();
        for column in self.columns(|owner| owner != equation) {
            let mut direction = column.clone();
            basis.iter().for_each(|unit| axpy(-dot(unit, &direction), unit, &mut direction));
            let norm = dot(&direction, &direction).sqrt();
            direction.iter_mut().for_each(|x| *x /= norm);
            axpy(-dot(&direction, &target), &direction, &mut target);
            let rows = design.as_slice_mut().expect("a new array is row-major");
            let mut shares = vec![0.0; terms.len()];
            rows.chunks_exact(terms.len()).zip(&direction).for_each(|(row, &x)| axpy(x, row, &mut shares));
            rows.chunks_exact_mut(terms.len()).zip(&direction).for_each(|(row, &x)| axpy(-x, &shares, row));
            basis.push(direction);
        }
        (design, target)
    }
}

impl Iteration {
    /// Moves the parameters and the states to the solution of the problem linearised around them.
    fn advance(ode: &Ode, tracks: &[Track], parameters: &mut [f64], states: &mut [Vec<f64>]) -> Option<Self> {
        let rules: Vec<Collocation> = tracks
            .iter()
            .zip(&*states)
            .map(|(track, states)| Collocation::new(ode, parameters, track, states))
            .collect();
        let pulls: Vec<_> =
            tracks.iter().zip(&*states).map(|(track, states)| pulls(ode, track, states)).collect();
        let rows = rules.iter().map(|rule| rule.defects.len()).sum();
        let (mut covariance, mut residual) =
            (Banded::zeros(rows, 2 * ode.states.len() - 1), Vec::with_capacity(rows));
        for (rule, (shift, variances)) in rules.iter().zip(&pulls) {
            rule.add_covariance(variances, residual.len(), &mut covariance);
            residual.extend(rule.defects_after(shift));
        }
        (0..rows).for_each(|i| covariance.add(i, i, JITTER * covariance.get(i, i)));
        let metric = covariance.cholesky().ok()?;
        metric.forward(&mut residual);

        let column = |(slot, &owner): (usize, &usize)| {
            let state = ode.driven[owner];
            let mut column =
                forcing(&rules, state, &bound(&ode.rates[state].partial(Leaf::Slot(slot)), parameters));
            metric.forward(&mut column);
            column
        };
        let columns: Vec<Vec<f64>> =
            ode.owners.par_iter().enumerate().with_min_len(GRAIN / 8 / rows + 1).map(column).collect();
        let mut normal = SmallCholesky::default();
        normal.factor(columns.len(), |i, j| dot(&columns[i], &columns[j])).ok()?;
        let mut step: Vec<f64> = columns.iter().map(|column| dot(column, &residual)).collect();
        normal.solve(&mut step);
        axpy(1.0, &step, parameters);
        columns.iter().zip(&step).for_each(|(column, change)| axpy(-change, column, &mut residual));

        let mut multipliers = residual.clone();
        metric.backward(&mut multipliers);
        let mut multipliers = &multipliers[..];
        for ((rule, (shift, variances)), states) in rules.iter().zip(&pulls).zip(states) {
            let push = rule.pulled_back(multipliers.split_off(..rule.defects.len())?);
            (0..states.len()).for_each(|i| states[i] += shift[i] - variances[i] * push[i]);
        }
        Some(Self { rules, metric, columns, normal, residual })
    }
}

fn forcing(rules: &[Collocation], state: usize, expr: &Expr) -> Vec<f64> {
    let mut column = Vec::with_capacity(rules.iter().map(|rule| rule.defects.len()).sum());
    rules.iter().for_each(|rule| rule.extend_with_forcing(state, expr, &mut column));
    column
}

/// For each state at each node, the way to its observation and that observation's variance.
fn pulls(ode: &Ode, track: &Track, states: &[f64]) -> (Vec<f64>, Vec<f64>) {
    let times = track.nodes.grid().coordinates(0);
    let step = (times[times.len() - 1] - times[0]) / (times.len() - 1) as f64;
    let (mut shift, mut variances) = (vec![0.0; states.len()], vec![0.0; states.len()]);
    for (index, state) in ode.states.iter().enumerate() {
        let observations = &track.observations[state.variable];
        let largest = observations.iter().flatten().map(|seen| seen.variance).fold(0.0, f64::max);
        let loose = LOOSE * largest / step.powi(2 * i32::from(state.orders[0]));
        for (node, observation) in observations.iter().enumerate() {
            let at = node * ode.states.len() + index;
            (shift[at], variances[at]) = match observation {
                Some(seen) if !state.is_derivative() => (seen.value - states[at], seen.variance),
                _ => (0.0, loose),
            };
        }
    }
    (shift, variances)
}
