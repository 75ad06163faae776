//! Variables on a grid, cut out of arrays and cells.

use super::axes::AxisData;
use super::fit::{Frame, MAX_SPLIT};
use super::index::{Picked, into_array};
use crate::contents::{Array, Node, Values};
use crate::error::{Problem, Result, quote};
use crate::names::{self, Draft};
use epde_data::{Role, Variable};

/// An imaginary part is rounding error if it stays below this share of the largest real part.
const NEGLIGIBLE: f64 = 1e-4;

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
        picked.with_runs_along(|name| names::names_run(name) && !is_axis(name))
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
            let shape = like.real.shape();
            let frame = Frame { lengths: shape.iter().copied().map(Some).collect(), ..self.frame(0) };
            let array = frame.spread(into_array(node, label)?, label)?;
            let fill = |values: Values| match values.broadcast(shape) {
                Some(filled) if values.shape() != shape => filled.to_shared(),
                _ => values,
            };
            Ok(array.map(fill))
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
        axes.iter().enumerate().any(|(position, axis)| {
            let lanes = self.runs[0].real.lanes(ndarray::Axis(position));
            let repeats = |values: &[f64]| lanes.into_iter().all(|lane| lane.iter().eq(values));
            axis.listed(0).is_some_and(repeats)
        })
    }

    /// Whether it is the same part of the same array as another.
    pub fn is_same(&self, other: &Piece) -> bool {
        self.runs[0].real.as_ptr() == other.runs[0].real.as_ptr()
    }

    /// The real variables in this one: its real part, and its imaginary part unless negligible.
    pub fn into_real(self, notes: &mut Vec<String>) -> Vec<(Draft, Vec<Values>)> {
        let is_complex = self.runs.iter().any(|array| array.imaginary.is_some());
        let parts = self.runs.into_iter().map(|array| (array.real, array.imaginary));
        let (real, imaginary): (Vec<_>, Vec<_>) = parts.unzip();
        if !is_complex {
            return vec![(self.draft, real)];
        }
        let or_zero =
            |(part, real): (Option<Values>, &Values)| part.unwrap_or_else(|| Values::zeros(real.shape()));
        let imaginary: Vec<_> = imaginary.into_iter().zip(&real).map(or_zero).collect();
        let largest = |runs: &[Values]| {
            (runs.iter()).fold(0.0, |max: f64, run| run.fold(max, |max, v| max.max(v.abs())))
        };
        let label = quote(&self.draft.variable.label);
        if largest(&imaginary) <= NEGLIGIBLE * largest(&real) {
            notes.push(format!("the imaginary part of {label} is negligible, and is dropped"));
            return vec![(self.draft, real)];
        }
        notes.push(format!("{label} is complex, and is split in two real variables"));
        let part = |suffix: &str, words: &str| {
            let mut draft = self.draft.clone();
            draft.variable.name += suffix;
            draft.variable.label += words;
            draft
        };
        vec![(part("_re", ", real part"), real), (part("_im", ", imaginary part"), imaginary)]
    }
}
