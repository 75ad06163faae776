//! Fits proposed models by their solutions, and ranks them by their evidence.

use epde_core::Symbols;
use epde_data::{Dataset, Run};
use epde_infer::Monitor;
use epde_solver::{Estimate, Problem, System};

use super::proposal::{self, Proposal};
use crate::config::{FitnessName, Known, Preset};
use crate::outcome::{DataSummary, Model, Noise};
use crate::{Discovery, Error, Experiment, Verdict, hidden};

/// The name of the fitness.
pub(crate) const NAME: &str = "solution";
/// With fewer samples on a space axis, a field has no weak form.
const FEWEST_FOR_WEAK_FORM: usize = 12;
/// The data rule out a model that is this many times less probable than the best.
const RULED_OUT: f64 = 20.0;
/// A model explains nothing if it leaves more than this share of the fields' variance, and a pattern.
const MOST_LEFT: f64 = 0.5;

/// The models to fit, in the names of the data and of the hidden fields.
pub(super) struct Estimator {
    symbols: Symbols,
    pub proposals: Vec<Proposal>,
}

/// The parts of a result that the fits decide.
pub(super) struct Ranked {
    pub verdict: Verdict,
    pub model: Option<Model>,
    pub front: Vec<Model>,
    pub rivals: Vec<Model>,
    pub data: DataSummary,
}

impl Estimator {
    /// Nothing if no model is proposed, or if the engine is to fit the models. Its weak form needs no first state
    /// and no ends, which suits a field that is measured all over; and it alone takes derivatives and scorers
    /// from the user, and equations of any form.
    pub fn new(discovery: &Discovery) -> Result<Option<Self>, Error> {
        let (dataset, Experiment { fit, search, preprocessor, known, .. }) =
            (discovery.dataset, &discovery.experiment);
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

    pub fn run(&self, discovery: &Discovery, monitor: &(dyn Monitor + Sync)) -> Result<Ranked, Error> {
        let (symbols, dataset) = (&self.symbols, discovery.dataset);
        let runs: Vec<Run> = match dataset.axes().len() {
            1 => dataset.runs().iter().map(|run| hidden::run(symbols, run)).collect(),
            _ => super::on_grids(dataset, &epde_diff::Spline)?
                .iter()
                .map(|run| Run::Grid(hidden::on_grid(symbols, run)))
                .collect(),
        };
        let initial = proposal::initial(symbols, &discovery.experiment.fit)?;
        monitor.stage("fitting the solution");
        let estimate = |Proposal { model, starts, .. }: &Proposal| {
            Problem {
                starts,
                initial: &initial,
                stopped: &|| monitor.should_stop(),
                ..Problem::new(symbols, model, &runs)
            }
            .estimate()
        };
        let (mut fits, mut failure) = (Vec::new(), None);
        for proposal in &self.proposals {
            match estimate(proposal) {
                Ok(estimate) => fits.push((proposal, estimate)),
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        if let Some(error) = failure.filter(|_| fits.is_empty()) {
            return Err(error.into());
        }
        fits.sort_by(|a, b| b.1.evidence.total_cmp(&a.1.evidence));
        Ok(self.ranked(&fits, dataset, discovery.notes))
    }

    /// From the fits, the most probable first.
    fn ranked(&self, fits: &[(&Proposal, Estimate)], dataset: &Dataset, notes: &[String]) -> Ranked {
        let odds: Vec<f64> =
            fits.iter().map(|(_, estimate)| (estimate.evidence - fits[0].1.evidence).exp()).collect();
        let probability = |own: &Proposal| {
            let odds_of =
                fits.iter().position(|(other, _)| std::ptr::eq(*other, own)).map_or(0.0, |i| odds[i]);
            (own.typed.clone(), odds_of / odds.iter().sum::<f64>())
        };
        let probabilities: Vec<_> =
            self.proposals.iter().filter(|_| self.proposals.len() > 1).map(probability).collect();
        let model = |(own, estimate): &(&Proposal, Estimate)| {
            let mut model = Model::of_estimate(&self.symbols, &own.typed, estimate);
            model.fit.iter_mut().for_each(|fit| fit.probabilities.clone_from(&probabilities));
            model
        };
        let models: Vec<Model> = fits.iter().map(model).collect();
        let standing = odds.iter().take_while(|odds| **odds * RULED_OUT >= 1.0).count().max(1);
        let chosen = (0..standing).min_by_key(|&i| fits[i].1.parameters.len()).unwrap_or(0);
        let best = &fits[chosen].1;
        let shares: Vec<f64> = best.residuals.iter().flatten().map(|[_, share]| *share).collect();
        let left = shares.iter().sum::<f64>() / shares.len() as f64;
        // White residuals may be most of the variance, so long as the solution explains more than chance would.
        let beats_chance =
            (1.0 - left) * best.dof > 3.0 * best.quantile.powi(2) * (1 + best.parameters.len()) as f64;
        let verdict = match best.within_noise {
            within if left > MOST_LEFT && !(within == Some(true) && beats_chance) => Verdict::None,
            Some(true) if standing > 1 || !best.other_optima.is_empty() => Verdict::Ambiguous,
            Some(true) => Verdict::Found,
            _ => Verdict::Approximate,
        };
        let on_front = |&i: &usize| {
            i == chosen || models[..i].iter().all(|better| better.complexity > models[i].complexity)
        };
        let mut front: Vec<Model> = (0..models.len()).filter(on_front).map(|i| models[i].clone()).collect();
        front.sort_by(|a, b| a.complexity.total_cmp(&b.complexity));
        let stands = verdict != Verdict::None;
        Ranked {
            verdict,
            model: stands.then(|| models[chosen].clone()),
            rivals: (0..standing).filter(|&i| stands && i != chosen).map(|i| models[i].clone()).collect(),
            front,
            data: data(dataset, notes, best),
        }
    }
}

/// The data, with the noise that a fit found in each field.
fn data(dataset: &Dataset, notes: &[String], estimate: &Estimate) -> DataSummary {
    let mut data = DataSummary::new(dataset, notes, &[]);
    for (field, (variable, law)) in
        data.variables.iter_mut().zip(&estimate.noise).take(dataset.field_count()).enumerate()
    {
        let size = dataset.rms(field);
        variable.noise = law.map(|law| Noise {
            sigma: Some(law.at(size).sqrt()),
            relative: Some(law.at(size).sqrt() / size).filter(|share| share.is_finite()),
            additive: Some(law.additive.sqrt()),
            proportional: Some(law.proportional.sqrt()),
            shot: None,
            declared: false,
            correlation: vec![None; dataset.axes().len()],
        });
    }
    data
}
