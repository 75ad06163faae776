//! The one notation in which equations are printed, saved and parsed: `u_t = 0.1*u_xx - u*u_x`.

mod error;
mod expand;
mod grammar;
mod names;
mod parse;
mod print;
mod style;

pub use error::{ParseError, Problem};
pub use print::Place;
pub use style::number_text;
