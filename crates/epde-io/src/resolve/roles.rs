//! Decides which columns of a table are the axes, the labels of runs and replicates, and the variables.

use epde_data::{Axis, Role};

use super::axes::AxisData;
use super::clocks::{self, Clocks};
use crate::error::{Problem, Result, list, quote};
use crate::names::{self, CAPITAL_RANK, DATES_RANK, Draft};
use crate::selection::{AxisSource, Item, Request};
use crate::syntax::Spacing;
use crate::table::{Column, Data, Table, example};

/// Where a table's rows get a coordinate.
pub(super) enum Coordinate {
    Column(usize),
    /// Even steps or another file, with a value for each row of a run.
    Outside(AxisData),
}

pub(super) struct Roles {
    pub axes: Vec<(Axis, Coordinate)>,
    pub run: Option<usize>,
    pub replicate: Option<usize>,
    pub variables: Vec<Variable>,
    /// The columns that the user has not called a field, and that place no row.
    pub suspects: Vec<usize>,
}

pub(super) struct Variable {
    pub draft: Draft,
    /// Several are replicates side by side.
    pub sources: Vec<Source>,
}

pub(super) struct Source {
    pub column: usize,
    /// The column of its own times.
    pub clock: Option<usize>,
}

struct Chooser<'a> {
    table: &'a Table,
    request: &'a Request,
    /// Whether each column has a role.
    taken: Vec<bool>,
    clocks: Option<Clocks>,
}

pub(super) fn assign(table: &Table, request: &Request, notes: &mut Vec<String>) -> Result<Roles> {
    let seeks_time =
        request.step.is_none() && matches!(request.axes[..], [] | [(Axis::T, AxisSource::Usual)]);
    let clocks = clocks::find(table).filter(|_| seeks_time);
    let mut chooser = Chooser { table, request, taken: vec![false; table.columns.len()], clocks };
    let mut variables = Vec::new();
    request.items().try_for_each(|item| chooser.add_item(item, &mut variables))?;
    let mut stated = |name: &Option<String>| name.as_deref().map(|name| chooser.named(name)).transpose();
    let (run, replicate) = (stated(&request.run_column)?, stated(&request.replicate_column)?);
    let mut axes = match chooser.take_clocks(&variables).filter(|_| seeks_time) {
        Some(first) => vec![(Axis::T, Coordinate::Column(first))],
        None => request
            .axes
            .iter()
            .map(|(axis, source)| Ok((*axis, chooser.axis(*axis, source, notes)?)))
            .collect::<Result<_>>()?,
    };
    let run_rank = |label: &str| names::names_run(label).then(|| usize::from(names::names_replicate(label)));
    let run = chooser.label_column(run, "run", run_rank)?;
    let replicate =
        chooser.label_column(replicate, "replicate", |label| names::names_replicate(label).then_some(0))?;
    if axes.is_empty() {
        axes = chooser.infer_axes(run, notes)?;
    }
    let has_clocks =
        variables.iter().flat_map(|variable| &variable.sources).any(|source| source.clock.is_some());
    if has_clocks && !axes.iter().any(|axis| matches!(axis, (Axis::T, Coordinate::Column(_)))) {
        return Err(Problem::selection(
            "@",
            "where a variable has times of its own, the axis t must be a column too",
        ));
    }
    let inputs = variables.iter().filter(|variable| variable.draft.variable.role == Role::Input);
    let suspects = chooser.free().chain(inputs.map(|input| input.sources[0].column)).collect();
    if request.fields.is_empty() {
        variables.splice(0..0, chooser.remaining_fields(notes)?);
    }
    Ok(Roles { axes, run, replicate, variables, suspects })
}

impl Chooser<'_> {
    fn free(&self) -> impl Iterator<Item = usize> {
        (0..self.taken.len()).filter(|&column| !self.taken[column])
    }

    fn take(&mut self, column: usize) -> usize {
        self.taken[column] = true;
        column
    }

    fn named(&mut self, name: &str) -> Result<usize> {
        match self.table.named(name)? {
            column if self.taken[column] => Err(Problem::selection(name, "it is selected twice")),
            column => Ok(self.take(column)),
        }
    }

    fn variable(&self, column: usize, name: &str, role: Role, chosen: bool) -> Variable {
        let variable = epde_data::Variable {
            name: name.to_owned(),
            label: self.table.columns[column].label.clone(),
            role,
        };
        let clock = self.clocks.as_ref().and_then(|clocks| clocks[column]);
        Variable { draft: Draft { variable, chosen }, sources: vec![Source { column, clock }] }
    }

    /// Items that give one name to several columns make them replicates.
    fn add_item(&mut self, item: &Item, variables: &mut Vec<Variable>) -> Result<()> {
        let (source, clock) = match item.source.rsplit_once('@') {
            Some((source, clock)) if self.table.find(&item.source)?.is_none() => {
                (source.trim(), Some(self.table.named(clock.trim())?))
            }
            _ => (item.source.as_str(), None),
        };
        let column = self.named(source)?;
        let mut own =
            self.variable(column, item.name.as_deref().unwrap_or(source), item.role, item.name.is_some());
        own.sources[0].clock = clock.or(own.sources[0].clock);
        let is_same = |other: &&mut Variable| {
            let Draft { variable, chosen } = &other.draft;
            *chosen && item.name.as_ref() == Some(&variable.name) && variable.role == item.role
        };
        match variables.iter_mut().find(is_same) {
            Some(same) => same.sources.extend(own.sources),
            None => variables.push(own),
        }
        Ok(())
    }

    /// Sets aside the columns of own times. If no variable needs others, the first stands for the axis.
    fn take_clocks(&mut self, variables: &[Variable]) -> Option<usize> {
        let stated = || variables.iter().flat_map(|variable| &variable.sources).map(|source| source.clock);
        let all: Vec<_> = stated().chain(self.clocks.iter().flatten().copied()).flatten().collect();
        let is_timed = |column: usize| {
            self.clocks.as_ref().is_some_and(|clocks| clocks[column].is_some() || all.contains(&column))
                || names::names_run(&self.table.columns[column].label)
                || unfit_as_field(&self.table.columns[column]).is_some()
        };
        let suffice = stated().all(|clock| clock.is_some())
            && (!self.request.fields.is_empty() || self.free().all(is_timed));
        all.iter().for_each(|&column| self.taken[column] = true);
        all.first().copied().filter(|_| suffice)
    }

    /// How well a column suits an axis. Dates are a time whatever their name.
    fn rank(&self, column: usize, axis: Axis) -> Option<usize> {
        let own = &self.table.columns[column];
        let rank = if own.axis == Some(axis) {
            Some(0)
        } else {
            names::axis_rank(self.table.own_name(column), axis)
        };
        let is_time = axis == Axis::T
            && (matches!(own.data, Data::Instants { .. })
                || own.unit.as_ref().is_some_and(|unit| unit.is_counted));
        if is_time { Some(rank.unwrap_or(usize::MAX).min(DATES_RANK)) } else { rank }
    }

    /// The free column with one of the axis's usual names.
    fn usual(&self, axis: Axis) -> Result<Option<usize>> {
        let rank = |column: usize| self.rank(column, axis).filter(|_| !self.taken[column]);
        names::find_axis(
            self.table.columns.iter().enumerate().map(|(i, column)| (&*column.label, rank(i))),
            axis,
        )
    }

    fn no_axis(&self, axis: Axis) -> Problem {
        let even = if axis == Axis::T { "--rate or --step".to_owned() } else { format!("{axis}=START:END") };
        Problem::Ambiguous(format!(
            "nothing is named as the axis {axis}; the file holds {}. Pass --axes {axis}=NAME, or {even} for evenly spaced rows",
            self.table.labels()
        ))
    }

    fn axis(&mut self, axis: Axis, source: &AxisSource, notes: &mut Vec<String>) -> Result<Coordinate> {
        let column = match (source, self.request.step) {
            (AxisSource::Usual, Some(step)) if axis == Axis::T => {
                if let Some(column) =
                    self.usual(axis)?.filter(|&column| self.rank(column, axis) < Some(CAPITAL_RANK))
                {
                    self.take(column);
                    notes.push(format!(
                        "the step replaces the times in {}",
                        quote(&self.table.columns[column].label)
                    ));
                }
                return Ok(Coordinate::Outside(AxisData::even(axis, Spacing::Steps(0.0, step))));
            }
            (AxisSource::Even(spacing), _) => return Ok(Coordinate::Outside(AxisData::even(axis, *spacing))),
            (AxisSource::Usual, _) => self.usual(axis)?.ok_or_else(|| self.no_axis(axis))?,
            (AxisSource::Named(name), _) => {
                if self.table.find(name)?.is_none()
                    && let Some(data) = AxisData::from_file(axis, name, self.request)?
                {
                    return Ok(Coordinate::Outside(data));
                }
                self.named(name)?
            }
        };
        Ok(Coordinate::Column(self.take(column)))
    }

    /// The stated column, or else the free one with the best name whose values recur.
    fn label_column(
        &mut self,
        stated: Option<usize>,
        word: &str,
        rank: impl Fn(&str) -> Option<usize>,
    ) -> Result<Option<usize>> {
        if stated.is_some() {
            return Ok(stated);
        }
        let columns = self.table.columns.iter().zip(&self.taken);
        let ranked = columns.map(|(column, &taken)| {
            (&*column.label, rank(&column.label).filter(|_| !taken && column.recurs(1)))
        });
        let column =
            names::best(ranked, &format!("the {word}'s name"), &format!("choose with --axes t,{word}=NAME"))?;
        Ok(column.map(|column| self.take(column)))
    }

    /// The first axis by its name. `x`, `y` and `z` are more axes only in long form, where their values and the
    /// first axis's recur; in a series they are fields.
    fn infer_axes(&mut self, run: Option<usize>, notes: &mut Vec<String>) -> Result<Vec<(Axis, Coordinate)>> {
        if self.request.step.is_some() {
            return Ok(vec![(Axis::T, self.axis(Axis::T, &AxisSource::Usual, notes)?)]);
        }
        let columns = &self.table.columns;
        let levels = |column: usize| columns[column].groups().map_or(1, |groups| groups.count);
        let is_ordered = |&column: &usize| match &columns[column].data {
            Data::Numbers(numbers) => {
                numbers.is_sorted() || numbers.iter().rev().is_sorted() || columns[column].recurs(1)
            }
            _ => true,
        };
        let (first_axis, first) = match self.usual(Axis::T)? {
            Some(column) => (Axis::T, column),
            None => (Axis::X, self.usual(Axis::X)?.filter(is_ordered).ok_or_else(|| self.no_axis(Axis::T))?),
        };
        let mut axes = vec![(first_axis, Coordinate::Column(self.take(first)))];
        let (runs, fields_stated) = (run.map_or(1, levels), !self.request.fields.is_empty());
        for axis in Axis::ALL.into_iter().filter(|&axis| axis > first_axis && columns[first].recurs(runs)) {
            let Some(column) = self.usual(axis)?.filter(|_| fields_stated || self.free().count() > 1) else {
                continue;
            };
            // Times also recur in a series with replicates, whose fields may be named as axes are.
            let is_field = |other: usize| {
                names::axis_named(self.table.own_name(other)).is_none()
                    && unfit_as_field(&columns[other]).is_none()
            };
            let seems_axis =
                self.rank(column, axis) < Some(CAPITAL_RANK) && (fields_stated || self.free().any(is_field));
            if columns[column].recurs(runs)
                && (seems_axis || levels(first) * levels(column) * runs <= 2 * self.table.len)
            {
                axes.push((axis, Coordinate::Column(self.take(column))));
            } else if seems_axis && !fields_stated && axes.len() == 1 {
                return Err(Problem::Ambiguous(format!(
                    "{first_axis} is repeated, so {} may be the place of each reading or a field with replicates; pass --axes {first_axis},{axis} or --axes {first_axis}",
                    quote(&columns[column].label)
                )));
            }
        }
        Ok(axes)
    }

    fn remaining_fields(&self, notes: &mut Vec<String>) -> Result<Vec<Variable>> {
        let (mut fields, mut left_out) = (Vec::new(), Vec::new());
        for column in self.free() {
            match unfit_as_field(&self.table.columns[column]) {
                Some(reason) => {
                    left_out.push(format!("{} ({reason})", quote(&self.table.columns[column].label)))
                }
                None => fields.push(self.variable(column, self.table.own_name(column), Role::Field, false)),
            }
        }
        if let ([lone], None) = (&mut fields[..], &self.table.lines) {
            lone.draft.variable.name = names::lone_name(&lone.draft.variable.name).to_owned();
        }
        let left_out = (!left_out.is_empty()).then(|| format!("columns are left out: {}", list(left_out)));
        if fields.is_empty() {
            let detail = left_out.unwrap_or_else(|| format!("the file holds only {}", self.table.labels()));
            return Err(Problem::Mismatch(format!(
                "no column is left to be a field; {detail}; add one of plain numbers"
            )));
        }
        notes.extend(left_out);
        Ok(fields)
    }
}

fn unfit_as_field(column: &Column) -> Option<String> {
    let counts_rows = |numbers: &[f64]| numbers.windows(2).all(|pair| pair[1] - pair[0] == 1.0);
    match &column.data {
        _ if column.is_auxiliary => Some("it describes or repeats another".to_owned()),
        Data::Text(cells) => Some(format!("text such as {}", example(cells))),
        Data::Instants { .. } => Some("dates or times".to_owned()),
        Data::Numbers(numbers) if numbers.iter().all(|v| v.is_nan()) => Some("no values".to_owned()),
        Data::Numbers(numbers) if names::names_row(&column.label) && counts_rows(numbers) => {
            Some("row numbers".to_owned())
        }
        Data::Numbers(_) | Data::Faulty { .. } => None,
    }
}
