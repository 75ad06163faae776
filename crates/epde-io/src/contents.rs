//! What a file holds, before any selection.

use ndarray::{ArcArray, ArrayD, IxDyn, ShapeBuilder};

use crate::error::{Problem, Result, list, quote};
use crate::table::Table;
use epde_data::MAX_VALUES;

/// The name of an array that has none in its file.
pub(crate) const UNNAMED: &str = "data";

/// Slices of these share their memory.
pub(crate) type Values = ArcArray<f64, IxDyn>;

pub(crate) enum Contents {
    Table(Table),
    Arrays(Vec<Entry>),
}

/// A named node that is no struct. The members of structs have names such as `model.u`.
pub(crate) struct Entry {
    pub name: String,
    pub node: Node,
}

#[derive(Clone)]
pub(crate) enum Node {
    Array(Array),
    Cells(Vec<Node>),
    Struct(Vec<(String, Node)>),
    /// Something without samples, and the words for it.
    Other(&'static str),
}

#[derive(Clone)]
pub(crate) struct Array {
    pub real: Values,
    pub imaginary: Option<Values>,
    /// The name of each dimension, where the file has one.
    pub dimensions: Vec<Option<String>>,
}

impl Contents {
    /// The arrays under a file's top node.
    pub fn from_node(node: Node) -> Contents {
        let mut entries = Vec::new();
        flatten(String::new(), node, &mut entries);
        Contents::Arrays(entries)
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
            Node::Struct(_) => "a struct".to_owned(),
            Node::Other(words) => (*words).to_owned(),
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

impl Node {
    /// How many numbers it holds.
    pub fn size(&self) -> usize {
        match self {
            Node::Array(array) => array.real.len(),
            Node::Cells(cells) => cells.iter().map(Node::size).sum(),
            Node::Struct(_) | Node::Other(_) => 0,
        }
    }
}

impl Array {
    pub fn new(real: ArrayD<f64>, imaginary: Option<ArrayD<f64>>) -> Array {
        Array {
            dimensions: vec![None; real.ndim()],
            real: real.into_shared(),
            imaginary: imaginary.map(ArrayD::into_shared),
        }
    }

    /// Shapes numbers in storage order, if there are as many as the shape needs.
    pub fn from_numbers(
        shape: &[usize],
        column_major: bool,
        real: Vec<f64>,
        imaginary: Option<Vec<f64>>,
    ) -> Option<Array> {
        let shaped = |v| ArrayD::from_shape_vec(IxDyn(shape).set_f(column_major), v);
        let imaginary = imaginary.map(shaped).transpose().ok()?;
        Some(Array::new(shaped(real).ok()?, imaginary))
    }

    /// Applies one change of view to both parts.
    pub fn map(self, change: impl Fn(Values) -> Values) -> Array {
        Array { real: change(self.real), imaginary: self.imaginary.map(change), dimensions: self.dimensions }
    }

    /// The slice at one index of a dimension, without that dimension.
    pub fn at(mut self, dimension: usize, index: usize) -> Array {
        self.dimensions.remove(dimension);
        self.map(|v| v.index_axis_move(ndarray::Axis(dimension), index))
    }

    /// Without its dimensions of length one.
    pub fn squeezed(mut self) -> Array {
        while let Some(dimension) = self.real.shape().iter().position(|&len| len == 1) {
            self = self.at(dimension, 0);
        }
        self
    }

    pub fn describe(&self) -> String {
        let lengths: Vec<_> = self.real.shape().iter().map(usize::to_string).collect();
        match lengths.as_slice() {
            [] => "one number".to_owned(),
            [length] => format!("{length} values"),
            _ => lengths.join(" x "),
        }
    }
}

/// Counts what a reader has taken from one file, and refuses more than the limits.
#[derive(Default)]
pub(crate) struct Budget {
    values: usize,
    nodes: usize,
}

impl Budget {
    const MAX_NODES: usize = 1 << 20;
    const MAX_DEPTH: usize = 16;
    const MAX_RANK: usize = 32;

    /// Books an array of this shape. An empty one counts too, since its lengths bound loops.
    pub fn array(&mut self, shape: &[usize]) -> Result<()> {
        within(shape.len(), Self::MAX_RANK, "dimensions in an array")?;
        let lengths = shape.iter().map(|&len| len.max(1));
        let count = lengths.fold(1, usize::saturating_mul);
        self.values = self.values.saturating_add(count);
        within(self.values, MAX_VALUES, "values")
    }

    /// Books a node at this depth of nesting.
    pub fn node(&mut self, depth: usize) -> Result<()> {
        self.nodes += 1;
        within(self.nodes, Self::MAX_NODES, "arrays")?;
        within(depth, Self::MAX_DEPTH, "levels of nesting")
    }
}

/// Refuses a count past its limit.
pub(crate) fn within(count: usize, limit: usize, what: &'static str) -> Result<()> {
    if count > limit {
        return Err(Problem::TooLarge { limit, what });
    }
    Ok(())
}
