//! From sources to one dataset.

use std::path::{Path, PathBuf};

use epde_data::{DataError, Dataset};

use crate::contents::Contents;
use crate::error::{Problem, ReadError, Result, display_name};
use crate::format::{self, Bytes};
use crate::memory::{self, Member};
use crate::resolve::{self, Part};
use crate::selection::{Request, Selection};
use crate::syntax::Interval;

/// A dataset, and how its files were understood.
#[derive(Clone, Debug)]
pub struct Loaded {
    /// The runs of all files, in order.
    pub dataset: Dataset,
    /// What was dropped, sorted, renamed or assumed: one line each, for the user to see.
    pub notes: Vec<String>,
}

impl Loaded {
    /// Keeps the samples within these items of [`Selection::between`], and the runs that have any.
    pub fn between(&self, items: &[String]) -> Result<Loaded, ReadError> {
        let (mut kept, mut notes) = (None, self.notes.clone());
        for item in items {
            let Interval { axis, bounds } = Interval::parse(item).map_err(|problem| problem.in_files(&[]))?;
            let part = kept.as_ref().unwrap_or(&self.dataset).between(axis, bounds);
            kept = Some(part.map_err(|error| Problem::selection(item, error).in_files(&[]))?);
        }
        let dataset = kept.unwrap_or_else(|| self.dataset.clone());
        let (all, left) = (self.dataset.runs().len(), dataset.runs().len());
        if left < all {
            notes.push(format!(
                "{} of the {all} runs have no sample within {}",
                all - left,
                items.join(", ")
            ));
        }
        Ok(Loaded { dataset, notes })
    }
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

    fn contents(self, request: &Request, notes: &mut Vec<String>) -> Result<Contents> {
        match self {
            Self::File(path) => format::decode(&path, Bytes::open(&path)?, request.encoding, notes),
            Self::Bytes(name, bytes) => {
                format::decode(Path::new(&name), bytes.into(), request.encoding, notes)
            }
            Self::Members(_, members) => memory::contents(members),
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
    let mut request = Request::parse(selection).map_err(|problem| problem.in_files(&[]))?;
    let paths: Vec<PathBuf> = sources.iter().map(Source::path).collect();
    let (paths, mut notes): (Vec<&Path>, _) = (paths.iter().map(PathBuf::as_path).collect(), Vec::new());
    let mut whole: Option<Part> = None;
    for (&path, source) in paths.iter().zip(sources) {
        let mut file_notes = Vec::new();
        let part = source
            .contents(&request, &mut file_notes)
            .and_then(|contents| resolve::resolve(contents, &request, &mut file_notes))
            .and_then(|part| part.after(whole.take(), &mut file_notes))
            .map_err(|problem| problem.in_files(&[path]))?;
        request.time_unit = part.time_unit().cloned();
        whole = Some(part);
        let (file, mut seen) = (display_name(path), std::collections::HashSet::new());
        notes.extend(
            file_notes.iter().filter(|note| seen.insert(*note)).map(|note| format!("{file}: {note}")),
        );
    }
    let dataset = whole
        .ok_or(DataError::Nothing("file"))
        .and_then(|part| Dataset::new(part.axes, part.variables, part.runs))
        .map_err(|error| Problem::from(error).in_files(&paths))?;
    let loaded = Loaded { dataset, notes };
    if selection.between.is_empty() { Ok(loaded) } else { loaded.between(&selection.between) }
}
