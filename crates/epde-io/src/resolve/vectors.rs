//! Files of vectors, which are tables.

use super::clocks;
use crate::array::read_all;
use crate::error::Result;
use crate::names;
use crate::node::{Entry, Node};
use crate::selection::Request;
use crate::table::{Column, Data, Table};

/// Up to so many values every vector is read, so that messages can name any, and any can turn out to label runs.
const FEW_VALUES: usize = 1 << 22;

/// Real vectors are the columns of a table, and may be in long form, if they have one length or times of
/// their own.
pub(super) fn as_table(entries: &[Entry], request: &Request) -> Result<Option<Table>> {
    let is_vector =
        |entry: &Entry| matches!(&entry.node, Node::Array(array) if array.ndim() == 1 && !array.is_complex);
    let is_column =
        |entry: &&Entry| entry.node.size() > 1 && (is_vector(entry) || !entry.node.is_auxiliary());
    let (mut vectors, rest): (Vec<_>, Vec<_>) = entries.iter().partition(is_column);
    let is_elsewhere =
        |source: &String| source.ends_with(']') || rest.iter().any(|entry| entry.name == *source);
    if vectors.len() < 2
        || !vectors.iter().all(|entry| is_vector(entry))
        || request.sources().any(is_elsewhere)
    {
        return Ok(None);
    }
    if !request.fields.is_empty() && vectors.iter().map(|entry| entry.node.size()).sum::<usize>() > FEW_VALUES
    {
        vectors.retain(|entry| may_be_used(entry, request));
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

/// Whether the request names a vector, or its own name may give it a role in placing rows.
fn may_be_used(entry: &Entry, request: &Request) -> bool {
    let labels =
        [&request.run_column, &request.replicate_column, &request.variable_column].into_iter().flatten();
    let mut typed =
        request.sources().chain(labels).flat_map(|source| source.split('@').chain([source.as_str()]));
    let name = names::member(&entry.name);
    let has_role = |name: &str| {
        names::axis_named(name).is_some() || names::names_run(name) || names::names_replicate(name)
    };
    typed.any(|typed| names::match_rank(&entry.name, typed.trim()).is_some())
        || has_role(name)
        || name.split('_').any(has_role)
        || entry.node.first_array().is_some_and(|array| {
            array.axis.is_some() || array.unit.as_ref().is_some_and(|unit| unit.is_counted)
        })
}
