//! `epde fit`, with its search for a start, beside SciPy's least squares started at the truth.

use std::path::Path;

use anyhow::{Context, Result};
use epde::config::{Fit, Forecast};
use epde::outcome::significant;
use epde::{Axis, Dataset, Discovery, Experiment};
use epde_data::NoiseKind;
use epde_io::{Loaded, to_npz};
use ndarray::Array1;
use serde_json::json;

use super::contest::{Entry, Pair, timed};
use super::peer::Peer;

/// A model of first order, of whose fields the first are measured with noise.
pub struct Case {
    pub name: &'static str,
    model: &'static str,
    truth: &'static [(&'static str, f64)],
    start: &'static [f64],
    measured: usize,
    until: f64,
    samples: usize,
    noise: f64,
}

#[rustfmt::skip]
pub const CASES: [Case; 6] = [
    Case { name: "fit-saturation", model: "u_t = -V*u/(K + u)", truth: &[("V", 2.0), ("K", 3.0)], start: &[12.0], measured: 1, until: 15.0, samples: 16, noise: 0.1 },
    Case { name: "fit-predation", model: "u_t = a*u - b*u*v; v_t = c*u*v - d*v", truth: &[("a", 0.55), ("b", 0.028), ("c", 0.024), ("d", 0.8)], start: &[30.0, 4.0], measured: 2, until: 40.0, samples: 41, noise: 2.0 },
    Case { name: "fit-neuron", model: "u_t = c*(u - u^3/3 + w); w_t = -(u - a + b*w)/c", truth: &[("c", 3.0), ("a", 0.2), ("b", 0.2)], start: &[-1.0, 1.0], measured: 1, until: 20.0, samples: 201, noise: 0.1 },
    Case { name: "fit-chaos", model: "u_t = -v - w; v_t = u + a*v; w_t = b + w*(u - c)", truth: &[("a", 0.2), ("b", 0.2), ("c", 5.7)], start: &[1.0, 5.0, 0.1], measured: 2, until: 50.0, samples: 500, noise: 0.1 },
    Case { name: "fit-stiff", model: "u_t = v; v_t = m*(1 - u^2)*v - k*u", truth: &[("m", 20.0), ("k", 1.5)], start: &[2.0, 0.0], measured: 1, until: 60.0, samples: 300, noise: 0.05 },
    Case { name: "fit-pendulum", model: "u_t = v; v_t = -a*sin(u) - b*v", truth: &[("a", 9.0), ("b", 0.05)], start: &[2.0, 0.0], measured: 1, until: 60.0, samples: 3000, noise: 0.05 },
];

impl Case {
    fn fields(&self) -> Vec<String> {
        self.model.split(';').filter_map(|text| Some(text.split_once("_t")?.0.trim().to_owned())).collect()
    }

    fn data(&self) -> Result<Dataset> {
        let forecast = Forecast {
            model: Some(self.model.into()),
            parameters: self.truth.iter().map(|(name, value)| format!("{name}={value}")).collect(),
            initial: self
                .fields()
                .iter()
                .zip(self.start)
                .map(|(name, value)| format!("{name}={value}"))
                .collect(),
            until: Some(self.until),
            samples: Some(self.samples),
            ..Forecast::default()
        };
        let (run, names) =
            (epde::simulate(&Experiment { forecast, ..Experiment::default() })?.solution, self.fields());
        let fields = names.iter().map(String::as_str).zip(run.values).take(self.measured).collect();
        let clean = Dataset::on_grid(vec![(Axis::T, run.grid.coordinates(0).to_vec())], fields)?;
        Ok(clean.with_noise(NoiseKind::Absolute, self.noise, 0))
    }

    fn entry(&self, seconds: f64, values: impl IntoIterator<Item = f64>) -> Entry {
        let errors =
            values.into_iter().zip(self.truth).map(|(value, (_, truth))| (value / truth - 1.0).abs());
        let answer = format!("within {}%", significant(100.0 * errors.fold(0.0, f64::max), 2));
        Entry { seconds, cut: false, answer, peak_mib: None }
    }

    pub fn against_scipy(&self, folder: &Path, time_limit: f64) -> Result<Pair> {
        let (loaded, mut measured) = (Loaded { dataset: self.data()?, notes: Vec::new() }, self.fields());
        let fit = Fit {
            candidates: vec![self.model.into()],
            hidden: measured.split_off(self.measured),
            ..Fit::default()
        };
        let discovery = Discovery::of_experiment(Experiment { fit, ..Experiment::default() }, &loaded);
        let (seconds, outcome) = timed(|| Ok(discovery.run()?))?;
        let parameters = outcome.model.context("the fit has no model")?.parameters;
        let ours = self.entry(seconds, parameters.iter().map(|parameter| parameter.value));

        let run = loaded.dataset.runs()[0].as_grid().context("the case is not on a grid")?;
        std::fs::write(folder.join("data.npz"), to_npz(&[Axis::T], &measured, run)?)?;
        let (names, truth): (Vec<&str>, Vec<f64>) = self.truth.iter().copied().unzip();
        let request = json!({
            "work": "fit", "axes": ["t"], "fields": measured, "model": self.model, "names": names, "truth": truth,
            "start": self.start, "repeat_for": super::contest::REPEAT_FOR, "time_limit": time_limit,
        });
        let seconds = Peer::Scipy.ask(folder, &request)?.seconds.context("SciPy ran out of time")?;
        let values: Array1<f64> = ndarray_npy::read_npy(folder.join("answer.npy"))?;
        Ok(("fit / least_squares".into(), ours, self.entry(seconds, values)))
    }
}
