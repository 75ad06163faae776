//! Applies a selection to a file's contents, to get runs.

mod arrays;
mod axes;
mod columns;
mod fit;
mod index;
mod pieces;
mod roles;
mod samples;

use std::fmt;

use super::contents::{Contents, Entry, Node, describe_all};
use super::error::{Problem, Result, list};
use super::selection::{AxisSource, Request};
use super::table::{Column, Data, Table};
use epde_data::{Axis, Run, Variable};

/// The runs of one file, or of several.
pub(super) struct Part {
    pub axes: Vec<Axis>,
    pub variables: Vec<Variable>,
    pub runs: Vec<Run>,
    /// The unit in which dates were counted.
    pub time_unit: Option<&'static str>,
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = list(self.variables.iter().map(|variable| &variable.name));
        write!(f, "{names} over {}", list(&self.axes))?;
        (self.time_unit).map_or(Ok(()), |unit| write!(f, " in {unit}"))
    }
}

pub(super) fn resolve(contents: Contents, request: &Request, notes: &mut Vec<String>) -> Result<Part> {
    if let Contents::Arrays(entries) = &contents
        && request.fields.is_empty()
    {
        let others: Vec<_> = entries.iter().filter(|e| matches!(e.node, Node::Other(_))).collect();
        if !others.is_empty() {
            notes.push(format!("not read: {}", describe_all(others)));
        }
    }
    let part = match contents {
        Contents::Table(table) => columns::resolve(&table, request, notes)?,
        Contents::Arrays(entries) => match as_table(&entries, request) {
            Some(table) => columns::resolve(&table, request, notes)?,
            None => arrays::resolve(entries, request, notes)?,
        },
    };
    for (number, run) in part.runs.iter().enumerate() {
        run.check(&part.axes, &part.variables).map_err(|error| match part.runs.len() {
            1 => Problem::from(error),
            count => Problem::Mismatch(format!("in run {} of {count}, {error}", number + 1)),
        })?;
    }
    Ok(part)
}

/// Real vectors of one length are the columns of a table, and may be in long form.
fn as_table(entries: &[Entry], request: &Request) -> Option<Table> {
    let items = request.fields.iter().chain(&request.inputs);
    let axes = request.axes.iter().filter_map(|(_, source)| match source {
        AxisSource::Named(source) => Some(source),
        _ => None,
    });
    let mut sources = items.map(|item| &item.source).chain(axes);
    let is_scalar = |source: &str| entries.iter().any(|e| e.name == source && e.node.size() == 1);
    if sources.any(|source| source.ends_with(']') || is_scalar(source)) {
        return None;
    }
    let vectors: Vec<_> = entries.iter().filter(|e| e.node.size() > 1).collect();
    let len = vectors.get(1)?.node.size();
    let column = |entry: &&Entry| match &entry.node {
        Node::Array(array) if array.real.shape() == [len] && array.imaginary.is_none() => Some(Column {
            label: entry.name.clone(),
            data: Data::Numbers(epde_data::arrays::copied(array.real.view()).into_raw_vec_and_offset().0),
        }),
        _ => None,
    };
    Some(Table { columns: vectors.iter().map(column).collect::<Option<_>>()?, lines: None, len })
}
