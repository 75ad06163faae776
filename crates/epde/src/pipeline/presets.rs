//! The presets: which proposer, which scorer and which terms an experiment asks for.

use epde_core::families::{Derivatives, Inputs};
use epde_core::{Discrepancy, Fitness, Model, Symbols, TokenFamily, evolution};
use epde_data::GridRun;
use epde_diff::Orders;
use epde_infer::Proposer;
use epde_infer::proposers::{Beam, Evolution, Forms, Regression};
use epde_solver::{Integrator, Stopped};

use super::limits::MaxOrder;
use super::{proposal, sindy, tokens};
use crate::config::{self, Experiment, FitnessName, Preprocessor, Preset};
use crate::{Discovery, Error};

/// The parts of one run.
pub(super) struct Parts<'a> {
    pub search: Search<'a>,
    /// The free-form search, which follows the default's beam.
    pub forms: Option<Forms>,
    /// The built-in scorer, unless the caller gave a fitness or a scorer.
    pub fitness: Option<FitnessName>,
    pub preprocessor: Option<Preprocessor>,
    /// The families besides the caller's own, and whether the built-in lists join them.
    pub families: Vec<Box<dyn TokenFamily>>,
    pub listed: bool,
    /// The budget of the evolution, and the weight of a pointwise fitness.
    pub evolution: evolution::Settings,
}

pub(super) enum Search<'a> {
    /// The default's or the caller's proposer.
    By(&'a dyn Proposer),
    /// The paper's.
    Evolution(Evolution),
    /// `epde fit`.
    Given(Vec<Model>),
    /// `epde sindy`.
    Regression(Regression<'a>),
}

impl<'a> Parts<'a> {
    pub fn new(discovery: &'a Discovery, symbols: &Symbols, max_order: MaxOrder) -> Result<Self, Error> {
        let Experiment { search, fit, tokens, preprocessor, evolution: budget, .. } = &discovery.experiment;
        let paper = search.preset == Preset::Paper;
        let usual =
            if paper && !discovery.regress { FitnessName::Discrepancy } else { FitnessName::Whitened };
        let fitness = (discovery.fitness.is_none() && discovery.scorer.is_none()).then(|| {
            if discovery.regress { discovery.experiment.sindy.fitness } else { search.fitness }
                .unwrap_or(usual)
        });
        let pointwise = discovery.scorer.is_none() && fitness != Some(FitnessName::Whitened);
        let preprocessor = preprocessor.or(match (paper, pointwise) {
            (true, _) if pointwise || discovery.regress => Some(Preprocessor::Chebyshev(Default::default())),
            (_, pointwise) => pointwise.then_some(Preprocessor::Spline {}),
        });
        let evolution = settings(&discovery.experiment, symbols)?;
        let search = match discovery.proposer.as_deref() {
            Some(proposer) => Search::By(proposer),
            None if discovery.regress => {
                let preprocessed = preprocessor.is_some() || discovery.differentiator.is_some();
                Search::Regression(sindy::regression(discovery, symbols, max_order, preprocessed)?)
            }
            None if !fit.candidates.is_empty() => {
                Search::Given(proposal::in_order(symbols, fit)?.into_iter().map(|own| own.model).collect())
            }
            None if paper || pointwise => Search::Evolution(Evolution(evolution.clone())),
            None => Search::By(&Beam),
        };
        let papers_tokens =
            matches!(search, Search::Evolution(_)) || (paper && matches!(search, Search::By(_)));
        if !papers_tokens && !pointwise && *budget != config::Evolution::default() {
            tracing::warn!("[evolution] has no effect without --preset paper or another --fitness");
        }
        let mut families = tokens::families(symbols, tokens, papers_tokens)?;
        if papers_tokens {
            let usual = Derivatives::paper(symbols).orders;
            let orders = Orders(std::array::from_fn(|axis| max_order[axis].unwrap_or(usual[axis])));
            families.insert(0, Box::new(Derivatives { orders, mixed: budget.mixed_derivatives }));
            families.push(Box::new(Inputs));
        }
        let forms = (discovery.proposer.is_none() && matches!(search, Search::By(_))).then_some(Forms);
        Ok(Self { search, forms, fitness, preprocessor, families, listed: !papers_tokens, evolution })
    }

    /// The built-in fitness of pointwise fits, if that is the scorer.
    pub fn built_in<'d>(
        &self,
        symbols: &'d Symbols,
        runs: &'d [GridRun],
        stopped: Stopped<'d>,
    ) -> Result<Option<Box<dyn Fitness + 'd>>, Error> {
        Ok(match self.fitness {
            None | Some(FitnessName::Whitened) => None,
            Some(FitnessName::Discrepancy) => Some(Box::new(Discrepancy)),
            Some(FitnessName::Integrator) => Some(Box::new(Integrator::new(symbols, runs)?.until(stopped))),
            #[cfg(feature = "neural")]
            Some(FitnessName::Pinn) => {
                Some(Box::new(epde_solver::pinn::Pinn::until(symbols, runs, stopped)?))
            }
            #[cfg(not(feature = "neural"))]
            Some(FitnessName::Pinn) => {
                let expected = "another, since this build lacks the feature `neural`";
                return Err(Error::setting("search.fitness", "`pinn`", expected));
            }
        })
    }
}

fn settings(
    Experiment { search, evolution: budget, .. }: &Experiment,
    symbols: &Symbols,
) -> Result<evolution::Settings, Error> {
    let preset = match search.preset {
        Preset::Paper => evolution::Settings::paper(symbols),
        Preset::Default => evolution::Settings::default(),
    };
    let settings = evolution::Settings {
        population: budget.population.unwrap_or(preset.population),
        epochs: budget.epochs.unwrap_or(preset.epochs),
        max_factors: budget.max_factors.unwrap_or(preset.max_factors),
        // The search counts the left-hand side too.
        max_terms: search.max_terms.map_or(preset.max_terms, |terms| terms + 1),
        sparsity: budget.sparsity.map_or(preset.sparsity.clone(), |[low, high]| low..=high),
        boundary: budget.boundary.unwrap_or(preset.boundary),
        single_objective: budget.single_objective,
        seed: search.seed,
        ..preset
    };
    settings.validate().map_err(evolution::SearchError::from)?;
    Ok(settings)
}
