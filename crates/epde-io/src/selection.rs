//! What the user asks of the files.

use std::ops::Range;
use std::path::PathBuf;

use encoding_rs::Encoding;
use epde_data::{Axis, DataError, Role};

use crate::error::{Problem, Result};
use crate::syntax::{Interval, Spacing, encoding, indices, split_item};
use crate::time::Unit;

/// Which arrays or columns are the axes, the fields and the inputs. An empty list means "infer".
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    /// Items such as `t`, `t=tt`, `t=t_20.npy`, `x=0:1`, `x=0::0.5` or `run=trial`, in the order of the
    /// arrays' dimensions.
    pub axes: Vec<String>,
    /// Items such as `u`, `u=usol`, `u=U[0]`, `v=Y[:,1]`, `u=Y[*][0]` or `u@t1`.
    pub fields: Vec<String>,
    /// Items like those of `fields`, for variables that get no equation.
    pub inputs: Vec<String>,
    /// The folder that relative paths in `axes` start from.
    pub base: PathBuf,
    /// The time from one sample to the next, in place of any times in the files. The first is at zero.
    pub step: Option<f64>,
    /// Items such as `t=10:20` or `x=0.5:`, which keep the samples within these coordinates, ends included.
    pub between: Vec<String>,
    /// The runs to keep of each file, as a subscript such as `0` or `0:10`.
    pub trajectories: Option<String>,
    /// That of text files without a byte-order mark, such as `windows-1252`. Default: UTF-8.
    pub encoding: Option<String>,
}

/// Splits a flag's text into items, at the commas outside brackets.
///
/// ```
/// assert_eq!(epde_io::split_list("u=Y[:,0], v"), ["u=Y[:,0]", "v"]);
/// ```
pub fn split_list(text: &str) -> Vec<String> {
    let mut depth = 0usize;
    let is_separator = |c| {
        match c {
            '[' | '(' => depth += 1,
            ']' | ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == ',' && depth == 0
    };
    let items = text.split(is_separator).map(str::trim);
    items.filter(|s| !s.is_empty()).map(String::from).collect()
}

/// A parsed [`Selection`].
pub(crate) struct Request {
    pub axes: Vec<(Axis, AxisSource)>,
    /// The column that names the run.
    pub run_column: Option<String>,
    /// The column that numbers the readings at one point.
    pub replicate_column: Option<String>,
    /// The column that says which variable each row measures.
    pub variable_column: Option<String>,
    pub fields: Vec<Item>,
    pub inputs: Vec<Item>,
    pub base: PathBuf,
    pub step: Option<f64>,
    pub between: Vec<Interval>,
    /// The unit of time in `between`, which is that of the first file.
    pub time_unit: Option<Unit>,
    /// The first run to keep, and the first to drop.
    trajectories: (usize, Option<usize>),
    pub encoding: &'static Encoding,
}

#[derive(Clone)]
pub(crate) enum AxisSource {
    /// Whatever has one of the axis's usual names.
    Usual,
    /// An array or column of the file, or else another file.
    Named(String),
    Even(Spacing),
}

/// One field or input.
pub(crate) struct Item {
    /// The name before `=`.
    pub name: Option<String>,
    pub source: String,
    pub role: Role,
}

impl Request {
    pub fn parse(selection: &Selection) -> Result<Request> {
        let items = |texts: &[String], role| {
            let parse = |text: &String| {
                let (name, source) = split_item(text)?;
                let (name, source) = (name.map(String::from), source.to_owned());
                Ok(Item { name, source, role })
            };
            texts.iter().map(parse).collect::<Result<_>>()
        };
        let mut request = Request {
            axes: Vec::new(),
            run_column: None,
            replicate_column: None,
            variable_column: None,
            fields: items(&selection.fields, Role::Field)?,
            inputs: items(&selection.inputs, Role::Input)?,
            base: selection.base.clone(),
            step: selection.step,
            between: selection.between.iter().map(|item| Interval::parse(item)).collect::<Result<_>>()?,
            time_unit: None,
            trajectories: selection.trajectories.as_deref().map_or(Ok((0, None)), indices)?,
            encoding: selection.encoding.as_deref().map_or(Ok(encoding_rs::UTF_8), encoding)?,
        };
        (selection.axes.iter()).try_for_each(|text| request.add_axis(text))?;
        selection.step.map_or(Ok(()), |step| request.add_step(step))?;
        Ok(request)
    }

    /// The fields, and then the inputs.
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.fields.iter().chain(&self.inputs)
    }

    /// What the axes are taken from by name.
    pub fn named_axes(&self) -> impl Iterator<Item = &String> {
        self.axes
            .iter()
            .filter_map(|(_, source)| if let AxisSource::Named(name) = source { Some(name) } else { None })
    }

    /// Everything that is asked for by name.
    pub fn sources(&self) -> impl Iterator<Item = &String> {
        self.items().map(|item| &item.source).chain(self.named_axes())
    }

    /// The runs to keep, of so many.
    pub fn kept_runs(&self, count: usize) -> Result<Range<usize>> {
        let (start, end) = (self.trajectories.0, self.trajectories.1.unwrap_or(count));
        if start < end && end <= count {
            return Ok(start..end);
        }
        let reason = format!("the file has {count}, and they count from zero");
        Err(Problem::selection(format!("trajectories {start}:{end}"), reason))
    }

    /// Where the axes are stated, time is among them or else comes first.
    fn add_step(&mut self, step: f64) -> Result<()> {
        if !(step.is_normal() && step > 0.0) {
            return Err(Problem::selection(
                format!("step {step}"),
                "a step or a rate is a number above zero",
            ));
        }
        match self.axes.iter().find(|(axis, _)| *axis == Axis::T) {
            None if !self.axes.is_empty() => self.axes.insert(0, (Axis::T, AxisSource::Usual)),
            None | Some((_, AxisSource::Usual)) => {}
            Some(_) => {
                let reason = "--axes gives the times already; give them one way, or list a plain t there";
                return Err(Problem::selection(format!("step {step}"), reason));
            }
        }
        Ok(())
    }

    fn add_axis(&mut self, text: &str) -> Result<()> {
        let (name, source) = split_item(text)?;
        let letter = name.unwrap_or(source);
        let columns = [
            ("run", &mut self.run_column),
            ("replicate", &mut self.replicate_column),
            ("variable", &mut self.variable_column),
        ];
        if let Some((_, column)) = columns.into_iter().find(|(word, _)| *word == letter) {
            *column = Some(source.to_owned());
            return Ok(());
        }
        let axis: Axis = letter.parse().map_err(|error| {
            let fix = format!("{error}; to take time from it, write t={source}");
            Problem::selection(text, fix)
        })?;
        if self.axes.iter().any(|(other, _)| *other == axis) {
            return Err(DataError::DuplicateAxis(axis).into());
        }
        let source = match name {
            None => AxisSource::Usual,
            Some(_) => {
                Spacing::parse(text, source)?.map_or(AxisSource::Named(source.to_owned()), AxisSource::Even)
            }
        };
        self.axes.push((axis, source));
        Ok(())
    }
}
