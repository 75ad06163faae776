//! Reads an experiment from its file, and explains what is wrong with one.

use std::path::{Path, PathBuf};

use super::{Experiment, reference};
use crate::{Error, Outcome};

/// How alike a mistyped name and a known one must be, by Jaro's measure, for a suggestion.
const LIKENESS: f64 = 0.75;

impl Experiment {
    /// Whether a path names an experiment, and not data: a TOML file, or the JSON of a result.
    pub fn is_file_name(path: &Path) -> bool {
        has_extension(path, "toml") || Outcome::is_file_name(path)
    }

    /// Reads a TOML file, or the settings in a result's JSON. Paths in it are taken relative to it.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let mut experiment = if Outcome::is_file_name(path) {
            Outcome::from_file(path)?.settings
        } else {
            read(path, Self::from_toml)?
        };
        let folder = path.parent().unwrap_or(path);
        experiment.data.map_paths(|file| Ok(folder.join(file)))?;
        experiment.output.dir = experiment.output.dir.map(|dir| folder.join(dir));
        experiment.forecast.file = experiment.forecast.file.map(|file| folder.join(file));
        Ok(experiment)
    }

    /// The experiment among the paths or in `config`, or else the default one. Any other paths are its data.
    pub fn of_paths(paths: Vec<PathBuf>, config: Option<PathBuf>) -> Result<Self, Error> {
        let (mut configs, files): (Vec<_>, Vec<_>) =
            paths.into_iter().partition(|path| Self::is_file_name(path));
        configs.extend(config);
        let mut experiment = match &configs[..] {
            [] => Self::default(),
            [path] => Self::from_file(path)?,
            [a, b, ..] => return Err(Error::TwoExperiments(a.clone(), b.clone())),
        };
        if !files.is_empty() {
            experiment.data.files = files;
        }
        Ok(experiment)
    }

    /// Parses TOML. An unknown key is an error, with a suggestion.
    pub fn from_toml(text: &str) -> Result<Self, Error> {
        toml::from_str(text).map_err(|error| {
            let hint = hint(error.message()).map(|hint| format!("\n{hint}")).unwrap_or_default();
            Error::Toml(format!("{}{hint}", error.to_string().trim_end()))
        })
    }
}

impl Outcome {
    /// Whether a path names the JSON of a result.
    pub fn is_file_name(path: &Path) -> bool {
        has_extension(path, "json")
    }

    /// Reads a `result.json`.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        read(path.as_ref(), Self::from_json)
    }
}

fn read<T>(path: &Path, parse: fn(&str) -> Result<T, Error>) -> Result<T, Error> {
    let text =
        std::fs::read_to_string(path).map_err(|source| Error::Read { path: path.to_owned(), source })?;
    parse(&text).map_err(|error| Error::InFile { path: path.to_owned(), source: Box::new(error) })
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// A suggestion for serde's "unknown field `a`, expected `b` or `c`", and the same for variants.
pub(super) fn hint(message: &str) -> Option<String> {
    let mut quoted = message.strip_prefix("unknown ")?.split('`').skip(1).step_by(2);
    let unknown = quoted.next()?;
    let sections = reference::sections();
    let home = sections.iter().find(|section| section.keys.iter().any(|key| key.name == unknown));
    if let (true, Some(section)) = (message.starts_with("unknown field"), home) {
        return Some(format!("`{unknown}` belongs under [{}]", section.name));
    }
    nearest(unknown, quoted)
}

/// A suggestion of the known name that is most like an unknown one.
pub(super) fn nearest<'a>(unknown: &str, known: impl Iterator<Item = &'a str>) -> Option<String> {
    let likeness = |known: &&str| strsim::jaro(&unknown.to_lowercase(), known);
    let nearest = known.max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
    (likeness(&nearest) >= LIKENESS).then(|| format!("did you mean `{nearest}`?"))
}
