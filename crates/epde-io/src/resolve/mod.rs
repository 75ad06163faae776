//! Applies a selection to a file's contents, to get runs.

mod arrays;
mod assemble;
mod axes;
mod chooser;
mod clocks;
mod columns;
mod fit;
mod index;
mod layouts;
mod part;
mod pieces;
mod replicates;
mod roles;
mod samples;
mod tidy;

pub(crate) use part::Part;

use crate::array::read_all;
use crate::contents::Contents;
use crate::error::{Problem, Result};
use crate::names;
use crate::node::{Entry, Node, describe_all};
use crate::selection::Request;
use crate::table::{Column, Data, Table};

pub(crate) fn resolve(contents: Contents, request: &Request, notes: &mut Vec<String>) -> Result<Part> {
    let part = match contents {
        Contents::Table(table) => columns::resolve(table, request, notes)?,
        Contents::Arrays(entries) => {
            let entries = layouts::recognise(entries, request, notes);
            let others: Vec<_> = entries.iter().filter(|e| matches!(e.node, Node::Other(_))).collect();
            if request.fields.is_empty() && !others.is_empty() {
                notes.push(format!("not read: {}", describe_all(others)));
            }
            match as_table(&entries, request)? {
                Some(table) => columns::resolve(table, request, notes)?,
                None => arrays::resolve(entries, request, notes)?,
            }
        }
    };
    for (number, run) in part.runs.iter().enumerate() {
        run.check(&part.axes, &part.variables).map_err(|error| match part.runs.len() {
            1 => Problem::from(error),
            count => Problem::Mismatch(format!("in run {} of {count}, {error}", number + 1)),
        })?;
    }
    Ok(part)
}

/// Real vectors are the columns of a table, and may be in long form, if they have one length or times of
/// their own.
fn as_table(entries: &[Entry], request: &Request) -> Result<Option<Table>> {
    let is_vector =
        |entry: &Entry| matches!(&entry.node, Node::Array(array) if array.ndim() == 1 && !array.is_complex);
    let is_column =
        |entry: &&Entry| entry.node.size() > 1 && (is_vector(entry) || !entry.node.is_auxiliary());
    let (vectors, rest): (Vec<_>, Vec<_>) = entries.iter().partition(is_column);
    let is_elsewhere =
        |source: &String| source.ends_with(']') || rest.iter().any(|entry| entry.name == *source);
    if vectors.len() < 2
        || !vectors.iter().all(|entry| is_vector(entry))
        || request.sources().any(is_elsewhere)
    {
        return Ok(None);
    }
    let arrays: Vec<_> = vectors.iter().filter_map(|entry| entry.node.first_array()).collect();
    let labels: Vec<_> = vectors.iter().map(|entry| names::member(&entry.name)).collect();
    let mut clocks = clocks::by_name(&labels).unwrap_or_else(|| vec![None; labels.len()]);
    for (value, clock) in request.items().filter_map(|item| item.source.rsplit_once('@')) {
        let find = |name: &str| names::find(vectors.iter().map(|entry| &*entry.name), name.trim());
        if let Some(value) = find(value)? {
            clocks[value] = find(clock)?;
        }
    }
    let len = arrays.iter().map(|array| array.size()).max().unwrap_or(0);
    let fits = |i: usize| match clocks[i] {
        Some(clock) => arrays[i].size() == arrays[clock].size(),
        None => arrays[i].size() == len || clocks.contains(&Some(i)),
    };
    if !(0..arrays.len()).all(fits) || len.saturating_mul(arrays.len()) > epde_data::MAX_VALUES {
        return Ok(None);
    }
    let mut columns = Vec::new();
    for ((entry, array), numbers) in vectors.iter().zip(&arrays).zip(read_all(&arrays)?) {
        let mut numbers = epde_data::arrays::copied(numbers.real.view()).into_raw_vec_and_offset().0;
        numbers.resize(len, f64::NAN);
        let column = Column::new(entry.name.clone(), Data::Numbers(numbers));
        columns.push(Column {
            unit: array.unit.clone(),
            axis: array.axis,
            is_auxiliary: array.is_auxiliary,
            ..column
        });
    }
    Ok(Some(Table { columns, lines: None, len }))
}
