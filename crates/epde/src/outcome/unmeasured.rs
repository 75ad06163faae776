//! What a model holds besides numbers: functions with no formula, and a state that nobody measured.

use std::fmt;

use epde_core::{Equation, Jet, Symbols, Token};
use epde_data::Axis;
use serde::{Deserialize, Serialize};

use super::quantity::Z_95;
use super::{extent, significant};

/// A coefficient or a source that varies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FittedFunction {
    /// Its name, such as `D`.
    pub name: String,
    /// The axes that it varies along.
    pub axes: Vec<Axis>,
    /// The points on each.
    pub coordinates: Vec<Vec<f64>>,
    /// Its value at each point of that grid, with the last axis varying fastest.
    pub values: Vec<f64>,
    /// The lower end of the 95% band at each.
    pub low: Vec<f64>,
    /// The upper end.
    pub high: Vec<f64>,
    /// A series of sines in the notation that gives those values. It means nothing outside the grid.
    pub formula: String,
}

/// A field that has an equation and no data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HiddenState {
    /// Its name.
    pub name: String,
    /// What fixes its scale and its zero, which the data cannot.
    pub convention: String,
    /// Its trajectory in each run.
    pub runs: Vec<Trajectory>,
}

/// The values of a state over time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trajectory {
    /// The times.
    pub times: Vec<f64>,
    /// The value at each.
    pub values: Vec<f64>,
}

impl FittedFunction {
    pub(super) fn new(symbols: &Symbols, function: &epde_infer::Function) -> Self {
        let end = |sign: f64| {
            function.values.iter().zip(&function.errors).map(|(v, e)| v + sign * Z_95 * e).collect()
        };
        Self {
            name: function.name.clone(),
            axes: function.axes.iter().map(|&axis| symbols.axes[axis]).collect(),
            coordinates: (0..function.grid.ndim())
                .map(|axis| function.grid.coordinates(axis).to_vec())
                .collect(),
            values: function.values.clone(),
            low: end(-1.0),
            high: end(1.0),
            formula: symbols.term_text(&Token::new(function.formula.clone(), &[]).into()),
        }
    }

    /// The name with the axes, as equations show it.
    pub fn label(&self) -> String {
        crate::functions::label(&self.name, self.axes.iter().copied())
    }
}

/// Gives its range and the usual width of its band.
impl fmt::Display for FittedFunction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut widths = Vec::from_iter(self.high.iter().zip(&self.values).map(|(high, value)| high - value));
        widths.sort_by(f64::total_cmp);
        let [low, high] = extent(self.values.iter().copied()).map(|end| significant(end, 3));
        let width = significant(widths.get(widths.len() / 2).copied().unwrap_or(f64::NAN), 2);
        write!(f, "{} varies from {low} to {high}, and its 95% band is typically ± {width}.", self.label())
    }
}

impl HiddenState {
    pub(crate) fn new(symbols: &Symbols, state: &epde_infer::HiddenState, equations: &[Equation]) -> Self {
        let (name, (field, term)) = (&symbols.variables[symbols.fields - 1], &state.unit);
        let convention = format!(
            "{name} was not measured, so any multiple of it, plus a constant or a multiple of a measured field, would \
             do as well. This is the choice with the shortest equations in which {name} is positive on average and \
             {} has the coefficient {} in {}.",
            symbols.term_text(term),
            equations[*field].coefficient(term).unwrap_or(1.0),
            symbols.term_text(&Jet::along(*field, 0, 1).into()),
        );
        let of_run = |run: &Vec<[f64; 2]>| {
            let (times, values) = run.iter().map(|&[time, value]| (time, value)).unzip();
            Trajectory { times, values }
        };
        Self { name: name.clone(), convention, runs: state.runs.iter().map(of_run).collect() }
    }
}
