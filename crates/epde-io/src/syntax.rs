//! The syntax of the items in a selection.

use encoding_rs::Encoding;
use epde_data::Axis;

use crate::error::{Problem, Result};

/// The least and the greatest coordinate to keep on an axis.
pub(crate) struct Interval {
    pub axis: Axis,
    pub bounds: [f64; 2],
}

/// Coordinates at even steps. The samples decide how many.
#[derive(Clone, Copy)]
pub(crate) enum Spacing {
    /// From the first number to the second, both included.
    Span(f64, f64),
    /// From the first number, in steps of the second.
    Steps(f64, f64),
}

impl Spacing {
    /// `None` if the source is a name.
    pub fn parse(item: &str, source: &str) -> Result<Option<Spacing>> {
        let numbers: Result<Vec<f64>, _> =
            source.replace("::", ":").split(':').map(|end| end.trim().parse()).collect();
        let has_step = source.contains("::");
        match numbers.as_deref() {
            Ok(&[start, step]) if has_step && start.is_finite() && step.is_normal() => {
                Ok(Some(Spacing::Steps(start, step)))
            }
            Ok(&[a, b]) if !has_step && a != b && (b - a).is_finite() => Ok(Some(Spacing::Span(a, b))),
            Ok([_, _, ..]) => {
                let reason = "a span is two different finite numbers, as in x=0:1, or a start and a step, as in x=0::0.5";
                Err(Problem::selection(item, reason))
            }
            _ => Ok(None),
        }
    }

    pub fn values(self, len: usize) -> Vec<f64> {
        let (start, step) = match self {
            Spacing::Span(start, end) => (start, (end - start) / (len.max(2) - 1) as f64),
            Spacing::Steps(start, step) => (start, step),
        };
        (0..len).map(|i| start + step * i as f64).collect()
    }
}

impl Interval {
    /// Without an axis it is in time, and without an end it is open there. Two numbers in brackets are
    /// what a pair of them in Python becomes.
    pub fn parse(item: &str) -> Result<Interval> {
        let (name, text) = split_item(item)?;
        let axis = name.map_or(Ok(Axis::T), str::parse)?;
        let pair = text.strip_prefix('[').and_then(|pair| pair.strip_suffix(']')?.split_once(','));
        let bound = |text: &str, open: f64| match text.trim() {
            "" | "null" => Some(open),
            number => number.parse().ok(),
        };
        let bounds = pair.or(text.split_once(':')).and_then(|(low, high)| {
            Some([bound(low, f64::NEG_INFINITY)?, bound(high, f64::INFINITY)?])
                .filter(|[low, high]| low < high)
        });
        let syntax = || {
            Problem::selection(
                item,
                "write a lower and a higher coordinate, as in t=10:20, or t=10: for all from 10 on",
            )
        };
        Ok(Interval { axis, bounds: bounds.ok_or_else(syntax)? })
    }
}

/// The start and the end of `3`, `2:5` or `2:`.
pub(crate) fn indices(text: &str) -> Result<(usize, Option<usize>)> {
    let index = |text: &str| text.trim().parse::<usize>().ok();
    let bound = |text: &str| if text.trim().is_empty() { Some(None) } else { index(text).map(Some) };
    let indices = match text.split_once(':') {
        Some((start, end)) => bound(start).map(|start| start.unwrap_or(0)).zip(bound(end)),
        None => index(text).map(|index| (index, Some(index.saturating_add(1)))),
    };
    indices.ok_or_else(|| {
        Problem::selection(text, "trajectories are an index from zero, or a range such as 0:10")
    })
}

pub(crate) fn encoding(name: &str) -> Result<&'static Encoding> {
    let unknown =
        || Problem::selection(name, "it is no encoding; examples are utf-8, windows-1252 and shift_jis");
    Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(unknown)
}

pub(crate) fn split_item(text: &str) -> Result<(Option<&str>, &str)> {
    let (name, source) = match text.split_once('=') {
        Some((name, source)) => (Some(name.trim()), source.trim()),
        None => (None, text.trim()),
    };
    if source.is_empty() || name == Some("") {
        return Err(Problem::selection(text, "write SOURCE or NAME=SOURCE"));
    }
    Ok((name, source))
}
