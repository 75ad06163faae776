//! Turns what a user wrote into settings that a search can take as they are.

use std::ops::RangeInclusive;
use std::time::Duration;

use epde_core::families::Derivatives;
use epde_core::{Equation, Symbols, TokenFamily, evolution};
use epde_diff::Orders;
use epde_infer::{Knowledge, Measured};

use super::evolve::Evolver;
use super::sindy::Regressor;
use super::{known, proposal, tokens};
use crate::config::{Evolution, Experiment, FitnessName, Known, Preprocessor, Preset};
use crate::{Discovery, Error};

pub(super) const HIGHEST_ORDER: u8 = 6;
pub(super) const MOST_TERMS: usize = 32;

/// The highest derivative where the user limits it, by the position of the axis.
pub(super) type MaxOrder = [Option<u8>; Orders::AXES];

/// The checked settings of one run.
pub(super) struct Settings<'a> {
    pub method: Method<'a>,
    pub preprocessor: Option<Preprocessor>,
    pub max_order: MaxOrder,
    pub max_terms: Option<usize>,
    pub families: Vec<Box<dyn TokenFamily>>,
    pub knowledge: Vec<Knowledge>,
    pub measured: Vec<Measured>,
    pub time_limit: Option<Duration>,
}

pub(super) enum Method<'a> {
    /// The default search.
    Infer,
    /// The default's fit and verdict, on these models alone.
    Judge(Vec<Vec<Equation>>),
    /// The paper's search.
    Evolve(Evolver<'a>),
    /// Sparse regression on a fixed library.
    Regress(Regressor<'a>),
}

impl<'a> Settings<'a> {
    pub fn resolve(discovery: &'a Discovery, symbols: &Symbols) -> Result<Self, Error> {
        let Experiment { tokens, search, preprocessor, known, .. } = &discovery.experiment;
        let mut max_order = [None; Orders::AXES];
        for (&axis, &order) in &tokens.max_order {
            let key = format!("tokens.max_order.{axis}");
            let absent =
                || Error::setting(&key, order, format!("left out, since the data have no axis {axis}"));
            let position = discovery.dataset.axis_position(axis).ok_or_else(absent)?;
            max_order[position] = within(&key, Some(order), 0..=HIGHEST_ORDER)?;
        }
        let max_terms = within("search.max_terms", search.max_terms, 1..=MOST_TERMS)?;
        let method = method(discovery, symbols, max_order)?;
        let knowledge = known::knowledge(symbols, known)?;
        let unused = match method {
            Method::Infer => false,
            Method::Judge(_) => knowledge.iter().any(|field| *field != Knowledge::default()),
            _ => *known != Known::default(),
        };
        if unused {
            return Err(Error::setting("known", "set", "left out: only the default search can use it"));
        }
        let evolve = matches!(method, Method::Evolve(_));
        let preset = match search.preset {
            Preset::Paper => Some(Preprocessor::Chebyshev(Default::default())),
            Preset::Default => evolve.then_some(Preprocessor::Spline {}),
        };
        Ok(Self {
            method,
            preprocessor: preprocessor.or(preset),
            max_order,
            max_terms,
            families: tokens::families(symbols, tokens, evolve)?,
            knowledge,
            measured: known::measured(symbols, known)?,
            time_limit: search.time_limit.map(duration).transpose()?,
        })
    }
}

fn method<'a>(discovery: &'a Discovery, symbols: &Symbols, max_order: MaxOrder) -> Result<Method<'a>, Error> {
    let Experiment { search, evolution, fit, .. } = &discovery.experiment;
    if discovery.regress {
        return Ok(Method::Regress(Regressor::new(discovery, symbols, max_order)?));
    }
    let evolve = match search.fitness {
        _ if discovery.fitness.is_some() => true,
        Some(name) => name != FitnessName::Whitened,
        None => search.preset == Preset::Paper,
    };
    if !evolve && *evolution != Evolution::default() {
        tracing::warn!("[evolution] has no effect: the fitness `whitened` does not evolve");
    }
    match (evolve, fit.candidates.is_empty()) {
        (false, true) => Ok(Method::Infer),
        (true, true) => Ok(Method::Evolve(evolver(discovery, symbols, max_order)?)),
        (false, false) => Ok(Method::Judge(proposal::parse(symbols, fit)?)),
        (true, false) => {
            let expected = "`whitened` to fit proposed equations; pass --fitness whitened";
            Err(Error::setting("search.fitness", "that of the evolutionary search", expected))
        }
    }
}

fn evolver<'a>(
    discovery: &'a Discovery,
    symbols: &Symbols,
    max_order: MaxOrder,
) -> Result<Evolver<'a>, Error> {
    let Experiment { search, evolution: budget, .. } = &discovery.experiment;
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
    let usual = Derivatives::paper(symbols).orders;
    let orders = Orders(std::array::from_fn(|axis| max_order[axis].unwrap_or(usual[axis])));
    let derivatives = Derivatives { orders, mixed: budget.mixed_derivatives };
    let built_in = search.fitness.unwrap_or(FitnessName::Discrepancy);
    Ok(Evolver { settings, derivatives, built_in, outside: discovery.fitness.as_deref() })
}

fn duration(seconds: f64) -> Result<Duration, Error> {
    let limit = Duration::try_from_secs_f64(seconds).ok().filter(|_| seconds > 0.0);
    limit.ok_or_else(|| Error::setting("search.time_limit", seconds, "a finite number of seconds above 0"))
}

/// The value, if it is absent or in the range.
pub(crate) fn within<T>(key: &str, value: Option<T>, range: RangeInclusive<T>) -> Result<Option<T>, Error>
where
    T: PartialOrd + std::fmt::Display,
{
    match value {
        Some(value) if !range.contains(&value) => {
            Err(Error::setting(key, value, format!("from {} to {}", range.start(), range.end())))
        }
        _ => Ok(value),
    }
}
