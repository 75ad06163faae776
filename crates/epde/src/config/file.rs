//! Reads an experiment from TOML, and explains what is wrong with one.

use super::{Experiment, reference};
use crate::Error;

/// How alike a mistyped name and a known one must be, by Jaro's measure, for a suggestion.
const LIKENESS: f64 = 0.75;

impl Experiment {
    /// Parses TOML. An unknown key is an error, with a suggestion.
    pub fn from_toml(text: &str) -> Result<Self, Error> {
        toml::from_str(text).map_err(|error| {
            let hint = hint(error.message()).map(|hint| format!("\n{hint}")).unwrap_or_default();
            Error::Toml(format!("{}{hint}", error.to_string().trim_end()))
        })
    }
}

/// A suggestion for serde's "unknown field `a`, expected `b` or `c`", and the same for variants.
pub(super) fn hint(message: &str) -> Option<String> {
    let mut quoted = message.strip_prefix("unknown ")?.split('`').skip(1).step_by(2);
    let unknown = quoted.next()?;
    let sections = reference::sections();
    let home = sections.iter().find(|section| section.keys.iter().any(|key| key.name == unknown));
    if let (true, Some(section)) = (message.starts_with("unknown field"), home) {
        return Some(format!("`{unknown}` belongs under [{}]", section.name));
    }
    nearest(unknown, quoted)
}

/// A suggestion of the known name that is most like an unknown one.
pub(super) fn nearest<'a>(unknown: &str, known: impl Iterator<Item = &'a str>) -> Option<String> {
    let likeness = |known: &&str| strsim::jaro(&unknown.to_lowercase(), known);
    let nearest = known.max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
    (likeness(&nearest) >= LIKENESS).then(|| format!("did you mean `{nearest}`?"))
}
