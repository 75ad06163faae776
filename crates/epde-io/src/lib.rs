//! Reads datasets from files. `docs/input-formats.md` is the manual.
//!
//! Each file passes three stages: `format` decodes its bytes into named arrays or rows of cells,
//! `table` finds the columns in such rows, and `resolve` applies the [`Selection`] to get runs. An array is
//! only a view until the last stage, so no more than the selection is read.

mod array;
mod contents;
mod error;
mod format;
mod limits;
mod load;
mod memory;
mod names;
mod node;
mod resolve;
mod selection;
mod store;
mod syntax;
mod table;
mod time;
mod write;

pub use error::{Problem, ReadError};
pub use limits::MAX_FILE_BYTES;
pub use load::{Loaded, Source, load, load_bytes, load_sources};
pub use memory::{Member, MemberValues};
pub use selection::{Selection, split_list};
pub use write::{to_csv, to_npz};
