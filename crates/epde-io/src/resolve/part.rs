//! The runs of one file, and how those of several files join.

use std::collections::BTreeMap;
use std::fmt;

use epde_data::{Axis, Run, Variable, check_outline, order_by};

use crate::error::{Problem, Result, list};
use crate::time::{Unit, conversion};

/// The runs of one file, or of several.
pub(crate) struct Part {
    pub axes: Vec<Axis>,
    pub variables: Vec<Variable>,
    pub runs: Vec<Run>,
    /// The units that are known, by the name of the axis or the variable.
    pub units: BTreeMap<String, Unit>,
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} over {}", list(self.variables.iter().map(|variable| &variable.name)), list(&self.axes))
    }
}

impl Part {
    /// `units` has that of each axis, and then that of each variable.
    pub(super) fn new(
        axes: Vec<Axis>,
        variables: Vec<Variable>,
        runs: Vec<Run>,
        units: Vec<Option<Unit>>,
    ) -> Part {
        let names =
            axes.iter().map(Axis::to_string).chain(variables.iter().map(|variable| variable.name.clone()));
        let units = names.zip(units).filter_map(|(name, unit)| Some((name, unit?))).collect();
        Part { axes, variables, runs, units }
    }

    pub fn time_unit(&self) -> Option<&Unit> {
        self.units.get("t")
    }

    /// Adds its runs to those of the files before it, matching variables by name and converting time.
    pub fn after(mut self, whole: Option<Part>, notes: &mut Vec<String>) -> Result<Part> {
        let axis_order = order_by(&self.axes, |&axis| axis);
        let axes: Vec<_> = axis_order.iter().map(|&i| self.axes[i]).collect();
        let mut whole = whole.unwrap_or_else(|| Part {
            axes: axes.clone(),
            variables: self.variables.clone(),
            runs: Vec::new(),
            units: self.units.clone(),
        });
        let position = |name: &str| self.variables.iter().position(|v| v.name == name);
        let variable_order: Vec<_> = whole.variables.iter().filter_map(|v| position(&v.name)).collect();
        if axes != whole.axes || [variable_order.len(), self.variables.len()] != [whole.variables.len(); 2] {
            return Err(Problem::Mismatch(format!(
                "it holds {self}, but the first file holds {whole}; several files are runs of one \
                 system, so select what they share with --axes and --fields"
            )));
        }
        let time_factor = self.reconcile_units(&mut whole, notes)?;
        for run in self.runs.drain(..) {
            let mut run = run.reordered(&axis_order, &variable_order);
            match &mut run {
                _ if time_factor == 1.0 => {}
                Run::Grid(run) => {
                    let times: Vec<_> =
                        run.grid.coordinates(0).iter().map(|time| time * time_factor).collect();
                    run.grid = run.grid.with_axis(0, &times)?;
                }
                Run::Scattered(run) => run.points.column_mut(0).mapv_inplace(|time| time * time_factor),
            }
            whole.runs.push(run);
        }
        check_outline(&whole.axes, &whole.variables, &whole.runs)?;
        Ok(whole)
    }

    /// The factor to the others' unit of time. Every other unit must be theirs already.
    fn reconcile_units(&self, whole: &mut Part, notes: &mut Vec<String>) -> Result<f64> {
        let factor = conversion("t", self.time_unit(), whole.time_unit())?;
        match (self.time_unit(), whole.time_unit()) {
            (Some(own), Some(first)) if factor != 1.0 => {
                notes.push(format!("t is converted from {own} to {first}"))
            }
            (Some(unit), None) | (None, Some(unit)) => {
                notes
                    .push(format!("not every file states a unit of time, and all are taken to be in {unit}"));
            }
            _ => {}
        }
        for (name, own) in &self.units {
            let first = whole.units.entry(name.clone()).or_insert_with(|| own.clone());
            if name != "t" && conversion(name, Some(own), Some(first))? != 1.0 {
                return Err(Problem::Mismatch(format!(
                    "{name} is in {own} here and in {first} at first; save all in one unit"
                )));
            }
        }
        Ok(factor)
    }
}
