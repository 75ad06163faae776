//! Finds each axis's coordinates: in an array, in another file or at even steps.

use epde_data::{Axis, MAX_VALUES};

use super::index::{self, Picked};
use crate::array::Array;
use crate::contents::Contents;
use crate::error::{Problem, Result, quote};
use crate::format::{self, Bytes};
use crate::names::{self, CAPITAL_RANK};
use crate::node::{Entry, Node, describe_all};
use crate::selection::{AxisSource, Request};
use crate::syntax::Spacing;
use crate::time::{Times, Unit, on_one_clock};

/// An axis and its coordinates.
pub(super) struct AxisData {
    pub axis: Axis,
    /// The position of the entry that the coordinates fill or replace.
    pub entry: Option<usize>,
    /// The name of their array.
    pub label: Option<String>,
    /// The file's name for the dimension.
    pub dimension: Option<String>,
    /// The shape of their mesh grid, and the dimension along which it varies.
    pub mesh: Option<(Vec<usize>, usize)>,
    pub unit: Option<Unit>,
    coordinates: Coordinates,
}

enum Coordinates {
    /// For all runs, or for each.
    Listed(Vec<Vec<f64>>),
    Even(Spacing),
}

impl AxisData {
    pub fn run_count(&self) -> usize {
        match &self.coordinates {
            Coordinates::Listed(runs) => runs.len(),
            Coordinates::Even(_) => 1,
        }
    }

    pub fn listed(&self, run: usize) -> Option<&[f64]> {
        match &self.coordinates {
            Coordinates::Listed(runs) => Some(&runs[run % runs.len()]),
            Coordinates::Even(_) => None,
        }
    }

    /// A run's coordinates, of which even steps make `len`.
    pub fn values(&self, run: usize, len: usize) -> Vec<f64> {
        match self.coordinates {
            Coordinates::Listed(_) => self.listed(run).unwrap_or_default().to_vec(),
            Coordinates::Even(spacing) => spacing.values(len),
        }
    }

    pub fn even(axis: Axis, spacing: Spacing) -> AxisData {
        AxisData::new(axis, Coordinates::Even(spacing))
    }

    fn new(axis: Axis, coordinates: Coordinates) -> AxisData {
        AxisData { axis, entry: None, label: None, dimension: None, mesh: None, unit: None, coordinates }
    }

    /// Cells hold one vector for each run.
    fn from_picked(axis: Axis, picked: Picked) -> Result<AxisData> {
        let Picked { label, entry, nodes } =
            picked.with_runs_along(|array, name| array.ndim() > 1 && names::names_run(name))?;
        let cells = nodes.into_iter().flat_map(|node| match node {
            Node::Cells(cells) if !cells.is_empty() => cells,
            node => vec![node],
        });
        let (mut runs, mut data) = (Vec::new(), AxisData::new(axis, Coordinates::Listed(Vec::new())));
        for node in cells {
            let array = index::into_array(node, &label)?;
            let (values, along) = vector(&array)?.ok_or_else(|| {
                let shape = array.describe();
                let reason = format!(
                    "an axis is a real vector or a mesh grid, not {shape}; pick a column, as in [:,0]"
                );
                Problem::selection(&label, reason)
            })?;
            data.dimension.clone_from(&array.dimensions[along].name);
            data.mesh = (array.ndim() > 1).then(|| (array.shape(), along));
            runs.push(match axis {
                Axis::T => Times::of(values, array.unit, &label),
                _ => Times::Numbers(values, array.unit),
            });
        }
        let (runs, unit) = on_one_clock(runs)?;
        let entry = (!label.ends_with(']')).then_some(entry);
        Ok(AxisData { entry, label: Some(label), unit, coordinates: Coordinates::Listed(runs), ..data })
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
            let entries = match format::decode(&path, Bytes::open(&path)?, request.encoding, &mut Vec::new())?
            {
                Contents::Arrays(entries) => entries,
                Contents::Table(table) => (table.columns.iter())
                    .filter_map(|column| {
                        let node = Node::Array(Array::vector(column.numbers().ok()?));
                        Some(Entry { name: column.label.clone(), node })
                    })
                    .collect(),
            };
            let picked = match (subscripts, entries.len()) {
                ("", 1) => Some(Picked::whole(&entries, 0)),
                ("", _) => usual(&entries, axis, usize::MAX)?,
                _ => index::pick(&entries, subscripts)?,
            };
            AxisData::from_picked(axis, picked.ok_or_else(|| no_usual_name(&entries, axis))?)
        };
        let data = read().map_err(|problem| Problem::selection(source, problem))?;
        Ok(Some(AxisData { entry: None, mesh: None, ..data }))
    }
}

/// The values of a vector, or of an array that varies along one dimension only, and that dimension.
fn vector(array: &Array) -> Result<Option<(Vec<f64>, usize)>> {
    if !(1..=MAX_VALUES).contains(&array.size()) {
        return Ok(None);
    }
    for dimension in 0..array.ndim() {
        let values = array.lane(dimension, false).to_vec()?;
        if array.ndim() == 1 || array.repeats(dimension, &values)? {
            let is_real =
                !array.is_complex || array.read()?.imaginary.iter().flatten().all(|&part| part == 0.0);
            return Ok(is_real.then_some((values, dimension)));
        }
    }
    Ok(None)
}

fn holds_coordinates(node: &Node) -> Result<bool> {
    match node {
        Node::Array(array) => {
            let runs = array
                .dimensions
                .iter()
                .position(|dimension| dimension.name.as_deref().is_some_and(names::names_run));
            let first = runs
                .filter(|_| array.ndim() > 1 && array.size() > 0)
                .map_or(array.clone(), |runs| array.clone().at(runs, 0));
            Ok(vector(&first.squeezed())?.is_some())
        }
        Node::Cells(nodes) | Node::Runs(nodes) => {
            nodes.iter().try_fold(!nodes.is_empty(), |all, node| Ok(all && holds_coordinates(node)?))
        }
        _ => Ok(false),
    }
}

/// The entry that has the best of an axis's usual names, with a rank below `worst`, and the shape of
/// coordinates. Those with worse names are not read.
fn usual(entries: &[Entry], axis: Axis, worst: usize) -> Result<Option<Picked>> {
    let rank = |entry: &Entry| {
        let is_stated = entry.node.first_array()?.axis == Some(axis);
        let rank = if is_stated { 0 } else { names::axis_rank(names::member(&entry.name), axis)? };
        (rank < worst).then(|| (rank, entry.node.is_auxiliary()))
    };
    let ranks: Vec<_> = entries.iter().map(rank).collect();
    for best in ranks.iter().flatten().collect::<std::collections::BTreeSet<_>>() {
        let mut ranked = Vec::new();
        for (entry, rank) in entries.iter().zip(&ranks) {
            let is_candidate = rank.as_ref() == Some(best) && holds_coordinates(&entry.node)?;
            ranked.push((&*entry.name, is_candidate.then_some(0)));
        }
        if let Some(entry) = names::find_axis(ranked, axis)? {
            return Ok(Some(Picked::whole(entries, entry)));
        }
    }
    Ok(None)
}

fn no_usual_name(entries: &[Entry], axis: Axis) -> Problem {
    let rate = if axis == Axis::T { ", and --rate or --step spaces the times evenly" } else { "" };
    Problem::Ambiguous(format!(
        "no array is named as the axis {axis}; the file holds {}. Pass --axes with one item for \
         each dimension, in order, such as {axis}=ARRAY, {axis}=FILE or {axis}=0:1; \
         {axis}=[:,0] takes a matrix's first column{rate}",
        describe_all(entries)
    ))
}

/// An axis by its usual names, or time by the request's step.
fn by_default(entries: &[Entry], axis: Axis, request: &Request) -> Result<Option<AxisData>> {
    if let Some(step) = request.step.filter(|_| axis == Axis::T) {
        let entry = usual(entries, axis, CAPITAL_RANK)?.map(|picked| picked.entry);
        return Ok(Some(AxisData { entry, ..AxisData::even(axis, Spacing::Steps(0.0, step)) }));
    }
    let is_free =
        |picked: &Picked| !request.axes.is_empty() || request.items().all(|item| item.source != picked.label);
    usual(entries, axis, usize::MAX)?
        .filter(is_free)
        .map(|picked| AxisData::from_picked(axis, picked))
        .transpose()
}

/// The axes that the request states, or else all that the entries have.
pub(super) fn find(entries: &[Entry], request: &Request) -> Result<Vec<AxisData>> {
    if request.axes.is_empty() {
        return infer(entries, request);
    }
    let find_one = |&(axis, ref source): &(Axis, AxisSource)| match source {
        AxisSource::Even(spacing) => Ok(AxisData::even(axis, *spacing)),
        AxisSource::Usual => by_default(entries, axis, request)?.ok_or_else(|| no_usual_name(entries, axis)),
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
    let found = Axis::ALL.into_iter().filter_map(|axis| by_default(entries, axis, request).transpose());
    let mut axes: Vec<_> = found.collect::<Result<_>>()?;
    let last = axes.last().ok_or_else(|| no_usual_name(entries, Axis::T))?;
    // In a series, `x`, `y` and `z` are fields: as long as `t`, with nothing larger beside them.
    let lengths = |axis: &AxisData| -> Vec<_> {
        (0..axis.run_count()).filter_map(|run| axis.listed(run).map(<[f64]>::len)).collect()
    };
    let own = lengths(last);
    let is_alike = |axis: &AxisData| {
        axis.listed(0).is_none() || lengths(axis).iter().zip(own.iter().cycle()).all(|(a, b)| a == b)
    };
    let grid_size: usize = match request.step {
        Some(_) => 2 * own.iter().sum::<usize>() + 1,
        None => own.iter().map(|len| len.saturating_mul(*len)).sum(),
    };
    let is_small = |entry: &Entry| 2 * entry.node.size() < grid_size || entry.node.size() <= own.iter().sum();
    if axes.iter().all(is_alike) && entries.iter().all(is_small) {
        axes.truncate(1);
    }
    Ok(axes)
}
