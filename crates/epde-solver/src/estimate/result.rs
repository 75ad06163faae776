//! What a fit found.

use epde_core::{Expr, Jet, Model};
use ndarray::{Array1, Array2, Axis};

use crate::Variance;
use crate::fit::table::Table;
use crate::fit::uncertainty::Covariance;

/// The value of a parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct Estimated {
    /// Its position in the model's table.
    pub slot: usize,
    /// Its run, unless all share it.
    pub run: Option<usize>,
    /// The most likely value.
    pub value: f64,
    /// Nothing if other parameters can make up for any change of it.
    pub standard_error: Option<f64>,
    /// The 95% interval, from the profile of the likelihood. An end that the data leave open is infinite, or
    /// the parameter's bound.
    pub interval: [f64; 2],
}

/// The estimated value of a state at the first sample of a run.
#[derive(Clone, Debug, PartialEq)]
pub struct FirstState {
    /// The run.
    pub run: usize,
    /// The state.
    pub state: Jet,
    /// The most likely value.
    pub value: f64,
    /// Nothing if the data do not determine it.
    pub standard_error: Option<f64>,
}

/// A model fitted by maximum likelihood on its solution.
#[derive(Clone, Debug)]
pub struct Estimate {
    /// The model, with the values of the first run.
    pub model: Model,
    /// Each parameter in turn, once for each run where they differ.
    pub parameters: Vec<Estimated>,
    /// The first states that were not known.
    pub first_states: Vec<FirstState>,
    /// The values of `parameters` at other optima that fit about as well.
    pub other_optima: Vec<Vec<f64>>,
    /// The noise of each field that has samples.
    pub noise: Vec<Option<Variance>>,
    /// For each such field, the root mean square of its residuals, and their share of its variance.
    pub residuals: Vec<Option<[f64; 2]>>,
    /// The sum of the squared, standardised residuals.
    pub chi2: f64,
    /// The number of samples, less the unknowns that they determine.
    pub dof: f64,
    /// The variance of the residuals over that of the noise: the stated one, or else their own white part.
    pub misfit: f64,
    /// Whether the residuals are within the noise. Nothing if the samples are too few to tell.
    pub within_noise: Option<bool>,
    /// How many standard errors the ends of a 95% interval lie from a well-determined value.
    pub quantile: f64,
    /// The logarithm of the data's probability under the model, by Laplace's approximation, but for a constant.
    pub evidence: f64,
    /// How many times chaotic runs were cut, for pieces that each have a first state of their own.
    pub cuts: usize,
    pub(super) table: Table,
    pub(super) covariance: Covariance,
}

impl Estimate {
    /// The covariance of `parameters`, within the directions that the data determine.
    pub fn covariance(&self) -> &Array2<f64> {
        &self.covariance.matrix
    }

    /// The estimate after another of each slot, with these standard errors, has been taken in as Kalman's filter
    /// takes in a reading. An error that is not positive and finite says nothing.
    pub fn combined(mut self, others: &[f64], errors: &[f64]) -> Self {
        let mut values = Array1::from_iter(self.parameters.iter().map(|parameter| parameter.value));
        let matrix = &mut self.covariance.matrix;
        for (entry, &(slot, _)) in
            self.table.entries.iter().enumerate().filter(|(_, own)| errors[own.0].is_normal())
        {
            let shared = matrix.column(entry).to_owned();
            let gain = &shared / (shared[entry] + errors[slot].powi(2));
            values += &(&gain * (others[slot] - values[entry]));
            *matrix -= &(&gain.insert_axis(Axis(1)) * &shared);
        }
        for (entry, (own, bounds)) in self.parameters.iter_mut().zip(&self.table.bounds).enumerate() {
            let within = |value: f64| value.max(*bounds.start()).min(*bounds.end());
            (own.value, own.standard_error) = (within(values[entry]), self.covariance.error_of(entry));
            let width = own.standard_error.map_or(f64::INFINITY, |error| self.quantile * error);
            own.interval = [own.value - width, own.value + width].map(within);
        }
        let values: Vec<f64> = self.parameters.iter().map(|parameter| parameter.value).collect();
        Self { model: self.model.with_values(&self.table.values(&values, 0)), ..self }
    }

    /// The value of an expression of the parameters in a run, and its standard error by the delta method,
    /// unless the data leave it undetermined.
    pub fn derived(&self, expr: &Expr, run: usize) -> (f64, Option<f64>) {
        let values: Vec<f64> = self.parameters.iter().map(|parameter| parameter.value).collect();
        let (model, mut gradient) =
            (self.model.with_values(&self.table.values(&values, run)), Array1::zeros(values.len()));
        self.table
            .of_run(run)
            .into_iter()
            .zip(model.slopes(&[expr]))
            .for_each(|(entry, slope)| gradient[entry] = slope);
        (model.value(expr), self.covariance.error(gradient.view()))
    }
}
