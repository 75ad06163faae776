//! Lays loose keywords over an experiment, as a function's arguments in another language give them.

use epde_io::split_list;
use serde_json::{Map, Value, json};

use super::Experiment;
use super::file::nearest;
use crate::Error;

/// The sections that one value can stand for, with the key that it then sets.
const SHORTHANDS: [(&str, &str); 2] = [("noise", "level"), ("preprocessor", "name")];

impl Experiment {
    /// The experiment with these keywords in place of its own settings.
    ///
    /// A keyword names one of `sections` and gives some of its keys, or it names a key of the first of them
    /// that has it. A list of texts may also be one text with commas, or a table whose pairs become `key=value`.
    /// A keyword that is null is not given.
    pub fn with_keywords(&self, sections: &[&str], keywords: Map<String, Value>) -> Result<Self, Error> {
        let mut experiment = self.clone();
        for (keyword, value) in keywords.into_iter().filter(|(_, value)| !value.is_null()) {
            let mut all = serde_json::to_value(&experiment)?;
            let home =
                sections.iter().find(|&&section| all[section].get(&keyword).is_some() && !is_short(section));
            let (section, table) = match (SHORTHANDS.iter().find(|(name, _)| *name == keyword), home) {
                (_, None) if !sections.contains(&keyword.as_str()) => {
                    return Err(unknown(&keyword, sections, &all));
                }
                (Some((section, key)), _) if !value.is_object() => (*section, json!({ *key: value })),
                (_, None) => (keyword.as_str(), value),
                (_, Some(section)) => (*section, json!({ &keyword: value })),
            };
            if table.get("axes").is_some() && experiment.data.axes_dir == self.data.axes_dir {
                all["data"]["axes_dir"] = Value::Null;
            }
            // Another preprocessor has no use for the settings of this one.
            if table.get("name").is_some_and(|name| *name != all[section]["name"])
                && section == "preprocessor"
            {
                all[section] = Value::Null;
            }
            merge(&mut all[section], table);
            experiment = serde_json::from_value(all).map_err(|error| {
                let hint = super::file::hint(&error.to_string()).map(|hint| format!("; {hint}"));
                Error::Toml(format!("`{keyword}`: {error}{}", hint.unwrap_or_default()))
            })?;
        }
        Ok(experiment)
    }
}

fn is_short(section: &str) -> bool {
    SHORTHANDS.iter().any(|(name, _)| *name == section)
}

fn merge(old: &mut Value, new: Value) {
    let item = |(key, value): (String, Value)| match value {
        Value::String(text) => format!("{key}={text}"),
        other => format!("{key}={other}"),
    };
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            new.into_iter().for_each(|(key, value)| merge(old.entry(key).or_insert(Value::Null), value));
        }
        (old @ Value::Array(_), Value::String(text)) => *old = json!(split_list(&text)),
        (old @ Value::Array(_), Value::Object(pairs)) => *old = pairs.into_iter().map(item).collect(),
        (old, new) => *old = new,
    }
}

fn unknown(keyword: &str, sections: &[&str], all: &Value) -> Error {
    let keys = |section: &str| all[section].as_object().into_iter().flatten().map(|(key, _)| key.as_str());
    let mut every = all.as_object().into_iter().flatten().map(|(section, _)| section.as_str());
    let hint = match every.find(|&section| section == keyword || keys(section).any(|key| key == keyword)) {
        Some(section) if sections.contains(&section) => format!("; give it in the table `{section}`"),
        Some(section) => format!("; this call does not use [{section}]"),
        None => {
            let known = sections.iter().flat_map(|&section| keys(section).chain([section]));
            nearest(keyword, known).map(|hint| format!("; {hint}")).unwrap_or_default()
        }
    };
    Error::Keyword(format!("unknown option `{keyword}`{hint}"))
}
