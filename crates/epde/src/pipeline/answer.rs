//! What a search or a fit decides, and the result that is made of it.

use epde_core::Symbols;
use epde_data::Dataset;
use epde_infer::{Finding, Inference};

use super::control::Control;
use super::proposal::Proposal;
use crate::config::Output;
use crate::outcome::{DataSummary, FORMAT_VERSION, HiddenState, Model, SearchSummary, SindySummary, Solves};
use crate::{Discovery, Error, Experiment, Outcome, Stop, Verdict};

/// A result without its settings.
pub(super) struct Decided {
    pub verdict: Verdict,
    pub model: Option<Model>,
    pub front: Vec<Model>,
    pub rivals: Vec<Model>,
    pub data: DataSummary,
    pub search: SearchSummary,
    pub sindy: Option<SindySummary>,
}

impl SearchSummary {
    /// Of one proposer under one scorer, with nothing else to say.
    pub(super) fn new(fitness: &str, proposer: &str, candidates: u64, stop: Stop) -> Self {
        Self {
            fitness: fitness.to_owned(),
            proposers: vec![proposer.to_owned()],
            preprocessor: None,
            outside_families: Vec::new(),
            candidates,
            points: None,
            solves: None,
            resembles: None,
            stop,
        }
    }
}

/// What an inference is about.
pub(super) struct Subject<'a> {
    pub discovery: &'a Discovery<'a>,
    pub dataset: &'a Dataset,
    pub symbols: &'a Symbols,
    /// The user's own models, whose names the result keeps.
    pub proposals: &'a [Proposal],
    pub control: &'a Control<'a>,
}

impl Subject<'_> {
    pub fn decided(&self, inference: &Inference, fitness: &str, proposer: &str) -> Decided {
        let model = |finding: &Finding| {
            let mut model = self.model(finding);
            let equations = Vec::from_iter(finding.equations.iter().map(|own| own.equation.clone()));
            let state = inference.hidden.iter().filter(|_| inference.model.as_ref() == Some(finding));
            model.hidden = state.map(|state| HiddenState::new(self.symbols, state, &equations)).collect();
            model
        };
        let stop = self.control.stop(inference.interrupted);
        Decided {
            verdict: inference.verdict.into(),
            model: inference.model.as_ref().map(model),
            front: inference.front.iter().map(model).collect(),
            rivals: inference.rivals.iter().map(model).collect(),
            data: DataSummary::new(self.dataset, self.discovery.notes, &inference.noise),
            search: SearchSummary {
                solves: inference.solves.map(|solves| Solves { tried: solves.tried, failed: solves.failed }),
                ..SearchSummary::new(fitness, proposer, inference.candidates, stop)
            },
            sindy: None,
        }
    }

    fn model(&self, finding: &Finding) -> Model {
        let model = Model::new(&self.symbols.with_pressure(), &finding.equations);
        let Some((fitted, covariance)) = finding.equations[0].named.as_deref() else { return model };
        let is_fitted = |own: &&Proposal| {
            own.starts.len() == fitted.parameters().len()
                && own.model.with_values(&fitted.values()).equations() == fitted.equations()
        };
        match self.proposals.iter().find(is_fitted) {
            Some(own) => model.named(&own.typed, fitted, covariance),
            None => model,
        }
    }
}

impl Decided {
    /// The settings are the experiment without what cannot change its result, and with paths that hold in any folder.
    pub fn outcome(self, experiment: &Experiment) -> Result<Outcome, Error> {
        let mut settings = Experiment { output: Output::default(), ..experiment.clone() };
        (settings.search.threads, settings.forecast.file) = (None, None);
        settings.data.map_paths(|path| std::path::absolute(path))?;
        let Self { verdict, model, front, rivals, data, search, sindy } = self;
        let (format_version, epde_version) = (FORMAT_VERSION, env!("CARGO_PKG_VERSION").to_owned());
        let next_start = Vec::new();
        Ok(Outcome {
            format_version,
            epde_version,
            verdict,
            model,
            front,
            rivals,
            next_start,
            data,
            search,
            sindy,
            settings,
        })
    }
}
