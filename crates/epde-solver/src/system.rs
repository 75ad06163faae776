//! A model of any order in time, solved for the rates of its states.

mod implicit;

use epde_core::{Equation, Expr, Jet, Leaf, Model, Symbols, Value};
use epde_data::Axis;

use crate::SolveError;

/// `d(states)/dt = rates`, in which time is the first axis. The slots are the model's parameters.
#[derive(Clone, Debug)]
pub struct System {
    states: Vec<Jet>,
    pub(crate) rates: Vec<Expr>,
    /// Each field in terms of the states: itself, or the right-hand side of its measurement equation.
    pub(crate) fields: Vec<Expr>,
    /// The value of each slot.
    pub(crate) values: Vec<f64>,
    pub(crate) axes: usize,
}

/// An equation's left-hand side less its right-hand side.
pub(crate) fn balance(model: &Model, equation: usize) -> Expr {
    let [left, right] = model.sides(equation);
    right.times((-1.0).into()).plus(left)
}

/// The expression with a formula for a variable, and the formula's derivatives for those of the variable.
fn substituted(expr: &Expr, variable: usize, formula: &Expr) -> Expr {
    expr.evaluate(&|leaf| match leaf {
        Leaf::Jet(jet) if jet.variable == variable => formula.derivative(jet.orders),
        other => other.into(),
    })
}

/// The expression with something else for each of some jets.
pub(crate) fn replaced(expr: &Expr, jets: &[Jet], value: impl Fn(usize) -> Expr) -> Expr {
    let position = |leaf| jets.iter().position(|&jet| Leaf::Jet(jet) == leaf);
    expr.evaluate(&|leaf| position(leaf).map_or(leaf.into(), &value))
}

impl System {
    /// Takes one equation for each field. See [`of`](Self::of).
    ///
    /// # Errors
    /// If an equation is missing or has another form.
    pub fn new(symbols: &Symbols, equations: &[Equation]) -> Result<Self, SolveError> {
        let model = Model::free(equations.to_vec());
        Ok(Self::of(symbols, &model)?.at(&model.values()))
    }

    /// Takes a model with one equation for each field. The equations must be linear in the fields' highest
    /// time derivatives, which may stand on either side and in each other's equations. An equation with the
    /// bare field on its left, and no derivative of it, says what that field measures.
    ///
    /// # Errors
    /// If an equation is missing or has another form.
    pub fn of(symbols: &Symbols, model: &Model) -> Result<Self, SolveError> {
        let refuse = |field: usize, reason: String| SolveError::NotEvolution {
            field: symbols.variables[field].clone(),
            reason,
        };
        let name = |jet: Jet| symbols.term_text(&jet.into());
        let mut fields: Vec<Expr> = (0..symbols.fields).map(|field| Jet::of(field).into()).collect();
        let (mut leads, mut balances, mut measurements) = (Vec::new(), Vec::new(), Vec::new());
        for (field, meaning) in fields.iter_mut().enumerate() {
            let own = model.equations().iter().position(|equation| equation.field == field);
            let own = own.ok_or_else(|| refuse(field, "it is missing".into()))?;
            let ([left, right], balance) = (model.sides(own), balance(model, own));
            if balance.any(&|part| part.as_delay().is_some() || part.as_noise().is_some()) {
                return Err(refuse(field, "it holds a delay, a step of a map or noise".into()));
            }
            let orders = balance.jets().into_iter().filter(|jet| jet.variable == field);
            let timed = symbols.axes.len() == 1 || symbols.axes[0] == Axis::T;
            if let Some(order) = orders.map(|jet| jet.orders[0]).max().filter(|&order| timed && order > 0) {
                leads.push(Jet::along(field, 0, order));
                balances.push(balance);
            } else if left == *meaning && right.jets().iter().all(|jet| jet.variable != field) {
                *meaning = right;
                measurements.push(field);
            } else {
                return Err(refuse(field, "it holds no time derivative of that field".into()));
            }
        }
        for &field in &measurements {
            let formula = fields[field].clone();
            if leads.is_empty() || formula.jets().iter().any(|jet| jet.variable == field) {
                return Err(refuse(field, "it holds no time derivative of that field".into()));
            }
            fields
                .iter_mut()
                .chain(&mut balances)
                .for_each(|expr| *expr = substituted(expr, field, &formula));
        }
        let solved = implicit::solve(&balances, &leads, &model.values(), name);
        let solved = solved.map_err(|(equation, reason)| refuse(leads[equation].variable, reason))?;

        let fields = fields.iter().map(|expr| replaced(expr, &leads, |i| solved[i].clone())).collect();
        let (mut states, mut rates) = (Vec::new(), Vec::new());
        for (lead, rate) in leads.iter().zip(solved) {
            let jet = |order: u8| Jet::along(lead.variable, 0, order);
            states.extend((0..lead.orders[0]).map(jet));
            rates.extend((1..lead.orders[0]).map(|order| Expr::from(jet(order))).chain([rate]));
        }
        let system = Self { states, rates, fields, values: model.values(), axes: symbols.axes.len() };
        let owners = system.states.iter().map(|state| state.variable).zip(&system.rates);
        for (field, expr) in owners.chain(system.fields.iter().enumerate()) {
            let unknown = |&jet: &Jet| jet.variable < symbols.fields && system.state_of(jet).is_none();
            if let Some(jet) = expr.jets().into_iter().find(unknown) {
                let reason = format!("it holds {}, which that field's own equation does not give", name(jet));
                return Err(refuse(field, reason));
            }
        }
        Ok(system)
    }

    /// Each field that has a differential equation, followed by its time derivatives below that order.
    pub fn states(&self) -> &[Jet] {
        &self.states
    }

    /// The inputs, and their derivatives, that the equations read.
    pub fn inputs(&self) -> Vec<Jet> {
        self.jets().into_iter().filter(|&jet| self.state_of(jet).is_none()).collect()
    }

    /// Replaces an input by a formula in the coordinates.
    pub fn set_input(&mut self, variable: usize, formula: &Expr) {
        for expr in self.rates.iter_mut().chain(&mut self.fields) {
            *expr = substituted(expr, variable, formula);
        }
    }

    /// The system with these numbers in place of its parameters.
    pub fn at(&self, values: &[f64]) -> Self {
        let bound = |exprs: &[Expr]| exprs.iter().map(|expr| expr.with_slots(|i| values[i].into())).collect();
        let (rates, fields) = (bound(&self.rates), bound(&self.fields));
        Self { states: self.states.clone(), rates, fields, values: Vec::new(), axes: self.axes }
    }

    /// Everything that the equations read, besides the coordinates and the parameters.
    pub(crate) fn jets(&self) -> Vec<Jet> {
        Expr::Sum([&self.rates[..], &self.fields[..]].concat()).jets()
    }

    /// The state that a jet is, or is a space derivative of.
    pub(crate) fn state_of(&self, jet: Jet) -> Option<usize> {
        self.states
            .iter()
            .position(|state| state.variable == jet.variable && state.orders[0] == jet.orders[0])
    }
}
