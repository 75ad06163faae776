//! The parts of a fit by maximum likelihood on a model's solution.

mod arrow;
mod exploring;
mod filter;
pub mod likelihood;
pub mod magnitudes;
pub mod noise;
pub mod optimum;
pub mod pieces;
pub mod profile;
mod restricted;
pub mod runs;
pub mod search;
pub mod series;
pub mod shooting;
pub mod starts;
pub mod survey;
pub mod table;
pub mod uncertainty;
mod waves;

pub use self::likelihood::Stopped;
pub use self::noise::Variance;
