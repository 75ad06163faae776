//! The builder through which callers set up a run.

use std::time::Duration;

use epde_core::{Fitness, Scorer, TokenFamily};
use epde_data::{Axis, Dataset};
use epde_diff::{Checked, Differentiator};
use epde_infer::Proposer;
use epde_io::Loaded;
use sindy_lite::Optimizer;

use crate::config::{Evolution, Known, Preprocessor, Preset, Sindy};
use crate::{Experiment, Observer};

/// An optimizer that the caller supplied in code.
pub(crate) struct Outside<'a> {
    pub name: String,
    pub optimizer: Box<dyn Optimizer + Sync + 'a>,
}

/// A search for the equations behind a dataset. The defaults need no tuning; every setting is checked
/// by [`run`](Self::run).
#[must_use = "nothing happens until `run` is called"]
pub struct Discovery<'a> {
    pub(crate) dataset: &'a Dataset,
    pub(crate) notes: &'a [String],
    pub(crate) experiment: Experiment,
    pub(crate) validation: Option<&'a Dataset>,
    pub(crate) differentiator: Option<Box<dyn Differentiator + 'a>>,
    pub(crate) families: Vec<Box<dyn TokenFamily + 'a>>,
    pub(crate) fitness: Option<Box<dyn Fitness + 'a>>,
    pub(crate) scorer: Option<Box<dyn Scorer + 'a>>,
    pub(crate) proposer: Option<Box<dyn Proposer + 'a>>,
    /// Whether the method is sparse regression.
    pub(crate) regress: bool,
    pub(crate) optimizer: Option<Outside<'a>>,
    pub(crate) observer: &'a dyn Observer,
}

impl<'a> Discovery<'a> {
    /// The default method on these data.
    pub fn new(dataset: &'a Dataset) -> Self {
        Self {
            dataset,
            notes: &[],
            experiment: Experiment::default(),
            validation: None,
            differentiator: None,
            families: Vec::new(),
            fitness: None,
            scorer: None,
            proposer: None,
            regress: false,
            optimizer: None,
            observer: &(),
        }
    }

    /// An experiment, on what its [`load`](Experiment::load) returned.
    pub fn of_experiment(experiment: Experiment, loaded: &'a Loaded) -> Self {
        Self { experiment, notes: &loaded.notes, ..Self::new(&loaded.dataset) }
    }

    /// Chooses between the default method and the paper's.
    pub fn preset(mut self, preset: Preset) -> Self {
        self.experiment.search.preset = preset;
        self
    }

    /// Searches for this kind of law.
    pub fn kind(mut self, kind: crate::config::Kind) -> Self {
        self.experiment.search.kind = Some(kind);
        self
    }

    /// Searches for a system with one more state of this name, which was not measured.
    pub fn hidden(mut self, name: impl Into<String>) -> Self {
        self.experiment.search.hidden = vec![name.into()];
        self
    }

    /// Limits the derivatives along one axis.
    pub fn max_order(mut self, axis: Axis, order: u8) -> Self {
        self.experiment.tokens.max_order.insert(axis, order);
        self
    }

    /// Limits the terms on a right-hand side.
    pub fn max_terms(mut self, terms: usize) -> Self {
        self.experiment.search.max_terms = Some(terms);
        self
    }

    /// States what is known about the equations.
    pub fn known(mut self, known: Known) -> Self {
        self.experiment.known = known;
        self
    }

    /// Declares the noise in the words of `--sigma`, such as `0.1`, `v=5%` or `counts`. Call it again for
    /// another variable. Error bars are an input of the dataset, which then enters no equation.
    pub fn sigma(mut self, item: impl Into<String>) -> Self {
        self.experiment.observations.sigma.push(item.into());
        self
    }

    /// Has each listed model predict these records, which take no part in the search.
    pub fn validate(mut self, records: &'a Dataset) -> Self {
        self.validation = Some(records);
        self
    }

    /// Sets the budget of the evolutionary search.
    pub fn evolution(mut self, budget: Evolution) -> Self {
        self.experiment.evolution = budget;
        self
    }

    /// Seeds the evolutionary search.
    pub fn seed(mut self, seed: u64) -> Self {
        self.experiment.search.seed = seed;
        self
    }

    /// Runs on this many threads, instead of in rayon's current pool. The result is the same.
    pub fn threads(mut self, threads: usize) -> Self {
        self.experiment.search.threads = Some(threads);
        self
    }

    /// Returns the best so far once this time has passed.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.experiment.search.time_limit = Some(limit.as_secs_f64());
        self
    }

    /// Takes every derivative by a built-in method, whose settings the result records.
    pub fn preprocessor(mut self, preprocessor: Preprocessor) -> Self {
        self.experiment.preprocessor = Some(preprocessor);
        self.differentiator = None;
        self
    }

    /// Takes every derivative by a method of your own.
    pub fn differentiator(mut self, differentiator: impl Differentiator + 'a) -> Self {
        self.experiment.preprocessor = None;
        self.differentiator = Some(Box::new(Checked(differentiator)));
        self
    }

    /// Offers the search a family of tokens of your own, besides the built-in ones.
    pub fn token_family(mut self, family: impl TokenFamily + 'a) -> Self {
        self.families.push(Box::new(family));
        self
    }

    /// Runs the evolutionary search, with this measure of quality.
    pub fn fitness(mut self, fitness: impl Fitness + 'a) -> Self {
        self.fitness = Some(Box::new(fitness));
        self
    }

    /// Fits and scores models with a scorer of your own, under any proposer.
    pub fn scorer(mut self, scorer: impl Scorer + 'a) -> Self {
        self.scorer = Some(Box::new(scorer));
        self
    }

    /// Lets a proposer of your own choose the structures, under any scorer.
    pub fn proposer(mut self, proposer: impl Proposer + 'a) -> Self {
        self.proposer = Some(Box::new(proposer));
        self
    }

    /// Runs sparse regression on a fixed library instead of searching.
    pub fn sindy(mut self, settings: Sindy) -> Self {
        self.experiment.sindy = settings;
        self.regress = true;
        self
    }

    /// Runs sparse regression with an optimizer of your own, whose name the result records. The model is
    /// selected among its [`candidates`](Optimizer::candidates), unless [`Sindy::sweep`] is false.
    pub fn optimizer(mut self, name: impl Into<String>, optimizer: impl Optimizer + Sync + 'a) -> Self {
        self.optimizer = Some(Outside { name: name.into(), optimizer: Box::new(optimizer) });
        self.regress = true;
        self
    }

    /// Fits and judges this model instead of searching. Call it again to add a rival.
    ///
    /// The text holds one equation for each field, separated by `;`, as in `u_tt = a*sin(u) + b*u_t`.
    pub fn propose(mut self, model: impl Into<String>) -> Self {
        self.experiment.fit.candidates.push(model.into());
        self
    }

    /// Reports progress to an observer, which may also cancel the run.
    pub fn observer(mut self, observer: &'a dyn Observer) -> Self {
        self.observer = observer;
        self
    }
}
