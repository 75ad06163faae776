//! Tables with one column of readings, and another that says which variable each is.

use crate::error::{Problem, Result, list, quote};
use crate::names;
use crate::selection::Request;
use crate::table::{Column, Data, Table};

/// Gives each variable a column of its own, which is missing in the others' rows.
pub(super) fn spread(mut table: Table, request: &Request, notes: &mut Vec<String>) -> Result<Table> {
    let is_usual = |column: &Column| {
        column.label.eq_ignore_ascii_case("variable") && matches!(column.data, Data::Text(_))
    };
    let names = match (&request.variable_column, table.columns.iter().position(is_usual)) {
        (Some(name), _) => table.named(name)?,
        (None, Some(column)) => column,
        (None, None) => return Ok(table),
    };
    let label = table.columns[names].label.clone();
    let others = request.named_axes().chain(&request.run_column).chain(&request.replicate_column);
    let others = others.chain(request.inputs.iter().map(|item| &item.source));
    let others: Vec<_> = others.filter_map(|name| table.find(name).ok()?).chain([names]).collect();
    let holds_readings = |&i: &usize| {
        let Column { label, data, .. } = &table.columns[i];
        let has_role =
            names::axis_named(label).is_some() || names::names_run(label) || names::names_replicate(label);
        matches!(data, Data::Numbers(_) | Data::Faulty { .. })
            && !has_role
            && !names::names_row(label)
            && !others.contains(&i)
    };
    let candidates: Vec<_> = (0..table.columns.len()).filter(holds_readings).collect();
    let named_value = candidates.iter().find(|&&i| table.columns[i].label.eq_ignore_ascii_case("value"));
    let ((Some(&readings), _) | (None, &[readings])) = (named_value, &candidates[..]) else {
        let reason = format!(
            "beside it there must be one column of readings, or one named `value`; the file holds {}",
            table.labels()
        );
        return Err(Problem::selection(label, reason));
    };
    let (values, groups) = (table.columns[readings].numbers()?, table.columns[names].groups()?);
    if groups.count > epde_data::MAX_VARIABLES {
        return Err(epde_data::DataError::TooManyVariables(groups.count).into());
    }
    let mut spread = Vec::new();
    for rows in groups.split(0..table.len) {
        let mut own = vec![f64::NAN; table.len];
        rows.iter().for_each(|&row| own[row] = values[row]);
        let column = &table.columns[names];
        let name = if let Data::Text(_) = column.data {
            column.text(rows[0])
        } else {
            format!("{label} {}", column.text(rows[0]))
        };
        spread.push(Column::new(name, Data::Numbers(own)));
    }
    notes.push(format!(
        "{} names the variables {}",
        quote(&label),
        list(spread.iter().map(|column| quote(&column.label)))
    ));
    table.columns.remove(names.max(readings));
    table.columns.remove(names.min(readings));
    table.columns.extend(spread);
    Ok(table)
}
