//! Finds each axis's coordinates: in an array, in another file or from a span.

use super::index::{self, Picked};
use crate::contents::{Array, Contents, Entry, Node, describe_all};
use crate::error::{Problem, Result, quote};
use crate::selection::{AxisSource, Request};
use crate::{format, names};
use epde_data::Axis;

/// An axis and its coordinates.
pub(super) struct AxisData {
    pub axis: Axis,
    /// The position of the entry that the coordinates fill.
    pub entry: Option<usize>,
    /// The file's name for the dimension.
    pub dimension: Option<String>,
    pub coordinates: Coordinates,
}

pub(super) enum Coordinates {
    /// For all runs, or for each.
    Listed(Vec<Vec<f64>>),
    /// Even steps between two ends; the fields decide how many.
    Span(f64, f64),
}

impl AxisData {
    pub fn run_count(&self) -> usize {
        match &self.coordinates {
            Coordinates::Listed(runs) => runs.len(),
            Coordinates::Span(..) => 1,
        }
    }

    pub fn listed(&self, run: usize) -> Option<&[f64]> {
        match &self.coordinates {
            Coordinates::Listed(runs) => Some(&runs[run % runs.len()]),
            Coordinates::Span(..) => None,
        }
    }

    /// A run's coordinates, of which a span has `len`.
    pub fn values(&self, run: usize, len: usize) -> Vec<f64> {
        match self.coordinates {
            Coordinates::Listed(_) => self.listed(run).unwrap_or_default().to_vec(),
            Coordinates::Span(start, end) => {
                let step = (end - start) / (len.max(2) - 1) as f64;
                (0..len).map(|i| start + step * i as f64).collect()
            }
        }
    }

    pub fn span(axis: Axis, start: f64, end: f64) -> AxisData {
        AxisData { axis, entry: None, dimension: None, coordinates: Coordinates::Span(start, end) }
    }

    /// Cells hold one vector for each run.
    fn from_picked(axis: Axis, picked: Picked) -> Result<AxisData> {
        let cells = picked.nodes.into_iter().flat_map(|node| match node {
            Node::Cells(cells) if !cells.is_empty() => cells,
            node => vec![node],
        });
        let (mut runs, mut dimension) = (Vec::new(), None);
        for node in cells {
            let array = index::into_array(node, &picked.label)?;
            let (values, name) = vector(&array).ok_or_else(|| {
                let shape = array.describe();
                let reason = format!(
                    "an axis is a real vector or a mesh grid, not {shape}; pick a column, as in [:,0]"
                );
                Problem::selection(&picked.label, reason)
            })?;
            runs.push(values);
            dimension = name;
        }
        Ok(AxisData {
            axis,
            entry: (!picked.label.ends_with(']')).then_some(picked.entry),
            dimension,
            coordinates: Coordinates::Listed(runs),
        })
    }

    /// Reads `source` as a file that holds one vector, or as such a file with subscripts.
    pub fn from_file(axis: Axis, source: &str, request: &Request) -> Result<Option<AxisData>> {
        let (name, subscripts) =
            source.split_at(source.rfind('.').map_or(0, |dot| dot + index::split(&source[dot..]).0.len()));
        let path = request.base.join(name);
        if !path.is_file() {
            return Ok(None);
        }
        let read = || {
            let entries = match format::decode(&path, format::read_bytes(&path)?, &mut Vec::new())? {
                Contents::Arrays(entries) => entries,
                Contents::Table(table) => (table.columns.iter())
                    .filter_map(|column| {
                        let numbers = ndarray::Array1::from(column.numbers().ok()?.0).into_dyn();
                        let node = Node::Array(Array::new(numbers, None));
                        let name = column.label.clone();
                        Some(Entry { name, node })
                    })
                    .collect(),
            };
            let picked = match (subscripts, entries.len()) {
                ("", 1) => Some(Picked::whole(&entries, 0)),
                ("", _) => usual(&entries, axis)?,
                _ => index::pick(&entries, subscripts)?,
            };
            AxisData::from_picked(axis, picked.ok_or_else(|| no_usual_name(&entries, axis))?)
        };
        let data = read().map_err(|problem| Problem::selection(source, problem))?;
        Ok(Some(AxisData { entry: None, ..data }))
    }
}

/// The values of a vector, or of an array that varies along one dimension only, and that
/// dimension's name.
fn vector(array: &Array) -> Option<(Vec<f64>, Option<String>)> {
    if array.imaginary.as_ref().is_some_and(|part| part.iter().any(|&v| v != 0.0)) {
        return None;
    }
    (0..array.real.ndim()).find_map(|dimension| {
        let mut lanes = array.real.lanes(ndarray::Axis(dimension)).into_iter();
        let first = lanes.next()?;
        let name = array.dimensions[dimension].clone();
        lanes.all(|lane| lane == first).then(|| (first.to_vec(), name))
    })
}

/// The entry that has one of an axis's usual names, and the shape of coordinates.
fn usual(entries: &[Entry], axis: Axis) -> Result<Option<Picked>> {
    fn holds_coordinates(node: &Node) -> bool {
        match node {
            Node::Array(array) => array.real.len() > 1 && vector(&array.clone().squeezed()).is_some(),
            Node::Cells(cells) => !cells.is_empty() && cells.iter().all(holds_coordinates),
            _ => false,
        }
    }
    let ranked = entries.iter().map(|entry| {
        let rank = names::axis_rank(names::member(&entry.name), axis);
        (&*entry.name, rank.filter(|_| holds_coordinates(&entry.node)))
    });
    Ok(names::find_axis(ranked, axis)?.map(|entry| Picked::whole(entries, entry)))
}

fn no_usual_name(entries: &[Entry], axis: Axis) -> Problem {
    Problem::Ambiguous(format!(
        "no array is named as the axis {axis}; the file holds {}. Pass --axes with one item for \
         each dimension, in order, such as {axis}=ARRAY, {axis}=FILE or {axis}=0:1; \
         {axis}=[:,0] takes a matrix's first column",
        describe_all(entries)
    ))
}

/// The axes that the request states, or else all that the entries have.
pub(super) fn find(entries: &[Entry], request: &Request) -> Result<Vec<AxisData>> {
    if request.axes.is_empty() {
        return infer(entries, request);
    }
    let find_one = |&(axis, ref source): &(Axis, AxisSource)| match source {
        AxisSource::Span(start, end) => Ok(AxisData::span(axis, *start, *end)),
        AxisSource::Usual => {
            let picked = usual(entries, axis)?.ok_or_else(|| no_usual_name(entries, axis))?;
            AxisData::from_picked(axis, picked)
        }
        AxisSource::Named(source) => match index::pick(entries, source)? {
            Some(picked) => AxisData::from_picked(axis, picked),
            None => AxisData::from_file(axis, source, request)?.ok_or_else(|| {
                let holds = describe_all(entries);
                let reason = format!("no array or file is named {}; the file holds {holds}", quote(source));
                Problem::selection(format!("{axis}={source}"), reason)
            }),
        },
    };
    request.axes.iter().map(find_one).collect()
}

fn infer(entries: &[Entry], request: &Request) -> Result<Vec<AxisData>> {
    let is_variable = |picked: &Picked| {
        let mut items = request.fields.iter().chain(&request.inputs);
        items.any(|item| item.source == picked.label)
    };
    let mut axes = Vec::new();
    for axis in Axis::ALL {
        if let Some(picked) = usual(entries, axis)?.filter(|picked| !is_variable(picked)) {
            axes.push(AxisData::from_picked(axis, picked)?);
        }
    }
    let first = axes.first().ok_or_else(|| no_usual_name(entries, Axis::T))?;
    // In a series, `x`, `y` and `z` are fields: as long as `t`, with nothing larger beside them.
    let lengths = |axis: &AxisData| -> Vec<_> {
        (0..axis.run_count()).filter_map(|run| axis.listed(run).map(<[f64]>::len)).collect()
    };
    let grid_size: usize = lengths(first).iter().map(|len| len.saturating_mul(*len)).sum();
    if axes.iter().all(|axis| lengths(axis) == lengths(first))
        && entries.iter().all(|entry| 2 * entry.node.size() < grid_size)
    {
        axes.truncate(1);
    }
    Ok(axes)
}
