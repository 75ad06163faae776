//! What a file holds, before any selection.

use crate::array::Array;
use crate::error::{Problem, Result};
use crate::node::{Entry, Node};
use crate::table::{self, Data, Sheet, Table};

pub(crate) enum Contents {
    Table(Table),
    Arrays(Vec<Entry>),
}

impl From<Node> for Contents {
    fn from(node: Node) -> Contents {
        Contents::Arrays(node.into_entries())
    }
}

impl Contents {
    /// Rows of cells are a table, or a bare matrix if they have no header and hold only numbers.
    pub fn of_sheet(sheet: &Sheet, notes: &mut Vec<String>) -> Result<Contents> {
        let (table, has_header) = table::read(sheet, notes)?;
        let mut data = table.columns.iter().map(|column| &column.data);
        if has_header || !data.all(|data| matches!(data, Data::Numbers(_) | Data::Faulty { .. })) {
            return Ok(Contents::Table(table));
        }
        let mut numbers = Vec::with_capacity(table.len * table.columns.len());
        for column in &table.columns {
            numbers.extend(column.numbers()?);
        }
        let array = Array::from_columns(&[table.len, table.columns.len()], numbers, None);
        Ok(Node::Array(array.ok_or(Problem::Empty("the file has no rows of numbers"))?).into())
    }
}
