//! The optimizer's parameters.

use std::time::Duration;

/// The largest population, since an epoch costs its square.
const MAX_POPULATION: usize = 5000;

/// The optimizer's parameters.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// The number of solutions, and of weight vectors.
    pub population: usize,
    /// In an epoch, each weight vector gets two offspring.
    pub epochs: usize,
    /// How many weight vectors form a neighbourhood, at most.
    pub neighbours: usize,
    /// The probability δ that parents come from the neighbourhood.
    pub local_mating: f64,
    /// The penalty θ on the distance from the weight vector.
    pub penalty: f64,
    /// Rank by [`Problem::single_objective`](crate::Problem::single_objective) alone.
    pub single_objective: bool,
    /// The seed of every random stream.
    pub seed: u64,
    /// Stop after this long, with the population as it stands.
    pub time_limit: Option<Duration>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            population: 100,
            epochs: 100,
            neighbours: 20,
            local_mating: 0.9,
            penalty: 5.0,
            single_objective: false,
            seed: 0,
            time_limit: None,
        }
    }
}

/// A setting outside its domain.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{name}` is {value}, and has to be {expected}")]
pub struct SettingsError {
    /// The setting.
    pub name: &'static str,
    /// Its value.
    pub value: String,
    /// Its domain.
    pub expected: String,
}

impl SettingsError {
    /// An error unless `holds`.
    pub fn check(
        holds: bool,
        name: &'static str,
        value: impl std::fmt::Debug,
        expected: &str,
    ) -> Result<(), Self> {
        if holds {
            Ok(())
        } else {
            Err(Self { name, value: format!("{value:?}"), expected: expected.to_owned() })
        }
    }

    /// An error unless the value is a probability.
    pub fn check_probability(name: &'static str, value: f64) -> Result<(), Self> {
        Self::check((0.0..=1.0).contains(&value), name, value, "from 0 to 1")
    }

    /// An error unless the count lies in the range.
    pub fn check_count(name: &'static str, value: usize, least: usize, most: usize) -> Result<(), Self> {
        Self::check((least..=most).contains(&value), name, value, &format!("from {least} to {most}"))
    }
}

impl Settings {
    /// Checks each setting against its domain.
    pub fn validate(&self) -> Result<(), SettingsError> {
        SettingsError::check_count("population", self.population, 2, MAX_POPULATION)?;
        SettingsError::check_count("neighbours", self.neighbours, 1, MAX_POPULATION)?;
        SettingsError::check_probability("local_mating", self.local_mating)?;
        let penalty = self.penalty;
        SettingsError::check(
            (0.0..f64::INFINITY).contains(&penalty),
            "penalty",
            penalty,
            "finite and not negative",
        )
    }
}
