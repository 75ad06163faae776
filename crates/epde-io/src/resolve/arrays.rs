//! Runs from a file of named arrays.

use epde_data::{DataError, MAX_VARIABLES};

use super::assemble::assemble;
use super::axes;
use super::index::{self, Picked};
use super::part::Part;
use super::pieces::{Cutter, Piece, check_run_count};
use crate::error::{Problem, Result, list, quote};
use crate::names::{self, Draft};
use crate::node::{Entry, Node, describe_all};
use crate::selection::{Item, Request};

pub(super) fn resolve(entries: Vec<Entry>, request: &Request, notes: &mut Vec<String>) -> Result<Part> {
    if entries.iter().all(|entry| entry.node.size() == 0) {
        return Err(match entries.len() {
            0 => Problem::Empty("the file holds no arrays"),
            _ => Problem::Unsupported(format!(
                "the file holds no numbers, only {}; save numeric arrays",
                describe_all(&entries)
            )),
        });
    }
    if let Some(column) = [&request.run_column, &request.replicate_column, &request.variable_column]
        .into_iter()
        .flatten()
        .next()
    {
        let reason = "only a table has columns of labels; mark the runs of an array with [*]";
        return Err(Problem::selection(column, reason));
    }
    let axes = axes::find(&entries, request)?;
    let cutter = Cutter { axes: &axes, stated: !request.axes.is_empty() };
    let pieces = variables(&entries, &cutter, request, notes)?;
    drop(entries);
    notes.extend(
        axes.iter()
            .filter_map(|axis| names::axis_note(axis.axis, axis.label.as_deref()?, axis.unit.as_ref())),
    );
    assemble(&axes, pieces, request, notes)
}

fn variables(
    entries: &[Entry],
    cutter: &Cutter,
    request: &Request,
    notes: &mut Vec<String>,
) -> Result<Vec<Piece>> {
    let pick = |item: &Item| {
        index::pick(entries, &item.source)?.ok_or_else(|| index::not_found(entries, &item.source))
    };
    let inputs: Vec<_> = request.inputs.iter().map(pick).collect::<Result<_>>()?;
    // Names that the file lacks, as in `--fields u,v`, name the parts of its only array.
    let is_new_name = |item: &Item| {
        item.name.is_none()
            && !item.source.ends_with(']')
            && matches!(index::pick(entries, &item.source), Ok(None))
    };
    let inferred = request.fields.iter().all(is_new_name);
    let mut fields = Vec::new();
    if inferred {
        fields = all_fields(entries, cutter, &inputs, notes)?;
    } else {
        for item in &request.fields {
            let mut pieces = cutter.fields(pick(item)?)?;
            name_as_asked(&mut pieces, item)?;
            fields.extend(pieces);
        }
    }
    let mut input_pieces = Vec::new();
    for (picked, item) in inputs.into_iter().zip(&request.inputs) {
        let mut piece = [cutter.input(picked, &fields[0])?];
        name_as_asked(&mut piece, item)?;
        input_pieces.extend(piece);
    }
    if inferred {
        fields.retain(|field| !input_pieces.iter().any(|input| input.is_same(field)));
        name_inferred(&mut fields, entries, &request.fields)?;
    }
    fields.extend(input_pieces);
    for piece in &fields {
        check_run_count(&piece.draft.variable.label, piece.runs.len(), fields[0].runs.len())?;
    }
    Ok(fields)
}

/// Every array that fits the axes and is neither an axis nor an input. There is at least one.
fn all_fields(
    entries: &[Entry],
    cutter: &Cutter,
    inputs: &[Picked],
    notes: &mut Vec<String>,
) -> Result<Vec<Piece>> {
    let whole_inputs = inputs.iter().filter(|input| !input.label.ends_with(']'));
    let axes = cutter.axes.iter().filter_map(|axis| axis.entry);
    let used: Vec<_> = whole_inputs.map(|input| input.entry).chain(axes).collect();
    let (mut fields, mut misfits) = (Vec::new(), Vec::new());
    for (i, entry) in entries.iter().enumerate() {
        if used.contains(&i) || entry.node.size() <= 1 || entry.node.is_auxiliary() {
            continue;
        }
        match cutter.fields(Picked::whole(entries, i)) {
            Ok(pieces) => fields.extend(pieces.into_iter().filter(|p| !p.repeats_axis(cutter.axes))),
            Err(problem @ Problem::Ambiguous(_)) => return Err(problem),
            Err(problem) => misfits.push((entry, problem)),
        }
        if fields.len() > MAX_VARIABLES {
            return Err(DataError::TooManyVariables(fields.len()).into());
        }
    }
    // A misfit about as large as a field is a field of the wrong length, not a setting.
    let field_size = |field: &Piece| field.runs.iter().map(|run| run.size()).sum();
    let field_size: usize = fields.first().map_or(0, field_size);
    misfits.sort_by_key(|(entry, _)| entry.node.size());
    let of_other_runs = |entry: &Entry| matches!(&entry.node, Node::Cells(cells) if cutter.run_count() > 1 && cells.len() != cutter.run_count());
    let is_field = |entry: &Entry| {
        fields.is_empty() || (4 * entry.node.size() > 3 * field_size && !of_other_runs(entry))
    };
    if let Some((_, problem)) = misfits.pop_if(|(entry, _)| is_field(entry)) {
        return Err(problem);
    }
    if fields.is_empty() {
        let holds = describe_all(entries);
        return Err(Problem::Mismatch(format!(
            "no array is left to be a field; the file holds {holds}. If it holds the coordinates \
             for another file, pass it as --axes t=FILE"
        )));
    }
    if !misfits.is_empty() {
        let left_out = describe_all(misfits.iter().map(|(entry, _)| *entry));
        notes.push(format!("arrays that do not fit the axes are left out: {left_out}"));
    }
    Ok(fields)
}

fn name_as_asked(pieces: &mut [Piece], item: &Item) -> Result<()> {
    match (&item.name, pieces) {
        (Some(name), [piece]) => choose(&mut piece.draft, name),
        (Some(name), pieces) => {
            let reason = format!(
                "it holds {} arrays that fit the axes; pick one with a subscript such as [0] or \
                 [:,0], or make them runs with [*] or [:,*]",
                pieces.len()
            );
            return Err(Problem::selection(format!("{name}={}", item.source), reason));
        }
        (None, _) => {}
    }
    Ok(())
}

fn choose(draft: &mut Draft, name: &str) {
    name.clone_into(&mut draft.variable.name);
    draft.chosen = true;
}

/// Names the fields of a file's only array: as the items say, or else `u`, `v` and `w`.
fn name_inferred(fields: &mut [Piece], entries: &[Entry], items: &[Item]) -> Result<()> {
    let count = fields.len();
    let one_array = fields.iter().all(|field| field.entry == fields[0].entry);
    if let Some(item) = items.first() {
        if !one_array {
            return Err(index::not_found(entries, &item.source));
        } else if items.len() != count {
            let labels = list(fields.iter().map(|field| quote(&field.draft.variable.label)));
            let reason = format!(
                "no array has that name, and the file's fields are {labels}; give one name for each, or use subscripts"
            );
            return Err(Problem::selection(&item.source, reason));
        }
        fields.iter_mut().zip(items).for_each(|(field, item)| choose(&mut field.draft, &item.source));
    } else if one_array {
        for (i, field) in fields.iter_mut().enumerate() {
            let name = &mut field.draft.variable.name;
            *name = match count {
                1 => names::lone_name(names::member(&entries[field.entry].name)).to_owned(),
                2 | 3 => ["u", "v", "w"][i].to_owned(),
                _ => format!("u{}", i + 1),
            };
        }
    }
    Ok(())
}
