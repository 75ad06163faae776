//! The built-in proposers, and the presets that run them.

mod beam;
mod evolution;
mod forms;
mod given;
mod regression;

pub use beam::{Beam, discover};
pub use evolution::Evolution;
pub use forms::Forms;
pub(crate) use forms::are_sharp;
pub use given::{Given, judge};
pub use regression::{Choice, Library, LibraryReport, Regressed, Regression, Sweep};
