//! A model's error when it is solved and compared with data.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::quantity::significant;

/// How well a model's solution predicts the data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    /// Whether those were records that took no part in the search.
    pub unseen: bool,
    /// The time for which each stretch was solved, unless each run was solved whole.
    pub horizon: Option<f64>,
    /// Each field's error.
    pub fields: Vec<FieldError>,
}

/// The error of one field. Both numbers are absent if the solution blows up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FieldError {
    /// The field.
    pub name: String,
    /// The root mean square of the error, in the field's units.
    pub error: Option<f64>,
    /// The same as a share of the field's standard deviation.
    pub share: Option<f64>,
}

impl Prediction {
    /// The largest share among the fields, in per cent.
    pub fn worst_text(&self) -> String {
        let worst = self.fields.iter().try_fold(0.0_f64, |worst, field| Some(worst.max(field.share?)));
        worst.map_or("blows up".to_owned(), |share| significant(100.0 * share, 2) + "%")
    }
}

/// Says it in a sentence.
impl fmt::Display for Prediction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let data = if self.unseen { "the validation records" } else { "the data that it was fitted to" };
        let span = self.horizon.map_or("whole runs".to_owned(), |horizon| {
            format!("stretches of length {}", significant(horizon, 2))
        });
        let miss = |FieldError { name, error, share }: &FieldError| {
            Some(format!(
                "{name} by {} ({}% of its spread)",
                significant((*error)?, 2),
                significant(100.0 * (*share)?, 2)
            ))
        };
        match self.fields.iter().map(miss).collect::<Option<Vec<_>>>() {
            Some(misses) => {
                write!(f, "Solved over {span} of {data}, the model misses {}.", misses.join(", "))
            }
            None => write!(f, "Solved over {span} of {data}, the model blows up."),
        }
    }
}
