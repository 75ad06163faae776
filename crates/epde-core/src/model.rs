//! What is claimed: equations over one table of parameters.

use std::ops::RangeInclusive;
use std::sync::Arc;

use ndarray::Array2;

use crate::{Equation, Expr, Factor, Leaf, Term, Token, Value};

/// The bounds of a parameter that has none.
pub const UNBOUNDED: RangeInclusive<f64> = f64::NEG_INFINITY..=f64::INFINITY;

/// A number that the data determine.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    /// The name that the user typed. The numbers of a discovered equation have none.
    pub name: Option<String>,
    /// The start of a fit, or its result.
    pub value: f64,
    /// Where it may lie.
    pub bounds: RangeInclusive<f64>,
    /// Whether each run has a value of its own.
    pub per_run: bool,
}

impl Parameter {
    /// An unbounded parameter that all runs share.
    pub fn new(name: Option<String>, value: f64) -> Self {
        Self { name, value, bounds: UNBOUNDED, per_run: false }
    }
}

/// A factor whose constants are expressions of the parameters.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Template {
    pub shape: Arc<Expr>,
    pub constants: Vec<Expr>,
    pub power: i32,
}

/// A coefficient, which is an expression of the parameters, times some factors.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Summand {
    pub coefficient: Expr,
    pub factors: Vec<Template>,
}

/// An equation whose numbers are expressions of the parameters.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Law {
    pub field: usize,
    pub lhs: Summand,
    pub rhs: Vec<Summand>,
}

/// Equations as expression trees over one table of parameters, which [`Leaf::Slot`] indexes.
///
/// A parameter may stand in several terms and equations. Each side is multiplied out, so with values in
/// place the model is a list of [`Equation`]s, and a fit can share the columns of their terms. An equation
/// with no derivative on its left says what a measured column measures.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    laws: Arc<[Law]>,
    parameters: Vec<Parameter>,
    derived: Vec<(String, Expr)>,
    equations: Vec<Equation>,
}

impl Model {
    pub(crate) fn new(laws: Vec<Law>, parameters: Vec<Parameter>, derived: Vec<(String, Expr)>) -> Self {
        Self { laws: laws.into(), parameters, derived, equations: Vec::new() }.evaluated()
    }

    /// The model in which every number of the right-hand sides is a parameter of its own: for each equation
    /// in turn, the coefficients and then the constants inside its terms.
    pub fn free(equations: Vec<Equation>) -> Self {
        let mut parameters = Vec::new();
        let mut slot = |value: f64| {
            parameters.push(Parameter::new(None, value));
            Expr::from(Leaf::Slot(parameters.len() - 1))
        };
        let law = |Equation { field, lhs, rhs }: &Equation| {
            let coefficients: Vec<Expr> = rhs.iter().map(|(value, _)| slot(*value)).collect();
            let summand =
                |(coefficient, (_, term)): (Expr, &(f64, Term))| Summand::of(coefficient, term, &mut slot);
            let rhs = coefficients.into_iter().zip(rhs).map(summand).collect();
            Law { field: *field, lhs: Summand::of(1.0.into(), lhs, Expr::from), rhs }
        };
        let laws = equations.iter().map(law).collect();
        Self { laws, parameters, derived: Vec::new(), equations }
    }

    /// The equations, with the parameters' values in place.
    pub fn equations(&self) -> &[Equation] {
        &self.equations
    }

    /// The table of parameters.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// The parameters' values.
    pub fn values(&self) -> Vec<f64> {
        self.parameters.iter().map(|parameter| parameter.value).collect()
    }

    /// The parameters' bounds.
    pub fn bounds(&self) -> Vec<RangeInclusive<f64>> {
        self.parameters.iter().map(|parameter| parameter.bounds.clone()).collect()
    }

    /// The positions of the parameters that a fit may move. One whose bounds meet is known.
    pub fn movable(&self) -> Vec<usize> {
        let bounds = |&slot: &usize| &self.parameters[slot].bounds;
        (0..self.parameters.len()).filter(|slot| bounds(slot).start() < bounds(slot).end()).collect()
    }

    /// The named quantities that depend on the parameters alone, such as `R0 = b/g`.
    pub fn derived(&self) -> &[(String, Expr)] {
        &self.derived
    }

    /// The model with other values for its parameters.
    pub fn with_values(&self, values: &[f64]) -> Self {
        let with = |(old, &value): (&Parameter, &f64)| Parameter { value, ..old.clone() };
        let parameters = self.parameters.iter().zip(values).map(with).collect();
        Self { laws: self.laws.clone(), parameters, derived: self.derived.clone(), equations: Vec::new() }
            .evaluated()
    }

    /// The model after a change to its table. A value outside its new bounds moves to the nearer one.
    pub fn with_table(mut self, change: impl FnOnce(&mut [Parameter])) -> Self {
        change(&mut self.parameters);
        for Parameter { value, bounds, .. } in &mut self.parameters {
            *value = value.max(*bounds.start()).min(*bounds.end());
        }
        self.evaluated()
    }

    /// The model in which the first parameter of each pair gives way to the second, and keeps only its sign. It stays
    /// in the table, but is held and has no effect. The pairs rise, and each points to an earlier parameter.
    pub fn tied(&self, ties: &[(usize, usize)]) -> Self {
        let mut stand_ins = Vec::from_iter((0..self.parameters.len()).map(|i| Expr::from(Leaf::Slot(i))));
        let (mut laws, mut parameters) = (self.laws.to_vec(), self.parameters.clone());
        for &(own, other) in ties {
            let [value, kept] = [own, other].map(|slot| parameters[slot].value);
            stand_ins[own] = Expr::product([(value * kept).signum().into(), stand_ins[other].clone()]);
            parameters[own].bounds = value..=value;
        }
        for Summand { coefficient, factors } in laws.iter_mut().flat_map(|law| &mut law.rhs) {
            let constants = factors.iter_mut().flat_map(|factor| &mut factor.constants);
            constants.chain([coefficient]).for_each(|own| *own = own.with_slots(|i| stand_ins[i].clone()));
        }
        Self::new(laws, parameters, self.derived.clone())
    }

    /// The two sides of an equation, as trees whose slots are the parameters.
    pub fn sides(&self, equation: usize) -> [Expr; 2] {
        let law = &self.laws[equation];
        [law.lhs.expr(), Expr::sum(law.rhs.iter().map(Summand::expr))]
    }

    /// An equation's coefficients and then the constants inside its right-hand side, as expressions of the
    /// parameters.
    pub fn numbers(&self, equation: usize) -> Vec<&Expr> {
        let rhs = &self.laws[equation].rhs;
        let inner = rhs
            .iter()
            .flat_map(|summand| self.factors(summand))
            .flat_map(|(_, template)| &template.constants);
        rhs.iter().map(|summand| &summand.coefficient).chain(inner).collect()
    }

    /// The value of an expression of the parameters.
    pub fn value(&self, expr: &Expr) -> f64 {
        expr.evaluate(&|leaf| if let Leaf::Slot(i) = leaf { self.parameters[i].value } else { f64::NAN })
    }

    /// The derivative of each expression, in a row, by each parameter.
    pub fn slopes(&self, exprs: &[&Expr]) -> Array2<f64> {
        let mut slopes = Array2::zeros((exprs.len(), self.parameters.len()));
        for (row, expr) in exprs.iter().enumerate() {
            for leaf in expr.leaves() {
                if let Leaf::Slot(column) = leaf {
                    slopes[[row, column]] = self.value(&expr.partial(leaf));
                }
            }
        }
        slopes
    }

    /// The standard errors of expressions of the parameters, by the delta method.
    pub fn errors(&self, exprs: &[&Expr], covariance: &Array2<f64>) -> Vec<f64> {
        let error = |slopes: ndarray::ArrayView1<f64>| {
            let used = || slopes.iter().enumerate().filter(|(_, slope)| **slope != 0.0);
            let pairs = used().flat_map(|(i, a)| used().map(move |(j, b)| a * b * covariance[[i, j]]));
            pairs.sum::<f64>().abs().sqrt()
        };
        self.slopes(exprs).rows().into_iter().map(error).collect()
    }

    fn evaluated(mut self) -> Self {
        let term = |summand: &Summand| Term::new(self.factors(summand).into_iter().map(|(factor, _)| factor));
        let equation = |Law { field, lhs, rhs }: &Law| {
            let rhs = rhs.iter().map(|summand| (self.value(&summand.coefficient), term(summand)));
            Equation { field: *field, lhs: term(lhs), rhs: rhs.collect() }
        };
        self.equations = self.laws.iter().map(equation).collect();
        self
    }

    /// A summand's factors with values in place, in the order of a term.
    fn factors<'s>(&self, summand: &'s Summand) -> Vec<(Factor, &'s Template)> {
        let factor = |template: &'s Template| {
            let constants = template.constants.iter().map(|expr| self.value(expr).into()).collect();
            (
                Factor { token: Token { expr: template.shape.clone(), constants }, power: template.power },
                template,
            )
        };
        let mut factors: Vec<_> = summand.factors.iter().map(factor).collect();
        factors.sort_by(|a, b| a.0.cmp(&b.0));
        factors.dedup_by(|(next, _), (kept, _)| {
            kept.power += if next.token == kept.token { next.power } else { 0 };
            next.token == kept.token
        });
        factors.retain(|(factor, _)| factor.power != 0);
        factors
    }
}

impl Summand {
    fn of(coefficient: Expr, term: &Term, mut constant: impl FnMut(f64) -> Expr) -> Self {
        let template = |Factor { token, power }: &Factor| Template {
            shape: token.expr.clone(),
            constants: token.constants.iter().map(|value| constant(value.0)).collect(),
            power: *power,
        };
        Self { coefficient, factors: term.factors().iter().map(template).collect() }
    }

    fn expr(&self) -> Expr {
        let factor = |f: &Template| f.shape.with_slots(|i| f.constants[i].clone()).power(f.power.into());
        Expr::product(self.factors.iter().map(factor).chain([self.coefficient.clone()]))
    }
}
