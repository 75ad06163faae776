//! The flags that say how well the data were measured.

use clap::Args;
use epde::config::Observations;

use super::values::replace_list;

#[derive(Debug, Args)]
pub struct ObservationArgs {
    /// The noise, where you know it: a deviation, a share of each value such as `5%`, `counts`, or a column
    /// of error bars; for every field, or as `u=0.1,v=5%` [default: estimated]
    #[arg(long, value_name = "0.1", allow_negative_numbers = true, help_heading = "Data")]
    pub sigma: Vec<String>,
}

impl ObservationArgs {
    /// Puts each flag that was given in place of its key.
    pub fn over(self, observations: &mut Observations) {
        replace_list(&mut observations.sigma, &self.sigma);
    }

    /// Takes out a `--sigma` that is one number.
    pub fn take_deviation(&mut self) -> Option<f64> {
        let [only] = &self.sigma[..] else { return None };
        only.parse().ok().inspect(|_| self.sigma.clear())
    }
}
