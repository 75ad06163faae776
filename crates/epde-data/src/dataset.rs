//! Runs of the same variables over the same axes.

use std::ops::Range;

use ndarray::{Array1, ArrayD};

use crate::arrays::Tally;
use crate::grid::indices_between;
use crate::run::permuted;
use crate::variable::check_names;
use crate::{Axis, DataError, Grid, GridRun, Role, Run, Variable};

/// The fewest distinct coordinates that the longest run may have on an axis. Each method decides which runs are
/// long enough for it.
pub const MIN_SAMPLES: usize = 2;
/// The most values that a dataset may hold, over all runs and variables: 2 GiB of `f64`.
pub const MAX_VALUES: usize = 1 << 28;
/// The most variables that a dataset may have.
pub const MAX_VARIABLES: usize = 64;

/// One or more runs of the same variables over the same axes.
///
/// Axes are in the order `t`, `x`, `y`, `z`, and fields come before inputs. Every value is finite
/// or NaN, which marks a missing sample.
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    axes: Vec<Axis>,
    variables: Vec<Variable>,
    pub(crate) runs: Vec<Run>,
}

impl Dataset {
    /// Checks the parts and puts them into the canonical order.
    ///
    /// `axes` names the dimensions of each run's arrays, and `variables` its arrays.
    pub fn new(axes: Vec<Axis>, variables: Vec<Variable>, runs: Vec<Run>) -> Result<Dataset, DataError> {
        check_outline(&axes, &variables, &runs)?;
        check_names(&variables, &axes)?;
        for run in &runs {
            run.check(&axes, &variables)?;
        }
        for (position, &axis) in axes.iter().enumerate() {
            if runs.iter().all(|run| run.levels(position).len() < MIN_SAMPLES) {
                return Err(DataError::TooFewSamples { axis, found: runs[0].levels(position).len() });
            }
        }
        for (position, variable) in variables.iter().enumerate() {
            check_values(variable, position, &runs)?;
        }
        let axis_order = order_by(&axes, |&axis| axis);
        let variable_order = order_by(&variables, |variable| variable.role);
        let reorder = |run: Run| run.reordered(&axis_order, &variable_order);
        Ok(Dataset {
            runs: runs.into_iter().map(reorder).collect(),
            axes: permuted(axes, &axis_order).collect(),
            variables: permuted(variables, &variable_order).collect(),
        })
    }

    /// One run of fields sampled at the times `t`.
    pub fn series<'a>(
        t: Vec<f64>,
        fields: impl IntoIterator<Item = (&'a str, Vec<f64>)>,
    ) -> Result<Dataset, DataError> {
        let to_array = |(name, values)| (name, Array1::from_vec(values).into_dyn());
        let fields = fields.into_iter().map(to_array).collect();
        Dataset::on_grid(vec![(Axis::T, t)], fields)
    }

    /// One run of fields on a grid, whose axes are listed in the order of the arrays' dimensions.
    pub fn on_grid(
        axes: Vec<(Axis, Vec<f64>)>,
        fields: Vec<(&str, ArrayD<f64>)>,
    ) -> Result<Dataset, DataError> {
        let (axes, coordinates) = axes.into_iter().unzip();
        let to_field = |(name, values)| (Variable::field(name), values);
        let (variables, values) = fields.into_iter().map(to_field).unzip();
        let grid = Grid::new(coordinates)?;
        Dataset::new(axes, variables, vec![Run::Grid(GridRun { grid, values })])
    }

    /// The axes, in the order of the arrays' dimensions.
    pub fn axes(&self) -> &[Axis] {
        &self.axes
    }

    /// The position of an axis among [`axes`](Self::axes).
    pub fn axis_position(&self, axis: Axis) -> Option<usize> {
        self.axes.iter().position(|&other| other == axis)
    }

    /// The fields, then the inputs.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// How many of the variables get an equation.
    pub fn field_count(&self) -> usize {
        self.variables.partition_point(|v| v.role == Role::Field)
    }

    /// The runs.
    pub fn runs(&self) -> &[Run] {
        &self.runs
    }

    /// The count, the range and the size of the samples of the variable at this position, over all runs.
    pub fn tally(&self, variable: usize) -> Tally {
        tally(&self.runs, variable)
    }

    /// The root mean square of the variable at this position, over the samples that are present.
    pub fn rms(&self, variable: usize) -> f64 {
        self.tally(variable).rms()
    }

    /// The arguments from which [`new`](Self::new) makes this dataset.
    pub fn into_parts(self) -> (Vec<Axis>, Vec<Variable>, Vec<Run>) {
        (self.axes, self.variables, self.runs)
    }

    /// Keeps these sample indices on one axis, in each run.
    ///
    /// In a scattered run the indices count the distinct coordinates, in increasing order.
    pub fn window(&self, axis: Axis, range: Range<usize>) -> Result<Dataset, DataError> {
        let position = self.axis_position(axis);
        let position = position.ok_or(DataError::AbsentAxis(axis))?;
        let crop = |run: &Run| run.window(axis, position, range.clone());
        let runs = self.runs.iter().map(crop).collect::<Result<_, _>>()?;
        Dataset::new(self.axes.clone(), self.variables.clone(), runs)
    }

    /// Keeps the samples from one coordinate to another on one axis, both included, and the runs that have any.
    pub fn between(&self, axis: Axis, bounds: [f64; 2]) -> Result<Dataset, DataError> {
        let position = self.axis_position(axis).ok_or(DataError::AbsentAxis(axis))?;
        let crop = |run: &Run| {
            let inside = indices_between(&run.levels(position), bounds);
            (!inside.is_empty()).then(|| run.window(axis, position, inside))
        };
        let runs: Vec<_> = self.runs.iter().filter_map(crop).collect::<Result<_, _>>()?;
        if runs.is_empty() {
            return Err(DataError::TooFewSamples { axis, found: 0 });
        }
        Dataset::new(self.axes.clone(), self.variables.clone(), runs)
    }
}

/// The positions of the items in a stable sort by `key`.
pub fn order_by<T, K: Ord>(items: &[T], key: impl Fn(&T) -> K) -> Vec<usize> {
    let mut order: Vec<_> = (0..items.len()).collect();
    order.sort_by_key(|&i| key(&items[i]));
    order
}

/// Checks that there is something of each kind, and not too much. It reads no sample.
pub fn check_outline(axes: &[Axis], variables: &[Variable], runs: &[Run]) -> Result<(), DataError> {
    let points = runs.iter().map(Run::len).fold(0, usize::saturating_add);
    if axes.is_empty() {
        Err(DataError::Nothing("axis"))
    } else if let Some(i) = (1..axes.len()).find(|&i| axes[..i].contains(&axes[i])) {
        Err(DataError::DuplicateAxis(axes[i]))
    } else if variables.iter().all(|v| v.role != Role::Field) {
        Err(DataError::Nothing("field"))
    } else if runs.is_empty() {
        Err(DataError::Nothing("run"))
    } else if variables.len() > MAX_VARIABLES {
        Err(DataError::TooManyVariables(variables.len()))
    } else if points.saturating_mul(variables.len()) > MAX_VALUES {
        Err(DataError::TooManyValues)
    } else {
        Ok(())
    }
}

fn tally(runs: &[Run], variable: usize) -> Tally {
    runs.iter().map(|run| Tally::of(run.values(variable))).sum()
}

/// A field must vary somewhere, though one run may rest at an equilibrium.
fn check_values(variable: &Variable, position: usize, runs: &[Run]) -> Result<(), DataError> {
    let Tally { present, range: [low, high], .. } = tally(runs, position);
    let name = variable.label.clone();
    if present == 0 {
        Err(DataError::AllMissing(name))
    } else if low.is_infinite() || high.is_infinite() {
        Err(DataError::Infinite(name))
    } else if low < high || variable.role == Role::Input {
        Ok(())
    } else if low == 0.0 {
        Err(DataError::AllZero(name))
    } else {
        Err(DataError::Constant { name, value: low })
    }
}
