//! What the user asks of the files, and its syntax.

use std::path::PathBuf;

use crate::error::{Problem, Result};
use epde_data::{Axis, DataError, Role};

/// Which arrays or columns are the axes, the fields and the inputs. An empty list means "infer".
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    /// Items such as `t`, `t=tt`, `t=t_20.npy`, `x=0:1` or `run=trial`, in the order of the
    /// arrays' dimensions.
    pub axes: Vec<String>,
    /// Items such as `u`, `u=usol`, `u=U[0]`, `v=Y[:,1]` or `u=Y[*][0]`.
    pub fields: Vec<String>,
    /// Items like those of `fields`, for variables that get no equation.
    pub inputs: Vec<String>,
    /// The folder that relative paths in `axes` start from.
    pub base: PathBuf,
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
    pub fields: Vec<Item>,
    pub inputs: Vec<Item>,
    pub base: PathBuf,
}

#[derive(Clone)]
pub(crate) enum AxisSource {
    /// Whatever has one of the axis's usual names.
    Usual,
    /// An array or column of the file, or else another file.
    Named(String),
    /// Even steps from the first number to the second, both included.
    Span(f64, f64),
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
            fields: items(&selection.fields, Role::Field)?,
            inputs: items(&selection.inputs, Role::Input)?,
            base: selection.base.clone(),
        };
        (selection.axes.iter()).try_for_each(|text| request.add_axis(text))?;
        Ok(request)
    }

    fn add_axis(&mut self, text: &str) -> Result<()> {
        let (name, source) = split_item(text)?;
        let letter = name.unwrap_or(source);
        if letter == "run" {
            self.run_column = Some(source.to_owned());
            return Ok(());
        }
        let axis: Axis = letter.parse().map_err(|error| {
            let fix = format!("{error}; to take time from it, write t={source}");
            Problem::selection(text, fix)
        })?;
        if self.axes.iter().any(|(other, _)| *other == axis) {
            return Err(DataError::DuplicateAxis(axis).into());
        }
        let ends: Result<Vec<f64>, _> = source.split(':').map(|end| end.trim().parse()).collect();
        let source = match ends.as_deref() {
            _ if name.is_none() => AxisSource::Usual,
            Ok(&[a, b]) if a != b && (b - a).is_finite() => AxisSource::Span(a, b),
            Ok([_, _, ..]) => {
                let reason = "a span is two different finite numbers, as in x=0:1";
                return Err(Problem::selection(text, reason));
            }
            _ => AxisSource::Named(source.to_owned()),
        };
        self.axes.push((axis, source));
        Ok(())
    }
}

fn split_item(text: &str) -> Result<(Option<&str>, &str)> {
    let (name, source) = match text.split_once('=') {
        Some((name, source)) => (Some(name.trim()), source.trim()),
        None => (None, text.trim()),
    };
    if source.is_empty() || name == Some("") {
        return Err(Problem::selection(text, "write SOURCE or NAME=SOURCE"));
    }
    Ok((name, source))
}
