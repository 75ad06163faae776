//! Fitting a model by least squares on fixed columns.
//!
//! The residual is linear in most parameters. Those are solved exactly at each step, and only the others are
//! searched: variable projection.

use epde_linalg::{LeastSquares, LevenbergMarquardt, Normal, axpy, dot};
use ndarray::{Array2, Axis};

use crate::{Expr, Leaf, Model, Projection, Term, UNBOUNDED};

const STEPS: usize = 15;
const ATTEMPTS: usize = 4;
/// The fit ends when a step promises less than this share of the residual.
const CONVERGED: f64 = 1e-3;

impl Model {
    /// The model that leaves the least squared residual, with each equation in its own projection, and that
    /// residual. Nothing if a term is undefined, or if the terms are linearly dependent.
    pub fn least_squares(&self, projections: &[&dyn Projection]) -> Option<(Self, f64)> {
        let (linear, others) = self.linear_parameters();
        let problem = Problem { projections, linear, others };
        let point = problem.at(self.clone(), None)?;
        if problem.others.is_empty() {
            return Some((point.model, point.cost));
        }
        let table = problem.others.iter().map(|&i| &self.parameters()[i]);
        let (start, bounds): (Vec<f64>, Vec<_>) = table.map(|p| (p.value, p.bounds.clone())).unzip();
        let (fallback, method) = (
            (point.model.clone(), point.cost),
            LevenbergMarquardt { bounds: &bounds, steps: STEPS, attempts: ATTEMPTS },
        );
        Some(
            method.minimise(&problem, start, point).map_or(fallback, |end| (end.point.model, end.point.cost)),
        )
    }

    /// Whether each parameter stands inside a term, where it changes that term's column.
    pub fn inner_parameters(&self) -> Vec<bool> {
        let mut inner = vec![false; self.parameters().len()];
        for (index, equation) in self.equations().iter().enumerate() {
            slots(&self.numbers(index)[equation.rhs.len()..]).for_each(|slot| inner[slot] = true);
        }
        inner
    }

    /// The unbounded parameters in which all coefficients are linear together, and the others.
    fn linear_parameters(&self) -> (Vec<usize>, Vec<usize>) {
        let mut nonlinear = self.inner_parameters();
        nonlinear.iter_mut().zip(self.parameters()).for_each(|(flag, p)| *flag |= p.bounds != UNBOUNDED);
        for (index, equation) in self.equations().iter().enumerate() {
            for coefficient in
                self.numbers(index)[..equation.rhs.len()].iter().filter(|c| !c.parts().is_empty())
            {
                for slot in slots(&[coefficient]) {
                    if !nonlinear[slot] {
                        slots(&[&coefficient.partial(Leaf::Slot(slot))])
                            .for_each(|other| nonlinear[other] = true);
                    }
                }
            }
        }
        (0..nonlinear.len()).partition(|&slot| !nonlinear[slot])
    }
}

fn slots(exprs: &[&Expr]) -> impl Iterator<Item = usize> + use<> {
    let leaves: Vec<Leaf> = exprs.iter().flat_map(|expr| expr.leaves()).collect();
    leaves.into_iter().filter_map(|leaf| if let Leaf::Slot(slot) = leaf { Some(slot) } else { None })
}

/// How the column of `coefficient · term` changes with each constant inside the term, for each term in turn.
pub fn constant_columns(projection: &dyn Projection, rhs: &[(f64, Term)]) -> Vec<Vec<f64>> {
    let mut columns = Vec::new();
    for (coefficient, term) in rhs {
        let (constants, free) = (term.constants(), term.expr_with(|slot| Leaf::Slot(slot).into()));
        for slot in 0..constants.len() {
            let slope = free.partial(Leaf::Slot(slot)).with_slots(|slot| constants[slot].into());
            columns.push(projection.slope(&slope).into_iter().map(|x| x * coefficient).collect());
        }
    }
    columns
}

struct Problem<'a> {
    projections: &'a [&'a dyn Projection],
    linear: Vec<usize>,
    others: Vec<usize>,
}

/// A model whose linear parameters are at their best.
struct Point {
    model: Model,
    /// For each equation, the columns of its terms with the left-hand side first.
    columns: Vec<Vec<Vec<f64>>>,
    cost: f64,
}

impl Problem<'_> {
    /// Columns that `from` has are not computed again.
    fn at(&self, model: Model, from: Option<&Point>) -> Option<Point> {
        let of_equation = |index: usize| {
            let column = |(position, term): (usize, &Term)| match from {
                Some(from) if from.model.equations()[index].terms().nth(position) == Some(term) => {
                    from.columns[index][position].clone()
                }
                _ => self.projections[index].column(term),
            };
            model.equations()[index].terms().enumerate().map(column).collect()
        };
        let columns = (0..self.projections.len()).map(of_equation).collect();
        // From zero, the step loses no digits to a start of the wrong size.
        let mut values = model.values();
        self.linear.iter().for_each(|&slot| values[slot] = 0.0);
        let mut point = Point { model: model.with_values(&values), columns, cost: 0.0 };
        let (step, _) = self.normal(&point, &self.linear, false)?.solve()?;
        self.linear.iter().zip(step).for_each(|(&slot, value)| values[slot] = value);
        point.model = model.with_values(&values);
        point.cost =
            (0..self.projections.len()).map(|index| point.residual(index)).map(|r| dot(&r, &r)).sum();
        point.cost.is_finite().then_some(point)
    }

    /// The normal equations of some parameters, which reach inside the terms or not.
    fn normal(&self, point: &Point, parameters: &[usize], inner: bool) -> Option<Normal> {
        let of_equation = |index: usize| {
            let rhs = &point.model.equations()[index].rhs;
            let slopes = if inner { constant_columns(self.projections[index], rhs) } else { Vec::new() };
            let columns: Vec<&Vec<f64>> = point.columns[index][1..].iter().chain(&slopes).collect();
            let chain: Array2<f64> = point.model.slopes(&point.model.numbers(index)[..columns.len()]);
            Normal::of(&columns, &point.residual(index)).chained(&chain.select(Axis(1), parameters))
        };
        (0..self.projections.len()).map(of_equation).reduce(|sum, next| sum + next)
    }
}

impl Point {
    fn residual(&self, index: usize) -> Vec<f64> {
        let mut residual = self.columns[index][0].clone();
        for ((coefficient, _), column) in
            self.model.equations()[index].rhs.iter().zip(&self.columns[index][1..])
        {
            axpy(-coefficient, column, &mut residual);
        }
        residual
    }
}

impl LeastSquares for Problem<'_> {
    type Point = Point;

    fn point(&self, others: &[f64], from: &Point) -> Option<Point> {
        let mut values = from.model.values();
        self.others.iter().zip(others).for_each(|(&slot, &value)| values[slot] = value);
        self.at(from.model.with_values(&values), Some(from))
    }

    fn cost(&self, point: &Point) -> f64 {
        point.cost
    }

    fn linearise(&self, point: &Point) -> Option<Normal> {
        self.normal(point, &[&self.linear[..], &self.others].concat(), true)?.eliminating(self.linear.len())
    }

    fn is_settled(&self, point: &Point, gain: f64) -> bool {
        gain <= CONVERGED * point.cost
    }
}
