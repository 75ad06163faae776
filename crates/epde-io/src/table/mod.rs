//! From rows of text cells to labelled columns.

mod cells;
mod column;
mod layout;
mod number;
mod read;
mod sheet;

pub(crate) use column::{Column, Data, Groups, Table, example};
pub(crate) use read::{read, text_column};
pub(crate) use sheet::{Cell, MAX_CELLS, Sheet};
