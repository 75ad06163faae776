//! What is generated from the types: the JSON Schema, the reference page and the commented template.

use std::fmt::Write;

use schemars::generate::SchemaSettings;
use serde_json::Value;

use super::Experiment;
use crate::Error;

const INTRODUCTION: &str = "\
# Configuration

An experiment is a TOML file. Run it with `epde discover experiment.toml`, or pass it with `--config` to
use it on other files. `epde init FILE...` writes a commented one for your data.

- Every key is optional, except `level` in a `[noise]` and `name` in a `[preprocessor]`.
- A flag wins over its key.
- Paths are relative to the TOML file.
- An unknown key is an error.
- A `result.json` can stand in for the TOML file: with the same command, it repeats the run that made it.

For checks and completion in an editor, `epde schema` prints the JSON Schema, which is also
[experiment.schema.json](experiment.schema.json). This page is generated from the same types by
`UPDATE_DOCS=1 cargo test --release --workspace generated`.
";

/// A table of the TOML file; or, for a table that is chosen by `name`, one of its forms.
pub(super) struct Section {
    pub name: String,
    description: String,
    /// The form's name and description.
    form: Option<(String, String)>,
    pub keys: Vec<Key>,
}

pub(super) struct Key {
    pub name: String,
    description: String,
    /// A value in TOML, where the schema has an example or a default.
    example: Option<String>,
}

fn schema() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<Experiment>().to_value()
}

/// The JSON Schema of an experiment's TOML.
pub fn json_schema() -> String {
    format!("{:#}\n", schema())
}

pub(super) fn sections() -> Vec<Section> {
    let mut sections = Vec::new();
    for (name, table) in properties(&schema()) {
        let section =
            |form, keys| Section { name: name.clone(), description: description(table), form, keys };
        match table["anyOf"][0]["oneOf"].as_array() {
            None => sections.push(section(None, keys(table))),
            Some(forms) => sections.extend(forms.iter().map(|form| {
                let tag = form["properties"]["name"]["const"].as_str().unwrap_or_default().to_owned();
                let settings = keys(form).into_iter().filter(|key| key.name != "name");
                section(Some((tag, description(form))), settings.collect())
            })),
        }
    }
    sections
}

fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

fn description(schema: &Value) -> String {
    schema["description"].as_str().unwrap_or_default().to_owned()
}

fn keys(table: &Value) -> Vec<Key> {
    let key = |(name, schema): (&String, &Value)| {
        let example = schema["examples"].get(0).unwrap_or(&schema["default"]);
        Key { name: name.clone(), description: description(schema), example: inline_toml(example) }
    };
    properties(table).map(key).collect()
}

/// A value as it stands after `=`. TOML has no null.
fn inline_toml(value: &Value) -> Option<String> {
    let mut value = value.clone();
    if let Some(table) = value.as_object_mut() {
        table.retain(|_, entry| !entry.is_null());
    }
    toml::Value::try_from(value).ok().map(|value| value.to_string())
}

/// The reference of every key, in Markdown.
pub fn reference_page() -> String {
    let one_line = |text: &str| text.replace('\n', " ").replace('|', r"\|");
    let mut page = INTRODUCTION.to_owned();
    for forms in sections().chunk_by(|a, b| a.name == b.name) {
        let _ = write!(page, "\n## `[{}]`\n\n{}\n", forms[0].name, forms[0].description);
        for section in forms {
            if let Some((tag, description)) = &section.form {
                let _ = write!(page, "\n### `name = {tag:?}`\n\n{description}\n");
            }
            if !section.keys.is_empty() {
                let column = if section.form.is_some() { "Default" } else { "Example" };
                let _ = write!(page, "\n| Key | {column} | Meaning |\n|---|---|---|\n");
            }
            for key in &section.keys {
                let example = key.example.as_ref().map_or("none".to_owned(), |value| format!("`{value}`"));
                let _ = writeln!(page, "| `{}` | {example} | {} |", key.name, one_line(&key.description));
            }
        }
    }
    page
}

impl Experiment {
    /// The experiment as TOML, in which each key that it leaves unset is a comment with an example.
    pub fn to_commented_toml(&self) -> Result<String, Error> {
        let (own, defaults) = (serde_json::to_value(self)?, serde_json::to_value(Self::default())?);
        let comment = |text: &str| text.lines().map(|line| format!("## {line}\n")).collect::<String>();
        let mut text =
            comment("An experiment for epde. Remove the `# ` before a key, and its section, to set it.");
        for forms in sections().chunk_by(|a, b| a.name == b.name) {
            let (own, defaults) = (&own[&forms[0].name], &defaults[&forms[0].name]);
            let chosen = |section: &&Section| section.form.iter().any(|(tag, _)| own["name"] == *tag);
            let section = forms.iter().find(chosen).unwrap_or(&forms[0]);
            let off = if own.is_null() { "# " } else { "" };
            let _ = write!(text, "\n{}{off}[{}]\n", comment(&section.description), section.name);
            if let Some((tag, _)) = &section.form {
                let tags: Vec<_> = forms.iter().filter_map(|s| Some(s.form.as_ref()?.0.as_str())).collect();
                let _ =
                    writeln!(text, "{}{off}name = {tag:?}", comment(&format!("One of {}.", tags.join(", "))));
            }
            for Key { name, description, example } in &section.keys {
                let set = inline_toml(&own[name]).filter(|_| own[name] != defaults[name]);
                let _ = match (set, example) {
                    (Some(value), _) => writeln!(text, "{}{name} = {value}", comment(description)),
                    (None, Some(value)) => writeln!(text, "{}# {name} = {value}", comment(description)),
                    (None, None) => Ok(()),
                };
            }
        }
        Ok(text)
    }
}
