//! The solution of a system that passes closest to noisy observations.
//!
//! The unknowns are the parameters and the states at every node, and each step of the integration rule
//! is a constraint. Every iteration linearises the constraints and solves the constrained least-squares
//! problem exactly, through a banded matrix, so its cost is linear in the number of nodes. What remains is
//! a least-squares problem in the parameters.

mod collocation;
mod constrained;

use epde_core::{Equation, Expr, Model, Samples, Symbols, Term};
use epde_data::Axis;
use epde_linalg::{LevenbergMarquardt, Linearised, Minimum, Normal, axpy, dot};
use ndarray::Array2;

use self::constrained::{Constrained, Iteration, forcing};
pub use self::constrained::{Observation, Track};
use crate::System;

const MOST_STEPS: usize = 19;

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
    /// The state whose rate each equation gives, and the equation that each parameter belongs to.
    driven: Vec<usize>,
    owners: Vec<usize>,
    last: Iteration,
}

impl Trajectory {
    /// Fits one equation for each field, each with its field's highest derivative in time on the left. The model's
    /// parameters are those of [`Model::free`], and may have bounds.
    ///
    /// Returns nothing if the equations have another form, if the fit does not converge within the bounds, or once it is
    /// clear that χ² will end above `bar`.
    pub fn fit(model: &Model, tracks: &[Track], bar: f64) -> Option<Self> {
        let (equations, fields) = (model.equations(), model.equations().len());
        let (bounds, free) = (model.bounds(), model.movable());
        let symbols = Symbols { axes: vec![Axis::T], variables: vec![String::new(); fields], fields };
        let system = System::of(&symbols, model).ok()?;
        let problem = Constrained::new(&system, tracks, bar);
        let method = LevenbergMarquardt { bounds: &bounds, steps: MOST_STEPS, attempts: 1 };
        let Minimum { mut parameters, point: mut last, normal, settled } =
            method.minimise(&problem, model.values(), problem.first()?)?;
        let ((step, _), covariance) = (normal.step(&free, 0.0)?, normal.covariance_of(&free)?);
        axpy(1.0, &step, &mut parameters);
        last.residual = last.residual_after(&step);
        let chi2 = dot(&last.residual, &last.residual);
        let within = bounds.iter().zip(&parameters).all(|(bounds, value)| bounds.contains(value));
        if !settled || !within || last.is_hopeless(chi2, bar) {
            return None;
        }
        let owners: Vec<usize> = (0..fields).flat_map(|i| vec![i; model.numbers(i).len()]).collect();
        let variances = |equation: usize| {
            let all = covariance.diag().into_iter().zip(&owners);
            all.filter(|(_, owner)| **owner == equation).map(|(variance, _)| *variance).collect()
        };
        let driven =
            |equation: &Equation| system.states().iter().rposition(|state| state.variable == equation.field);
        Some(Self {
            equations: model.with_values(&parameters).equations().to_vec(),
            variances: (0..fields).map(variances).collect(),
            chi2,
            unknowns: free.len() + tracks.len() * system.states().len(),
            driven: equations.iter().map(driven).collect::<Option<_>>()?,
            owners,
            last,
        })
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
            .zip(&self.owners)
            .filter(move |(_, owner)| owned(**owner))
            .map(|(column, _)| column)
    }

    fn right_side(&self, equation: usize) -> Vec<f64> {
        let mut sum = vec![0.0; self.last.residual.len()];
        let terms = self.columns(|owner| owner == equation).zip(&self.equations[equation].rhs);
        terms.for_each(|(column, (b, _))| axpy(*b, column, &mut sum));
        sum
    }

    /// The normal equations of changes to the coefficients of some terms, each in the equation at a position.
    pub fn normal(&self, terms: &[(usize, Term)]) -> Normal {
        let column = |(equation, term): &(usize, Term)| {
            let mut column = forcing(&self.last.rules, self.driven[*equation], &term.expr());
            self.last.metric.forward(&mut column);
            column
        };
        Normal::of(&Vec::from_iter(terms.iter().map(column)), &self.last.residual)
    }

    /// A linear regression that stands for refitting with another right-hand side in one equation: the
    /// residual of any subset of its columns, one for each term, predicts that fit's χ².
    pub fn regression(&self, equation: usize, terms: &[Term]) -> (Array2<f64>, Vec<f64>) {
        let last = &self.last;
        let mut design = Array2::zeros((last.residual.len(), terms.len()));
        for (mut column, term) in design.columns_mut().into_iter().zip(terms) {
            let values = forcing(&last.rules, self.driven[equation], &term.expr());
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
