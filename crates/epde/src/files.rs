//! Experiments and results on disk.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::{Error, Experiment, Outcome};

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

/// Writes a file so that no reader sees a part of it. It replaces an existing one only if told to.
pub fn write_atomically(path: &Path, contents: impl AsRef<[u8]>, overwrite: bool) -> Result<(), Error> {
    let write = || -> io::Result<()> {
        // A temporary file is private by default; this one gets the permissions of any new file.
        let create = |path: &Path| std::fs::File::create_new(path);
        let mut file = tempfile::Builder::new().make_in(path.parent().unwrap_or(path), create)?;
        file.write_all(contents.as_ref())?;
        file.as_file().sync_all()?;
        if overwrite { file.persist(path) } else { file.persist_noclobber(path) }?;
        Ok(())
    };
    write().map_err(|source| match source.kind() {
        io::ErrorKind::AlreadyExists => Error::Exists(path.to_owned()),
        _ => Error::Write { path: path.to_owned(), source },
    })
}
