//! What is asked of a fit, and whether the data can answer it.

use epde_core::observations::Sigma;
use epde_core::{Expr, Jet, Leaf, Model, Symbols};
use epde_data::Run;
use ndarray::ArrayViewD;

use crate::fit::pieces::Piece;
use crate::fit::table::Table;
use crate::{SolveError, Stopped, System, Variance};

/// The most parameters, counting each run's own.
const MOST_PARAMETERS: usize = 1000;
/// The variance of a count whose expectation is zero.
const LEAST_COUNT: f64 = 0.01;

/// A model to fit, and the data.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    /// The names of the model and of the data.
    pub symbols: &'a Symbols,
    /// The equations, with each parameter's bounds.
    pub model: &'a Model,
    /// The data, in which a field that nobody measured is NaN throughout. A field needs runs on grids.
    pub runs: &'a [Run],
    /// For each parameter, where the search is to start first. Those past the end have no such value.
    pub starts: &'a [Option<f64>],
    /// What is known of the state at each run's first sample.
    pub initial: &'a [(Jet, f64)],
    /// For each field, its noise where that is known. The rest, and those past the end, are estimated.
    pub sigmas: &'a [Option<Sigma>],
    /// Once it is true, the fit returns the best so far.
    pub stopped: Stopped<'a>,
}

impl<'a> Problem<'a> {
    /// The problem in which nothing is known but the model and the data.
    pub fn new(symbols: &'a Symbols, model: &'a Model, runs: &'a [Run]) -> Self {
        Self { symbols, model, runs, starts: &[], initial: &[], sigmas: &[], stopped: &|| false }
    }

    pub(super) fn checked(&self) -> Result<(System, Table), SolveError> {
        let (system, table) =
            (System::of(self.symbols, self.model)?, Table::new(self.model.parameters(), self.runs.len()));
        let used = Expr::Sum([&system.rates[..], &system.fields[..]].concat()).leaves();
        let idle =
            self.model.parameters().iter().enumerate().find(|(slot, _)| !used.contains(&Leaf::Slot(*slot)));
        let name = |jet: Jet| self.symbols.term_text(&jet.into());
        let fault = if let Some((_, parameter)) = idle {
            format!(
                "`{}` has no effect on any equation, so the data say nothing of it",
                parameter.name.as_deref().unwrap_or("a number")
            )
        } else if let Some((jet, _)) = self.initial.iter().find(|(jet, _)| !system.states().contains(jet)) {
            let states: Vec<_> = system.states().iter().map(|&state| name(state)).collect();
            format!("{} has no first value of its own; the states are {}", name(*jet), states.join(", "))
        } else if table.entries.len() > MOST_PARAMETERS {
            format!(
                "there are {} parameters over all runs, and the limit is {MOST_PARAMETERS}",
                table.entries.len()
            )
        } else if self.runs.iter().all(Run::is_empty) {
            "there are no samples".to_owned()
        } else {
            return Ok((system, table));
        };
        Err(SolveError::Unfit(fault))
    }

    /// Refuses more unknowns than the readings can determine. Noise that is not stated takes one more.
    pub(super) fn check_count(&self, table: &Table, pieces: &[Piece]) -> Result<(), SolveError> {
        let readings: usize = pieces.iter().map(|piece| piece.readings.len()).sum();
        let states: usize = pieces.iter().map(|piece| piece.free.len().min(piece.readings.len())).sum();
        let stated = self.stated();
        let noise =
            pieces.iter().flat_map(|piece| &piece.readings).any(|reading| stated[reading.field].is_none());
        let (parameters, and_noise) = (table.entries.len(), if noise { " and the noise" } else { "" });
        if readings >= (parameters + states + usize::from(noise)).max(1) {
            return Ok(());
        }
        Err(SolveError::Unfit(format!(
            "{readings} samples cannot determine {parameters} parameters, {states} first values{and_noise}; \
             add samples, put numbers in place of parameters, or state what is known with --initial and --sigma"
        )))
    }

    /// The start of each slot.
    pub(super) fn given(&self) -> Vec<Option<f64>> {
        (0..self.model.parameters().len()).map(|slot| self.starts.get(slot).copied().flatten()).collect()
    }

    /// The stated noise of each field. Error bars need no law.
    pub(super) fn stated(&self) -> Vec<Option<Variance>> {
        let law = |sigma: &Sigma| match *sigma {
            Sigma::Absolute(sigma) => Variance { additive: sigma * sigma, ..Variance::default() },
            Sigma::Relative(share) => Variance { proportional: share * share, ..Variance::default() },
            Sigma::Counts => Variance { additive: LEAST_COUNT, linear: 1.0, proportional: 0.0 },
            Sigma::Bars(_) => Variance::default(),
        };
        (0..self.symbols.fields).map(|field| self.sigmas.get(field)?.as_ref().map(law)).collect()
    }

    /// The error bars of each field in a run, where it has some.
    pub(super) fn bars_of(&self, run: usize) -> Vec<Option<ArrayViewD<'a, f64>>> {
        let bars = |field: usize| match self.sigmas.get(field)? {
            Some(Sigma::Bars(bars)) => Some(bars.get(run)?.view()),
            _ => None,
        };
        (0..self.symbols.fields).map(bars).collect()
    }

    pub(super) fn unsolvable(&self) -> SolveError {
        SolveError::Unfit(match (self.stopped)() {
            true => "the fit was stopped before it had a solution".to_owned(),
            false if self.model.parameters().is_empty() => {
                "the model's solution blows up or becomes undefined within the data; check its signs".to_owned()
            }
            false => "the model's solution blows up or becomes undefined within the data, from every start that was \
                      tried; check its signs, or give a start with --start"
                .to_owned(),
        })
    }
}
