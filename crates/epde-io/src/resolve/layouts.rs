//! What the names in a file say of its layout: groups that are runs, and PDEBench's order of dimensions.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::array::Array;
use crate::error::quote;
use crate::names;
use crate::node::{Entry, Node};
use crate::selection::Request;

pub(super) fn recognise(entries: Vec<Entry>, request: &Request, notes: &mut Vec<String>) -> Vec<Entry> {
    let mut entries = gather_runs(entries, request, notes);
    let length = |entry: &Entry| {
        Some((entry.name.clone(), entry.node.first_array().filter(|array| array.ndim() == 1)?.size()))
    };
    let lengths = entries.iter().filter_map(length).collect();
    name_stacked_dimensions(&mut entries, &lengths, notes);
    name_seeded_dimensions(&mut entries, &lengths);
    mark_measured_dimensions(&mut entries);
    entries
}

/// The first group in a name that is numbered as runs are, such as `0007` or `trial_7`: its number, its name,
/// and the whole name without it.
fn run_group(name: &str) -> Option<(u64, &str, String)> {
    let mut parts: Vec<_> = name.split('.').collect();
    let number = |part: &str| {
        let (word, digits) = part.split_at(part.trim_end_matches(|c: char| c.is_ascii_digit()).len());
        digits.parse().ok().filter(|_| word.is_empty() || names::names_run(word) || word.starts_with("seed"))
    };
    let (position, number) = (0..parts.len() - 1).find_map(|i| Some((i, number(parts[i])?)))?;
    let group = parts.remove(position);
    Some((number, group, parts.join(".")))
}

/// What every numbered group has becomes one entry with a run for each, unless a group is asked for by name.
fn gather_runs(entries: Vec<Entry>, request: &Request, notes: &mut Vec<String>) -> Vec<Entry> {
    let mut members: HashMap<String, BTreeMap<(u64, &str), &Node>> = HashMap::new();
    for entry in &entries {
        if let Some((number, group, name)) = run_group(&entry.name) {
            members.entry(name).or_default().insert((number, group), &entry.node);
        }
    }
    let groups: HashSet<_> = members.values().flat_map(BTreeMap::keys).map(|(_, group)| *group).collect();
    let is_asked_for = request.sources().any(|source| source.split('.').any(|part| groups.contains(part)));
    members.retain(|_, runs| runs.len() == groups.len() && runs.values().all(|node| node.size() > 0));
    let first =
        members.values().find_map(BTreeMap::first_key_value).filter(|_| groups.len() > 1 && !is_asked_for);
    let Some(((_, first), _)) = first else { return entries };
    notes.push(format!("the {} groups from {} on are runs", groups.len(), quote(first)));
    let gather = |entry: &Entry| match run_group(&entry.name).filter(|(.., name)| members.contains_key(name))
    {
        Some((_, group, name)) => (group == *first)
            .then(|| Entry { node: Node::Runs(members[&name].values().copied().cloned().collect()), name }),
        None => Some(Entry { name: entry.name.clone(), node: entry.node.clone() }),
    };
    entries.iter().filter_map(gather).collect()
}

/// Marks the dimensions whose coordinates have a unit. That of pure numbers is `1`.
fn mark_measured_dimensions(entries: &mut [Entry]) {
    let measured = |entry: &Entry| {
        let (array, name) = (entry.node.first_array()?, names::member(&entry.name));
        let is_own = matches!(&array.dimensions[..], [only] if only.name.as_deref() == Some(name));
        (is_own && array.unit.as_ref()?.to_string() != "1").then(|| name.to_owned())
    };
    let measured: HashSet<_> = entries.iter().filter_map(measured).collect();
    let mut mark = |array: &mut Array| {
        for dimension in &mut array.dimensions {
            dimension.is_measured = dimension.name.as_ref().is_some_and(|name| measured.contains(name));
        }
    };
    entries.iter_mut().for_each(|entry| entry.node.for_each_array(&mut mark));
}

/// The length of each vector, by its name.
type Lengths = HashMap<String, usize>;

/// The last name and the length of each of these vectors that the file has.
fn vectors(lengths: &Lengths, names: impl IntoIterator<Item = String>) -> Vec<(String, usize)> {
    names
        .into_iter()
        .filter_map(|name| Some((names::member(&name).to_owned(), *lengths.get(&name)?)))
        .collect()
}

fn has_lengths(shape: &[usize], axes: &[(String, usize)]) -> bool {
    shape.iter().eq(axes.iter().map(|(_, len)| len))
}

fn is_unnamed(array: &Array) -> bool {
    array.dimensions.iter().all(|dimension| dimension.name.is_none())
}

/// Beside `x-coordinate`, PDEBench's arrays are (trajectory, t, x, y, z), or a steady state without t. Its
/// `t-coordinate` may go on for one step after the last sample.
fn name_stacked_dimensions(entries: &mut [Entry], lengths: &Lengths, notes: &mut Vec<String>) {
    const TIME: &str = "t-coordinate";
    let space = vectors(lengths, ["x", "y", "z"].map(|axis| format!("{axis}-coordinate")));
    let times = vectors(lengths, [TIME.to_owned()]).pop().map(|(_, len)| len);
    let mut is_one_short = false;
    let mut name = |array: &mut Array| {
        let shape = array.shape();
        let (before, after) = shape.split_at(shape.len().saturating_sub(space.len()));
        let leading = match (before, times) {
            _ if space.is_empty() || !has_lengths(after, &space) || !is_unnamed(array) => return,
            ([_], None) => &["trajectory"][..],
            ([_, 1], None) => &["trajectory", TIME],
            (&[_, steps], Some(times)) if times == steps || times.checked_sub(1) == Some(steps) => {
                is_one_short |= times > steps;
                &["trajectory", TIME]
            }
            _ => return,
        };
        array.name_dimensions(leading.iter().copied().chain(space.iter().map(|(name, _)| name.as_str())));
    };
    entries.iter_mut().for_each(|entry| entry.node.for_each_array(&mut name));
    if let Some(entry) = entries.iter_mut().find(|entry| is_one_short && entry.name == TIME) {
        entry.node.for_each_array(&mut |array| *array = array.clone().slice(0, 0..array.size() - 1));
        notes.push(format!("the last value of `{TIME}` has no samples, and is dropped"));
    }
}

/// Beside `grid.t` and `grid.x`, PDEBench's `data` is (t, x, y, z, field).
fn name_seeded_dimensions(entries: &mut [Entry], lengths: &Lengths) {
    for entry in entries {
        let Some(group) = entry.name.strip_suffix("data") else { continue };
        let axes = vectors(lengths, ["t", "x", "y", "z"].map(|axis| format!("{group}grid.{axis}")));
        entry.node.for_each_array(&mut |array| {
            if array.shape().split_last().is_some_and(|(_, shape)| has_lengths(shape, &axes))
                && is_unnamed(array)
            {
                array.name_dimensions(axes.iter().map(|(name, _)| name));
            }
        });
    }
}
