//! Reading datasets from files. `docs/input-formats.md` is the manual.
//!
//! Each file passes three stages: `format` decodes its bytes into named arrays or rows of cells,
//! `table` finds the columns in such rows, and `resolve` applies the [`Selection`] to get runs.

mod contents;
mod error;
mod format;
mod memory;
mod names;
mod resolve;
mod selection;
mod table;
mod write;

use std::path::{Path, PathBuf};

pub use error::{Problem, ReadError};
pub use format::MAX_FILE_BYTES;
pub use memory::{Member, MemberValues};
pub use selection::{Selection, split_list};
pub use write::{to_csv, to_npz};

use epde_data::order_by;
use epde_data::{DataError, Dataset, Run};
use error::Result;
use resolve::Part;
use selection::Request;

/// A dataset, and how its files were understood.
#[derive(Clone, Debug)]
pub struct Loaded {
    /// The runs of all files, in order.
    pub dataset: Dataset,
    /// What was dropped, sorted, renamed or assumed: one line each, for the user to see.
    pub notes: Vec<String>,
}

/// Where one or more runs come from.
#[derive(Clone, Debug)]
pub enum Source {
    /// A file. The path `-` is standard input.
    File(PathBuf),
    /// What stands for it in messages, and a file's bytes.
    Bytes(String, Vec<u8>),
    /// What stands for it in messages, and arrays or columns in memory.
    Members(String, Vec<Member>),
}

impl Source {
    fn path(&self) -> PathBuf {
        match self {
            Self::File(path) => path.clone(),
            Self::Bytes(name, _) | Self::Members(name, _) => name.into(),
        }
    }

    fn contents(self, notes: &mut Vec<String>) -> Result<contents::Contents> {
        match self {
            Self::File(path) => format::decode(&path, format::read_bytes(&path)?, notes),
            Self::Bytes(name, bytes) => format::decode(Path::new(&name), bytes, notes),
            Self::Members(_, members) => memory::contents(members, notes),
        }
    }
}

/// Reads files as runs of one system. The path `-` is standard input.
pub fn load(paths: &[PathBuf], selection: &Selection) -> Result<Loaded, ReadError> {
    load_sources(paths.iter().cloned().map(Source::File).collect(), selection)
}

/// Reads a file's bytes from memory. `name` stands for the file in messages.
pub fn load_bytes(name: &str, bytes: Vec<u8>, selection: &Selection) -> Result<Loaded, ReadError> {
    load_sources(vec![Source::Bytes(name.to_owned(), bytes)], selection)
}

/// Reads sources of any kind as runs of one system.
pub fn load_sources(sources: Vec<Source>, selection: &Selection) -> Result<Loaded, ReadError> {
    let request = Request::parse(selection).map_err(|problem| problem.in_files(&[]))?;
    let paths: Vec<PathBuf> = sources.iter().map(Source::path).collect();
    let (paths, mut notes): (Vec<&Path>, _) = (paths.iter().map(PathBuf::as_path).collect(), Vec::new());
    let mut whole: Option<Part> = None;
    for (&path, source) in paths.iter().zip(sources) {
        let mut file_notes = Vec::new();
        let part = source
            .contents(&mut file_notes)
            .and_then(|contents| resolve::resolve(contents, &request, &mut file_notes))
            .and_then(|part| append(whole.take(), part));
        whole = Some(part.map_err(|problem| problem.in_files(&[path]))?);
        file_notes.dedup();
        let file = error::display_name(path);
        notes.extend(file_notes.iter().map(|note| format!("{file}: {note}")));
    }
    let dataset = whole
        .ok_or(DataError::Nothing("file"))
        .and_then(|part| Dataset::new(part.axes, part.variables, part.runs))
        .map_err(|error| Problem::from(error).in_files(&paths))?;
    Ok(Loaded { dataset, notes })
}

/// Adds a file's runs to those of the files before it, matching variables by name.
fn append(whole: Option<Part>, part: Part) -> Result<Part> {
    let axis_order = order_by(&part.axes, |&axis| axis);
    let axes: Vec<_> = axis_order.iter().map(|&i| part.axes[i]).collect();
    let mut whole = whole.unwrap_or_else(|| Part {
        axes: axes.clone(),
        variables: part.variables.clone(),
        runs: Vec::new(),
        time_unit: part.time_unit,
    });
    let position = |name: &str| part.variables.iter().position(|v| v.name == name);
    let variable_order: Vec<_> = (whole.variables.iter()).filter_map(|v| position(&v.name)).collect();
    let same_variables = [variable_order.len(), part.variables.len()] == [whole.variables.len(); 2];
    if axes != whole.axes || !same_variables || part.time_unit != whole.time_unit {
        return Err(Problem::Mismatch(format!(
            "it holds {part}, but the first file holds {whole}; several files are runs of one \
             system, so select what they share with --axes and --fields"
        )));
    }
    let reorder = |run: Run| run.reordered(&axis_order, &variable_order);
    whole.runs.extend(part.runs.into_iter().map(reorder));
    epde_data::check_outline(&whole.axes, &whole.variables, &whole.runs)?;
    Ok(whole)
}
