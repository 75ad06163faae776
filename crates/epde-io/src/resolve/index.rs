//! Sources such as `Y[*][0,:]`: finds the array, and applies the subscripts.

use std::ops::Range;

use crate::array::Array;
use crate::error::{Problem, Result};
use crate::names;
use crate::node::{Entry, Node, describe_all};

/// The most runs that `*` may make.
const MAX_RUNS: usize = 100_000;

#[derive(Clone, Copy)]
enum Subscript {
    /// `3`: one index, counted from zero.
    At(usize),
    /// `:`, `2:` or `2:5`: these indices, without the end.
    Slice(Option<usize>, Option<usize>),
    /// `*`: each index, as a run of its own.
    Runs,
}

/// What a source names.
pub(super) struct Picked {
    pub label: String,
    /// The position of the entry that it is, or is part of.
    pub entry: usize,
    /// One node, or one for each run.
    pub nodes: Vec<Node>,
}

impl Picked {
    pub fn whole(entries: &[Entry], entry: usize) -> Picked {
        let nodes = match entries[entry].node.clone() {
            Node::Runs(runs) => runs,
            node => vec![node],
        };
        Picked { label: entries[entry].name.clone(), entry, nodes }
    }

    /// Makes runs of a dimension whose name passes a test, as `*` would.
    pub fn with_runs_along(self, is_run: impl Fn(&Array, &str) -> bool) -> Result<Picked> {
        let runs = |node: Node| {
            let Node::Array(array) = node else { return Ok(vec![node]) };
            let mut names = array.dimensions.iter().map(|dimension| dimension.name.as_deref());
            let arrays = match names.position(|name| name.is_some_and(|name| is_run(&array, name))) {
                Some(dimension) => slice(array, dimension, Subscript::Runs)?,
                None => vec![array],
            };
            Ok(arrays.into_iter().map(Node::Array).collect())
        };
        let nodes = each(self.nodes, runs).map_err(|reason| Problem::selection(&self.label, reason))?;
        Ok(Picked { nodes, ..self })
    }
}

/// A source's name and its subscripts.
pub(super) fn split(source: &str) -> (&str, &str) {
    let (name, subscripts) = source.split_at(source.find('[').unwrap_or(source.len()));
    (name.trim(), subscripts)
}

/// Finds a source among the entries. Without a name it means the only one.
pub(super) fn pick(entries: &[Entry], source: &str) -> Result<Option<Picked>> {
    let find = |name| names::find(entries.iter().map(|entry| &*entry.name), name);
    if let Some(entry) = find(source)? {
        return Ok(Some(Picked::whole(entries, entry)));
    }
    let (name, subscripts) = split(source);
    let entry = match name {
        "" => (entries.len() == 1).then_some(0),
        name => find(name)?,
    };
    let Some(mut picked) = entry.map(|entry| Picked::whole(entries, entry)) else {
        return Ok(None);
    };
    let syntax = "subscripts look like [0], [:,1], [2:50] or [*], and count from zero";
    for bracket in parse(subscripts).ok_or_else(|| Problem::selection(source, syntax))? {
        picked.nodes = each(picked.nodes, |node| apply(node, &bracket))
            .map_err(|reason| Problem::selection(source, reason))?;
    }
    picked.label.push_str(subscripts);
    Ok(Some(picked))
}

pub(super) fn not_found(entries: &[Entry], source: &str) -> Problem {
    let reason = format!("no array has that name; the file holds {}", describe_all(entries));
    Problem::selection(source, reason)
}

fn parse(text: &str) -> Option<Vec<Vec<Subscript>>> {
    let bound = |text: &str| match text.trim() {
        "" => Some(None),
        number => number.parse().ok().map(Some),
    };
    let subscript = |text: &str| match text.split_once(':') {
        Some((start, end)) => Some(Subscript::Slice(bound(start)?, bound(end)?)),
        None if text.trim() == "*" => Some(Subscript::Runs),
        None => bound(text)?.map(Subscript::At),
    };
    let brackets = text.strip_prefix('[')?.strip_suffix(']')?.split("][");
    brackets.map(|bracket| bracket.split(',').map(subscript).collect()).collect()
}

impl Subscript {
    fn indices(self, len: usize) -> Result<Range<usize>, String> {
        let range = match self {
            Subscript::At(index) => index..index.saturating_add(1),
            Subscript::Slice(start, end) => start.unwrap_or(0)..end.unwrap_or(len),
            Subscript::Runs if len > MAX_RUNS => return Err(too_many_runs()),
            Subscript::Runs => 0..len,
        };
        if range.is_empty() || range.end > len {
            return Err(format!("a subscript is outside the length {len}; they count from zero"));
        }
        Ok(range)
    }
}

fn too_many_runs() -> String {
    format!("that makes more than the limit of {MAX_RUNS} runs")
}

/// Replaces each item by its parts.
fn each<T>(items: Vec<T>, parts: impl Fn(T) -> Result<Vec<T>, String>) -> Result<Vec<T>, String> {
    let mut all = Vec::new();
    for item in items {
        all.extend(parts(item)?);
        if all.len() > MAX_RUNS {
            return Err(too_many_runs());
        }
    }
    Ok(all)
}

fn apply(node: Node, bracket: &[Subscript]) -> Result<Vec<Node>, String> {
    match (node, bracket) {
        (Node::Cells(cells), &[subscript]) => {
            let cells = cells[subscript.indices(cells.len())?].to_vec();
            Ok(match subscript {
                Subscript::Slice(..) => vec![Node::Cells(cells)],
                _ => cells,
            })
        }
        (Node::Cells(_), _) => Err("cells take one subscript, as in U[0][:,1]".to_owned()),
        (Node::Array(array), _) if bracket.len() > array.ndim() => {
            Err(format!("that is too many subscripts for {}", array.describe()))
        }
        (Node::Array(array), _) => {
            let (mut arrays, mut dimension) = (vec![array], 0);
            for &subscript in bracket {
                arrays = each(arrays, |array| slice(array, dimension, subscript))?;
                dimension += usize::from(matches!(subscript, Subscript::Slice(..)));
            }
            Ok(arrays.into_iter().map(Node::Array).collect())
        }
        _ => Err("only arrays and cells take subscripts".to_owned()),
    }
}

fn slice(array: Array, dimension: usize, subscript: Subscript) -> Result<Vec<Array>, String> {
    let range = subscript.indices(array.dimensions[dimension].len)?;
    Ok(match subscript {
        Subscript::Slice(..) => vec![array.slice(dimension, range)],
        _ => range.map(|i| array.clone().at(dimension, i)).collect(),
    })
}

/// The array that a node is, or that it holds in a single cell.
pub(super) fn into_array(node: Node, label: &str) -> Result<Array> {
    match node {
        Node::Array(array) => Ok(array.squeezed()),
        Node::Cells(mut cells) if cells.len() == 1 => into_array(cells.remove(0), label),
        Node::Cells(_) | Node::Runs(_) => Err(Problem::selection(label, "it holds cells; pick one with [0]")),
        Node::Struct(_) => Err(Problem::selection(label, "it is a struct; name a member")),
        Node::Other(words) => Err(Problem::selection(label, format!("it is {words}"))),
    }
}
