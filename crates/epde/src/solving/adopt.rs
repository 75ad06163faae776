//! Takes the model to solve from a result.

use epde_core::number_text;

use crate::config::Forecast;
use crate::error::within;
use crate::outcome::{DataSummary, Model, Parameter};
use crate::{Error, Experiment, Outcome};

impl Experiment {
    /// Makes this the experiment that solves a result's model, on its own data or on others. That is the
    /// recommended one, or the `forecast.member` of its front.
    pub fn adopt_model(&mut self, outcome: &Outcome, other_data: bool) -> Result<(), Error> {
        let forecast = &mut self.forecast;
        let model = match within("forecast.member", forecast.member.take(), 1..=outcome.front.len())? {
            Some(member) => &outcome.front[member - 1],
            None => outcome.model.as_ref().ok_or(Error::NoModel)?,
        };
        forecast.model = Some(forecast.adopt(model, &outcome.data, other_data));
        if other_data {
            // The window, the noise and the first state were those of the data that the model came from.
            (self.data.window, self.noise, self.forecast.from, self.fit.initial) = Default::default();
            (self.data.between, self.data.trajectories) = Default::default();
        }
        Ok(())
    }
}

impl Forecast {
    /// Takes a model's hidden fields, values and covariance, and returns its text.
    pub(crate) fn adopt(&mut self, model: &Model, data: &DataSummary, other_data: bool) -> String {
        self.hidden = model.unmeasured(data);
        self.covariance = model.fit.as_ref().map(|fit| fit.covariance.clone()).unwrap_or_default();
        // A value for one of the result's runs says nothing of other data, so it goes to run 0, which is none.
        let value = |own: &Parameter| {
            let label =
                if other_data && own.run.is_some() { format!("{}[0]", own.name) } else { own.label() };
            format!("{label}={}", number_text(own.value))
        };
        self.parameters.splice(..0, model.parameters.iter().map(value));
        model.fit.as_ref().map_or_else(|| model.text(), |fit| fit.typed.clone()) + &model.formulas()
    }
}
