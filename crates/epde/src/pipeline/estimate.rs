//! The preset of `epde fit` that fits proposed models by their solutions.

use epde_core::Symbols;
use epde_core::observations::Sigma;
use epde_data::{Dataset, Run};
use epde_infer::{Comparison, Monitor, compare};
use epde_solver::{Estimate, Problem, System};

use super::answer::Decided;
use super::control::Control;
use super::proposal::{self, Proposal};
use crate::config::{FitnessName, Known, Preset};
use crate::grids::on_grids;
use crate::outcome::{DataSummary, Model, SOLUTION, SearchSummary};
use crate::{Discovery, Error, Experiment, hidden};

/// With fewer samples on a space axis, a field has no weak form.
const FEWEST_FOR_WEAK_FORM: usize = 12;

/// The models to fit, in the names of the data and of the hidden fields.
pub(super) struct Estimator {
    symbols: Symbols,
    pub proposals: Vec<Proposal>,
}

impl Estimator {
    /// Nothing if no model is proposed, or if the engine is to fit the models. Its weak form needs no first state
    /// and no ends, which suits a field that is measured all over; and it alone takes derivatives and scorers
    /// from the user, and equations of any form.
    pub fn new(discovery: &Discovery, dataset: &Dataset) -> Result<Option<Self>, Error> {
        let Experiment { fit, search, preprocessor, known, .. } = &discovery.experiment;
        if fit.candidates.is_empty() || discovery.regress || discovery.proposer.is_some() {
            return Ok(None);
        }
        let symbols = hidden::symbols(dataset, &fit.hidden, "fit.hidden")?;
        let proposals = proposal::parse(&symbols, fit)?;
        let systems: Result<Vec<_>, _> =
            proposals.iter().map(|own| System::of(&symbols, &own.model)).collect();
        let measures = |system: &System| {
            system.states().iter().filter(|state| !state.is_derivative()).count() < symbols.fields
        };
        let needed = !(fit.hidden.is_empty() && fit.initial.is_empty() && fit.per_run.is_empty())
            || systems.iter().flatten().any(measures);
        let scored =
            search.fitness.map_or(search.preset == Preset::Paper, |fitness| fitness != FitnessName::Whitened);
        let own_parts =
            discovery.differentiator.is_some() || discovery.scorer.is_some() || discovery.fitness.is_some();
        let supplied = scored || own_parts || preprocessor.is_some() || *known != Known::default();
        if needed && supplied {
            return Err(Error::setting(
                "fit",
                "for hidden fields, measurement equations, first states or parameters by run",
                "fitted by its solution, with no preprocessor, other fitness or [known]",
            ));
        }
        let is_dense = |run: &Run| {
            run.as_grid().is_none_or(|run| run.grid.shape()[1..].iter().all(|&n| n >= FEWEST_FOR_WEAK_FORM))
        };
        let weak =
            supplied || systems.is_err() || (dataset.axes().len() > 1 && dataset.runs().iter().all(is_dense));
        Ok((needed || !weak).then_some(Self { symbols, proposals }))
    }

    pub fn run(
        &self,
        discovery: &Discovery,
        dataset: &Dataset,
        sigmas: &[Option<Sigma>],
        monitor: &Control,
    ) -> Result<Decided, Error> {
        let symbols = &self.symbols;
        let runs: Vec<Run> = match dataset.axes().len() {
            1 => dataset.runs().iter().map(|run| hidden::run(symbols, run)).collect(),
            _ => on_grids(dataset, &epde_diff::Spline)?
                .iter()
                .map(|run| Run::Grid(hidden::on_grid(symbols, run)))
                .collect(),
        };
        let (initial, stopped) =
            (&proposal::initial(symbols, &discovery.experiment.fit)?, &|| monitor.should_stop());
        // Resampling the scattered points of a field changes their noise.
        let is_resampled =
            dataset.axes().len() > 1 && dataset.runs().iter().any(|run| run.as_grid().is_none());
        let sigmas = &sigmas[..if is_resampled { 0 } else { dataset.field_count() }];
        let problems = self.proposals.iter().map(|Proposal { model, starts, .. }| Problem {
            starts,
            initial,
            sigmas,
            stopped,
            ..Problem::new(symbols, model, &runs)
        });
        monitor.stage("fitting the solution");
        let Comparison { fits, rivals, verdict, noise } = compare(&problems.collect::<Vec<_>>())?;

        let probability = |(position, own): (usize, &Proposal)| {
            (own.typed.clone(), fits.iter().find(|fit| fit.0 == position).map_or(0.0, |fit| fit.2))
        };
        let probabilities: Vec<_> =
            self.proposals.iter().enumerate().filter(|_| self.proposals.len() > 1).map(probability).collect();
        let model = |(position, estimate, _): &(usize, Estimate, f64)| {
            let mut model = Model::of_estimate(symbols, &self.proposals[*position].typed, estimate);
            model.fit.iter_mut().for_each(|fit| fit.probabilities.clone_from(&probabilities));
            model
        };
        let models: Vec<Model> = fits.iter().map(model).collect();
        let on_front = |&i: &usize| models[..i].iter().all(|better| better.complexity > models[i].complexity);
        let stands = verdict != epde_infer::Verdict::None;
        Ok(Decided {
            verdict: verdict.into(),
            model: stands.then(|| models[0].clone()),
            rivals: rivals.into_iter().filter(|_| stands).map(|i| models[i].clone()).collect(),
            front: (0..models.len()).rev().filter(on_front).map(|i| models[i].clone()).collect(),
            data: DataSummary::new(dataset, discovery.notes, &noise),
            search: SearchSummary::new(SOLUTION, "given", self.proposals.len() as u64, monitor.stop(true)),
            sindy: None,
        })
    }
}
