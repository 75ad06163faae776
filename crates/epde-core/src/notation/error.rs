//! Why a text is no equation, and where.

use std::ops::Range;

/// What is wrong with a text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// Something else has to stand here.
    #[error("expected {0}")]
    Expected(&'static str),
    /// A name is no axis, variable, derivative, constant or function.
    #[error("unknown name `{name}`; {hint}")]
    UnknownName {
        /// The name as written.
        name: String,
        /// The nearest known name, or the list of them.
        hint: String,
    },
    /// The text is well formed, and cannot be used.
    #[error("{0}")]
    Unusable(String),
}

/// A fault in the text of an equation or a term. It displays the text with the place underlined.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{problem}\n  {text}\n  {}", underline(.text, .span))]
pub struct ParseError {
    /// What is wrong.
    pub problem: Problem,
    /// The whole text.
    pub text: String,
    /// The bytes of `text` that are at fault.
    pub span: Range<usize>,
}

impl ParseError {
    /// A fault of the text as a whole.
    pub(super) fn unusable(text: &str, reason: impl Into<String>) -> Self {
        Self { problem: Problem::Unusable(reason.into()), text: text.to_owned(), span: 0..text.len() }
    }
}

impl Problem {
    /// An unknown name, with a suggestion from the known ones.
    pub(super) fn unknown(name: &str, known: &[String]) -> Self {
        let distance = |other: &String| strsim::osa_distance(&name.to_lowercase(), &other.to_lowercase());
        let nearest = known.iter().min_by_key(|other| distance(other));
        let hint = match nearest.filter(|other| 3 * distance(other) <= name.len()) {
            Some(other) => format!("did you mean `{other}`?"),
            None => format!("the names here are {}", known.join(", ")),
        };
        Self::UnknownName { name: name.to_owned(), hint }
    }
}

fn underline(text: &str, span: &Range<usize>) -> String {
    let width = |range: Range<usize>| text.get(range).map_or(0, |part| part.chars().count());
    " ".repeat(width(0..span.start)) + &"^".repeat(width(span.clone()).max(1))
}
