//! From an experiment's files to its dataset.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use epde_data::{Axis, Dataset, NoiseKind};
use epde_io::{Loaded, Selection, Source};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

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
    /// Records that take no part in the search, and that each listed model must predict. They are read as the
    /// data are, with no window and no added noise. Flag: `--validate`.
    #[schemars(extend("examples" = [["run-3.csv"]]))]
    pub validate: Vec<PathBuf>,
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
    /// On each axis, the least and the greatest coordinate to keep. An end that is left out is open. The
    /// indices of `window` count within this. Flag: `--between`.
    #[schemars(extend("examples" = [["t=10:20"]]))]
    pub between: Vec<String>,
    /// The runs to keep of each file: one index from 0, or a range without its end. Default: all.
    /// Flag: `--trajectories`.
    #[serde(deserialize_with = "index_or_range")]
    #[schemars(extend("examples" = ["0:10"]))]
    pub trajectories: Option<String>,
    /// The samples in each unit of time, in place of a column of times. Flag: `--rate`.
    #[schemars(extend("examples" = [1000.0]))]
    pub rate: Option<f64>,
    /// The time from one sample to the next, in place of a column of times or of `rate`. Flag: `--step`.
    #[schemars(extend("examples" = [0.001]))]
    pub step: Option<f64>,
    /// The encoding of text files that have no byte-order mark. Default: UTF-8. Flag: `--encoding`.
    #[schemars(extend("examples" = ["windows-1252"]))]
    pub encoding: Option<String>,
}

fn index_or_range<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected an index from 0, or a range such as \"0:10\"")]
    enum Indices {
        Index(usize),
        Range(String),
    }
    Ok(Option::deserialize(deserializer)?.map(|indices| match indices {
        Indices::Index(index) => index.to_string(),
        Indices::Range(range) => range,
    }))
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
        for path in self
            .files
            .iter_mut()
            .chain(&mut self.validate)
            .filter(|path| *path != Path::new(STDIN))
            .chain(&mut self.axes_dir)
        {
            *path = map(path).map_err(|source| Error::Read { path: path.clone(), source })?;
        }
        Ok(())
    }

    /// Takes away the window in time, both by index and by coordinate, and says whether there was one.
    pub fn remove_time_window(&mut self) -> bool {
        let count = self.between.len();
        self.between.retain(|item| item.split_once('=').is_some_and(|(axis, _)| axis.trim() != "t"));
        self.window.remove(&Axis::T).is_some() || self.between.len() < count
    }

    /// What the readers are asked for, at all coordinates.
    fn selection(&self) -> Result<Selection, Error> {
        let Data { axes, axes_dir, fields, inputs, trajectories, rate, step, encoding, .. } = self.clone();
        for (key, value) in [("data.rate", rate), ("data.step", step)] {
            if let Some(value) = value.filter(|value| !(value.is_normal() && *value > 0.0)) {
                return Err(Error::setting(key, value, "a number above 0"));
            }
        }
        if let (Some(_), Some(step)) = (rate, step) {
            return Err(Error::setting("data.step", step, "left out where `data.rate` is given"));
        }
        let (base, step) = (axes_dir.unwrap_or_default(), step.or(rate.map(f64::recip)));
        Ok(Selection { axes, fields, inputs, base, step, between: Vec::new(), trajectories, encoding })
    }

    fn sources(&self) -> Vec<Source> {
        self.files.iter().cloned().map(Source::File).collect()
    }
}

impl Experiment {
    /// Reads the files, keeps the window and adds the noise. What lies outside `data.between` is not read.
    pub fn load(&self) -> Result<Loaded, Error> {
        let mut rest = self.clone();
        let part = self.read_between(self.data.sources(), std::mem::take(&mut rest.data.between))?;
        Ok(if let Cow::Owned(prepared) = rest.prepare(&part)? { prepared } else { part })
    }

    /// Reads the files as they stand.
    pub fn read_files(&self) -> Result<Loaded, Error> {
        self.read(self.data.sources())
    }

    /// Reads these sources in place of the files, with the same axes, fields and inputs.
    pub fn read(&self, sources: Vec<Source>) -> Result<Loaded, Error> {
        self.read_between(sources, Vec::new())
    }

    fn read_between(&self, sources: Vec<Source>, between: Vec<String>) -> Result<Loaded, Error> {
        if sources.is_empty() {
            return Err(Error::NoFiles);
        }
        self.noise.map_or(Ok(()), AddedNoise::check)?;
        let mut selection = Selection { between, ..self.data.selection()? };
        self.observations.add_columns(&mut selection.inputs);
        self.on_threads(|| Ok(epde_io::load_sources(sources, &selection)?))
    }

    /// Keeps the window of what was read, and adds the noise.
    pub fn prepare<'a>(&self, whole: &'a Loaded) -> Result<Cow<'a, Loaded>, Error> {
        self.on_threads(|| {
            let mut loaded = Cow::Borrowed(whole);
            if !self.data.between.is_empty() {
                loaded = Cow::Owned(whole.between(&self.data.between)?);
            }
            let notes = loaded.notes.clone();
            let with = |dataset| Cow::Owned(Loaded { dataset, notes: notes.clone() });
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
