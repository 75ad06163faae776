//! What the user declares of the measurements.

use std::borrow::Cow;
use std::collections::BTreeMap;

use epde_core::observations::Sigma;
use epde_data::{Dataset, Role, Run};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::Error;

const KEY: &str = "observations.sigma";
/// The largest deviation, which keeps its fourth power finite.
const LARGEST: f64 = 1e60;

/// What you know about the measurements. What is left out is estimated.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Observations {
    /// The noise: a standard deviation such as `0.1`, a share of each value such as `5%`, `counts`, or the
    /// name of a column of error bars. One item holds for every field, and `u=0.1` for one variable. It may
    /// also be a single number or text, or a table. Flag: `--sigma`.
    #[serde(deserialize_with = "items")]
    #[schemars(with = "Items", extend("examples" = [["u=0.1", "v=5%"]]))]
    pub sigma: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a number, a text, or a list or a table of them")]
enum Items {
    One(Item),
    List(Vec<Item>),
    Table(BTreeMap<String, Item>),
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
enum Item {
    Number(f64),
    Text(String),
}

fn items<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let text = |item| match item {
        Item::Number(number) => epde_core::number_text(number),
        Item::Text(text) => text,
    };
    Ok(match Items::deserialize(deserializer)? {
        Items::One(item) => text(item).split(',').map(|item| item.trim().to_owned()).collect(),
        Items::List(items) => items.into_iter().map(text).collect(),
        Items::Table(items) => {
            items.into_iter().map(|(name, item)| format!("{name}={}", text(item))).collect()
        }
    })
}

/// The variable that an item names, if any, and what it says.
fn parts(item: &str) -> (Option<&str>, &str) {
    item.split_once('=').map_or((None, item.trim()), |(name, value)| (Some(name.trim()), value.trim()))
}

/// The noise that a text stands for; nothing for the name of a column.
fn law(text: &str) -> Option<Sigma> {
    match text.strip_suffix('%') {
        _ if text == "counts" => Some(Sigma::Counts),
        Some(percent) => percent.trim().parse().ok().map(|percent: f64| Sigma::Relative(percent / 100.0)),
        None => text.parse().ok().map(Sigma::Absolute),
    }
}

impl Observations {
    /// The columns of error bars.
    fn columns(&self) -> impl Iterator<Item = &str> {
        self.sigma.iter().map(|item| parts(item).1).filter(|text| !text.is_empty() && law(text).is_none())
    }

    /// Has the error bars read with the data, as their last inputs.
    pub(crate) fn add_columns(&self, inputs: &mut Vec<String>) {
        for column in self.columns() {
            inputs.extend((!inputs.iter().any(|input| input == column)).then(|| column.to_owned()));
        }
    }

    /// The data without the inputs that hold error bars, and the noise that is declared for each variable.
    pub fn declared<'a>(&self, all: &'a Dataset) -> Result<(Cow<'a, Dataset>, Vec<Option<Sigma>>), Error> {
        let position = |name: &str| all.variables().iter().position(|v| v.name == name || v.label == name);
        let input = |name: &str| position(name).filter(|&i| all.variables()[i].role == Role::Input);
        let bars: Vec<usize> = self.columns().filter_map(input).collect();
        let mut sigmas = vec![None; all.variables().len()];
        let mut items: Vec<&String> = self.sigma.iter().collect();
        items.sort_by_key(|item| parts(item).0.is_some());
        for (index, item) in items.iter().enumerate() {
            let (name, text) = parts(item);
            let wrong = |expected: &str| Error::setting(KEY, format!("`{item}`"), expected);
            let variables = match name.map(position) {
                _ if items[..index].iter().any(|other| parts(other).0 == name) => {
                    return Err(wrong("given once"));
                }
                None => 0..all.field_count(),
                Some(Some(variable)) if !bars.contains(&variable) => variable..variable + 1,
                Some(_) => return Err(wrong("for a field or an input of the data")),
            };
            let column = || {
                Some(input(text)?)
                    .map(|column| all.runs().iter().map(move |run| run.values(column).to_owned()))
            };
            let sigma = law(text).or_else(|| Some(Sigma::Bars(column()?.collect())));
            let sigma =
                sigma.ok_or_else(|| wrong("a number, a percentage, `counts` or a column of error bars"))?;
            for variable in variables {
                sigmas[variable] = Some(
                    unsuitable(&sigma, all, variable).map_or_else(|| Ok(sigma.clone()), |e| Err(wrong(e)))?,
                );
            }
        }
        if bars.is_empty() {
            return Ok((Cow::Borrowed(all), sigmas));
        }
        let (axes, variables, mut runs) = all.clone().into_parts();
        for run in &mut runs {
            match run {
                Run::Grid(run) => run.values = without(std::mem::take(&mut run.values), &bars),
                Run::Scattered(run) => run.values = without(std::mem::take(&mut run.values), &bars),
            }
        }
        Ok((Cow::Owned(Dataset::new(axes, without(variables, &bars), runs)?), without(sigmas, &bars)))
    }
}

fn without<T>(items: Vec<T>, positions: &[usize]) -> Vec<T> {
    items.into_iter().enumerate().filter(|(i, _)| !positions.contains(i)).map(|(_, item)| item).collect()
}

/// What a declared noise should have been, if it cannot be that of a variable.
fn unsuitable(sigma: &Sigma, dataset: &Dataset, variable: usize) -> Option<&'static str> {
    match sigma {
        Sigma::Absolute(size) | Sigma::Relative(size) => {
            (!(0.0..=LARGEST).contains(size)).then_some("from 0 to 1e60")
        }
        Sigma::Counts => {
            (dataset.tally(variable).range[0] < 0.0).then_some("for values that are not negative")
        }
        Sigma::Bars(bars) => {
            let mut pairs = dataset
                .runs()
                .iter()
                .zip(bars)
                .flat_map(|(run, bars)| run.values(variable).into_iter().zip(bars));
            pairs
                .any(|(y, bar)| !y.is_nan() && !(LARGEST.recip()..=LARGEST).contains(bar))
                .then_some("a column with a positive number beside each reading")
        }
    }
}
