//! Arrays on their way from NumPy to the readers, and back.

use std::path::PathBuf;
use std::sync::Arc;

use epde::data::arrays::copied;
use epde::data::files::{Loaded, Member, MemberValues, Source};
use epde::data::{Axis, Grid, GridRun, Run, ScatteredRun, Variable};
use epde::{Dataset, Error, Experiment};
use ndarray::{Array2, ArrayD};
use numpy::{IntoPyArray, PyArray1, PyArrayDyn, PyReadonlyArray1, PyReadonlyArrayDyn};
use pyo3::prelude::*;

use crate::call::Call;
use crate::error::raised;

type Floats<'py> = PyReadonlyArrayDyn<'py, f64>;
type Array<'py> = Bound<'py, PyArrayDyn<f64>>;

/// One item of a call's data, as `_data.py` prepares it.
#[derive(FromPyObject)]
pub enum Given<'py> {
    /// Its name in messages, and each member's name, dimensions and values.
    Members(String, Vec<(String, Vec<String>, Values<'py>)>),
    Path(PathBuf),
}

#[derive(FromPyObject)]
pub enum Values<'py> {
    Real(Floats<'py>),
    /// Numbers, and their unit.
    InUnit(Floats<'py>, String),
    Complex(Floats<'py>, Floats<'py>),
    /// Ticks, of which the least marks a missing one, and the nanoseconds in each.
    Instants(PyReadonlyArray1<'py, i64>, i64),
    Text(Vec<String>),
}

impl Given<'_> {
    pub fn path(&self) -> Option<PathBuf> {
        if let Self::Path(path) = self { Some(path.clone()) } else { None }
    }

    /// Whether it is data, and no experiment's file.
    pub fn is_data(&self) -> bool {
        !matches!(self, Self::Path(path) if Experiment::is_file_name(path))
    }

    /// A copy, which the caller's later changes do not reach.
    pub fn into_source(self, py: Python, call: &Call) -> Source {
        let (name, members) = match self {
            Self::Path(path) => return Source::File(path),
            Self::Members(name, members) => (name, members),
        };
        let copy = |array: Floats| {
            let view = array.as_array();
            call.borrowing(py, || copied(view))
        };
        let member = |(name, dimensions, values)| {
            let values = match values {
                Values::Real(values) => MemberValues::Real(copy(values)),
                Values::InUnit(values, unit) => MemberValues::InUnit(copy(values), unit),
                Values::Complex(real, imaginary) => MemberValues::Complex(copy(real), copy(imaginary)),
                Values::Instants(ticks, scale) => {
                    let instant =
                        |&tick: &i64| (tick != i64::MIN).then(|| i128::from(tick) * i128::from(scale));
                    MemberValues::Instants(ticks.as_array().iter().map(instant).collect())
                }
                Values::Text(cells) => MemberValues::Text(cells),
            };
            Member { name, dimensions, values }
        };
        Source::Members(name, members.into_iter().map(member).collect())
    }
}

/// The data of a call, before any window or added noise.
pub enum Origin {
    /// The files that the experiment names, if any.
    Files,
    Sources(Vec<Source>),
    Held(Arc<Loaded>),
}

impl Origin {
    pub fn is_empty(&self, experiment: &Experiment) -> bool {
        matches!(self, Self::Files) && experiment.data.files.is_empty()
    }

    /// Does `work` on the data within the window and with the noise. Data from memory are also returned whole.
    pub fn with_prepared<T>(
        self,
        experiment: &Experiment,
        work: impl FnOnce(&Loaded) -> Result<T, Error>,
    ) -> Result<(T, Option<Data>), Error> {
        if let Self::Files = self {
            return Ok((work(&experiment.load()?)?, None));
        }
        let whole = self.read(experiment)?;
        let done = work(&*experiment.prepare(&whole)?)?;
        Ok((done, Some(Data(whole))))
    }

    pub fn read(self, experiment: &Experiment) -> Result<Arc<Loaded>, Error> {
        match self {
            Self::Files => experiment.read_files().map(Arc::new),
            Self::Sources(sources) => experiment.read(sources).map(Arc::new),
            Self::Held(loaded) => Ok(loaded),
        }
    }
}

/// The name and the coordinates of each axis, and the name and the values of each array on their grid.
pub type Fields<'py> = (Vec<(String, Bound<'py, PyArray1<f64>>)>, Vec<(String, Array<'py>)>);

pub fn fields<'py>(py: Python<'py>, axes: &[Axis], names: &[String], run: GridRun) -> Fields<'py> {
    let axis =
        |(i, axis): (usize, &Axis)| (axis.to_string(), PyArray1::from_slice(py, run.grid.coordinates(i)));
    let axes = axes.iter().enumerate().map(axis).collect();
    (axes, names.iter().cloned().zip(run.values.into_iter().map(|values| values.into_pyarray(py))).collect())
}

/// What was read from memory. A result keeps it, for its report and its forecasts.
#[pyclass(frozen, module = "epde_rs._native")]
pub struct Data(pub Arc<Loaded>);

/// In a pickle: the axes, the variables and the notes.
type Outline = (Vec<Axis>, Vec<Variable>, Vec<String>);
/// In a pickle: whether a run is a grid, its coordinates on each axis, and the values of each variable.
type PickledRun<A> = (bool, Vec<Vec<f64>>, Vec<A>);

#[pymethods]
impl Data {
    #[new]
    fn new(py: Python, outline: &str, runs: Vec<PickledRun<Floats>>) -> PyResult<Self> {
        let (axes, variables, notes): Outline = serde_json::from_str(outline).map_err(raised)?;
        let run = |(on_grid, coordinates, values): PickledRun<Floats>| {
            let values = values.iter().map(|values| values.as_array().to_owned());
            if on_grid {
                return Ok(Run::Grid(GridRun { grid: Grid::new(coordinates)?, values: values.collect() }));
            }
            let shape = (coordinates.iter().map(Vec::len).min().unwrap_or(0), coordinates.len());
            let points = Array2::from_shape_fn(shape, |(point, axis)| coordinates[axis][point]);
            Ok(Run::Scattered(ScatteredRun { points, values: values.map(ArrayD::into_flat).collect() }))
        };
        let runs = runs.into_iter().map(run).collect::<Result<_, Error>>().map_err(raised)?;
        let dataset = Call::of(&Experiment::default())?.borrowing(py, || Dataset::new(axes, variables, runs));
        Ok(Self(Arc::new(Loaded { dataset: dataset.map_err(raised)?, notes })))
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<(String, Vec<PickledRun<Array<'py>>>)> {
        let Loaded { dataset, notes } = &*self.0;
        let run = |run: &Run| {
            let coordinates = (0..dataset.axes().len()).map(|axis| match run {
                Run::Grid(run) => run.grid.coordinates(axis).to_vec(),
                Run::Scattered(run) => run.points.column(axis).to_vec(),
            });
            let values = (0..dataset.variables().len()).map(|i| PyArrayDyn::from_array(py, &run.values(i)));
            (run.as_grid().is_some(), coordinates.collect(), values.collect())
        };
        let outline = serde_json::to_string(&(dataset.axes(), dataset.variables(), notes)).map_err(raised)?;
        Ok((outline, dataset.runs().iter().map(run).collect()))
    }
}
