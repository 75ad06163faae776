//! Why files could not be read.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use epde_data::{DataError, MAX_VALUES};

pub(crate) type Result<T, E = Problem> = std::result::Result<T, E>;

/// How many items a message lists before it counts the rest.
const LISTED: usize = 12;
/// How many characters of a cell a message quotes.
const QUOTED: usize = 40;

/// A problem, and the files that have it.
#[derive(Debug, thiserror::Error)]
pub struct ReadError {
    /// The file at fault; all of them if the fault is in the whole, and none if in the selection.
    pub files: Vec<PathBuf>,
    /// What is wrong.
    pub problem: Problem,
}

impl Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.files.is_empty() {
            write!(f, "{}: ", list(self.files.iter().map(|p| display_name(p))))?;
        }
        self.problem.fmt(f)
    }
}

/// What is wrong with a file or a selection. Each message names the cause and the fix.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields of a variant make up its message")]
pub enum Problem {
    /// The system could not read the file.
    #[error("cannot read the file: {0}")]
    Io(std::io::Error),
    /// The file has no bytes, or no samples.
    #[error("{0}; check that it was saved in full")]
    Empty(&'static str),
    /// The bytes break the rules of their format.
    #[error("the {format} file is truncated or damaged ({detail}); save or copy it again")]
    Damaged { format: &'static str, detail: String },
    /// The format, or the type of an array, has no reader.
    #[error("{0}")]
    Unsupported(String),
    /// The file is past a limit.
    #[error("the file holds more than the limit of {limit} {what}; save a smaller part of it")]
    TooLarge { limit: usize, what: &'static str },
    /// So many values are selected, which is past the limit.
    #[error(
        "the selection holds {0} values, and the limit is {MAX_VALUES}; select less, as with \
         --trajectories 0, --between t=0:1 or --fields"
    )]
    TooMuchSelected(usize),
    /// A line of a table cannot be read.
    #[error("line {line}: {reason}")]
    Line { line: usize, reason: String },
    /// An item of the selection is malformed, or does not apply.
    #[error("cannot select `{item}`: {reason}")]
    Selection { item: String, reason: String },
    /// The file can be read in several ways, and the selection must say which.
    #[error("{0}")]
    Ambiguous(String),
    /// Lengths, or the contents of several files, disagree.
    #[error("{0}")]
    Mismatch(String),
    /// Two samples have the same coordinates.
    #[error("{point} is repeated, at {places}; {fix}")]
    Repeated { point: String, places: String, fix: &'static str },
    /// The samples make no dataset.
    #[error(transparent)]
    Data(#[from] DataError),
}

impl Problem {
    pub(crate) fn in_files(self, files: &[&Path]) -> ReadError {
        ReadError { files: files.iter().map(PathBuf::from).collect(), problem: self }
    }

    pub(crate) fn damaged(format: &'static str, detail: impl Display) -> Problem {
        let detail = detail.to_string();
        Problem::Damaged { format, detail }
    }

    pub(crate) fn selection(item: impl Display, reason: impl Display) -> Problem {
        let (item, reason) = (item.to_string(), reason.to_string());
        Problem::Selection { item, reason }
    }
}

pub(crate) fn display_name(path: &Path) -> String {
    if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() }
}

/// The items with commas between them, cut short if they are many.
pub(crate) fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<_> = (items.by_ref().take(LISTED)).map(|item| item.to_string()).collect();
    match items.count() {
        0 => {}
        rest => shown.push(format!("and {rest} more")),
    }
    shown.join(", ")
}

/// Text from a file in backticks, cut short and without control characters.
pub(crate) fn quote(text: &str) -> String {
    let printable = |c: char| if c.is_control() { ' ' } else { c };
    let shown: String = text.chars().take(QUOTED).map(printable).collect();
    let cut = text.chars().nth(QUOTED).map_or("", |_| "...");
    format!("`{shown}{cut}`")
}
