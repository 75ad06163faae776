//! From the labels in a file to axes and identifiers.

use epde_data::{Axis, Variable, check_names, name_problem};

use crate::error::{Problem, Result, list, quote};
use crate::time::Unit;

const TIME_WORDS: [&str; 10] =
    ["time", "times", "timestamp", "datetime", "date", "tt", "tspan", "teval", "tgrid", "elapsed"];
const TIME_UNITS: [&str; 9] =
    ["year", "month", "week", "day", "hour", "minute", "second", "sec", "millisecond"];
const RUN_WORDS: [&str; 8] =
    ["run", "trial", "experiment", "trajectory", "traj", "episode", "replicate", "id"];
const REPLICATE_WORDS: [&str; 3] = ["replicate", "rep", "repeat"];
/// The Greek alphabet from U+03B1. `lambda` is a keyword to SymPy.
const GREEK: [&str; 25] = [
    "alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa", "lamda", "mu",
    "nu", "xi", "omicron", "pi", "rho", "sigma", "sigma", "tau", "upsilon", "phi", "chi", "psi", "omega",
];
/// The [`axis_rank`] of a column of dates with no better name: ahead of `Year` and of `T`.
pub(crate) const DATES_RANK: usize = 2;
/// The [`axis_rank`] of a capital letter, which may as well name a temperature or a biomass.
pub(crate) const CAPITAL_RANK: usize = 6;
/// The longest name that a file's only array keeps.
const SHORT: usize = 5;

/// The label without its unit in brackets, in ASCII words joined by underscores.
pub(crate) fn stem(label: &str) -> String {
    let unit_start = label.find(['(', '[']).filter(|&start| start > 0);
    let mut ascii = String::new();
    for c in label[..unit_start.unwrap_or(label.len())].chars() {
        let offset = |first: char| (c as usize).checked_sub(first as usize);
        match (offset('α').or(offset('Α'))).and_then(|i| GREEK.get(i)) {
            Some(letter) => ascii.push_str(letter),
            None => ascii.push(c),
        }
    }
    let words = ascii.split(|c: char| !c.is_ascii_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    words.join("_")
}

/// The last part of a name such as `model.u`.
pub(crate) fn member(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

/// How well a label suits an axis: lower is better.
pub(crate) fn axis_rank(label: &str, axis: Axis) -> Option<usize> {
    let (name, letter) = (stem(label), axis.to_string());
    let lower = name.to_lowercase();
    let first_word = lower.split('_').next().unwrap_or_default();
    let singular = lower.strip_suffix('s').unwrap_or(&lower);
    let suffixed = |suffix: &&str| lower.replace('_', "") == format!("{letter}{suffix}");
    let longitude_or_latitude = match axis {
        Axis::X => ["lon", "longitude"].contains(&&*lower),
        Axis::Y => ["lat", "latitude"].contains(&&*lower),
        Axis::T | Axis::Z => false,
    };
    let time = axis == Axis::T;
    let tests = [
        name == letter,
        time && TIME_WORDS.contains(&&*lower),
        time && TIME_WORDS.contains(&first_word),
        time && TIME_UNITS.contains(&singular),
        time && ["t_s", "t_ms", "t_eval", "t_span"].contains(&&*lower),
        ["grid", "coord", "coords", "coordinate", "coordinates", &letter].iter().any(suffixed)
            || longitude_or_latitude,
        lower == letter,
    ];
    tests.iter().position(|&passed| passed)
}

/// The axis that has this among its usual names.
pub(crate) fn axis_named(label: &str) -> Option<Axis> {
    Axis::ALL.into_iter().find(|&axis| axis_rank(label, axis).is_some())
}

/// Where an axis comes from and in which unit, unless that goes without saying.
pub(crate) fn axis_note(axis: Axis, label: &str, unit: Option<&Unit>) -> Option<String> {
    let unit = match unit {
        None if label == axis.to_string() => return None,
        None => String::new(),
        Some(unit) if unit.is_counted => format!(", in {unit} from its earliest value"),
        Some(unit) if unit.to_string() == label => String::new(),
        Some(unit) => format!(", in {unit}"),
    };
    Some(format!("the axis {axis} is {}{unit}", quote(label)))
}

/// Whether a label says that its column names the run.
pub(crate) fn names_run(label: &str) -> bool {
    names_one_of(label, &RUN_WORDS)
}

/// Whether a label says that its column numbers the readings at one time.
pub(crate) fn names_replicate(label: &str) -> bool {
    names_one_of(label, &REPLICATE_WORDS)
}

fn names_one_of(label: &str, words: &[&str]) -> bool {
    let lower = stem(label).to_lowercase();
    let word = ["_id", "_no", "_number", "_name"].iter().find_map(|suffix| lower.strip_suffix(suffix));
    words.contains(&word.unwrap_or(&lower))
}

/// Whether a label suits a column of row numbers, which spreadsheets and pandas add.
pub(crate) fn names_row(label: &str) -> bool {
    let lower = stem(label).to_lowercase();
    ["column_1", "unnamed_0", "index", "id", "row", "no", "sample", "frame"].contains(&&*lower)
}

/// How well a label matches a name that the user typed: lower is better.
pub(crate) fn match_rank(label: &str, typed: &str) -> Option<usize> {
    let stem = stem(label);
    let tests = [
        label == typed,
        stem == typed || member(label) == typed,
        label.to_lowercase() == typed.to_lowercase(),
        stem.eq_ignore_ascii_case(typed) || member(label).eq_ignore_ascii_case(typed),
    ];
    tests.iter().position(|&passed| passed)
}

/// The position of the one label with the best rank. A tie is an error about `wanted`.
pub(crate) fn best<'a>(
    labels: impl IntoIterator<Item = (&'a str, Option<usize>)>,
    wanted: &str,
    fix: &str,
) -> Result<Option<usize>> {
    let labels: Vec<_> = labels.into_iter().collect();
    let Some(top) = labels.iter().filter_map(|(_, rank)| *rank).min() else {
        return Ok(None);
    };
    let tied: Vec<_> = (0..labels.len()).filter(|&i| labels[i].1 == Some(top)).collect();
    if tied.len() > 1 {
        let tied = list(tied.iter().map(|&i| quote(labels[i].0)));
        let message = format!("{wanted} could be any of {tied}; {fix}");
        return Err(Problem::Ambiguous(message));
    }
    Ok(Some(tied[0]))
}

/// The position of the label that has the best of an axis's usual names.
pub(crate) fn find_axis<'a>(
    labels: impl IntoIterator<Item = (&'a str, Option<usize>)>,
    axis: Axis,
) -> Result<Option<usize>> {
    let fix = format!("choose with --axes {axis}=NAME");
    best(labels, &format!("the axis {axis}"), &fix)
}

/// The position of the label that the user means by `typed`.
pub(crate) fn find<'a>(labels: impl IntoIterator<Item = &'a str>, typed: &str) -> Result<Option<usize>> {
    let ranked = labels.into_iter().map(|l| (l, match_rank(l, typed)));
    best(ranked, &quote(typed), "give the full name, or rename one")
}

/// The name of a file's only field: its own if that is short and says more than `u` does.
pub(crate) fn lone_name(name: &str) -> &str {
    let spells_u = name
        .strip_prefix(['u', 'U'])
        .is_some_and(|rest| !rest.is_empty() && rest.chars().all(|c| c.is_ascii_alphabetic()));
    let is_short = name.len() <= SHORT && name.chars().all(|c| c.is_ascii_alphanumeric());
    let says_nothing = spells_u || name == crate::node::UNNAMED;
    if is_short && !says_nothing { name } else { "u" }
}

/// A variable whose name may not be an identifier yet.
#[derive(Clone)]
pub(crate) struct Draft {
    pub variable: Variable,
    /// The user chose the name, so it is checked and never changed.
    pub chosen: bool,
}

/// Gives each variable an identifier that is its own and that equations can use.
pub(crate) fn finish(drafts: Vec<Draft>, axes: &[Axis], notes: &mut Vec<String>) -> Result<Vec<Variable>> {
    let chosen = drafts.iter().filter(|draft| draft.chosen);
    let mut taken: Vec<_> = chosen.map(|draft| draft.variable.name.clone()).collect();
    let mut variables = Vec::new();
    for Draft { mut variable, chosen } in drafts {
        if !chosen {
            variable.name = identifier(&variable.name, axes, &taken);
            taken.push(variable.name.clone());
            if variable.name != variable.label {
                let label = quote(&variable.label);
                notes.push(format!("{label} is named `{}`", variable.name));
            }
        }
        variables.push(variable);
    }
    check_names(&variables, axes)?;
    Ok(variables)
}

fn identifier(label: &str, axes: &[Axis], taken: &[String]) -> String {
    let mut base = stem(label);
    if !base.starts_with(|c: char| c.is_ascii_alphabetic()) {
        base.insert(0, 'u');
    }
    while name_problem(&base, &Axis::ALL).is_some()
        && let Some(underscore) = base.rfind('_')
    {
        base.remove(underscore);
    }
    let (mut name, mut number) = (base.clone(), 0);
    while name_problem(&name, axes).is_some() || taken.contains(&name) {
        number = (number + 1).max(if taken.contains(&base) { 2 } else { 1 });
        name = format!("{base}{number}");
    }
    name
}
