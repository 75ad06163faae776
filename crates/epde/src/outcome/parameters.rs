//! The parameters that a user named, and what else the fit of a typed model says.

use serde::{Deserialize, Serialize};

use super::{Quantity, finite};

/// A named number of a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    /// The name that the user typed.
    pub name: String,
    /// The run that it belongs to, counted from 1; absent if all share it.
    pub run: Option<usize>,
    /// The estimate.
    #[serde(deserialize_with = "super::quantity::null_as_nan")]
    pub value: f64,
    /// The standard error; absent if other parameters can make up for any change of this one.
    pub standard_error: Option<f64>,
    /// The 95% confidence interval. An end that the data leave open is absent.
    pub interval_95: [Option<f64>; 2],
}

/// The fit of a model that the user typed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FitSummary {
    /// The model as it was typed, with its names.
    pub typed: String,
    /// The covariance of [`Model::parameters`](super::Model::parameters), in their order, within the
    /// directions that the data determine.
    pub covariance: Vec<Vec<f64>>,
    /// The abbreviations that depend on the parameters alone, such as `R0 = b/g`.
    pub derived: Vec<Parameter>,
    /// The states at each run's first sample, where they were estimated.
    pub first_states: Vec<Parameter>,
    /// The values of the parameters, in their order, at other optima that fit about as well.
    pub other_optima: Vec<Vec<f64>>,
    /// For each measured field, the root mean square of its difference from the solution, in its own units.
    pub residuals: Vec<(String, f64)>,
    /// Whether the samples are too few to show if the residuals are noise.
    pub too_few_to_judge: bool,
    /// How many times chaotic runs were cut, into pieces that each have a first state of their own.
    pub cuts: usize,
    /// Each of several proposed models, with its probability given the data.
    pub probabilities: Vec<(String, f64)>,
}

impl Parameter {
    /// A number whose interval is `[low, high]`, for a run counted from 0.
    pub(crate) fn new(
        name: &str,
        run: Option<usize>,
        value: f64,
        error: Option<f64>,
        interval: [f64; 2],
    ) -> Self {
        let (standard_error, interval_95) = (error.and_then(finite), interval.map(finite));
        Self { name: name.to_owned(), run: run.map(|run| run + 1), value, standard_error, interval_95 }
    }

    /// A number whose interval reaches so many standard errors to each side.
    pub(crate) fn normal(
        name: &str,
        run: Option<usize>,
        value: f64,
        error: Option<f64>,
        quantile: f64,
    ) -> Self {
        let width = error.map_or(f64::INFINITY, |error| quantile * error);
        Self::new(name, run, value, error, [value - width, value + width])
    }

    /// The name, followed by the run in brackets if it has one: `k[2]`.
    pub fn label(&self) -> String {
        self.run.map_or_else(|| self.name.clone(), |run| format!("{}[{run}]", self.name))
    }

    /// The value with its standard error.
    pub fn quantity(&self) -> Quantity {
        Quantity::new(self.value, self.standard_error)
    }

    /// The interval in words, rounded like the value.
    pub fn interval_text(&self) -> String {
        let end = |value: f64| {
            let rounded =
                Quantity::new(value, self.standard_error.map(|error| error.min(value.abs()))).rounded();
            epde_core::number_text(rounded)
        };
        match self.interval_95 {
            _ if self.standard_error.is_none() => "not determined".to_owned(),
            [Some(low), Some(high)] => format!("{} to {}", end(low), end(high)),
            [Some(low), None] => format!("above {}", end(low)),
            [None, Some(high)] => format!("below {}", end(high)),
            [None, None] => "any value".to_owned(),
        }
    }
}

impl super::Model {
    /// What a reader of the parameters has to know, in sentences.
    pub fn cautions(&self) -> Vec<String> {
        let Some(fit) = &self.fit else { return Vec::new() };
        let named = |keep: fn(&Parameter) -> bool| {
            Some(self.parameters.iter().filter(|own| keep(own)).map(Parameter::label).collect::<Vec<_>>())
                .filter(|names| !names.is_empty())
                .map(|names| names.join(", "))
        };
        let mut cautions = Vec::new();
        cautions.extend(named(|own| own.standard_error.is_none()).map(|names| {
            format!(
                "The data do not determine {names}: other values fit exactly as well, so the ones shown are arbitrary. \
                 Check the spelling of these names, put a number in place of one, or give a first state with --initial."
            )
        }));
        cautions.extend(named(|own| own.standard_error.is_some() && own.interval_95.contains(&None)).map(
            |names| {
                format!(
                    "The data leave the interval of {names} open, so the standard error means little there."
                )
            },
        ));
        for values in &fit.other_optima {
            let value = |(own, &value): (&Parameter, &f64)| {
                format!("{} = {}", own.label(), super::significant(value, 3))
            };
            let values: Vec<_> = self.parameters.iter().zip(values).map(value).collect();
            cautions.push(format!(
                "Another optimum fits as well: {}. Choose with --start or --bounds.",
                values.join(", ")
            ));
        }
        cautions
    }
}
