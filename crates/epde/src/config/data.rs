//! From an experiment's files to its dataset.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use epde_data::{Axis, Dataset, NoiseKind};
use epde_io::{Loaded, Selection, Source};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Experiment;
use crate::Error;

/// The path that stands for standard input.
const STDIN: &str = "-";
/// The most noise that may be added, as a multiple of the signal.
const MOST_NOISE: f64 = 100.0;
/// The same in the fields' own units, which keeps its square finite.
const MOST_ABSOLUTE_NOISE: f64 = 1e100;

/// The files, and how to read them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Data {
    /// The data files. Several are several runs of one system. Arguments: `FILE...`.
    #[schemars(extend("examples" = [["run-1.csv", "run-2.csv"]]))]
    pub files: Vec<PathBuf>,
    /// The axes, in the order of the arrays' dimensions. `t=tt` takes t from the array or column `tt`,
    /// `t=t.npy` from a file, and `x=0:1` spaces x evenly. Needed only where a file is ambiguous.
    /// Flag: `--axes`.
    #[schemars(extend("examples" = [["t=time", "x=0:1"]]))]
    pub axes: Vec<String>,
    /// The folder of the files that `axes` names. Default: that of the experiment's file.
    #[schemars(extend("examples" = ["grids"]))]
    pub axes_dir: Option<PathBuf>,
    /// The fields that get an equation. `u=usol` renames, and `u=U[0]` picks a part of an array.
    /// Default: all that are neither axes nor inputs. Flag: `--fields`.
    #[schemars(extend("examples" = [["u=usol"]]))]
    pub fields: Vec<String>,
    /// Measured fields that may appear in equations and get none of their own. Flag: `--inputs`.
    #[schemars(extend("examples" = [["f"]]))]
    pub inputs: Vec<String>,
    /// On each axis, the index of the first sample to keep and of the first to drop, counted from 0.
    #[schemars(with = "BTreeMap<String, [usize; 2]>", extend("examples" = [{"t": [0, 51]}]))]
    pub window: BTreeMap<Axis, [usize; 2]>,
}

/// Gaussian noise to add to the fields.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AddedNoise {
    /// The standard deviation. As a fraction, 0.01 is one per cent.
    #[schemars(extend("examples" = [0.01]))]
    pub level: f64,
    /// What it is a fraction of: `proportional` for each sample's magnitude, as in the paper, or `rms` for
    /// the field's root mean square. With `absolute` it is in the fields' own units. Default: `proportional`.
    #[serde(default = "proportional")]
    #[schemars(with = "String", extend("enum" = ["proportional", "rms", "absolute"], "examples" = ["rms"]))]
    pub kind: NoiseKind,
}

fn proportional() -> NoiseKind {
    NoiseKind::Proportional
}

impl AddedNoise {
    fn check(self) -> Result<(), Error> {
        let most = if self.kind == NoiseKind::Absolute { MOST_ABSOLUTE_NOISE } else { MOST_NOISE };
        if (0.0..=most).contains(&self.level) {
            return Ok(());
        }
        Err(Error::setting("noise.level", self.level, format!("from 0 to {}", epde_core::number_text(most))))
    }
}

impl Data {
    /// Replaces each path. The current folder, where `axes` may name files in it, is the path `.`.
    pub fn map_paths(&mut self, map: impl Fn(&Path) -> std::io::Result<PathBuf>) -> Result<(), Error> {
        if self.axes.iter().any(|axis| axis.contains('=')) {
            self.axes_dir.get_or_insert_with(|| ".".into());
        }
        for path in self.files.iter_mut().filter(|path| *path != Path::new(STDIN)).chain(&mut self.axes_dir) {
            *path = map(path).map_err(|source| Error::Read { path: path.clone(), source })?;
        }
        Ok(())
    }
}

impl Experiment {
    /// Reads the files, keeps the window and adds the noise.
    pub fn load(&self) -> Result<Loaded, Error> {
        let whole = self.read_files()?;
        Ok(if let Cow::Owned(part) = self.prepare(&whole)? { part } else { whole })
    }

    /// Reads the files as they stand.
    pub fn read_files(&self) -> Result<Loaded, Error> {
        self.read(self.data.files.iter().cloned().map(Source::File).collect())
    }

    /// Reads these sources in place of the files, with the same axes, fields and inputs.
    pub fn read(&self, sources: Vec<Source>) -> Result<Loaded, Error> {
        if sources.is_empty() {
            return Err(Error::NoFiles);
        }
        self.noise.map_or(Ok(()), AddedNoise::check)?;
        let Data { axes, axes_dir, fields, inputs, .. } = self.data.clone();
        let selection = Selection { axes, fields, inputs, base: axes_dir.unwrap_or_default() };
        self.on_threads(|| Ok(epde_io::load_sources(sources, &selection)?))
    }

    /// Keeps the window of what was read, and adds the noise.
    pub fn prepare<'a>(&self, whole: &'a Loaded) -> Result<Cow<'a, Loaded>, Error> {
        self.on_threads(|| {
            let mut loaded = Cow::Borrowed(whole);
            let with = |dataset| Cow::Owned(Loaded { dataset, notes: whole.notes.clone() });
            for (&axis, &[start, end]) in &self.data.window {
                loaded = with(loaded.dataset.window(axis, start..end).map_err(Error::Window)?);
            }
            Ok(if self.noise.is_some() { with(self.with_noise(&loaded.dataset)?) } else { loaded })
        })
    }

    /// The data with the experiment's noise, if it has any.
    pub(crate) fn with_noise(&self, dataset: &Dataset) -> Result<Dataset, Error> {
        let Some(noise) = self.noise else { return Ok(dataset.clone()) };
        noise.check()?;
        Ok(dataset.with_noise(noise.kind, noise.level, self.search.seed))
    }
}
