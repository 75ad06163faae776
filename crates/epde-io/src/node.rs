//! The tree of arrays in a file, and its flat list of names.

use crate::array::Array;
use crate::error::{list, quote};

/// The name of an array that has none in its file.
pub(crate) const UNNAMED: &str = "data";

/// A named node that is no struct. The members of structs have names such as `model.u`.
pub(crate) struct Entry {
    pub name: String,
    pub node: Node,
}

#[derive(Clone)]
pub(crate) enum Node {
    Array(Array),
    Cells(Vec<Node>),
    /// The same member of each of several groups that are runs.
    Runs(Vec<Node>),
    Struct(Vec<(String, Node)>),
    /// Something whose samples cannot be read, and the words for it.
    Other(String),
}

impl Node {
    pub fn other(words: impl Into<String>) -> Node {
        Node::Other(words.into())
    }

    /// Everything under a file's top node.
    pub fn into_entries(self) -> Vec<Entry> {
        let mut entries = Vec::new();
        flatten(String::new(), self, &mut entries);
        entries
    }

    /// How many numbers it holds.
    pub fn size(&self) -> usize {
        match self {
            Node::Array(array) => array.size(),
            Node::Cells(nodes) | Node::Runs(nodes) => nodes.iter().map(Node::size).sum(),
            Node::Struct(_) | Node::Other(_) => 0,
        }
    }

    /// The array that it is, or the first in its cells or runs.
    pub fn first_array(&self) -> Option<&Array> {
        match self {
            Node::Array(array) => Some(array),
            Node::Cells(nodes) | Node::Runs(nodes) => nodes.first()?.first_array(),
            Node::Struct(_) | Node::Other(_) => None,
        }
    }

    pub fn is_auxiliary(&self) -> bool {
        self.first_array().is_some_and(|array| array.is_auxiliary)
    }

    /// Changes every array in it.
    pub fn for_each_array(&mut self, change: &mut impl FnMut(&mut Array)) {
        match self {
            Node::Array(array) => change(array),
            Node::Cells(nodes) | Node::Runs(nodes) => {
                nodes.iter_mut().for_each(|node| node.for_each_array(change));
            }
            Node::Struct(members) => members.iter_mut().for_each(|(_, node)| node.for_each_array(change)),
            Node::Other(_) => {}
        }
    }
}

fn flatten(name: String, node: Node, entries: &mut Vec<Entry>) {
    match gather_members(node) {
        Node::Struct(members) => {
            let dot = if name.is_empty() { "" } else { "." };
            for (member, node) in members {
                flatten(format!("{name}{dot}{member}"), node, entries);
            }
        }
        node if name.is_empty() => flatten(UNNAMED.to_owned(), node, entries),
        node => entries.push(Entry { name, node }),
    }
}

/// Turns cells of like structs into a struct of cells, so that `trials.u[0]` can name a member.
fn gather_members(node: Node) -> Node {
    let Node::Cells(cells) = &node else {
        return node;
    };
    let Some(Node::Struct(first)) = cells.first() else {
        return node;
    };
    let member = |cell: &Node, position: usize| match cell {
        Node::Struct(members) => (members.get(position).cloned())
            .and_then(|(name, node)| (name == first[position].0).then_some(node)),
        _ => None,
    };
    let gather = |position: usize| {
        let nodes = cells.iter().map(|cell| member(cell, position));
        let nodes = nodes.collect::<Option<_>>()?;
        Some((first[position].0.clone(), Node::Cells(nodes)))
    };
    let members: Option<_> = (0..first.len()).map(gather).collect();
    members.map_or(node, Node::Struct)
}

impl Entry {
    /// The name and the shape, for messages.
    pub fn describe(&self) -> String {
        let kind = match &self.node {
            Node::Array(array) => array.describe(),
            Node::Cells(cells) if cells.len() == 1 => "1 cell".to_owned(),
            Node::Cells(cells) => format!("{} cells", cells.len()),
            Node::Runs(runs) => format!("{} runs", runs.len()),
            Node::Struct(_) => "a struct".to_owned(),
            Node::Other(words) => words.clone(),
        };
        format!("{} ({kind})", quote(&self.name))
    }
}

/// The entries for a message, largest first.
pub(crate) fn describe_all<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> String {
    let mut entries: Vec<_> = entries.into_iter().collect();
    entries.sort_by_key(|entry| std::cmp::Reverse(entry.node.size()));
    list(entries.into_iter().map(Entry::describe))
}
