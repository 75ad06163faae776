//! Equations of any order in time, solved for the rates of their states.

use epde_core::{Equation, Expr, Jet, Leaf, Symbols, Tensor, Value};
use epde_data::{Axis, Grid};
use epde_diff::{DiffError, Orders};
use ndarray::{ArrayD, ArrayViewD};

use super::known::Known;

/// Why equations cannot be solved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SolveError {
    /// The equations do not give the highest time derivative of a field from lower ones.
    #[error("the equation of {field} cannot be solved forward in time: {reason}")]
    NotEvolution {
        /// The field's name.
        field: String,
        /// What stands in the way.
        reason: String,
    },
    /// The parts of a [`Setup`](super::Setup) do not fit; the text says which.
    #[error("{0}")]
    Setup(&'static str),
    /// An axis is too short for its finite differences.
    #[error(transparent)]
    Differences(#[from] DiffError),
}

/// `d(states)/dt = rates`, in which time is the first axis.
#[derive(Clone, Debug)]
pub struct System {
    states: Vec<Jet>,
    pub(super) rates: Vec<Expr>,
    pub(super) axes: usize,
}

impl System {
    /// Takes one equation for each field, in their order. Each must be linear in its field's highest
    /// time derivative, which may stand on either side.
    ///
    /// # Errors
    /// If an equation is missing or has another form.
    pub fn new(symbols: &Symbols, equations: &[Equation]) -> Result<Self, SolveError> {
        let refuse = |field: usize, reason: String| SolveError::NotEvolution {
            field: symbols.variables[field].clone(),
            reason,
        };
        let name = |jet: Jet| symbols.term_text(&jet.into());
        let mut system = Self { states: Vec::new(), rates: Vec::new(), axes: symbols.axes.len() };
        for field in 0..symbols.fields {
            let equation = equations.get(field).ok_or_else(|| refuse(field, "it is missing".into()))?;
            let right =
                equation.rhs.iter().map(|(coefficient, term)| term.expr().times((*coefficient).into()));
            let balance = Expr::sum(right.chain([equation.lhs.expr().times((-1.0).into())]));
            let orders =
                balance.jets().into_iter().filter(|jet| jet.variable == field).map(|jet| jet.orders[0]);
            let timed = symbols.axes.len() == 1 || symbols.axes[0] == Axis::T;
            let order = orders.max().filter(|&order| timed && order > 0);
            let order =
                order.ok_or_else(|| refuse(field, "it holds no time derivative of that field".into()))?;
            let lead = Jet::along(field, 0, order);
            let factor = balance.partial(Leaf::Jet(lead));
            if factor.jets().contains(&lead) {
                return Err(refuse(field, format!("it is not linear in {}", name(lead))));
            }
            let rest =
                balance.evaluate(&|leaf| if leaf == Leaf::Jet(lead) { 0.0.into() } else { Expr::from(leaf) });
            system.states.extend((0..order).map(|order| Jet::along(field, 0, order)));
            system.rates.extend((1..order).map(|order| Expr::from(Jet::along(field, 0, order))));
            system.rates.push(Expr::product([(-1.0).into(), rest, factor.pow(-1.0)]));
        }
        for (state, rate) in system.states.iter().zip(&system.rates) {
            let unknown = |&jet: &Jet| jet.variable < symbols.fields && system.state_of(jet).is_none();
            if let Some(jet) = rate.jets().into_iter().find(unknown) {
                let reason =
                    format!("it holds {}, which is as high in time as that field's own equation", name(jet));
                return Err(refuse(state.variable, reason));
            }
        }
        Ok(system)
    }

    /// Each field in turn, followed by its time derivatives below the order of its equation.
    pub fn states(&self) -> &[Jet] {
        &self.states
    }

    /// The inputs, and their derivatives, that the equations read.
    pub fn inputs(&self) -> Vec<Jet> {
        self.jets().into_iter().filter(|&jet| self.state_of(jet).is_none()).collect()
    }

    /// Replaces an input by a formula in the coordinates.
    pub fn set_input(&mut self, variable: usize, formula: &Expr) {
        let derivative = |orders: Orders| {
            let steps = (0..Orders::AXES).flat_map(|axis| (0..orders[axis]).map(move |_| axis));
            steps.fold(formula.clone(), |expr, axis| expr.partial(Leaf::Coordinate(axis)))
        };
        for rate in &mut self.rates {
            *rate = rate.evaluate(&|leaf| match leaf {
                Leaf::Jet(jet) if jet.variable == variable => derivative(jet.orders),
                other => other.into(),
            });
        }
    }

    /// Everything that the rates read, besides the coordinates.
    pub(super) fn jets(&self) -> Vec<Jet> {
        Expr::Sum(self.rates.clone()).jets()
    }

    /// The state that a jet is, or is a space derivative of.
    pub(super) fn state_of(&self, jet: Jet) -> Option<usize> {
        self.states
            .iter()
            .position(|state| state.variable == jet.variable && state.orders[0] == jet.orders[0])
    }
}

/// Evaluates the rates of a system over its space axes.
pub(super) struct FieldRates<'a> {
    system: &'a System,
    known: &'a Known<'a>,
    jets: Vec<Jet>,
    /// Each space axis's coordinates, with length one along the others.
    coordinates: Vec<ArrayD<f64>>,
    shape: Vec<usize>,
}

impl<'a> FieldRates<'a> {
    /// On the first `shape` samples of the space axes of `grid`.
    pub fn new(system: &'a System, known: &'a Known, grid: &Grid, shape: &[usize]) -> Self {
        let along = |axis: usize| {
            let line: Vec<usize> = (0..shape.len()).map(|i| if i == axis { shape[i] } else { 1 }).collect();
            ArrayD::from_shape_fn(line, |index| grid.coordinates(axis + 1)[index[axis]])
        };
        let coordinates = (0..shape.len()).map(along).collect();
        Self { system, known, jets: system.jets(), coordinates, shape: shape.to_vec() }
    }

    /// Passes on each state's position and rate, given a way to differentiate a state in space.
    pub fn each(
        &self,
        t: f64,
        derivative: impl Fn(usize, Orders) -> ArrayD<f64>,
        mut visit: impl FnMut(usize, ArrayViewD<f64>),
    ) {
        let values = |&jet: &Jet| match self.system.state_of(jet) {
            Some(state) => derivative(state, jet.orders),
            None => self.known.plane(jet, t, &self.shape),
        };
        let values: Vec<_> = self.jets.iter().map(values).collect();
        let leaf = |leaf| -> Tensor {
            match leaf {
                Leaf::Coordinate(0) => Tensor::number(t),
                Leaf::Coordinate(axis) => self.coordinates[axis - 1].view().into(),
                Leaf::Jet(jet) => values[self.jets.partition_point(|&other| other < jet)].view().into(),
                Leaf::Slot(_) => Tensor::number(f64::NAN),
            }
        };
        for (state, rate) in self.system.rates.iter().enumerate() {
            visit(
                state,
                rate.evaluate(&leaf).broadcast(&self.shape[..]).expect("every leaf lies on the grid"),
            );
        }
    }
}
