//! Decides which columns of a table are the axes, the labels of runs and replicates, and the variables.

use epde_data::{Axis, Role};

use super::chooser::{Chooser, Coordinate, unfit_as_field};
use super::clocks::{self, Clocks};
use crate::error::{Problem, Result, list, quote};
use crate::names::{self, Draft};
use crate::selection::{AxisSource, Item, Request};
use crate::table::Table;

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

/// Makes variables of columns.
struct Columns<'a> {
    table: &'a Table,
    clocks: Option<Clocks>,
}

pub(super) fn assign(table: &Table, request: &Request, notes: &mut Vec<String>) -> Result<Roles> {
    let seeks_time =
        request.step.is_none() && matches!(request.axes[..], [] | [(Axis::T, AxisSource::Usual)]);
    let columns = Columns { table, clocks: clocks::find(table).filter(|_| seeks_time) };
    let mut chooser = Chooser::new(table, request);
    let mut variables = Vec::new();
    request.items().try_for_each(|item| columns.add_item(&mut chooser, item, &mut variables))?;
    let mut stated = |name: &Option<String>| name.as_deref().map(|name| chooser.named(name)).transpose();
    let (run, replicate) = (stated(&request.run_column)?, stated(&request.replicate_column)?);
    let mut axes = match columns.take_clocks(&mut chooser, request, &variables).filter(|_| seeks_time) {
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
        variables.splice(0..0, columns.remaining_fields(&chooser, notes)?);
    }
    Ok(Roles { axes, run, replicate, variables, suspects })
}

impl Columns<'_> {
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
    fn add_item(&self, chooser: &mut Chooser, item: &Item, variables: &mut Vec<Variable>) -> Result<()> {
        let (source, clock) = match item.source.rsplit_once('@') {
            Some((source, clock)) if self.table.find(&item.source)?.is_none() => {
                (source.trim(), Some(self.table.named(clock.trim())?))
            }
            _ => (item.source.as_str(), None),
        };
        let column = chooser.named(source)?;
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
    fn take_clocks(&self, chooser: &mut Chooser, request: &Request, variables: &[Variable]) -> Option<usize> {
        let stated = || variables.iter().flat_map(|variable| &variable.sources).map(|source| source.clock);
        let all: Vec<_> = stated().chain(self.clocks.iter().flatten().copied()).flatten().collect();
        let is_timed = |column: usize| {
            self.clocks.as_ref().is_some_and(|clocks| clocks[column].is_some() || all.contains(&column))
                || names::names_run(&self.table.columns[column].label)
                || unfit_as_field(&self.table.columns[column]).is_some()
        };
        let suffice = stated().all(|clock| clock.is_some())
            && (!request.fields.is_empty() || chooser.free().all(is_timed));
        for &column in &all {
            chooser.take(column);
        }
        all.first().copied().filter(|_| suffice)
    }

    fn remaining_fields(&self, chooser: &Chooser, notes: &mut Vec<String>) -> Result<Vec<Variable>> {
        let (mut fields, mut left_out) = (Vec::new(), Vec::new());
        for column in chooser.free() {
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
