//! The settings that are chosen by name.

use epde_diff::{Chebyshev, Differentiator, FiniteDifference, Spectral, Spline};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A set of defaults.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    /// The weak form, whitened by a model of the noise.
    #[default]
    Default,
    /// The published evolutionary search.
    Paper,
}

impl Preset {
    /// Every preset.
    pub const ALL: [Self; 2] = [Self::Default, Self::Paper];

    /// The name in files and flags.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::Paper => "paper",
        }
    }
}

/// A kind of law.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// Differential equations of smooth fields, with delays if the data ask for them.
    Differential,
    /// Each sample follows from those before it.
    Map,
    /// Itô equations, in which white noise drives the fields.
    Stochastic,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 3] = [Self::Differential, Self::Map, Self::Stochastic];

    /// The name in files and flags.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Differential => "differential",
            Self::Map => "map",
            Self::Stochastic => "stochastic",
        }
    }
}

/// A built-in measure of how well an equation fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FitnessName {
    /// χ² of the weak residual, under a model of the noise.
    Whitened,
    /// The size of the weighted residual.
    Discrepancy,
    /// The distance from the data to a neural network's solution of the equations.
    Pinn,
    /// The distance from the data to the equations' solution forward in time.
    Integrator,
}

impl FitnessName {
    /// Every built-in fitness.
    pub const ALL: [Self; 4] = [Self::Whitened, Self::Discrepancy, Self::Pinn, Self::Integrator];

    /// The name in files and flags.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Whitened => "whitened",
            Self::Discrepancy => "discrepancy",
            Self::Pinn => "pinn",
            Self::Integrator => "integrator",
        }
    }
}

/// A built-in family of tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Family {
    /// Powers of the fields, each of which counts as one factor.
    Polynomials,
    /// The coordinates, such as `t` and `x`.
    Coordinates,
    /// The coordinates and their powers.
    CoordinatePolynomials,
    /// The coordinates' inverses, such as `1/x`.
    InverseCoordinates,
    /// Sines and cosines of the coordinates, with fitted frequencies.
    Trigonometric,
}

/// A built-in way to take derivatives, with its settings.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "name", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Preprocessor {
    /// Finite differences. They do not smooth, so they suit clean data.
    FiniteDifference(FiniteDifference),
    /// Least-squares fits of a Chebyshev series to a window around each sample.
    Chebyshev(Chebyshev),
    /// Fourier derivatives along periodic axes, and Chebyshev fits along the others.
    Spectral(Spectral),
    /// A smoothing spline whose size the data choose. It bridges gaps, and has no settings.
    Spline {},
    /// A small neural network, trained while its error on held-out samples falls.
    #[cfg(feature = "neural")]
    Ann(epde_diff::Ann),
}

impl Preprocessor {
    /// Every preprocessor, with its default settings.
    pub fn all() -> [Self; 4 + cfg!(feature = "neural") as usize] {
        [
            Self::FiniteDifference(FiniteDifference::default()),
            Self::Chebyshev(Chebyshev::default()),
            Self::Spectral(Spectral::default()),
            Self::Spline {},
            #[cfg(feature = "neural")]
            Self::Ann(epde_diff::Ann::default()),
        ]
    }

    /// The name in files and flags.
    pub fn name(&self) -> &str {
        self.differentiator().name()
    }

    /// The implementation.
    pub fn differentiator(&self) -> &dyn Differentiator {
        match self {
            Self::FiniteDifference(method) => method,
            Self::Chebyshev(method) => method,
            Self::Spectral(method) => method,
            Self::Spline {} => &Spline,
            #[cfg(feature = "neural")]
            Self::Ann(method) => method,
        }
    }
}
