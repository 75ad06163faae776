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
mod vectors;

pub(crate) use part::Part;

use crate::contents::Contents;
use crate::error::{Problem, Result};
use crate::node::{Node, describe_all};
use crate::selection::Request;

pub(crate) fn resolve(contents: Contents, request: &Request, notes: &mut Vec<String>) -> Result<Part> {
    let part = match contents {
        Contents::Table(table) => columns::resolve(table, request, notes)?,
        Contents::Arrays(entries) => {
            let entries = layouts::recognise(entries, request, notes);
            let others: Vec<_> = entries.iter().filter(|e| matches!(e.node, Node::Other(_))).collect();
            if request.fields.is_empty() && !others.is_empty() {
                notes.push(format!("not read: {}", describe_all(others)));
            }
            match vectors::as_table(&entries, request)? {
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
