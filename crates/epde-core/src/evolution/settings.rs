//! The search's parameters.

use std::{ops::RangeInclusive, time::Duration};

use epde_moea::SettingsError;

use crate::Symbols;

const MAX_TERMS: usize = 64;
const MAX_FACTORS: usize = 16;

/// The probabilities of the evolutionary operators, and the parameters of MOEA/DD.
#[derive(Clone, Debug, PartialEq)]
pub struct Operators {
    /// That crossover exchanges a term, or one of its factors.
    pub crossover: f64,
    /// That mutation replaces a term, or changes one of its factors.
    pub term_mutation: f64,
    /// That mutation moves a token's constants, or the sparsity constant.
    pub parameter_mutation: f64,
    /// That mutation adds a term to an equation or removes one.
    pub resize: f64,
    /// That mutation instead keeps about half of an equation's terms, and fills it with new ones.
    pub renewal: f64,
    /// That mutation instead keeps only the terms that the last fit clearly needed.
    pub thinning: f64,
    /// That parents come from the neighbourhood of the weight vector.
    pub local_mating: f64,
    /// The number of weight vectors in a neighbourhood.
    pub neighbours: usize,
    /// The θ of the paper's Eq. 12.
    pub penalty: f64,
}

impl Default for Operators {
    fn default() -> Self {
        Self {
            crossover: 0.15,
            term_mutation: 0.2,
            parameter_mutation: 0.2,
            resize: 0.9,
            renewal: 0.4,
            thinning: 0.25,
            local_mating: 0.9,
            neighbours: 4,
            penalty: 1.0,
        }
    }
}

/// The budget and the parameters of the evolutionary search.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// The number of systems in the population.
    pub population: usize,
    /// In an epoch, twice the population is evaluated.
    pub epochs: usize,
    /// The most tokens in a term.
    pub max_factors: usize,
    /// The most terms in an equation, with the left-hand side and without the bias.
    pub max_terms: usize,
    /// Where each equation's LASSO constant evolves. At one or above, no term survives.
    pub sparsity: RangeInclusive<f64>,
    /// The seed of every random stream.
    pub seed: u64,
    /// Minimise the quality alone and return the best system, as the paper's baseline does.
    pub single_objective: bool,
    /// How offspring are made.
    pub operators: Operators,
    /// The points at each end of an axis that get no weight; never more than a quarter of the axis.
    pub boundary: usize,
    /// The bytes of columns to keep. It changes the speed and never the result.
    pub memory_budget: usize,
    /// Stop evolving after this long, and return the best so far.
    pub time_limit: Option<Duration>,
}

/// The largest of each budget in the paper's Table 8.
impl Default for Settings {
    fn default() -> Self {
        Self {
            population: 12,
            epochs: 85,
            max_factors: 4,
            max_terms: 6,
            sparsity: 1e-12..=1.0,
            seed: 0,
            single_objective: false,
            operators: Operators::default(),
            boundary: 10,
            memory_budget: 32 << 20,
            time_limit: None,
        }
    }
}

impl Settings {
    /// The budget of the paper's Table 8 for a problem of this shape: one ODE, a system of ODEs, or a PDE,
    /// which gets the larger of the table's two.
    pub fn paper(symbols: &Symbols) -> Self {
        let ode = Self { sparsity: 1e-12..=1e-4, ..Self::default() };
        match (symbols.axes.len(), symbols.fields) {
            (1, 1) => ode,
            (1, _) => Self { max_factors: 2, max_terms: 5, ..ode },
            _ => Self { population: 8, epochs: 65, max_factors: 2, sparsity: 1e-9..=1.0, ..ode },
        }
    }

    /// Checks each setting against its domain.
    pub fn validate(&self) -> Result<(), SettingsError> {
        self.optimizer().validate()?;
        SettingsError::check_count("max_factors", self.max_factors, 1, MAX_FACTORS)?;
        SettingsError::check_count("max_terms", self.max_terms, 2, MAX_TERMS)?;
        let ends = [*self.sparsity.start(), *self.sparsity.end()];
        let ordered = 0.0 < ends[0] && ends[0] <= ends[1] && ends[1].is_finite();
        SettingsError::check(ordered, "sparsity", ends, "two positive numbers, the lower one first")?;
        SettingsError::check_probability("crossover", self.operators.crossover)?;
        SettingsError::check_probability("term_mutation", self.operators.term_mutation)?;
        SettingsError::check_probability("parameter_mutation", self.operators.parameter_mutation)?;
        SettingsError::check_probability("renewal", self.operators.renewal)?;
        SettingsError::check_probability("thinning", self.operators.thinning)?;
        SettingsError::check_probability("resize", self.operators.resize)
    }

    pub(super) fn optimizer(&self) -> epde_moea::Settings {
        let Self { population, epochs, single_objective, seed, time_limit, .. } = *self;
        let Operators { neighbours, local_mating, penalty, .. } = self.operators;
        epde_moea::Settings {
            population,
            epochs,
            neighbours,
            local_mating,
            penalty,
            single_objective,
            seed,
            time_limit,
        }
    }

    /// The range of the logarithm of the sparsity constant, which is what evolves.
    pub(super) fn log_sparsity(&self) -> RangeInclusive<f64> {
        self.sparsity.start().ln()..=self.sparsity.end().ln()
    }
}
