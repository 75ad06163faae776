//! Variables on a grid, cut out of arrays and cells.

use epde_data::{Role, Variable};

use super::axes::AxisData;
use super::fit::{Frame, MAX_SPLIT};
use super::index::{Picked, into_array};
use crate::array::Array;
use crate::error::{Problem, Result, quote};
use crate::names::{self, Draft};
use crate::node::Node;

/// One variable, with its dimensions in the order of the axes.
pub(super) struct Piece {
    pub draft: Draft,
    /// The position of the entry that it comes from.
    pub entry: usize,
    /// One array for each run. An input may have one for all.
    pub runs: Vec<Array>,
}

/// The axes that pieces are cut to.
pub(super) struct Cutter<'a> {
    pub axes: &'a [AxisData],
    pub stated: bool,
}

impl Cutter<'_> {
    fn frame(&self, run: usize) -> Frame<'_> {
        let length = |axis: &AxisData| axis.listed(run).map(<[f64]>::len);
        Frame { axes: self.axes, lengths: self.axes.iter().map(length).collect(), stated: self.stated }
    }

    /// The number of runs that the axes have coordinates for.
    pub fn run_count(&self) -> usize {
        self.axes.iter().map(AxisData::run_count).max().unwrap_or(1)
    }

    /// A dimension that is named as runs are, and is no axis, holds runs.
    fn with_named_runs(&self, picked: Picked) -> Result<Picked> {
        let is_axis = |name: &str| self.axes.iter().any(|axis| axis.dimension.as_deref() == Some(name));
        picked.with_runs_along(|_, name| names::names_run(name) && !is_axis(name))
    }

    /// The fields in a source. Cells are runs if the axes have as many, and else fields.
    pub fn fields(&self, picked: Picked) -> Result<Vec<Piece>> {
        let Picked { label, entry, nodes } = self.with_named_runs(picked)?;
        let nodes = cells_as_runs(nodes, self.run_count());
        if self.run_count() > 1 {
            check_run_count(&label, nodes.len(), self.run_count())?;
        }
        let mut fields: Vec<Vec<Array>> = Vec::new();
        for (run, node) in nodes.into_iter().enumerate() {
            let arrays = self.fields_of_run(node, &label, run)?;
            if run == 0 {
                fields.resize(arrays.len(), Vec::new());
            } else if arrays.len() != fields.len() {
                return Err(Problem::selection(label, "its runs hold different numbers of fields"));
            }
            fields.iter_mut().zip(arrays).for_each(|(runs, array)| runs.push(array));
        }
        let count = fields.len();
        let piece = |(i, runs): (usize, _)| {
            let mut piece = Piece::new(&label, Role::Field, entry, runs);
            if count > 1 {
                piece.draft.variable.name += &(i + 1).to_string();
                piece.draft.variable.label += &format!(", part {} of {count}", i + 1);
            }
            piece
        };
        Ok(fields.into_iter().enumerate().map(piece).collect())
    }

    fn fields_of_run(&self, node: Node, label: &str, run: usize) -> Result<Vec<Array>> {
        let cells = match node {
            Node::Cells(cells) if (1..=MAX_SPLIT).contains(&cells.len()) => cells,
            node => vec![node],
        };
        let mut arrays = Vec::new();
        for cell in cells {
            arrays.extend(self.frame(run).fit(into_array(cell, label)?, label)?);
        }
        Ok(arrays)
    }

    /// An input on the grids of `field`. It may be the same along some axes, or in all runs.
    pub fn input(&self, picked: Picked, field: &Piece) -> Result<Piece> {
        let picked = self.with_named_runs(picked)?;
        let (label, count) = (&picked.label, field.runs.len());
        let mut nodes = cells_as_runs(picked.nodes, count);
        if let [node] = &nodes[..] {
            nodes = vec![node.clone(); count];
        }
        check_run_count(label, nodes.len(), count)?;
        let spread = |(node, like): (Node, &Array)| {
            let frame = Frame { lengths: like.shape().into_iter().map(Some).collect(), ..self.frame(0) };
            frame.spread(into_array(node, label)?, label)
        };
        let runs = nodes.into_iter().zip(&field.runs).map(spread);
        Ok(Piece::new(label, Role::Input, picked.entry, runs.collect::<Result<_>>()?))
    }
}

fn cells_as_runs(nodes: Vec<Node>, run_count: usize) -> Vec<Node> {
    match &nodes[..] {
        [Node::Cells(cells)] if run_count > 1 && !cells.is_empty() => cells.clone(),
        _ => nodes,
    }
}

pub(super) fn check_run_count(label: &str, found: usize, expected: usize) -> Result<()> {
    if found == expected {
        return Ok(());
    }
    Err(Problem::Mismatch(format!(
        "there are {expected} runs, and {} holds {found}; mark its runs with [*], or choose \
         other --axes or --fields",
        quote(label)
    )))
}

impl Piece {
    fn new(label: &str, role: Role, entry: usize, runs: Vec<Array>) -> Piece {
        let variable = Variable {
            name: names::member(super::index::split(label).0).to_owned(),
            label: label.to_owned(),
            role,
        };
        let draft = Draft { variable, chosen: false };
        Piece { draft, entry, runs }
    }

    /// Whether its first run only repeats an axis's coordinates, as a mesh grid does.
    pub fn repeats_axis(&self, axes: &[AxisData]) -> bool {
        // What cannot be read is reported when the field is.
        let repeats = |position, values| {
            self.runs[0].size() > 0 && self.runs[0].repeats(position, values).unwrap_or(false)
        };
        axes.iter()
            .enumerate()
            .any(|(position, axis)| axis.listed(0).is_some_and(|values| repeats(position, values)))
    }

    /// Whether it is the same part of the same array as another.
    pub fn is_same(&self, other: &Piece) -> bool {
        self.runs[0].is_same(&other.runs[0])
    }
}
