//! Equations in time as a first-order system.

use epde_core::{Equation, Expr, Jet, Leaf, Value};

/// `d(states)/dt = rates`. The slots of the rates are the parameters: for each equation in turn, its
/// coefficients and then its inner constants.
pub struct Ode {
    pub states: Vec<Jet>,
    pub rates: Vec<Expr>,
    /// The state whose rate each equation gives.
    pub driven: Vec<usize>,
    /// The equation that each parameter belongs to.
    pub owners: Vec<usize>,
}

impl Ode {
    /// The system and its parameters, if each equation is solved for its field's highest derivative.
    pub fn new(equations: &[Equation]) -> Option<(Self, Vec<f64>)> {
        let mut ode = Self { states: Vec::new(), rates: Vec::new(), driven: Vec::new(), owners: Vec::new() };
        let mut parameters = Vec::new();
        for (index, equation) in equations.iter().enumerate() {
            let lead =
                equation.lhs.as_jet().filter(|jet| jet.variable == equation.field && jet.is_derivative())?;
            let jet = |order: u8| Jet::along(equation.field, 0, order);
            ode.states.extend((0..lead.orders[0]).map(jet));
            ode.rates.extend((1..lead.orders[0]).map(|order| Expr::from(jet(order))));
            ode.driven.push(ode.rates.len());
            let first = parameters.len();
            parameters.extend(equation.rhs.iter().map(|(coefficient, _)| coefficient));
            ode.rates.push(Expr::sum(equation.rhs.iter().enumerate().map(|(j, (_, term))| {
                let constants = parameters.len();
                parameters.extend(term.constants());
                term.expr_with(|i| Leaf::Slot(constants + i).into()).times(Leaf::Slot(first + j).into())
            })));
            ode.owners.resize(parameters.len(), index);
        }
        let known = |jet: Jet| ode.states.contains(&jet) || equations.iter().all(|e| e.field != jet.variable);
        ode.rates.iter().flat_map(Expr::jets).all(known).then_some((ode, parameters))
    }
}

/// The expression with values for its slots.
pub fn bound(expr: &Expr, parameters: &[f64]) -> Expr {
    expr.evaluate(&|leaf| if let Leaf::Slot(i) = leaf { parameters[i].into() } else { Expr::from(leaf) })
}

/// The equations with these parameters.
pub fn with_parameters(equations: &[Equation], mut parameters: &[f64]) -> Vec<Equation> {
    let mut take = |count: usize| parameters.split_off(..count).expect("one value for each parameter");
    let refilled = |equation: &Equation| {
        let terms = take(equation.rhs.len()).iter().zip(&equation.rhs);
        let rhs =
            terms.map(|(&b, (_, term))| (b, term.with_constants(take(term.constants().len())))).collect();
        Equation { rhs, ..equation.clone() }
    };
    equations.iter().map(refilled).collect()
}
