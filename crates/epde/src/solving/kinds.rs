//! Forecasts of delays, maps and stochastic laws.

use epde_core::{Equation, Expr, Jet, Symbols};
use epde_data::arrays::flat;
use epde_data::{Grid, GridRun};
use epde_kinds::Kind;
use epde_kinds::forecast::{self, Spread, Statistics};
use epde_solver::{Halt, HaltReason, Solved, Stopped};
use ndarray::{Array1, ArrayD};
use serde::Serialize;

use super::{Simulation, parameters, typed};
use crate::Error;
use crate::config::Forecast;

/// How the paths of a stochastic forecast compare with a field's samples.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct EnsembleCheck {
    /// The share of the samples that lie in the 95% band.
    pub in_band: f64,
    /// The largest difference between the cumulative distributions of the samples and of the paths.
    pub distribution_distance: f64,
    /// The time in which the samples' autocorrelation falls to 1/e, if it does.
    pub correlation_time: Option<f64>,
    /// The same of the paths.
    pub model_correlation_time: Option<f64>,
}

/// Equations of one of these kinds, with what was typed for their history and their inputs.
pub(crate) struct Law<'a> {
    pub symbols: &'a Symbols,
    pub kind: Kind,
    pub equations: Vec<Equation>,
    pub formulas: Vec<(Jet, Expr)>,
    pub seed: u64,
}

impl<'a> Law<'a> {
    /// Nothing if the model is a differential equation of the present.
    pub(crate) fn typed(
        symbols: &'a Symbols,
        text: &str,
        settings: &Forecast,
        seed: u64,
    ) -> Result<Option<Self>, Error> {
        let (_, _, model) = typed::parsed(symbols, text)?;
        let Some(kind) = Kind::of(model.equations()) else { return Ok(None) };
        if settings.band && kind != Kind::Stochastic {
            return Err(Error::setting("forecast.band", "set", "left out for a map or a law with delays"));
        }
        if let Some(count) = settings.samples.filter(|_| kind == Kind::Map) {
            return Err(Error::setting(
                "forecast.samples",
                count,
                "left out for a map, which has a sample for each step",
            ));
        }
        let (values, _) = parameters::of(&model, &Forecast { band: false, ..settings.clone() })?;
        let mut equations = model.with_values(&values).equations().to_vec();
        equations.sort_by_key(|equation| equation.field);
        let below = |own: &Equation| {
            let (field, order) = (own.field, own.lhs.as_jet().map_or(1, |lead| lead.orders[0]));
            (0..order).map(move |n| Jet::along(field, 0, n))
        };
        let states: Vec<Jet> = equations.iter().flat_map(below).collect();
        let inputs: Vec<Jet> = (symbols.fields..symbols.variables.len()).map(Jet::of).collect();
        let mut formulas = typed::formulas(symbols, "forecast.initial", &settings.initial, &states)?;
        formulas.extend(typed::formulas(symbols, "forecast.forcing", &settings.forcing, &inputs)?);
        Ok(Some(Self { symbols, kind, equations, formulas, seed }))
    }

    /// The first of a run's samples that has the history which the law reads, unless that is typed.
    pub fn earliest(&self, run: &GridRun) -> usize {
        let times = run.grid.coordinates(0);
        let is_typed = |variable| self.formulas.iter().any(|(jet, _)| *jet == Jet::of(variable));
        let needed = !(0..self.symbols.variables.len()).all(is_typed);
        Some(forecast::history(self.kind, &self.equations, times))
            .filter(|&first| needed && first + 1 < times.len())
            .unwrap_or(0)
    }

    /// The solution at some times. The data are what it may see, what it is compared with, and its first sample there.
    pub fn solve(
        &self,
        times: Vec<f64>,
        data: Option<(&GridRun, &GridRun, usize)>,
        cancelled: Stopped,
    ) -> Result<Simulation, Error> {
        let Self { symbols, kind, equations, formulas, seed } = self;
        let seen = data.map(|(seen, ..)| seen);
        let paths = forecast::Forecast {
            symbols,
            equations,
            kind: *kind,
            times: &times,
            data: seen,
            formulas,
            seed: *seed,
            cancelled,
        }
        .solve()?;
        let (count, reached) = (times.len(), paths.fields[0].len());
        let padded = |values: &Vec<f64>| -> ArrayD<f64> {
            Array1::from_shape_fn(count, |i| values.get(i).copied().unwrap_or(f64::NAN)).into_dyn()
        };
        let reason = if paths.out_of_work { HaltReason::OutOfWork } else { HaltReason::BlowUp };
        let halt = (reached < count).then(|| Halt { time: times[reached.saturating_sub(1)], reason });
        let run = GridRun {
            grid: Grid::new(vec![times.clone()])?,
            values: paths.fields.iter().map(padded).collect(),
        };
        let compared = data.map(|(_, measured, first)| (measured, first));
        let texts = equations.iter().map(|equation| symbols.equation_text(equation)).collect();
        let mut simulation =
            Simulation::new(symbols, texts, Solved::of_series(run, halt), Vec::new(), compared);
        for (field, spread @ Spread { band: [low, high], paths }) in paths.spreads.iter().enumerate() {
            simulation.ensemble.push([low, high, &paths[0]].map(padded));
            let statistics = compared
                .and_then(|(run, first)| Statistics::of(spread, &flat(&run.values[field])[first..], &times));
            simulation.summary.fields[field].ensemble = statistics.map(|own| EnsembleCheck {
                in_band: own.in_band,
                distribution_distance: own.distance,
                correlation_time: own.correlation_times[0],
                model_correlation_time: own.correlation_times[1],
            });
        }
        Ok(simulation)
    }
}

/// Shows the check in a sentence.
impl std::fmt::Display for EnsembleCheck {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let time = |time: Option<f64>| {
            time.map_or("over half the span".into(), |time| crate::outcome::significant(time, 3))
        };
        write!(
            f,
            "{:.0}% of the samples lie in the 95% band. The cumulative distributions differ by at most {:.3}. \
             The correlation time is {} in the data and {} in the model.",
            100.0 * self.in_band,
            self.distribution_distance,
            time(self.correlation_time),
            time(self.model_correlation_time),
        )
    }
}
