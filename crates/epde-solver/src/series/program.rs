//! The equations of a series, compiled.

use std::ops::Range;

use epde_core::{Expr, Function, Jet, Leaf, Value};

use crate::System;
use crate::stops::arguments;
use crate::system::replaced;
use crate::tape::Tape;

/// The leaves of both tapes are the parameters, the states, the modes, the time, and each input with its slope.
///
/// A mode stands for the `sign` of something that the solution decides: a switch. It is constant during a
/// step, so that the rates are smooth.
pub struct Program {
    /// The rates, then what each switch takes the sign of, and then how fast each of those changes.
    pub rates: Tape,
    /// The fields.
    pub fields: Tape,
    /// Where the states and the modes lie among the leaves. The time follows the modes.
    pub states: Range<usize>,
    pub modes: Range<usize>,
    pub leaves: Vec<Leaf>,
    /// The [`arguments`] of the rates.
    pub arguments: Vec<Expr>,
}

impl Program {
    pub fn new(system: &System) -> Self {
        let (parameters, mut switches) = (system.values.len(), Vec::new());
        let rates: Vec<Expr> =
            system.rates.iter().map(|rate| moded(rate, parameters, &mut switches)).collect();
        let next = |jet: Jet| Jet::along(jet.variable, 0, jet.orders[0] + 1);
        let changes: Vec<Jet> = system.states().iter().copied().map(next).collect();
        let drift = |switch: &Expr| replaced(&switch.total_derivative(0), &changes, |i| rates[i].clone());
        let drifts: Vec<Expr> = switches.iter().map(drift).collect();

        let states = parameters..parameters + rates.len();
        let modes = states.end..states.end + switches.len();
        let inputs = system.inputs();
        let leaves: Vec<Leaf> = (0..parameters)
            .map(Leaf::Slot)
            .chain(system.states().iter().copied().map(Leaf::Jet))
            .chain((parameters..parameters + switches.len()).map(Leaf::Slot))
            .chain([Leaf::Coordinate(0)])
            .chain(inputs.iter().copied().chain(inputs.iter().copied().map(next)).map(Leaf::Jet))
            .collect();
        let mut found = Vec::new();
        system.rates.iter().for_each(|rate| arguments(rate, &mut found));
        Self {
            rates: Tape::new(&[rates, switches, drifts].concat(), &leaves, parameters, modes.end),
            fields: Tape::new(&system.fields, &leaves, parameters, states.end),
            states,
            modes,
            leaves,
            arguments: found,
        }
    }

    /// The rows of the rates' tape that hold a switch and its rate of change.
    pub fn rows(&self, switch: usize) -> [usize; 2] {
        let row = self.states.len() + switch;
        [row, row + self.modes.len()]
    }
}

/// The expression with a slot, from `first` on, for each `sign` that depends on more than the time.
fn moded(expr: &Expr, first: usize, switches: &mut Vec<Expr>) -> Expr {
    let mut parts = expr.parts().iter().map(|part| moded(part, first, switches)).collect::<Vec<_>>();
    match expr {
        Expr::Number(_) | Expr::Leaf(_) => expr.clone(),
        Expr::Sum(_) => Expr::sum(parts),
        Expr::Product(_) => Expr::product(parts),
        Expr::Power(_, exponent) => parts.remove(0).pow(exponent.0),
        Expr::Binary(operator, _) => parts.remove(0).combine(*operator, parts.remove(0)),
        Expr::Call(Function::Sign, _) if parts[0].leaves() != [Leaf::Coordinate(0)] => {
            let position = switches.iter().position(|switch| *switch == parts[0]).unwrap_or(switches.len());
            if position == switches.len() {
                switches.push(parts.remove(0));
            }
            Leaf::Slot(first + position).into()
        }
        Expr::Call(function, _) => parts.remove(0).call(*function),
    }
}
